// The shape of a sequence of boosted trees, without the values in their leaves.
//
// A row is first reduced to a bin of each variable. The trees are oblivious: all the nodes of one level make
// the same cut, so the answers to `depth` cuts are the bits of a leaf's number.
#pragma once

#include <array>

#include <bary/data/variables.hpp>
#include <bary/model/predictor.hpp>

namespace bary {

// Of one feature, the bin is the number of edges below its value. Of several, which are indicators and have
// an edge each, it is the place from 1 of the last that lies above its edge, or else 0.
struct Variable {
  FeatureRun places;  // in Binning::features
  std::vector<double> edges;

  bool is_category() const { return places.width > 1; }
  std::size_t bins() const { return edges.size() + 1; }
};

struct Binning {
  static constexpr std::size_t kMostBins = 256;

  std::size_t width = 0;                // of the rows
  std::vector<std::size_t> features{};  // that are read, ascending
  std::vector<Variable> variables{};

  // A row for each variable, and a column for each of the rows.
  Matrix<std::uint8_t> apply(const Rows& rows) const;
};

// Sends some bins of a variable to the right.
struct Cut {
  std::uint32_t variable = 0;
  std::array<std::uint64_t, Binning::kMostBins / 64> right{};

  void send_right(std::size_t bin) { right.at(bin / 64) |= std::uint64_t{1} << bin % 64; }
  // From the nodes of some rows to their children.
  void descend(In<std::uint8_t> bins, std::span<std::uint8_t> nodes) const;
};

// Tree t adds to each leaf rates[t] · Σ wᵢ rᵢ / (Σ wᵢ + penalty), over the training rows in that leaf and the
// residuals r that the trees before it have left.
struct Trees {
  static constexpr std::size_t kDeepest = 8;

  Binning binning{};
  std::size_t depth = 1;
  double penalty = 1;
  std::vector<Cut> cuts{};  // tree after tree
  std::vector<double> rates{};

  std::size_t size() const { return rates.size(); }
  std::size_t leaves() const { return std::size_t{1} << depth; }
  void find_leaves(std::size_t tree, In<std::uint8_t> bins, std::span<std::uint8_t> found) const;
  // As "300 trees of depth 6".
  std::string describe() const;
  // Of finding a row's leaves; see Predictor::cost.
  double cost() const { return 200.0 * static_cast<double>(cuts.size()); }

  void save(Writer& archive) const;
  // The bytes come from a file: it checks them.
  static Trees load(Reader& archive);
};

using SharedTrees = std::shared_ptr<const Trees>;

}  // namespace bary
