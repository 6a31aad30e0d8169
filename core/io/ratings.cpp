#include <bary/io/columns.hpp>
#include <bary/io/ratings.hpp>
#include <bary/sdk/labels.hpp>
#include <bary/sdk/random.hpp>

#include "raters.hpp"

namespace bary::io {
namespace {

enum Role : std::size_t { kUser, kItem, kRating, kRoles };
constexpr std::array<std::string_view, kRoles> kRoleNames{"user", "item", "rating"};

// The position of the user, and then perhaps of the item and the rating.
using Columns = std::vector<std::size_t>;

std::optional<std::size_t> column_named(const Table& table, Role role) {
  const std::string name(kRoleNames.at(role));
  const Names names(table.names);
  return names.has(name) ? names.find(name) : names.find(name + "id");
}

InputError too_narrow(const Table& table, std::size_t roles) {
  return InputError(concat(table.source, ": expected the columns ",
                           join(std::span(kRoleNames).first(roles), ", "), ", but there ",
                           table.width() == 1 ? "is one" : concat("are ", table.width())));
}

// By the options, then by the header, and then in order.
Columns choose_columns(const Table& table, const ReadOptions& options) {
  const std::array given{select_columns(table, options.group, "--group"), Columns(),
                         select_columns(table, options.target, "--target")};
  Columns free = indices(table.width());
  for (const auto& taken :
       {given[kUser], given[kRating], select_columns(table, options.ignore, "--ignore")}) {
    for (const std::size_t j : taken) std::erase(free, j);
  }
  Columns columns(kRoles, SIZE_MAX);
  for (const Role role : {kUser, kItem, kRating}) {
    if (given.at(role).size() > 1)
      throw UsageError(concat("the ", kRoleNames.at(role), " must be one column"));
    if (!given.at(role).empty()) {
      columns[role] = given.at(role)[0];
    } else if (const auto named = column_named(table, role); named && std::erase(free, *named) > 0) {
      columns[role] = *named;
    }
  }
  for (std::size_t& j : columns) {
    if (j != SIZE_MAX) continue;
    if (free.empty()) throw too_narrow(table, kRoles);
    j = free.front();
    free.erase(free.begin());
  }
  return columns;
}

// The first `roles` of them in a later file: by their names in training, by their places in a table as wide
// as that of training and named no differently, or else by their usual names and order.
Columns find_columns(const Table& table, const Schema& schema, std::size_t roles) {
  if (table.width() < roles) throw too_narrow(table, roles);
  Columns trained;
  for (const ColumnEncoding& column : schema.features) trained.push_back(column.position);
  trained.resize(std::min(roles, trained.size()));
  const bool named = !schema.names.empty() && !table.names.empty();
  if (!named && table.width() == schema.width) return trained;
  Columns columns;
  for (std::size_t role = 0; role < roles; ++role) {
    auto found = named ? Names(table.names).find(schema.names[trained[role]]) : std::nullopt;
    if (!found) found = column_named(table, static_cast<Role>(role));
    columns.push_back(found.value_or(role));
  }
  if (std::set(columns.begin(), columns.end()).size() == roles) return columns;
  throw InputError(concat(table.source, ": name its columns as in training, or put them in the order ",
                          join(std::span(kRoleNames).first(roles), ", ")));
}

std::vector<Rating> rows_of(const Table& table, const Columns& columns, const Monitor& monitor) {
  std::vector<Rating> rows;
  std::size_t unrated = 0;
  for (const Cells& cells : table.cells(columns)) {
    const auto fault = [&](const std::string& cause) {
      return InputError(concat(table.locator()(rows.size()), ": ", cause));
    };
    const auto name = [&](Role role) {
      if (role >= cells.size()) return std::string();
      if (cells.text(role).empty()) throw fault(concat("the row has no ", kRoleNames.at(role)));
      return sdk::canonical_label(cells.text(role));
    };
    Rating row{name(kUser), name(kItem), cells.size() > kRating ? cells.numbers()[kRating] : kNaN};
    if (cells.size() > kRating && !std::isfinite(row.value)) {
      if (!is_missing(cells.text(kRating)))
        throw fault(
            concat("the rating ", quote(cells.text(kRating)), " is not a number; --target names its column"));
      ++unrated;
    }
    rows.push_back(std::move(row));
  }
  if (unrated == rows.size()) throw InputError(table.source + ": no row has a rating");
  if (unrated > 0) monitor.note(concat(table.source, ": rows left out for lack of a rating: ", unrated));
  return rows;
}

void learn_ratings(const Table& table, const std::vector<Rating>& rows, Raters& raters,
                   const Monitor& monitor) {
  std::size_t replaced = 0;
  for (const Rating& row : rows) replaced += !std::isnan(row.value) && raters.add(row);
  if (replaced > 0)
    monitor.note(concat(table.source, ": ratings that replace an earlier one of the same item: ", replaced));
}

// The rows of each user, in the order of the users' first rows.
std::vector<std::vector<std::size_t>> by_user(const std::vector<Rating>& rows, bool rated_only) {
  std::unordered_map<std::string_view, std::size_t> numbers;
  std::vector<std::vector<std::size_t>> users;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (rated_only && std::isnan(rows[i].value)) continue;
    const auto [entry, fresh] = numbers.emplace(rows[i].user, users.size());
    if (fresh) users.emplace_back();
    users[entry->second].push_back(i);
  }
  return users;
}

// Of the rows that rate one item, the last stays.
void drop_replaced(const std::vector<Rating>& rows, std::vector<std::size_t>& own) {
  std::unordered_map<std::string_view, std::size_t> last;
  for (const std::size_t i : own) last[rows[i].item] = i;
  std::erase_if(own, [&](std::size_t i) { return last[rows[i].item] != i; });
}

// `places` open ones take the place of the rows' items.
Dataset users_of(const Table& table, const std::vector<Rating>& rows,
                 const std::vector<std::vector<std::size_t>>& users, const Raters& raters, std::size_t places,
                 const Monitor& monitor) {
  Dataset data;
  std::vector<std::size_t> firsts;
  std::size_t strangers = 0;
  std::size_t undescribed = 0;
  for (const auto& own : users) {
    const Rating& first = rows[firsts.emplace_back(own.front())];
    strangers += !raters.has_rated(first.user);
    undescribed += raters.has_features() && !raters.is_described(first.user);
    Cells& input = data.inputs.emplace_back(raters.profile(first.user));
    for (std::size_t k = 0; k < (places > 0 ? places : own.size()); ++k) {
      input.add(places > 0 ? "" : rows[own[k]].item);
      input.add("");
    }
    input.reshape({input.size() / 2, 2});
    if (std::isnan(first.value)) continue;
    Array ratings = Array::filled({own.size(), 1});
    for (std::size_t k = 0; k < own.size(); ++k) ratings[k] = rows[own[k]].value;
    data.targets.emplace_back(ratings);
  }
  data.locate = [locate = table.locator(), firsts](std::size_t user) { return locate(firsts[user]); };
  if (strangers > 0)
    monitor.note(
        concat(table.source, ": users with no known rating: ", strangers, "; --history FILE brings theirs"));
  if (undescribed > 0)
    monitor.note(concat(table.source, ": users with no side features, who count as average: ", undescribed));
  return data;
}

Table open_beside(const std::filesystem::path& path, const std::vector<std::string>& names,
                  const Monitor& monitor) {
  return read_table(path, {.format = Format::ratings, .expected_names = names}, monitor);
}

// A list of users or of pairs may have no number in it. Its first row is then a header only if it says so.
Table open_rows(const std::filesystem::path& path, const Schema& schema, const ReadOptions& options,
                const Monitor& monitor) {
  const Format format = options.format == Format::automatic ? Format::ratings : options.format;
  TableOptions reading{format, options.header, schema.names};
  reading.naming_cells = {"user", "userid"};
  if (!schema.names.empty()) reading.naming_cells.push_back(schema.names[schema.features[kUser].position]);
  return read_table(path, reading, monitor);
}

void require_raters(const Schema& schema) {
  if (schema.features.size() != kRoles) throw InputError("the model does not say what its users have rated");
}

void refuse(bool given, std::string_view option) {
  if (given) throw UsageError(concat(option, " does not apply to ratings"));
}

// A prediction has a row of item, rank and score for each item that was ranked.
std::string format_ranks(Examples lines, const std::vector<Rating>& rows,
                         const std::vector<std::vector<std::size_t>>& users, bool recommending,
                         const std::vector<Cells>& predictions) {
  std::vector<Cells> cells(recommending ? 0 : rows.size());
  std::vector<std::size_t> origins;
  for (std::size_t u = 0; u < users.size(); ++u) {
    const Shape shape = predictions.at(u).shape();
    for (std::size_t k = 0; k < shape.rows; ++k) {
      const std::size_t row = origins.emplace_back(users[u].at(recommending ? 0 : k));
      Cells& line = recommending ? cells.emplace_back() : cells[row];
      line.add(rows[row].user);
      for (std::size_t j = 0; j < shape.columns; ++j) line.add(predictions[u].text(shape.index(k, j)));
    }
  }
  if (recommending) lines.kept = pick(lines.kept, origins);
  return format_predictions(lines, cells);
}

}  // namespace

bool looks_like_ratings(const Table& table) {
  return column_named(table, kUser) && column_named(table, kRating);
}

Examples read_training_ratings(const Table& table, const ReadOptions& options, const Monitor& monitor) {
  refuse(!options.outputs.empty(), "--outputs");
  refuse(!options.split_by.empty(), "--split-by");
  refuse(!options.categorical.empty() && options.users.empty(), "Without --users, --categorical");
  const Columns columns = choose_columns(table, options);
  monitor.note(
      concat(table.source, ": the user is ", table.title(columns[kUser]), ", the item ",
             table.title(columns[kItem]), " and the rating ", table.title(columns[kRating]),
             table.width() > kRoles ? "; the others are ignored (side features come by --users FILE)" : ""));
  const auto rows = rows_of(table, columns, monitor);
  Raters raters;
  learn_ratings(table, rows, raters, monitor);
  if (!options.users.empty())
    raters.describe(open_beside(options.users, {}, monitor), options.categorical, monitor);

  auto users = by_user(rows, true);
  for (auto& own : users) drop_replaced(rows, own);
  Schema schema{.width = table.width(),
                .names = table.names,
                .kept = select_columns(table, options.keep, "--keep"),
                .form = Form::ratings,
                .raters = raters.save()};
  for (const std::size_t j : columns) schema.features.push_back({j, {}, 0});
  return {users_of(table, rows, users, raters, 0, monitor), std::move(schema)};
}

Examples read_ratings(const std::filesystem::path& path, const Schema& schema, bool with_targets,
                      const ReadOptions& options, const Monitor& monitor) {
  require_raters(schema);
  return read_ratings(open_rows(path, schema, options, monitor), schema, with_targets, options, monitor);
}

Examples read_ratings(const Table& table, const Schema& schema, bool with_targets, const ReadOptions& options,
                      const Monitor& monitor) {
  refuse(!options.outputs.empty(), "--outputs");
  require_raters(schema);
  Raters raters(schema.raters);
  if (!options.history.empty()) {
    const Table history = open_beside(options.history, schema.names, monitor);
    learn_ratings(history, rows_of(history, find_columns(history, schema, kRoles), monitor), raters, monitor);
  }
  if (!options.users.empty()) {
    if (!raters.has_features())
      throw UsageError("--users brings side features, and the model was trained without");
    raters.describe(open_beside(options.users, {}, monitor), "", monitor);
  }
  const bool recommending = options.recommend > 0;
  const Columns columns = find_columns(table, schema,
                                       1 + (with_targets   ? kRating
                                            : recommending ? kUser
                                                           : kItem));
  auto rows = rows_of(table, columns, monitor);
  auto users = by_user(rows, with_targets);
  Examples examples{
      users_of(table, rows, users, raters, std::min(options.recommend, raters.items()), monitor), schema};
  if (with_targets) return examples;

  Examples lines{{}, {.width = schema.width, .names = schema.names, .kept = schema.kept}};
  take_kept(table, options, lines);
  for (const Role role : {kUser, kItem}) {
    lines.schema.target_names.emplace_back(
        role < columns.size() && !table.names.empty() ? table.names[columns[role]]
        : !schema.names.empty()                       ? schema.names[schema.features[role].position]
                                                      : kRoleNames.at(role));
  }
  lines.schema.target_names.insert(lines.schema.target_names.end(), {"rank", "score"});
  examples.format = [lines = std::move(lines), rows = std::move(rows), users = std::move(users),
                     recommending](const std::vector<Cells>& predictions) {
    return format_ranks(lines, rows, users, recommending, predictions);
  };
  return examples;
}

}  // namespace bary::io
