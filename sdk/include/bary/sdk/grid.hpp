// Folds any loss on a line or a circle. A target is shared linearly between the two nodes around it, so that
//
//     Σᵢ αᵢ ℓ(z, yᵢ) ≈ Σⱼ wⱼ ℓ(z, tⱼ),    wⱼ = Σᵢ αᵢ shareⱼ(yᵢ),
//
// and a decoder of weights takes the nodes for its outputs. If the targets have few values, those are the
// nodes, and the two sides are equal.
//
// The squared error of φ steers tuning and trees, and raw shares would make all misses alike. So φ holds the
// target's place, and then the part of each cell that lies below the target. Two targets that are a share x
// of the grid apart are then about x² + roughness · x apart in the square of φ.
#pragma once

#include <numbers>
#include <optional>

#include <bary/sdk/host.hpp>
#include <bary/sdk/placement.hpp>

namespace bary::sdk {

inline constexpr std::size_t kUsualNodes = 128;

// The option `grid`, for a space that declares it, if it is set. `folds_anyway` if the loss needs no grid.
inline std::optional<std::size_t> given_nodes(const Settings& settings, bool folds_anyway) {
  constexpr double kMostNodes = 2048;
  if (!settings.has("grid")) return std::nullopt;
  if (folds_anyway)
    throw InputError(concat("loss=", settings.text("loss"), " folds exactly without a grid; leave grid out"));
  const double count = settings.number("grid");
  if (count == 0 || (count >= 2 && count <= kMostNodes)) return static_cast<std::size_t>(count);
  throw InputError(
      concat("the option grid must be 0, or from 2 to ", kMostNodes, ", not '", settings.text("grid"), "'"));
}

struct GridOptions {
  std::size_t nodes = kUsualNodes;  // at most; with 0 the grid stays empty
  double period = 0;                // of a circle, whose values lie in [0, period); 0 on a line
  double roughness = 1;             // a model depends on it
};

class Grid {
 public:
  // The roughness for a loss that is like |r|, and for one that is like r².
  static constexpr double kRough = 0.25;
  static constexpr double kSmooth = 0.01;

  explicit Grid(const GridOptions& options) : options_(options), census_(options.nodes) {}

  void observe(double value) {
    if (options_.nodes > 0) census_.add(value);
  }
  void save(ByteWriter& state) const {
    census_.save(state);
    state(nodes_, atoms_, exact_);
  }
  void merge(ByteReader& state) {
    census_.merge(state);
    auto nodes = state.read<std::vector<double>>();
    auto atoms = state.read<std::set<std::size_t>>();
    const auto exact = state.read<bool>();
    if (nodes.empty()) return;
    exact_ = exact && (empty() || (exact_ && nodes == nodes_));
    nodes_ = std::move(nodes);
    atoms_ = std::move(atoms);
  }
  // A model keeps the nodes in place of the census.
  void freeze() {
    if (!census_.empty()) {
      const auto values = std::exchange(census_, Census(options_.nodes)).values();
      exact_ = empty() && values.size() <= options_.nodes;
      if (empty()) place(values);
    }
    if (empty()) return;
    ByteReader::require(nodes_.size() <= options_.nodes && std::isfinite(nodes_[0]));
    ByteReader::require(!is_circle() || (nodes_[0] >= 0 && nodes_.back() < options_.period));
    for (std::size_t j = 1; j < nodes_.size(); ++j)
      ByteReader::require(nodes_[j] > nodes_[j - 1] && std::isfinite(nodes_[j]));
    measure_cells();
  }

  // If nothing was observed.
  bool empty() const { return nodes_.empty(); }
  // Whether every observed value is a node.
  bool is_exact() const { return exact_; }
  const std::vector<double>& nodes() const { return nodes_; }

  // Of φ.
  std::size_t width() const { return empty() ? 0 : place_columns() + sizes_.size(); }
  // About the loss for each unit of squared distance in φ, given the loss at a distance.
  template <class Loss>
  double loss_per_square(Loss loss_at) const {
    constexpr double kShare = 0.125;
    return loss_at(kShare * length_) / (kShare * (kShare + options_.roughness));
  }

  // Returns the variance that the sharing adds. A value beyond the ends of a line counts as that end.
  double embed(double y, std::span<double> phi) const {
    if (sizes_.empty()) return 0;
    const double turned = is_circle() && y < nodes_[0] ? y + options_.period : std::max(y, nodes_[0]);
    const std::size_t after = std::upper_bound(nodes_.begin(), nodes_.end(), turned) - nodes_.begin();
    const std::size_t cell = std::min(after, sizes_.size()) - 1;
    const double part = std::min((turned - nodes_[cell]) / width_of(cell), 1.0);
    // On a circle the mean part is taken off, so that φ comes round to where it began.
    const double mean = is_circle() ? (turned - nodes_[0]) / options_.period : 0;
    double place = 0;
    for (std::size_t k = 0; k < sizes_.size(); ++k) {
      const double below = k == cell ? part : static_cast<double>(k < cell);
      phi[place_columns() + k] = factors_[k] * (below - mean);
      place += sizes_[k] * below;
    }
    if (is_circle()) {
      constexpr double kFullTurn = 2 * std::numbers::pi;
      phi[0] = std::cos(kFullTurn * mean) / kFullTurn;
      phi[1] = std::sin(kFullTurn * mean) / kFullTurn;
    } else {
      phi[0] = place;
    }
    return part * (1 - part) * width_of(cell) * width_of(cell);
  }

  // The weight of each node, from Σ αᵢ φ(yᵢ) and Σ αᵢ.
  std::vector<double> weights(std::span<const double> phi, double mass) const {
    ByteReader::require(!empty());
    std::vector<double> weights(nodes_.size());
    weights[0] = mass;
    for (std::size_t k = 0; k < sizes_.size(); ++k) {
      const double crossing = phi[place_columns() + k] / factors_[k];
      weights[k] -= crossing;
      weights[(k + 1) % nodes_.size()] += crossing;
    }
    return weights;
  }

  // A loss whose corner is narrower than the cells has its minimum z at or near a node. With the corner as
  // wide as the cells, the minimum finds a lone target between two nodes, and the median of a smooth density.
  // slope(r, corner) is that of the loss at r = z − y, and at most 1. An atom keeps the true corner.
  template <class Slope>
  double refine(double z, std::span<const double> weights, double corner, Slope slope) const {
    if (exact_ || sizes_.size() < 2) return z;
    const std::size_t node = nearest_node(z);
    const double reach = reach_of(node);
    if (atoms_.contains(node) || corner >= reach) return z;
    std::vector<double> corners(nodes_.size(), reach);
    for (std::size_t j = 0; j < corners.size(); ++j) {
      if (atoms_.contains(j)) corners[j] = std::max(corner, 1e-3 * reach);
    }
    const auto slope_at = [&](double at) {
      double sum = 0;
      for (std::size_t j = 0; j < nodes_.size(); ++j) sum += weights[j] * slope(at - nodes_[j], corners[j]);
      return sum;
    };
    return root_between(z, slope_at(z) < 0 ? z + reach : z - reach, slope_at).value_or(z);
  }

  // On a line. The weight of a node stands for values up to half way to its neighbours, unless it is an atom.
  // This is the value that has that share of them below it.
  double spread(std::size_t node, double share) const {
    if (exact_ || sizes_.size() < 2 || atoms_.contains(node)) return nodes_[node];
    const bool below = share < 0.5;
    if (node == (below ? 0 : sizes_.size())) return nodes_[node];
    return nodes_[node] + (share - 0.5) * std::min(width_of(below ? node - 1 : node), reach_of(node));
  }

 private:
  bool is_circle() const { return options_.period > 0; }
  std::size_t place_columns() const { return is_circle() ? 2 : 1; }
  double width_of(std::size_t cell) const {
    const double end = cell + 1 < nodes_.size() ? nodes_[cell + 1] : nodes_[0] + options_.period;
    return std::min(end - nodes_[cell], std::numeric_limits<double>::max());
  }

  void place(const std::vector<Census::Value>& values) {
    for (const Census::Value& node : detail::place_nodes(values, options_.nodes, is_circle())) {
      if (node.is_atom && !exact_) atoms_.insert(nodes_.size());
      nodes_.push_back(node.at);
    }
  }

  // On a line, a wide cell counts as a few usual ones, so that outliers do not steer.
  void measure_cells() {
    sizes_.resize(nodes_.size() - (is_circle() ? 0 : 1));
    if (sizes_.empty()) return;
    for (std::size_t k = 0; k < sizes_.size(); ++k) sizes_[k] = width_of(k);
    std::vector<double> sorted = sizes_;
    std::sort(sorted.begin(), sorted.end());
    const double usual = sorted[(sorted.size() - 1) / 2];
    for (double& size : sizes_) size = std::clamp(size / usual, 1e-3, is_circle() ? 1e9 : 4);
    const double sum = std::accumulate(sizes_.begin(), sizes_.end(), 0.0);
    length_ = is_circle() ? options_.period : sum * usual;
    factors_.clear();
    for (double& size : sizes_) {
      size /= sum;
      factors_.push_back(std::sqrt(options_.roughness * size));
    }
  }

  std::size_t nearest_node(double z) const {
    const std::size_t above = std::lower_bound(nodes_.begin(), nodes_.end(), z) - nodes_.begin();
    if (above == 0 || above == nodes_.size()) return above == 0 ? 0 : above - 1;
    return nodes_[above] - z < z - nodes_[above - 1] ? above : above - 1;
  }

  // The wider of the node's two cells, unless that is a gap between clusters.
  double reach_of(std::size_t node) const {
    const std::size_t right = std::clamp<std::size_t>(node, 1, std::max<std::size_t>(nodes_.size() - 2, 1));
    const double before = width_of(right - 1);
    const double after = width_of(right);
    return std::min(std::max(before, after), 2 * std::min(before, after));
  }

  // By halving, and then along the secant. Nothing if the function has one sign at both ends.
  template <class Function>
  static std::optional<double> root_between(double a, double b, Function function) {
    constexpr int kHalvings = 8;
    double at_a = function(a);
    double at_b = function(b);
    if (!(at_a * at_b < 0)) return std::nullopt;
    for (int step = 0; step < kHalvings; ++step) {
      const double middle = std::midpoint(a, b);
      const double value = function(middle);
      if (value * at_a > 0) {
        a = middle;
        at_a = value;
      } else {
        b = middle;
        at_b = value;
      }
    }
    return std::lerp(a, b, at_a / (at_a - at_b));
  }

  GridOptions options_;
  Census census_;  // until it is frozen
  std::vector<double> nodes_;
  std::set<std::size_t> atoms_;  // among the nodes
  bool exact_ = false;

  std::vector<double> sizes_;    // of the cells, as they count in φ; they sum to 1
  std::vector<double> factors_;  // of their columns
  double length_ = 0;            // of all of them, in the targets' unit
};

}  // namespace bary::sdk
