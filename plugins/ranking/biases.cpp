#include "biases.hpp"

#include <cmath>

namespace bary::ranking {
namespace {

// A bias is the mean of its residuals and of this many zeros.
constexpr double kItemPrior = 5;
constexpr double kUserPrior = 10;
constexpr int kRounds = 10;

}  // namespace

void Biases::rate(const std::string& item, double rating) {
  auto known = columns_.find(item);
  if (known == columns_.end()) {
    auto& [name, column] = *by_item_.try_emplace(item).first;
    known = columns_.emplace(name, &column).first;
  }
  Column& column = *known->second;
  if (column.empty() || column.back().first != users_) column.emplace_back(users_, 0);
  column.back().second = rating;
}

void Biases::merge(ByteReader& state) {
  const auto users = state.read<std::uint32_t>();
  ByteReader::require(users <= state.left());
  for (const auto& [item, column] : state.read<std::map<std::string, Column>>()) {
    ByteReader::require(!column.empty());
    Column& own = by_item_[item];
    own.reserve(own.size() + column.size());
    for (const auto& [user, rating] : column) {
      ByteReader::require(user < users && std::isfinite(rating));
      own.emplace_back(users_ + user, rating);
    }
  }
  users_ += users;
}

void Biases::freeze() {
  if (by_item_.empty()) throw InputError("there are no ratings to learn from");
  std::vector<double> counts(users_);
  for (const auto& [item, column] : by_item_) {
    numbers_.emplace(item, names_.size());
    names_.push_back(item);
    for (const auto& [user, rating] : column) {
      counts[user] += 1;
      mean_ += (rating - mean_) / static_cast<double>(++ratings_);
    }
  }
  std::vector<double> of_users(users_);
  for (int round = 0; round < kRounds; ++round) {
    std::vector<double> residuals(users_);
    of_items_.clear();
    for (const auto& [item, column] : by_item_) {
      double sum = 0;
      for (const auto& [user, rating] : column) sum += rating - mean_ - of_users[user];
      const double bias = of_items_.emplace_back(sum / (static_cast<double>(column.size()) + kItemPrior));
      for (const auto& [user, rating] : column) residuals[user] += rating - mean_ - bias;
    }
    for (std::size_t user = 0; user < users_; ++user)
      of_users[user] = residuals[user] / (counts[user] + kUserPrior);
  }
}

bool Biases::all_equal() const {
  for (const auto& [item, column] : by_item_) {
    for (const auto& [user, rating] : column) {
      if (rating != mean_) return false;
    }
  }
  return true;
}

std::size_t Biases::find(const std::string& name) const {
  const auto found = numbers_.find(name);
  return found == numbers_.end() ? items() : found->second;
}

double Biases::of_user(std::span<const Rated> ratings) const {
  double sum = 0;
  for (const auto& [item, rating] : ratings) sum += rating - mean_ - of_item(item);
  return sum / (static_cast<double>(ratings.size()) + kUserPrior);
}

}  // namespace bary::ranking
