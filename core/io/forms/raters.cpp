#include <bary/io/columns/survey.hpp>
#include <bary/io/formats/table_reader.hpp>
#include <bary/io/forms/raters.hpp>
#include <bary/io/forms/tables.hpp>
#include <bary/sdk/bytes.hpp>
#include <bary/sdk/random.hpp>

namespace bary::io {

Raters::Raters(std::string_view saved) {
  if (saved.empty()) return;
  ByteReader reader(saved);
  reader(items_, ratings_, features_);
  columns_ = Schema::load(reader.read<std::string>());
  for (const std::string& item : items_) numbers_.emplace(item, numbers_.size());
  for (const auto& [user, own] : ratings_) {
    ByteReader::require(!own.empty());
    for (const auto& [item, rating] : own) ByteReader::require(item < items_.size());
  }
}

std::string Raters::save() const {
  ByteWriter writer;
  writer(items_, ratings_, features_, columns_.save());
  return writer.take();
}

std::size_t Raters::add(std::span<const Rating> rows) {
  std::unordered_map<std::string_view, decltype(ratings_)::mapped_type*> users;
  std::unordered_map<std::string_view, std::uint32_t> items;
  for (const auto& [user, item, value] : rows) {
    if (std::isnan(value)) continue;
    const auto [number, is_new] = items.try_emplace(item);
    if (is_new) {
      number->second = numbers_.try_emplace(std::string(item), items_.size()).first->second;
      if (number->second == items_.size()) items_.emplace_back(item);
    }
    auto*& own = users[user];
    if (own == nullptr) own = &ratings_[std::string(user)];
    own->emplace_back(number->second, value);
  }
  std::size_t replaced = 0;
  for (const auto& [user, own] : users) {
    // The last of equal items stays.
    std::ranges::stable_sort(*own, {}, [](const auto& rated) { return rated.first; });
    const auto kept = std::unique(own->rbegin(), own->rend(),
                                  [](const auto& a, const auto& b) { return a.first == b.first; });
    replaced += kept.base() - own->begin();
    own->erase(own->begin(), kept.base());
  }
  return replaced;
}

void Raters::describe(const ReadOptions& options, const Vocabulary& roster, const Monitor& monitor) {
  ReadOptions own = for_further_file(options);
  Table table =
      read_table(options.users, own, has_features() ? expectation_of(columns_) : Expectation(), monitor);
  if (!has_features()) {
    own.ignore = "1";
    own.encodes = false;  // the space takes a user's features as plain numbers
    own.categorical = options.categorical;
    own.numeric = options.numeric;
    const Survey found = survey(Pieces::of(table), own, false);
    monitor.note(io::describe(table) + io::describe(found, table));
    columns_ = found.schema;
  }
  const Rows rows = rows_of(table, columns_, Purpose::prediction, own, monitor).data.features;
  const auto names = table.cells(indices(1));
  std::set<std::string> listed;
  for (std::size_t i = 0; i < names.size(); ++i) {
    const std::string user = roster.spelled(names[i].text(0));
    if (user.empty()) continue;
    if (!listed.insert(user).second)
      throw InputError(concat(table.place(i), ": the user ", quote(user), " is listed twice; keep one row"));
    auto& features = features_[user] = std::vector<double>(rows.width());
    rows.for_each(i, [&](std::size_t j, double x) { features[j] = x; });
  }
}

std::vector<std::string> Raters::users() const {
  std::vector<std::string> names;
  for (const auto& [user, ratings] : ratings_) names.push_back(user);
  for (const auto& [user, features] : features_) names.push_back(user);
  return names;
}

sdk::User Raters::profile(const std::string& user) const {
  sdk::User profile;
  if (features_.contains(user)) profile.side = features_.at(user);
  if (!ratings_.contains(user)) return profile;
  for (const auto& [item, rating] : ratings_.at(user)) profile.known.emplace_back(items_[item], rating);
  return profile;
}

}  // namespace bary::io
