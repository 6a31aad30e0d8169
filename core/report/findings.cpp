#include <bary/model/balance.hpp>
#include <bary/report/findings.hpp>

namespace bary::page {
namespace {

double doubt_of(const Case& one) { return std::isnan(one.expected_loss) ? 0 : one.expected_loss; }
auto best_first(const Case& one) { return std::tuple(one.loss, doubt_of(one), one.number); }
auto worst_first(const Case& one) { return std::tuple(-one.loss, doubt_of(one), one.number); }

std::size_t numbers_in(const Case& one) {
  return one.input.size() + one.target.size() + 2 * one.truth.size();
}

template <class Key>
std::vector<ShownCase> first_by(std::vector<ShownCase> cases, std::size_t count, Key key) {
  std::ranges::sort(cases, {}, key);
  cases.erase(cases.begin() + static_cast<std::ptrdiff_t>(std::min(count, cases.size())), cases.end());
  return cases;
}

// The positions of the input columns, by their importance if it is known.
std::vector<std::size_t> by_importance(const std::vector<InputColumn>& columns, const ModelRecord& record) {
  auto order = indices(columns.size());
  if (!record.estimate) return order;
  std::map<std::string_view, double> rises;
  for (const Importance& importance : record.estimate->importances)
    rises[importance.column] = importance.rise;
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t j) { return rises[columns[j].name]; });
  return order;
}

}  // namespace

void Findings::find_time(const Dataset& data) {
  const auto dates = date_columns(data);
  if (!dates.empty()) timeline_.column = dates.front();
  if (const auto sorted = sorting_date(data)) timeline_.column = sorted;
  const auto& estimate = model_.record().estimate;
  const bool forecasts = estimate && estimate->method.starts_with("forecasts");
  has_times_ = !dates.empty() || !data.times.empty() || forecasts || is_series(data);
}

void Findings::add(const Dataset& data, std::span<const Assessment> assessed, std::span<const Array> truths) {
  if (count_ == 0) find_time(data);
  std::vector<Case> cases;
  cases.reserve(truths.size());
  for (std::size_t i = 0; i < truths.size(); ++i) {
    const Array& prediction = assessed[i].prediction.output;
    cases.push_back({count_ + i, data.inputs.empty() ? Cells() : data.inputs[i], data.targets[i],
                     data.baselines.empty() ? Cells() : data.baselines[i], prediction, truths[i],
                     weight_of(data.weights, i), model_.space().losses({&prediction, 1}, {&truths[i], 1})[0],
                     assessed[i].expected_loss});
  }
  count_ += cases.size();

  auto order = indices(cases.size());
  std::erase_if(order, [&](std::size_t i) { return cases[i].weight == 0; });
  const std::size_t few = std::min(kShown, order.size());
  std::set<std::size_t> chosen;
  std::ranges::sort(order, {}, [&](std::size_t i) { return best_first(cases[i]); });
  for (std::size_t k = 0; k < few; ++k) chosen.insert({order[k], order[(order.size() - few) / 2 + k]});
  std::ranges::sort(order, {}, [&](std::size_t i) { return worst_first(cases[i]); });
  for (std::size_t k = 0; k < few; ++k) chosen.insert(order[k]);
  for (const std::size_t i : chosen) candidates_.push_back(shown(data, i, cases[i], assessed[i]));
  for (std::size_t i = 0; i < cases.size(); ++i) keep(data, i, std::move(cases[i]));

  if (candidates_.size() <= 16 * kShown) return;
  std::vector<ShownCase> kept = best();
  for (const auto& some : {typical(), worst()}) std::ranges::copy(some, std::back_inserter(kept));
  candidates_ = std::move(kept);
}

void Findings::keep(const Dataset& data, std::size_t i, Case one) {
  constexpr std::size_t kMostCases = 50'000;
  constexpr std::size_t kMostNumbers = 20'000'000;
  if (one.weight == 0 || (one.number % stride_ != 0 && !sample_.empty())) return;
  if (has_times_) {
    one.time = timeline_.column     ? data.features.at(i, timeline_.column->feature)
               : data.times.empty() ? static_cast<double>(one.number)
                                    : data.times[i];
    one.moment = timeline_.spell(data, i);
  }
  numbers_ += numbers_in(one);
  sample_.push_back(std::move(one));
  if (sample_.size() < 2 || (sample_.size() <= kMostCases && numbers_ <= kMostNumbers)) return;
  stride_ *= 2;
  const std::size_t first = sample_.front().number;
  std::erase_if(sample_,
                [&](const Case& kept) { return kept.number % stride_ != 0 && kept.number != first; });
  numbers_ = 0;
  for (const Case& kept : sample_) numbers_ += numbers_in(kept);
}

ShownCase Findings::shown(const Dataset& data, std::size_t i, const Case& one,
                          const Assessment& assessment) const {
  constexpr std::size_t kColumns = 4;
  const std::string place = data.where(i);
  ShownCase result{one, place.substr(place.rfind('/') + 1)};
  const std::size_t labels = assessment.probabilities.size();
  if (has_classes(model_.space()))
    result.probability =
        assessment.probabilities[sdk::labels_of(model_.space(), {&one.prediction, 1}, labels)[0].at(0)];
  if (!data.spell_columns || !data.columns) return result;
  const std::vector<std::string> cells = data.spell_columns(i);
  for (const std::size_t j : by_importance(*data.columns, model_.record())) {
    if (result.columns.size() < kColumns) result.columns.emplace_back((*data.columns)[j].name, cells.at(j));
  }
  return result;
}

Problem Findings::problem() const {
  Dataset data{.targets = all(&Case::target), .inputs = all(&Case::input), .weights = all(&Case::weight)};
  data.baselines = all(&Case::baseline);
  if (std::ranges::all_of(data.weights, [](double weight) { return weight == 1; })) data.weights.clear();
  Problem problem{model_.space(), std::move(data), all(&Case::truth)};
  if (balance_) balance(problem);
  return problem;
}

std::vector<ShownCase> Findings::best() const {
  return first_by(candidates_, std::min(kShown, candidates_.size() / 3), best_first);
}

std::vector<ShownCase> Findings::worst() const {
  const std::vector<ShownCase> good = best();
  std::vector<ShownCase> others = candidates_;
  std::erase_if(others, [&](const Case& one) { return good.empty() || one.loss <= good.back().loss; });
  return first_by(std::move(others), good.size(), worst_first);
}

std::vector<ShownCase> Findings::typical() const {
  std::vector<ShownCase> others = candidates_;
  for (const auto& ends : {best(), worst()}) {
    std::erase_if(others,
                  [&](const Case& one) { return std::ranges::count(ends, one.number, &Case::number) > 0; });
  }
  auto order = indices(sample_.size());
  const auto middle = order.begin() + std::ssize(order) / 2;
  std::ranges::nth_element(order, middle, {}, [&](std::size_t i) { return best_first(sample_[i]); });
  return first_by(std::move(others), kShown, [&](const Case& one) {
    const Case& median = sample_[*middle];
    return std::tuple(std::abs(one.loss - median.loss), std::abs(doubt_of(one) - doubt_of(median)),
                      one.number);
  });
}

}  // namespace bary::page
