// Which columns of a table hold the user, the item and the rating.
#pragma once

#include <bary/io/formats/formats.hpp>
#include <bary/io/schema.hpp>

namespace bary::io {

enum Role : std::size_t { kUser, kItem, kRating, kRoles };
inline constexpr std::array<std::string_view, kRoles> kRoleNames{"user", "item", "rating"};

bool shows_ratings(const Table& table, const ReadOptions& options);

// By the options, then by the header, and then in order, passing over an index and times. A list of
// purchases has no third.
std::vector<std::size_t> choose_rating_columns(const Table& table, const ReadOptions& options);

// The first `roles` of them in a later file.
std::vector<std::size_t> find_rating_columns(const Table& table, const Schema& schema, std::size_t roles);
// Such a file may have no number in it. Its first row is then a header only if it says so.
Expectation expectation_of_ratings(const Schema& schema);

}  // namespace bary::io
