#include <atomic>
#include <map>

#include <bary/io/columns/cursor.hpp>
#include <bary/io/columns/names.hpp>
#include <bary/io/columns/plain_features.hpp>
#include <bary/io/columns/spelling.hpp>
#include <bary/io/text/unicode.hpp>
#include <bary/sdk/missing.hpp>
#include <bary/sdk/records.hpp>

namespace bary::io {
namespace {

// Failing the word itself, it finds the category that a spreadsheet would have turned into the word, as it
// turns true into TRUE and 02134 into 2134.
class Categories {
 public:
  explicit Categories(const Column& column)
      : known_(column.categories),
        is_version_one_(column.spelling == Spelling::by_value),
        written_(known_, Spelling::written),
        caseless_(known_, Spelling::caseless) {
    for (std::size_t k = 0; k < known_.size(); ++k) {
      const double number = to_number(known_[k]);
      // A double would merge long codes.
      const bool is_exact = std::abs(number) < 1e15 || (std::isfinite(number) && known_[k] == spell(number));
      if (is_exact && !by_value_.emplace(number, k).second) spelling_matters_ = true;
    }
  }

  std::optional<std::size_t> find(const std::string& word, double number) const {
    if (is_version_one_) return find_as_version_one(std::isnan(number) ? word : spell(number));
    if (const auto found = exactly(word)) return found;
    if (const auto found = written_.find(word)) return found;
    if (!std::isnan(number) && by_value_.contains(number) && !spelling_matters_) return by_value_.at(number);
    if (const auto found = caseless_.find(word)) return found;
    if (word.size() == 1 && (word[0] | 0x20) >= 'a' && (word[0] | 0x20) <= 'z')
      return written_.find(std::string(1, static_cast<char>(word[0] ^ 0x20)));
    return sdk::is_missing(word) ? written_.find("") : std::nullopt;
  }

 private:
  std::optional<std::size_t> exactly(const std::string& word) const {
    const auto same = std::ranges::lower_bound(known_, word);
    return same != known_.end() && *same == word ? std::optional(same - known_.begin()) : std::nullopt;
  }

  // Such a schema has the apostrophes that are now taken off, and knows no other spelling but another case.
  std::optional<std::size_t> find_as_version_one(const std::string& word) const {
    if (const auto found = exactly(sdk::is_missing(word) ? "" : word)) return found;
    if (const auto found = exactly("'" + word); found && sdk::needs_apostrophe(word)) return found;
    const auto alike = std::ranges::find_if(known_, [&, folded = caseless(word)](const std::string& known) {
      return known.size() == word.size() && caseless(known) == folded;
    });
    return alike != known_.end() ? std::optional(alike - known_.begin()) : std::nullopt;
  }

  const std::vector<std::string>& known_;
  bool is_version_one_;
  Vocabulary written_;
  Vocabulary caseless_;
  std::map<double, std::size_t> by_value_;
  bool spelling_matters_ = false;
};

struct PlainColumns {
  PlainColumns(const Table& table, std::span<const Located> located, const Schema& schema)
      : table(table), codes(schema.missing), unknown(located.size()) {
    for (std::size_t k = 0; k < located.size(); ++k) {
      columns.push_back(located[k].column);
      positions.push_back(located[k].position);
      if (!columns[k]->categories.empty()) categories.emplace(k, *columns[k]);
      width += columns[k]->width();
    }
  }

  const Table& table;
  std::vector<const Column*> columns;
  std::vector<std::size_t> positions;
  MissingCodes codes;
  std::map<std::size_t, Categories> categories;
  std::size_t width = 0;
  std::vector<std::atomic<std::size_t>> unknown;  // cells, by column

  // Of a cell in the k-th column of numbers that is no plain one; nothing if it is missing. A truth value
  // comes as a word from a file and as 1 or 0 from a data frame, so either stands for the other.
  std::optional<double> number_of(const std::string& word, double x, std::size_t k, std::size_t i) const {
    if (codes.has(x) || codes.has(word) || sdk::is_missing(word)) return std::nullopt;
    if (columns[k]->largest <= 1 && is_among(word, "true false")) return is_among(word, "true") ? 1 : 0;
    throw not_a_number(table.place(i), table.title(positions[k]), word, ", or the line in --skip-lines");
  }

  std::optional<std::size_t> category_of(const std::string& word, double x, std::size_t k) const {
    const Categories& known = categories.at(k);
    if (codes.has(x) || codes.has(word)) return known.find("", kNaN);
    const auto found = known.find(word, x);
    const bool may_be_truth = x == 0 || x == 1;
    return !found && may_be_truth ? known.find(x == 1 ? "true" : "false", kNaN) : found;
  }

  // put(feature, value) for each column of the row i, at which the cursor stands.
  template <class Put>
  void encode_row(RowCursor& row, std::size_t i, Put put) {
    std::size_t next = 0;
    for (std::size_t k = 0; k < columns.size(); ++k) {
      const std::size_t first = std::exchange(next, next + columns[k]->width());
      const double x = row.number(positions[k]);
      if (!columns[k]->categories.empty()) {
        const auto category = category_of(row.text(positions[k]), x, k);
        if (category) put(first + *category, 1);
        if (!category) ++unknown[k];
      } else if (std::isfinite(x) && !codes.has(x)) {
        put(first, x);
      } else {
        const auto number = number_of(row.text(positions[k]), x, k, i);
        put(first, number.value_or(columns[k]->fill));
        if (!number) ++unknown[k];
      }
    }
  }

  template <class T>
  Rows dense() {
    Matrix<T> features(table.size(), width);
    for_each_row(table, [&](RowCursor& row, std::size_t i) {
      encode_row(row, i, [&](std::size_t j, double x) { features(i, j) = static_cast<T>(x); });
    });
    return features;
  }

  Rows sparse() {
    SparseMatrix features(width);
    RowCursor row(table);
    for (std::size_t i = 0; i < table.size(); ++i) {
      row.move_to(i);
      encode_row(row, i, [&](std::size_t j, double x) {
        if (x != 0) features.add(j, x);
      });
      features.end_row();
    }
    return features;
  }

  // Adjacent columns of finite numbers need no copy.
  template <class T>
  std::optional<Rows> in_place() const {
    const auto* all = std::get_if<View<const T>>(&table.numbers.storage());
    if (all == nullptr || !codes.numbers().empty() || 2 * positions.size() < all->columns)
      return std::nullopt;
    for (std::size_t k = 0; k < positions.size(); ++k) {
      if (positions[k] != positions[0] + k || !columns[k]->categories.empty()) return std::nullopt;
    }
    const View<const T> view = all->slice_columns(positions[0], positions.size());
    std::atomic<bool> finite = true;
    parallel_pieces(view.rows, 4096, [&](std::size_t first, std::size_t count) {
      unsigned others = 0;
      for (std::size_t i = first; i < first + count; ++i) {
        for (const T x : view.row(i)) others |= !std::isfinite(x);
      }
      if (others != 0) finite = false;
    });
    return finite ? std::optional(Rows(view, std::make_shared<const Rows>(table.numbers))) : std::nullopt;
  }

  // Of the columns of numbers, or of the others.
  void report(bool of_numbers, std::string_view outcome, const Monitor& monitor) const {
    constexpr std::size_t kListed = 5;
    std::vector<std::string> list;
    for (std::size_t k = 0; k < columns.size() && list.size() <= kListed; ++k) {
      if (unknown[k] == 0 || columns[k]->categories.empty() != of_numbers) continue;
      list.push_back(list.size() < kListed ? concat(unknown[k].load(), " in ", table.title(positions[k]))
                                           : "and more");
    }
    if (!list.empty()) monitor.note(concat(table.source, ": ", outcome, ": ", join(list, ", ")));
  }
};

}  // namespace

Rows plain_features(const Table& table, std::span<const Located> columns, const Schema& schema,
                    const Monitor& monitor) {
  PlainColumns plain(table, columns, schema);
  const bool single = std::holds_alternative<View<const float>>(table.numbers.storage());
  if (auto rows = single ? plain.in_place<float>() : plain.in_place<double>()) return *rows;
  // The indicators of thousands of categories would take far more memory than the table.
  constexpr std::size_t kWidestDense = 1024;
  const bool mostly_zeros =
      plain.width > std::max(kWidestDense, 25 * columns.size()) || !columns.front().column->is_plain();
  Rows features = table.numbers.sparse() || mostly_zeros ? plain.sparse()
                  : single                               ? plain.dense<float>()
                                                         : plain.dense<double>();
  plain.report(true, "missing values are imputed with the training mean", monitor);
  plain.report(false, "unknown categories count as none of the known", monitor);
  return features;
}

}  // namespace bary::io
