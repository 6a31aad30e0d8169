// Records of names and values: what JSON can say, as a host passes it to a model and gets it back.
//
//     const Record record{{"town", "Oslo"}, {"size", 52.5}, {"floor", nullptr}};
//     json_of(record) == R"({"town":"Oslo","size":52.5,"floor":null})"
#pragma once

#include <concepts>
#include <cstdint>
#include <variant>

#include <bary/sdk/error.hpp>
#include <bary/sdk/text.hpp>

namespace bary {

class Value;
struct Field;

// Its fields keep their order.
class Record {
 public:
  Record();
  Record(std::initializer_list<Field> fields);

  void add(std::string name, Value value);
  void append(Record others);

  // Null if there is no such field.
  const Value* find(std::string_view name) const;
  // Throws InputError if there is none.
  const Value& operator[](std::string_view name) const;

  std::size_t size() const;
  const Field* begin() const;
  const Field* end() const;
  Field* begin();
  Field* end();

 private:
  std::vector<Field> fields_;
};

class Value {
 public:
  using List = std::vector<Value>;

  // Null, which is an unknown value. So is NaN.
  Value(std::nullptr_t = nullptr);
  Value(bool truth);
  Value(double number);
  template <std::integral Whole>
  Value(Whole number) : Value(numeral(std::to_string(number))) {}
  Value(std::string text);
  Value(std::string_view text);
  Value(const char* text);
  Value(List items);
  Value(Record record);
  // A number that keeps its JSON spelling, since it may be a label such as 345.10, or a code of 19 digits.
  static Value numeral(std::string_view spelling);

  bool is_null() const { return std::holds_alternative<std::monostate>(held_); }
  bool is_truth() const { return std::holds_alternative<bool>(held_); }
  bool is_number() const { return std::holds_alternative<Number>(held_); }
  bool is_text() const { return std::holds_alternative<std::string>(held_); }
  bool is_list() const { return std::holds_alternative<List>(held_); }
  bool is_record() const { return std::holds_alternative<Record>(held_); }

  // Each throws InputError if the value is of another kind. The message calls it `what`.
  bool truth(std::string_view what = "the value") const;
  double number(std::string_view what = "the value") const;
  // A whole number from 0 to `most`.
  std::size_t count(std::string_view what, std::size_t most) const;
  const std::string& text(std::string_view what = "the value") const;
  const List& list(std::string_view what = "the value") const;
  const Record& record(std::string_view what = "the value") const;

  // As the cell of a file: empty for null, and JSON for a list or a record.
  std::string cell() const;

 private:
  struct Number {
    double value;
    std::string spelling;  // empty for the shortest
  };

  template <class Kind>
  const Kind& as(std::string_view what, std::string_view kind) const;

  std::variant<std::monostate, bool, Number, std::string, List, Record> held_;
};

struct Field {
  std::string name;
  Value value;
};

// The input is sound, but larger than a stated limit.
class LimitError : public InputError {
 public:
  using InputError::InputError;
};

inline constexpr std::size_t kDeepestJson = 32;

// Also takes NaN and Infinity, which Python writes. Throws InputError.
Value parse_json(std::string_view text, std::size_t most_values = SIZE_MAX);

// On one line. Numbers are in their shortest exact form, and null unless they are finite. Control codes are
// escaped, and bytes that are no UTF-8 are replaced.
std::string json_of(const Value& value);
void append_json(const Value& value, std::string& json);

}  // namespace bary
