#include <rapidjson/error/en.h>
#include <rapidjson/memorystream.h>
#include <rapidjson/reader.h>
#include <utf8proc.h>

#include <bary/io/value.hpp>

namespace bary {
namespace {

// Makes a Value of the parser's events. It stops at a limit before the memory is taken.
// NOLINTBEGIN(readability-identifier-naming): the names are RapidJSON's
class ValueBuilder : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, ValueBuilder> {
 public:
  using Size = rapidjson::SizeType;

  explicit ValueBuilder(std::size_t most_values) : most_values_(most_values) {}

  bool Null() { return add(nullptr); }
  bool Bool(bool truth) { return add(truth); }
  bool RawNumber(const char* text, Size length, bool /*copy*/) { return add(Value::numeral({text, length})); }
  bool String(const char* text, Size length, bool /*copy*/) { return add(std::string(text, length)); }
  bool Key(const char* text, Size length, bool /*copy*/) {
    open_.back().key.assign(text, length);
    return true;
  }
  bool StartObject() { return open(true); }
  bool StartArray() { return open(false); }
  bool EndObject(Size /*count*/) { return close(std::move(open_.back().fields)); }
  bool EndArray(Size /*count*/) { return close(std::move(open_.back().items)); }

  Value whole;

 private:
  struct Open {
    bool is_record;
    Record fields{};
    std::string key{};
    Value::List items{};
  };

  bool open(bool is_record) {
    if (open_.size() == kDeepestJson)
      throw InputError(concat("the JSON is nested deeper than the limit, ", kDeepestJson));
    open_.push_back({is_record});
    return true;
  }
  bool close(Value value) {
    open_.pop_back();
    return add(std::move(value));
  }
  bool add(Value value) {
    if (++values_ > most_values_)
      throw LimitError(concat("the JSON has more values than the limit, ", most_values_));
    if (open_.empty()) {
      whole = std::move(value);
    } else if (Open& parent = open_.back(); parent.is_record) {
      parent.fields.add(std::move(parent.key), std::move(value));
    } else {
      parent.items.push_back(std::move(value));
    }
    return true;
  }

  std::size_t most_values_;
  std::size_t values_ = 0;
  std::vector<Open> open_;
};
// NOLINTEND(readability-identifier-naming)

// DEL and the controls of C1 are escaped too, since a terminal would obey them.
void append_string(std::string_view text, std::string& json) {
  constexpr std::string_view kHex = "0123456789abcdef";
  constexpr std::string_view kNamed = "\"\\\n\r\t";
  json += '"';
  while (!text.empty()) {
    utf8proc_int32_t code = static_cast<unsigned char>(text[0]);
    const auto* bytes = reinterpret_cast<const utf8proc_uint8_t*>(text.data());
    const auto length = code < 0x80 ? 1 : utf8proc_iterate(bytes, std::ssize(text), &code);
    if (length < 0) {
      json += "\ufffd";
    } else if (code >= 0xa0 || (code >= ' ' && code < 0x7f && code != '"' && code != '\\')) {
      json += text.substr(0, length);
    } else if (const std::size_t named = kNamed.find(static_cast<char>(code)); named != kNamed.npos) {
      json += {'\\', "\"\\nrt"[named]};
    } else {
      json += concat("\\u00", kHex[code / 16], kHex[code % 16]);
    }
    text.remove_prefix(length < 0 ? 1 : length);
  }
  json += '"';
}

}  // namespace

Value parse_json(std::string_view text, std::size_t most_values) {
  constexpr unsigned kFlags = rapidjson::kParseValidateEncodingFlag | rapidjson::kParseNanAndInfFlag |
                              rapidjson::kParseNumbersAsStringsFlag;
  if (text.starts_with("\ufeff")) text.remove_prefix(3);
  rapidjson::MemoryStream stream(text.data(), text.size());
  ValueBuilder builder(most_values);
  rapidjson::ParseResult result = rapidjson::Reader().Parse<kFlags>(stream, builder);
  // To the parser, a zero byte is the end.
  if (!result.IsError() && stream.Tell() < text.size())
    result.Set(rapidjson::kParseErrorDocumentRootNotSingular, stream.Tell());
  if (!result.IsError()) return std::move(builder.whole);
  std::string cause = lower_case(rapidjson::GetParseError_En(result.Code()));
  cause.pop_back();  // its full stop
  throw InputError(concat("this is not JSON: ", cause, ", at byte ", result.Offset() + 1));
}

void append_json(const Value& value, std::string& json) {
  if (value.is_text()) {
    append_string(value.text(), json);
  } else if (value.is_truth()) {
    json += value.truth() ? "true" : "false";
  } else if (value.is_list()) {
    json += '[';
    for (const Value& item : value.list()) {
      if (&item != value.list().data()) json += ',';
      append_json(item, json);
    }
    json += ']';
  } else if (value.is_record()) {
    json += '{';
    for (const Field& field : value.record()) {
      if (&field != value.record().begin()) json += ',';
      append_string(field.name, json);
      json += ':';
      append_json(field.value, json);
    }
    json += '}';
  } else {
    json += value.is_number() && std::isfinite(value.number()) ? value.cell() : "null";
  }
}

std::string json_of(const Value& value) {
  std::string json;
  append_json(value, json);
  return json;
}

}  // namespace bary
