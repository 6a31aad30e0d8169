// Remembers what is dear to compute from histograms. Tuning asks about the same ones in trial after trial.
#pragma once

#include <bit>
#include <map>
#include <mutex>

#include <bary/sdk/hashing.hpp>

#include "ground.hpp"

namespace bary::histogram {

// Once it is full it keeps what it has, since the questions come round in cycles. Any thread may use it.
template <class Value>
class Memo {
 public:
  explicit Memo(std::size_t capacity) : capacity_(capacity) {}

  // What compute() gives, which must depend on these histograms alone.
  template <class Compute>
  Value recall(std::initializer_list<Masses> histograms, Compute compute) const {
    const Key key = key_of(histograms);
    std::unique_lock lock(mutex_);
    if (const auto known = values_.find(key); known != values_.end()) return known->second;
    lock.unlock();
    Value value = compute();
    lock.lock();
    if (values_.size() < capacity_) values_.emplace(key, value);
    return value;
  }

 private:
  // Two hashes, so that no two histograms share a key by chance.
  using Key = std::pair<sdk::Hash, sdk::Hash>;

  static Key key_of(std::initializer_list<Masses> histograms) {
    Key key{sdk::kEmptyHash, sdk::kEmptyHash};
    for (const Masses masses : histograms) {
      for (const double mass : masses) {
        const auto bits = std::bit_cast<sdk::Hash>(mass);
        key = {sdk::extend(key.first, bits), sdk::extend(key.second, std::rotl(bits, 29))};
      }
    }
    return key;
  }

  std::size_t capacity_;
  mutable std::mutex mutex_;
  mutable std::map<Key, Value> values_;
};

}  // namespace bary::histogram
