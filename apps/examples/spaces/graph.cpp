// A label for each node of a graph, where neighbours have a say in each other's. A file has a line for each
// node, and a blank line after each graph. The columns are the node's name, its neighbours, any attributes,
// and the label:
//
//     ann  bo|cy  reads=left  red
#include <bary/sdk/hashing.hpp>
#include <bary/sdk/labels.hpp>
#include <bary/space.hpp>

using namespace bary;

class Graph {
 public:
  static constexpr sdk::About about{.name = "graph", .summary = "a label for each node of a graph"};
  static Traits traits() { return {.ragged = true, .form = Form::sequences, .learner = "ssvm"}; }

  void observe(CellsView target) {
    for (std::size_t v = 0; v < target.size(); ++v) seen_.insert(sdk::canonical_label(target.text(v)));
  }
  void save(ByteWriter& state) const { state(seen_); }
  void merge(ByteReader& state) { seen_.merge(state.read<std::set<std::string>>()); }
  void freeze() { labels_ = sdk::Labels::sorted(seen_); }

  Array read(CellsView target) const {
    Array codes = Array::filled({target.size(), 1});
    for (std::size_t v = 0; v < codes.size(); ++v) {
      const auto code = labels_.find(sdk::canonical_label(target.text(v)));
      if (!code) throw InputError(concat("training never saw the label '", target.text(v), "'"));
      codes[v] = static_cast<double>(*code);
    }
    return codes;
  }
  Cells write(ArrayView codes) const {
    Cells names;
    for (const double code : codes) names.add(labels_.name(static_cast<std::size_t>(code)));
    names.reshape({codes.size(), 1});
    return names;
  }
  static double loss(ArrayView z, ArrayView y) {
    return std::inner_product(z.begin(), z.end(), y.begin(), 0.0, std::plus(), std::not_equal_to());
  }

  // Each node is a part, whose features are its attributes.
  static PartList parts(CellsView input, ArrayView /*output*/) { return {indices(input.shape().rows)}; }
  static Features features(CellsView input, std::span<const std::size_t> nodes) {
    sdk::HashedRows rows;
    for (const std::size_t v : nodes) {
      rows.begin_row();
      for (std::size_t j = 2; j < input.shape().columns; ++j)
        rows.add(sdk::hash_of(input.text(input.shape().index(v, j))));
      rows.end_row();
    }
    return rows.take();
  }

  // A node scores its own label, and an edge the pair at its ends.
  Widths widths() const { return {.block = labels_.size(), .shared = labels_.size() * labels_.size()}; }
  std::vector<Term> joint(CellsView input, ArrayView z) const {
    const Neighbours neighbours = neighbours_in(input);
    std::vector<Term> terms;
    for (std::size_t v = 0; v < z.size(); ++v) {
      terms.push_back({v, static_cast<std::size_t>(z[v]), 1});
      for (const std::size_t u : neighbours[v]) terms.push_back({kShared, pair_of(z[u], z[v]), 0.5});
    }
    return terms;
  }

  // One search serves every mode. A small graph is enumerated; a large one changes a label at a time while
  // that helps.
  Decoded search(const sdk::Query& query, const Goal& goal) const {
    constexpr double kMostEnumerated = 4096;
    const Neighbours neighbours = neighbours_in(query.input());
    const std::size_t nodes = neighbours.size();
    const std::size_t count = labels_.size();
    const std::vector<double> own = query.pull(indices(nodes));

    // F(z) and the errors are kept up to date as z changes.
    Array z = Array::filled({nodes, 1});
    const auto score_of = [&](ArrayView labels) {
      double sum = 0;
      for (const Term& term : joint(query.input(), labels))
        sum += term.value *
               (term.part == kShared ? goal.shared[term.column] : own[term.part * count + term.column]);
      return sum;
    };
    const bool plain = goal.mode == Mode::plain;
    const double truth_score = plain ? 0 : score_of(goal.truth);
    double score = score_of(z);
    double errors = plain ? 0 : loss(z, goal.truth);
    const auto relabel = [&](std::size_t v, double label) {
      const double old = std::exchange(z[v], label);
      score +=
          own[v * count + static_cast<std::size_t>(label)] - own[v * count + static_cast<std::size_t>(old)];
      for (const std::size_t u : neighbours[v])
        score += goal.shared[pair_of(z[u], label)] - goal.shared[pair_of(z[u], old)];
      if (!plain) errors += (label != goal.truth[v]) - (old != goal.truth[v]);
    };
    Decoded best{z, -kInfinity};
    const auto improves = [&] {
      const double objective = goal.objective(score, truth_score, errors);
      // The score drifts by rounding, and a climb that took that for a gain would never end.
      if (objective - 1e-9 * (1 + std::abs(score)) <= best.objective) return false;
      best.output = z;
      best.objective = objective;
      return true;
    };

    if (std::pow(count, nodes) <= kMostEnumerated) {
      for (std::size_t v = 0; v < nodes;) {
        improves();
        for (v = 0; v < nodes && z[v] + 1 == count; ++v) relabel(v, 0);
        if (v < nodes) relabel(v, z[v] + 1);
      }
      return best;
    }
    // It starts from the truth, so that it never does worse, or else from what each node would choose alone.
    for (std::size_t v = 0; v < nodes; ++v) {
      const auto scores = std::span(own).subspan(v * count, count);
      relabel(v,
              plain ? static_cast<double>(std::ranges::max_element(scores) - scores.begin()) : goal.truth[v]);
    }
    for (bool changed = improves(); std::exchange(changed, false);) {
      for (std::size_t k = 0; k < nodes * count; ++k) {
        const std::size_t v = k / count;
        relabel(v, static_cast<double>(k % count));
        improves() ? void(changed = true) : relabel(v, best.output[v]);
      }
    }
    best.verdict = Verdict::converged;
    return best;
  }

  // A triangle with a tail.
  static Sample sample(Random& random) {
    Sample drawn{.input = {"a", "b|c", "x", "b", "c", "y", "c", "d", "x", "d", "_", "z"}};
    for (int v = 0; v < 4; ++v) drawn.target.add(concat("label", random.below(3)));
    drawn.input.reshape({4, 3});
    drawn.target.reshape({4, 1});
    return drawn;
  }

 private:
  using Neighbours = std::vector<std::set<std::size_t>>;

  // An edge may be listed at either end, and _ lists none.
  static Neighbours neighbours_in(CellsView input) {
    const Shape shape = input.shape();
    if (shape.columns < 2) throw InputError("a node needs its name and its neighbours");
    std::map<std::string, std::size_t, std::less<>> positions;
    for (std::size_t v = 0; v < shape.rows; ++v) positions[input.text(shape.index(v, 0))] = v;
    Neighbours neighbours(shape.rows);
    for (std::size_t v = 0; v < shape.rows; ++v) {
      const std::string list = input.text(shape.index(v, 1));
      for (const auto name : split(list, "|")) {
        const auto found = positions.find(name);
        if (found == positions.end() && name != "_")
          throw InputError(concat("there is no node '", name, "' in this graph"));
        if (found == positions.end() || found->second == v) continue;
        neighbours[v].insert(found->second);
        neighbours[found->second].insert(v);
      }
    }
    return neighbours;
  }

  std::size_t pair_of(double a, double b) const {
    return static_cast<std::size_t>(std::min(a, b) * labels_.size() + std::max(a, b));
  }

  std::set<std::string> seen_;
  sdk::Labels labels_;
};

BARY_EXPORT_SPACE(Graph)
