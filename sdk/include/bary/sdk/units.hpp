// How the examples of each form are held out. Most are held out whole. One that is both input and target, as
// a user's ratings are, is made of units, and a fold takes some units of every example.
#pragma once

#include <bary/sdk/ratings.hpp>

namespace bary::sdk {

struct Units {
  std::string_view folds;  // what such folds are called
  std::size_t (*count)(CellsView input, CellsView target);
  // The example with the units for which `held` is false, and then with the others. Neither input tells the
  // targets of the held units. A side that gets no unit has an empty target.
  std::pair<Sample, Sample> (*divide)(CellsView input, CellsView target, const std::vector<bool>& held);
};

// Null if the examples of the form are held out whole.
inline const Units* units_of(Form form) {
  static constexpr Units kRatings{"folds within each user", count_ratings, divide_ratings};
  return form == Form::ratings ? &kRatings : nullptr;
}

}  // namespace bary::sdk
