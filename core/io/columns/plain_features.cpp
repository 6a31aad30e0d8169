#include <atomic>

#include <bary/io/columns/categories.hpp>
#include <bary/io/columns/cursor.hpp>
#include <bary/io/columns/names.hpp>
#include <bary/io/columns/plain_features.hpp>
#include <bary/sdk/missing.hpp>

namespace bary::io {
namespace {

struct PlainColumns {
  PlainColumns(const Table& table, std::span<const Located> located, const Schema& schema)
      : table(table), located(located), codes(schema.missing), unknown(located.size()) {
    columns.reserve(located.size());
    positions.reserve(located.size());
    for (std::size_t k = 0; k < located.size(); ++k) {
      columns.push_back(located[k].column);
      positions.push_back(located[k].position);
      width += columns[k]->width();
    }
  }

  const Table& table;
  std::span<const Located> located;
  std::vector<const Column*> columns;
  std::vector<std::size_t> positions;
  MissingCodes codes;
  std::size_t width = 0;
  std::vector<std::atomic<std::size_t>> unknown;  // cells, by column

  // Of a cell in the k-th column of numbers that is no plain one; nothing if it is missing. A truth value
  // comes as a word from a file and as 1 or 0 from a data frame, so either stands for the other.
  std::optional<double> number_of(const std::string& word, double x, std::size_t k, std::size_t i) const {
    if (codes.has(x) || codes.has(word) || sdk::is_missing(word)) return std::nullopt;
    if (columns[k]->largest <= 1 && is_among(word, "true false")) return is_among(word, "true") ? 1 : 0;
    if (table.of_records)
      throw InputError(
          concat(table.title(positions[k]), " holds numbers, but ", quote(word), " is not a finite one"));
    throw not_a_number(table.place(i), table.title(positions[k]), word, ", or the line in --skip-lines");
  }

  std::optional<std::size_t> category_of(const std::string& word, double x, std::size_t k) const {
    const Categories& known = *located[k].categories;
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
    if (!monitor.on_message) return;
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
