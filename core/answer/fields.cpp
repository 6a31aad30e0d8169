#include <bary/answer/fields.hpp>
#include <bary/report/markup.hpp>

namespace bary {
namespace {

Value probabilities_as_value(const Details& details, std::span<const std::string> labels) {
  const std::vector<double>& probabilities = details.probabilities;
  if (details.of_tokens) return Value::List(probabilities.begin(), probabilities.end());
  Record by_label;
  for (std::size_t k = 0; k < labels.size(); ++k) by_label.add(labels[k], probabilities[k]);
  return by_label;
}

// An output of one field, such as a class, stands there by its value.
Value set_as_value(const Details& details, const io::RecordForm& form) {
  Value::List members;
  for (const Cells& output : details.set) {
    const Record fields = form.write(output);
    members.push_back(fields.size() == 1 ? fields.begin()->value : Value(fields));
  }
  return members;
}

Value top_as_value(const Details& details, const io::RecordForm& form) {
  Value::List outputs;
  for (std::size_t k = 0; k < details.top.size(); ++k) {
    const Record score{{"score", details.assessment.top[k].objective}};
    outputs.emplace_back(joined_fields(form.write(details.top[k]), score, {}));
  }
  return outputs;
}

Value reasons_as_value(const Explanation& explanation) {
  Value::List reasons;
  for (const Reason& reason : explanation.reasons) {
    const double number = parse_number(reason.name);
    reasons.emplace_back(
        Record{{"row", std::isnan(number) ? Value(reason.name) : Value(number)}, {"weight", reason.weight}});
  }
  return reasons;
}

}  // namespace

Record confidence_fields(const Details& details, const Questions& questions,
                         std::span<const std::string> labels, const io::RecordForm& form) {
  const Assessment& assessment = details.assessment;
  Record fields;
  if (questions.abstain) fields.add("abstains", assessment.abstains);
  if (questions.probabilities) fields.add("probabilities", probabilities_as_value(details, labels));
  if (questions.risk) fields.add("expected_loss", assessment.expected_loss);
  if (!details.set.empty()) fields.add("set", set_as_value(details, form));
  for (const auto& [name, value] : details.ends) fields.add(name, value);
  if (questions.top > 0) {
    fields.add("top", top_as_value(details, form));
    fields.add("verdict", name_of(details.verdict));
  }
  if (questions.explain > 0) {
    fields.add("reasons", reasons_as_value(assessment.explanation));
    fields.add("far", assessment.explanation.far);
  }
  return fields;
}

std::string svg_document(const Drawing& drawing) {
  constexpr std::string_view kOpening = "<svg";
  // A report sets these in its style sheet.
  constexpr std::string_view kAlone =
      R"( xmlns="http://www.w3.org/2000/svg" font-family="monospace" )"
      R"(text-anchor="middle" dominant-baseline="central" stroke-linecap="round")";
  return page::svg_of(drawing, "the prediction").insert(kOpening.size(), kAlone);
}

Record joined_fields(Record prediction, Record others, Record kept) {
  const auto is_taken = [&](const std::string& name) {
    return name == "error" || others.find(name) != nullptr;
  };
  for (Field& field : prediction) {
    while (is_taken(field.name)) field.name.insert(0, "predicted_");
  }
  for (Field& field : kept) {
    while (is_taken(field.name) || prediction.find(field.name) != nullptr) field.name.insert(0, "input_");
  }
  prediction.append(std::move(others));
  prediction.append(std::move(kept));
  return prediction;
}

Value::List entities_as_values(const io::Entities& entities) {
  Value::List values;
  for (const io::Entity& one : entities) {
    values.emplace_back(Record{{"type", one.type},
                               {"text", one.text},
                               {"start", one.start},
                               {"end", one.end},
                               {"probability", one.probability}});
  }
  return values;
}

}  // namespace bary
