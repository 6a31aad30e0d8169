// The documents of a query, each a part with its own features. Every measure here is best served by sorting,
// so a document embeds as one number, and a prediction is the list of their estimates.
#include "forms.hpp"
#include "search.hpp"

namespace bary::ranking {
namespace {

constexpr std::array kMeasured{Loss::ndcg, Loss::precision, Loss::average_precision, Loss::pairwise};

std::size_t features_in(CellsView input) { return input.shape().columns * input.shape().channels; }

std::vector<double> scores_of(const sdk::Query& query) {
  const std::size_t documents = query.input().shape().rows;
  if (documents == 0) throw InputError("the query has no documents");
  const auto values = query.pull(indices(documents));
  std::vector<double> scores(documents);
  for (std::size_t i = 0; i < documents; ++i) scores[i] = values[i * query.width()];
  return scores;
}

class Queries : public OneForm {
 public:
  explicit Queries(const sdk::Settings& settings)
      : options_(settings), measure_{options_.loss, options_.k, options_.relevant} {}

  Array read(CellsView input, CellsView target) const {
    const auto grades = grades_in(target, input.shape().rows);
    std::vector<double> tiers(grades.size());
    std::transform(grades.begin(), grades.end(), tiers.begin(),
                   [&](double grade) { return measure_.tier(grade); });
    return list_of({grades, tiers});
  }
  static Cells write(ArrayView list) {
    const Numbers scores = row_of(list, kScores);
    const auto ranks = ranks_of(scores);
    Cells cells;
    for (std::size_t i = 0; i < scores.size(); ++i) {
      cells.add(ranks[i]);
      cells.add(scores[i]);
    }
    cells.reshape({scores.size(), 2});
    return cells;
  }
  double loss(ArrayView z, ArrayView y) const { return loss_of(measure_, z, y).value_or(0); }

  static PartList parts(CellsView input, ArrayView /*output*/) { return {indices(input.shape().rows)}; }
  static std::array<std::size_t, 1> part_rows(CellsView /*input*/, std::size_t document) {
    return {document};
  }
  static Features features(CellsView input, std::span<const std::size_t> parts) {
    Features rows{features_in(input)};
    rows.values.reserve(parts.size() * rows.width);
    for (const std::size_t part : parts) {
      for (const double x : input.numbers().span().subspan(part * rows.width, rows.width)) {
        if (!std::isfinite(static_cast<float>(x)))
          throw InputError(
              concat("document ", part + 1, " of this query has the feature ", x, ", which is out of range"));
        rows.values.push_back(static_cast<float>(x));
      }
    }
    return rows;
  }
  std::vector<Array> part_outputs(CellsView /*input*/, ArrayView output,
                                  std::span<const std::size_t> parts) const {
    const auto all = targets_of(row_of(output, kScores));
    std::vector<Array> pieces;
    for (const std::size_t part : parts) pieces.push_back({all.at(part)});
    return pieces;
  }

  static std::optional<Layout> layout() { return Layout{.width = 1, .exact = false}; }
  static double embed(ArrayView document, std::span<double> phi) {
    phi[0] = document[0];
    return 0;
  }
  // The objective takes the estimates for the grades.
  Decoded decode(const sdk::Query& query) const {
    const Array list = sort_by(scores_of(query), {}).output;
    return {list, loss(list, list)};
  }

  static std::optional<Widths> widths() { return Widths{.block = 1}; }
  static std::vector<Term> joint(ArrayView list) {
    std::vector<Term> terms;
    for (const double weight : weights_of(list)) terms.push_back({terms.size(), 0, weight});
    return terms;
  }
  Decoded search(const sdk::Query& query, const Goal& goal) const {
    return search_list(measure_, scores_of(query), {}, goal);
  }

  // The queries; then for each measure, those on which it is defined and the sum of their losses.
  static std::size_t counters() { return 1 + 2 * kMeasured.size(); }
  void count(ArrayView z, ArrayView y, std::span<double> totals) const {
    totals[0] += 1;
    for (std::size_t m = 0; m < kMeasured.size(); ++m) {
      const auto loss = loss_of({kMeasured.at(m), measure_.k, measure_.relevant}, z, y);
      totals[1 + 2 * m] += loss.has_value();
      totals[2 + 2 * m] += loss.value_or(0);
    }
  }
  Metrics finish(std::span<const double> totals) const {
    const std::array<std::string, kMeasured.size()> names{
        concat("ndcg@", measure_.k), concat("precision@", measure_.k), "average_precision", "pairwise_loss"};
    Metrics metrics;
    double unscored = totals[0];
    for (std::size_t m = 0; m < kMeasured.size(); ++m) {
      const double scored = totals[1 + 2 * m];
      if (scored == 0) continue;
      const double mean = totals[2 + 2 * m] / scored;
      metrics.emplace_back(names.at(m), kMeasured.at(m) == Loss::pairwise ? mean : 1 - mean);
      if (kMeasured.at(m) != measure_.kind) continue;
      metrics.emplace_back("loss", mean);
      unscored -= scored;
    }
    if (unscored > 0) metrics.emplace_back("unscored", unscored);
    return metrics;
  }

  // Two to five documents, with two features each.
  static Sample sample(Random& random) {
    Array features = Array::filled({2 + random.below(4), 2});
    Array grades = Array::filled({features.shape().rows, 1});
    for (double& x : features) x = random.normal();
    for (double& grade : grades) grade = static_cast<double>(random.below(3));
    return {Cells(features), Cells(grades)};
  }

  // No one number for each document is calibrated for average precision (Calauzènes et al. 2012).
  Traits traits() const {
    return {.ragged = true,
            .form = Form::queries,
            .learner = measure_.kind == Loss::average_precision ? "ssvm" : nullptr,
            .headline = headline_.c_str()};
  }

 private:
  // A factor that depends on the number of documents alone changes no order; this one keeps the shares of
  // long and short queries alike in size.
  std::vector<double> targets_of(Numbers grades) const {
    if (!options_.calibrated) return {grades.begin(), grades.end()};
    auto shares = measure_.shares(grades);
    shares.resize(grades.size());
    double factor = 0;
    for (std::size_t place = 0; place < grades.size(); ++place)
      factor += std::abs(measure_.discount(place, grades.size()));
    if (measure_.kind >= Loss::precision) factor = measure_.kind == Loss::precision ? 1 : grades.size();
    for (double& share : shares) share *= factor;
    return shares;
  }

  Options options_;
  Measure measure_;
  std::string headline_ =
      concat("ranks the documents at an NDCG@", measure_.k, " of {ndcg@", measure_.k, "}");
};

}  // namespace

const bary_plugin& queries() { return sdk::kPlugin<Queries>; }

}  // namespace bary::ranking
