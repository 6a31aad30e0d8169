// What a user's input holds.
#pragma once

#include <bary/sdk/bytes.hpp>
#include <bary/sdk/ratings.hpp>

namespace bary::ranking {

using sdk::User;

// The means and spreads of the users' side features.
class SideFeatures {
 public:
  std::size_t size() const { return means_.size(); }
  void observe(const std::vector<double>& features) {
    add(1, features, std::vector<double>(features.size()));
  }
  void save(ByteWriter& state) const { state(count_, means_, squares_); }
  void merge(ByteReader& state) {
    SideFeatures other;
    state(other.count_, other.means_, other.squares_);
    ByteReader::require(other.squares_.size() == other.size() && (other.size() == 0 || other.count_ >= 1));
    add(other.count_, other.means_, other.squares_);
  }

  // Standardised, with a mean squared length of 1. A user who has none is average.
  std::vector<double> scaled(std::vector<double> features) const {
    require_width(features.size());
    for (std::size_t j = 0; j < features.size(); ++j)
      features[j] =
          squares_[j] > 0 ? (features[j] - means_[j]) / std::sqrt(squares_[j] / count_ * size()) : 0;
    return features;
  }

 private:
  void require_width(std::size_t width) const {
    if (width != 0 && width != size())
      throw InputError(concat("the user has ", width, " side features, and the others ", size()));
  }
  // The update of Chan et al.
  void add(double count, const std::vector<double>& means, const std::vector<double>& squares) {
    if (means.empty()) return;
    if (count_ == 0) means_ = squares_ = std::vector<double>(means.size());
    require_width(means.size());
    const double share = count / (count_ + count);
    for (std::size_t j = 0; j < size(); ++j) {
      const double gap = means[j] - means_[j];
      squares_[j] += squares[j] + gap * gap * count_ * share;
      means_[j] += gap * share;
    }
    count_ += count;
  }

  double count_ = 0;
  std::vector<double> means_;
  std::vector<double> squares_;  // Σ (x − mean)²
};

}  // namespace bary::ranking
