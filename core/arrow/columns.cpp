#include "columns.hpp"

#include <arrow/array.h>
#include <arrow/compute/cast.h>
#include <arrow/extension_type.h>
#include <arrow/scalar.h>
#include <arrow/table.h>
#include <arrow/util/key_value_metadata.h>

#include <bary/io/text/base64.hpp>
#include <bary/io/value.hpp>

namespace bary::io {
namespace {

using Chunks = std::shared_ptr<arrow::ChunkedArray>;

Chunks cast(const Chunks& values, const std::shared_ptr<arrow::DataType>& type) {
  return value_in(arrow::compute::Cast(values, arrow::compute::CastOptions::Unsafe(type))).chunked_array();
}

std::vector<double> numbers_of(const Chunks& values) {
  std::vector<double> numbers;
  numbers.reserve(values->length());
  const Chunks doubles = cast(values, arrow::float64());
  for (const auto& chunk : doubles->chunks()) {
    for (const auto number : static_cast<const arrow::DoubleArray&>(*chunk))
      numbers.push_back(number.value_or(kNaN));
  }
  // As CSV would have it: the float nearest to 0.1 is 0.1, which may be a label or a code for a gap.
  for (double& number : numbers) {
    if (values->type()->id() != arrow::Type::FLOAT || !std::isfinite(number)) continue;
    std::array<char, 32> text{};
    number =
        to_number({text.data(), std::to_chars(text.begin(), text.end(), static_cast<float>(number)).ptr});
  }
  return numbers;
}

// spell(bytes) of each string that is not null.
template <class Spell>
std::vector<std::string> spelled(const Chunks& strings, Spell spell) {
  std::vector<std::string> texts;
  texts.reserve(strings->length());
  for (const auto& chunk : strings->chunks()) {
    for (const auto bytes : static_cast<const arrow::LargeBinaryArray&>(*chunk))
      texts.push_back(bytes ? spell(*bytes) : "");
  }
  return texts;
}

// A time with a zone is spelled by its own clock, with the offset.
std::vector<std::string> texts_of(const Chunks& values) {
  return spelled(cast(values, arrow::large_utf8()), [](std::string_view text) {
    if (text.find('\0') != std::string_view::npos) throw InputError(quote(text) + " has a zero byte");
    return std::string(trim(text));
  });
}

// As pandas spells them in CSV.
std::vector<std::string> truths_of(const Chunks& values) {
  std::vector<std::string> texts;
  for (const double truth : numbers_of(values))
    texts.emplace_back(std::isnan(truth) ? "" : truth == 1 ? "True" : "False");
  return texts;
}

std::vector<double> seconds_of(const Chunks& values) {
  constexpr std::array kPerSecond{1.0, 1e3, 1e6, 1e9};  // by arrow::TimeUnit
  const double per_second = kPerSecond.at(static_cast<const arrow::DurationType&>(*values->type()).unit());
  std::vector<double> seconds = numbers_of(cast(values, arrow::int64()));
  for (double& count : seconds) count /= per_second;
  return seconds;
}

// pandas stores a period as its number since 1970, and its frequency beside the column.
std::vector<std::string> periods_of(const std::string& name, const Chunks& ordinals,
                                    const std::string& details) {
  const std::string frequency = parse_json(details).record()["freq"].text();
  if (frequency == "D") return texts_of(cast(cast(ordinals, arrow::int32()), arrow::date32()));
  if (frequency != "M") {
    throw InputError(concat("column ", quote(name), " holds periods of ", quote(frequency),
                            "; save them as dates, by .dt.to_timestamp()"));
  }
  std::vector<std::string> months;
  for (const double ordinal : numbers_of(ordinals)) {
    const double years = std::floor(ordinal / 12);
    const double month = ordinal - 12 * years + 1;
    months.push_back(std::isnan(ordinal) ? "" : concat(1970 + years, month < 10 ? "-0" : "-", month));
  }
  return months;
}

// Of any other type, the cells of which are no inputs that bary knows.
std::vector<std::string> descriptions_of(const Chunks& values) {
  std::vector<std::string> texts;
  for (const auto& chunk : values->chunks()) {
    for (std::int64_t i = 0; i < chunk->length(); ++i)
      texts.push_back(chunk->IsNull(i) ? "" : value_in(chunk->GetScalar(i))->ToString());
  }
  return texts;
}

// visit(the items of a row's list, or null)
template <class Visit>
void for_each_list(const Chunks& lists, Visit visit) {
  for (const auto& chunk : lists->chunks()) {
    for (std::int64_t i = 0; i < chunk->length(); ++i) {
      const auto list = std::static_pointer_cast<arrow::BaseListScalar>(value_in(chunk->GetScalar(i)));
      visit(list->is_valid ? std::make_shared<arrow::ChunkedArray>(list->value) : nullptr);
    }
  }
}

// As JSON, which sets of labels and bags are read from.
std::vector<std::string> lists_of(const Chunks& lists, bool of_numbers) {
  std::vector<std::string> texts;
  for_each_list(lists, [&](const Chunks& list) {
    std::string& text = texts.emplace_back();
    if (!list) return;
    Value::List items;
    for (const std::string& item : texts_of(list)) {
      if (!item.empty()) items.push_back(of_numbers ? Value::numeral(item) : Value(item));
    }
    text = json_of(items);
  });
  return texts;
}

class ColumnConverter {
 public:
  explicit ColumnConverter(VectorLengths& lengths) : lengths_(lengths) {}

  std::vector<TypedColumn> columns;

  void add(const std::string& name, const Chunks& values) {
    const arrow::DataType& type = *values->type();
    const arrow::Type::type id = type.id();
    if (id == arrow::Type::EXTENSION) {
      add_extension(name, values, static_cast<const arrow::ExtensionType&>(type));
    } else if (id == arrow::Type::DICTIONARY) {
      add(name, cast(values, static_cast<const arrow::DictionaryType&>(type).value_type()));
      if (columns.back().type == Declared::text) columns.back().type = Declared::nominal;
    } else if (id == arrow::Type::STRUCT) {
      const std::vector<Chunks> fields = value_in(values->Flatten());
      for (int k = 0; k < type.num_fields(); ++k) add(concat(name, ".", type.field(k)->name()), fields[k]);
    } else if (arrow::is_list(id) && !arrow::is_nested(type.field(0)->type()->id())) {
      add_lists(name, values, type.field(0)->type()->id());
    } else if (id == arrow::Type::NA && lengths_.contains(name)) {
      add_lists(name, cast(values, arrow::list(arrow::float64())), arrow::Type::DOUBLE);
    } else if (arrow::is_integer(id) || arrow::is_floating(id)) {
      add_numbers(name, values);
    } else if (id == arrow::Type::DURATION) {
      columns.push_back({name, Declared::number, seconds_of(values)});
    } else {
      add_texts(name, values);
    }
  }

 private:
  void add_extension(const std::string& name, const Chunks& values, const arrow::ExtensionType& type) {
    arrow::ArrayVector storage;
    for (const auto& chunk : values->chunks())
      storage.push_back(static_cast<const arrow::ExtensionArray&>(*chunk).storage());
    add(name, std::make_shared<arrow::ChunkedArray>(storage, type.storage_type()));
  }

  void add_numbers(const std::string& name, const Chunks& values) {
    TypedColumn column{name, Declared::number, numbers_of(values)};
    const auto is_long = [](double number) { return std::abs(number) >= kLongestExact; };
    if (arrow::is_integer(values->type()->id()) && std::ranges::any_of(column.numbers, is_long))
      column = {name, Declared::number, {}, texts_of(values)};
    columns.push_back(std::move(column));
  }

  void add_texts(const std::string& name, const Chunks& values) {
    const arrow::Type::type id = values->type()->id();
    const auto add_as = [&](Declared type, std::vector<std::string> texts) {
      columns.push_back({name, type, {}, std::move(texts)});
    };
    const auto as_url = [](std::string_view bytes) { return "data:;base64," + to_base64(bytes); };
    if (id == arrow::Type::BOOL) return add_as(Declared::nominal, truths_of(values));
    if (arrow::is_decimal(id)) return add_as(Declared::number, texts_of(values));
    if (arrow::is_temporal(id)) return add_as(Declared::date, texts_of(values));
    if (arrow::is_string(id) || id == arrow::Type::STRING_VIEW)
      return add_as(Declared::text, texts_of(values));
    if (arrow::is_binary(id) || id == arrow::Type::BINARY_VIEW || id == arrow::Type::FIXED_SIZE_BINARY)
      return add_as(Declared::text, spelled(cast(values, arrow::large_binary()), as_url));
    add_as(Declared::nothing, descriptions_of(values));
  }

  void add_lists(const std::string& name, const Chunks& lists, arrow::Type::type item) {
    if (!arrow::is_floating(item) && !lengths_.contains(name))
      return columns.push_back({name, Declared::text, {}, lists_of(lists, arrow::is_integer(item))});
    std::vector<std::vector<double>> rows;
    for_each_list(
        lists, [&](const Chunks& list) { rows.push_back(list ? numbers_of(list) : std::vector<double>()); });
    std::size_t& length = lengths_[name];
    for (const std::vector<double>& row : rows) {
      if (length == 0) length = row.size();
      if (row.empty() || row.size() == length) continue;
      throw InputError(concat("column ", quote(name), " has lists of ", length, " and of ", row.size(),
                              " numbers; as features they need one length"));
    }
    for (std::size_t k = 0; k < length; ++k) {
      columns.push_back({concat(name, ".", k + 1), Declared::number});
      for (const std::vector<double>& row : rows)
        columns.back().numbers.push_back(row.empty() ? kNaN : row[k]);
    }
  }

  VectorLengths& lengths_;
};

std::vector<std::string> pandas_index_of(const arrow::Schema& schema) {
  std::vector<std::string> names;
  if (!schema.metadata() || !schema.metadata()->Contains("pandas")) return names;
  const Value pandas = parse_json(value_in(schema.metadata()->Get("pandas")));
  for (const Value& column : pandas.record()["index_columns"].list()) {
    if (column.is_text()) names.push_back(column.text());  // a plain range has no column
  }
  return names;
}

}  // namespace

VectorLengths lengths_among(const std::vector<std::string>& names) {
  VectorLengths lengths;
  for (const std::string& name : names) {
    const std::string stem = name.substr(0, name.rfind('.'));
    const std::size_t so_far = lengths.contains(stem) ? lengths[stem] : 0;
    if (name == concat(stem, ".", so_far + 1)) lengths[stem] = so_far + 1;
  }
  for (const std::string& name : names) lengths.erase(name);  // pandas names the copies of x as x.1, x.2
  return lengths;
}

std::vector<TypedColumn> columns_of(const arrow::Table& table, VectorLengths& lengths) {
  const std::vector<std::string> index = pandas_index_of(*table.schema());
  ColumnConverter converter(lengths);
  for (const bool of_index : {true, false}) {
    for (int j = 0; j < table.num_columns(); ++j) {
      const std::string& name = table.field(j)->name();
      if ((std::ranges::count(index, name) > 0) != of_index) continue;
      const std::string heading = name.starts_with("__index_level_") ? "" : name;
      const auto& notes = table.field(j)->metadata();
      if (notes && notes->Get("ARROW:extension:name").ValueOr("") == "pandas.period") {
        const std::string details = value_in(notes->Get("ARROW:extension:metadata"));
        converter.columns.push_back(
            {heading, Declared::date, {}, periods_of(name, table.column(j), details)});
      } else {
        converter.add(heading, table.column(j));
      }
    }
  }
  return std::move(converter.columns);
}

}  // namespace bary::io
