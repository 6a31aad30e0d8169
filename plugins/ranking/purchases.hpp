// Ratings that are all equal, as purchases and clicks are. They order no pair, but say what each user chose.
// So φ has a 1 for each chosen item and a 0 for every other, and its regression scores how likely a user is
// to choose each. The loss is 1 − recall@k, among the items that the user has not chosen yet.
//
// In a list, the row kTiers holds each item's place from 0 among all of those, or kChosenBefore.
#pragma once

#include "biases.hpp"
#include "search.hpp"

namespace bary::ranking {

class Purchases {
 public:
  static constexpr std::size_t kCounters = 4;

  Purchases(const Biases& ratings, std::size_t k);

  // The items' numbers are those of Biases. `known` are the user's ratings, and `items` those to rank.
  Array truth(std::span<const Rated> known, Numbers items, Numbers ratings) const;
  // `values` has a score for each item of training.
  Decoded rank(std::span<const Rated> known, Numbers items, Numbers values) const;
  // The best items that the user has not chosen; fewer if there are no more.
  std::vector<double> best(std::span<const Rated> known, Numbers values, std::size_t count) const;

  // The share of the users who chose each item.
  const std::vector<double>& popularity() const { return popularity_; }

  // 0 if the truth has no new item.
  double loss(ArrayView z, ArrayView y) const;
  void count(std::span<const Rated> known, ArrayView z, ArrayView y, std::span<double> totals) const;
  Metrics finish(std::span<const double> totals) const;
  // The users whose truth has a new item.
  static double scored(std::span<const double> totals);
  const char* headline() const { return headline_.c_str(); }

 private:
  struct Found {
    double hits = 0;    // among the first k
    double wanted = 0;  // the new items of the truth
  };

  std::size_t size() const { return popularity_.size(); }
  std::vector<bool> chosen(std::span<const Rated> known) const;
  std::vector<std::size_t> order(std::span<const Rated> known, Numbers values, std::size_t count) const;
  Found found(ArrayView z, ArrayView y) const;

  std::size_t k_;
  std::string headline_ = concat("finds {recall@", k_, "%} of a user's choices among its first ", k_,
                                 "; the most popular items {popularity_recall@", k_, "}");
  double rating_;  // the only one of training
  std::vector<double> popularity_;
};

}  // namespace bary::ranking
