// Examples that are sentences, for spaces that take sequences or trees.
#include <bary/algebra/machine.hpp>
#include <bary/io/columns/spelling.hpp>
#include <bary/io/forms/tables.hpp>
#include <bary/io/forms/token_roles.hpp>
#include <bary/io/forms/words.hpp>
#include <bary/io/text/unicode.hpp>

namespace bary::io {
namespace {

using Corpus = std::vector<std::shared_ptr<const Sentences>>;

constexpr std::string_view kSentenceOptions = "target ignore inputs encoder";

// ---- Columns ----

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

void describe_targets(const Corpus& corpus, const std::vector<std::size_t>& targets, Schema& schema) {
  const auto is_whole = [](std::string_view cell) { return std::remainder(to_number(cell), 1) == 0; };
  schema.targets = targets;
  schema.target_columns.resize(std::max<std::size_t>(targets.size(), 1), Column(schema.target_columns[0]));
  std::set<std::string> tags;
  for (std::size_t k = 0; k < targets.size(); ++k) {
    for (const std::string& value : values_of(corpus, targets[k])) tags.insert(value);
    if (std::ranges::all_of(corpus, [&](const auto& file) { return all_cells(*file, targets[k], is_whole); }))
      schema.target_columns[k].spelling = Spelling::whole;
  }
  schema.tags.assign(tags.begin(), tags.end());
}

// ---- Examples ----

// A row for each token. spell(token, k) is its k-th cell.
template <class Spell>
Cells cells_of(const Sentences& file, std::size_t sentence, std::size_t columns, Spell spell) {
  Cells cells;
  for (std::size_t t = file.starts[sentence]; t < file.starts[sentence + 1]; ++t) {
    for (std::size_t k = 0; k < columns; ++k) {
      const std::string text = spell(t, k);
      cells.add(text, to_number(text));
    }
  }
  cells.reshape({cells.size() / columns, columns});
  return cells;
}

std::string written(const Sentences& file, Form form, PredictedTags tags,
                    std::span<const Cells> predictions) {
  for (const Cells& prediction : predictions) {
    for (std::size_t k = 0; k < prediction.size(); ++k) tags.texts.push_back(prediction.text(k));
  }
  if (form == Form::trees) return join(tags.texts, "\n") + "\n";
  if (tags.texts.size() != file.tokens() * tags.each ||
      (!tags.columns.empty() && tags.columns.size() != tags.each))
    throw Error(concat(tags.texts.size(), " tags were predicted for ", file.tokens(), " tokens"));
  return entry_of(file.format).write(file, tags);
}

void require_targets(const Sentences& file, Form form, const std::vector<std::size_t>& targets = {}) {
  if (form == Form::trees && file.trees.empty())
    throw InputError(concat(file.name, ": there are no trees in Penn brackets"));
  if (!file.has_tags) throw InputError(concat(file.name, ": plain text has no tags"));
  const auto is_unused = [&](std::string_view cell) { return cell == file.no_tag; };
  for (const std::size_t j : targets) {
    if (file.no_tag.empty() || !all_cells(file, j, is_unused)) continue;
    throw InputError(
        concat(file.name, ": the column ", file.names[j], " has no tags, only ", quote(file.no_tag)));
  }
}

// A space knows the tokens by their positions alone.
void require_numbered(const Sentences& file, const std::vector<std::size_t>& targets) {
  if (!file.misnumbered || !file.reference_column || std::ranges::count(targets, *file.reference_column) == 0)
    return;
  throw InputError(concat(file.name, ":", file.lines[*file.misnumbered],
                          ": the words of a sentence must count 1, 2, 3 and so on, since ",
                          file.names[*file.reference_column], " refers to them; is a line missing?"));
}

void require_like(const Sentences& first, const Sentences& file) {
  if (file.width == first.width && file.format == first.format) return;
  throw InputError(concat(file.name, ":", file.lines[0], ": this line has ", file.width, " columns of ",
                          name_of(file.format), ", and those before have ", first.width, " of ",
                          name_of(first.format)));
}

Examples sentences_of(const Corpus& corpus, const Schema& schema, const TokenRoles& roles,
                      bool with_targets) {
  std::vector<std::pair<const Sentences*, std::size_t>> sentences;
  for (const auto& file : corpus) {
    require_like(*corpus[0], *file);
    if (with_targets) require_targets(*file, schema.form, roles.targets);
    require_numbered(*file, roles.targets);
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
  parallel_for(sentences.size(), [&](std::size_t i) {
    const Sentences& file = *sentences[i].first;
    const std::size_t s = sentences[i].second;
    const auto input = [&](std::size_t t, std::size_t k) { return word(file.input(t, roles.inputs[k])); };
    const auto tag = [&](std::size_t t, std::size_t k) {
      return respelled(file.cell(t, roles.targets[k]), schema.target_column(k).spelling);
    };
    examples.data.inputs[i] = cells_of(file, s, roles.inputs.size(), input);
    if (!with_targets) return;
    examples.data.targets[i] =
        roles.targets.empty() ? Cells{word(file.trees[s])} : cells_of(file, s, roles.targets.size(), tag);
  });
  examples.data.locate_row = [corpus, sentences](std::size_t k, std::size_t token) {
    const auto [file, s] = sentences[k];
    return concat(file->name, ":", file->lines[file->starts[s] + token]);
  };
  examples.data.locate = [locate = examples.data.locate_row](std::size_t k) { return locate(k, 0); };
  const PredictedTags layout{.each = schema.token_columns.target_count, .columns = roles.targets};
  examples.format = [corpus, form = schema.form, layout](std::span<const Cells> predictions,
                                                         Formulas /*of CSV*/) {
    std::string text;
    for (const auto& file : corpus) {
      text += written(*file, form, layout, predictions.first(std::min(file->size(), predictions.size())));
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
  const TokenRoles roles = choose_roles(first, options);
  Schema schema{.width = first.width,
                .names = first.names,
                .form = options.form,
                .format = first.format,
                .token_columns = options.token_columns};
  for (const std::size_t j : roles.inputs)
    schema.features.push_back(
        {j, schema.features.empty() ? std::vector<std::string>() : values_of(corpus, j)});
  describe_targets(corpus, roles.targets, schema);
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
  TokenRoles roles;
  const auto hand_over = [&] {
    Examples examples = sentences_of(std::exchange(corpus, {}), schema, roles, request.with_targets);
    encode_words(examples.data, schema, request.monitor);
    visit(examples);
  };
  read_sentences(origin.file(), options, expectation_of(schema), request.piece_bytes, request.monitor,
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
                               .read = read_later_sentences,
                               .open_records = open_sentence_records};
const FormEntry kTreesForm{.form = Form::trees,
                           .options = "inputs encoder",
                           .read_training = read_training_sentences,
                           .read = read_later_sentences,
                           .open_records = open_sentence_records};

}  // namespace bary::io
