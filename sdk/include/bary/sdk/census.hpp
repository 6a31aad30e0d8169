// What is kept of a column of numbers, to place the nodes of a grid: a sample of its values, its two ends,
// and its atoms, which are values that many rows share. It has a bounded size, depends on no scale or offset,
// and is the same in whatever order values are added and censuses merged.
#pragma once

#include <algorithm>

#include <bary/sdk/sketch.hpp>
#include <bary/sdk/text.hpp>

namespace bary::sdk {

// For each node, the values that are sampled.
inline constexpr std::size_t kSampledPerNode = 16;

// The least count of an atom. Atoms take at most half of the nodes.
inline double count_of_atom(double rows, std::size_t nodes) {
  return std::max(2 * rows / static_cast<double>(nodes), 3.0);
}

class Census {
 public:
  struct Value {
    double at;
    double rows;  // that it stands for
    bool is_atom;
  };

  explicit Census(std::size_t nodes) : nodes_(nodes), sample_(kSampledPerNode * nodes) {}

  void add(double value) {
    rows_ += 1;
    low_ = std::min(low_, value);
    high_ = std::max(high_, value);
    sample_.add({&value, 1});
    votes_.resize(nodes_ * kBits);
    const std::uint64_t hash = Sketch::hash({&value, 1});
    double* const own = &votes_[hash % nodes_ * kBits];
    for (std::size_t bit = 0; bit < kBits; ++bit) own[bit] += 2 * static_cast<int>(hash >> bit & 1) - 1;
  }

  void save(ByteWriter& state) const {
    state(rows_);
    if (empty()) return;
    state(low_, high_, votes_);
    sample_.save(state);
  }
  void merge(ByteReader& state) {
    const auto rows = state.read<double>();
    if (rows == 0) return;
    const auto [low, high] = state.read<std::pair<double, double>>();
    const auto votes = state.read<std::vector<double>>();
    ByteReader::require(rows >= 1 && rows <= 0x1p53 && std::isfinite(low) && std::isfinite(high));
    ByteReader::require(low <= high && nodes_ > 0 && votes.size() == nodes_ * kBits);
    rows_ += rows;
    low_ = std::min(low_, low);
    high_ = std::max(high_, high);
    votes_.resize(votes.size());
    for (std::size_t k = 0; k < votes.size(); ++k) {
      ByteReader::require(std::abs(votes[k]) <= rows);
      votes_[k] += votes[k];
    }
    sample_.merge(state, 1);
  }

  bool empty() const { return rows_ == 0; }

  // Ascending. Unless there are many more than nodes, these are all the values.
  std::vector<Value> values() const {
    std::map<double, double> counts{{low_, 1}, {high_, 1}};
    if (sample_.is_full()) add_atoms(counts);
    for (const CountedRow& row : sample_.rows()) counts[row.values[0]] = row.count;

    const double heavy = count_of_atom(rows_, nodes_);
    double in_atoms = 0;
    double sampled = 0;
    for (const auto& [at, count] : counts) (count >= heavy ? in_atoms : sampled) += count;
    const double stretch = std::max((rows_ - in_atoms) / std::max(sampled, 1.0), 1.0);
    std::vector<Value> values;
    values.reserve(counts.size());
    for (const auto& [at, count] : counts)
      values.push_back({at, count >= heavy ? count : stretch * count, count >= heavy});
    return values;
  }

 private:
  static constexpr std::size_t kBits = 64;

  // The sample takes a value regardless of its count, and so misses atoms. But in each bucket every row votes
  // on each bit of the hash. The votes of rare values cancel, and those of an atom spell it.
  void add_atoms(std::map<double, double>& counts) const {
    const double heavy = count_of_atom(rows_, nodes_);
    for (std::size_t bucket = 0; bucket < nodes_; ++bucket) {
      std::uint64_t hash = 0;
      double count = 0;
      for (std::size_t bit = 0; bit < kBits; ++bit) {
        const double vote = votes_[bucket * kBits + bit];
        if (vote > 0) hash |= std::uint64_t{1} << bit;
        count += std::abs(vote) / kBits;
      }
      const double value = Sketch::value_of(hash);
      if (count >= heavy && hash % nodes_ == bucket && value >= low_ && value <= high_) counts[value] = count;
    }
  }

  std::size_t nodes_;  // and buckets
  double rows_ = 0;
  double low_ = kInfinity;
  double high_ = -kInfinity;
  Sketch sample_;
  std::vector<double> votes_;  // buckets × bits
};

}  // namespace bary::sdk
