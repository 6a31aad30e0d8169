// Small tables, as a space has read them.
#pragma once

#include <bary/loader/registry.hpp>
#include <bary/model/problem.hpp>

namespace bary::test {

inline Problem posed(const Matrix<double>& rows, const std::function<double(std::size_t)>& target,
                     const std::string& space = "vector", const Options& options = {}) {
  Dataset data{.features = rows};
  for (std::size_t i = 0; i < rows.rows(); ++i) data.targets.emplace_back(Array{target(i)});
  return Problem::pose(Registry().open(space, options), data);
}

inline double its_number(std::size_t i) { return static_cast<double>(i); }

}  // namespace bary::test
