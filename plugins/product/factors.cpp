#include "factors.hpp"

#include <bary/sdk/bytes.hpp>
#include <bary/sdk/structure.hpp>

namespace bary::product {
namespace {

constexpr std::size_t kShapeSize = 3;

// The position of a name, or else of a number from 1.
std::optional<std::size_t> find_column(std::string_view word, CellsView names, std::size_t width) {
  for (const bool exactly : {true, false}) {
    for (std::size_t j = 0; j < names.size(); ++j) {
      if (exactly ? names.text(j) == word : lower_case(names.text(j)) == lower_case(word)) return j;
    }
  }
  const double number = parse_number(word);
  if (!(number >= 1 && number <= static_cast<double>(width) && number == std::floor(number))) return {};
  return static_cast<std::size_t>(number) - 1;
}

std::vector<std::size_t> select_columns(std::string_view list, CellsView names, std::size_t width) {
  std::vector<std::size_t> columns;
  for (const auto item : split(list, "+")) {
    const std::size_t dots = find_column(item, names, width) ? std::string_view::npos : item.find("..");
    const auto first = find_column(item.substr(0, dots), names, width);
    const auto last =
        dots == std::string_view::npos ? first : find_column(item.substr(dots + 2), names, width);
    if (!first || !last || *first > *last) {
      throw InputError(concat("'", item, "' is not among the targets, of which there ",
                              width == 1 ? "is " : "are ", width,
                              "; name the columns of every space in --target"));
    }
    for (std::size_t j = *first; j <= *last; ++j) columns.push_back(j);
  }
  return columns;
}

void read_weights(const sdk::Settings& settings, std::vector<Factor>& factors) {
  const auto words = split(settings.text("weights"), ",");
  if (words.size() != factors.size())
    throw InputError(concat("there are ", words.size(), " weights for ", factors.size(), " spaces"));
  for (std::size_t k = 0; k < words.size(); ++k) {
    factors[k].weight = parse_number(words[k]);
    if (!(factors[k].weight > 0)) throw InputError(concat("a weight must be above 0, not '", words[k], "'"));
  }
}

}  // namespace

Cells Factor::take(CellsView cells) const {
  Cells own;
  for (std::size_t k = 0; k < columns.size() && cells.size() > 0; ++k) {
    const double number = cells.numbers()[columns[k]];
    cells.has_text() ? own.add(cells.text(columns[k]), number) : own.add(number);
  }
  return own;
}

std::vector<Factor> open_factors(const sdk::Settings& settings) {
  constexpr auto kNone = std::string_view::npos;
  std::vector<Factor> factors;
  const auto taken = [&](const std::string& role) {
    return std::any_of(factors.begin(), factors.end(),
                       [&](const Factor& other) { return other.role == role; });
  };
  for (const auto item : split(settings.text("spaces"), ",")) {
    const std::size_t colon = item.find(':');
    const std::size_t equals = item.substr(0, colon).find('=');
    const auto name = trim(item.substr(0, colon).substr(equals == kNone ? 0 : equals + 1));
    std::string role(equals == kNone ? name : trim(item.substr(0, equals)));
    for (int copy = 2; equals == kNone && taken(role); ++copy) role = concat(name, copy);
    if (role.empty() || role.find('.') != kNone || taken(role))
      throw InputError(
          concat("'", item, "' needs a role of its own, with no dot, as in wind=circle:direction"));
    sdk::Instance space = sdk::Instance::open(settings, name, role.c_str(), false);
    if (space.traits().form != Form::table || sdk::has_parts(space))
      throw InputError(concat("the outputs of the space '", name, "' are not columns of a table"));
    factors.push_back(
        {role, std::move(space), std::string(colon == kNone ? "" : trim(item.substr(colon + 1)))});
  }
  if (factors.empty())
    throw InputError("name the spaces to join, as in spaces=circle:direction,vector:speed");
  if (settings.has("weights")) read_weights(settings, factors);
  return factors;
}

void assign_columns(std::vector<Factor>& factors, CellsView names, std::size_t width) {
  const auto title = [&](std::size_t j) {
    return concat("the target column ", j < names.size() ? "'" + names.text(j) + "'" : concat(j + 1));
  };
  std::vector<bool> taken(width);
  std::vector<Factor*> open;
  for (Factor& factor : factors) {
    factor.columns = factor.blame([&] { return select_columns(factor.wanted, names, width); });
    if (factor.columns.empty()) open.push_back(&factor);
    for (const std::size_t j : factor.columns) {
      if (taken[j]) throw InputError(concat(title(j), " is given twice in the option spaces"));
      taken[j] = true;
    }
  }
  std::size_t next = 0;
  for (std::size_t j = 0; j < width; ++j) {
    if (taken[j]) continue;
    if (open.empty()) throw InputError(concat(title(j), " has no space; add it to one in the option spaces"));
    open[std::min(next++, open.size() - 1)]->columns.push_back(j);
  }
  if (next < open.size()) {
    throw InputError(
        concat("no target column is left for ", open[next]->role, "; name those of every space in --target"));
  }
}

Array join_pieces(std::span<const Array> pieces) {
  std::vector<double> numbers;
  for (const Array& piece : pieces) {
    const Shape shape = piece.shape();
    for (const std::size_t length : {shape.rows, shape.columns, shape.channels}) numbers.push_back(length);
    numbers.insert(numbers.end(), piece.begin(), piece.end());
  }
  return numbers;
}

std::vector<Array> pieces_of(ArrayView output) {
  std::vector<Array> pieces;
  for (const double* at = output.begin(); at < output.end(); at += kShapeSize + pieces.back().size()) {
    const auto left = static_cast<double>(output.end() - at) - kShapeSize;
    ByteReader::require(left >= 0 &&
                        std::all_of(at, at + kShapeSize, [](double n) { return n >= 0 && n < 0x1p20; }) &&
                        at[0] * at[1] * at[2] <= left);
    const auto length = [at](int axis) { return static_cast<std::size_t>(at[axis]); };
    pieces.emplace_back(ArrayView(at + kShapeSize, {length(0), length(1), length(2)}));
  }
  return pieces;
}

double weighted_loss(std::span<const Factor> factors, std::span<const Array> z, std::span<const Array> y) {
  double sum = 0;
  for (std::size_t k = 0; k < factors.size(); ++k)
    sum += factors[k].weight * factors[k].space.losses(z.subspan(k, 1), y.subspan(k, 1))[0];
  return sum;
}

Decoded join_decoded(std::span<const Factor> factors, std::vector<Decoded> own) {
  Decoded whole;
  std::vector<Array> pieces;
  for (std::size_t k = 0; k < factors.size(); ++k) {
    pieces.push_back(std::move(own[k].output));
    whole.objective += factors[k].weight * own[k].objective;
    whole.verdict = weaker(whole.verdict, own[k].verdict);
  }
  whole.output = join_pieces(pieces);
  return whole;
}

}  // namespace bary::product
