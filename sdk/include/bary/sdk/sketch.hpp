// The distinct rows with the smallest hashes, and how often each occurs: a random sample that needs no random
// numbers, and all the rows if few differ. It is the same in whatever order rows are added and sketches
// merged.
#pragma once

#include <cmath>
#include <iterator>
#include <span>

#include <bary/sdk/bytes.hpp>

namespace bary::sdk {

struct CountedRow {
  std::vector<double> values{};
  double count = 0;
};

class Sketch {
 public:
  explicit Sketch(std::size_t capacity = 1024) : capacity_(capacity) {}

  // SplitMix64's output function. It is a bijection, so different rows of one value never collide.
  static std::uint64_t hash(std::span<const double> row) {
    std::uint64_t bits = 0;
    for (const double value : row) {
      bits ^= std::bit_cast<std::uint64_t>(value == 0 ? 0 : value);
      bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
      bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
      bits ^= bits >> 31;
    }
    return bits;
  }
  // The one value that has this hash.
  static double value_of(std::uint64_t bits) {
    bits = (bits ^ (bits >> 31) ^ (bits >> 62)) * 0x319642b2d24d8ec3;
    bits = (bits ^ (bits >> 27) ^ (bits >> 54)) * 0x96de1b173f119089;
    return std::bit_cast<double>(bits ^ (bits >> 30) ^ (bits >> 60));
  }

  // A row that stays was never dropped, here or in a merged sketch, so its count is exact.
  void add(std::span<const double> row, double count = 1) {
    const std::uint64_t key = hash(row);
    if (capacity_ == 0) return;
    if (is_full() && key > entries_.rbegin()->first) return;
    CountedRow& entry = entries_[key];
    entry.values.assign(row.begin(), row.end());
    entry.count += count;
    if (entries_.size() > capacity_) entries_.erase(std::prev(entries_.end()));
  }

  void save(ByteWriter& state) const {
    state(entries_.size());
    for (const auto& [key, entry] : entries_) {
      for (const double value : entry.values) state(value);
      state(entry.count);
    }
  }
  void merge(ByteReader& state, std::size_t width) {
    for (std::size_t left = state.count((width + 1) * sizeof(double)); left > 0; --left) {
      std::vector<double> row(width);
      for (double& value : row) {
        state(value);
        ByteReader::require(std::isfinite(value));
      }
      const auto count = state.read<double>();
      ByteReader::require(count >= 1 && count <= 0x1p53);
      add(row, count);
    }
  }

  bool empty() const { return entries_.empty(); }
  // Otherwise it has every row.
  bool is_full() const { return entries_.size() == capacity_; }
  std::vector<CountedRow> rows() const {
    std::vector<CountedRow> rows;
    rows.reserve(entries_.size());
    for (const auto& [key, entry] : entries_) rows.push_back(entry);
    return rows;
  }

 private:
  std::size_t capacity_;
  std::map<std::uint64_t, CountedRow> entries_;  // by hash
};

}  // namespace bary::sdk
