// A record with a user, for whom items are ranked or recommended.
#include <bary/io/forms/raters.hpp>
#include <bary/io/forms/rating_columns.hpp>
#include <bary/io/records/layout.hpp>
#include <bary/io/records/record_form.hpp>

namespace bary::io {
namespace {

const Schema& with_raters(const Schema& schema) {
  if (schema.features.size() < kRating) throw UsageError("the model does not say what its users have rated");
  return schema;
}

class UserRecords final : public RecordForm {
 public:
  explicit UserRecords(const RecordContext& context)
      : context_(context),
        schema_(with_raters(context.schema)),
        raters_(schema_.raters),
        users_(raters_.users(), schema_.features[kUser].spelling),
        items_(raters_.items(), schema_.features[kItem].spelling) {}

  Reading read(std::span<const Value> records, const Monitor& /*monitor*/) const override {
    const Value& record = records.front();
    const Value* name = record.is_record() ? field_of(record, kUser) : &record;
    const Value* history = given_field(record, "history");
    if (name == nullptr && history == nullptr)
      throw InputError("a record must have a 'user', or a 'history'");
    sdk::User user = name != nullptr ? raters_.profile(users_.spelled(name_in(*name))) : sdk::User();
    const bool is_known = !user.known.empty() || !user.side.empty();
    if (history != nullptr) add_history(*history, user);
    choose_items(record, user);
    return {.data = {.inputs = {user.cells()}},
            .fields = {{"user", name != nullptr ? *name : Value()}, {"known", is_known}}};
  }

  Record write(CellsView prediction) const override {
    Value::List items;
    for (std::size_t first = 0; first + 2 < prediction.size(); first += 3) {
      items.emplace_back(Record{{"item", prediction.text(first)},
                                {"rank", prediction.numbers()[first + 1]},
                                {"score", prediction.numbers()[first + 2]}});
    }
    return {{"items", std::move(items)}};
  }

  Record describe() const override {
    const Value::List inputs{input_field("user", "category", true),
                             input_field("recommend", "number", false)};
    return {{"inputs", inputs}, {"example", Record{{"user", "someone new"}, {"recommend", kUsualCount}}}};
  }

 private:
  static constexpr std::size_t kUsualCount = 10;

  // Under the name of its role, or of its column in training.
  const Value* field_of(const Value& record, Role role) const {
    const Value* found = given_field(record, kRoleNames.at(role));
    return found != nullptr ? found : given_field(record, schema_.name_of(schema_.features[role]));
  }

  // Such a field may be a misspelt `items`.
  void refuse_strange_fields(const Value& record) const {
    if (!record.is_record()) return;
    for (const Field& field : record.record()) {
      const auto is_in = [&](const auto& names) { return std::ranges::count(names, field.name) > 0; };
      if (is_among(field.name, "user history items recommend") || is_in(schema_.names) ||
          is_in(context_.kept))
        continue;
      throw InputError(concat("the record has ", quote(field.name), ", and neither 'items' nor 'recommend'"));
    }
  }

  std::string name_in(const Value& value) const {
    std::string name = value.is_number() || value.is_text() ? cell_of(value) : "";
    if (name.empty()) throw InputError("a user or an item must be a string or a number, and not empty");
    context_.require_short(name);
    return name;
  }

  void require_few(std::size_t items) const {
    if (items > context_.limits.rows)
      throw LimitError(concat("there are more items than the limit, ", context_.limits.rows));
  }

  // Ratings by item or, where training had purchases, a list of items. They replace those of training.
  void add_history(const Value& history, sdk::User& user) const {
    const bool has_ratings = schema_.features.size() > kRating;
    std::map<std::string, double> known(user.known.begin(), user.known.end());
    if (history.is_list() && !has_ratings) {
      require_few(history.list().size());
      for (const Value& item : history.list()) known[items_.spelled(name_in(item))] = 1;
    } else {
      require_few(history.record("'history'").size());
      for (const auto& [item, rating] : history.record()) {
        if (!std::isfinite(rating.number("a rating"))) throw InputError("a rating must be finite");
        known[items_.spelled(name_in(item))] = rating.number();
      }
    }
    user.known.assign(known.begin(), known.end());
  }

  void choose_items(const Value& record, sdk::User& user) const {
    const Value* list = given_field(record, "items");
    const Value* one = field_of(record, kItem);
    const Value* count = given_field(record, "recommend");
    const std::size_t usual = context_.options.recommend;
    if (count != nullptr && list != nullptr) throw InputError("'items' and 'recommend' do not go together");
    if (list == nullptr && (count != nullptr || usual > 0 || one == nullptr)) {
      if (count == nullptr && usual == 0) refuse_strange_fields(record);
      std::size_t wanted = usual > 0 ? usual : kUsualCount;
      if (count != nullptr) wanted = count->count("'recommend'", context_.limits.rows);
      if (wanted == 0) throw InputError("'recommend' must be 1 or more");
      user.open_places = std::min(wanted, raters_.items().size());
      return;
    }
    const std::span<const Value> items =
        list != nullptr ? std::span(list->list("'items'")) : std::span(one, 1);
    if (items.empty()) throw InputError("'items' is empty");
    require_few(items.size());
    for (const Value& item : items) user.to_rank.push_back(items_.spelled(name_in(item)));
  }

  const RecordContext& context_;
  const Schema& schema_;
  Raters raters_;
  Vocabulary users_;
  Vocabulary items_;
};

}  // namespace

std::unique_ptr<RecordForm> open_user_records(const RecordContext& context) {
  if (!context.options.history.empty() || !context.options.users.empty())
    throw UsageError("--history and --users do not apply to records; give a record its own 'history'");
  return std::make_unique<UserRecords>(context);
}

}  // namespace bary::io
