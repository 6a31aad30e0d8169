// Splits rows into blocks of near ones, by halving them again and again across the line between two means.
#pragma once

#include <bary/data/rows.hpp>

namespace bary {

// An order of the rows in which each run of `size`, from the start, is one such block.
std::vector<std::size_t> by_neighbourhood(const Rows& rows, std::size_t size);

// `count` means of near rows, by k-means within each block of that order.
Matrix<double> local_means(const Rows& rows, std::span<const std::size_t> order, std::size_t size,
                           std::size_t count);

}  // namespace bary
