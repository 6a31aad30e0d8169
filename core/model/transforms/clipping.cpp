// Brings wild cells back to the edge of their column. One such cell would set the column's scale, and flatten
// the slope of all the others. Every other value stays as it is, and so does one whose target is
// extreme too.
#include <bary/data/fence.hpp>
#include <bary/model/archive.hpp>
#include <bary/model/transforms/entrywise.hpp>
#include <bary/sdk/random.hpp>

namespace bary {

template <class A>
void serialize(A& archive, Fence& fence, unsigned /*version*/) {
  archive(fence.low, fence.high, fence.least, fence.most);
}

namespace {

// Many distinct far values among few rows are a part of the data.
Fence::Rule rule_for(std::size_t rows) {
  return {.gap = 4, .most_wild = std::clamp<std::size_t>(rows / 500, 5, 16)};
}

struct Clipping final : Transform {
  std::string_view kind() const override { return "clipping"; }
  void save(Writer& archive) const override { archive.write(fences); }
  Rows apply(const Rows& rows) const override {
    if (rows.width() < fences.size()) require_width(rows, fences.size());
    return entrywise(rows, true, [own = std::span(fences)](std::size_t j, double x) {
      return j < own.size() ? own[j].tamed(x) : x;
    });
  }

  std::vector<Fence> fences;  // of each plain column
};

// The stored values of each column that is `wanted`.
std::vector<std::vector<double>> values_by_column(const Rows& rows, std::span<const std::size_t> chosen,
                                                  const std::vector<bool>& wanted) {
  std::vector<std::vector<double>> columns(rows.width());
  if (std::ranges::count(wanted, true) == 0) return columns;
  for (const std::size_t i : chosen) {
    rows.for_each(i, [&](std::size_t j, double x) {
      if (wanted[j]) columns[j].push_back(x);
    });
  }
  return columns;
}

void warn_of(const TransformTask& task, std::size_t column, double wild, double tamed, std::size_t others) {
  std::string place = concat("feature ", column + 1);
  for (std::size_t i = 0; i < task.rows.size() && task.locate; ++i) {
    if (task.rows.at(i, column) != wild) continue;
    place = task.locate(i);
    break;
  }
  task.monitor.warn(concat(place, ": the input ", spell(wild),
                           " lies far beyond the rest of its column, so it counts as ", tamed,
                           others > 0 ? concat(", and ", others, " more columns have such cells") : "",
                           "; --missing makes a code unknown, and --keep-outliers takes all as they are"));
}

// Most of the column's wild cells go with targets that stand out.
bool is_real(const TransformTask& task, std::size_t column, const Fence& fence) {
  int balance = 0;
  for (std::size_t i = 0; i < task.rows.size() && task.stands_out; ++i) {
    if (fence.is_wild(task.rows.at(i, column))) balance += task.stands_out(i) ? 1 : -1;
  }
  return balance > 0;
}

// A sample clears most columns. The others are judged on all the rows at hand.
SharedTransform fit_clipping(const TransformTask& task) {
  constexpr std::size_t kSampleRows = 2000;
  const Rows rows = plain_columns(task.rows, task.blocks);
  if (rows.width() > budget::kWidestMoments / 16 || rows.width() == 0 || rows.size() == 0) return nullptr;
  const ColumnMoments moments = task.moments();
  const auto clipping = std::make_shared<Clipping>();
  clipping->fences.resize(rows.width());
  std::vector<bool> suspect(rows.width(), true);
  for (const auto& chosen : {Random(0).subset(rows.size(), kSampleRows), indices(rows.size())}) {
    auto columns = values_by_column(rows, chosen, suspect);
    parallel_for(columns.size(), [&](std::size_t j) {
      clipping->fences[j] = Fence::of(std::move(columns[j]), rule_for(rows.size()));
    });
    for (std::size_t j = 0; j < rows.width(); ++j) {
      Fence& fence = clipping->fences[j];
      if (moments.lows[j] >= fence.low) fence.low = -kInfinity;
      if (moments.highs[j] <= fence.high) fence.high = kInfinity;
      suspect[j] = std::isfinite(fence.low) || std::isfinite(fence.high);
    }
  }
  for (std::size_t j = 0; j < rows.width(); ++j) {
    suspect[j] = suspect[j] && !is_real(task, j, clipping->fences[j]);
    if (!suspect[j]) clipping->fences[j] = {};
  }
  if (std::ranges::count(suspect, true) == 0) return nullptr;
  const std::size_t column = std::ranges::find(suspect, true) - suspect.begin();
  const Fence& fence = clipping->fences[column];
  const double wild = std::isfinite(fence.low) ? moments.lows[column] : moments.highs[column];
  warn_of(task, column, wild, fence.tamed(wild), std::ranges::count(suspect, true) - 1);
  return clipping;
}

SharedTransform load_clipping(Reader& archive) {
  const auto clipping = std::make_shared<Clipping>();
  archive(clipping->fences);
  return clipping;
}

}  // namespace

extern const TransformKind kClippingKind{"clipping", Phase::cleaning, fit_clipping, load_clipping};

}  // namespace bary
