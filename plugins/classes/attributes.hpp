// A row of numbers for each class, through which classes share what is learned.
#pragma once

#include <numeric>

#include <bary/sdk/values.hpp>

namespace bary::classes {

class Attributes {
 public:
  void add(std::vector<double> row) { rows_.push_back(std::move(row)); }

  bool empty() const { return rows_.empty(); }
  std::size_t width() const { return rows_.front().size(); }
  const std::vector<double>& of(std::size_t k) const { return rows_[k]; }
  double square(std::size_t k) const { return product(k, rows_[k]); }

  // ⟨a_k, block⟩ for each class k.
  std::vector<double> scores(std::span<const double> block) const {
    std::vector<double> values(rows_.size());
    for (std::size_t k = 0; k < values.size(); ++k) values[k] = product(k, block);
    return values;
  }

  // Σ αᵢ ‖a_k − a(yᵢ)‖²
  double risk(const Folded& folded, std::size_t k) const {
    return folded.mass * square(k) - 2 * product(k, folded.phi) + folded.offset;
  }
  std::vector<double> risks(const Folded& folded) const {
    std::vector<double> values(rows_.size());
    for (std::size_t k = 0; k < values.size(); ++k) values[k] = risk(folded, k);
    return values;
  }

 private:
  double product(std::size_t k, std::span<const double> other) const {
    return std::inner_product(other.begin(), other.end(), rows_[k].begin(), 0.0);
  }

  std::vector<std::vector<double>> rows_;
};

}  // namespace bary::classes
