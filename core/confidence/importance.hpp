// Which columns matter: the rise in the task's own loss on held-out examples when a column is shuffled. All
// the features of a column move together, so a category or a text counts as one.
//
// Columns that say the same share their importance, and each may seem to have little.
#pragma once

#include <bary/data/deadline.hpp>
#include <bary/tuning/held_out.hpp>

namespace bary {

// Not if the columns are too many to name.
bool has_importances(const Dataset& data);

// The most important first. Each fold of a table has its model. It takes about that many operations: of many
// columns, all are measured on a few examples, and those that move the predictions most on more. It gives
// none if even that would take several times as many, or past the deadline.
std::vector<Importance> importances_of(const HeldOut& held_out, double work, Deadline deadline,
                                       const Monitor& monitor);

}  // namespace bary
