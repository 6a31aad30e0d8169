#include <bit>

#include <bary/algebra/machine.hpp>
#include <bary/model/archive.hpp>
#include <bary/model/predictors/trees.hpp>

namespace bary {

template <class A>
void serialize(A& archive, Variable& variable, unsigned /*version*/) {
  archive(variable.places.first, variable.places.width, variable.edges);
  ByteReader::require(variable.places.width > 0 && variable.bins() <= Binning::kMostBins);
  ByteReader::require(!variable.is_category() || variable.edges.size() == variable.places.width);
}

template <class A>
void serialize(A& archive, Cut& cut, unsigned /*version*/) {
  archive(cut.variable);
  archive.numbers(std::span<std::uint64_t>(cut.right));
}

namespace {

void fill_bins(const Variable& variable, In<double> values, std::uint8_t* bins) {
  const std::vector<double>& edges = variable.edges;
  for (std::size_t k = 0; k < variable.places.width; ++k) {
    const auto own = values.row(variable.places.first + k);
    for (std::size_t i = 0; i < own.size(); ++i) {
      if (!variable.is_category()) {
        bins[i] = std::ranges::lower_bound(edges, own[i]) - edges.begin();
      } else if (own[i] > edges[k]) {
        bins[i] = k + 1;
      }
    }
  }
}

// The first bit that is set, and how many follow it, unless others lie apart. So are the cuts of a number,
// and comparing with them takes many rows at once.
std::optional<std::pair<std::uint8_t, std::uint8_t>> as_one_run(std::span<const std::uint64_t> bits) {
  int first = -1;
  int last = 0;
  int count = 0;
  for (int word = 0; word < std::ssize(bits); ++word) {
    if (bits[word] == 0) continue;
    if (first < 0) first = 64 * word + std::countr_zero(bits[word]);
    last = 64 * word + 63 - std::countl_zero(bits[word]);
    count += std::popcount(bits[word]);
  }
  if (count == 0 || count != last - first + 1) return std::nullopt;
  return std::pair(static_cast<std::uint8_t>(first), static_cast<std::uint8_t>(last - first));
}

}  // namespace

Matrix<std::uint8_t> Binning::apply(const Rows& rows) const {
  require_width(rows, width);
  Matrix<std::uint8_t> bins(variables.size(), rows.size());
  parallel_pieces(rows.size(), 250, [&](std::size_t first, std::size_t count) {
    const Matrix<double> values = feature_values(rows.slice(first, count), features);
    for (std::size_t v = 0; v < variables.size(); ++v)
      fill_bins(variables[v], values, &bins.view()(v, first));
  });
  return bins;
}

void Cut::descend(In<std::uint8_t> bins, std::span<std::uint8_t> nodes) const {
  const std::uint8_t* const own = bins.row(variable).data();
  const auto sides = right;  // a copy, which a write to the nodes cannot change
  if (const auto run = as_one_run(sides)) {
    const auto [first, span] = *run;
    for (std::size_t i = 0; i < nodes.size(); ++i)
      nodes[i] = 2 * nodes[i] + static_cast<int>(static_cast<std::uint8_t>(own[i] - first) <= span);
    return;
  }
  for (std::size_t i = 0; i < nodes.size(); ++i)
    nodes[i] = 2 * nodes[i] + (sides[own[i] / 64] >> own[i] % 64 & 1);
}

void Trees::find_leaves(std::size_t tree, In<std::uint8_t> bins, std::span<std::uint8_t> found) const {
  std::ranges::fill(found, 0);
  for (const Cut& cut : std::span(cuts).subspan(tree * depth, depth)) cut.descend(bins, found);
}

std::string Trees::describe() const { return concat(size(), " trees of depth ", depth); }

void Trees::save(Writer& archive) const {
  archive.write(binning.width, binning.features, binning.variables, depth, penalty, cuts, rates);
}

Trees Trees::load(Reader& archive) {
  Trees trees;
  auto& [width, features, variables] = trees.binning;
  archive(width, features, variables, trees.depth, trees.penalty, trees.cuts, trees.rates);
  ByteReader::require(trees.depth > 0 && trees.depth <= kDeepest && trees.penalty > 0);
  ByteReader::require(trees.cuts.size() == trees.size() * trees.depth);
  for (const Variable& variable : variables)
    ByteReader::require(variable.places.first < features.size() && variable.places.end() <= features.size());
  for (const Cut& cut : trees.cuts) ByteReader::require(cut.variable < variables.size());
  return trees;
}

}  // namespace bary
