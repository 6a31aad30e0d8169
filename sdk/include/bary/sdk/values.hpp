// What passes between a host and a space: arrays (outputs) and cells (what files hold).
// Each has an owner and a view; a view is valid while its owner is unchanged.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <bary/plugin.h>
#include <bary/sdk/error.hpp>
#include <bary/sdk/text.hpp>

namespace bary {

struct Shape {
  std::size_t rows = 1;
  std::size_t columns = 1;
  std::size_t channels = 1;

  std::size_t size() const { return rows * columns * channels; }
  std::size_t index(std::size_t row, std::size_t column, std::size_t channel = 0) const {
    return (row * columns + column) * channels + channel;
  }
  std::string text() const { return concat(rows, "x", columns, channels == 1 ? "" : concat("x", channels)); }
  bool operator==(const Shape&) const = default;
};

class ArrayView {
 public:
  ArrayView() = default;
  ArrayView(const bary_array& raw) : raw_(raw) {}
  ArrayView(const double* numbers, Shape shape)
      : raw_{{shape.rows, shape.columns, shape.channels}, numbers} {}

  Shape shape() const { return {raw_.shape.rows, raw_.shape.columns, raw_.shape.channels}; }
  std::size_t size() const { return shape().size(); }
  const double* data() const { return raw_.numbers; }
  const double* begin() const { return data(); }
  const double* end() const { return data() + size(); }
  std::span<const double> span() const { return {data(), size()}; }
  double operator[](std::size_t i) const { return data()[i]; }
  const bary_array& raw() const { return raw_; }

 private:
  bary_array raw_{};
};

class Array {
 public:
  Array() = default;
  // One row.
  Array(std::vector<double> numbers) : shape_{1, numbers.size()}, numbers_(std::move(numbers)) {}
  Array(std::initializer_list<double> numbers) : Array(std::vector<double>(numbers)) {}
  explicit Array(ArrayView view) : shape_(view.shape()), numbers_(view.begin(), view.end()) {}

  static Array filled(Shape shape, double value = 0) {
    Array array(std::vector<double>(shape.size(), value));
    array.shape_ = shape;
    return array;
  }

  Shape shape() const { return shape_; }
  std::size_t size() const { return numbers_.size(); }
  double* data() { return numbers_.data(); }
  const double* data() const { return numbers_.data(); }
  double* begin() { return data(); }
  double* end() { return data() + size(); }
  const double* begin() const { return data(); }
  const double* end() const { return data() + size(); }
  double& operator[](std::size_t i) { return numbers_[i]; }
  double operator[](std::size_t i) const { return numbers_[i]; }
  operator ArrayView() const { return {data(), shape_}; }
  bool operator==(const Array&) const = default;

 private:
  Shape shape_{0, 0};
  std::vector<double> numbers_;
};

class CellsView {
 public:
  CellsView() = default;
  CellsView(const bary_cells& raw) : raw_(raw) {}
  explicit CellsView(ArrayView numbers) : raw_{numbers.raw(), nullptr, nullptr} {}

  // NaN where a cell is not a number.
  ArrayView numbers() const { return raw_.array; }
  Shape shape() const { return numbers().shape(); }
  std::size_t size() const { return numbers().size(); }
  bool has_text() const { return raw_.starts != nullptr; }

  // As the file spelled it; a missing number is "".
  std::string text(std::size_t i) const {
    if (has_text()) return raw_.text + raw_.starts[i];
    return std::isnan(numbers()[i]) ? "" : spell(numbers()[i]);
  }

  // Throws unless the cell is a finite number.
  double number(std::size_t i) const {
    if (std::isfinite(numbers()[i])) return numbers()[i];
    throw InputError(text(i).empty() ? "a target is empty" : concat("'", text(i), "' is not a number"));
  }

  // Throws unless there are `count` cells, which hold `what`.
  void expect(std::size_t count, std::string_view what) const {
    if (size() == count) return;
    throw InputError(concat("expected ", what, " in ", count, count == 1 ? " column" : " columns",
                            ", but the target has ", size()));
  }

  const bary_cells& raw() const { return raw_; }

 private:
  bary_cells raw_{};
};

// Grows as one row, until it is reshaped.
class Cells {
 public:
  Cells() = default;
  Cells(std::initializer_list<std::string_view> texts) {
    for (const auto text : texts) add(text);
  }
  explicit Cells(ArrayView numbers) : shape_(numbers.shape()), numbers_(numbers.begin(), numbers.end()) {}
  explicit Cells(CellsView view) : Cells(view.numbers()) {
    for (std::size_t i = 0; view.has_text() && i < view.size(); ++i) add_spelling(view.text(i));
  }

  void add(std::string_view text) { add(text, parse_number(text)); }
  void add(double number) {
    if (!starts_.empty()) add_spelling(std::isnan(number) ? "" : spell(number));
    add_number(number);
  }
  void add(std::string_view text, double number) {
    while (starts_.size() < numbers_.size()) add_spelling(CellsView(numbers()).text(starts_.size()));
    add_spelling(text);
    add_number(number);
  }

  void reshape(Shape shape) {
    if (shape.size() != size()) throw Error(concat(size(), " cells cannot take the shape ", shape.text()));
    shape_ = shape;
  }

  Shape shape() const { return shape_; }
  std::size_t size() const { return numbers_.size(); }
  ArrayView numbers() const { return {numbers_.data(), shape_}; }
  std::string text(std::size_t i) const { return CellsView(*this).text(i); }
  operator CellsView() const {
    if (starts_.empty()) return CellsView(numbers());
    return bary_cells{numbers().raw(), text_.data(), starts_.data()};
  }
  // Cells that are no number are equal if they are spelled alike.
  bool operator==(const Cells& other) const {
    const auto same = [](double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); };
    return shape_ == other.shape_ && text_ == other.text_ &&
           std::equal(numbers_.begin(), numbers_.end(), other.numbers_.begin(), same);
  }

 private:
  void add_number(double number) {
    numbers_.push_back(number);
    shape_ = {1, numbers_.size()};
  }
  void add_spelling(std::string_view text) {
    starts_.push_back(text_.size());
    text_.append(text).push_back('\0');
  }

  Shape shape_{0, 0};
  std::vector<double> numbers_;
  std::string text_;
  std::vector<std::size_t> starts_;
};

enum class Verdict {
  exact = BARY_EXACT,
  converged = BARY_CONVERGED,
  iteration_limit = BARY_ITERATION_LIMIT,
  heuristic = BARY_HEURISTIC,
  fallback = BARY_FALLBACK,
  approximate = BARY_APPROXIMATE
};

inline std::string_view name_of(Verdict verdict) {
  constexpr std::array<std::string_view, 6> kNames{"exact",     "converged", "iteration limit",
                                                   "heuristic", "fallback",  "approximate"};
  return kNames.at(static_cast<std::size_t>(verdict));
}

// The verdict on a whole whose parts have these.
inline Verdict weaker(Verdict a, Verdict b) {
  const auto rank = [](Verdict verdict) {
    constexpr std::array kStrongestFirst{Verdict::exact,           Verdict::converged, Verdict::approximate,
                                         Verdict::iteration_limit, Verdict::heuristic, Verdict::fallback};
    return std::find(kStrongestFirst.begin(), kStrongestFirst.end(), verdict) - kStrongestFirst.begin();
  };
  return rank(a) < rank(b) ? b : a;
}

struct Decoded {
  Array output;
  double objective = 0;  // Σ αᵢ ℓ(output, yᵢ)
  Verdict verdict = Verdict::exact;
  std::vector<Decoded> runners_up{};  // in order, if the query wants more than one output
};

// Σ αᵢ [φ(yᵢ), 1, c′(yᵢ)], by its three pieces.
struct Folded {
  explicit Folded(std::span<const double> row)
      : phi(row.first(row.size() - 2)), mass(row[row.size() - 2]), offset(row.back()) {}

  std::span<const double> phi;
  double mass;
  double offset;
};

struct Layout {
  std::size_t width = 0;  // of φ
  bool exact = true;
  std::size_t group = 0;  // for the rest, see bary_layout
  bool gaps = false;
  double prior = 0;
  bool gridded = false;
  double loss_per_square = 1;

  std::size_t folded_width() const { return width + 2; }
};

enum class Form {
  table = BARY_TABLE,
  pictures = BARY_PICTURES,
  maps = BARY_MAPS,
  sequences = BARY_SEQUENCES,
  trees = BARY_TREES,
  queries = BARY_QUERIES,
  ratings = BARY_RATINGS
};
inline constexpr std::array<std::string_view, 7> kFormNames{"table", "pictures", "maps",   "sequences",
                                                            "trees", "queries",  "ratings"};
inline std::string_view name_of(Form form) { return kFormNames.at(static_cast<std::size_t>(form)); }

// See bary_traits.
struct Traits {
  const char* scale = nullptr;
  double decode_cost = 0;
  bool ragged = false;
  bool linear = false;
  Form form = Form::table;
  const char* learner = nullptr;
  bool one_part = false;
  bool exact_targets = false;
  const char* completion = nullptr;
  const char* headline = nullptr;
  const char* input_columns = nullptr;
  const char* target_columns = nullptr;
  std::size_t token_targets = 1;
  bool declines_slack = false;
};

// See bary_labels and bary_quantities.
enum class EvidenceSource { fold = BARY_FROM_FOLD, scores = BARY_FROM_SCORES, field = BARY_FROM_FIELD };
using Quantity = bary_quantity;

// See bary_spans.
struct Span {
  std::size_t first = 0;
  std::size_t end = 0;
  std::string type{};
  double probability = kNaN;
};

using Metrics = std::vector<std::pair<std::string, double>>;

// An input with its target, as a file would give them.
struct Sample {
  Cells input{};
  Cells target{};
};

}  // namespace bary
