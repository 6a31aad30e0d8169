// Bags such as `p39:0.07 l246:0.5`: a feature for each name that training saw, with the sum of its values. A
// bare name counts 1, and a new one is passed over.
#include <unordered_map>

#include <bary/encoder.hpp>

namespace bary::encoders {
namespace {

constexpr std::size_t kMostNames = 4'000'000;

std::vector<std::pair<std::string, float>> items_in(CellsView cell) {
  const std::string text = cell.text(0);
  const bool has_values = text.find(':') != std::string::npos;
  std::vector<std::pair<std::string, float>> items;
  for (const std::string_view item : split(text, " \t\n,;|")) {
    // In colour=red the sign is a part of the name.
    const bool equals_number = !std::isnan(parse_number(item.substr(item.rfind('=') + 1)));
    const std::size_t colon = item.find_last_of(equals_number ? ":=" : ":");
    if (colon == std::string_view::npos) {
      if (has_values && !std::isnan(parse_number(item)))
        throw InputError(
            concat("the value ", item, " has no name; a bag is name:value, with a decimal point"));
      items.emplace_back(item, 1);
      continue;
    }
    const auto value = static_cast<float>(parse_number(item.substr(colon + 1)));
    if (!(std::abs(value) < 1e30))
      throw InputError(concat("'", item.substr(0, 40), "' is not name:value, with a number in range"));
    items.emplace_back(item.substr(0, colon), value);
  }
  return items;
}

class Bag {
 public:
  static constexpr sdk::EncoderAbout about{.name = "bag", .summary = "lists of name:value, or of bare names"};

  void observe(CellsView cell) {
    for (auto& [name, value] : items_in(cell)) names_.insert(std::move(name));
    if (names_.size() > kMostNames)
      throw InputError(concat("there are more names than the limit, ", kMostNames));
  }
  void save(ByteWriter& state) const { state(names_); }
  void merge(ByteReader& state) { state(names_); }
  void freeze() {
    for (const std::string& name : names_) features_.emplace(name, features_.size());
  }

  std::vector<sdk::Block> blocks() const {
    if (names_.empty()) return {};
    return {{.width = names_.size(), .sparse = true}};
  }

  std::vector<Features> encode(CellsView cell) const {
    std::vector<Features::Entry> entries;
    for (const auto& [name, value] : items_in(cell)) {
      if (const auto known = features_.find(name); known != features_.end())
        entries.emplace_back(known->second, value);
    }
    Features row;
    row.add_row(entries);
    return {row};
  }

  static Cells sample(Random& random) {
    std::string text;
    for (std::size_t left = 1 + random.below(5); left > 0; --left)
      text += concat("p", random.below(100), ":", random.normal(), " ");
    return {text};
  }

 private:
  std::set<std::string> names_;
  std::unordered_map<std::string_view, std::uint32_t> features_;
};

}  // namespace
}  // namespace bary::encoders

BARY_EXPORT_ENCODER(bary::encoders::Bag)
