#include <bary/io/examples.hpp>
#include <bary/report/markup.hpp>
#include <bary/report/verdicts.hpp>
#include <bary/tuning/held_out.hpp>

namespace bary::page {
namespace {

struct Mean {
  double mean;
  double reach;  // of its 95% interval
};

// Without the values that are NaN.
Mean mean_of(std::span<const double> values, const std::vector<double>& weights) {
  auto known = indices(values.size());
  std::erase_if(known, [&](std::size_t i) { return std::isnan(values[i]); });
  if (known.empty()) return {kNaN, 0};
  const std::vector<double> own = pick(values, known);
  const std::vector<double> own_weights = pick(weights, known);
  const double freedom = std::max(static_cast<double>(known.size()) - 1, 1.0);
  const double student = 1.96 + 2.4 / freedom + 4 / (freedom * freedom);  // to the order of 1 / n²
  return {weighted_mean(own, own_weights),
          student * standard_error(own, own_weights) * std::sqrt((freedom + 1) / freedom)};
}

// The barycentre of the truths; or, where there are parts, of theirs.
std::vector<Array> constant_predictions(const Problem& sample) {
  const Space& space = sample.space;
  if (sdk::has_parts(space)) return outputs_of(constant_model(space, sample).decode(sample.data));
  const Problem some = sample.select(Random(0).subset(sample.size(), space.folds() ? 20'000 : 300));
  std::vector<double> shares(some.size());
  const double mass = some.mass();
  for (std::size_t i = 0; i < shares.size(); ++i) shares[i] = weight_of(some.data.weights, i) / mass;
  return std::vector(sample.size(), sdk::Bound(space, some.outputs).decode(shares).output);
}

Evaluation evaluation_of(const Problem& examples, std::span<const Array> predictions) {
  Tally tally;
  tally.add(examples.space, examples.data, predictions, examples.outputs);
  return tally.finish(examples.space);
}

std::string name_of_constant(const Problem& sample, const Array& constant, const Headline& headline) {
  constexpr std::size_t kLongest = 40;
  const Space& space = sample.space;
  if (space.traits().form == Form::queries) return "a random order";
  const Cells cells = space.write(std::span(sample.data.inputs).first(1), {&constant, 1})[0];
  const std::string first = cells.size() > 0 ? cells.text(0) : "";
  const std::vector<std::string> texts = io::texts_of(cells);
  const bool is_one = cells.shape().columns == 1 && std::ranges::count(texts, first) == std::ssize(texts);
  if (!is_one || first.empty() || first.size() > kLongest) return "the best constant prediction";
  const bool is_measure = !sdk::has_labels(space) && std::isfinite(cells.numbers()[0]);
  return "always answering " +
         (is_measure ? headline.spell_length(cells.numbers()[0]) : concat("“", first, "”"));
}

}  // namespace

double figure_of(const Evaluation& evaluation, std::string_view name) {
  const auto found = std::ranges::find(evaluation.metrics, name, &Metrics::value_type::first);
  return name == "loss" ? evaluation.loss : found == evaluation.metrics.end() ? kNaN : found->second;
}

Headline Headline::of(const Space& space, const Evaluation& evaluation) {
  constexpr std::string_view kNameLetters =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_@.";
  const char* const given = space.traits().headline;
  const auto clauses = split(given != nullptr ? given : "", ";");
  // The text before the braces, the name and the unit within them, and the text after them.
  const auto parse = [&](std::string_view clause) {
    const std::size_t open = std::min(clause.find('{'), clause.size());
    const std::size_t close = std::min(clause.find('}', open), clause.size());
    const std::string_view inner = open < close ? clause.substr(open + 1, close - open - 1) : "";
    const std::size_t end = std::min(inner.find_first_not_of(kNameLetters), inner.size());
    return Headline{std::string(clause.substr(0, open)), std::string(inner.substr(0, end)),
                    std::string(inner.substr(end)),
                    std::string(clause.substr(std::min(close + 1, clause.size())))};
  };
  Headline headline = parse(clauses.empty() ? "" : clauses[0]);
  if (std::isnan(figure_of(evaluation, headline.figure))) return {"has a mean loss of ", "loss"};
  if (clauses.size() < 2) return headline;
  const Headline rival = parse(clauses[1]);
  headline.rival = trim(rival.before);
  headline.rival_figure = rival.figure;
  return headline;
}

std::string Headline::spell(double value) const {
  return std::isnan(value) ? "–" : unit == "%" ? percent(value) : rounded(value) + unit;
}

std::string Headline::spell_length(double value) const { return rounded(value) + (unit == "%" ? "" : unit); }

Verdicts::Verdicts(const Findings& findings, const Scores& scores, const std::string& baseline_name)
    : sample_(findings.problem()), headline_(Headline::of(sample_.space, scores.evaluation)) {
  const Evaluation& evaluation = scores.evaluation;
  if (const auto& names = findings.model().record().target_names; names.size() == 1 && !names[0].empty())
    subject_ = concat("Predicting “", shortened(names[0], 40), "”, the model ");
  add({.name = "the model",
       .figure = figure_of(evaluation, headline_.figure),
       .loss = evaluation.loss,
       .losses = findings.all(&Case::loss)});
  if (scores.baseline) add_given(findings, scores, baseline_name);
  if (const double figure = figure_of(evaluation, headline_.rival_figure); !std::isnan(figure)) {
    add({.name = headline_.rival, .figure = figure, .loss = headline_.figure == "loss" ? figure : kNaN});
  } else if (!sdk::has_parts(sample_.space) ||
             (sdk::has_part_outputs(sample_.space) && !sample_.space.traits().one_part)) {
    add_constant();
  }
}

void Verdicts::add(Contestant contestant) {
  contestant.reach = mean_of(contestant.losses, weights()).reach;
  contestants_.push_back(std::move(contestant));
}

void Verdicts::add_given(const Findings& findings, const Scores& scores, const std::string& name) {
  const auto [examples, outputs] = Baselines::read(sample_.space, sample_.data);
  const Problem shared = sample_.select(examples);
  const std::vector<double> own = sample_.space.losses(outputs, shared.outputs);
  Contestant given{.name = name,
                   .figure = figure_of(scores.evaluation, "baseline_" + headline_.figure),
                   .loss = scores.baseline.value().loss,
                   .losses = std::vector(sample_.size(), kNaN)};
  for (std::size_t k = 0; k < examples.size(); ++k) given.losses[examples[k]] = own[k];
  if (scores.baseline->examples < scores.evaluation.examples && !examples.empty()) {
    given.examples = scores.baseline->examples;
    given.model_figure =
        figure_of(evaluation_of(shared, pick(findings.all(&Case::prediction), examples)), headline_.figure);
    given.model_loss = scores.baseline->model_loss;
  }
  add(std::move(given));
}

void Verdicts::add_constant() {
  const Space& space = sample_.space;
  const std::vector<Array> predictions = constant_predictions(sample_);
  const Evaluation evaluation = evaluation_of(sample_, predictions);
  add({.name = name_of_constant(sample_, predictions.front(), headline_),
       .figure = figure_of(evaluation, headline_.figure),
       .loss = evaluation.loss,
       .losses = space.losses(predictions, sample_.outputs)});
}

// The loss decides, by the differences example by example. The headline's figure may be another, and
// disagree.
std::string Verdicts::comparison(const Contestant& baseline, double model_figure) const {
  constexpr std::ptrdiff_t kFewest = 5;
  const Contestant& model = contestants_.front();
  if (std::isnan(baseline.loss)) return "";
  std::vector<double> gains = baseline.losses;
  for (std::size_t i = 0; i < gains.size(); ++i) gains[i] -= model.losses[i];
  const std::vector<double>& known = gains.empty() ? model.losses : gains;
  if (std::ranges::count_if(known, [](double gain) { return !std::isnan(gain); }) < kFewest)
    return "too few examples to tell";
  const Mean gain = gains.empty() ? Mean{baseline.loss - model.loss, model.reach} : mean_of(gains, weights());
  const bool is_clear = std::abs(gain.mean) > gain.reach;
  std::string verdict = !is_clear       ? "no clear difference"
                        : gain.mean > 0 ? "clearly better"
                                        : "clearly worse";
  if (headline_.figure == "loss") return verdict;
  const double perfect = figure_of(evaluation_of(sample_, sample_.outputs), headline_.figure);
  const double lead = std::abs(baseline.figure - perfect) - std::abs(model_figure - perfect);
  return is_clear && lead * gain.mean < 0 ? "but by the loss that it was trained for, " + verdict : verdict;
}

std::string Verdicts::conclusion() const {
  const bool is_alone = contestants_.size() == 1;
  const Contestant& baseline = contestants_[is_alone ? 0 : 1];
  const double figure = baseline.examples > 0 ? baseline.model_figure : contestants_[0].figure;
  std::string sentence = concat(subject_, headline_.before, headline_.spell(figure), headline_.after);
  if (is_alone) return sentence + ".";
  const std::string verdict = comparison(baseline, figure);
  return concat(sentence, ", against ", headline_.spell(baseline.figure), " for ", baseline.name,
                baseline.examples > 0 ? " where that has a value" : "", verdict.empty() ? "" : ": ", verdict,
                ".");
}

}  // namespace bary::page
