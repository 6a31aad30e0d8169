#include "jaccard.hpp"

#include <bit>
#include <map>
#include <numeric>

#include <bary/sdk/random.hpp>

namespace bary::multilabel {
namespace {

constexpr std::size_t kMostLabelsToTry = 10;
constexpr double kLeastGain = 1e-12;

}  // namespace

// A set z that changes one label at a time, with its overlap with each of the outputs.
class JaccardMedian::Ascent {
 public:
  Ascent(const JaccardMedian& outputs, std::span<const double> weights)
      : outputs_(outputs), weights_(weights), has_(outputs.labels_), shared_(weights.size()) {}

  void flip(std::size_t label) {
    const double step = has_[label] ? -1 : 1;
    has_[label] = !has_[label];
    size_ += step;
    for (const std::size_t s : outputs_.holders_[label]) shared_[s] += step;
  }

  double value() const {
    double sum = 0;
    for (std::size_t s = 0; s < weights_.size(); ++s) sum += term(s, 0, 0);
    return sum;
  }

  // Makes the best flip while that gains.
  Found climb() {
    double now = value();
    while (true) {
      const std::vector<double> added = values_after(1);
      const std::vector<double> removed = values_after(-1);
      std::optional<std::size_t> best;
      for (std::size_t label = 0; label < has_.size(); ++label) {
        const double next = has_[label] ? removed[label] : added[label];
        if (!(next > now + kLeastGain * (1 + std::abs(now)))) continue;
        now = next;
        best = label;
      }
      if (!best) break;
      flip(*best);
    }
    Set set = indices(has_.size());
    std::erase_if(set, [this](std::size_t label) { return !has_[label]; });
    return {set, value()};
  }

 private:
  // Of one output, if z had that many more labels, and shared that many more with it.
  double term(std::size_t s, double more, double more_shared) const {
    return weights_[s] * Overlap{size_ + more, outputs_.sizes_[s], shared_[s] + more_shared}.jaccard();
  }

  // For each label, the value once it is added (1) or removed (−1). Only its holders share more or less.
  std::vector<double> values_after(double step) const {
    double unshared = 0;
    std::vector<double> change(weights_.size());
    for (std::size_t s = 0; s < change.size(); ++s) {
      const double own = term(s, step, 0);
      unshared += own;
      change[s] = term(s, step, step) - own;
    }
    std::vector<double> values(has_.size(), unshared);
    for (std::size_t label = 0; label < values.size(); ++label) {
      if (has_[label] == (step > 0)) continue;
      for (const std::size_t s : outputs_.holders_[label]) values[label] += change[s];
    }
    return values;
  }

  const JaccardMedian& outputs_;
  std::span<const double> weights_;
  std::vector<bool> has_;
  std::vector<double> shared_;
  double size_ = 0;
};

JaccardMedian::JaccardMedian(std::span<const ArrayView> outputs, std::size_t labels)
    : labels_(labels), holders_(labels) {
  std::map<Set, std::size_t> positions;
  for (const ArrayView output : outputs) {
    const auto [entry, is_new] = positions.emplace(set_of(output), sets_.size());
    set_of_output_.push_back(entry->second);
    if (!is_new) continue;
    Set& set = sets_.emplace_back(entry->first);
    sizes_.push_back(static_cast<double>(set.size()));
    std::erase_if(set, [labels](std::size_t label) { return label >= labels; });
    for (const std::size_t label : set) holders_[label].push_back(entry->second);
  }
}

Decoded JaccardMedian::decode(std::span<const double> alpha) const {
  std::vector<double> weights(sets_.size());
  for (std::size_t i = 0; i < alpha.size(); ++i) weights[set_of_output_[i]] += alpha[i];
  const bool is_small = labels_ <= kMostLabelsToTry;
  const Found best = is_small ? by_trying_all(weights) : by_ascent(weights);
  return {output_of(best.set), std::reduce(weights.begin(), weights.end()) - best.value,
          is_small ? Verdict::exact : Verdict::converged};
}

// In the order of a Gray code, so that each set is one flip from the last.
Found JaccardMedian::by_trying_all(std::span<const double> weights) const {
  Ascent z(*this, weights);
  double best = z.value();
  std::size_t best_bits = 0;
  for (std::size_t step = 1; step >> labels_ == 0; ++step) {
    z.flip(std::countr_zero(step));
    const double value = z.value();
    if (value <= best + kLeastGain * std::abs(best)) continue;
    best = value;
    best_bits = step ^ (step >> 1);
  }
  Set set = indices(labels_);
  std::erase_if(set, [&](std::size_t label) { return (best_bits >> label) % 2 == 0; });
  return {set, best};
}

// Of the labels in the order of Σ αᵢ / |yᵢ| over their holders, which is the value of each by itself.
Set JaccardMedian::best_prefix(std::span<const double> weights) const {
  std::vector<double> alone(labels_);
  for (std::size_t label = 0; label < labels_; ++label) {
    for (const std::size_t s : holders_[label]) alone[label] += weights[s] / sizes_[s];
  }
  Set order = indices(labels_);
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t label) { return alone[label]; });
  order.resize(std::min(labels_, static_cast<std::size_t>(std::ranges::max(sizes_))));

  Ascent z(*this, weights);
  double best = z.value();
  std::size_t best_size = 0;
  for (std::size_t size = 1; size <= order.size(); ++size) {
    z.flip(order[size - 1]);
    const double value = z.value();
    if (value <= best) continue;
    best = value;
    best_size = size;
  }
  order.resize(best_size);
  return order;
}

Found JaccardMedian::by_ascent(std::span<const double> weights) const {
  const Set& heaviest = sets_[std::ranges::max_element(weights) - weights.begin()];
  Found best{{}, -kInfinity};
  for (const Set& start : {best_prefix(weights), heaviest}) {
    Ascent z(*this, weights);
    for (const std::size_t label : start) z.flip(label);
    Found top = z.climb();
    if (top.value > best.value) best = std::move(top);
  }
  return best;
}

}  // namespace bary::multilabel
