#include "purchases.hpp"

namespace bary::ranking {
namespace {

constexpr double kChosenBefore = -1;
constexpr double kBeyond = 0x1p31;  // the place of every item that is not among the first k

enum PurchaseCounter { kBuyers, kRecall, kPrecision, kPopularRecall };

}  // namespace

Purchases::Purchases(const Biases& ratings, std::size_t k) : k_(k), rating_(ratings.mean()) {
  for (const auto& [item, column] : ratings.by_item())
    popularity_.push_back(static_cast<double>(column.size()) / static_cast<double>(ratings.users()));
}

// An item counts once, and not at all if its rating is below that of training, as 0 is for "not bought".
Array Purchases::truth(std::span<const Rated> known, Numbers items, Numbers ratings) const {
  std::vector<bool> before = chosen(known);
  std::vector<double> places(items.size(), kChosenBefore);
  double next = 0;
  for (std::size_t i = 0; i < items.size(); ++i) {
    const auto item = static_cast<std::size_t>(items[i]);
    if (before[item] || ratings[i] < rating_) continue;
    places[i] = next++;
    before[item] = item < size();
  }
  return list_of({ratings, places, items});
}

// The objective takes the scores for chances: 1 − Σ those of the first k / Σ those of all the new items.
Decoded Purchases::rank(std::span<const Rated> known, Numbers items, Numbers values) const {
  if (!std::isfinite(dot(values, values))) throw Error("the scores are not finite");
  const std::vector<bool> before = chosen(known);
  const auto first = order(known, values, k_);
  std::vector<double> place_of(size() + 1, kBeyond);
  double caught = 0;
  for (std::size_t place = 0; place < first.size(); ++place) {
    place_of[first[place]] = static_cast<double>(place);
    caught += std::max(values[first[place]], 0.0);
  }
  double whole = 0;
  for (std::size_t item = 0; item < size(); ++item) whole += before[item] ? 0 : std::max(values[item], 0.0);

  std::vector<double> scores;
  std::vector<double> places;
  for (const double number : items) {
    const auto item = static_cast<std::size_t>(number);
    scores.push_back(item < size() ? values[item] : 0);
    places.push_back(before[item] ? kChosenBefore : place_of[item]);
  }
  return {list_of({scores, places, items}), whole > 0 ? 1 - caught / whole : 1};
}

std::vector<double> Purchases::best(std::span<const Rated> known, Numbers values, std::size_t count) const {
  const auto items = order(known, values, count);
  return {items.begin(), items.end()};
}

double Purchases::loss(ArrayView z, ArrayView y) const {
  const auto [hits, wanted] = found(z, y);
  return wanted > 0 ? 1 - hits / wanted : 0;
}

void Purchases::count(std::span<const Rated> known, ArrayView z, ArrayView y,
                      std::span<double> totals) const {
  const auto [hits, wanted] = found(z, y);
  if (wanted == 0) return;
  totals[kBuyers] += 1;
  totals[kRecall] += hits / wanted;
  totals[kPrecision] += hits / static_cast<double>(k_);
  totals[kPopularRecall] += found(rank(known, row_of(y, kItems), popularity_).output, y).hits / wanted;
}

Metrics Purchases::finish(std::span<const double> totals) const {
  const double users = totals[kBuyers];
  if (users == 0) return {};
  return {{"loss", 1 - totals[kRecall] / users},
          {concat("recall@", k_), totals[kRecall] / users},
          {concat("precision@", k_), totals[kPrecision] / users},
          {concat("popularity_recall@", k_), totals[kPopularRecall] / users}};
}

double Purchases::scored(std::span<const double> totals) { return totals[kBuyers]; }

// One more entry, always false, stands for the items that training never saw.
std::vector<bool> Purchases::chosen(std::span<const Rated> known) const {
  std::vector<bool> flags(size() + 1);
  for (const Rated& rated : known) flags[rated.item] = rated.item < size();
  return flags;
}

// Of equal scores, the more popular item goes first.
std::vector<std::size_t> Purchases::order(std::span<const Rated> known, Numbers values,
                                          std::size_t count) const {
  const std::vector<bool> before = chosen(known);
  auto items = indices(size());
  std::erase_if(items, [&](std::size_t item) { return before[item]; });
  const auto last = items.begin() + static_cast<std::ptrdiff_t>(std::min(count, items.size()));
  std::partial_sort(items.begin(), last, items.end(), [&](std::size_t a, std::size_t b) {
    return std::tie(values[b], popularity_[b], a) < std::tie(values[a], popularity_[a], b);
  });
  items.erase(last, items.end());
  return items;
}

Purchases::Found Purchases::found(ArrayView z, ArrayView y) const {
  require_same_length(z, y);
  Found result;
  for (std::size_t i = 0; i < y.shape().columns; ++i) {
    if (row_of(y, kTiers)[i] == kChosenBefore) continue;
    const double place = row_of(z, kTiers)[i];
    result.wanted += 1;
    if (place != kChosenBefore && place < static_cast<double>(k_)) result.hits += 1;
  }
  return result;
}

}  // namespace bary::ranking
