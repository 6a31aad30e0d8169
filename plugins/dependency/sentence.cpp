#include "sentence.hpp"

namespace bary::dependency {
namespace {

constexpr std::size_t kFirstOtherColumn = 2;

std::string_view cell_in(CellsView input, std::size_t row, std::size_t column) {
  return sdk::spelling(input, input.shape().index(row, column));
}

void describe_word(const Token* t, sdk::HashedRows& rows) {
  rows.add(t->tag);
  rows.add(t->word, t->tag);
  rows.add(t->spelling.shape, t->tag);
  rows.add(t->stem);
  for (const std::size_t k : {0, 1, 3}) rows.add(t->spelling.suffixes[k], t->tag);
  rows.add(t->spelling.prefixes[1], t->tag);
  for (const int d : {-2, -1, 1, 2}) rows.add(t->tag, t[d].fine);
  for (const int d : {-1, 1}) {
    rows.add(t->fine, t[d].tag);
    rows.add(t->tag, t[d].word);
    rows.add(t->tag, t[d].tag, t[2 * d].tag);
  }
  rows.add(t[-1].tag, t->tag, t[1].tag);
}

}  // namespace

Hash tag_in(CellsView input, std::size_t row) {
  if (input.shape().columns > 1) return sdk::hash_of(cell_in(input, row, 1));
  const sdk::Word word(cell_in(input, row, 0));
  return sdk::extend(word.shape, word.suffixes[1]);
}

Sentence::Sentence(CellsView input, std::size_t first, std::size_t count, const Lexicon& lexicon) {
  const std::size_t columns = std::max(input.shape().columns, kFirstOtherColumn);
  const Token nothing{.tag_class = lexicon.tag_classes(),
                      .others = std::vector<Hash>(columns - kFirstOtherColumn)};
  tokens_.assign(count + 1 + 2 * kMargin, nothing);
  std::map<Hash, std::size_t> last_of_tag;
  for (std::size_t position = 1; position <= count; ++position) {
    const std::size_t row = first + position - 1;
    Token& token = tokens_[kMargin + position];
    token.spelling = sdk::Word(cell_in(input, row, 0));
    token.word = token.spelling.folded;
    token.tag = tag_in(input, row);
    token.fine = lexicon.is_frequent(token.word) ? sdk::extend(token.tag, token.word) : token.tag;
    token.stem = sdk::extend(token.tag, token.spelling.prefixes[3]);
    token.ending = sdk::extend(token.tag, token.spelling.suffixes[1]);
    token.tag_class = lexicon.class_of(token.tag);
    token.last_alike = std::exchange(last_of_tag[token.tag], position);
    for (std::size_t k = 0; k < token.others.size(); ++k)
      token.others[k] = sdk::hash_of(cell_in(input, row, kFirstOtherColumn + k));
  }
}

Features word_features(CellsView input, std::span<const std::size_t> rows, const Lexicon& lexicon) {
  const Sentence sentence(input, 0, input.shape().rows, lexicon);
  sdk::HashedRows features;
  for (const std::size_t row : rows) {
    if (row >= sentence.words()) throw Error(concat("there is no word ", row));
    const Token* token = sentence.at(row + 1);
    features.begin_row();
    describe_word(token, features);
    // Such a column may list attributes, as Case=Nom|Number=Sing does.
    for (std::size_t column = kFirstOtherColumn; column < input.shape().columns; ++column) {
      for (const std::string_view attribute : split(cell_in(input, row, column), "|"))
        features.add_named(sdk::extend(sdk::extend(sdk::hash_of(attribute), column), token->tag), 1);
    }
    features.end_row();
  }
  return features.take();
}

}  // namespace bary::dependency
