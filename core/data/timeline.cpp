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

// The feature that flags the column's gaps, if it had any.
std::optional<std::size_t> gap_flag(const Dataset& data, const TimeColumn& column) {
  const std::size_t last = data.columns->at(column.input).features.back().first;
  const bool is_flag = std::ranges::any_of(data.blocks, [&](const FeatureBlock& block) {
    return block.kind == FeatureBlock::Kind::indicators && last >= block.first && last < block.end();
  });
  return is_flag ? std::optional(last) : std::nullopt;
}

// In a sorted file, a row without a time has that of the row above it.
std::vector<double> times_along(const Dataset& data, const TimeColumn& column) {
  std::vector<double> times = values_along(data.features, column.feature);
  const auto flag = gap_flag(data, column);
  if (!flag) return times;
  const auto is_gap = [&](std::size_t i) { return data.features.at(i, *flag) != 0; };
  auto dated = indices(times.size());
  std::erase_if(dated, is_gap);
  const std::vector<double> known = pick(times, dated);
  const bool is_sorted = std::ranges::is_sorted(known) || std::ranges::is_sorted(known, std::greater());
  for (std::size_t i = 0; i < times.size(); ++i) {
    if (!is_gap(i)) continue;
    if (!is_sorted || known.empty()) {
      throw InputError(concat(data.where(i), ": '", data.columns->at(column.input).name,
                              "' is empty, and the rows are not sorted by it, so this one has no time; "
                              "fill it in, remove the row, or give --time rows"));
    }
    times[i] = i == 0 ? known.front() : times[i - 1];
  }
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
  if (const auto sorted = sorting_date(data)) return sorted;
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
  if (name != kRows && !data.times.empty()) return {data.times};
  std::optional<TimeColumn> column;
  if (name != kRows) column = name.empty() ? likeliest_column(data) : named_column(data, name);
  if (!column) {
    std::vector<double> times(data.size());
    std::iota(times.begin(), times.end(), 0);
    return {std::move(times)};
  }
  return {times_along(data, *column), column};
}

std::string Timeline::spell(const Dataset& data, std::size_t example) const {
  if (!data.moments.empty()) return data.moments[example];
  if (column && data.spell_columns) return data.spell_columns(example).at(column->input);
  const std::string place = data.where(example);
  return place.substr(place.rfind('/') + 1);
}

std::optional<TimeColumn> sorting_date(const Dataset& data) {
  for (const TimeColumn& date : date_columns(data)) {
    if (sorted_column(columns_of(data.features, date.feature, 1, false))) return date;
  }
  return std::nullopt;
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
