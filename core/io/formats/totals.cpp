#include <bary/io/columns/names.hpp>
#include <bary/io/formats/totals.hpp>

namespace bary::io {
namespace {

constexpr std::string_view kSumWords = "total totals subtotal sum summe gesamt";
constexpr std::string_view kMeanWords = "average avg mean";

}  // namespace

bool Totals::may_begin(std::string_view first_word) {
  return is_among(first_word, kSumWords) || is_among(first_word, kMeanWords) || is_among(first_word, "grand");
}

std::string Totals::label_of(const Record& record) {
  const auto first = std::ranges::find_if(record, [](const std::string& cell) { return !cell.empty(); });
  if (first == record.end()) return "";
  auto words = split(*first, " :");
  if (words.size() == 2 && is_among(words[0], "grand")) words.erase(words.begin());
  return words.size() == 1 && (is_among(words[0], kSumWords) || is_among(words[0], kMeanWords)) ? *first : "";
}

void Totals::add(std::span<const double> row) {
  sums_.resize(std::max(sums_.size(), row.size()));
  for (std::size_t j = 0; j < row.size(); ++j) sums_[j] += std::isnan(row[j]) ? 0 : row[j];
  ++rows_;
}

Totals::Finding Totals::judge(const std::string& label, std::span<const double> row, bool last) {
  if (categories_.contains(label)) return Finding::row;
  sums_.resize(std::max(sums_.size(), row.size()));
  before_.resize(sums_.size());
  const bool is_mean = is_among(split(label, " :").back(), kMeanWords);
  std::size_t numbers = 0;
  std::size_t matches = 0;
  for (std::size_t j = 0; j < row.size() && rows_ > 1; ++j) {
    const auto is_near = [&](double x) { return std::abs(row[j] - x) < 1e-3 * std::abs(x); };
    numbers += std::isnan(row[j]) ? 0 : 1;
    const bool matched = is_mean ? is_near(sums_[j] / static_cast<double>(rows_))
                                 : is_near(sums_[j]) || is_near(sums_[j] - before_[j]);
    matches += matched ? 1 : 0;
  }
  // One column may match by chance, which only a total at the very end makes up for.
  const bool last_total = last && !is_mean && rows_ > 1;
  if ((rows_ > 2 && 2 * matches > numbers) || (last_total && matches > 0)) {
    before_ = sums_;
    return Finding::summary;
  }
  categories_.insert(label);
  return last_total ? Finding::doubtful : Finding::row;
}

}  // namespace bary::io
