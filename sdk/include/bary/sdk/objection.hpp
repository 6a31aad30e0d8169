// A space sees test examples in batches, and cannot tell a user's file from a fold. So what is wrong only
// with a whole test file, such as that none of its labels is known, it says among its metrics:
//
//     if (totals[kKnown] == 0) figures.push_back(sdk::objection("no label here was seen in training"));
//
// A host that evaluates a model stops with that message. Tuning and cross-validation pass it over.
#pragma once

#include <optional>

#include <bary/sdk/values.hpp>

namespace bary::sdk {

inline constexpr std::string_view kObjectionMark = "objection: ";

// A figure whose name is the mark and then the message.
inline Metrics::value_type objection(std::string_view message) {
  return {concat(kObjectionMark, message), 1};
}

// `noun` is what the space calls a label, and `trained` is one that training saw.
inline Metrics::value_type none_was_seen(std::string_view noun, std::string_view trained) {
  return objection(concat("no ", noun, " of the test data was seen in training, which has ", noun,
                          "s such as '", trained, "'; spell them as there, or train on data like these"));
}

// The message, if the figure of this name is an objection. A role in front, as in "kind.", stays in front.
inline std::optional<std::string> objection_in(std::string_view name) {
  const std::size_t mark = name.find(kObjectionMark);
  if (mark == std::string_view::npos) return std::nullopt;
  const std::string_view message = name.substr(mark + kObjectionMark.size());
  return mark == 0 ? std::string(message) : concat(name.substr(0, mark - 1), ": ", message);
}

}  // namespace bary::sdk
