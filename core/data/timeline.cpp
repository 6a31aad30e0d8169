#include <bary/algebra/eigen.hpp>
#include <bary/data/series.hpp>
#include <bary/data/timeline.hpp>
#include <bary/sdk/random.hpp>

namespace bary {
namespace {

std::vector<double> values_along(const Rows& rows, std::size_t feature) {
  std::vector<double> values(rows.size());
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = rows.at(i, feature);
  return values;
}

std::optional<SortedColumn> sorting_of(const Rows& rows, std::size_t feature) {
  return sorted_column(columns_of(rows, feature, 1, false));
}

// In a sorted file, a date that is missing or mistyped leaves its row where it stands.
std::vector<double> times_along(const Rows& rows, std::size_t feature) {
  std::vector<double> values = values_along(rows, feature);
  const auto sorted = sorting_of(rows, feature);
  if (!sorted) return values;
  std::vector<double> times(values.size());
  for (std::size_t i = 1; i < times.size(); ++i)
    times[i] = times[i - 1] + (values[i] == values[i - 1] ? 0 : sorted->rises ? 1 : -1);
  return times;
}

// As the start and the end of a trip do.
bool go_together(const Rows& rows, std::size_t first, std::size_t second) {
  constexpr double kLeastCorrelation = 0.99;
  std::vector<double> a = values_along(rows, first);
  std::vector<double> b = values_along(rows, second);
  as_row(a).array() -= as_row(a).mean();
  as_row(b).array() -= as_row(b).mean();
  return as_row(a).dot(as_row(b)) >= kLeastCorrelation * as_row(a).norm() * as_row(b).norm();
}

TimeColumn named_column(const Dataset& data, const std::string& name) {
  const std::vector<InputColumn> none;
  const std::vector<InputColumn>& inputs = data.columns ? *data.columns : none;
  const std::size_t input = std::ranges::find(inputs, name, &InputColumn::name) - inputs.begin();
  if (input == inputs.size())
    throw UsageError(
        concat("--time names '", name, "', which is not among the inputs; name one, or give --time rows"));
  for (const TimeColumn& date : date_columns(data)) {
    if (date.input == input) return date;
  }
  const FeatureRun& run = inputs[input].features.front();
  if (run.width == 1) return {input, run.first};
  throw UsageError(concat("--time names '", name, "', which holds neither dates nor numbers"));
}

std::optional<TimeColumn> likeliest_column(const Dataset& data) {
  const auto dates = date_columns(data);
  if (dates.empty()) return std::nullopt;
  for (const TimeColumn& date : dates) {
    if (sorting_of(data.features, date.feature)) return date;
  }
  for (const TimeColumn& other : dates) {
    if (go_together(data.features, dates[0].feature, other.feature)) continue;
    throw UsageError(concat("the dates of '", (*data.columns)[dates[0].input].name, "' and of '",
                            (*data.columns)[other.input].name,
                            "' put the rows in different orders; name one with --time, or give --time rows"));
  }
  return dates[0];
}

}  // namespace

// An encoder of dates gives a block of one number that is named so; see docs/encoders.md.
std::vector<TimeColumn> date_columns(const Dataset& data) {
  std::vector<TimeColumn> dates;
  if (!data.columns || data.features.size() == 0) return dates;
  for (const FeatureBlock& block : data.blocks) {
    if (block.width != 1 || !block.name.ends_with(".trend")) continue;
    const auto input = std::ranges::find_if(*data.columns, [&](const InputColumn& column) {
      return std::ranges::count(column.features, block.first, &FeatureRun::first) > 0;
    });
    if (input != data.columns->end())
      dates.push_back({static_cast<std::size_t>(input - data.columns->begin()), block.first});
  }
  return dates;
}

Timeline Timeline::of(const Dataset& data, const std::string& name) {
  if (name.empty() && !data.times.empty()) return {data.times};
  std::optional<TimeColumn> column;
  if (name != kRows) column = name.empty() ? likeliest_column(data) : named_column(data, name);
  if (!column) {
    std::vector<double> times(data.size());
    std::iota(times.begin(), times.end(), 0);
    return {std::move(times)};
  }
  return {times_along(data.features, column->feature), column};
}

std::string Timeline::spell(const Dataset& data, std::size_t example) const {
  if (column && data.spell_columns) return data.spell_columns(example).at(column->input);
  const std::string place = data.where(example);
  return place.substr(place.rfind('/') + 1);
}

bool is_sorted_by_date(const Dataset& data) {
  return std::ranges::any_of(date_columns(data), [&](const TimeColumn& date) {
    return sorting_of(data.features, date.feature).has_value();
  });
}

std::vector<std::size_t> oldest_first(const Dataset& data) {
  auto order = indices(data.size());
  if (!data.times.empty()) std::ranges::stable_sort(order, {}, [&](std::size_t i) { return data.times[i]; });
  return order;
}

std::vector<std::size_t> ages_of(const Dataset& data) {
  const auto order = oldest_first(data);
  std::vector<std::size_t> ages(order.size());
  for (std::size_t newer = 1; newer < order.size(); ++newer) {
    const std::size_t i = order[order.size() - 1 - newer];
    const std::size_t next = order[order.size() - newer];
    ages[i] = !data.times.empty() && data.times[i] == data.times[next] ? ages[next] : newer;
  }
  return ages;
}

}  // namespace bary
