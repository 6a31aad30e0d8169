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

  std::size_t size() const { return starts.size() - 1; }
  std::size_t tokens() const { return lines.size(); }
  std::string_view cell(std::size_t token, std::size_t column) const { return cells[token * width + column]; }

  bool is_between_sentences() const { return starts.back() == lines.size(); }

  // Before the cells of each token, and after the last token of each sentence.
  void begin_token(std::size_t line) { lines.push_back(lines_before + line); }
  void end_sentence() {
    if (!is_between_sentences()) starts.push_back(lines.size());
  }
};

// visit(piece) for a run of whole sentences at a time, in any format. A folder is read file by file, in the
// order of their paths. Throws if there are no sentences at all.
void read_sentences(const std::filesystem::path& path, const ReadOptions& options,
                    const Expectation& expected, std::size_t piece_bytes, const Monitor& monitor,
                    const std::function<void(std::shared_ptr<const Sentences>)>& visit);

// The tokens with their tags as a new last column, which any format can be written as.
std::string write_conll(const Sentences& file, const std::vector<std::string>& tags,
                        std::optional<std::size_t> column);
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

// The text, with place(token), a view into it, replaced by replacement(token) for each token in turn.
template <class Place, class Replacement>
std::string splice(const Sentences& file, Place place, Replacement replacement) {
  std::string text;
  const char* copied = file.bytes.data();
  for (std::size_t token = 0; token < file.tokens(); ++token) {
    const std::string_view old = place(token);
    text.append(copied, old.data()).append(replacement(token));
    copied = old.data() + old.size();
  }
  text.append(copied, file.bytes.data() + file.bytes.size());
  if (!text.ends_with('\n')) text += '\n';
  return text;
}

// The whole lines at the start of a text, enough to tell its format.
inline std::string_view head_of(std::string_view text) { return text.substr(0, text.find('\n', 1 << 16)); }

}  // namespace bary::io
