// The order of examples in time.
#pragma once

#include <optional>

#include <bary/data/dataset.hpp>

namespace bary {

struct TimeColumn {
  std::size_t input;    // among Dataset::columns
  std::size_t feature;  // that grows with it
};

// The inputs that hold dates, in their order.
std::vector<TimeColumn> date_columns(const Dataset& data);

// What puts examples in order, and so each one's time. Examples of one time are never parted.
struct Timeline {
  static constexpr const char* kRows = "rows";

  // By the data's own times; or by the input of that name, which holds dates or numbers, or by `kRows`.
  // Without a name, by the dates that the rows are sorted by, either way; or by the dates that there are; or
  // else by the rows. Throws if several columns of dates disagree, or if a row of an unsorted file has no
  // time.
  static Timeline of(const Dataset& data, const std::string& name = "");

  // That example's cell of the column; without one, its place in the file.
  std::string spell(const Dataset& data, std::size_t example) const;

  std::vector<double> times;
  std::optional<TimeColumn> column{};
};

// The first that the rows rise or fall with.
std::optional<TimeColumn> sorting_date(const Dataset& data);

// The examples from the oldest to the newest. Without times, that is their own order.
std::vector<std::size_t> oldest_first(const Dataset& data);

// For each example, the number that are newer.
std::vector<std::size_t> ages_of(const Dataset& data);

}  // namespace bary
