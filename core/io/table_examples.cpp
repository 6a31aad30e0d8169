#include "table_examples.hpp"

#include <bary/io/columns.hpp>
#include <bary/io/ratings.hpp>
#include <bary/io/survey.hpp>
#include <bary/sdk/random.hpp>

namespace bary::io {
namespace {

// The indices from `base` on become the features 0 .. width − 1.
Rows rebase(const Table& table, std::size_t base, std::size_t width, const Monitor& monitor) {
  SparseMatrix rows(width);
  std::size_t unseen = 0;
  for (std::size_t i = 0; i < table.size(); ++i) {
    table.numbers.for_each(i, [&](std::size_t j, double x) {
      if (j < base) {
        throw InputError(
            concat(table.locator()(i), ": the index 0 occurs, but those of the training file began at 1"));
      }
      if (j - base < width && x != 0) rows.add(j - base, x);
      unseen += j - base >= width;
    });
    rows.end_row();
  }
  if (unseen > 0)
    monitor.note(concat(table.source, ": ignored ", unseen, " entries with indices unseen in training"));
  return rows;
}

Rows features_of(const Table& table, const Schema& schema, const Monitor& monitor) {
  if (schema.index_base.has_value() != (table.format == Format::libsvm)) {
    throw InputError(concat(table.source, ": this is ", name_of(table.format),
                            ", and the model was trained on ",
                            schema.index_base ? "LIBSVM rows" : "a table"));
  }
  if (schema.index_base) return rebase(table, *schema.index_base, schema.width - *schema.index_base, monitor);
  std::vector<std::size_t> columns;
  for (const ColumnEncoding& feature : schema.features) columns.push_back(feature.position);
  return encode(table, schema.features, schema.locate(table, columns), monitor);
}

// A row without a label has an empty one, which for some spaces is an empty set.
void take_labels(const Table& table, Dataset& data) {
  const auto labelled = [](const Cells& label) { return label.size() > 0; };
  if (table.rows_before == 0 && std::none_of(table.labels.begin(), table.labels.end(), labelled))
    throw InputError(concat(table.locator()(0), ": the row has no label"));
  for (const Cells& label : table.labels) data.targets.push_back(labelled(label) ? label : Cells{""});
}

}  // namespace

bool uses_index_zero(const Rows& sparse) {
  const auto& indices = std::get<SparseView>(sparse.storage()).indices;
  return std::find(indices.begin(), indices.end(), 0) != indices.end();
}

ColumnRoles assign_roles(const Table& table, const ReadOptions& options) {
  ColumnRoles roles{{.width = table.width(), .names = table.names, .form = options.form}};
  Schema& schema = roles.schema;
  schema.group = select_columns(table, options.group, "--group");
  if (options.outputs.empty()) schema.targets = select_columns(table, options.target, "--target");
  schema.kept = select_columns(table, options.keep, "--keep");
  const auto ignored = select_columns(table, options.ignore, "--ignore");
  roles.split_by = select_columns(table, options.split_by, "--split-by");
  roles.categorical = select_columns(table, options.categorical, "--categorical");
  roles.categorical.insert(roles.categorical.end(), table.nominal.begin(), table.nominal.end());
  if (table.format == Format::libsvm) {
    schema.index_base = uses_index_zero(table.numbers) || table.width() == 0 ? 0 : 1;
    return roles;
  }

  std::vector<bool> taken(table.width());
  for (const auto& columns : {schema.targets, schema.kept, schema.group, ignored, roles.split_by}) {
    for (const std::size_t j : columns) taken[j] = true;
  }
  roles.inputs = indices(table.width());
  std::erase_if(roles.inputs, [&](std::size_t j) { return taken[j]; });
  if (options.outputs.empty() && schema.targets.empty() && !roles.inputs.empty()) {
    schema.targets = {roles.inputs.back()};
    roles.inputs.pop_back();
  }
  return roles;
}

void doubt_default_target(const Table& table, const Schema& schema, const ReadOptions& options,
                          const Monitor& monitor) {
  if (!options.target.empty() || schema.targets.empty()) return;
  const std::size_t target = schema.locate(table, schema.targets)[0];
  if (!identifies_rows(table, target)) return;
  monitor.warn(
      concat(table.source, ": ", table.title(target),
             " is the target because it comes last, but it holds dates or identifiers; see --target"));
}

void require_features(const Table& table, const Schema& schema) {
  if (!schema.features.empty() || schema.index_base) return;
  throw InputError(concat(table.source, ": of its ", table.width(),
                          table.width() == 1 ? " column" : " columns", ", none is left as an input"));
}

Form form_of(const Table& table, const ReadOptions& options) {
  const auto takes = [&](Form form) { return std::ranges::count(options.other_forms, form) > 0; };
  const bool joined = !options.group.empty() || !table.query_ids.empty();
  const bool rated = options.format == Format::ratings || (!joined && looks_like_ratings(table));
  // Any table would pass for ratings, so it must say that it holds them.
  const Form otherwise = options.form == Form::ratings && takes(Form::table) ? Form::table : options.form;
  const Form form = rated && takes(Form::ratings)    ? Form::ratings
                    : joined && takes(Form::queries) ? Form::queries
                                                     : otherwise;
  require_options_apply(form, options);
  return form;
}

void require_options_apply(Form form, const ReadOptions& options) {
  const auto refuse = [&](bool given, std::string_view option) {
    if (!given || form == Form::ratings) return;
    throw UsageError(
        concat(option, " is for ratings, and these examples have the form '", name_of(form), "'"));
  };
  refuse(options.format == Format::ratings, "--format ratings");
  refuse(!options.users.empty(), "--users");
  refuse(!options.history.empty(), "--history");
  refuse(options.recommend > 0, "--recommend");
  if (options.group.empty() || form == Form::sequences || form == Form::queries || form == Form::ratings)
    return;
  throw UsageError("--group joins rows into sequences or queries, which this space does not take");
}

std::string describe(const Table& table) {
  const bool columns = !table.is_binary() && table.format != Format::libsvm;
  return concat(table.source, ": ", name_of(table.format),
                !columns              ? ""
                : table.names.empty() ? " without a header"
                                      : " with a header");
}

TableOptions table_options(const Schema& schema, const ReadOptions& options) {
  if (holds_sentences(options.format))
    throw UsageError(
        concat("--format ", name_of(options.format), " holds sentences, and a table is expected"));
  const bool sparse = schema.index_base && options.format == Format::automatic;
  return {sparse ? Format::libsvm : options.format, options.header, schema.names};
}

std::vector<std::size_t> output_columns(const Table& table, const ReadOptions& options,
                                        const std::vector<std::string>& names) {
  if (!names.empty() && !table.names.empty())
    return Schema{.width = names.size(), .names = names}.locate(table, indices(names.size()));
  return options.target.empty() ? indices(table.width()) : select_columns(table, options.target, "--target");
}

void take_kept(const Table& table, const ReadOptions& options, Examples& examples) {
  const Schema& schema = examples.schema;
  if (options.keep.empty() && schema.kept.empty()) return;
  const auto kept = options.keep.empty() ? schema.locate(table, schema.kept)
                                         : select_columns(table, options.keep, "--keep");
  examples.kept = table.cells(kept);
  for (const std::size_t j : kept) {
    examples.kept_names.push_back(table.names.empty() ? concat("column", j + 1) : table.names[j]);
  }
}

Examples examples_of(const Table& table, const Schema& schema, bool with_targets, const ReadOptions& options,
                     const Monitor& monitor) {
  Examples examples{{.features = features_of(table, schema, monitor), .locate = table.locator()}, schema};
  Dataset& data = examples.data;
  if (!with_targets) take_kept(table, options, examples);
  if (!with_targets || !options.outputs.empty()) return examples;
  if (table.format == Format::libsvm) {
    take_labels(table, data);
  } else if (schema.targets.empty()) {
    throw UsageError(
        "the training targets came from a second file; name that of these examples with --outputs");
  } else {
    data.targets = table.cells(schema.locate(table, schema.targets));
    data.target_names = pick(schema.names, schema.targets);
  }
  return examples;
}

}  // namespace bary::io
