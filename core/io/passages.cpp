#include <bary/io/columns/encoder_choices.hpp>
#include <bary/io/columns/names.hpp>
#include <bary/io/formats/formats.hpp>
#include <bary/io/forms/words.hpp>
#include <bary/io/passages.hpp>
#include <bary/io/stream.hpp>
#include <bary/io/text/tokeniser.hpp>
#include <bary/io/text/unicode.hpp>

namespace bary::io {
namespace {

bool takes_words_alone(const Schema& schema) {
  const bool has_words = schema.format == Format::automatic || entry_of(schema.format).has_columns;
  return schema.features.size() <= 1 && schema.group.empty() && has_words;
}

// Where most lines end in one of the model's tags, or begin with a number and a tab.
bool is_in_columns(std::string_view text, const Schema& schema) {
  constexpr std::size_t kSampledBytes = 1 << 16;
  std::size_t lines = 0;
  std::size_t tagged = 0;
  for (const std::string_view line : split(text.substr(0, kSampledBytes), "\n")) {
    const auto cells = split(line, " \t");
    if (cells.empty() || line.starts_with('#')) continue;
    ++lines;
    const bool has_tag = cells.size() > 1 && std::ranges::binary_search(schema.tags, cells.back());
    tagged += has_tag ? 1 : 0;
  }
  return (lines > 1 && 2 * tagged > lines) || kConllu.recognises({text, "", {}});
}

bool names_sentences(const ReadOptions& options, const std::filesystem::path& path) {
  if (options.format != Format::automatic) return options.format != Format::plain;
  const auto has_extension = [&](const FormatEntry* entry) {
    return is_among(extension_of(path), entry->extensions);
  };
  return is_directory(path) || std::ranges::any_of(std::array{&kConll, &kConllu, &kPenn}, has_extension);
}

std::vector<std::string> lines_in(std::string_view text) {
  std::vector<std::string> lines;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find('\n'), text.size());
    lines.emplace_back(text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return lines;
}

// False, before any visit, if the file proves to be in columns.
bool read_lines(const InputPath& file, const Schema& schema, const ReadOptions& options,
                const std::function<void(const Passages&)>& visit, const Monitor& monitor) {
  constexpr std::size_t kPieceBytes = 1 << 18;
  const std::shared_ptr<Input> input = file.open();
  TextPieces text(*input, options, kPieceBytes);
  bool is_settled = options.format == Format::plain;
  while (text.extend()) {
    if (!std::exchange(is_settled, true) && is_in_columns(text.text(), schema)) return false;
    const Source source = text.source();
    Passages piece = passages_of(lines_in(text.take()), schema, options, monitor);
    piece.sentences.locate = [&](std::size_t s) {
      return concat(source.name, ":", source.lines_before + piece.places[s].text + 1);
    };
    visit(piece);
  }
  return true;
}

}  // namespace

std::vector<Entities> Passages::locate(std::span<const std::vector<Span>> spans) const {
  std::vector<Entities> entities(texts.size());
  for (std::size_t s = 0; s < places.size(); ++s) {
    const auto& [text, tokens] = places[s];
    for (const Span& span : spans[s]) {
      const Place& first = tokens[span.first];
      const Place& last = tokens[span.end - 1];
      entities[text].push_back({span.type,
                                texts[text].substr(first.first_byte, last.end_byte - first.first_byte),
                                first.start, last.end, span.probability});
    }
  }
  return entities;
}

Passages passages_of_tokens(const Dataset& sentences) {
  Passages passages{.sentences = sentences};
  for (const Cells& input : sentences.inputs) {
    std::string& text = passages.texts.emplace_back();
    Passages::Sentence& sentence =
        passages.places.emplace_back(Passages::Sentence{passages.texts.size() - 1});
    std::size_t offset = 0;
    for (std::size_t t = 0; t < input.shape().rows; ++t) {
      const std::string word = input.text(input.shape().index(t, 0));
      const std::size_t length = count_code_points(word);
      if (t > 0) text += ' ';
      sentence.tokens.push_back({text.size(), text.size() + word.size(), offset, offset + length});
      text += word;
      offset += length + 1;
    }
  }
  return passages;
}

Passages passages_of(std::vector<std::string> texts, const Schema& schema, const ReadOptions& options,
                     const Monitor& monitor) {
  if (!takes_words_alone(schema))
    throw UsageError("this model takes more than the words of a text, so give it tokens with their columns");
  const bool verbatim = schema.features.empty() || schema.features[0].spelling == Spelling::verbatim;
  Passages passages{.texts = std::move(texts)};
  for (std::size_t i = 0; i < passages.texts.size(); ++i) {
    const std::string& text = passages.texts[i];
    for (const std::vector<Token>& tokens : tokenise(text)) {
      Passages::Sentence& sentence = passages.places.emplace_back(Passages::Sentence{i});
      Cells& words = passages.sentences.inputs.emplace_back();
      for (const Token& token : tokens) {
        const auto first_byte = static_cast<std::size_t>(token.text.data() - text.data());
        sentence.tokens.push_back({first_byte, first_byte + token.text.size(), token.start, token.end});
        words.add(verbatim ? std::string(token.text) : with_accents_composed(token.text));
      }
      words.reshape({tokens.size(), 1});
    }
  }
  open_encoders(schema, options);
  if (!passages.places.empty()) encode_words(passages.sentences, schema, monitor);
  return passages;
}

void read_passages(const InputPath& file, const Schema& schema, const ReadOptions& options,
                   const std::function<void(const Passages&)>& visit, const Monitor& monitor) {
  const std::filesystem::path& path = file.path;
  InputPath unread = file;
  if (takes_words_alone(schema) && !names_sentences(options, path)) {
    unread.opened = nullptr;
    if (read_lines(file, schema, options, visit, monitor)) return;
    if (path == "-" || !is_regular_file(path)) {
      throw UsageError(concat(path == "-" ? "standard input" : path.string(),
                              " looks like columns of tokens, and not like raw text; say which it is, with "
                              "--format conll, conllu or plain"));
    }
  }
  const auto visit_tokens = [&](const Examples& piece) { visit(passages_of_tokens(piece.data)); };
  read_in_pieces(unread, schema, false, options, visit_tokens, monitor);
}

}  // namespace bary::io
