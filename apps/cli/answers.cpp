#include "answers.hpp"

#include <bary/io/forms/forms.hpp>

namespace bary::cli {
namespace {

Questions questions_of(const Arguments& arguments) {
  const auto count = [&](const std::string& name) { return listed_count(arguments, name); };
  return {arguments.has("risk"), arguments.number("coverage"),   count("top"),
          count("explain"),      arguments.has("probabilities"), arguments.number("abstain")};
}

std::string escape_bars(std::string_view text) {
  std::string escaped;
  for (const char c : text) escaped += concat(c == '|' || c == '\\' ? "\\" : "", c);
  return escaped;
}

}  // namespace

std::size_t listed_count(const Arguments& arguments, const std::string& name) {
  constexpr std::size_t kMost = 10'000;
  const std::size_t given = arguments.count(name, 1).value_or(0);
  if (given > kMost) throw arguments.bad_value(name, concat(kMost, " at most"));
  return given;
}

void refuse_beside(const Arguments& arguments, std::string_view option,
                   std::initializer_list<const char*> others) {
  for (const char* other : others) {
    if (arguments.has(other))
      throw UsageError(concat("--", other, " does not go with --", option, "; leave one out"));
  }
}

OptionGroup confidence_options() {
  return {
      "Confidence",
      {{"probabilities", "", "of each class or label; of a sequence, of each token's tag"},
       {"risk", "", "the loss to expect of each prediction"},
       {"abstain", "SHARE", "leave about this share of the predictions empty: the least sure"},
       {"coverage", "P",
        "an interval, a radius or a set that holds the truth with this probability; needs train --calibrate"},
       {"top", "K", "the K best outputs, with their scores"},
       {"explain", "K", "the K training examples that weigh most, and whether the query is far from all"}}};
}

Answers::Answers(const Context& context, const Model& model)
    : space_(model.space()),
      target_names_(model.record().target_names),
      formulas_(context.formulas()),
      questions_(questions_of(context.arguments)),
      assessor_(model, questions_, context.monitor) {}

std::string Answers::spell_output(std::span<const Cells> input, const Array& output) const {
  if (io::entry_of(space_.traits().form).encode != nullptr) return output.shape().text() + " picture";
  return join(io::texts_of(space_.write(input, {&output, 1})[0]), " ");
}

void Answers::add_top(std::span<const Cells> input, std::span<const Decoded> top, Row& row) const {
  Verdict verdict =
      top.size() < questions_.top && !space_.has_runners_up() ? Verdict::heuristic : Verdict::exact;
  for (std::size_t k = 0; k < questions_.top; ++k) {
    row.emplace_back(concat("top", k + 1), k < top.size() ? spell_output(input, top[k].output) : "");
    row.emplace_back(concat("score", k + 1), k < top.size() ? spell(top[k].objective, 8) : "");
    if (k < top.size()) verdict = weaker(verdict, top[k].verdict);
  }
  row.emplace_back("verdict", name_of(verdict));
}

void Answers::add_probabilities(const Assessment& assessment, Row& row) const {
  constexpr int kDigits = 9;  // so that they still sum to 1
  if (sdk::has_parts(space_) && sdk::has_exclusive_labels(space_)) {
    std::vector<std::string> tokens;
    for (const double probability : assessor_.confidences(assessment))
      tokens.push_back(spell(probability, 6));
    row.emplace_back("probability", join(tokens, " "));
    return;
  }
  const auto labels = assessor_.labels();
  for (std::size_t k = 0; k < labels.size(); ++k)
    row.emplace_back("p_" + labels[k], spell(assessment.probabilities[k], kDigits));
}

void Answers::add_coverage(std::span<const Cells> input, const Assessment& assessment, Row& row) const {
  if (!assessment.set.empty()) {
    std::vector<std::string> members;
    for (const Array& output : assessment.set) members.push_back(escape_bars(spell_output(input, output)));
    row.emplace_back("set", join(members, "|"));
    return;
  }
  row.emplace_back("radius", spell(assessment.radius));
  for (const auto& [name, value] : assessment.bounds) row.emplace_back(name, spell(value));
  const auto& intervals = assessment.intervals;
  for (std::size_t j = 0; j < intervals.size(); ++j) {
    const std::string prefix = intervals.size() == 1 ? "" : name_of_target(target_names_, j) + "_";
    row.emplace_back(prefix + "lower", spell(intervals[j].lower));
    row.emplace_back(prefix + "upper", spell(intervals[j].upper));
  }
}

Answers::Row Answers::row_of(std::span<const Cells> input, const Assessment& assessment) const {
  Row row;
  if (questions_.probabilities) add_probabilities(assessment, row);
  if (questions_.risk) row.emplace_back("expected_loss", spell(assessment.expected_loss));
  if (questions_.coverage) add_coverage(input, assessment, row);
  if (questions_.top > 0) add_top(input, assessment.top, row);
  const auto& [reasons, far] = assessment.explanation;
  for (std::size_t k = 0; k < questions_.explain; ++k) {
    row.emplace_back(concat("row", k + 1), k < reasons.size() ? reasons[k].name : "");
    row.emplace_back(concat("weight", k + 1), k < reasons.size() ? spell(reasons[k].weight, 6) : "");
  }
  if (questions_.explain > 0) row.emplace_back("far", far ? "1" : "0");
  return row;
}

std::string Answers::format(io::Examples examples, std::span<const Assessment> assessed,
                            std::vector<Cells> predictions) const {
  const Dataset& data = examples.data;
  const bool table = data.inputs.empty();
  if (!table) {
    examples.format = nullptr;
    examples.schema.target_names = {"prediction"};
    examples.kept_names.clear();
  }
  std::vector<Cells> rests(assessed.size());
  std::vector<std::string> names;
  for (std::size_t i = 0; i < assessed.size(); ++i) {
    const auto input =
        std::span(data.inputs).subspan(data.inputs.empty() ? 0 : i, data.inputs.empty() ? 0 : 1);
    Row row = row_of(input, assessed[i]);
    if (!table) row.emplace_back("example", data.where(i));
    for (std::size_t j = 0; j < examples.kept_names.size(); ++j)
      row.emplace_back(examples.kept_names[j], examples.kept[i].text(j));
    for (const auto& [name, cell] : row) {
      if (i == 0) names.push_back(name);
      rests[i].add(cell, kNaN);
    }
    if (!table) predictions[i] = {join(io::texts_of(predictions[i]), " ")};
    if (assessed[i].abstains) predictions[i] = Cells(Array::filled(predictions[i].shape(), kNaN));
  }
  examples.kept_names = std::move(names);
  examples.kept = std::move(rests);
  return io::format_predictions(examples, predictions, formulas_);
}

}  // namespace bary::cli
