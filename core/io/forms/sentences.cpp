// Examples that are sentences, for spaces that take sequences or trees.
#include <bary/algebra/machine.hpp>
#include <bary/io/columns/names.hpp>
#include <bary/io/columns/spelling.hpp>
#include <bary/io/formats/sentences.hpp>
#include <bary/io/forms/tables.hpp>
#include <bary/io/forms/words.hpp>
#include <bary/io/text/unicode.hpp>
#include <bary/sdk/random.hpp>

namespace bary::io {
namespace {

using Corpus = std::vector<std::shared_ptr<const Sentences>>;
using Columns = std::vector<std::size_t>;

constexpr std::string_view kSentenceOptions = "target ignore inputs encoder";

struct Roles {
  Columns inputs;
  std::optional<std::size_t> target{};
};

// ---- Columns ----

Columns select(const Sentences& file, std::string_view list, std::string_view option) {
  if (!list.empty() && !entry_of(file.format).has_columns)
    throw UsageError(concat(option, " does not apply to the format ", name_of(file.format)));
  return select_columns({file.name, file.format, file.names, Matrix<double>(0, file.width)}, list, option);
}

// The first few hundred different values, sorted: enough to know the column again.
std::vector<std::string> values_of(const Corpus& corpus, std::size_t column) {
  constexpr std::size_t kMostValues = 500;
  constexpr std::size_t kMostTokens = 20'000;
  std::set<std::string_view> values;
  std::size_t seen = 0;
  for (const auto& file : corpus) {
    for (std::size_t t = 0; t < file->tokens() && seen++ < kMostTokens; ++t)
      values.insert(file->cell(t, column));
  }
  return values.size() > kMostValues ? std::vector<std::string>()
                                     : std::vector<std::string>(values.begin(), values.end());
}

template <class Test>
bool all_cells(const Sentences& file, std::size_t column, Test test) {
  for (std::size_t t = 0; t < file.tokens(); ++t) {
    if (!test(file.cell(t, column))) return false;
  }
  return true;
}

bool mostly_among(const Sentences& file, std::size_t column, const std::vector<std::string>& values) {
  std::size_t known = 0;
  for (std::size_t t = 0; t < file.tokens(); ++t)
    known += std::binary_search(values.begin(), values.end(), file.cell(t, column));
  return 2 * known > file.tokens();
}

Roles choose_roles(const Sentences& file, const ReadOptions& options) {
  if (options.form == Form::trees) {
    if (options.inputs.empty()) return {{0, 1}};
    throw UsageError("trees have no columns for --inputs to choose");
  }
  const Columns ignored = select(file, options.ignore, "--ignore");
  const auto is_ignored = [&](std::size_t j) { return std::count(ignored.begin(), ignored.end(), j) > 0; };
  Columns free = indices(file.width);
  std::erase_if(free, is_ignored);
  Columns targets = select(file, options.target, "--target");
  if (targets.size() > 1) throw UsageError("--target must name one column: a token has one tag");
  if (targets.empty()) targets = {file.tag_column.value_or(free.empty() ? 0 : free.back())};
  Columns inputs = select(file, options.inputs, "--inputs");
  if (std::count(inputs.begin(), inputs.end(), targets[0]) > 0)
    throw UsageError("--inputs includes the target");
  if (inputs.empty()) inputs = file.tag_column ? Columns{file.word_column} : free;
  std::erase_if(inputs, [&](std::size_t j) { return j == targets[0] || is_ignored(j); });
  if (!inputs.empty()) return {inputs, targets[0]};
  throw InputError(concat(file.name, ": no column is left as an input; a line needs a word and a tag, ",
                          "and the rows of a table need --group"));
}

// The word, and for each other input the last column that holds its values: a tagger adds its own last.
Columns recognise_inputs(const Sentences& file, const Schema& schema) {
  Columns inputs{file.word_column};
  for (std::size_t k = 1; k < schema.features.size(); ++k) {
    Columns candidates = indices(file.width);
    std::erase_if(candidates, [&](std::size_t j) {
      return std::count(inputs.begin(), inputs.end(), j) > 0 ||
             !mostly_among(file, j, schema.features[k].categories);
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

Roles find_roles(const Sentences& file, const Schema& schema, bool with_targets, const ReadOptions& options) {
  Roles roles;
  const bool alike = file.format == schema.format;
  const bool whole = alike && file.width == schema.width;
  const bool lacks_target = alike && !schema.targets.empty() && file.width + 1 == schema.width;
  if (whole || lacks_target) {
    for (const Column& feature : schema.features)
      roles.inputs.push_back(feature.position - (lacks_target && feature.position > schema.targets[0]));
  }
  if (!options.inputs.empty()) roles.inputs = select(file, options.inputs, "--inputs");
  if (roles.inputs.empty()) roles.inputs = recognise_inputs(file, schema);
  if (roles.inputs.size() != schema.features.size())
    throw UsageError(concat("--inputs names ", roles.inputs.size(), " columns, and the model takes ",
                            schema.features.size()));

  if (whole && !schema.targets.empty()) roles.target = schema.targets[0];
  if (roles.target || !with_targets || schema.form == Form::trees) return roles;
  for (std::size_t j = 0; j < file.width; ++j) {
    if (std::count(roles.inputs.begin(), roles.inputs.end(), j) == 0 && mostly_among(file, j, schema.tags))
      roles.target = j;
  }
  if (!roles.target)
    throw InputError(concat(file.name, ": no column has the tags to compare the predictions with"));
  return roles;
}

// Of a file for a model. One that was trained on no file takes every column.
Roles roles_for(const Sentences& file, const Request& request) {
  const Schema& schema = request.schema;
  if (schema.format == Format::automatic) {
    const bool bare = !request.with_targets && !file.tag_column && entry_of(file.format).has_columns;
    const Columns given = select(file, request.options.inputs, "--inputs");
    return bare ? Roles{given.empty() ? indices(file.width) : given} : choose_roles(file, request.options);
  }
  Roles roles = find_roles(file, schema, request.with_targets, request.options);
  for (std::size_t k = 1; k < roles.inputs.size(); ++k) {
    const auto& known = schema.features[k].categories;
    if (known.empty() || mostly_among(file, roles.inputs[k], known)) continue;
    request.monitor.warn(concat(file.name, ": most values in column ", roles.inputs[k] + 1,
                                " never occurred in training; are they of another tag set?"));
  }
  return roles;
}

// ---- Examples ----

template <class Respell>
Cells cells_of(const Sentences& file, std::size_t sentence, std::span<const std::size_t> columns,
               Respell respell) {
  Cells cells;
  for (std::size_t t = file.starts[sentence]; t < file.starts[sentence + 1]; ++t) {
    for (const std::size_t j : columns) cells.add(respell(file.cell(t, j)), to_number(file.cell(t, j)));
  }
  cells.reshape({cells.size() / columns.size(), columns.size()});
  return cells;
}

std::string written(const Sentences& file, Form form, std::optional<std::size_t> target,
                    std::span<const Cells> predictions) {
  std::vector<std::string> texts;
  for (const Cells& prediction : predictions) {
    for (std::size_t k = 0; k < prediction.size(); ++k) texts.push_back(prediction.text(k));
  }
  if (form == Form::trees) return join(texts, "\n") + "\n";
  if (texts.size() != file.tokens())
    throw Error(concat(texts.size(), " tags were predicted for ", file.tokens(), " tokens"));
  return entry_of(file.format).write(file, texts, target);
}

void require_targets(const Sentences& file, Form form, std::optional<std::size_t> target = {}) {
  if (form == Form::trees && file.trees.empty())
    throw InputError(concat(file.name, ": there are no trees in Penn brackets"));
  if (!file.has_tags) throw InputError(concat(file.name, ": plain text has no tags"));
  const auto is_unused = [&](std::string_view cell) { return cell == file.no_tag; };
  if (target && !file.no_tag.empty() && all_cells(file, *target, is_unused))
    throw InputError(
        concat(file.name, ": the column ", file.names[*target], " has no tags, only ", quote(file.no_tag)));
}

void require_like(const Sentences& first, const Sentences& file) {
  if (file.width == first.width && file.format == first.format) return;
  throw InputError(concat(file.name, ":", file.lines[0], ": this line has ", file.width, " columns of ",
                          name_of(file.format), ", and those before have ", first.width, " of ",
                          name_of(first.format)));
}

Examples sentences_of(const Corpus& corpus, const Schema& schema, const Roles& roles, bool with_targets) {
  std::vector<std::pair<const Sentences*, std::size_t>> sentences;
  for (const auto& file : corpus) {
    require_like(*corpus[0], *file);
    if (with_targets) require_targets(*file, schema.form, roles.target);
    for (std::size_t s = 0; s < file->size(); ++s) sentences.emplace_back(file.get(), s);
  }
  Examples examples{{.targets = std::vector<Cells>(with_targets ? sentences.size() : 0),
                     .inputs = std::vector<Cells>(sentences.size())},
                    schema};
  for (std::size_t k = 0; k < sentences.size() && with_targets; ++k) {
    const auto [file, s] = sentences[k];
    if (!file->weights.contains(s)) continue;
    examples.data.weights.resize(sentences.size(), 1);
    examples.data.weights[k] = file->weights.at(s);
  }
  const bool verbatim = schema.features.empty() || schema.features[0].spelling == Spelling::verbatim;
  const auto word = [&](std::string_view text) {
    return verbatim ? std::string(text) : with_accents_composed(text);
  };
  const auto tag = [&](std::string_view text) { return respelled(text, schema.target_column(0).spelling); };
  parallel_for(sentences.size(), [&](std::size_t k) {
    const auto [file, s] = sentences[k];
    examples.data.inputs[k] = cells_of(*file, s, roles.inputs, word);
    if (!with_targets) return;
    examples.data.targets[k] =
        roles.target ? cells_of(*file, s, {&*roles.target, 1}, tag) : Cells{word(file->trees[s])};
  });
  examples.data.locate_row = [corpus, sentences](std::size_t k, std::size_t token) {
    const auto [file, s] = sentences[k];
    return concat(file->name, ":", file->lines[file->starts[s] + token]);
  };
  examples.data.locate = [locate = examples.data.locate_row](std::size_t k) { return locate(k, 0); };
  examples.format = [corpus, form = schema.form, target = roles.target](std::span<const Cells> predictions,
                                                                        Formulas /*of CSV*/) {
    std::string text;
    for (const auto& file : corpus) {
      text += written(*file, form, target, predictions.first(std::min(file->size(), predictions.size())));
      predictions = predictions.subspan(std::min(file->size(), predictions.size()));
    }
    return text;
  };
  return examples;
}

Examples read_training_sentences(const Origin& origin, const ReadOptions& given, const Monitor& monitor) {
  if (!given.group.empty()) return read_training_groups(origin, given, monitor);
  require_options_apply(kSentenceOptions, given, "the form of sentences");
  ReadOptions options = given;
  if (options.form == Form::trees && options.format == Format::automatic) options.format = Format::penn;
  Corpus corpus;
  read_sentences(origin.path, options, {}, kWholeFile, monitor,
                 [&](auto file) { corpus.push_back(std::move(file)); });
  const Sentences& first = *corpus[0];
  for (const auto& file : corpus) require_like(first, *file);
  require_targets(first, options.form);
  const Roles roles = choose_roles(first, options);
  Schema schema{.width = first.width, .names = first.names, .form = options.form, .format = first.format};
  for (const std::size_t j : roles.inputs)
    schema.features.push_back(
        {j, schema.features.empty() ? std::vector<std::string>() : values_of(corpus, j)});
  if (const auto target = roles.target) {
    schema.targets = {*target};
    schema.tags = values_of(corpus, *target);
    const auto is_whole = [](std::string_view cell) { return std::remainder(to_number(cell), 1) == 0; };
    if (std::ranges::all_of(corpus, [&](const auto& file) { return all_cells(*file, *target, is_whole); }))
      schema.target_columns[0].spelling = Spelling::whole;
  }
  Examples examples = sentences_of(corpus, schema, roles, true);
  learn_words(examples, options, monitor);
  return examples;
}

// The file need not have the format of the training file. Its first sentences decide the columns.
void read_later_sentences(const Origin& origin, const Request& request, const VisitExamples& visit) {
  const Schema& schema = request.schema;
  if (!schema.group.empty()) return read_groups(origin, request, visit);
  require_options_apply(kSentenceOptions, request.options, "the form of sentences");
  ReadOptions options = request.options;
  const bool is_bound = schema.format != Format::automatic && !entry_of(schema.format).has_columns;
  if (is_bound && options.format == Format::automatic) options.format = schema.format;
  Corpus corpus;
  std::shared_ptr<const Sentences> first;
  Roles roles;
  const auto hand_over = [&] {
    Examples examples = sentences_of(std::exchange(corpus, {}), schema, roles, request.with_targets);
    encode_words(examples.data, schema, request.monitor);
    visit(examples);
  };
  read_sentences(origin.path, options, expectation_of(schema), request.piece_bytes, request.monitor,
                 [&](auto piece) {
                   if (!first) {
                     first = piece;
                     if (request.with_targets) require_targets(*piece, schema.form);
                     roles = roles_for(*piece, request);
                   }
                   require_like(*first, *piece);
                   corpus.push_back(std::move(piece));
                   if (request.piece_bytes != kWholeFile) hand_over();
                 });
  if (!corpus.empty()) hand_over();
}

}  // namespace

// With --group, they are the rows of a table.
const FormEntry kSequencesForm{.form = Form::sequences,
                               .options =
                                   "outputs target ignore keep categorical numeric split-by weight decimal "
                                   "missing group inputs text date pictures encoder",
                               .read_training = read_training_sentences,
                               .read = read_later_sentences};
const FormEntry kTreesForm{.form = Form::trees,
                           .options = "inputs encoder",
                           .read_training = read_training_sentences,
                           .read = read_later_sentences};

}  // namespace bary::io
