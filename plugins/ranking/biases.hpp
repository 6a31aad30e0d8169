// The usual baseline for ratings: rating ≈ mean + the user's bias + the item's bias, by least squares with
// both kinds of bias shrunk towards 0 (Koren 2010).
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include <bary/sdk/bytes.hpp>

namespace bary::ranking {

struct Rated {
  std::size_t item;
  double rating;
};

class Biases {
 public:
  using Column = std::vector<std::pair<std::uint32_t, double>>;  // users and their ratings

  Biases() = default;
  Biases(const Biases&) = delete;

  // By the present user. Of two ratings of one item, the later counts.
  void rate(const std::string& item, double rating);
  void end_user() { ++users_; }
  void save(ByteWriter& state) const { state(users_, by_item_); }
  void merge(ByteReader& state);
  // Numbers the items by name, and fits.
  void freeze();

  std::size_t users() const { return users_; }
  std::size_t ratings() const { return ratings_; }
  // In the order of the items' numbers.
  const std::map<std::string, Column>& by_item() const { return by_item_; }
  std::size_t items() const { return names_.size(); }
  const std::string& name(std::size_t item) const { return names_.at(item); }
  // items() if it is unknown.
  std::size_t find(const std::string& name) const;

  bool all_equal() const;
  double mean() const { return mean_; }
  // 0 for an unknown item.
  double of_item(std::size_t item) const { return item < items() ? of_items_[item] : 0; }
  double of_user(std::span<const Rated> ratings) const;

 private:
  std::uint32_t users_ = 0;
  std::map<std::string, Column> by_item_;
  std::unordered_map<std::string_view, Column*> columns_;  // a quicker way to those that `rate` has met

  std::vector<std::string> names_;
  std::unordered_map<std::string, std::size_t> numbers_;
  std::size_t ratings_ = 0;
  double mean_ = 0;
  std::vector<double> of_items_;
};

}  // namespace bary::ranking
