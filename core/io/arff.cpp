// Weka's ARFF: declared attributes, then rows that are dense (a, b, c) or sparse ({0 a, 2 c}).
#include <map>
#include <set>

#include "formats.hpp"

namespace bary::io {
namespace {

struct Value {
  std::string text;
  bool quoted = false;

  bool missing() const { return !quoted && (text == "?" || text.empty()); }
};

// The words of one line, up to any comment. Its errors do not know the line.
class Scanner {
 public:
  explicit Scanner(std::string_view line) : rest_(line) {}

  bool done() {
    rest_ = trim(rest_);
    return rest_.empty() || rest_.front() == '%';
  }
  bool at(char c) { return !done() && rest_.front() == c; }
  bool take(char c) {
    if (!at(c)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  // In quotes, or else up to one of `ends`.
  Value value(std::string_view ends) {
    if (at('\'') || at('"')) return {read_quoted(), true};
    const std::string_view text = rest_.substr(0, rest_.find_first_of(ends));
    rest_.remove_prefix(text.size());
    return {std::string(trim(text))};
  }
  std::string word() { return value(" \t,{}%").text; }

  // Up to a brace. If `several` are expected and there is no comma, blanks separate them.
  std::vector<Value> list(bool several) {
    const bool blanks = several && rest_.substr(0, rest_.find('%')).find(',') == std::string_view::npos;
    std::vector<Value> values;
    while (!done() && !at('{') && !at('}')) {
      if (values.size() > kMostColumns) throw InputError(too_many_columns());
      values.push_back(value(blanks ? " \t,{}%" : ",{}%"));
      if (take(',') && done()) values.emplace_back();
    }
    return values;
  }

  void expect(char c) {
    if (!take(c)) throw InputError(concat("expected '", c, "'", done() ? "" : " before " + quote(rest_)));
  }
  void expect_end() {
    if (!done()) throw InputError(concat("expected the end of the line before ", quote(rest_)));
  }

 private:
  std::string read_quoted() {
    std::string text;
    for (std::size_t k = 1; k < rest_.size(); ++k) {
      char c = rest_[k];
      const bool more = k + 1 < rest_.size();
      if (c == '\\' && more) {
        c = rest_[++k];
        c = c == 'n' ? '\n' : c == 't' ? '\t' : c == 'r' ? '\r' : c;
      } else if (c == rest_.front() && more && rest_[k + 1] == c) {
        ++k;
      } else if (c == rest_.front()) {
        rest_.remove_prefix(k + 1);
        return text;
      }
      text += c;
    }
    throw InputError("a quote opens here and is never closed");
  }

  std::string_view rest_;
};

struct Attribute {
  enum class Type { numeric, nominal, text };

  std::string name;
  Type type = Type::numeric;
  std::set<std::string> allowed{};
  std::string omitted = "0";  // what a sparse row means by leaving it out

  static Attribute parse(Scanner& line) {
    Attribute attribute{line.word()};
    if (line.take('{')) {
      const auto words = line.list(true);
      line.expect('}');
      attribute.type = Type::nominal;
      attribute.omitted = words.empty() ? "" : words.front().text;
      for (const Value& value : words) attribute.allowed.insert(value.text);
      return attribute;
    }
    const std::string type = lower_case(line.word());
    if (type == "numeric" || type == "real" || type == "integer") return attribute;
    if (type == "string" || type == "date") return {attribute.name, Type::text, {}, ""};
    throw InputError(
        concat("the attribute ", quote(attribute.name), " has the type ", quote(type),
               ", not numeric, string, date or a list of values in braces",
               type == "relational" ? "; flatten it first" : "; a name with spaces needs quotes"));
  }

  // A missing value is "".
  std::string checked(Value value) const {
    if (value.missing()) return "";
    if (type == Type::numeric && std::isnan(to_number(value.text))) {
      if (is_missing(value.text)) return "";
      throw InputError(concat("the attribute ", quote(name), " is numeric, but ", quote(value.text),
                              " is not a finite number; correct it, or write ? if it is unknown"));
    }
    if (type == Type::nominal && !allowed.contains(value.text)) {
      throw InputError(
          concat(quote(value.text), " is not among the declared values of the attribute ", quote(name)));
    }
    return std::move(value.text);
  }

  // Such a column would pass for a numeric one; with two values that does no harm.
  bool has_numeric_codes() const {
    return allowed.size() > 2 && std::none_of(allowed.begin(), allowed.end(),
                                              [](const auto& text) { return std::isnan(to_number(text)); });
  }
};

struct Row {
  std::vector<std::pair<std::size_t, std::string>> cells;  // by rising column; the others are "0"
  bool sparse = false;
  bool weighted = false;
};

class Header {
 public:
  const std::vector<Attribute>& attributes() const { return attributes_; }
  bool complete() const { return complete_; }

  void read(Scanner& line) {
    const std::string spelled = line.word();
    const std::string keyword = lower_case(spelled);
    if (keyword == "@attribute") {
      if (attributes_.size() == kMostColumns) throw InputError(too_many_columns());
      attributes_.push_back(Attribute::parse(line));
      if (attributes_.back().omitted != "0") never_zero_.push_back(attributes_.size() - 1);
    } else if (keyword == "@data") {
      if (attributes_.empty()) throw InputError("no @attribute comes before @data");
      line.expect_end();
      complete_ = true;
    } else if (keyword != "@relation") {
      throw InputError(concat("expected @relation, @attribute or @data, not ", quote(spelled)));
    }
  }

  Row row(Scanner line) const {
    Row row = line.take('{') ? sparse_row(line) : dense_row(line);
    if (line.take('{')) {
      row.weighted = to_number(line.word()) != 1;
      line.expect('}');
    }
    line.expect_end();
    return row;
  }

 private:
  Row dense_row(Scanner& line) const {
    const std::size_t width = attributes_.size();
    std::vector<Value> values = line.list(width > 1);
    if (values.size() == width + 1 && values.back().text.empty()) values.pop_back();
    if (values.size() != width) {
      throw InputError(concat("this row has ", values.size(), " values for ", width, " attributes"));
    }
    Row row;
    for (std::size_t j = 0; j < width; ++j)
      row.cells.emplace_back(j, attributes_[j].checked(std::move(values[j])));
    return row;
  }

  Row sparse_row(Scanner& line) const {
    std::map<std::size_t, std::string> cells;
    while (!line.done() && !line.at('}')) {
      const std::string word = line.word();
      const double index = to_number(word);
      if (!(index >= 0 && index < static_cast<double>(attributes_.size()) && index == std::floor(index))) {
        throw InputError(
            concat(quote(word), " is not an attribute's index, from 0 to ", attributes_.size() - 1));
      }
      const auto j = static_cast<std::size_t>(index);
      if (line.at(',') || line.at('}')) throw InputError(concat("the index ", j, " has no value"));
      if (!cells.emplace(j, attributes_[j].checked(line.value(",}%"))).second) {
        throw InputError(concat("the index ", j, " occurs twice"));
      }
      line.take(',');
    }
    line.expect('}');
    line.take(',');
    for (const std::size_t j : never_zero_) cells.emplace(j, attributes_[j].omitted);
    return {{cells.begin(), cells.end()}, true};
  }

  std::vector<Attribute> attributes_;
  std::vector<std::size_t> never_zero_;  // attributes, even where a sparse row omits them
  bool complete_ = false;
};

Matrix<double> dense(const Rows& rows) {
  Matrix<double> matrix(rows.size(), rows.width());
  for (std::size_t i = 0; i < rows.size(); ++i)
    rows.for_each(i, [&](std::size_t j, double x) { matrix(i, j) = x; });
  return matrix;
}

}  // namespace

bool looks_like_arff(std::string_view text) {
  for (text = trim(text); text.starts_with('%');)
    text = trim(text.substr(std::min(text.find('\n'), text.size())));
  const std::string keyword =
      lower_case(text.substr(0, std::min<std::size_t>(text.find_first_of(" \t\n"), 11)));
  return keyword == "@relation" || keyword == "@attribute";
}

std::size_t arff_header_length(std::string_view text) {
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t end = std::min(text.find('\n', at), text.size() - 1) + 1;
    if (lower_case(trim(text.substr(at, end - at)).substr(0, 5)) == "@data") return end;
    at = end;
  }
  return 0;
}

Table read_arff(const Source& source, std::string text, const Monitor& monitor) {
  const auto kept = std::make_shared<const std::string>(std::move(text));
  Table table{source.name, Format::arff};
  Header header;
  SparseMatrix numbers;
  std::vector<std::string_view> records;
  bool sparse = false;
  bool weighted = false;
  for_each_line(*kept, [&](std::string_view record, std::size_t number) {
    Scanner line(record);
    if (line.done()) return;
    try {
      if (!header.complete()) return header.read(line);
      const Row row = header.row(line);
      for (const auto& [j, cell] : row.cells) {
        if (const double x = to_number(cell); x != 0) numbers.add(j, x);
      }
      sparse = sparse || row.sparse;
      weighted = weighted || row.weighted;
    } catch (const InputError& fault) {
      throw source.error(number, fault.what());
    }
    if (records.size() % 1024 == 0) monitor.progress("reading", record.data() - kept->data(), kept->size());
    numbers.end_row();
    records.push_back(record);
    table.lines.push_back(number);
  });
  monitor.progress("reading", 1, 1);
  if (!header.complete()) throw source.error("this ARFF file has no @data line");
  if (weighted) monitor.warn(concat(source.name, ": the weights of the rows are ignored"));

  for (const Attribute& attribute : header.attributes()) {
    if (attribute.has_numeric_codes()) table.nominal.push_back(table.names.size());
    table.names.push_back(attribute.name);
  }
  numbers.columns = table.names.size();
  table.numbers = std::move(numbers);
  if (!sparse) table.numbers = dense(table.numbers);
  table.spellings = [kept, header = std::move(header), records = std::move(records)](
                        std::size_t row, std::vector<std::string>& cells) {
    cells.assign(header.attributes().size(), "0");
    for (auto& [j, cell] : header.row(Scanner(records[row])).cells) cells[j] = std::move(cell);
  };
  return table;
}

}  // namespace bary::io
