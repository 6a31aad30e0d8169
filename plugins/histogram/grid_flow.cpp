#include "grid_flow.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <queue>

namespace bary::histogram {
namespace {

using Whole = std::int64_t;

constexpr Whole kUnreached = std::numeric_limits<Whole>::max() / 4;

// Mass moves along one axis after the other, through a layer of nodes for each. Node k × bins + bin is in
// layer k. No arc is cheaper than the rise of the price along it, and those that carry mass cost just that.
class GridFlow {
 public:
  GridFlow(const std::vector<Axis>& axes, std::span<const Whole> supply, std::span<const Whole> demand,
           std::vector<Whole> first_prices)
      : axes_(axes),
        bins_(supply.size()),
        prices_(std::move(first_prices)),
        excess_(supply.begin(), supply.end()) {
    const std::size_t senders = axes.size() * bins_;
    prices_.resize(senders + bins_, kUnreached);
    excess_.resize(senders);
    for (const Whole mass : demand) excess_.push_back(-mass);
    open_windows();
    for (std::size_t node = 0; node < senders; ++node)
      for_each_arc(node, [&](std::size_t to, Whole cost) {
        prices_[to] = std::min(prices_[to], prices_[node] + cost);
      });
    link();
    Whole rise = 0;
    while (std::ranges::any_of(excess_, [](Whole mass) { return mass > 0; })) {
      if (leeway_ <= rise) narrow_windows(std::max(kLeastLeeway, 4 * rise));
      rise = raise_prices();
      leeway_ -= rise;
      renew_arcs();
      link();
      move_mass();
    }
  }

  std::span<const Whole> last_prices() const { return std::span(prices_).last(bins_); }
  double cost() const {
    double sum = 0;
    for (const Arc& arc : arcs_)
      sum += static_cast<double>(arc.flow) * static_cast<double>(prices_[arc.to] - prices_[arc.from]);
    return sum;
  }

 private:
  struct Arc {
    std::size_t from;
    std::size_t to;
    Whole flow = 0;
  };
  // An arc, seen from one of its ends.
  struct Link {
    std::size_t other;
    Whole* flow;
  };

  // The arcs from a node that are worth a look: those to `count` nodes along an axis.
  struct Window {
    std::size_t first;  // node
    std::size_t count;
    std::size_t stride;
    Whole gap;  // of the first, along the axis
  };

  static constexpr Whole kLeastLeeway = 24;

  // visit(to, cost), by rising node.
  template <class Visit>
  void for_each_arc(std::size_t node, Visit visit) const {
    if (node >= windows_.size()) return;
    auto [to, count, stride, gap] = windows_[node];
    for (; count > 0; --count, to += stride, ++gap) visit(to, gap * gap);
  }

  void open_windows() {
    windows_.clear();
    for (const Axis& axis : axes_) {
      for (std::size_t bin = 0, next_layer = windows_.size() + bins_; bin < bins_; ++bin)
        windows_.push_back({next_layer + axis.moved(bin, 0), axis.size, axis.stride,
                            -static_cast<Whole>(axis.position(bin))});
    }
  }

  // To the arcs that may come to cost nothing before the prices have risen by that much.
  void narrow_windows(Whole leeway) {
    leeway_ = leeway;
    open_windows();
    for (std::size_t node = 0; node < windows_.size(); ++node) {
      auto& [first, count, stride, gap] = windows_[node];
      const auto is_dear = [&](std::size_t to, Whole distance) {
        return prices_[node] + distance * distance - prices_[to] > leeway;
      };
      for (; count > 0 && is_dear(first, gap); --count, ++gap) first += stride;
      while (count > 0 && is_dear(first + (count - 1) * stride, gap + static_cast<Whole>(count) - 1)) --count;
    }
  }

  std::span<const Link> links_of(std::size_t node) const {
    return {links_.data() + starts_[node], starts_[node + 1] - starts_[node]};
  }

  void link() {
    starts_.assign(prices_.size() + 1, 0);
    for (const Arc& arc : arcs_) {
      ++starts_[arc.from];
      ++starts_[arc.to];
    }
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    links_.resize(2 * arcs_.size());
    for (Arc& arc : arcs_) {
      links_[--starts_[arc.from]] = {arc.to, &arc.flow};
      links_[--starts_[arc.to]] = {arc.from, &arc.flow};
    }
  }

  // By Dijkstra's method, until every node that lacks mass is reached or the leeway is used up. Returns the
  // most that a price has risen.
  Whole raise_prices() {
    std::vector<Whole> distances(prices_.size(), kUnreached);
    std::priority_queue<std::pair<Whole, std::size_t>> queue;  // by the negative distance
    std::vector<std::size_t> nearest;                          // at the present one
    Whole reach = 0;
    const auto offer = [&](std::size_t node, Whole distance) {
      if (distance >= distances[node]) return;
      distances[node] = distance;
      if (distance == reach) {
        nearest.push_back(node);
      } else {
        queue.emplace(-distance, node);
      }
    };
    std::size_t lacking = 0;
    for (std::size_t node = 0; node < prices_.size(); ++node) {
      if (excess_[node] > 0) offer(node, 0);
      lacking += excess_[node] < 0;
    }
    while (lacking > 0) {
      if (nearest.empty()) {
        if (queue.empty() || -queue.top().first > leeway_) {
          reach = leeway_;
          break;
        }
        const auto [negative, next] = queue.top();
        queue.pop();
        if (-negative > distances[next]) continue;
        reach = -negative;
        nearest.push_back(next);
      }
      const std::size_t node = nearest.back();
      nearest.pop_back();
      lacking -= excess_[node] < 0;
      const Whole base = reach + prices_[node];
      for (const Link& link : links_of(node)) {
        if (*link.flow > 0) offer(link.other, reach);
      }
      for_each_arc(node, [&](std::size_t to, Whole cost) { offer(to, base + cost - prices_[to]); });
    }
    for (std::size_t node = 0; node < prices_.size(); ++node)
      prices_[node] += std::min(distances[node], reach);
    return reach;
  }

  // Those that cost no more than the rise of the price. They include all that carry mass.
  void renew_arcs() {
    std::vector<Arc> renewed;
    renewed.reserve(arcs_.size());
    auto old = arcs_.begin();
    for (std::size_t node = 0; node < prices_.size(); ++node) {
      const Whole price = prices_[node];
      for_each_arc(node, [&](std::size_t to, Whole cost) {
        if (price + cost != prices_[to]) return;
        while (old != arcs_.end() && std::pair(old->from, old->to) < std::pair(node, to)) ++old;
        const bool stays = old != arcs_.end() && old->from == node && old->to == to;
        renewed.push_back({node, to, stays ? old->flow : 0});
      });
    }
    arcs_ = std::move(renewed);
  }

  // Each node's number of steps to one that lacks mass, or the number of nodes if there is no way.
  std::vector<std::size_t> heights() const {
    std::vector<std::size_t> steps(prices_.size(), prices_.size());
    std::vector<std::size_t> found;
    for (std::size_t node = 0; node < prices_.size(); ++node) {
      if (excess_[node] < 0) steps[found.emplace_back(node)] = 0;
    }
    for (std::size_t k = 0; k < found.size(); ++k) {
      const std::size_t node = found[k];
      for (const auto [other, flow] : links_of(node)) {
        if (steps[other] == steps.size() && (other < node || *flow > 0))
          steps[found.emplace_back(other)] = steps[node] + 1;
      }
    }
    return steps;
  }

  // Pushes the node's excess downhill, and lifts the node if some stays. It lists the nodes that come to hold
  // too much.
  void discharge(std::size_t node, std::vector<std::size_t>& height, std::vector<std::size_t>& active) {
    std::size_t lowest = height.size();
    for (const auto [other, flow] : links_of(node)) {
      const bool ahead = other > node;
      if (!ahead && *flow == 0) continue;
      if (height[other] >= height[node]) {
        lowest = std::min(lowest, height[other] + 1);
        continue;
      }
      const Whole moved = ahead ? excess_[node] : std::min(excess_[node], *flow);
      *flow += ahead ? moved : -moved;
      if (excess_[other] <= 0 && excess_[other] + moved > 0) active.push_back(other);
      excess_[other] += moved;
      excess_[node] -= moved;
      if (excess_[node] == 0) return;
    }
    height[node] = lowest;
    if (lowest < height.size()) active.push_back(node);
  }

  // A maximum flow, by pushing and relabelling (Goldberg and Tarjan 1988). What cannot arrive stays where it
  // is.
  void move_mass() {
    for (;;) {
      std::vector<std::size_t> height = heights();
      std::vector<std::size_t> active;
      for (std::size_t node = 0; node < height.size(); ++node) {
        if (excess_[node] > 0 && height[node] < height.size()) active.push_back(node);
      }
      if (active.empty()) return;
      for (std::size_t k = 0; k < active.size() && k < 2 * height.size(); ++k)
        discharge(active[k], height, active);
    }
  }

  const std::vector<Axis>& axes_;
  std::size_t bins_;
  std::vector<Whole> prices_;
  std::vector<Whole> excess_;
  std::vector<Window> windows_;
  Whole leeway_ = 0;
  std::vector<Arc> arcs_;  // by rising nodes
  std::vector<std::size_t> starts_;
  std::vector<Link> links_;
};

std::vector<Axis> halved(std::vector<Axis> axes) {
  std::size_t stride = 1;
  for (std::size_t k = axes.size(); k-- > 0;) {
    axes[k] = {(axes[k].size + 1) / 2, stride};
    stride *= axes[k].size;
  }
  return axes;
}

// The prices that make each bin indifferent to its best coarse target: max 4 price(Y) − |x − centre of Y|².
std::vector<Whole> starting_prices(const std::vector<Axis>& axes, std::span<const Whole> supply,
                                   std::span<const Whole> demand) {
  constexpr std::size_t kCoarsest = 32;  // bins
  const std::size_t bins = supply.size();
  if (bins <= kCoarsest) return std::vector<Whole>(bins);
  const std::vector<Axis> coarse = halved(axes);
  std::vector<std::size_t> parents(bins);
  std::vector<Whole> coarse_supply(coarse.front().size * coarse.front().stride);
  std::vector<Whole> coarse_demand(coarse_supply.size());
  for (std::size_t bin = 0; bin < bins; ++bin) {
    for (std::size_t k = 0; k < axes.size(); ++k)
      parents[bin] += axes[k].position(bin) / 2 * coarse[k].stride;
    coarse_supply[parents[bin]] += supply[bin];
    coarse_demand[parents[bin]] += demand[bin];
  }
  const GridFlow flow(coarse, coarse_supply, coarse_demand,
                      starting_prices(coarse, coarse_supply, coarse_demand));
  std::vector<double> values(bins, -HUGE_VAL);
  for (std::size_t bin = 0; bin < bins; ++bin) {
    if (coarse_demand[parents[bin]] > 0)
      values[bin] = 4.0 * static_cast<double>(flow.last_prices()[parents[bin]]);
  }
  for (const Axis& axis : axes) {
    std::vector<double> best(bins, -HUGE_VAL);
    for (std::size_t bin = 0; bin < bins; ++bin) {
      const auto position = static_cast<double>(axis.position(bin));
      const std::size_t first = axis.moved(bin, 0);
      for (std::size_t to = 0; to < axis.size; to += 2) {
        const double gap = static_cast<double>(to) + 0.5 - position;
        best[bin] = std::max(best[bin], values[first + to * axis.stride] - gap * gap);
      }
    }
    values = std::move(best);
  }
  std::vector<Whole> prices(bins);
  std::ranges::transform(values, prices.begin(), [](double value) { return std::llround(value); });
  return prices;
}

}  // namespace

double grid_flow_cost(const std::vector<Axis>& axes, std::span<const std::int64_t> supply,
                      std::span<const std::int64_t> demand) {
  return GridFlow(axes, supply, demand, starting_prices(axes, supply, demand)).cost();
}

}  // namespace bary::histogram
