#include <bary/io/forms/forms.hpp>
#include <bary/report/charts.hpp>
#include <bary/report/galleries.hpp>
#include <bary/report/markup.hpp>

namespace bary::page {
namespace {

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

constexpr std::uint32_t kAgreed = 0x666666;

bool is_label(const Mark& mark) { return mark.kind == Mark::Kind::text && mark.colour == kInk; }

// Labels on which both agree turn grey, so that only mistakes stay red, and the truth is blue. Where each
// place has a label, as each token has a tag, they pair by their order; otherwise, as in a tree, by where
// they stand.
void mark_mistakes(Drawing& predicted, Drawing& truth, bool by_order) {
  by_order = by_order && predicted.marks.size() == truth.marks.size();
  for (std::size_t k = 0; k < truth.marks.size(); ++k) {
    Mark& mark = truth.marks[k];
    if (mark.colour != kInk) continue;
    const auto rivals = by_order ? std::span(predicted.marks).subspan(k, 1) : std::span(predicted.marks);
    const auto twin = std::ranges::find_if(rivals, [&](const Mark& other) {
      return is_label(mark) && is_label(other) && other.text == mark.text &&
             (by_order || other.x0 == mark.x0);
    });
    mark.colour = twin == rivals.end() ? kBlue : kAgreed;
    if (twin != rivals.end()) twin->colour = kAgreed;
  }
}

// Above a row of tokens a line says which of them it joins, whatever its height.
void mark_agreed_links(Drawing& predicted, Drawing& truth) {
  if (predicted.marks.size() != truth.marks.size()) return;
  for (std::size_t k = 0; k < truth.marks.size(); ++k) {
    Mark& one = predicted.marks[k];
    Mark& other = truth.marks[k];
    const bool are_lines = one.kind == Mark::Kind::line && other.kind == Mark::Kind::line;
    if (are_lines && one.colour == kInk && one.x0 == other.x0 && one.x1 == other.x1)
      one.colour = other.colour = kAgreed;
  }
}

// One that is far wider than the page scrolls, since shrunk it could not be read.
std::string side_of(const Drawing& drawing, std::string_view name) {
  constexpr double kWidestShrunk = 1400;
  const bool is_wide =
      drawing.width > kWidestShrunk &&
      std::ranges::any_of(drawing.marks, [](const Mark& mark) { return mark.kind == Mark::Kind::text; });
  return element("div", element("small", name) + svg_of(drawing, name), is_wide ? "wide" : "");
}

std::string drawn(const Space& space, const Case& one) {
  Drawing predicted = space.draw(one.input, one.prediction);
  std::optional<Drawing> truth = truth_of(space, one);
  if (!truth) {
    const std::string text = element("code", escape(join(io::texts_of(one.target), " ")), "truth");
    return element("div", side_of(predicted, "predicted") + element("div", element("small", "true") + text),
                   "sides");
  }
  if (space.traits().form == Form::sequences) mark_agreed_links(predicted, *truth);
  mark_mistakes(predicted, *truth, one.target.size() > 1);
  return element("div", side_of(predicted, "predicted") + side_of(*truth, "true"), "sides");
}

std::string heading_of(const ShownCase& one, bool is_right) {
  if (!std::isnan(one.probability))
    return concat(is_right ? "right" : "wrong", ", at a probability of ", percent(one.probability));
  return concat("loss ", rounded(one.loss),
                std::isnan(one.expected_loss) ? "" : ", expected " + rounded(one.expected_loss));
}

// Where a prediction has more cells than its truth, the truth is written as one.
std::string written(const Model& model, const Case& one) {
  const Space& space = model.space();
  const Cells predicted = space.write({&one.input, 1}, {&one.prediction, 1})[0];
  const bool is_wider = model.predicted_columns() != model.record().target_names;
  return side_by_side(predicted, is_wider ? space.write({&one.input, 1}, {&one.truth, 1})[0] : one.target,
                      model.predicted_columns(), space.traits().form);
}

std::string gallery(std::string_view title, const Model& model, std::span<const ShownCase> cases,
                    std::string_view caption) {
  constexpr std::size_t kLongestCell = 160;
  std::string cards;
  for (const ShownCase& one : cases) {
    std::string inputs;
    for (const auto& [name, cell] : one.columns)
      inputs += element("small", concat(escape(shortened(name, 40)), ": ",
                                        element("span", escape(shortened(cell, kLongestCell)), "cell")));
    cards += element("div",
                     concat(element("h3", heading_of(one, one.prediction == one.truth)),
                            model.space().draws() ? drawn(model.space(), one) : written(model, one), inputs,
                            element("small", escape(one.place))),
                     "case");
  }
  return cases.empty() ? "" : section(title, element("div", cards, "cases"), caption);
}

}  // namespace

std::string galleries(const Findings& findings) {
  const Model& model = findings.model();
  return gallery("Typical predictions", model, findings.typical(), "") +
         gallery("Worst predictions", model, findings.worst(),
                 "The greatest losses; among equal ones, those that the model was surest of. Check their "
                 "truths too.") +
         gallery("Best predictions", model, findings.best(), "");
}

}  // namespace bary::page
