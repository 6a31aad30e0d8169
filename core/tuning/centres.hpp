// How many centres to take, where the whole system is out of reach: they are doubled for as long as that
// lowers the squared error on held-out rows.
#pragma once

#include <bary/tuning/holdout.hpp>

namespace bary {

struct CentreSearch {
  Holdout& holdout;
  Holdout::Anchor anchor;
  const Candidate& best;
  std::size_t rows;  // of the final fit
  Deadline deadline;
};

// 0 if that cannot be measured.
std::size_t count_centres(const CentreSearch& search);

}  // namespace bary
