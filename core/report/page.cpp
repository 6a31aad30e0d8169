#include <bary/report/charts.hpp>
#include <bary/report/galleries.hpp>
#include <bary/report/labels.hpp>
#include <bary/report/markup.hpp>
#include <bary/report/page.hpp>
#include <bary/report/summary.hpp>

namespace bary::page {
namespace {

constexpr std::string_view kHead = R"(<!DOCTYPE html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<style>
body { font: 15px/1.45 system-ui, sans-serif; color: #222; background: #fff; max-width: 1080px; margin: 2em auto; padding: 0 1em }
h1 { font-size: 1.5em; line-height: 1.3; margin-bottom: .4em; overflow-wrap: anywhere }
header p { color: #222; font-size: 1em }
section, .scroll { min-width: 0 }
.scroll { overflow-x: auto }
h2 { font-size: 1.1em; margin: 1.4em 0 .3em }
h3 { font-size: 1em; margin: 0 0 .3em }
p, small { color: #666; font-size: .87em; margin: .2em 0 }
.pair { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(100%, 420px), 1fr)); gap: 0 3em }
.cases { display: flex; flex-wrap: wrap; gap: .8em }
.case { border: 1px solid #ddd; border-radius: 6px; padding: .6em .9em; min-width: 28%; max-width: 100%; box-sizing: border-box }
.sides { display: flex; flex-wrap: wrap; gap: .4em 1.6em }
.sides > div { max-width: 100% }
.sides:has(.wide) { overflow-x: auto }
.sides > .wide, .wide svg { max-width: none }
small { display: block }
table { border-collapse: collapse }
th, td { text-align: left; vertical-align: top; padding: .1em 1.2em .1em 0; overflow-wrap: anywhere }
th { font-weight: normal; color: #666; white-space: nowrap }
.figures { font-size: .93em }
.figures th, .figures td { text-align: right; white-space: nowrap }
.figures th:first-child { text-align: left; white-space: normal }
.matrix td, .across { text-align: right; padding: .25em .6em; white-space: nowrap }
.matrix td { border: 1px solid #eee }
.matrix th { vertical-align: middle }
.matrix tr:first-child th { vertical-align: bottom }
.dense { font-size: .72em }
.dense td { padding: .1em .2em }
.dense th { padding-right: .4em }
.upright { padding: 0 0 .3em; text-align: center }
.upright span { writing-mode: vertical-rl; transform: rotate(180deg) }
.case small { max-width: 22em; overflow-wrap: anywhere }
.cell { color: #222 }
.case td { font-family: monospace }
.truth { color: #1f77b4 }
svg { max-width: 100%; display: block; font-family: monospace; text-anchor: middle; dominant-baseline: central; stroke-linecap: round }
image { image-rendering: pixelated }
</style>
)";

// What the figures say beside the conclusion, a sentence each.
std::vector<std::string> further_findings(const Evaluation& evaluation, const Scoring& scoring,
                                          const Headline& headline) {
  const auto figure = [&](std::string_view name) { return figure_of(evaluation, name); };
  std::vector<std::string> sentences;
  if (!std::isnan(figure("band_coverage"))) {
    sentences.push_back(concat("The band between its outer quantiles holds ",
                               percent(figure("band_coverage")), " of the truths, and is ",
                               rounded(figure("band_width")), " wide on average."));
  }
  if (!std::isnan(figure("unseen_labels")))
    sentences.push_back(
        concat(percent(figure("unseen_labels")), " of the true labels never occurred in training."));
  if (scoring.coverage) {
    std::string size;
    if (!std::isnan(figure("width")))
      size = concat(", at a mean width of ", headline.spell_length(figure("width")));
    if (!std::isnan(figure("set_size")))
      size = concat(", with sets of a mean size of ", rounded(figure("set_size")));
    sentences.push_back(concat("Asked to cover ", percent(*scoring.coverage), " of the truths, it covers ",
                               percent(figure("coverage")), size, "."));
  }
  if (!std::isnan(figure("answered_loss"))) {
    sentences.push_back(concat("If it leaves the least sure ", percent(figure("abstained")),
                               " unanswered, its loss goes from ", rounded(evaluation.loss), " to ",
                               rounded(figure("answered_loss")), "."));
  }
  return sentences;
}

std::string opening(const Verdicts& verdicts, const Evaluation& evaluation, const ReportOptions& options) {
  std::string text = element("h1", escape(verdicts.conclusion()));
  for (const std::string& sentence : further_findings(evaluation, options.scoring, verdicts.headline()))
    text += element("p", escape(sentence));
  const std::string subject = concat(options.title, ": ", rounded(static_cast<double>(evaluation.examples)),
                                     evaluation.examples == 1 ? " example" : " examples");
  return element("header", text + element("small", escape(subject)));
}

std::string with_reach(double mean, double reach) {
  if (std::isnan(mean)) return "–";
  if (!(reach > 1e-9 * std::abs(mean))) return rounded(mean);
  return concat(rounded(mean), " ± ", reach < 100 ? spell(reach, 2) : rounded(reach));
}

std::string beside_baselines(const Verdicts& verdicts, const Findings& findings, const Scores& scores) {
  constexpr std::string_view kTitle = "Beside the baselines";
  const auto& contestants = verdicts.contestants();
  if (contestants.size() == 1)
    return section(kTitle, "", "These outputs have no constant prediction to compare with.");
  const Headline& headline = verdicts.headline();
  Lines lines{{"", join(split(headline.figure, "_"), " "), "loss"}};
  for (const Contestant& one : contestants) {
    lines.push_back({one.name, headline.spell(one.figure), with_reach(one.loss, one.reach)});
    if (one.examples == 0) continue;
    lines.back().front() +=
        concat(", on the ", rounded(static_cast<double>(one.examples)), " examples that have it");
    lines.push_back({"the model, on those", headline.spell(one.model_figure), rounded(one.model_loss)});
  }
  for (auto& line : lines) {
    if (headline.figure == "loss") line.erase(line.begin() + 1);
  }
  std::string caption = "All are scored on this same file, with 95% intervals for independent ones.";
  if (contestants.back().name != headline.rival) {
    const std::size_t sampled = findings.sample().size();
    caption += sampled < scores.evaluation.examples
                   ? concat(" The constant is fitted to, and scored on, an even sample of ", sampled, ".")
                   : " The constant is the one with the least loss on it.";
  }
  const std::string bars =
      std::isnan(contestants.back().loss) ? "" : svg_of(losses_side_by_side(contestants), kTitle);
  return section(kTitle, table_of(lines, true) + bars, caption);
}

std::string columns_that_matter(const ModelRecord& record) {
  if (!record.estimate || record.estimate->importances.size() < 2) return "";
  return chart("Which columns matter", importance_bars(record.estimate->importances),
               "The rise in the loss on examples held out in training when a column is shuffled, with its "
               "standard error. Columns that say the same share their importance.");
}

// The space's own quantities; or else the cells of a row, if they are as many numbers as the target's.
std::vector<Quantity> numbers_of(const Space& space, const Array& output, std::size_t count) {
  if (sdk::has_quantities(space)) return sdk::quantities_of(space, output);
  std::vector<Quantity> numbers;
  const Cells cells = space.write({}, {&output, 1})[0];
  for (const double value : cells.numbers()) numbers.push_back({value, value, value, 0});
  return cells.size() == count ? numbers : std::vector<Quantity>();
}

std::string scatter_plots(const Findings& findings) {
  constexpr std::size_t kMostTargets = 4;
  constexpr std::size_t kMostDots = 1500;
  const Space& space = findings.model().space();
  if (sdk::has_parts(space) || sdk::has_labels(space)) return "";
  const auto& sample = findings.sample();
  const std::size_t targets = sample.front().target.size();
  const std::size_t shown =
      targets <= kMostTargets || sdk::has_quantities(space) ? std::min(targets, kMostTargets) : 0;
  std::vector<std::vector<Quantity>> predicted(shown);
  std::vector<std::vector<double>> truths(shown);
  for (const std::size_t i : Random(0).subset(sample.size(), shown > 0 ? kMostDots : 0)) {
    const auto numbers = numbers_of(space, sample[i].prediction, targets);
    const auto own = numbers_of(space, sample[i].truth, targets);
    for (std::size_t j = 0; j < std::min({shown, numbers.size(), own.size()}); ++j) {
      if (std::isnan(numbers[j].middle - own[j].middle)) continue;
      predicted[j].push_back(numbers[j]);
      truths[j].push_back(own[j].middle);
    }
  }
  const auto& names = findings.model().record().target_names;
  std::string sections;
  for (std::size_t j = 0; j < shown; ++j) {
    if (truths[j].empty()) continue;
    const std::string name = j < names.size() ? ": " + names[j]
                             : targets > 1    ? concat(": target ", j + 1)
                                              : "";
    sections += chart(
        "Predicted against true" + name, predicted_against_true(predicted[j], truths[j]),
        j > 0 ? ""
              : concat("Perfect predictions lie on the diagonal.",
                       shown < targets ? concat(" These are the first ", shown, " of ", targets, " targets.")
                                       : ""));
  }
  return sections;
}

std::string loss_sections(const Findings& findings, const Verdicts& verdicts) {
  constexpr std::size_t kShortestSeries = 20;
  const std::vector<double> losses = findings.all(&Case::loss);
  const std::vector<double> risks = findings.all(&Case::expected_loss);
  std::string sections;
  if (findings.has_times() && losses.size() >= kShortestSeries) {
    sections +=
        chart("Loss over time", loss_over_time(findings.sample(), verdicts.contestants(), verdicts.weights()),
              "Each step holds as many examples. If the model's line rises, it may be going stale.");
  }
  if (!has_classes(findings.model().space())) sections += chart("Spread of the losses", spread_of(losses));
  if (std::ranges::min(risks) < std::ranges::max(risks)) {
    sections += chart("Risk against coverage", risk_against_coverage(losses, risks),
                      "What is gained by answering only where the model is surest.");
  }
  return sections;
}

std::string details(const ModelRecord& record, const Evaluation& evaluation) {
  Lines figures{{"examples", concat(evaluation.examples)}, {"loss", concat(evaluation.loss)}};
  for (const auto& [name, value] : evaluation.metrics) figures.push_back({name, concat(value)});
  std::string sections =
      section("All figures", table_of(figures)) + section("Settings", table_of(summary_of(record)));
  if (const auto surface = tuning_surface(record)) {
    sections += chart("Tuning", *surface,
                      "The trials of the chosen kernel. Darker is better, the large ones used the most rows, "
                      "and their best is ringed.");
  }
  return sections;
}

}  // namespace

std::string write(const Findings& findings, const Scores& scores, const ReportOptions& options) {
  const ModelRecord& record = findings.model().record();
  const Verdicts verdicts(findings, scores, options.baseline);
  const std::string charts = concat(beside_baselines(verdicts, findings, scores), columns_that_matter(record),
                                    scores.spans.empty() ? "" : type_section(scores.spans),
                                    scores.labels ? label_sections(*scores.labels) : "",
                                    scatter_plots(findings), loss_sections(findings, verdicts));
  return concat(kHead, element("title", escape(options.title)), opening(verdicts, scores.evaluation, options),
                element("div", charts, "pair"), galleries(findings),
                element("div", details(record, scores.evaluation), "pair"), "</html>\n");
}

}  // namespace bary::page
