#include "page.hpp"

#include <bary/io/forms/forms.hpp>

#include "charts.hpp"
#include "markup.hpp"

namespace bary::page {
namespace {

constexpr std::string_view kHead = R"(<!DOCTYPE html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<style>
body { font: 15px/1.45 system-ui, sans-serif; color: #222; background: #fff; max-width: 1080px; margin: 2em auto; padding: 0 1em }
h1 { font-size: 1.4em; overflow-wrap: anywhere }
h2 { font-size: 1.1em; margin: 1.4em 0 .3em }
h3 { font-size: 1em; margin: 0 0 .3em }
p, small { color: #666; font-size: .87em; margin: .2em 0 }
.pair { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(100%, 420px), 1fr)); gap: 0 3em }
.cases { display: flex; flex-wrap: wrap; gap: .8em }
.case { border: 1px solid #ddd; border-radius: 6px; padding: .6em .9em; min-width: 28%; max-width: 100%; box-sizing: border-box }
.sides { display: flex; flex-wrap: wrap; gap: .4em 1.6em }
.sides > div { max-width: 100% }
small { display: block }
table { border-collapse: collapse }
th, td { text-align: left; vertical-align: top; padding: .1em 1.2em .1em 0; overflow-wrap: anywhere }
th { font-weight: normal; color: #666; white-space: nowrap }
.case td { font-family: monospace }
.truth { color: #1f77b4 }
svg { max-width: 100%; display: block; font-family: monospace; text-anchor: middle; dominant-baseline: central; stroke-linecap: round }
image { image-rendering: pixelated }
</style>
)";

using Lines = std::vector<std::vector<std::string>>;

// The first cell of each line is its heading.
std::string table_of(const Lines& lines) {
  std::string rows;
  for (const auto& line : lines) {
    std::string cells;
    for (std::size_t j = 0; j < line.size(); ++j) cells += element(j == 0 ? "th" : "td", escape(line[j]));
    rows += element("tr", cells);
  }
  return element("table", rows);
}

std::string section(std::string_view title, std::string_view body, std::string_view caption = "") {
  return element("section",
                 concat(element("h2", title), body, caption.empty() ? "" : element("p", escape(caption))));
}

std::string chart(std::string_view title, const std::optional<Drawing>& drawing, std::string_view caption) {
  return section(title, drawing ? svg_of(*drawing, title) : "", caption);
}

// Each row of cells on a line, or each cell if they are one row with names.
std::string side_by_side(const Cells& predicted, const Cells& truth, const std::vector<std::string>& names,
                         Form form) {
  constexpr std::size_t kMostLines = 12;
  const bool by_cell = predicted.shape().rows == 1 && predicted.size() == truth.size();
  const std::size_t count = by_cell ? predicted.size() : predicted.shape().rows;
  const auto line_of = [&](const Cells& cells, std::size_t line) {
    const std::size_t width = by_cell ? 1 : cells.shape().columns * cells.shape().channels;
    std::vector<std::string> texts;
    for (std::size_t k = line * width; k < std::min((line + 1) * width, cells.size()); ++k) {
      const double number = cells.numbers()[k];
      texts.push_back(std::isfinite(number) && cells.text(k).size() > 8 ? spell(number, 5) : cells.text(k));
    }
    return join(texts, " ");
  };
  auto shown = indices(count);
  if (by_cell && count > kMostLines)
    std::stable_partition(shown.begin(), shown.end(),
                          [&](std::size_t k) { return line_of(predicted, k) != line_of(truth, k); });
  shown.resize(std::min(count, kMostLines));
  const std::string_view columns = io::entry_of(form).predicted;
  std::string rows =
      element("tr", element("th", "") + element("th", columns.empty() ? "predicted" : std::string(columns)) +
                        element("th", "true"));
  for (const std::size_t k : shown) {
    const std::string name = by_cell && names.size() == count ? names[k] : count > 1 ? concat(k + 1) : "";
    rows += element("tr", element("th", escape(name)) + element("td", escape(line_of(predicted, k))) +
                              element("td", escape(line_of(truth, k)), "truth"));
  }
  return element("table", rows) +
         (count > kMostLines ? element("small", concat("and ", count - kMostLines, " more")) : "");
}

// Nothing if it has a label that training never saw.
std::optional<Drawing> truth_of(const Space& space, const Case& one) {
  try {
    return space.draw(one.input, one.truth);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

// The truth is in blue. Labels on which both agree turn grey, so that the mistakes stand out.
std::string drawn(const Space& space, const Case& one) {
  Drawing predicted = space.draw(one.input, one.prediction);
  std::optional<Drawing> truth = truth_of(space, one);
  const bool is_one_piece = one.target.size() == 1;  // as a tree is, whose labels may lie at any height
  for (Mark& mark : truth ? std::span(truth->marks) : std::span<Mark>()) {
    if (mark.colour != kInk) continue;
    const auto twin = std::ranges::find_if(predicted.marks, [&](const Mark& other) {
      return mark.kind == Mark::Kind::text && other.colour == kInk && other.text == mark.text &&
             other.x0 == mark.x0 && (other.y0 == mark.y0 || is_one_piece);
    });
    mark.colour = twin == predicted.marks.end() ? kBlue : (twin->colour = 0x666666);
  }
  const std::string beside =
      truth ? svg_of(*truth, "true") : element("code", escape(join(io::texts_of(one.target), " ")), "truth");
  return element("div",
                 element("div", element("small", "predicted") + svg_of(predicted, "predicted")) +
                     element("div", element("small", "true") + beside),
                 "sides");
}

std::string gallery(std::string_view title, const Model& model, std::span<const Case> cases) {
  const Space& space = model.space();
  std::string cards;
  for (const Case& one : cases) {
    const std::string heading =
        concat("loss ", spell(one.loss, 4),
               std::isnan(one.expected_loss) ? "" : ", expected " + spell(one.expected_loss, 3));
    const std::string body = space.draws()
                                 ? drawn(space, one)
                                 : side_by_side(space.write({&one.input, 1}, {&one.prediction, 1})[0],
                                                one.target, model.record().target_names, space.traits().form);
    cards +=
        element("div", concat(element("h3", heading), body, element("small", escape(one.place))), "case");
  }
  return cases.empty() ? "" : section(title, element("div", cards, "cases"));
}

std::string galleries(const Findings& findings) {
  const std::span cases(findings.cases());
  const std::size_t ends = std::min(Findings::kShown, cases.size() / 3);
  const std::size_t middle = std::min(Findings::kShown, cases.size() - 2 * ends);
  const Model& model = findings.model();
  return gallery("Best predictions", model, cases.first(ends)) +
         gallery("Typical predictions", model, cases.subspan((cases.size() - middle) / 2, middle)) +
         gallery("Worst predictions", model, cases.last(ends));
}

std::string columns_that_matter(const ModelRecord& record) {
  if (!record.estimate || record.estimate->importances.empty()) return "";
  return chart("Which columns matter", importance_bars(record.estimate->importances),
               "The rise in the loss on examples held out in training when a column is shuffled, with its "
               "standard error. Columns that say the same share their importance.");
}

std::string charts(const Evaluation& evaluation, const Findings& findings) {
  const ModelRecord& record = findings.model().record();
  const auto constant = findings.constant_losses();
  const Interval baseline = !constant.empty() ? Interval::of(constant)
                            : record.estimate ? Interval{record.estimate->constant_loss}
                                              : Interval();
  const std::string source =
      !constant.empty()           ? "The baseline is the barycentre of these examples' own targets."
      : std::isnan(baseline.mean) ? "This space has no constant prediction to serve as a baseline."
                                  : "The baseline was measured on examples held out in training.";
  const auto& risks = findings.risks();
  const auto surface = tuning_surface(record);
  return chart("Loss beside the baseline",
               loss_beside_baseline({evaluation.loss, Interval::of(findings.losses()).reach}, baseline),
               "With 95% confidence intervals, for independent examples. " + source) +
         columns_that_matter(record) + chart("Spread of the losses", spread_of(findings.losses()), "") +
         chart("Risk against coverage",
               risks.empty() ? std::nullopt : std::optional(risk_against_coverage(findings.losses(), risks)),
               risks.empty() ? "Training held out no examples, so the model has no expected loss."
                             : "What is gained by answering only where the expected loss is low.") +
         chart("Tuning surface", surface,
               surface ? "The trials of the chosen kernel. Darker is better, the large ones used the most "
                         "rows, and their best is ringed."
                       : "Nothing was tuned for the chosen kernel.");
}

}  // namespace

std::string write(std::string_view title, const Evaluation& evaluation, const Lines& summary,
                  const Findings& findings) {
  Lines figures{{"examples", concat(evaluation.examples)}, {"loss", concat(evaluation.loss)}};
  for (const auto& [name, value] : evaluation.metrics) figures.push_back({name, concat(value)});
  return concat(kHead, element("title", escape(title)), element("h1", escape(title)),
                element("div",
                        section("Results", table_of(figures)) + section("Model", table_of(summary)) +
                            charts(evaluation, findings),
                        "pair"),
                galleries(findings), "</html>\n");
}

}  // namespace bary::page
