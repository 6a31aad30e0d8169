#include <bary/algebra/machine.hpp>
#include <bary/io/columns/cursor.hpp>
#include <bary/io/columns/profile.hpp>
#include <bary/sdk/hashing.hpp>
#include <bary/sdk/missing.hpp>

namespace bary::io {
namespace {

using sdk::Decimal;

void extend(Profile::Extent& extent, double x, double weight) {
  extent.add({weight * x, {x, weight}, {-x, weight}, x == std::floor(x) ? 0U : 1U});
}

void count_value(Profile& profile, const std::string& text, std::size_t count) {
  Tally& values = profile.values;
  const std::size_t room =
      text.size() > Profile::kLongValue ? Profile::kMostLongValues : Profile::kMostValues;
  if (values.size() < room) {
    values[text] += count;
  } else if (const auto known = values.find(text); known != values.end()) {
    known->second += count;
  } else {
    profile.untold += count;
  }
}

// Whether a number cannot have been written as 1.234 is.
bool proves_point(double x) {
  const double size = std::abs(x);
  return size != std::floor(size) &&
         (size < 1 || size > 1000 || std::abs(std::remainder(1000 * size, 1)) > 1e-6);
}

// Follows one column down a run of rows.
class Profiler {
 public:
  Profiler(const Table& table, std::size_t position, Scrutiny scrutiny, const MissingCodes& codes)
      : table_(table), position_(position), scrutiny_(scrutiny), codes_(codes) {}

  void add(RowCursor& row, std::size_t i, double weight) {
    weight_ = weight;
    const double x = row.number(position_);
    const bool is_number = std::isfinite(x) && !codes_.has(x);
    if (is_number && scrutiny_ == Scrutiny::numbers) {
      add_number(x, x);
      profile.points += profile.points == 0 && proves_point(x) ? 1 : 0;
      return follow(x);
    }
    const std::string& text = row.text(position_);
    const bool coded = codes_.has(x) || codes_.has(text);
    if (!is_number || scrutiny_ == Scrutiny::values) count_value(profile, coded ? "" : text, 1);
    if (coded || (!is_number && sdk::is_missing(text))) {
      ++profile.missing;
    } else if (!is_number) {
      if (profile.words++ == 0) profile.first_word = {text, table_.place(i)};
      follow(static_cast<double>(sdk::hash_of(text) >> 12));
    } else {
      add_numeral(text, x, i);
    }
  }

  Profile profile;

 private:
  void add_number(double by_point, double by_comma) {
    ++profile.numbers;
    profile.mass += weight_;
    extend(profile.by_point, by_point, weight_);
    extend(profile.by_comma, by_comma, weight_);
    profile.hundreds += by_point >= 100 && by_comma < 1000 && by_point == std::floor(by_point) ? 1 : 0;
  }

  void add_numeral(const std::string& text, double x, std::size_t i) {
    const bool is_parsed = !table_.spellings || table_.type(position_) == Declared::number;
    const sdk::Numeral numeral(is_parsed ? "" : text);
    if (numeral.is_ambiguous()) {
      add_number(numeral.under(Decimal::point), numeral.under(Decimal::comma));
      if (profile.first_ambiguous.text.empty()) profile.first_ambiguous = {text, table_.place(i)};
    } else {
      add_number(x, x);
    }
    profile.points += numeral.proven() == Decimal::point ? 1 : 0;
    profile.commas += numeral.proven() == Decimal::comma ? 1 : 0;
    follow(x);
  }

  void follow(double value) {
    const double before = std::exchange(last_, value);
    if (std::isnan(before)) return;
    ++profile.pairs;
    profile.changes += value != before ? 1 : 0;
    profile.rises += value > before ? 1 : 0;
    profile.steps += value == before + 1 ? 1 : 0;
  }

  const Table& table_;
  std::size_t position_;
  Scrutiny scrutiny_;
  const MissingCodes& codes_;
  double last_ = kNaN;
  double weight_ = 1;  // of the present row
};

}  // namespace

void Profile::Peak::add(const Peak& other) {
  next = std::max({next, other.next, value == other.value ? next : std::min(value, other.value)});
  if (other.value < value) return;
  mass = other.mass + (other.value == value ? mass : 0);
  value = other.value;
}

void Profile::Extent::add(const Extent& other) {
  sum += other.sum;
  top.add(other.top);
  bottom.add(other.bottom);
  fractions += other.fractions;
}

void Profile::add(const Profile& later) {
  if (words == 0) first_word = later.first_word;
  if (first_ambiguous.text.empty()) first_ambiguous = later.first_ambiguous;
  for (const auto count : {&Profile::numbers, &Profile::words, &Profile::missing, &Profile::points,
                           &Profile::commas, &Profile::hundreds, &Profile::pairs, &Profile::changes,
                           &Profile::rises, &Profile::steps, &Profile::untold})
    this->*count += later.*count;
  mass += later.mass;
  by_point.add(later.by_point);
  by_comma.add(later.by_comma);
  for (const auto& [text, count] : later.values) count_value(*this, text, count);
}

void add_to_profiles(const Table& table, std::span<const std::size_t> positions,
                     std::span<const Scrutiny> scrutiny, const MissingCodes& codes,
                     std::span<Profile> profiles, RowWeights weights) {
  // Runs have one length and add up in order, so that the sums do not depend on the threads.
  constexpr std::size_t kRun = 8192;
  const std::size_t runs = (table.size() + kRun - 1) / kRun;
  for (std::size_t done = 0; done < runs; done += 2 * threads_in_use()) {
    std::vector<std::vector<Profiler>> profilers(std::min(2 * threads_in_use(), runs - done));
    parallel_for(profilers.size(), [&](std::size_t r) {
      profilers[r].reserve(positions.size());
      for (std::size_t k = 0; k < positions.size(); ++k)
        profilers[r].emplace_back(table, positions[k], scrutiny[k], codes);
      RowCursor row(table);
      for (std::size_t i = (done + r) * kRun; i < std::min((done + r + 1) * kRun, table.size()); ++i) {
        row.move_to(i);
        for (Profiler& profiler : profilers[r]) profiler.add(row, i, weight_of(weights, i));
      }
    });
    for (const auto& run : profilers) {
      for (std::size_t k = 0; k < run.size(); ++k) profiles[k].add(run[k].profile);
    }
  }
}

}  // namespace bary::io
