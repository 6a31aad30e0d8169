#include <atomic>
#include <map>
#include <mutex>

#include <bary/algebra/machine.hpp>
#include <bary/io/charset.hpp>
#include <bary/io/encoding.hpp>

#include "cursor.hpp"

namespace bary::io {
namespace {

using Unknown = std::map<std::size_t, std::size_t>;  // cells, by column

// Failing the word itself, the category that differs from it in case, as a spreadsheet turns true into TRUE.
std::optional<std::size_t> find_category(const std::vector<std::string>& categories,
                                         const std::string& word) {
  auto found = std::lower_bound(categories.begin(), categories.end(), word);
  if (found == categories.end() || *found != word) {
    found = std::ranges::find_if(categories, [&, folded = fold_case(word)](const std::string& known) {
      return known.size() == word.size() && fold_case(known) == folded;
    });
  }
  return found == categories.end() ? std::nullopt : std::optional<std::size_t>(found - categories.begin());
}

struct Encoder {
  const Table& table;
  std::span<const ColumnEncoding> encodings;
  std::span<const std::size_t> positions;

  std::size_t width() const {
    std::size_t sum = 0;
    for (const ColumnEncoding& encoding : encodings) sum += encoding.width();
    return sum;
  }

  // put(feature, value) for each column of the row i, at which the cursor stands.
  template <class Put>
  void encode_row(RowCursor& row, std::size_t i, Unknown& unknown, Put put) const {
    for (std::size_t k = 0, first = 0; k < encodings.size(); first += encodings[k++].width()) {
      const auto& categories = encodings[k].categories;
      const double x = row.number(positions[k]);
      if (categories.empty() && std::isfinite(x)) {
        put(first, x);
        continue;
      }
      const std::string word = row.text(positions[k]);
      if (categories.empty() && !word.empty())
        throw not_a_number(table.place(i), table.title(positions[k]), word,
                           "correct it, or leave the cell empty");
      const auto known = find_category(categories, word);
      put(first + known.value_or(0), known ? 1 : encodings[k].fill);
      if (!known) ++unknown[k];
    }
  }

  template <class T>
  Rows dense(Unknown& unknown) const {
    Matrix<T> features(table.size(), width());
    std::mutex mutex;
    parallel_pieces(table.size(), 4096, [&](std::size_t first, std::size_t count) {
      RowCursor row(table);
      Unknown own;
      for (std::size_t i = first; i < first + count; ++i) {
        row.move_to(i);
        encode_row(row, i, own, [&](std::size_t j, double x) { features(i, j) = static_cast<T>(x); });
      }
      const std::scoped_lock lock(mutex);
      for (const auto& [k, cells] : own) unknown[k] += cells;
    });
    return features;
  }

  Rows sparse(Unknown& unknown) const {
    SparseMatrix features(width());
    RowCursor row(table);
    for (std::size_t i = 0; i < table.size(); ++i) {
      row.move_to(i);
      encode_row(row, i, unknown, [&](std::size_t j, double x) {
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
    if (all == nullptr || 2 * positions.size() < all->columns) return std::nullopt;
    for (std::size_t k = 0; k < positions.size(); ++k) {
      if (positions[k] != positions[0] + k || !encodings[k].categories.empty()) return std::nullopt;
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

  void report(const Unknown& unknown, const Monitor& monitor) const {
    std::array<std::vector<std::string>, 2> affected;
    for (const auto& [k, count] : unknown) {
      auto& list = affected[encodings[k].categories.empty()];
      if (list.size() <= 5)
        list.push_back(list.size() < 5 ? concat(count, " in ", table.title(positions[k])) : "and more");
    }
    if (!affected[1].empty()) {
      monitor.note(concat(table.source,
                          ": missing values are imputed with the training mean: ", join(affected[1], ", ")));
    }
    if (!affected[0].empty()) {
      monitor.note(
          concat(table.source, ": unknown categories count as none of the known: ", join(affected[0], ", ")));
    }
  }
};

}  // namespace

Rows encode(const Table& table, std::span<const ColumnEncoding> encodings,
            std::span<const std::size_t> positions, const Monitor& monitor) {
  const Encoder encoder{table, encodings, positions};
  const bool single = std::holds_alternative<View<const float>>(table.numbers.storage());
  if (auto rows = single ? encoder.in_place<float>() : encoder.in_place<double>()) return *rows;
  Unknown unknown;
  Rows features = table.numbers.sparse() ? encoder.sparse(unknown)
                  : single               ? encoder.dense<float>(unknown)
                                         : encoder.dense<double>(unknown);
  encoder.report(unknown, monitor);
  return features;
}

}  // namespace bary::io
