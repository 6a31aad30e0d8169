// How large the errors of a table's quantities are, and where. Their objective is a poor guide: under the
// squared loss it is a small difference of two large regressions, and its level moves from one fit to the
// next. So a few shallow trees learn the root of the held-out loss from the row and its prediction.
#pragma once

#include <bary/tuning/held_out.hpp>

namespace bary {

struct Spread {
  SharedPredictor trees;
  std::vector<double> doubts;       // of the held-out examples
  std::vector<std::size_t> unseen;  // those of them that the trees were not fitted to
};

// Nothing unless the space has quantities, the rows are not very wide, and the examples are some hundreds.
std::optional<Spread> fit_spread(const HeldOut& held_out, const Monitor& monitor);

std::vector<double> spreads_of(const Predictor& trees, const Space& space, const Dataset& data,
                               std::span<const Decoded> decoded);

}  // namespace bary
