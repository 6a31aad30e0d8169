#include <bary/io/columns/names.hpp>
#include <bary/io/formats/header.hpp>
#include <bary/io/formats/totals.hpp>

namespace bary::io {
namespace {

constexpr std::string_view kSumWords =
    "total totals subtotal sum summe gesamt gesamtergebnis totale totaal somme suma razem Итого 合計 合计 "
    "総計";
constexpr std::string_view kMeanWords = "average avg avg. mean mittelwert durchschnitt moyenne promedio";

// How many of a row's numbers there are, and for how many is_sum(column) holds.
template <class IsSum>
std::pair<std::size_t, std::size_t> count_matches(std::span<const double> row, IsSum is_sum) {
  std::size_t numbers = 0;
  std::size_t matches = 0;
  for (std::size_t j = 0; j < row.size(); ++j) {
    numbers += std::isnan(row[j]) ? 0 : 1;
    matches += is_sum(j) ? 1 : 0;
  }
  return {numbers, matches};
}

bool is_near(double shown, double exact) { return std::abs(shown - exact) < 1e-3 * std::abs(exact); }

}  // namespace

bool Totals::may_begin(std::string_view first_word) {
  return is_among(first_word, kSumWords) || is_among(first_word, kMeanWords) ||
         is_among(first_word, "grand all");
}

std::optional<Totals::Label> Totals::label_of(const Record& record) {
  const std::string& first =
      *std::ranges::find_if(record, [](const std::string& cell) { return !cell.empty(); });
  auto words = split(first, " :");
  if (words.size() > 1 && is_among(words[0], "grand")) words.erase(words.begin());
  if (words.empty() || !may_begin(words[0])) return std::nullopt;
  return Label{.text = first,
               .is_mean = is_among(words[0], kMeanWords),
               .is_plain = words.size() == 1 && is_among(words[0], kSumWords),
               .is_alone = std::ranges::count_if(record, may_be_name) == 1};
}

void Totals::add(std::span<const double> row) {
  sums_.resize(row.size());
  terms_.resize(row.size());
  for (std::size_t j = 0; j < row.size(); ++j) {
    const bool counts = !std::isnan(row[j]) && row[j] != 0;
    sums_[j] += counts ? row[j] : 0;
    terms_[j] += counts ? 1 : 0;
  }
  ++rows_;
}

Totals::Finding Totals::judge(const Label& label, std::span<const double> row, std::size_t line, bool last) {
  if (categories_.contains(label.text)) return Finding::row;
  if (rows_ == 0 && !label.is_mean) {
    leading_.assign(row.begin(), row.end());
    leading_line_ = line;
  }
  sums_.resize(row.size());
  before_.resize(row.size());
  const auto [numbers, matches] = count_matches(row, [&](std::size_t j) {
    if (label.is_mean) return is_near(row[j], sums_[j] / static_cast<double>(rows_));
    return is_near(row[j], sums_[j]) || is_near(row[j], sums_[j] - before_[j]);
  });
  // One column may match by chance, which only a plain total at the very end makes up for. Any row may be
  // near the mean.
  const bool ends_table = last && label.is_plain && rows_ > 1;
  const bool adds_up = label.is_mean ? last && numbers > 1 && matches == numbers : 2 * matches > numbers;
  if ((adds_up && label.is_alone && rows_ > 2) || (ends_table && matches > 0)) {
    before_ = sums_;
    return Finding::summary;
  }
  categories_.insert(label.text);
  return ends_table ? Finding::doubtful : Finding::row;
}

bool Totals::adds_up_all(std::span<const double> row) const {
  constexpr std::size_t kNoCoincidence = 4;
  if (rows_ < kNoCoincidence) return false;
  const auto [numbers, matches] = count_matches(
      row, [&](std::size_t j) { return terms_[j] >= kNoCoincidence && is_near(row[j], sums_[j]); });
  return numbers > 1 && matches == numbers;
}

std::optional<std::size_t> Totals::leading_total() const {
  const auto [numbers, matches] =
      count_matches(leading_, [&](std::size_t j) { return is_near(leading_[j], sums_[j] - leading_[j]); });
  return rows_ > 3 && 2 * matches > numbers ? std::optional(leading_line_) : std::nullopt;
}

}  // namespace bary::io
