#include <algorithm>

#include <bary/io/source.hpp>
#include <bary/io/value.hpp>

namespace bary {

Record::Record() = default;
Record::Record(std::initializer_list<Field> fields) : fields_(fields) {}

void Record::add(std::string name, Value value) { fields_.push_back({std::move(name), std::move(value)}); }

void Record::append(Record others) {
  if (fields_.empty()) return fields_.swap(others.fields_);
  std::ranges::move(others.fields_, std::back_inserter(fields_));
}

const Value* Record::find(std::string_view name) const {
  const auto found = std::ranges::find(fields_, name, &Field::name);
  return found == fields_.end() ? nullptr : &found->value;
}

const Value& Record::operator[](std::string_view name) const {
  const Value* found = find(name);
  if (found == nullptr) throw InputError("the record lacks " + io::quote(name));
  return *found;
}

std::size_t Record::size() const { return fields_.size(); }
const Field* Record::begin() const { return fields_.data(); }
const Field* Record::end() const { return fields_.data() + size(); }
Field* Record::begin() { return fields_.data(); }
Field* Record::end() { return fields_.data() + size(); }

Value::Value(std::nullptr_t) {}
Value::Value(bool truth) : held_(truth) {}
Value::Value(double number) {
  if (!std::isnan(number)) held_ = Number{number, ""};
}
Value::Value(std::string text) : held_(std::move(text)) {}
Value::Value(std::string_view text) : held_(std::string(text)) {}
Value::Value(const char* text) : held_(std::string(text)) {}
Value::Value(List items) : held_(std::move(items)) {}
Value::Value(Record record) : held_(std::move(record)) {}

Value Value::numeral(std::string_view spelling) {
  Value value;
  if (spelling.ends_with("NaN")) return value;
  const double number = io::to_number(spelling);
  const double infinite = spelling.starts_with('-') ? -kInfinity : kInfinity;
  value.held_ = Number{std::isnan(number) ? infinite : number, std::string(spelling)};
  return value;
}

template <class Kind>
const Kind& Value::as(std::string_view what, std::string_view kind) const {
  if (const auto* held = std::get_if<Kind>(&held_)) return *held;
  constexpr std::array kKinds{"null", "true or false", "a number", "a string", "a list", "an object"};
  throw InputError(concat(what, " must be ", kind, ", not ", kKinds.at(held_.index())));
}

bool Value::truth(std::string_view what) const { return as<bool>(what, "true or false"); }
double Value::number(std::string_view what) const { return as<Number>(what, "a number").value; }
const std::string& Value::text(std::string_view what) const { return as<std::string>(what, "a string"); }
const Value::List& Value::list(std::string_view what) const { return as<List>(what, "a list"); }
const Record& Value::record(std::string_view what) const { return as<Record>(what, "an object"); }

std::size_t Value::count(std::string_view what, std::size_t most) const {
  const double given = number(what);
  if (given >= 0 && given <= static_cast<double>(most) && given == std::floor(given))
    return static_cast<std::size_t>(given);
  throw InputError(concat(what, " must be a whole number from 0 to ", most, ", not ", given));
}

std::string Value::cell() const {
  if (is_null()) return "";
  if (is_text()) return text();
  const auto* number = std::get_if<Number>(&held_);
  if (number == nullptr) return json_of(*this);
  return number->spelling.empty() ? spell(number->value) : number->spelling;
}

}  // namespace bary
