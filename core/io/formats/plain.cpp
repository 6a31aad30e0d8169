// Plain text: a sentence a line.
#include <bary/io/formats/sentences.hpp>

namespace bary::io {
namespace {

constexpr std::string_view kOpeners = "([{\"";
constexpr std::string_view kClosers = ")]}\",;:!?";

bool is_punctuation(std::string_view word) {
  return word.find_first_not_of(".,;:!?") == std::string_view::npos;
}

// A full stop comes off only at the end of a sentence, and not off "U.S." or "...".
void append_pieces(std::string_view word, bool last, std::vector<std::string_view>& pieces) {
  for (; word.size() > 1 && kOpeners.find(word[0]) != std::string_view::npos; word.remove_prefix(1))
    pieces.push_back(word.substr(0, 1));
  const auto comes_off = [&](std::size_t at) {
    if (word[at] != '.') return kClosers.find(word[at]) != std::string_view::npos;
    return last && word[at - 1] != '.' &&
           (at < 2 || word[at - 2] != '.' || (word[at - 1] >= '0' && word[at - 1] <= '9'));
  };
  std::size_t end = word.size();
  while (end > 1 && comes_off(end - 1)) --end;
  pieces.push_back(word.substr(0, end));
  for (; end < word.size(); ++end) pieces.push_back(word.substr(end, 1));
}

// A line in which some punctuation stands alone is already split into tokens.
void read_plain(Sentences& file) {
  constexpr std::string_view kNoBreakSpace = "\u00a0";
  for (std::size_t at = 0; (at = file.bytes.find(kNoBreakSpace, at)) != std::string::npos;)
    file.bytes.replace(at, kNoBreakSpace.size(), kNoBreakSpace.size(), ' ');
  file.width = 1;
  file.has_tags = false;
  for_each_line(file.bytes, [&](std::string_view line, std::size_t number) {
    const auto words = split(line, " \t");
    const bool tokenised = std::any_of(words.begin(), words.end(), is_punctuation);
    for (const std::string_view& word : words) {
      tokenised ? file.cells.push_back(word) : append_pieces(word, &word == &words.back(), file.cells);
    }
    while (file.tokens() < file.cells.size()) file.begin_token(number);
    file.end_sentence();
  });
}

}  // namespace

const FormatEntry kPlain{.format = Format::plain,
                         .name = "plain",
                         .recognises = [](const Clues& /*clues*/) { return true; },
                         .parse = read_plain,
                         .write = write_conll,
                         .complete_length = [](std::string_view text) { return text.size(); }};

}  // namespace bary::io
