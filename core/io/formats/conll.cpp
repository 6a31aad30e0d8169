// CoNLL columns: a token a line, and an empty line after each sentence.
#include <map>

#include <bary/io/formats/sentences.hpp>

namespace bary::io {
namespace {

constexpr std::string_view kNewDocument = "-DOCSTART-";

struct Widths {
  std::size_t commonest = 0;
  double share = 0;  // of the lines
};

// Lines that may be comments have a say only if there are no others. Of equally common widths, the first.
Widths survey_widths(std::string_view text) {
  std::array<std::map<std::size_t, std::size_t>, 2> counts;
  std::array<Widths, 2> widths;
  std::array<std::size_t, 2> lines{};
  std::vector<std::string_view> cells;
  for_each_line(head_of(text), [&](std::string_view line, std::size_t /*number*/) {
    cells.clear();
    append_cells(line, false, cells);
    if (cells.empty() || cells[0] == kNewDocument) return;
    const bool doubtful = cells[0].starts_with('#');
    ++lines[doubtful];
    const std::size_t count = ++counts[doubtful][cells.size()];
    if (count > widths[doubtful].share) widths[doubtful] = {cells.size(), static_cast<double>(count)};
  });
  const bool chosen = lines[0] == 0;
  return {widths[chosen].commonest, widths[chosen].share / std::max<std::size_t>(lines[chosen], 1)};
}

bool is_comment(std::span<const std::string_view> cells, std::size_t width) {
  return cells[0].starts_with('#') && (cells.size() != width || (width > 3 && cells[2] == "="));
}

// The word and the columns after it, between blanks or tabs.
void read_conll(Sentences& file) {
  bool header = file.has_header;
  file.width = survey_widths(file.bytes).commonest;
  std::vector<std::string_view> cells;
  for_each_line(file.bytes, [&](std::string_view line, std::size_t number) {
    cells.clear();
    append_cells(line, false, cells);
    if (cells.empty() || cells[0] == kNewDocument) return file.end_sentence();
    if (file.is_between_sentences() && is_comment(cells, file.width)) return;
    const std::size_t found = cells.size();
    if (found > file.width) cells = split(line, "\t");  // a word may hold blanks
    const bool lacks_word = found + 1 == file.width && line.find_first_of(" \t") == 0;
    if (lacks_word) cells.insert(cells.begin(), line.substr(0, 0));
    if (cells.size() != file.width) {
      throw file.error(number, concat("this line has ", found, found == 1 ? " column" : " columns",
                                      ", and the others have ", file.width,
                                      "; correct it, or give --skip-lines ", file.lines_before + number));
    }
    if (std::exchange(header, false)) return file.names.assign(cells.begin(), cells.end());
    file.begin_token(number);
    file.cells.insert(file.cells.end(), cells.begin(), cells.end());
    file.rows.push_back(line);
  });
  file.end_sentence();
}

// Plain text has no tags, so it is a rival only if there is a model to give them.
bool looks_like_conll(const Clues& clues) {
  if (!clues.expected.trained) return true;
  const std::string_view text = clues.start;
  const auto& tags = clues.expected.words;
  const Widths widths = survey_widths(text);
  std::size_t lines = 0;
  std::size_t tagged = 0;
  std::size_t only_words = 0;
  std::size_t run = 0;
  bool in_blocks = false;
  for_each_line(head_of(text), [&](std::string_view line, std::size_t /*number*/) {
    const auto cells = split(line, " \t");
    in_blocks = in_blocks || (cells.empty() && run > 1);
    run = cells.empty() ? 0 : run + 1;
    if (cells.size() != widths.commonest || cells.empty()) return;
    ++lines;
    const auto is_word = [](std::string_view cell) {
      return cell.find_first_of("abcdefghijklmnopqrstuvwxyz") != std::string_view::npos;
    };
    only_words += std::ranges::all_of(cells, is_word) ? 1 : 0;
    // Punctuation is its own tag, and so says nothing.
    tagged += std::any_of(cells.begin() + 1, cells.end(), [&](std::string_view cell) {
      return tags.contains(cell) &&
             (cell == cells[0] || cell.find_first_not_of(".,:;!?'`\"()$#") != cell.npos);
    });
  });
  const bool lone_line = lines == 1 && !text.ends_with("\n\n");  // such as "MADE IN CHINA"
  if (widths.share >= 0.5 && 2 * tagged > lines && !lone_line) return true;
  // Paragraphs are blocks too, and their lines may happen to have equally many words.
  const bool is_prose =
      2 * only_words > lines && std::ranges::count(clues.expected.widths, widths.commonest) == 0;
  return widths.share >= 0.9 &&
         (widths.commonest == 1 || (in_blocks && !is_prose) || head_of(text).find('\t') != text.npos);
}

}  // namespace

void append_cells(std::string_view line, bool tabs_only, std::vector<std::string_view>& cells) {
  for (std::size_t first = 0, at = 0; at <= line.size(); ++at) {
    if (at < line.size() && line[at] != '\t' && (tabs_only || line[at] != ' ')) continue;
    if (tabs_only || at > first) cells.push_back(line.substr(first, at - first));
    first = at + 1;
  }
}

std::string write_conll(const Sentences& file, const PredictedTags& tags) {
  std::string text;
  if (file.rows.empty()) {
    for (std::size_t s = 0; s < file.size(); ++s, text += '\n') {
      for (std::size_t token = file.starts[s]; token < file.starts[s + 1]; ++token)
        text += concat(join(std::span(file.cells).subspan(token * file.width, file.width), " "), " ",
                       join(tags.of(token), " "), "\n");
    }
    return text;
  }
  const char separator = file.rows[0].find('\t') == std::string_view::npos ? ' ' : '\t';
  std::size_t token = 0;
  for_each_line(file.bytes, [&](std::string_view line, std::size_t /*number*/) {
    const std::string_view kept = line.substr(0, line.find_last_not_of(" \t") + 1);
    text += kept;
    if (token < file.tokens() && line.data() == file.rows[token].data()) {
      for (const std::string& tag : tags.of(token++)) (text += separator) += tag;
    } else if (kept.starts_with(kNewDocument)) {
      // conlleval wants as many columns on every line.
      for (std::size_t k = 0; k < tags.each; ++k) (text += separator) += 'O';
    } else if (token == 0 && !file.names.empty() && !kept.empty() && !kept.starts_with('#')) {
      for (std::size_t k = 0; k < tags.each; ++k) (text += separator) += tags.name("prediction", k);
    }
    text += '\n';
  });
  return text;
}

const FormatEntry kConll{.format = Format::conll,
                         .name = "conll",
                         .extensions = ".conll",
                         .recognises = looks_like_conll,
                         .parse = read_conll,
                         .write = write_conll,
                         .complete_length = up_to_empty_line};

}  // namespace bary::io
