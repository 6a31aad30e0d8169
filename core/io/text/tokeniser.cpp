#include <algorithm>
#include <array>
#include <string>
#include <utility>

#include <utf8proc.h>

#include <bary/io/text/tokeniser.hpp>
#include <bary/sdk/error.hpp>

namespace bary::io {
namespace {

utf8proc_category_t category_of(char32_t c) { return utf8proc_category(static_cast<utf8proc_int32_t>(c)); }
bool is_one_of(char32_t c, std::u32string_view set) { return set.find(c) != std::u32string_view::npos; }
bool is_capital(char32_t c) { return category_of(c) == UTF8PROC_CATEGORY_LU; }
bool is_letter(char32_t c) {
  return category_of(c) >= UTF8PROC_CATEGORY_LU && category_of(c) <= UTF8PROC_CATEGORY_LO;
}
bool is_line_end(char32_t c) { return is_one_of(c, U"\n\r\u2028\u2029"); }
bool is_blank(char32_t c) {
  const auto category = category_of(c);
  return (category >= UTF8PROC_CATEGORY_ZS && category <= UTF8PROC_CATEGORY_CC) ||
         is_one_of(c, U"\u200b\ufeff");
}
// Punctuation or a symbol.
bool is_sign(char32_t c) {
  return category_of(c) >= UTF8PROC_CATEGORY_PD && category_of(c) <= UTF8PROC_CATEGORY_SO;
}
bool is_pictograph(char32_t c) { return category_of(c) == UTF8PROC_CATEGORY_SO; }

class Tokeniser {
 public:
  explicit Tokeniser(std::string_view text) : text_(text) {
    for (std::size_t byte = 0; byte < text.size();) {
      utf8proc_int32_t c = 0;
      const auto size = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(&text[byte]),
                                         static_cast<utf8proc_ssize_t>(text.size() - byte), &c);
      if (size <= 0) throw InputError("the text is not UTF-8");
      add(static_cast<char32_t>(c), byte);
      byte += size;
    }
    bytes_.push_back(text.size());
    offsets_.push_back(code_points_);
  }

  std::vector<std::vector<Token>> sentences() {
    std::size_t begin = 0;
    for (std::size_t end = 0; end <= letters_.size(); ++end) {
      if (end < letters_.size() && !is_blank(letters_[end])) continue;
      if (begin < end) cut_run(begin, end);
      if (end < letters_.size() && is_line_end(letters_[end])) end_sentence();
      begin = end + 1;
    }
    end_sentence();
    return std::move(sentences_);
  }

 private:
  // An accent or the parts of an emoji stay with the character that they follow.
  void add(char32_t c, std::size_t byte) {
    const bool is_joined =
        !letters_.empty() && !is_blank(letters_.back()) &&
        !utf8proc_grapheme_break_stateful(static_cast<utf8proc_int32_t>(last_),
                                          static_cast<utf8proc_int32_t>(c), &grapheme_state_);
    if (!is_joined) {
      letters_.push_back(c);
      bytes_.push_back(byte);
      offsets_.push_back(code_points_);
    }
    last_ = c;
    ++code_points_;
  }

  std::u32string_view between(std::size_t begin, std::size_t end) const {
    return std::u32string_view(letters_).substr(begin, end - begin);
  }

  // What stands between two blanks.
  void cut_run(std::size_t begin, std::size_t end) {
    const std::u32string_view run = between(begin, end);
    const bool is_address = run.find(U"://") != run.npos || run.starts_with(U"www.");
    for (std::size_t at = begin; at < end && !is_address; ++at) {
      const std::size_t length = divider_at(at, begin, end);
      if (length == 0) continue;
      cut_word(begin, at);
      emit(at, at + length);
      begin = at + length;
      at = begin - 1;
    }
    cut_word(begin, end);
  }

  // The length of what parts two words without a blank; or 0. Numbers such as 1,000 and 3/4 stay whole.
  std::size_t divider_at(std::size_t at, std::size_t begin, std::size_t end) const {
    const char32_t c = letters_[at];
    const std::u32string_view rest = between(at, end);
    if (rest.starts_with(U"--") || rest.starts_with(U".."))
      return std::min(rest.find_first_not_of(c), rest.size());
    if (is_one_of(c, U"–—…") || is_pictograph(c)) return 1;
    const bool is_inside =
        at > begin && at + 1 < end && is_letter(letters_[at - 1]) && is_letter(letters_[at + 1]);
    return is_inside && is_one_of(c, U",;:/!?()[]") ? 1 : 0;
  }

  void cut_word(std::size_t begin, std::size_t end) {
    std::size_t first = begin;
    while (first < end && is_sign(letters_[first])) ++first;
    if (first == end) return cut_signs(begin, end);
    if (first > begin && is_one_of(letters_[first - 1], U"@#")) --first;
    std::size_t last = end;
    while (is_sign(letters_[last - 1])) --last;
    if (last < end && letters_[last] == '.' && is_abbreviation(between(first, last))) ++last;
    const bool is_possessive =
        last - first > 2 && is_one_of(letters_[last - 2], U"'’") && is_one_of(letters_[last - 1], U"sS");
    const std::size_t stem = is_possessive ? last - 2 : last;

    emit_signs(begin, first);
    emit(first, stem);
    emit(stem, last);
    emit_signs(last, end);
  }

  // As U.S, e.g, an initial, or a title. Without its last full stop.
  static bool is_abbreviation(std::u32string_view word) {
    if (word.size() == 1) return is_capital(word[0]);
    if (word.size() > 2 && word[word.size() - 2] == '.') return is_letter(word.back());
    constexpr std::array<std::u32string_view, 9> kTitles{U"Mr", U"Mrs", U"Ms", U"Dr", U"Prof",
                                                         U"St", U"Mt",  U"Jr", U"Sr"};
    return std::ranges::count(kTitles, word) > 0;
  }

  // Signs that stand alone may be a smiley, such as :-)
  void cut_signs(std::size_t begin, std::size_t end) {
    if (begin < end && is_one_of(letters_[begin], U":;=")) return emit(begin, end);
    emit_signs(begin, end);
  }

  // A token for each run of one sign.
  void emit_signs(std::size_t begin, std::size_t end) {
    while (begin < end) {
      const std::u32string_view rest = between(begin, end);
      const std::size_t length = std::min(rest.find_first_not_of(rest[0]), rest.size());
      emit(begin, begin + length);
      begin += length;
    }
  }

  void emit(std::size_t begin, std::size_t end) {
    if (begin == end) return;
    const char32_t c = letters_[begin];
    if (has_stop_ && begins_sentence(begin)) end_sentence();
    const bool is_stop = is_one_of(c, U"!?") || between(begin, end) == U".";
    has_stop_ = is_stop || (has_stop_ && is_one_of(c, U"\"'”’)"));
    sentence_.push_back(
        {text_.substr(bytes_[begin], bytes_[end] - bytes_[begin]), offsets_[begin], offsets_[end]});
  }

  // A capital after a blank, perhaps behind an opening quote or bracket.
  bool begins_sentence(std::size_t at) const {
    const bool opens = is_one_of(letters_[at], U"\"'“‘(") && at + 1 < letters_.size();
    return is_blank(letters_[at - 1]) && is_capital(letters_[opens ? at + 1 : at]);
  }

  void end_sentence() {
    if (!sentence_.empty()) sentences_.push_back(std::exchange(sentence_, {}));
    has_stop_ = false;
  }

  std::string_view text_;
  std::u32string letters_;            // the first code point of each character
  std::vector<std::size_t> bytes_;    // where each begins, and where the text ends
  std::vector<std::size_t> offsets_;  // likewise, in code points
  std::size_t code_points_ = 0;
  char32_t last_ = 0;
  utf8proc_int32_t grapheme_state_ = 0;

  std::vector<std::vector<Token>> sentences_;
  std::vector<Token> sentence_;
  bool has_stop_ = false;  // at the end of that sentence, or before its closing quotes
};

}  // namespace

std::vector<std::vector<Token>> tokenise(std::string_view text) { return Tokeniser(text).sentences(); }

std::size_t count_code_points(std::string_view text) {
  return std::ranges::count_if(text, [](char byte) { return (byte & 0xc0) != 0x80; });
}

}  // namespace bary::io
