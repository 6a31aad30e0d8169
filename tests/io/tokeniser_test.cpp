#include <bary/io/text/tokeniser.hpp>
#include <bary/sdk/random.hpp>

#include "support/spaces.hpp"

using namespace bary;

namespace {

// The tokens between blanks, and the sentences between bars.
std::string tokenised(std::string_view text) {
  std::vector<std::string> sentences;
  for (const auto& tokens : io::tokenise(text)) {
    std::vector<std::string> words;
    words.reserve(tokens.size());
    for (const io::Token& token : tokens) words.emplace_back(token.text);
    sentences.push_back(join(words, " "));
  }
  return join(sentences, " | ");
}

}  // namespace

TEST_CASE("raw text loses the signs at the ends of its words") {
  CHECK(tokenised("I met Ada (of London), didn't I?") == "I met Ada ( of London ) , didn't I ?");
  CHECK(tokenised("“Ada’s café”—really…") == "“ Ada ’s café ” — really …");
  CHECK(tokenised("Paris,London/Rome...wow!!! :-)") == "Paris , London / Rome ... wow !!! :-)");
  CHECK(tokenised("Hello , Ada, you") == "Hello , Ada , you");
  CHECK(tokenised("Oslo❤️👩‍🔬x") == "Oslo ❤️ 👩‍🔬 x");
}

TEST_CASE("names, numbers, addresses and abbreviations stay whole") {
  CHECK(tokenised("@ada: #maths $1,000.50 3/4 Jean-Luc O'Neil") ==
        "@ada : #maths $ 1,000.50 3/4 Jean-Luc O'Neil");
  CHECK(tokenised("see (https://example.org/a,b).") == "see ( https://example.org/a,b ) .");
  CHECK(tokenised("Dr. J. Smith of the U.S. Navy") == "Dr. J. Smith of the U.S. Navy");
}

TEST_CASE("a sentence ends with its line, or at a stop before a capital") {
  CHECK(tokenised("He left. \"Go!\" She did. ok\nthen") == "He left . | \" Go ! \" | She did . ok | then");
  CHECK(tokenised(" \t\n").empty());
  CHECK_FAILS_WITH(io::tokenise("caf\xe9"), "UTF-8");
}

TEST_CASE("the tokens of any text are its characters but the blanks, at the offsets that they claim") {
  const std::vector<std::string> characters{"a", "B",  "s", "é", "\u0301", "1",      ".",  ".",
                                            "'", "’",  ",", "-", "—",      "@",      ":",  "/",
                                            "(", "\"", "😀", " ", " ",      "\u00a0", "\n", "漢"};
  Random random(0);
  for (int trial = 0; trial < 2000; ++trial) {
    std::vector<std::string> text(random.below(12));
    for (std::string& character : text) character = characters[random.below(characters.size())];
    const std::string whole = join(text, "");
    INFO(whole);
    std::size_t covered = 0;
    const auto check_blank_up_to = [&](std::size_t end) {
      REQUIRE(covered <= end);
      for (; covered < end; ++covered)
        CHECK(std::string(" \u00a0\n").find(text[covered]) != std::string::npos);
    };
    for (const auto& sentence : io::tokenise(whole)) {
      for (const io::Token& token : sentence) {
        check_blank_up_to(token.start);
        CHECK(token.text == join(std::vector(text.begin() + token.start, text.begin() + token.end), ""));
        covered = token.end;
      }
    }
    check_blank_up_to(text.size());
  }
}
