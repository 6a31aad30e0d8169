#include "transport.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>

#include <lemon/network_simplex.h>
#include <lemon/static_graph.h>

#include <bary/sdk/descent.hpp>

#include "grid_flow.hpp"

namespace bary::histogram {
namespace {

// The network simplex is exact on whole numbers only.
constexpr double kUnits = 0x1p52;

std::vector<std::int64_t> in_units(Masses masses) {
  std::vector<std::int64_t> units(masses.size());
  std::transform(masses.begin(), masses.end(), units.begin(),
                 [](double m) { return std::llround(m * kUnits); });
  const std::int64_t missing = static_cast<std::int64_t>(kUnits) - std::reduce(units.begin(), units.end());
  *std::max_element(units.begin(), units.end()) += missing;
  return units;
}

// Mass moves along one axis after the other, through a layer of nodes for each. On an R × C grid that takes
// RC (R + C) arcs instead of (RC)².
class Network {
 public:
  Network(const Ground& ground, Masses a, Masses b) {
    const auto supply = in_units(a);
    const auto demand = in_units(b);
    number_nodes(ground, supply, demand);
    for (std::size_t k = 0; k < ground.axes().size(); ++k) add_arcs(ground, k);
    solve(ground, supply, demand);
  }

  double cost() const { return sdk::dot(flows_, costs_); }

  std::vector<double> mean_destinations(std::span<const double> features) const {
    const std::size_t bins = nodes_.front().size();
    const std::size_t width = features.size() / bins;
    std::vector<double> means(node_count_ * width);
    const auto mean_of = [&](int node) { return std::span(means).subspan(node * width, width); };
    for (std::size_t bin = 0; bin < bins; ++bin) {
      if (nodes_.back()[bin] != kAbsent)
        std::copy_n(&features[bin * width], width, mean_of(nodes_.back()[bin]).begin());
    }
    std::vector<double> outflows(node_count_);
    for (std::size_t k = 0; k < arcs_.size(); ++k) outflows[arcs_[k].first] += flows_[k];
    for (std::size_t k = arcs_.size(); k-- > 0;) {
      const auto [from, to] = arcs_[k];
      if (flows_[k] > 0) sdk::add_scaled(mean_of(from), flows_[k] / outflows[from], mean_of(to));
    }
    std::vector<double> result(features.size());
    for (std::size_t bin = 0; bin < bins; ++bin) {
      if (nodes_.front()[bin] != kAbsent)
        std::copy_n(mean_of(nodes_.front()[bin]).begin(), width, &result[bin * width]);
    }
    return result;
  }

 private:
  static constexpr int kAbsent = -1;

  // The bins that differ from a marked one on this axis only.
  static std::vector<bool> spread(const std::vector<bool>& marked, const Axis& axis) {
    std::vector<bool> reached(marked.size());
    for (std::size_t bin = 0; bin < marked.size(); ++bin) {
      if (!marked[bin] || reached[bin]) continue;
      for (std::size_t to = 0; to < axis.size; ++to) reached[axis.moved(bin, to)] = true;
    }
    return reached;
  }

  // Only those on a way from supply to demand.
  void number_nodes(const Ground& ground, const std::vector<std::int64_t>& supply,
                    const std::vector<std::int64_t>& demand) {
    const auto& axes = ground.axes();
    std::vector<std::vector<bool>> leads_to_demand(axes.size() + 1);
    leads_to_demand.back().assign(demand.begin(), demand.end());
    for (std::size_t k = axes.size(); k-- > 0;) leads_to_demand[k] = spread(leads_to_demand[k + 1], axes[k]);
    std::vector<bool> supplied(supply.begin(), supply.end());
    for (std::size_t k = 0; k <= axes.size(); ++k) {
      if (k > 0) supplied = spread(supplied, axes[k - 1]);
      auto& layer = nodes_.emplace_back(ground.bins(), kAbsent);
      for (std::size_t bin = 0; bin < layer.size(); ++bin) {
        if (supplied[bin] && leads_to_demand[k][bin]) layer[bin] = node_count_++;
      }
    }
  }

  void add_arcs(const Ground& ground, std::size_t layer) {
    const Axis& axis = ground.axes()[layer];
    for (std::size_t bin = 0; bin < ground.bins(); ++bin) {
      if (nodes_[layer][bin] == kAbsent) continue;
      const std::size_t from = axis.position(bin);
      const std::size_t first = axis.moved(bin, 0);
      for (std::size_t to = 0; to < axis.size; ++to) {
        const int next = nodes_[layer + 1][first + to * axis.stride];
        if (next == kAbsent) continue;
        arcs_.emplace_back(nodes_[layer][bin], next);
        costs_.push_back(ground.axis_cost(from, to));
      }
    }
  }

  void solve(const Ground& ground, const std::vector<std::int64_t>& supply,
             const std::vector<std::int64_t>& demand) {
    using Graph = lemon::StaticDigraph;
    using Simplex = lemon::NetworkSimplex<Graph, std::int64_t>;
    Graph graph;
    graph.build(node_count_, arcs_.begin(), arcs_.end());
    Graph::NodeMap<std::int64_t> balances(graph, 0);
    for (std::size_t bin = 0; bin < ground.bins(); ++bin) {
      if (supply[bin] > 0) balances[Graph::node(nodes_.front()[bin])] = supply[bin];
      if (demand[bin] > 0) balances[Graph::node(nodes_.back()[bin])] = -demand[bin];
    }
    // As fine as the costs can be while no path's sum overflows.
    const int shift = 59 - std::ilogb(ground.largest_cost() * node_count_);
    Graph::ArcMap<std::int64_t> costs(graph);
    for (int k = 0; k < graph.arcNum(); ++k)
      costs[Graph::arc(k)] = std::llround(std::ldexp(costs_[k], shift));
    Simplex simplex(graph);
    if (simplex.supplyMap(balances).costMap(costs).run() != Simplex::OPTIMAL) {
      throw Error("the network simplex found no transport plan");
    }
    for (int k = 0; k < graph.arcNum(); ++k) flows_.push_back(simplex.flow(Graph::arc(k)) / kUnits);
  }

  std::vector<std::vector<int>> nodes_;  // by layer and bin
  int node_count_ = 0;
  std::vector<std::pair<int, int>> arcs_;  // by rising first node
  std::vector<double> costs_;
  std::vector<double> flows_;
};

// On a line, the plan that keeps the order of the mass is optimal.
double ordered_cost(const Ground& ground, Masses a, Masses b) {
  auto supply = in_units(a);
  auto demand = in_units(b);
  double cost = 0;
  for (std::size_t from = 0, to = 0; from < a.size() && to < b.size();) {
    const std::int64_t moved = std::min(supply[from], demand[to]);
    cost += moved / kUnits * ground.axis_cost(from, to);
    supply[from] -= moved;
    demand[to] -= moved;
    ++(supply[from] == 0 ? from : to);
  }
  return cost;
}

}  // namespace

double transport_cost(const Ground& ground, Masses a, Masses b) {
  constexpr std::size_t kFewBins = 512;  // for which the network simplex is as quick
  if (ground.is_line()) return ordered_cost(ground, a, b);
  if (ground.is_matrix() || ground.bins() <= kFewBins) return Network(ground, a, b).cost();
  return grid_flow_cost(ground.axes(), in_units(a), in_units(b)) / kUnits;
}

std::vector<double> mean_destinations(const Ground& ground, Masses a, Masses b,
                                      std::span<const double> features) {
  return Network(ground, a, b).mean_destinations(features);
}

}  // namespace bary::histogram
