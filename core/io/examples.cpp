#include <map>

#include <bary/io/corpus.hpp>
#include <bary/io/examples.hpp>
#include <bary/io/groups.hpp>
#include <bary/io/pictures/album.hpp>
#include <bary/io/queries.hpp>
#include <bary/io/ratings.hpp>
#include <bary/io/records.hpp>
#include <bary/io/survey.hpp>

#include "table_examples.hpp"

namespace bary::io {
namespace {

Table open_table(const std::filesystem::path& path, const TableOptions& options, const Monitor& monitor) {
  Table table = read_table(path, options, monitor);
  monitor.note(concat(describe(table), ", ", table.size(), table.size() == 1 ? " row" : " rows"));
  return table;
}

// Later faults are those of the targets, so they are located in this file.
void take_outputs(const ReadOptions& options, const std::vector<std::string>& names, Dataset& data,
                  const Monitor& monitor) {
  const Table table =
      open_table(options.outputs, {.expected_rows = data.size(), .spaces_may_be_text = true}, monitor);
  if (table.size() != data.size()) {
    throw InputError(
        concat(table.source, ": there are ", table.size(), " targets for ", data.size(), " examples"));
  }
  const auto columns = output_columns(table, options, names);
  data.targets = table.cells(columns);
  data.target_names = pick(table.names, columns);
  data.locate = table.locator();
}

std::vector<std::size_t> number_groups(const std::vector<Cells>& keys) {
  std::map<std::vector<std::string>, std::size_t> numbers;
  std::vector<std::size_t> groups;
  groups.reserve(keys.size());
  for (const Cells& key : keys)
    groups.push_back(numbers.emplace(texts_of(key), numbers.size()).first->second);
  return groups;
}

const std::filesystem::path& output_pictures(const ReadOptions& options) {
  if (options.outputs.empty())
    throw UsageError("name the picture or the folder of the targets with --outputs");
  return options.outputs;
}

// As they are, unless a qid or the schema's columns join them.
Examples grouped(const Table& table, Examples rows) {
  const bool queries = rows.schema.form == Form::queries;
  if (queries && rows.schema.group.empty()) return join_documents(std::move(rows), table.query_ids);
  if (rows.schema.group.empty()) return rows;
  const auto keys = table.cells(rows.schema.locate(table, rows.schema.group));
  for (std::size_t i = 0; i < keys.size(); ++i) {
    if (keys[i].text(0).empty()) throw InputError(concat(table.locator()(i), ": the row's group is empty"));
  }
  return (queries ? join_documents : join_rows)(std::move(rows), number_groups(keys));
}

void refuse_inputs(const ReadOptions& options) {
  if (!options.inputs.empty())
    throw UsageError("--inputs applies to files of sentences; a table takes --ignore");
}

}  // namespace

Examples read_training(const std::filesystem::path& path, ReadOptions options, const Monitor& monitor) {
  if (options.other_forms.empty()) require_options_apply(options.form, options);
  if (has_tokens(options.form) && options.group.empty()) return read_training_corpus(path, options, monitor);
  refuse_inputs(options);
  if (is_picture(options.form)) return read_album(path, output_pictures(options), options.form);
  const Table table = open_table(path, table_options({}, options), monitor);
  options.form = form_of(table, options);
  if (options.form == Form::ratings) return read_training_ratings(table, options, monitor);
  ColumnRoles roles = assign_roles(table, options);
  doubt_default_target(table, roles.schema, options, monitor);
  if (!roles.schema.index_base)
    roles.schema.features = learn_encodings(table, roles.inputs, roles.categorical, monitor);
  require_features(table, roles.schema);
  Examples examples = examples_of(table, roles.schema, true, options, monitor);
  if (!options.outputs.empty()) take_outputs(options, {}, examples.data, monitor);
  examples.schema.target_names = examples.data.target_names;
  examples.data.groups =
      roles.split_by.empty() ? table.query_ids : number_groups(table.cells(roles.split_by));
  return grouped(table, std::move(examples));
}

Examples read_examples(const std::filesystem::path& path, const Schema& schema, bool with_targets,
                       const ReadOptions& options, const Monitor& monitor) {
  require_options_apply(schema.form, options);
  if (schema.form == Form::ratings) return read_ratings(path, schema, with_targets, options, monitor);
  if (has_tokens(schema.form) && schema.group.empty())
    return read_corpus(path, schema, with_targets, options, monitor);
  refuse_inputs(options);
  if (is_picture(schema.form))
    return read_album(path, with_targets ? output_pictures(options) : "", schema.form);
  const Table table = open_table(path, table_options(schema, options), monitor);
  Examples examples = examples_of(table, schema, with_targets, options, monitor);
  if (with_targets && !options.outputs.empty())
    take_outputs(options, schema.target_names, examples.data, monitor);
  return grouped(table, std::move(examples));
}

std::string format_predictions(const Examples& examples, const std::vector<Cells>& predictions) {
  if (examples.format) return examples.format(predictions);
  std::vector<std::string> header = examples.schema.target_names;
  const std::size_t width = predictions.empty() ? header.size() : predictions[0].size();
  if (header.size() != width) {
    header.clear();
    for (std::size_t j = 1; j <= width; ++j)
      header.push_back(width == 1 ? "prediction" : concat("prediction", j));
  }
  header.insert(header.end(), examples.kept_names.begin(), examples.kept_names.end());
  std::string text = examples.continues ? "" : csv_line(header);
  for (std::size_t i = 0; i < predictions.size(); ++i) {
    auto cells = texts_of(predictions[i]);
    for (std::size_t j = 0; j < examples.kept_names.size(); ++j) cells.push_back(examples.kept[i].text(j));
    text += csv_line(cells);
  }
  return text;
}

std::vector<std::string> texts_of(CellsView cells) {
  std::vector<std::string> texts;
  for (std::size_t j = 0; j < cells.size(); ++j) texts.push_back(cells.text(j));
  return texts;
}

}  // namespace bary::io
