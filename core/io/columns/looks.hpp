// What the words of a column look like: dates, bags, the paths of pictures, or text.
#pragma once

#include <bary/io/columns/profile.hpp>

namespace bary::io {

// So few times of day or months, as of shifts, recur in new rows and are categories.
inline constexpr std::size_t kFewTimes = 24;

bool is_date(std::string_view cell);
// As MySQL and pandas write a date that is missing.
inline bool is_no_date(std::string_view cell) { return cell.starts_with("0000-00-00") || cell == "NaT"; }
// Also a duration such as 75:30, but not the ratio 16:9.
bool is_time(std::string_view cell);

// Of the cells that are not missing.
bool is_nearly_all(const Profile& profile, const std::function<bool(const std::string&)>& test);
// The share of them whose value occurs once, which is about the chance that a new row has a new value.
double novelty(const Profile& profile);

// Or times of day.
bool looks_like_dates(const Profile& profile);
bool looks_like_bags(const Profile& profile);
bool looks_like_pictures(const Profile& profile);
bool looks_like_text(const Profile& profile);
// As names have, and codes do not.
bool has_words(const Profile& profile);

}  // namespace bary::io
