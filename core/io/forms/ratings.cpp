// Rows of user, item and rating. Each user is one example. The schema keeps what the training users rated,
// which is their input from then on.
#include <atomic>

#include <bary/io/columns/cursor.hpp>
#include <bary/io/columns/decimals.hpp>
#include <bary/io/columns/kinds.hpp>
#include <bary/io/columns/names.hpp>
#include <bary/io/formats/table_reader.hpp>
#include <bary/io/forms/raters.hpp>
#include <bary/io/forms/rating_columns.hpp>
#include <bary/io/forms/tables.hpp>
#include <bary/sdk/missing.hpp>

namespace bary::io {
namespace {

using RowsByUser = std::vector<std::vector<std::size_t>>;
using Rosters = std::array<Vocabulary, 2>;  // of the users and the items

// The rows of a file, with the names that they point to.
struct RatingRows {
  using Names = std::unordered_map<std::string, std::string>;  // by the text of their cells

  std::vector<Rating> rows;
  std::shared_ptr<std::array<Names, 2>> names = std::make_shared<std::array<Names, 2>>();
};

// Decides how the names of the users and the items are spelled.
Rosters survey_names(const Table& table, std::span<const std::size_t> columns, Schema& schema) {
  std::array<std::unordered_map<std::string, std::size_t>, 2> counts;
  RowCursor row(table);
  for (std::size_t i = 0; i < table.size(); ++i) {
    row.move_to(i);
    for (const Role role : {kUser, kItem}) ++counts.at(role)[row.text(columns[role])];
  }
  const auto roster_of = [&](Role role) -> Vocabulary {
    const Tally cells(counts.at(role).begin(), counts.at(role).end());
    const Spelling spelling = spelling_of_names(cells);
    schema.features.push_back({.position = columns[role], .kind = Column::Kind::words, .spelling = spelling});
    std::vector<std::string> known;
    for (const auto& [name, count] : merged(cells, spelling)) known.push_back(name);
    return {std::move(known), spelling};
  };
  return {roster_of(kUser), roster_of(kItem)};
}

Column survey_ratings(const Table& table, std::size_t position, const ReadOptions& options) {
  Candidate column{&table, position};
  const Scrutiny scrutiny = table.plain ? Scrutiny::numbers : Scrutiny::spellings;
  add_to_profiles(table, {&position, 1}, {&scrutiny, 1}, MissingCodes(options.missing), {&column.profile, 1});
  return as_target(column, {.semicolons = table.semicolons, .given = options.decimal});
}

// `columns` has the user, and then perhaps the item and the rating. With `rated`, a row without that column
// is a purchase, which counts as 1.
RatingRows ratings_in(Table table, std::span<const std::size_t> columns, bool rated, const Rosters& rosters,
                      const Request& request) {
  const MissingCodes codes(request.schema.missing);
  if (columns.size() > kRating) {
    const Located rating{&request.schema.features[kRating], columns[kRating]};
    settle_decimals(table, {&rating, 1}, request.schema, request.options.decimal, false);
  }
  RatingRows read{std::vector<Rating>(table.size())};
  std::vector<Rating>& rows = read.rows;
  std::size_t unrated = 0;
  RowCursor row(table);
  const auto name_of = [&](Role role) -> std::string_view {
    const auto [entry, is_new] = read.names->at(role).try_emplace(row.text(columns[role]));
    if (is_new) entry->second = rosters.at(role).spelled(entry->first);
    return entry->second;
  };
  for (std::size_t i = 0; i < rows.size(); ++i) {
    row.move_to(i);
    rows[i].user = name_of(kUser);
    if (columns.size() > kItem) rows[i].item = name_of(kItem);
    if (!rated) continue;
    const double value = columns.size() > kRating ? row.number(columns[kRating]) : 1;
    const std::string text = columns.size() > kRating ? row.text(columns[kRating]) : "1";
    if (sdk::is_missing(text) || codes.has(text) || (columns.size() > kRating && codes.has(value)) ||
        row.is_empty()) {
      ++unrated;
      continue;
    }
    if (!std::isfinite(value))
      throw InputError(concat(table.place(i), ": the rating ", quote(text),
                              " is not a number; --target names its column"));
    if (rows[i].user.empty() || rows[i].item.empty())
      throw InputError(
          concat(table.place(i), ": the row has no ", kRoleNames.at(rows[i].user.empty() ? kUser : kItem)));
    rows[i].value = value;
  }
  if (unrated == rows.size()) throw InputError(table.source + ": no row has a rating");
  if (unrated > 0)
    request.monitor.note(concat(table.source, ": rows left out for lack of a rating: ", unrated));
  return read;
}

// Returns whether some replace an earlier one.
bool learn_ratings(const Table& table, const std::vector<Rating>& rows, Raters& raters,
                   const Monitor& monitor) {
  const std::size_t replaced = raters.add(rows);
  if (replaced > 0)
    monitor.note(concat(table.source, ": ratings that replace an earlier one of the same item: ", replaced));
  return replaced > 0;
}

// The rows that count, in the order of their users' first rows.
template <class Counts>
RowsByUser by_user(const std::vector<Rating>& rows, Counts counts) {
  std::unordered_map<std::string_view, std::size_t> numbers;
  RowsByUser users;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (!counts(rows[i])) continue;
    const auto [entry, fresh] = numbers.try_emplace(rows[i].user, users.size());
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
Dataset users_of(const Table& table, const std::vector<Rating>& rows, const RowsByUser& users,
                 const Raters& raters, std::size_t places, const Monitor& monitor) {
  Dataset data;
  data.inputs.resize(users.size());
  if (!users.empty() && !std::isnan(rows[users.front().front()].value)) data.targets.resize(users.size());
  std::vector<std::size_t> firsts(users.size());
  std::atomic<std::size_t> strangers = 0;
  std::atomic<std::size_t> undescribed = 0;
  parallel_for(users.size(), [&](std::size_t u) {
    const auto& own = users[u];
    firsts[u] = own.front();
    sdk::User user = raters.profile(std::string(rows[own.front()].user));
    strangers += user.known.empty() ? 1 : 0;
    undescribed += raters.has_features() && user.side.empty() ? 1 : 0;
    user.open_places = places;
    Array ratings = Array::filled({own.size(), 1});
    for (std::size_t k = 0; k < own.size() && places == 0; ++k) {
      user.to_rank.emplace_back(rows[own[k]].item);
      ratings[k] = rows[own[k]].value;
    }
    const Cells grown = user.cells();
    data.inputs[u] = grown;  // a copy has no spare room
    if (!data.targets.empty()) data.targets[u] = Cells(ratings);
  });
  data.locate = [locate = table.locator(), firsts](std::size_t user) { return locate(firsts[user]); };
  if (strangers > 0)
    monitor.note(concat(table.source, ": users with no known rating: ", strangers.load(),
                        "; --history FILE brings theirs"));
  if (undescribed > 0)
    monitor.note(
        concat(table.source, ": users with no side features, who count as average: ", undescribed.load()));
  return data;
}

// A prediction has a row of item, rank and score for each item that was ranked. A row of the file that names
// no item gets empty cells.
std::string format_ranks(Examples lines, const std::vector<Rating>& rows, const RowsByUser& users,
                         bool recommending, const std::vector<Cells>& predictions, Formulas formulas) {
  std::vector<Cells> cells;
  for (std::size_t i = 0; i < rows.size() && !recommending; ++i) cells.push_back({rows[i].user, "", "", ""});
  std::vector<std::size_t> origins;
  for (std::size_t u = 0; u < users.size(); ++u) {
    const Shape shape = predictions.at(u).shape();
    if (!recommending && shape.rows > users[u].size())
      throw Error(concat(shape.rows, " items were ranked for ", users[u].size(), " rows"));
    for (std::size_t k = 0; k < shape.rows; ++k) {
      const std::size_t row = origins.emplace_back(users[u][recommending ? 0 : k]);
      Cells& line = recommending ? cells.emplace_back() : cells[row];
      line = {rows[row].user};
      for (std::size_t j = 0; j < shape.columns; ++j) line.add(predictions[u].text(shape.index(k, j)));
    }
  }
  if (recommending) lines.kept = pick(lines.kept, origins);
  return format_predictions(lines, cells, formulas);
}

bool is_rated(const Rating& row) { return !std::isnan(row.value); }

Examples read_training_ratings(const Origin& origin, const ReadOptions& options, const Monitor& monitor) {
  if (options.users.empty() && !(options.categorical + options.numeric).empty())
    throw UsageError("without --users, --categorical or --numeric does not apply to ratings");
  const Table table = whole_table(origin, options, {}, {}, monitor);
  if (!table.weights.empty())
    throw InputError(table.source + ": single ratings cannot be weighted, since an example is a whole user");
  const std::vector<std::size_t> columns = choose_rating_columns(table, options);
  monitor.note(concat(
      table.source, ": the user is ", table.title(columns[kUser]), ", the item ", table.title(columns[kItem]),
      columns.size() > kRating ? " and the rating " + table.title(columns[kRating])
                               : ", and each row is a choice",
      table.width() > columns.size() ? "; the others are ignored (side features come by --users FILE)" : ""));
  Schema schema{.width = table.width(),
                .names = table.names,
                .kept = select_columns(table, options.keep, "--keep"),
                .form = Form::ratings,
                .missing = options.missing,
                .semicolons = table.semicolons};
  const Rosters rosters = survey_names(table, columns, schema);
  if (columns.size() > kRating) schema.features.push_back(survey_ratings(table, columns[kRating], options));
  const RatingRows read =
      ratings_in(table, columns, true, rosters, {schema, true, options, kWholeFile, monitor});
  const std::vector<Rating>& rows = read.rows;
  Raters raters;
  const bool repeats = learn_ratings(table, rows, raters, monitor);
  if (!options.users.empty()) raters.describe(options, rosters[kUser], monitor);
  schema.raters = raters.save();

  RowsByUser users = by_user(rows, is_rated);
  for (auto& own : users) {
    if (repeats) drop_replaced(rows, own);
  }
  return {users_of(table, rows, users, raters, 0, monitor), std::move(schema)};
}

// The rows name the items to rank, or with `options.recommend` the users alone.
void read_later_ratings(const Origin& origin, const Request& request, const VisitExamples& visit) {
  const auto& [schema, with_targets, options, piece_bytes, monitor] = request;
  const std::size_t roles = schema.features.size();
  if (roles != kRoles && roles != kRating)
    throw InputError("the model does not say what its users have rated");
  const Expectation expected = expectation_of_ratings(schema);
  const Table table = origin.table ? *origin.table : read_table(origin.file(), options, expected, monitor);
  Raters raters(schema.raters);
  const Rosters rosters{Vocabulary(raters.users(), schema.features[kUser].spelling),
                        Vocabulary(raters.items(), schema.features[kItem].spelling)};
  if (!options.history.empty()) {
    const Table history = read_table(options.history, for_further_file(options), expected, monitor);
    const RatingRows read =
        ratings_in(history, find_rating_columns(history, schema, roles), true, rosters, request);
    learn_ratings(history, read.rows, raters, monitor);
  }
  if (!options.users.empty()) {
    if (!raters.has_features())
      throw UsageError("--users brings side features, and the model was trained without");
    raters.describe(options, rosters[kUser], monitor);
  }
  const bool recommending = options.recommend > 0;
  const auto columns = find_rating_columns(table, schema, with_targets ? roles : recommending ? 1 : 2);
  RatingRows read = ratings_in(table, columns, with_targets, rosters, request);
  const std::vector<Rating>& rows = read.rows;
  RowsByUser users = by_user(rows, [&](const Rating& row) {
    return request.with_targets ? is_rated(row) : recommending || !row.item.empty();
  });
  if (users.empty()) throw InputError(table.source + ": no row has an item");
  Examples examples{
      users_of(table, rows, users, raters, std::min(options.recommend, raters.items().size()), monitor),
      schema};
  if (with_targets) return visit(examples);

  Examples lines{{}, {.width = schema.width, .names = schema.names, .kept = schema.kept}};
  take_kept(table, options, lines);
  for (const Role role : {kUser, kItem}) {
    std::string name(kRoleNames.at(role));
    if (!schema.names.empty()) name = schema.names[schema.features[role].position];
    if (role < columns.size() && !table.names.empty()) name = table.names[columns[role]];
    lines.schema.target_names.push_back(name);
  }
  lines.schema.target_names.insert(lines.schema.target_names.end(), {"rank", "score"});
  examples.format = [lines = std::move(lines), read = std::move(read), users = std::move(users),
                     recommending](const std::vector<Cells>& predictions, Formulas formulas) {
    return format_ranks(lines, read.rows, users, recommending, predictions, formulas);
  };
  visit(examples);
}

}  // namespace

const FormEntry kRatingsForm{
    .form = Form::ratings,
    .options = "target ignore keep categorical numeric decimal missing group format users history recommend",
    .predicted = "item, rank, score",
    .read_training = read_training_ratings,
    .read = read_later_ratings,
    .open_records = open_user_records,
    .is_shown_by = shows_ratings,
    .must_be_shown = true};

}  // namespace bary::io
