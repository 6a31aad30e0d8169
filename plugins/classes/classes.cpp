// One label out of several. An output is one number: the label's position among the classes.
//
// A test label that is no class has a position that no prediction has: kUnknown, or, where classes are
// ordered by value, the half step between its neighbours. In a taxonomy it is −2 − node − nodes · below.
#include <algorithm>
#include <cmath>
#include <numeric>

#include <bary/sdk/labels.hpp>
#include <bary/sdk/objection.hpp>
#include <bary/space.hpp>

#include "attributes.hpp"
#include "options.hpp"
#include "taxonomy.hpp"

namespace bary::classes {
namespace {

constexpr double kUnknown = -1;
constexpr double kRounding = 1e-13;

class Classes {
 public:
  static constexpr sdk::About about{
      .name = "classes", .summary = "one label out of several", .state_version = 2};
  static constexpr std::array options{
      sdk::choice("loss", "zero-one|ordinal", "zero-one",
                  "1 for any mistake, or the number of steps between ordered classes"),
      sdk::text("order", "", "for loss=ordinal, the labels from lowest to highest; by value if unset"),
      sdk::file("costs",
                "a CSV matrix that replaces the loss: a row per true label, a column per predicted one"),
      bary_option{"taxonomy", BARY_OPTION_FILE, "", "paths",
                  "labels are paths such as 6/2/0, or a file has a parent and a child on each line; the loss "
                  "is the distance in that tree",
                  ""},
      sdk::file("features",
                "a CSV row of attributes for each class, so that one with no examples can be predicted")};

  explicit Classes(const sdk::Settings& settings)
      : host_(settings.host()), loss_(settings.choice<Loss>("loss")) {
    if (settings.has("order")) {
      if (loss_ != Loss::ordinal) throw InputError("only the ordinal loss has an order; set loss=ordinal");
      labels_ = parse_order(settings);
      declared_by_ = "the option order";
    }
    if (settings.has("costs")) {
      if (loss_ == Loss::ordinal) throw InputError("costs and loss=ordinal each define the loss; drop one");
      CostMatrix matrix = parse_costs(settings);
      labels_ = std::move(matrix.labels);
      costs_ = std::move(matrix.entries);
      loss_ = Loss::costs;
      declared_by_ = "the costs file";
    }
    if (settings.has("taxonomy")) {
      if (loss_ != Loss::zero_one)
        throw InputError("a taxonomy defines the loss; drop costs or loss=ordinal");
      loss_ = Loss::tree;
      paths_ = settings.text("taxonomy") == "paths";
      if (!paths_) edges_ = parse_edges(settings);
      if (!paths_) tree_ = Taxonomy::of_edges(edges_);
    }
    if (settings.has("features")) {
      if (declared() || loss_ == Loss::ordinal)
        throw InputError("features go with the zero-one loss or a taxonomy");
      std::set<std::string> listed;
      const auto rows = parse_attributes(settings);
      for (const auto& row : rows) listed.insert(require_in_tree(row.first));
      labels_ = sdk::Labels::sorted(listed);
      for (const std::string& label : labels_.names()) attributes_.add(rows.at(label));
      declared_by_ = "the features file";
    }
    index_whole_numbers();
  }

  void observe(CellsView target) {
    const std::string label = label_in(target);
    if (declared() && !labels_.find(label)) {
      throw InputError(concat("the label '", label, "' is not in ", declared_by_, "; add it there"));
    }
    if (ordered_by_value() && !sdk::Labels::is_number(label)) {
      throw InputError(concat("'", label,
                              "' is not a number, so loss=ordinal needs the labels from lowest to ",
                              "highest, as in order=low,mid,high"));
    }
    const auto position = labels_.find(label);
    seen_.insert(require_in_tree(position ? labels_.name(*position) : label));
    sdk::Labels::require_few(seen_.size());
    ++rows_;
  }
  void save(ByteWriter& state) const { state(rows_, seen_, respelled_); }
  void merge(ByteReader& state) {
    rows_ += state.read<std::size_t>();
    for (const std::string& label : state.read<std::set<std::string>>()) {
      ByteReader::require(!label.empty() && label == trim(label));
      ByteReader::require(!ordered_by_value() || sdk::Labels::is_number(label));
      seen_.insert(label);
    }
    respelled_ |= state.version() < 2 || state.read<bool>();
  }
  void freeze() {
    if (seen_.empty()) throw InputError("there are no labels to learn from");
    if (!declared()) {
      std::set<std::string> all = tree_.leaves();
      all.insert(seen_.begin(), seen_.end());
      labels_ = sdk::Labels::sorted(all);
    }
    if (!declared()) labels_.warn_of_doubts(host_);
    if (paths_) tree_ = Taxonomy::of_paths({labels_.names().begin(), labels_.names().end()});
    for (const std::string& label : labels_.names()) {
      if (loss_ == Loss::tree) nodes_.push_back(tree_.place_of(label).node);
      trained_.push_back(attributes_.empty() || seen_.contains(label));
    }
    if (!declared() && looks_continuous()) {
      host_.warn(concat("the targets are ", seen_.size(), " different numbers in ", rows_,
                        " rows; if they are measurements and not labels, use the space vector"));
    }
  }

  Array read(CellsView target) const {
    const std::string label = label_in(target);
    if (const auto position = labels_.find(label)) return {static_cast<double>(*position)};
    host_.note("some labels are not among the model's classes; their rows count as wrong predictions");
    if (loss_ == Loss::tree) {
      const auto [node, below] = tree_.place_of(label);
      return {-2.0 - static_cast<double>(node + tree_.size() * below)};
    }
    if (!ordered_by_value() || !sdk::Labels::is_number(label)) return {kUnknown};
    const auto& names = labels_.names();
    const auto above = std::partition_point(names.begin(), names.end(), [&](const auto& name) {
      return parse_number(name) < parse_number(label);
    });
    return {static_cast<double>(above - names.begin()) - 0.5};
  }
  Cells write(ArrayView output) const {
    ByteReader::require(output.size() == 1 && !(output[0] >= labels_.size()));
    return {is_class(output[0]) ? labels_.name(index(output[0])) : "?"};
  }

  double loss(ArrayView z, ArrayView y) const {
    if (loss_ == Loss::zero_one) return is_hit(z[0], y[0]) ? 0 : 1;
    if (loss_ == Loss::tree) return static_cast<double>(tree_.distance(place(z[0]), place(y[0])));
    if (loss_ == Loss::costs) {
      if (is_class(z[0]) && is_class(y[0])) return costs_[index(z[0]) * labels_.size() + index(y[0])];
      return *std::max_element(costs_.begin(), costs_.end());
    }
    if (z[0] == kUnknown || y[0] == kUnknown) return std::max(1.0, static_cast<double>(labels_.size() - 1));
    return std::ceil(std::abs(z[0] - y[0]));
  }

  // φ is one-hot, so the folded vector holds each class's total weight, for any loss. With attributes φ is
  // those, and their squared distance stands in for the loss.
  std::optional<Layout> layout() const {
    return attributes_.empty() ? Layout{.width = labels_.size(), .group = labels_.size()}
                               : Layout{attributes_.width(), false};
  }
  double embed(ArrayView y, std::span<double> phi) const {
    if (!is_class(y[0])) return 0;
    if (attributes_.empty()) {
      phi[index(y[0])] = 1;
      return 0;
    }
    std::copy(attributes_.of(index(y[0])).begin(), attributes_.of(index(y[0])).end(), phi.begin());
    return attributes_.square(index(y[0]));
  }
  // Of risks that differ by rounding only, the first wins.
  Decoded decode(const sdk::Query& query) const {
    const std::vector<double> row = query.pull();
    const Folded folded(row);
    const std::vector<double> risk = attributes_.empty() ? risks(folded.phi) : attributes_.risks(folded);
    const auto [low, high] = std::minmax_element(risk.begin(), risk.end());
    const double enough = *low + kRounding * std::max(std::abs(*low), std::abs(*high));
    const auto best = std::find_if_not(risk.begin(), low, [&](double value) { return value > enough; });
    return with_runners_up({{static_cast<double>(best - risk.begin())},
                            *best,
                            attributes_.empty() ? Verdict::exact : Verdict::heuristic},
                           risk, query.wanted(), std::less());
  }
  double folded_objective(const Folded& folded, ArrayView z) const {
    if (!attributes_.empty()) {
      if (!is_class(z[0]))
        throw InputError("this class has no attributes; add it to their file, and train again");
      return attributes_.risk(folded, index(z[0]));
    }
    if (loss_ == Loss::zero_one) return folded.mass - (is_class(z[0]) ? folded.phi[index(z[0])] : 0);
    double sum = 0;
    for (std::size_t k = 0; k < folded.phi.size(); ++k) {
      const auto y = static_cast<double>(k);
      sum += folded.phi[k] * loss(z, {&y, {}});
    }
    return sum;
  }

  std::size_t listed_outputs() const { return labels_.size(); }

  // A class scores the sum of its own column and its ancestors', or its attributes' product with the block.
  std::optional<Widths> widths() const {
    return Widths{!attributes_.empty()  ? attributes_.width()
                  : loss_ == Loss::tree ? tree_.size()
                                        : labels_.size()};
  }
  std::vector<Term> joint(ArrayView output) const {
    std::vector<Term> terms;
    if (!is_class(output[0])) return terms;
    const std::size_t k = index(output[0]);
    if (!attributes_.empty()) {
      for (const double attribute : attributes_.of(k)) terms.push_back({0, terms.size(), attribute});
    } else if (loss_ == Loss::tree) {
      for (std::size_t node = nodes_[k]; node != 0; node = tree_.parent(node)) terms.push_back({0, node, 1});
    } else {
      terms.push_back({0, k, 1});
    }
    return terms;
  }
  // A class known by its attributes alone is no rival in training, which would teach never to predict it.
  Decoded search(const sdk::Query& query, const Goal& goal) const {
    const std::vector<double> score = class_scores(query.pull());
    const bool plain = goal.mode == Mode::plain;
    const double truth_score = !plain && is_class(goal.truth[0]) ? score[index(goal.truth[0])] : 0;
    Decoded best{{0}, -kInfinity};
    for (std::size_t k = 0; k < score.size(); ++k) {
      const auto z = static_cast<double>(k);
      const double value = goal.objective(score[k], truth_score, plain ? 0 : loss({&z, {}}, goal.truth));
      if (value <= best.objective || !(plain || trained_[k])) continue;
      best.output[0] = z;
      best.objective = value;
    }
    return with_runners_up(std::move(best), score, plain ? query.wanted() : 1, std::greater());
  }

  static bool labels_are_exclusive() { return true; }
  Cells label_names(CellsView /*targets*/) const { return labels_.cells(); }
  static Array labels_of(ArrayView output) { return {is_class(output[0]) ? output[0] : kUnknown}; }
  Array label_evidence(const sdk::Query& query, EvidenceSource source,
                       std::span<const double> /*shared*/) const {
    const std::vector<double> values = query.pull();
    if (source != EvidenceSource::fold) return class_scores(values);
    const Folded folded(values);
    if (attributes_.empty()) return std::vector(folded.phi.begin(), folded.phi.end());
    std::vector<double> nearness = attributes_.risks(folded);
    std::ranges::transform(nearness, nearness.begin(), std::negate());
    return nearness;
  }

  // Labels that are no class share one more set of counters, after those of the classes. The last counter is
  // of the truths that the model knows.
  std::size_t counters() const { return kCounters * (labels_.size() + 1) + 1; }
  void count(ArrayView z, ArrayView y, std::span<double> totals) const {
    const auto counters_of = [&](double position) {
      return totals.subspan(kCounters * (is_class(position) ? index(position) : labels_.size()));
    };
    counters_of(z[0])[kPredicted] += 1;
    counters_of(y[0])[kTrue] += 1;
    if (is_hit(z[0], y[0])) counters_of(y[0])[kHits] += 1;
    if (is_known(y[0])) totals.back() += 1;
  }
  Metrics finish(std::span<const double> totals) const {
    const double known = totals.back();
    totals = totals.first(totals.size() - 1);
    double rows = 0;
    double hits = 0;
    double f1 = 0;
    double iou = 0;
    double present = 0;
    for (; !totals.empty(); totals = totals.subspan(kCounters)) {
      const double mentions = totals[kPredicted] + totals[kTrue];
      if (mentions == 0) continue;
      rows += totals[kTrue];
      hits += totals[kHits];
      f1 += 2 * totals[kHits] / mentions;
      iou += totals[kHits] / (mentions - totals[kHits]);
      present += 1;
    }
    Metrics figures{{"accuracy", hits / rows},
                    {"error", (rows - hits) / rows},
                    {"macro_f1", f1 / present},
                    {"iou", iou / present}};
    if (known == 0) figures.push_back(sdk::none_was_seen("label", *seen_.begin()));
    return figures;
  }

  Sample sample(Random& random) const {
    if (declared()) return {.target = {labels_.name(random.below(labels_.size()))}};
    if (paths_)
      return {.target = {concat(random.below(2), "/", random.below(2), random.below(2) == 0 ? "" : "/a")}};
    if (const auto leaves = tree_.leaves(); !leaves.empty())
      return {.target = {*std::next(leaves.begin(), random.below(leaves.size()))}};
    return {.target = {std::to_string(8 + random.below(5))}};
  }

  Traits traits() const {
    return {.decode_cost = static_cast<double>(5 * labels_.size() + 2 * costs_.size()),
            .headline = loss_ == Loss::costs     ? "costs {loss} for each example"
                        : loss_ == Loss::ordinal ? "is off by {loss classes} on average"
                                                 : "is right on {accuracy%} of the examples"};
  }

 private:
  enum class Loss { zero_one, ordinal, costs, tree };
  enum Counter { kPredicted, kTrue, kHits, kCounters };

  std::string label_in(CellsView target) const {
    target.expect(1, "a label");
    const std::string text = target.text(0);
    std::string label = respelled_ ? sdk::canonical_label(text) : std::string(trim(text));
    if (label.empty()) throw InputError("a label is empty; fill it in or remove the row");
    const auto spelling = declared_spellings_.find(label);
    return spelling == declared_spellings_.end() ? label : spelling->second;
  }

  // A host gives a column of whole numbers in their plain spelling. An option may list them as 1.0 and 2.0,
  // and beside words, such as those of a taxonomy's inner nodes.
  void index_whole_numbers() {
    std::set<std::string> names(labels_.names().begin(), labels_.names().end());
    for (const auto& [parent, child] : edges_) names.insert({parent, child});
    for (const std::string& name : names) {
      const auto plain = sdk::plain_whole_number(name);
      if (plain && !names.contains(*plain)) declared_spellings_.emplace(*plain, name);
    }
  }

  // Adds the next best classes, by the objective of each.
  template <class Better>
  static Decoded with_runners_up(Decoded best, std::span<const double> objectives, std::size_t wanted,
                                 Better better) {
    if (wanted == 1) return best;
    auto others = indices(objectives.size());
    std::erase(others, index(best.output[0]));
    std::ranges::stable_sort(others, better, [&](std::size_t k) { return objectives[k]; });
    others.resize(std::min(others.size(), wanted - 1));
    for (const std::size_t k : others)
      best.runners_up.push_back({{static_cast<double>(k)}, objectives[k], best.verdict});
    return best;
  }

  static bool is_class(double position) { return position >= 0 && position == std::floor(position); }
  static bool is_hit(double z, double y) { return z == y && is_class(y); }
  static std::size_t index(double position) { return static_cast<std::size_t>(position); }

  // A label that is no class may still have its place in the taxonomy.
  bool is_known(double position) const {
    if (is_class(position) || loss_ != Loss::tree) return is_class(position);
    return place(position).node != 0 || place(position).below == 0;
  }

  bool declared() const { return !declared_by_.empty(); }
  bool ordered_by_value() const { return loss_ == Loss::ordinal && !declared(); }

  const std::string& require_in_tree(const std::string& label) const {
    if (loss_ != Loss::tree || paths_ || tree_.has(label)) return label;
    throw InputError(concat("the label '", label, "' is not in the taxonomy; add it there"));
  }

  Taxonomy::Place place(double position) const {
    if (is_class(position)) return {nodes_[index(position)], 0};
    return {index(-2 - position) % tree_.size(), index(-2 - position) / tree_.size()};
  }

  std::vector<double> at_classes(const std::vector<double>& by_node) const {
    std::vector<double> values;
    values.reserve(nodes_.size());
    for (const std::size_t node : nodes_) values.push_back(by_node[node]);
    return values;
  }

  std::vector<double> class_scores(std::vector<double> block) const {
    if (!attributes_.empty()) return attributes_.scores(block);
    if (loss_ != Loss::tree) return block;
    block[0] = 0;  // the root's
    return at_classes(tree_.path_sums(block));
  }

  // Numbers that show two of three signs: there are many, some are fractions, and few repeat.
  bool looks_continuous() const {
    if (seen_.size() < 5 || !std::all_of(seen_.begin(), seen_.end(), sdk::Labels::is_number)) return false;
    const bool many = seen_.size() > 20;
    const bool fractions = std::any_of(
        seen_.begin(), seen_.end(), [](const auto& label) { return std::fmod(parse_number(label), 1) != 0; });
    const bool few_repeat = 2 * seen_.size() > rows_;
    return many + fractions + few_repeat >= 2;
  }

  // Σ_y ℓ(z, y) weights[y], for each class z.
  std::vector<double> risks(std::span<const double> weights) const {
    const std::size_t count = weights.size();
    if (loss_ == Loss::tree) {
      std::vector<double> by_node(tree_.size());
      for (std::size_t y = 0; y < count; ++y) by_node[nodes_[y]] += weights[y];
      return at_classes(tree_.risks(std::move(by_node)));
    }
    const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
    std::vector<double> risk(count);
    if (loss_ == Loss::zero_one) {
      for (std::size_t z = 0; z < count; ++z) risk[z] = total - weights[z];
    } else if (loss_ == Loss::costs) {
      for (std::size_t z = 0; z < count; ++z) {
        risk[z] = std::inner_product(weights.begin(), weights.end(), &costs_[z * count], 0.0);
      }
    } else {
      // A step up leads away from the weight below, and towards the rest.
      for (std::size_t y = 0; y < count; ++y) risk[0] += static_cast<double>(y) * weights[y];
      double below = 0;
      for (std::size_t z = 1; z < count; ++z) {
        below += weights[z - 1];
        risk[z] = risk[z - 1] + below - (total - below);
      }
    }
    return risk;
  }

  sdk::Host host_;
  Loss loss_;
  sdk::Labels labels_;            // the classes: those declared, or once frozen those seen
  std::string_view declared_by_;  // empty unless an option lists the classes
  std::vector<double> costs_;     // see CostMatrix
  std::map<std::string, std::string> declared_spellings_;  // of whole numbers, by their plain ones
  bool paths_ = false;
  std::vector<std::pair<std::string, std::string>> edges_;
  Taxonomy tree_;
  std::vector<std::size_t> nodes_;  // of each class
  Attributes attributes_;
  std::vector<bool> trained_;

  std::set<std::string> seen_;
  bool respelled_ = false;  // as under version 1, a number is one label however it is spelled
  std::size_t rows_ = 0;
};

}  // namespace
}  // namespace bary::classes

BARY_EXPORT_SPACE(bary::classes::Classes)
