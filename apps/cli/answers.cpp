#include "answers.hpp"

#include <bary/io/forms/forms.hpp>

namespace bary::cli {
namespace {

std::string escape_bars(std::string_view text) {
  std::string escaped;
  for (const char c : text) escaped += concat(c == '|' || c == '\\' ? "\\" : "", c);
  return escaped;
}

}  // namespace

Questions questions_of(const Arguments& arguments) {
  const auto count = [&](const std::string& name) { return listed_count(arguments, name); };
  return {arguments.has("risk"), arguments.number("coverage"),   count("top"),
          count("explain"),      arguments.has("probabilities"), arguments.number("abstain")};
}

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

AnswerTable::AnswerTable(const Context& context, const Answerer& answerer, OnError on_error)
    : answerer_(answerer),
      formulas_(context.formulas()),
      questions_(questions_of(context.arguments)),
      on_error_(on_error) {}

std::string AnswerTable::spell_output(const Cells& output) const {
  if (io::entry_of(answerer_.schema().form).encode != nullptr) return output.shape().text() + " picture";
  return join(io::texts_of(output), " ");
}

void AnswerTable::add_top(const Details& details, Row& row) const {
  for (std::size_t k = 0; k < questions_.top; ++k) {
    const bool is_found = k < details.top.size();
    row.emplace_back(concat("top", k + 1), is_found ? spell_output(details.top[k]) : "");
    row.emplace_back(concat("score", k + 1), is_found ? spell(details.assessment.top[k].objective) : "");
  }
  row.emplace_back("verdict", name_of(details.verdict));
}

void AnswerTable::add_probabilities(const Details& details, Row& row) const {
  std::vector<std::string> cells;
  cells.reserve(details.probabilities.size());
  for (const double probability : details.probabilities) cells.push_back(spell(probability));
  if (details.of_tokens) {
    row.emplace_back("probability", join(cells, " "));
    return;
  }
  const auto labels = answerer_.labels();
  for (std::size_t k = 0; k < labels.size(); ++k) row.emplace_back("p_" + labels[k], cells[k]);
}

void AnswerTable::add_coverage(const Details& details, Row& row) const {
  for (const auto& [name, value] : details.ends) row.emplace_back(name, spell(value));
  if (details.set.empty()) return;
  std::vector<std::string> members;
  members.reserve(details.set.size());
  for (const Cells& output : details.set) members.push_back(escape_bars(spell_output(output)));
  row.emplace_back("set", join(members, "|"));
}

AnswerTable::Row AnswerTable::row_of(const Answer& answer) const {
  Row row;
  if (!answer.details) return row;
  const Details& details = *answer.details;
  if (questions_.probabilities) add_probabilities(details, row);
  if (questions_.risk) row.emplace_back("expected_loss", spell(details.assessment.expected_loss));
  if (questions_.coverage) add_coverage(details, row);
  if (questions_.top > 0) add_top(details, row);
  const auto& [reasons, far] = details.assessment.explanation;
  for (std::size_t k = 0; k < questions_.explain; ++k) {
    row.emplace_back(concat("row", k + 1), k < reasons.size() ? reasons[k].name : "");
    row.emplace_back(concat("weight", k + 1), k < reasons.size() ? spell(reasons[k].weight) : "");
  }
  if (questions_.explain > 0) row.emplace_back("far", far ? "1" : "0");
  return row;
}

// The first row may be a bad one, and the header cannot wait for another.
const Answer& AnswerTable::sample() {
  if (!sample_) sample_ = answerer_.answer_examples(answerer_.blank_row(), questions_).front();
  return *sample_;
}

std::string AnswerTable::format(io::Examples examples, std::vector<Answer> answers) {
  const bool has_rows = examples.data.inputs.empty();
  if (has_rows)
    examples.schema.target_names =
        sdk::predicted_columns(answerer_.model().space(), examples.schema.target_names);
  std::vector<Cells> predictions(answers.size());
  for (std::size_t i = 0; i < answers.size(); ++i) predictions[i] = std::move(answers[i].prediction);
  if (!questions_.any() && on_error_ == OnError::stop)
    return io::format_predictions(examples, predictions, formulas_);

  if (!has_rows) {
    examples.format = nullptr;
    examples.schema.target_names = {"prediction"};
    examples.kept_names.clear();
  }
  std::vector<Cells> rests(answers.size());
  std::vector<std::string> names;
  for (std::size_t i = 0; i < answers.size(); ++i) {
    const bool has_failed = !answers[i].error.empty();
    Row row = row_of(has_failed ? sample() : answers[i]);
    for (auto& [name, cell] : row) {
      if (has_failed) cell.clear();
    }
    if (!has_rows) row.emplace_back("example", examples.data.where(i));
    for (std::size_t j = 0; j < examples.kept_names.size(); ++j)
      row.emplace_back(examples.kept_names[j], examples.kept[i].text(j));
    if (on_error_ == OnError::row) row.emplace_back("error", answers[i].error);
    for (const auto& [name, cell] : row) {
      if (i == 0) names.push_back(name);
      rests[i].add(cell, kNaN);
    }
    if (!has_rows) predictions[i] = {join(io::texts_of(predictions[i]), " ")};
    if (has_failed) predictions[i] = sample().prediction;
    if (has_failed || answers[i].abstains())
      predictions[i] = Cells(Array::filled(predictions[i].shape(), kNaN));
  }
  examples.kept_names = std::move(names);
  examples.kept = std::move(rests);
  return io::format_predictions(examples, predictions, formulas_);
}

}  // namespace bary::cli
