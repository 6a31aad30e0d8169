#include <bary/algebra/machine.hpp>
#include <bary/io/records/record_form.hpp>

namespace bary::io {

Value RecordContext::value_of(CellsView prediction, std::size_t cell, std::size_t k) const {
  const double number = prediction.numbers()[cell];
  if (!prediction.has_text()) return number;
  std::string text = prediction.text(cell);
  const Column& target = schema.target_column(k);
  const bool is_word = has_labels ? target.spelling != Spelling::whole : target.kind == Column::Kind::words;
  if (has_truths) return lower_case(text) == "true";
  const bool is_long_code = number > 1 && text.find_first_not_of("0123456789") == text.npos && text[0] != '0';
  if (!is_word && is_long_code) return Value::numeral(text);
  if (!is_word && std::isfinite(number) && text == spell(number)) return number;
  return text;
}

Record RecordContext::fields_of(CellsView prediction, std::size_t first, std::size_t count) const {
  Record fields;
  for (std::size_t k = 0; k < count; ++k) {
    const bool is_named = outputs.size() == count && !outputs[k].empty();
    std::string name = is_named ? outputs[k] : concat("prediction", count > 1 ? concat(k + 1) : "");
    fields.add(std::move(name), value_of(prediction, first + k, k));
  }
  return fields;
}

void RecordContext::require_short(const std::string& text) const {
  if (text.size() <= limits.text_bytes) return;
  throw LimitError(concat(quote(text), " is longer than the limit, ",
                          spell_bytes(static_cast<double>(limits.text_bytes))));
}

const Value* given_field(const Value& record, std::string_view name) {
  const Value* value = record.is_record() ? record.record().find(name) : nullptr;
  return value != nullptr && !value->is_null() ? value : nullptr;
}

Record input_field(std::string_view name, std::string_view type, bool is_required) {
  return {{"name", name}, {"type", type}, {"required", is_required}};
}

}  // namespace bary::io
