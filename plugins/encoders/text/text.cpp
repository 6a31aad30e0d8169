// TF-IDF of hashed n-grams: words, their pairs, and runs of characters within a word.
//
// A term that occurs c times in the text, and in d of the n texts of training, has the value
// (1 + ln c) · √(1 + ln((1 + n) / (1 + d))), and the row then has length 1. The root suits the quadratic
// kernel, where a term that two texts share then counts about its plain IDF in each of them.
#include <bary/encoder.hpp>
#include <bary/sdk/hashing.hpp>

#include "../unicode.hpp"

namespace bary::encoders {
namespace {

using sdk::Hash;
using Terms = std::vector<Features::Entry>;

// Saved models depend on these, and on the hashes.
constexpr unsigned kBits = 21;
constexpr std::size_t kWidth = std::size_t{1} << kBits;
constexpr std::size_t kShortestRun = 2;
constexpr std::size_t kLongestRun = 4;

void add_term(Terms& terms, Hash hash) { terms.emplace_back(hash >> (64 - kBits), 1); }

Hash hash_of(std::u32string_view word) {
  Hash hash = sdk::kEmptyHash;
  for (const char32_t point : word) hash = sdk::extend(hash, point);
  return hash;
}

// Letters, marks and digits.
bool continues_word(char32_t point) {
  const utf8proc_category_t category = category_of(point);
  return category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_NO;
}

// Kana and ideographs, which no blank parts; and signs such as emoji and currencies.
bool is_word_alone(char32_t point) {
  const utf8proc_category_t category = category_of(point);
  const bool is_unspaced = (point >= 0x3040 && point < 0xa000) || (point >= 0x20000 && point < 0x40000);
  return is_unspaced || category == UTF8PROC_CATEGORY_SO || category == UTF8PROC_CATEGORY_SC;
}

void add_words(std::u32string_view text, Terms& terms) {
  std::optional<Hash> previous;
  while (!text.empty()) {
    std::size_t length = 0;
    while (length < text.size() && continues_word(text[length]) && !is_word_alone(text[length])) ++length;
    if (length > 0 || is_word_alone(text[0])) {
      length = std::max<std::size_t>(length, 1);
      const Hash word = sdk::extend(hash_of(text.substr(0, length)), 0);  // apart from the run of its letters
      add_term(terms, word);
      if (previous) add_term(terms, sdk::extend(sdk::extend(*previous, 0), word));
      previous = word;
    }
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
}

// A run may begin or end with a blank, but has none within.
void add_runs(std::u32string_view text, Terms& terms) {
  std::u32string padded = U" ";
  for (const char32_t point : text) padded += is_blank(point) ? U' ' : point;
  padded += ' ';
  for (std::size_t first = 0; first < padded.size(); ++first) {
    for (std::size_t length = kShortestRun; length <= kLongestRun && first + length <= padded.size();
         ++length) {
      const std::u32string_view run = std::u32string_view(padded).substr(first, length);
      if (run == U"  ") break;
      add_term(terms, hash_of(run));
      if (run.back() == ' ') break;
    }
  }
}

// How often each term occurs. Case and Unicode form do not count.
Features counts_in(CellsView cell) {
  constexpr int kFolding = UTF8PROC_COMPOSE | UTF8PROC_COMPAT | UTF8PROC_CASEFOLD | UTF8PROC_IGNORE;
  std::u32string text = normal_form(code_points(cell.text(0)), kFolding);
  std::ranges::replace(text, U'’', U'\'');
  Terms terms;
  add_words(text, terms);
  add_runs(text, terms);
  Features counts;
  counts.add_row(terms);
  return counts;
}

class Text {
 public:
  static constexpr sdk::EncoderAbout about{.name = "text",
                                           .summary = "TF-IDF of word and character n-grams, in any script"};

  void observe(CellsView cell) {
    ++texts_;
    const Features counts = counts_in(cell);
    for (const std::uint32_t term : counts.indices) ++holders_[term];
  }
  void save(ByteWriter& state) const {
    std::vector<std::pair<std::uint32_t, std::uint32_t>> held;
    for (std::uint32_t term = 0; term < holders_.size(); ++term) {
      if (holders_[term] > 0) held.emplace_back(term, holders_[term]);
    }
    state(texts_, held);
  }
  void merge(ByteReader& state) {
    const auto texts = state.read<std::size_t>();
    texts_ += texts;
    for (const auto& [term, count] : state.read<std::vector<std::pair<std::uint32_t, std::uint32_t>>>()) {
      ByteReader::require(term < holders_.size() && holders_[term] + std::size_t{count} <= texts_);
      holders_[term] += count;
    }
  }

  static std::vector<sdk::Block> blocks() { return {{.width = kWidth, .sparse = true}}; }

  std::vector<Features> encode(CellsView cell) const {
    Features row = counts_in(cell);
    double square = 0;
    for (std::size_t k = 0; k < row.values.size(); ++k) {
      const double idf = 1 + std::log((1 + static_cast<double>(texts_)) / (1.0 + holders_[row.indices[k]]));
      row.values[k] = static_cast<float>((1 + std::log(row.values[k])) * std::sqrt(idf));
      square += row.values[k] * row.values[k];
    }
    for (float& value : row.values) value = static_cast<float>(value / std::sqrt(square));
    return {row};
  }

  static Cells sample(Random& random) {
    constexpr std::array kWords{"card", "Card", "lost",   "where", "is", "my",
                                "café", "東京", "привет", "🙂",  "?"};
    std::string text;
    for (std::size_t left = 1 + random.below(8); left > 0; --left)
      text += concat(kWords.at(random.below(kWords.size())), " ");
    return {text};
  }

 private:
  std::size_t texts_ = 0;
  std::vector<std::uint32_t> holders_ = std::vector<std::uint32_t>(kWidth);  // the texts that have each term
};

}  // namespace
}  // namespace bary::encoders

BARY_EXPORT_ENCODER(bary::encoders::Text)
