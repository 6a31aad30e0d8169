// Seeded properties of tables: a random one comes back from any spelling of it, however the file is cut into
// pieces.
#include <bary/io/examples.hpp>
#include <bary/io/formats/table_reader.hpp>
#include <bary/sdk/random.hpp>

#include "support/spaces.hpp"

using namespace bary;

namespace {

using Grid = std::vector<std::vector<std::string>>;

std::string random_word(Random& random) {
  constexpr std::array kPieces{"a", "b", " ", ",", ";", "\t", "\"", "\n", "\xc3\xa9", "#", "1"};
  std::string word = "w";
  for (std::size_t k = random.below(5); k > 0; --k) word += kPieces.at(random.below(kPieces.size()));
  return word + "z";
}

// The first column has numbers, so that the header is plain to see.
Grid random_grid(Random& random) {
  Grid grid(3 + random.below(30), std::vector<std::string>(2 + random.below(4)));
  for (std::size_t i = 0; i < grid.size(); ++i) {
    for (std::size_t j = 0; j < grid[i].size(); ++j)
      grid[i][j] = i == 0       ? concat("name", j)
                   : j % 2 == 0 ? spell(random.uniform() * 100 - 50)
                                : random_word(random);
  }
  return grid;
}

std::string spelled(const Grid& grid, char delimiter, std::string_view line_end) {
  std::string text;
  for (const auto& row : grid) {
    for (const std::string& cell : row)
      text += io::csv_line({cell}).substr(0, io::csv_line({cell}).size() - 1) + delimiter;
    text.replace(text.size() - 1, 1, line_end);
  }
  return text;
}

// Of text that has nothing above U+00FF.
std::string as_utf16(std::string_view text, bool big_endian) {
  std::string bytes = big_endian ? "\xfe\xff" : "\xff\xfe";
  for (std::size_t k = 0; k < text.size(); ++k) {
    const char low = text[k] == '\xc3' ? static_cast<char>(text[++k] + 0x40) : text[k];
    bytes += big_endian ? std::string{'\0', low} : std::string{low, '\0'};
  }
  return bytes;
}

Grid read_back(const std::string& path, const std::string& encoding, std::size_t piece_bytes) {
  Grid grid;
  io::TableReader reader(path, {.encoding = encoding}, {}, piece_bytes);
  while (const auto piece = reader.next()) {
    if (grid.empty()) grid.push_back(piece->names);
    for (const Cells& row : piece->cells(indices(piece->width()))) grid.push_back(io::texts_of(row));
  }
  return grid;
}

}  // namespace

TEST_CASE("a table is the same in any dialect, encoding and size of piece") {
  const test::Scratch scratch;
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    INFO("seed ", seed);
    Random random(seed);
    const Grid grid = random_grid(random);
    const std::string text = spelled(
        grid, ",;\t" [seed % 3], std::array { "\n", "\r\n", "\r" }.at(seed / 3 % 3));
    INFO(text);
    const std::string path = scratch.write("table", seed % 4 < 2 ? text : as_utf16(text, seed % 4 == 3));
    const std::string encoding = seed % 4 < 2 ? "" : "utf-16";
    CHECK(read_back(path, encoding, io::kWholeFile) == grid);
    CHECK(read_back(path, encoding, 400 + random.below(100)) == grid);
  }
}

TEST_CASE("a number is read back from its grouped spelling with either decimal mark") {
  Random random(0);
  for (int trial = 0; trial < 2000; ++trial) {
    const std::size_t whole = random.below(std::size_t{1} << random.below(32));
    const std::size_t hundredths = 10 + random.below(90);
    for (const sdk::Decimal mark : {sdk::Decimal::point, sdk::Decimal::comma}) {
      std::string text = concat(whole);
      const char* separator = trial % 2 == 0 ? " " : mark == sdk::Decimal::point ? "," : ".";
      for (std::size_t at = text.size(); at > 3; at -= 3) text.insert(at - 3, separator);
      CHECK(sdk::Numeral(text).under(mark) == whole);
      text += concat(static_cast<char>(mark), hundredths);
      CHECK(sdk::Numeral(text).proven() == mark);
      CHECK(sdk::Numeral("-" + text).under(sdk::Decimal::point) ==
            -parse_number(concat(whole, ".", hundredths)));
    }
  }
}

TEST_CASE("what only resembles a number is none") {
  for (const char* cell : {"", "-", "$", "%", "()", "1,2,3", "1.2.3", "12 34", "0,123,456", "1,234.567.8",
                           "--1", "1-2", "2024-03-01", "e5", "1e999"}) {
    INFO(cell);
    CHECK(std::isnan(sdk::Numeral(cell).under(sdk::Decimal::point)));
  }
  CHECK(sdk::Numeral("1.234").is_ambiguous());
  CHECK(sdk::Numeral("1,234").is_ambiguous());
  CHECK(!sdk::Numeral("1.234e5").is_ambiguous());
  CHECK(sdk::Numeral("12,34,567").under(sdk::Decimal::point) == 1234567);
  CHECK(sdk::Numeral("1,5e-3").under(sdk::Decimal::point) == 0.0015);
}
