#include <bary/io/columns/names.hpp>
#include <bary/io/forms/token_roles.hpp>
#include <bary/sdk/random.hpp>

namespace bary::io {
namespace {

using Positions = std::vector<std::size_t>;

bool is_listed(const Positions& columns, std::size_t j) { return std::ranges::count(columns, j) > 0; }

Positions select(const Sentences& file, std::string_view list, std::string_view option) {
  if (!list.empty() && !entry_of(file.format).has_columns)
    throw UsageError(concat(option, " does not apply to the format ", name_of(file.format)));
  return select_columns({file.name, file.format, file.names, Matrix<double>(0, file.width)}, list, option);
}

bool mostly_among(const Sentences& file, std::size_t column, const std::vector<std::string>& values) {
  std::size_t known = 0;
  for (std::size_t t = 0; t < file.tokens(); ++t)
    known += std::binary_search(values.begin(), values.end(), file.input(t, column));
  return 2 * known > file.tokens();
}

// `free` are the columns that are not ignored.
Positions choose_targets(const Sentences& file, const ReadOptions& options, const Positions& free) {
  const std::size_t count = options.token_columns.target_count;
  Positions targets = select(file, options.target, "--target");
  if (targets.empty()) targets = columns_named(options.token_columns.targets, file.names);
  if (targets.empty() && file.tag_column) targets = {*file.tag_column};
  if (!targets.empty()) {
    require_target_count(targets.size(), options.token_columns);
    return targets;
  }
  return {free.end() - static_cast<std::ptrdiff_t>(std::min(count, free.size())), free.end()};
}

// The word, and for each other input the last column that holds its values: a tagger adds its own last.
Positions recognise_inputs(const Sentences& file, const Schema& schema) {
  Positions inputs{file.word_column};
  for (std::size_t k = 1; k < schema.features.size(); ++k) {
    Positions candidates = indices(file.width);
    std::erase_if(candidates, [&](std::size_t j) {
      return is_listed(inputs, j) || !mostly_among(file, j, schema.features[k].categories);
    });
    if (candidates.empty() && file.width == schema.features.size()) return indices(file.width);
    if (candidates.empty()) {
      throw InputError(concat(
          file.name, ": the model takes ", schema.features.size(), " columns, a word and its tags, and ",
          file.width == 1 ? "there are only words; pipe them through a tagger first"
                          : "no column has the tags of training; name the columns with --inputs"));
    }
    inputs.push_back(candidates.back());
  }
  return inputs;
}

// The last run of columns that hold the tags of training.
Positions recognise_targets(const Sentences& file, const Schema& schema, const Positions& inputs) {
  const std::size_t count = schema.token_columns.target_count;
  const auto has_tags = [&](std::size_t j) {
    return !is_listed(inputs, j) && mostly_among(file, j, schema.tags);
  };
  for (std::size_t end = file.width; end >= count; --end) {
    Positions run = indices(count, end - count);
    if (std::ranges::all_of(run, has_tags)) return run;
  }
  throw InputError(concat(file.name, ": no ",
                          count == 1 ? "column has" : concat(count, " adjacent columns have"),
                          " the tags to compare the predictions with"));
}

TokenRoles find_roles(const Sentences& file, const Schema& schema, bool with_targets,
                      const ReadOptions& options) {
  TokenRoles roles;
  const bool alike = file.format == schema.format;
  const bool whole = alike && file.width == schema.width;
  const bool lacks_targets = alike && !whole && file.width + schema.targets.size() == schema.width;
  if (whole || lacks_targets) {
    for (const Column& feature : schema.features) {
      const auto is_absent_before = [&](std::size_t j) { return lacks_targets && j < feature.position; };
      roles.inputs.push_back(feature.position - std::ranges::count_if(schema.targets, is_absent_before));
    }
  }
  if (!options.inputs.empty()) roles.inputs = select(file, options.inputs, "--inputs");
  if (roles.inputs.empty()) roles.inputs = recognise_inputs(file, schema);
  if (roles.inputs.size() != schema.features.size())
    throw UsageError(concat("--inputs names ", roles.inputs.size(), " columns, and the model takes ",
                            schema.features.size()));

  if (schema.form == Form::trees) return roles;
  roles.targets = whole ? schema.targets : columns_named(schema.token_columns.targets, file.names);
  if (roles.targets.empty() && with_targets) roles.targets = recognise_targets(file, schema, roles.inputs);
  return roles;
}

// Of a model that was trained on no file. Unless the file must have targets, every column is an input.
TokenRoles roles_without_schema(const Sentences& file, const Request& request) {
  ReadOptions options = request.options;
  options.token_columns = request.schema.token_columns;
  if (request.with_targets || file.tag_column || !entry_of(file.format).has_columns)
    return choose_roles(file, options);
  Positions inputs = select(file, options.inputs, "--inputs");
  if (inputs.empty()) inputs = columns_named(options.token_columns.inputs, file.names);
  return {inputs.empty() ? indices(file.width) : inputs};
}

}  // namespace

TokenRoles choose_roles(const Sentences& file, const ReadOptions& options) {
  if (options.form == Form::trees) {
    if (options.inputs.empty()) return {{0, 1}};
    throw UsageError("trees have no columns for --inputs to choose");
  }
  const Positions ignored = select(file, options.ignore, "--ignore");
  Positions free = indices(file.width);
  std::erase_if(free, [&](std::size_t j) { return is_listed(ignored, j); });
  const Positions targets = choose_targets(file, options, free);
  const auto is_target = [&](std::size_t j) { return is_listed(targets, j); };

  Positions inputs = select(file, options.inputs, "--inputs");
  if (std::ranges::any_of(inputs, is_target)) throw UsageError("--inputs includes the target");
  if (inputs.empty()) inputs = columns_named(options.token_columns.inputs, file.names);
  if (inputs.empty()) inputs = file.tag_column ? Positions{file.word_column} : free;
  std::erase_if(inputs, [&](std::size_t j) { return is_target(j) || is_listed(ignored, j); });
  const std::size_t count = options.token_columns.target_count;
  if (!inputs.empty() && targets.size() == count) return {inputs, targets};
  throw InputError(concat(file.name, ": no column is left as an input; a line needs a word and ",
                          count == 1 ? "a tag" : concat(count, " targets"),
                          ", and the rows of a table need --group"));
}

TokenRoles roles_for(const Sentences& file, const Request& request) {
  const Schema& schema = request.schema;
  if (schema.format == Format::automatic) return roles_without_schema(file, request);
  TokenRoles roles = find_roles(file, schema, request.with_targets, request.options);
  for (std::size_t k = 1; k < roles.inputs.size(); ++k) {
    const std::size_t j = roles.inputs[k];
    const auto& known = schema.features[k].categories;
    if (known.empty() || mostly_among(file, j, known)) continue;
    if (!file.no_tag.empty() && mostly_among(file, j, {std::string(file.no_tag)})) {
      request.monitor.warn(concat(file.name, ": the column ", file.names[j], " is mostly ",
                                  quote(file.no_tag),
                                  ", and the model reads it; pipe the file through a tagger first"));
    } else {
      request.monitor.warn(concat(file.name, ": most values in column ", j + 1,
                                  " never occurred in training; are they of another tag set?"));
    }
  }
  return roles;
}

std::vector<std::size_t> columns_named(std::string_view list, const std::vector<std::string>& names) {
  const Names known(names);
  Positions columns;
  for (const std::string_view name : split(list, ",")) {
    const auto found = known.find(trim(name));
    if (!found) return {};
    columns.push_back(*found);
  }
  return columns;
}

void require_target_count(std::size_t named, const TokenColumns& wanted) {
  if (named == wanted.target_count) return;
  if (wanted.target_count == 1) throw UsageError("--target must name one column: a token has one tag");
  throw UsageError(concat("--target must name ", wanted.target_count,
                          " columns, since a token of this space has as many targets",
                          wanted.targets.empty() ? "" : ": " + wanted.targets));
}

}  // namespace bary::io
