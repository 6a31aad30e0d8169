#include <bary/io/columns/cursor.hpp>
#include <bary/io/columns/looks.hpp>
#include <bary/io/columns/names.hpp>
#include <bary/io/forms/rating_columns.hpp>
#include <bary/sdk/missing.hpp>
#include <bary/sdk/random.hpp>

namespace bary::io {
namespace {

// The likeliest first. Those of a user and an item may end in "id".
constexpr std::array<std::string_view, kRoles> kUsualNames{
    "user customer reviewer member", "item movie film product book isbn asin", "rating score stars"};

std::optional<std::size_t> column_named(const Table& table, Role role) {
  const Names names(table.names);
  for (const std::string_view name : split(kUsualNames.at(role), " ")) {
    if (const auto found = names.find(name)) return found;
    if (const auto found = names.find(concat(name, "id")); found && role != kRating) return found;
  }
  return std::nullopt;
}

// test(cursor) of the first rows, but for the empty ones.
template <class Test>
bool first_rows_are(const Table& table, Test test) {
  constexpr std::size_t kEnough = 1000;
  RowCursor row(table);
  for (std::size_t i = 0; i < std::min(table.size(), kEnough); ++i) {
    row.move_to(i);
    if (!row.is_empty() && !test(row)) return false;
  }
  return true;
}

bool has_unnamed_index(const Table& table) { return table.names.size() > 1 && names_index(table.names[0]); }

// A user has several rows, so a first column that only rises numbers them.
bool has_index(const Table& table) {
  constexpr std::size_t kNoCoincidence = 8;
  double last = -kInfinity;
  const auto rises = [&](RowCursor& row) { return std::exchange(last, row.number(0)) < row.number(0); };
  return has_unnamed_index(table) ||
         (table.width() > kRoles && table.size() >= kNoCoincidence && first_rows_are(table, rises));
}

bool is_named_time(const Table& table, std::size_t j) {
  return !table.names.empty() && is_among(table.names[j], "time timestamp ts date datetime");
}

// Years, 20240131 and seconds since 1970 are as large as some identifiers, but as no rating.
bool holds_times(const Table& table, std::size_t j, Role role) {
  return is_named_time(table, j) || first_rows_are(table, [&](RowCursor& row) {
           const double x = row.number(j);
           if (std::isnan(x)) return is_date(row.text(j));
           return role == kRating && (x >= 1e7 || (x >= 1900 && x <= 2100));
         });
}

// Under a header, the order does not tell a rating from a price or from an order's number.
void narrow_to_ratings(const Table& table, std::vector<std::size_t>& free) {
  std::erase_if(free, [&](std::size_t j) { return names_identifier(table.names[j]); });
  std::vector<std::size_t> numbers;
  std::vector<std::size_t> named;
  for (const std::size_t j : free) {
    const auto is_number = [j](RowCursor& row) {
      return !std::isnan(row.number(j)) || sdk::is_missing(row.text(j));
    };
    if (!first_rows_are(table, is_number)) continue;
    numbers.push_back(j);
    if (is_among(last_word(table.names[j]), kUsualNames[kRating])) named.push_back(j);
  }
  if (numbers.size() < 2 || numbers[0] != free[0] || named == std::vector{free[0]}) return;
  throw InputError(concat(table.source, ": the rating could be ", table.title(numbers[0]), " or ",
                          table.title(numbers[1]),
                          "; name it with --target, or leave out the others with --ignore"));
}

InputError too_narrow(const Table& table, std::size_t roles) {
  return InputError(concat(table.source, ": expected the columns ",
                           join(std::span(kRoleNames).first(roles), ", "), ", but there ",
                           table.width() == 1 ? "is one" : concat("are ", table.width())));
}

}  // namespace

bool shows_ratings(const Table& table, const ReadOptions& options) {
  if (table.format == Format::ratings || options.format == Format::ratings) return true;
  const Names names(table.names);
  if (!names.has("user") && !names.has("userid")) return false;
  if (names.has("rating")) return true;
  // Otherwise the last column may hold rankings.
  const auto item = column_named(table, kItem);
  const std::size_t last = table.width() - 1;
  const auto is_no_order = [&](RowCursor& row) { return row.text(last).find('>') == std::string::npos; };
  return item && select_columns(table, options.target, "--target").size() <= 1 &&
         first_rows_are(table, is_no_order);
}

std::vector<std::size_t> choose_rating_columns(const Table& table, const ReadOptions& options) {
  if (table.indexed) throw InputError(table.source + ": this is libsvm, and ratings are a table");
  const std::array given{select_columns(table, options.group, "--group"), std::vector<std::size_t>(),
                         select_columns(table, options.target, "--target")};
  std::vector<std::size_t> free = indices(table.width());
  for (const auto& taken :
       {given[kUser], given[kRating], select_columns(table, options.ignore, "--ignore")}) {
    for (const std::size_t j : taken) std::erase(free, j);
  }
  std::vector<std::size_t> columns(kRoles, SIZE_MAX);
  for (const Role role : {kUser, kItem, kRating}) {
    if (given.at(role).size() > 1)
      throw UsageError(concat("the ", kRoleNames.at(role), " must be one column"));
    const auto named = given.at(role).empty() ? column_named(table, role) : std::nullopt;
    if (!given.at(role).empty()) columns[role] = given.at(role)[0];
    if (named && std::erase(free, *named) > 0) columns[role] = *named;
  }
  if (has_index(table)) std::erase(free, 0);
  for (const Role role : {kUser, kItem, kRating}) {
    if (columns[role] != SIZE_MAX) continue;
    std::erase_if(free, [&](std::size_t j) { return holds_times(table, j, role); });
    if (role == kRating && !table.names.empty()) narrow_to_ratings(table, free);
    const bool lists_purchases = !table.names.empty() || table.width() >= kRoles;
    if (free.empty() && role == kRating && lists_purchases) return {columns[kUser], columns[kItem]};
    if (free.empty()) throw too_narrow(table, kRoles);
    // The order tells only as long as the three stand together.
    const auto is_beyond = [&](std::size_t j) { return j != SIZE_MAX && free.size() > 1 && j > free[1]; };
    if (std::ranges::any_of(columns, is_beyond) && std::ranges::count(columns, SIZE_MAX) == 1) {
      throw InputError(concat(table.source, ": the ", kRoleNames.at(role), " could be ", table.title(free[0]),
                              " or ", table.title(free[1]), "; leave out the others with --ignore"));
    }
    columns[role] = free.front();
    free.erase(free.begin());
  }
  return columns;
}

// By their names in training, by their places in a table as wide as that of training and named no
// differently, or else by their usual names and order.
std::vector<std::size_t> find_rating_columns(const Table& table, const Schema& schema, std::size_t roles) {
  if (table.indexed || table.width() < roles) throw too_narrow(table, roles);
  const bool by_name = !schema.names.empty() && !table.names.empty();
  const bool by_place = !by_name && table.width() == schema.width && !column_named(table, kUser);
  std::vector<std::size_t> in_order = indices(table.width());
  std::erase_if(in_order, [&](std::size_t j) {
    return is_named_time(table, j) || (j == 0 && has_unnamed_index(table));
  });
  std::vector<std::size_t> columns;
  for (std::size_t role = 0; role < roles; ++role) {
    const std::size_t trained = schema.features[role].position;
    auto found = by_name ? Names(table.names).find(schema.names[trained]) : std::nullopt;
    if (!found) found = by_place ? trained : column_named(table, static_cast<Role>(role));
    if (!found && role < in_order.size()) found = in_order[role];
    if (!found || std::ranges::count(columns, *found) > 0) {
      throw InputError(concat(table.source, ": name its columns as in training, or put them in the order ",
                              join(std::span(kRoleNames).first(roles), ", ")));
    }
    columns.push_back(*found);
  }
  return columns;
}

Expectation expectation_of_ratings(const Schema& schema) {
  Expectation expected{.trained = true, .names = schema.names, .widths = {schema.width}};
  for (const std::string_view name : {"user", "userid", "item", "itemid", "rating"})
    expected.names.emplace_back(name);
  return expected;
}

}  // namespace bary::io
