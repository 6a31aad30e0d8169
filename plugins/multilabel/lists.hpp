// A list of labels in one cell, as people and programs write it:
//
//     Food, Drink|Travel        "Food, Drink",Travel      sea sky
//     ['Food, Drink', 'Travel']    ("a",)    {'a', 'b'}    ['a' 'b']    [1, 2]    c("a", "b")    set()
#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace bary::multilabel {

// What may separate labels, the strongest first. Their codes descend in the same order.
inline constexpr std::string_view kMarks = "|;, ";

// The labels between any of `separators`, without the list's brackets and the labels' quotes. A blank stands
// for tabs too.
std::vector<std::string> cut_list(std::string_view list, std::string_view separators);

// The labels, if each is in quotes. Such a list needs no choice of separator.
std::optional<std::vector<std::string>> quoted_labels(std::string_view list);

// Those of kMarks that stand between labels, outside quotes.
std::set<char> marks_in(std::string_view list);

// As JSON, which holds any label.
std::string quoted_list(const std::vector<std::string>& labels);

}  // namespace bary::multilabel
