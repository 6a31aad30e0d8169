#include <bary/io/columns/encoder_choices.hpp>
#include <bary/io/columns/names.hpp>
#include <bary/io/forms/tables.hpp>

namespace bary::io {
namespace {

// Of the forms that a table may show, the first wins.
constexpr std::array kFormEntries{&kTableForm, &kPicturesForm, &kMapsForm,   &kSequencesForm,
                                  &kTreesForm, &kQueriesForm,  &kRatingsForm};

void require_options_apply(Form form, const ReadOptions& options) {
  require_options_apply(entry_of(form).options, options, concat("the form '", name_of(form), "'"));
}

}  // namespace

const FormEntry& entry_of(Form form) {
  const auto* found = std::ranges::find(kFormEntries, form, &FormEntry::form);
  if (found == kFormEntries.end()) throw Error("there is no such form of examples");
  return **found;
}

Form form_of(const Table& table, const ReadOptions& options) {
  const auto takes = [&](Form form) { return std::ranges::count(options.other_forms, form) > 0; };
  const auto* shown = std::ranges::find_if(kFormEntries, [&](const FormEntry* entry) {
    return entry->is_shown_by != nullptr && takes(entry->form) && entry->is_shown_by(table, options);
  });
  const Form otherwise =
      entry_of(options.form).must_be_shown && takes(Form::table) ? Form::table : options.form;
  const Form form = shown == kFormEntries.end() ? otherwise : (*shown)->form;
  require_options_apply(form, options);
  return form;
}

void require_options_apply(std::string_view applicable, const ReadOptions& options,
                           std::string_view examples) {
  struct Option {
    std::string_view name;
    bool given;
    std::string_view purpose;
  };
  constexpr std::string_view kTables = "applies to tables";
  constexpr std::string_view kRatings = "is for ratings";
  const std::array<Option, 21> all{
      {{"outputs", !options.outputs.empty(), "applies to tables and pictures"},
       {"target", !options.target.empty(), "chooses among columns"},
       {"ignore", !options.ignore.empty(), "chooses among columns"},
       {"keep", !options.keep.empty(), kTables},
       {"categorical", !options.categorical.empty(), kTables},
       {"numeric", !options.numeric.empty(), kTables},
       {"text", !options.text.empty(), kTables},
       {"date", !options.date.empty(), kTables},
       {"pictures", !options.pictures.empty(), kTables},
       {"encoder", !options.encoders.empty() || !options.encoder_options.empty(),
        "applies to tables and sentences"},
       {"split-by", !options.split_by.empty(), kTables},
       {"weight", !options.weight.empty(), "applies to tables of examples"},
       {"baseline", !options.baseline.empty(), "applies to tables with an example in each row"},
       {"decimal", options.decimal != sdk::Decimal::unknown, kTables},
       {"missing", options.missing.has_value(), "applies to tables and pictures"},
       {"group", !options.group.empty(), "joins rows into sequences or queries"},
       {"inputs", !options.inputs.empty(), "applies to files of sentences; a table takes --ignore"},
       {"format ratings", options.format == Format::ratings, kRatings},
       {"users", !options.users.empty(), kRatings},
       {"history", !options.history.empty(), kRatings},
       {"recommend", options.recommend > 0, kRatings}}};
  for (const auto& [name, given, purpose] : all) {
    if (given && !is_among(split(name, " ")[0], applicable))
      throw UsageError(concat("--", name, " ", purpose, ", and these examples have ", examples));
  }
}

Schema with_missing_codes(Schema schema, const ReadOptions& options) {
  if (!options.missing) return schema;
  if (!schema.missing) schema.missing.emplace();
  std::ranges::copy(*options.missing, std::back_inserter(*schema.missing));
  return schema;
}

Schema bare_schema(Form form, std::size_t features, const std::vector<std::string>& target_names) {
  const auto make = entry_of(form).bare_schema;
  Schema schema = make != nullptr ? make(features, target_names) : Schema();
  schema.form = form;
  schema.target_names = target_names;
  return schema;
}

Examples read_training(Origin origin, ReadOptions options, const Monitor& monitor) {
  const auto may_be_shown = [](Form form) { return entry_of(form).is_shown_by != nullptr; };
  if (std::ranges::any_of(options.other_forms, may_be_shown)) {
    origin.table = whole_table(origin, options, {}, {}, monitor);
    options.form = form_of(*origin.table, options);
  }
  require_options_apply(options.form, options);
  return entry_of(options.form).read_training(origin, options, monitor);
}

void read_later(const Origin& origin, const Request& request, const VisitExamples& visit) {
  require_options_apply(request.schema.form, request.options);
  if (request.options.keeps_faults && (request.with_targets || !entry_of(request.schema.form).streams)) {
    throw UsageError(concat("--on-error row takes JSON Lines for this model, since the lines of a file of ",
                            name_of(request.schema.form), " are not examples one by one"));
  }
  open_encoders(request.schema, request.options);
  const Schema schema = with_missing_codes(request.schema, request.options);
  ReadOptions options = request.options;
  options.form = schema.form;
  options.missing = schema.missing;
  const auto width = std::make_shared<std::size_t>();
  bool continues = false;
  entry_of(schema.form)
      .read(origin, {schema, request.with_targets, options, request.piece_bytes, request.monitor},
            [&](Examples& piece) {
              piece.continues = std::exchange(continues, true);
              piece.predicted_columns = width;
              visit(piece);
            });
}

}  // namespace bary::io
