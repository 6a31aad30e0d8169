// Each node takes its best arc, along one growing path, and a cycle of such arcs is contracted into a new
// node. The root is left out until one node holds every word, so it gets a single arc.
#include "edmonds.hpp"

#include <limits>
#include <numeric>

namespace bary::dependency {
namespace {

class Contraction {
 public:
  explicit Contraction(const PairTable& arcs) : nodes_(arcs.words() + 1), outermost_(nodes_.size()) {
    std::iota(outermost_.begin(), outermost_.end(), 0);
    for (std::size_t d = 1; d < nodes_.size(); ++d) {
      for (std::size_t h = 0; h < nodes_.size(); ++h) nodes_[d].entries.push_back({h, d, arcs(h, d)});
    }
    std::vector<std::size_t> path{1};
    while (true) {
      const Arc chosen = best_entry(path.back());
      nodes_[path.back()].chosen = chosen;
      if (chosen.head == kRoot) break;
      std::size_t next = outermost_[chosen.head];
      if (const auto cycle = std::ranges::find(path, next); cycle != path.end()) {
        next = contract({cycle, path.end()});
        path.erase(cycle, path.end());
      }
      path.push_back(next);
    }
  }

  // From the outside in: the arc that enters a node displaces the choices of the nodes that it passes into.
  Heads expand() const {
    Heads heads(outermost_.size());
    std::vector<bool> displaced(nodes_.size());
    for (std::size_t node = nodes_.size() - 1; node > 0; --node) {
      if (displaced[node]) continue;
      const Arc& arc = nodes_[node].chosen;
      heads[arc.dependent] = arc.head;
      for (std::size_t inner = arc.dependent; inner != node; inner = nodes_[inner].parent)
        displaced[inner] = true;
    }
    return heads;
  }

 private:
  struct Arc {
    std::size_t head = kRoot;
    std::size_t dependent = kRoot;
    double gain = -std::numeric_limits<double>::infinity();  // its score, less those that it would displace
  };
  // A word, or a cycle of nodes.
  struct Node {
    std::vector<Arc> entries{};  // the best from each head
    Arc chosen{};
    std::size_t parent = 0;  // the cycle that holds it
  };

  // From another word; or from the root, if the node holds them all.
  Arc best_entry(std::size_t node) const {
    const std::vector<Arc>& entries = nodes_[node].entries;
    std::size_t best = kRoot;
    for (std::size_t h = 1; h < entries.size(); ++h) {
      if (outermost_[h] != node && (best == kRoot || entries[h].gain > entries[best].gain)) best = h;
    }
    return entries[best];
  }

  std::size_t contract(const std::vector<std::size_t>& cycle) {
    const std::size_t whole = nodes_.size();
    std::vector<Arc> entries(outermost_.size());
    for (const std::size_t member : cycle) {
      Node& node = nodes_[member];
      node.parent = whole;
      for (Arc arc : node.entries) {
        arc.gain -= node.chosen.gain;
        if (member == cycle.front() || arc.gain > entries[arc.head].gain) entries[arc.head] = arc;
      }
    }
    for (std::size_t& node : outermost_) {
      if (nodes_[node].parent == whole) node = whole;
    }
    nodes_.push_back({std::move(entries)});
    return whole;
  }

  std::vector<Node> nodes_;
  std::vector<std::size_t> outermost_;  // node around each word
};

}  // namespace

Heads best_tree(const PairTable& arcs) { return Contraction(arcs).expand(); }

}  // namespace bary::dependency
