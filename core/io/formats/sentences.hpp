// A file of sentences, in any format, before its columns have been given roles.
#pragma once

#include <deque>
#include <map>

#include <bary/io/formats/formats.hpp>

namespace bary::io {

// Its views point into its own text, so it stays where it is made.
struct Sentences : Source {
  explicit Sentences(Source source) : Source(std::move(source)) {}
  Sentences(const Sentences&) = delete;

  std::deque<std::string> rewritten;  // cells that the text spells otherwise
  Format format = Format::conll;
  std::vector<std::string> names;  // of the columns, if they have any
  std::size_t width = 0;
  bool has_header = false;  // said before it is parsed

  // What the format says of its columns.
  std::size_t word_column = 0;
  std::optional<std::size_t> tag_column;  // if it is set, the word is the only input by default
  bool has_tags = true;
  std::string_view no_tag;  // what fills a column that is not in use

  std::vector<std::string_view> cells;    // tokens × width
  std::vector<std::string_view> rows;     // the line of each token, where a token is a line
  std::vector<std::size_t> starts{0};     // the first token of each sentence, and the number of tokens
  std::vector<std::size_t> lines;         // of each token
  std::vector<std::string_view> trees;    // of each sentence, in Penn brackets
  std::map<std::size_t, double> weights;  // by sentence, where the file gives one

  // By token: the tags that a tagger could not put into the unused tag column, and left elsewhere.
  std::map<std::size_t, std::string_view> stray_tags;
  // A column that refers to tokens by the numbers that the file gives them; and the first token whose number
  // is not its position.
  std::optional<std::size_t> reference_column;
  std::optional<std::size_t> misnumbered;

  std::size_t size() const { return starts.size() - 1; }
  std::size_t tokens() const { return lines.size(); }
  std::string_view cell(std::size_t token, std::size_t column) const { return cells[token * width + column]; }
  // That cell as a model sees it.
  std::string_view input(std::size_t token, std::size_t column) const {
    return column == tag_column && stray_tags.contains(token) ? stray_tags.at(token) : cell(token, column);
  }

  bool is_between_sentences() const { return starts.back() == lines.size(); }

  // Before the cells of each token, and after the last token of each sentence.
  void begin_token(std::size_t line) { lines.push_back(lines_before + line); }
  void end_sentence() {
    if (!is_between_sentences()) starts.push_back(lines.size());
  }
};

// For each token of a file, one tag or several.
struct PredictedTags {
  std::size_t each = 1;
  std::vector<std::string> texts{};    // tokens × each
  std::vector<std::size_t> columns{};  // where they belong, if the file has columns for them

  std::span<const std::string> of(std::size_t token) const {
    return std::span(texts).subspan(token * each, each);
  }
  // For the k-th of a token's tags: that name, with a number if there are several.
  std::string name(std::string_view stem, std::size_t k) const {
    return concat(stem, each > 1 ? concat(k + 1) : "");
  }
};

// visit(piece) for a run of whole sentences at a time, in any format. A folder is read file by file, in the
// order of their paths. Throws if there are no sentences at all.
void read_sentences(const InputPath& place, const ReadOptions& options, const Expectation& expected,
                    std::size_t piece_bytes, const Monitor& monitor,
                    const std::function<void(std::shared_ptr<const Sentences>)>& visit);

// The tokens with their tags as new last columns, which any format can be written as.
std::string write_conll(const Sentences& file, const PredictedTags& tags);
// For the formats in which an empty line ends a sentence.
inline std::size_t up_to_empty_line(std::string_view text) {
  std::size_t length = 0;
  for_each_line(text, [&](std::string_view line, std::size_t /*number*/) {
    if (trim(line).empty()) length = line.data() + line.size() + 1 - text.data();
  });
  return length;
}

// Appends the cells of a line: those between runs of blanks and tabs, or with `tabs_only` between single
// tabs.
void append_cells(std::string_view line, bool tabs_only, std::vector<std::string_view>& cells);

// The text, with the cell of each token in each of those columns replaced by replacement(token, k), where k
// counts the columns.
template <class Replacement>
std::string splice(const Sentences& file, const std::vector<std::size_t>& columns, Replacement replacement) {
  std::map<std::size_t, std::size_t> in_order;
  for (std::size_t k = 0; k < columns.size(); ++k) in_order[columns[k]] = k;
  std::string text;
  const char* copied = file.bytes.data();
  for (std::size_t token = 0; token < file.tokens(); ++token) {
    for (const auto& [column, k] : in_order) {
      const std::string_view old = file.cell(token, column);
      text.append(copied, old.data()).append(replacement(token, k));
      copied = old.data() + old.size();
    }
  }
  text.append(copied, file.bytes.data() + file.bytes.size());
  if (!text.ends_with('\n')) text += '\n';
  return text;
}

// The whole lines at the start of a text, enough to tell its format.
inline std::string_view head_of(std::string_view text) { return text.substr(0, text.find('\n', 1 << 16)); }

}  // namespace bary::io
