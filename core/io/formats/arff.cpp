// Weka's ARFF: declared attributes, then rows that are dense (a, b, c) or sparse ({0 a, 2 c}).
#include <map>
#include <set>

#include <bary/io/columns/weights.hpp>
#include <bary/io/formats/formats.hpp>
#include <bary/sdk/missing.hpp>
#include <bary/sdk/random.hpp>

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

  // Up to a brace. Commas separate the values, and if they are to, so do `blanks`.
  std::vector<Value> list(bool blanks) {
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
  std::string name;
  Declared type = Declared::number;
  std::set<std::string> allowed{};
  std::string omitted = "0";  // what a sparse row means by leaving it out

  static Attribute parse(Scanner& line) {
    Attribute attribute{line.word()};
    if (line.take('{')) {
      // Weka also splits at blanks, and other programs leave the likes of `light rain` without quotes.
      Scanner by_blanks = line;
      const auto words = by_blanks.list(true);
      const auto phrases = line.list(false);
      line.expect('}');
      attribute.type = Declared::nominal;
      attribute.omitted = words.empty() ? "" : (phrases.size() > 1 ? phrases : words).front().text;
      for (const Value& value : words) attribute.allowed.insert(value.text);
      for (const Value& value : phrases) attribute.allowed.insert(value.text);
      return attribute;
    }
    const std::string type = lower_case(line.word());
    if (type == "numeric" || type == "real" || type == "integer") return attribute;
    if (type == "string") return {attribute.name, Declared::text, {}, ""};
    if (type == "date") return {attribute.name, Declared::date, {}, ""};
    throw InputError(
        concat("the attribute ", quote(attribute.name), " has the type ", quote(type),
               ", not numeric, string, date or a list of values in braces",
               type == "relational" ? "; flatten it first" : "; a name with spaces needs quotes"));
  }

  // A missing value is "".
  std::string checked(Value value) const {
    if (value.missing()) return "";
    if (type == Declared::number && std::isnan(to_number(value.text))) {
      if (sdk::is_missing(value.text)) return "";
      throw InputError(concat("the attribute ", quote(name), " is numeric, but ", quote(value.text),
                              " is not a finite number; correct it, or write ? if it is unknown"));
    }
    if (type == Declared::nominal && !allowed.contains(value.text)) {
      throw InputError(
          concat(quote(value.text), " is not among the declared values of the attribute ", quote(name)));
    }
    return std::move(value.text);
  }

  // 0 and 1 are their own indicator, which keeps sparse rows sparse.
  Declared declared() const { return allowed == std::set<std::string>{"0", "1"} ? Declared::number : type; }
};

struct Instance {
  std::vector<std::pair<std::size_t, std::string>> cells;  // by rising column; the others are "0"
  bool sparse = false;
  double weight = 1;
};

class Header {
 public:
  const std::vector<Attribute>& attributes() const { return attributes_; }
  bool complete() const { return complete_; }

  // MEKA says in the relation's name, as -C 2 or -C -6, that the first 2 or the last 6 are the labels.
  std::vector<std::size_t> labels() const {
    const auto words = split(relation_, " :'\"");
    const auto flag = std::ranges::find(words, "-C");
    const double count = words.end() - flag > 1 ? to_number(flag[1]) : kNaN;
    if (!(std::abs(count) < static_cast<double>(attributes_.size()))) return {};
    const auto size = static_cast<std::size_t>(std::abs(count));
    return indices(size, count > 0 ? 0 : attributes_.size() - size);
  }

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
    } else if (keyword == "@relation") {
      relation_ = line.value("").text;
    } else {
      throw InputError(concat("expected @relation, @attribute or @data, not ", quote(spelled)));
    }
  }

  Instance row(Scanner line) const {
    Instance row = line.take('{') ? sparse_row(line) : dense_row(line);
    if (line.take('{')) {
      const std::string word = line.word();
      row.weight = to_number(word);
      if (!is_weight(row.weight)) throw InputError(not_a_weight(word));
      line.expect('}');
    }
    line.expect_end();
    return row;
  }

 private:
  Instance dense_row(Scanner& line) const {
    const std::size_t width = attributes_.size();
    const Scanner start = line;
    std::vector<Value> values = line.list(false);
    if (values.size() < width) {
      line = start;
      values = line.list(true);
    }
    if (values.size() == width + 1 && values.back().text.empty()) values.pop_back();
    if (values.size() != width) {
      throw InputError(concat("this row has ", values.size(), " values for ", width, " attributes"));
    }
    Instance row;
    for (std::size_t j = 0; j < width; ++j)
      row.cells.emplace_back(j, attributes_[j].checked(std::move(values[j])));
    return row;
  }

  Instance sparse_row(Scanner& line) const {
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

  std::string relation_;
  std::vector<Attribute> attributes_;
  std::vector<std::size_t> never_zero_;  // attributes, even where a sparse row omits them
  bool complete_ = false;
};

bool looks_like_arff(const Clues& clues) {
  std::string_view text = trim(clues.start);
  while (text.starts_with('%')) text = trim(text.substr(std::min(text.find('\n'), text.size())));
  const std::string keyword =
      lower_case(text.substr(0, std::min<std::size_t>(text.find_first_of(" \t\n"), 11)));
  return keyword == "@relation" || keyword == "@attribute";
}

// The header goes on from the pieces before.
Table parse_arff(OpenFile& file, const std::shared_ptr<Header>& header) {
  const Source source = file.text->source();
  const auto kept = std::make_shared<const std::string>(file.text->take());
  Table table{.source = source.name, .format = Format::arff, .keeps_faults = file.options.keeps_faults};
  SparseMatrix numbers;
  std::vector<std::string_view> records;
  bool sparse = false;
  for_each_line(*kept, [&](std::string_view record, std::size_t number) {
    Scanner line(record);
    if (line.done()) return;
    try {
      if (!header->complete()) return header->read(line);
      const Instance row = header->row(line);
      for (const auto& [j, cell] : row.cells) {
        if (const double x = to_number(cell); x != 0) numbers.add(j, x);
      }
      sparse = sparse || row.sparse;
      table.weights.push_back(row.weight);
    } catch (const InputError& fault) {
      if (!header->complete()) throw source.error(number, fault.what());
      table.reject(records.size(), source.error(number, fault.what()));
      table.weights.push_back(1);
      record = record.substr(0, 0);
    }
    if (records.size() % 1024 == 0)
      file.monitor.progress("reading", record.data() - kept->data(), kept->size());
    numbers.end_row();
    records.push_back(record);
    table.lines.push_back(source.lines_before + number);
  });
  file.monitor.progress("reading", 1, 1);
  if (!header->complete() && file.text->is_last()) throw source.error("this ARFF file has no @data line");
  if (std::ranges::count(table.weights, 1) == std::ssize(table.weights)) table.weights.clear();

  for (const Attribute& attribute : header->attributes()) {
    table.names.push_back(attribute.name);
    table.declared.push_back(attribute.declared());
  }
  table.default_targets = header->labels();
  numbers.columns = table.names.size();
  table.numbers = std::move(numbers);
  if (!sparse) table.numbers = table.dense();
  table.spellings = [kept, header, records = std::move(records)](std::size_t row,
                                                                 std::vector<std::string>& cells) {
    cells.assign(header->attributes().size(), records[row].empty() ? "" : "0");
    if (records[row].empty()) return;  // it was rejected
    for (auto& [j, cell] : header->row(Scanner(records[row])).cells) cells[j] = std::move(cell);
  };
  return table;
}

TableParser open_arff(OpenFile& file) {
  return [&file, header = std::make_shared<Header>()] { return parse_arff(file, header); };
}

}  // namespace

const FormatEntry kArff{.format = Format::arff,
                        .name = "arff",
                        .extensions = ".arff",
                        .recognises = looks_like_arff,
                        .open = open_arff};

}  // namespace bary::io
