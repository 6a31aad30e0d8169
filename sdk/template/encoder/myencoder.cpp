// Colours such as #ff8800, as their red, green and blue.
// <bary/encoder.hpp> lists what else an encoder can provide.
#include <bary/encoder.hpp>

struct Inputs {
  static constexpr bary::sdk::EncoderAbout about{.name = "myencoder", .summary = "colours such as #ff8800"};

  // bary scales each block as a whole, and tunes its weight.
  static std::vector<bary::sdk::Block> blocks() { return {{.name = "rgb", .width = 3}}; }

  // From a cell to its features, with an entry for each block.
  static std::vector<bary::Features> encode(bary::CellsView cell) {
    const std::string text = bary::lower_case(cell.text(0));
    if (text.size() != 7 || text[0] != '#' || text.find_first_not_of(kDigits, 1) != std::string::npos)
      throw bary::InputError("a colour is # and six hexadecimal digits");
    bary::Features levels;
    for (std::size_t at = 1; at < text.size(); at += 2)
      levels.values.push_back(std::stoi(text.substr(at, 2), nullptr, 16) - 127.5F);
    return {levels};
  }

  // A random cell, on which `bary plugin check` tests the rest.
  static bary::Cells sample(bary::Random& random) {
    std::string text = "#";
    while (text.size() < 7) text += kDigits[random.below(kDigits.size())];
    return {text};
  }

  static constexpr std::string_view kDigits = "0123456789abcdef";
};

BARY_EXPORT_ENCODER(Inputs)
