// The distances between single rows, by which kernels are given a first width.
#pragma once

#include <bary/data/rows.hpp>
#include <bary/kernels/kernel.hpp>

namespace bary {

// visit(column, aⱼ − bⱼ) for the columns that either of the rows a and b stores.
template <class Visit>
void for_each_difference(const Rows& rows, std::size_t a, std::size_t b, Visit visit) {
  std::vector<std::pair<std::size_t, double>> entries;
  rows.for_each(a, [&](std::size_t j, double x) { entries.emplace_back(j, x); });
  auto next = entries.begin();
  rows.for_each(b, [&](std::size_t j, double x) {
    for (; next != entries.end() && next->first < j; ++next) visit(next->first, next->second);
    const bool shared = next != entries.end() && next->first == j;
    visit(j, shared ? next->second - x : -x);
    if (shared) ++next;
  });
  for (; next != entries.end(); ++next) visit(next->first, next->second);
}

// The median, over pairs of different rows, of the distance that the γ of such a kernel multiplies. It is 1
// if all rows are equal.
double typical_distance(Family family, const Rows& rows);

// The mean of k(x, x) over a sample. If `centred`, it is taken about their mean in the kernel's feature
// space.
double typical_square(const Kernel& kernel, const Rows& rows, bool centred);

}  // namespace bary
