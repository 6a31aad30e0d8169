#include <map>
#include <set>
#include <unordered_map>

#include <bary/data/series.hpp>
#include <bary/data/timeline.hpp>
#include <bary/kernels/distances.hpp>
#include <bary/model/transforms/scaling.hpp>
#include <bary/sdk/random.hpp>
#include <bary/tuning/copies.hpp>
#include <bary/tuning/folds.hpp>
#include <bary/tuning/within.hpp>

namespace bary {
namespace {

// The factor of each column in a distance. One that only rises or only falls is what the file was sorted by,
// and gets 0.
std::vector<double> column_factors(const Rows& rows) {
  std::vector<double> factors = Scaling(ColumnMoments::of(rows, {})).factor;
  std::vector<double> last(rows.width(), kNaN);
  std::vector<unsigned> moves(rows.width());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    rows.for_each(i, [&](std::size_t j, double x) {
      moves[j] |= (x > last[j] ? 1U : 0U) | (x < last[j] ? 2U : 0U);
      last[j] = x;
    });
  }
  for (std::size_t j = 0; j < factors.size(); ++j) factors[j] *= moves[j] == 3;
  return factors;
}

// The first row of each run of equal outputs, and the end; one run unless the rows are sorted by output.
std::vector<std::size_t> sorted_runs(const std::vector<Array>& outputs) {
  std::vector<std::size_t> starts;
  std::set<std::string_view> distinct;
  std::string_view last;
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    const std::string_view bytes(reinterpret_cast<const char*>(outputs[i].data()),
                                 outputs[i].size() * sizeof(double));
    if (i == 0 || bytes != last) starts.push_back(i);
    distinct.insert(last = bytes);
  }
  if (starts.size() > 2 * distinct.size() || 2 * starts.size() > outputs.size()) starts = {0};
  starts.push_back(outputs.size());
  return starts;
}

// Each fold is a contiguous run of several blocks.
Folds contiguous_folds(const Problem& problem, std::size_t count) {
  constexpr std::size_t kBlocks = 3;
  Folds folds{.kind = "contiguous blocks", .of = {}, .is_contiguous = true};
  const auto starts = sorted_runs(problem.outputs);
  for (std::size_t run = 0; run + 1 < starts.size(); ++run) {
    const std::size_t length = starts[run + 1] - starts[run];
    for (std::size_t i = 0; i < length; ++i) {
      folds.block.push_back((i * kBlocks * count / length + kBlocks * run) % (kBlocks * count));
      folds.of.push_back(folds.block.back() / kBlocks);
    }
  }
  return folds;
}

// With the oldest examples, there are count + 1 periods of about one size.
Folds forward_folds(const Dataset& data, std::size_t count) {
  if (!data.groups.empty())
    throw UsageError(
        "--split forward holds out periods, and cannot also keep groups together; leave out one of them");
  Folds folds{.kind = "periods", .of = ages_of(data), .block = indices(data.size()), .is_forward = true};
  for (std::size_t& fold : folds.of) fold = fold * (count + 1) / data.size();
  return folds;
}

// Each key becomes the first position that has it.
void name_by_first(std::vector<std::size_t>& keys) {
  std::unordered_map<std::size_t, std::size_t> firsts;
  for (std::size_t i = 0; i < keys.size(); ++i) keys[i] = firsts.emplace(keys[i], i).first->second;
}

// Each group in turn, shuffled, joins the smallest fold.
std::vector<std::size_t> by_group(const std::vector<std::size_t>& groups, std::size_t count, Random random) {
  std::map<std::size_t, std::vector<std::size_t>> members;
  for (std::size_t i = 0; i < groups.size(); ++i) members[groups[i]].push_back(i);
  std::vector<std::vector<std::size_t>> order;
  order.reserve(members.size());
  for (auto& group : members) order.push_back(std::move(group.second));
  random.shuffle(order);
  std::vector<std::size_t> folds(groups.size());
  std::vector<std::size_t> sizes(count);
  for (const auto& group : order) {
    const auto smallest = std::min_element(sizes.begin(), sizes.end());
    *smallest += group.size();
    for (const std::size_t i : group) folds[i] = smallest - sizes.begin();
  }
  return folds;
}

}  // namespace

Sides pose_sides(const Space& settings, Dataset training, Dataset held_out) {
  Problem learned = Problem::pose(settings.muted(), std::move(training));
  auto truths = read_outputs(learned.space, held_out);
  Problem judged{learned.space, std::move(held_out), std::move(truths)};
  return {std::move(learned), std::move(judged)};
}

Sides divide(const Problem& problem, std::span<const std::size_t> training,
             std::span<const std::size_t> held_out) {
  try {
    return pose_sides(problem.space, problem.data.select(training), problem.data.select(held_out));
  } catch (const InputError&) {
    return {problem.select(training), problem.select(held_out)};
  }
}

std::vector<std::size_t> Folds::inside(std::size_t fold) const {
  auto chosen = order;
  std::erase_if(chosen, [&](std::size_t i) { return of[i] != fold; });
  return chosen;
}

std::vector<std::size_t> Folds::outside(std::size_t fold) const {
  auto chosen = indices(of.size());
  std::erase_if(chosen, [&](std::size_t i) { return is_forward ? of[i] <= fold : of[i] == fold; });
  return chosen;
}

Sides Folds::sides(const Problem& problem, std::size_t fold) const {
  const sdk::Units* units = sdk::units_of(problem.space.traits().form);
  if (units != nullptr) return hold_out_units(problem, *units, of, fold);
  return divide(problem, outside(fold), inside(fold));
}

void Folds::sort_by_block(std::vector<std::size_t>& examples) const {
  std::ranges::stable_sort(examples, {}, [&](std::size_t i) { return std::pair(of[i], block[i]); });
}

void Folds::note_copies(const Monitor& monitor) const {
  if (50 * copies <= of.size()) return;
  monitor.note(concat(
      copies, " examples repeat others, or nearly, and are held out with them; --split random parts them"));
}

bool neighbours_alike(const Rows& rows) {
  constexpr std::size_t kPairs = 500;
  constexpr std::size_t kFar = 12;  // to twice as far, so that no period of the data hides in it
  if (rows.size() < 8 * kFar || rows.width() > budget::kWidestMoments) return false;
  const auto factors = column_factors(rows);
  const auto distance = [&](std::size_t a, std::size_t b) {
    double sum = 0;
    for_each_difference(rows, a, b, [&](std::size_t j, double gap) { sum += std::abs(gap) * factors[j]; });
    return sum;
  };
  double near = 0;
  double far = 0;
  Random random(0);
  for (const std::size_t i : random.subset(rows.size() - 2 * kFar, kPairs)) {
    near += distance(i, i + 1);
    far += distance(i, i + kFar + random.below(kFar));
  }
  return near < 0.55 * far;  // as in a series whose correlation from row to row is above 0.7
}

bool is_series(const Dataset& data) {
  const Rows& rows = data.features;
  if (rows.size() == 0) return false;
  for (const FeatureBlock& block : data.blocks) {
    const bool is_scalar = block.kind == FeatureBlock::Kind::vector && block.width == 1;
    if (is_scalar && sorted_column(columns_of(rows, block.first, 1, false))) return true;
  }
  return neighbours_alike(rows.sparse() ? plain_columns(rows, data.blocks) : rows);
}

Folds make_folds(const Problem& problem, Split split, std::size_t count, std::uint64_t seed) {
  const Dataset& data = problem.data;
  const sdk::Units* units = sdk::units_of(problem.space.traits().form);
  if (units == nullptr) count = std::min(count, problem.size());
  const auto ranks = Random(seed).permutation(problem.size());
  Folds folds;
  if (units != nullptr) {
    folds = {std::string(units->folds), 0, deal_units(data, *units, split, count, seed)};
  } else if (split == Split::forward) {
    folds = forward_folds(data, count);
  } else if (!data.groups.empty()) {
    folds = {"folds of groups", 0, by_group(data.groups, count, Random(seed)), data.groups};
  } else if (split == Split::blocks || (split == Split::automatic && is_series(data))) {
    folds = contiguous_folds(problem, count);
  } else {
    folds = {.kind = "random folds", .of = ranks, .block = indices(ranks.size()), .is_random = true};
    for (std::size_t& fold : folds.of) fold %= count;
  }
  if (units == nullptr && data.groups.empty() && split == Split::automatic) {
    const auto firsts = find_copies(problem);
    for (std::size_t i = 0; i < firsts.size(); ++i) {
      folds.of[i] = folds.of[firsts[i]];
      folds.block[i] = folds.block[firsts[i]];
      folds.copies += firsts[i] != i;
    }
  }
  name_by_first(folds.block);
  const std::set<std::size_t> filled(folds.of.begin(), folds.of.end());
  const std::vector<std::size_t> numbers(filled.begin(), filled.end());
  for (std::size_t& fold : folds.of) fold = std::ranges::lower_bound(numbers, fold) - numbers.begin();
  folds.count = numbers.size() - (folds.is_forward ? 1 : 0);
  folds.order = indices(folds.block.size());
  std::ranges::stable_sort(folds.order, {}, [&](std::size_t i) {
    return folds.is_random ? std::pair(folds.of[i], ranks[folds.block[i]])
                           : std::pair(std::size_t{0}, ranks[i]);
  });
  return folds;
}

}  // namespace bary
