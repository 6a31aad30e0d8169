#include <bary/io/columns/spelling.hpp>
#include <bary/io/text/unicode.hpp>
#include <bary/sdk/labels.hpp>
#include <bary/sdk/missing.hpp>

namespace bary::io {
namespace {

std::string key_of(std::string_view text, Spelling spelling) {
  if (spelling != Spelling::caseless || text.size() == 1) return respelled(text, spelling);
  std::string key = caseless(text);
  if (key.size() > 2 && key.ends_with('.') && !key.ends_with("..")) key.pop_back();
  return key;
}

}  // namespace

std::string respelled(std::string_view text, Spelling spelling) {
  if (spelling == Spelling::verbatim) return std::string(text);
  if (spelling == Spelling::by_value) return sdk::canonical_label(text);
  const double number = spelling == Spelling::whole ? to_number(text) : kNaN;
  return number == std::floor(number) ? sdk::canonical_label(text) : composed(text);
}

Tally merged(const Tally& spellings, Spelling spelling) {
  struct Value {
    const Tally::value_type* commonest = nullptr;
    std::size_t count = 0;
  };
  std::unordered_map<std::string, Value> values;
  for (const auto& entry : spellings) {
    Value& value = values[key_of(entry.first, spelling)];
    if (value.commonest == nullptr || entry.second > value.commonest->second) value.commonest = &entry;
    value.count += entry.second;
  }
  Tally result;
  for (const auto& [key, value] : values) result[respelled(value.commonest->first, spelling)] = value.count;
  return result;
}

// Nobody types aB for ab. Where several codes clash in that way, their case has a meaning.
Spelling spelling_of_names(const Tally& cells) {
  const auto is_whole = [](const auto& cell) {
    const double number = to_number(cell.first);
    return number == std::floor(number) || sdk::is_missing(cell.first);
  };
  if (std::ranges::all_of(cells, is_whole)) return Spelling::whole;
  std::unordered_map<std::string, std::size_t> spellings;
  for (const auto& [text, count] : cells) ++spellings[lower_case(text)];
  std::size_t clashes = 0;
  for (const auto& [text, count] : cells) {
    const bool begins_small = !text.empty() && text[0] >= 'a' && text[0] <= 'z';
    const std::string lower = lower_case(text);
    clashes += begins_small && lower != text && spellings[lower] > 1 ? 1 : 0;
  }
  return clashes >= 3 ? Spelling::written : Spelling::caseless;
}

Vocabulary::Vocabulary(std::vector<std::string> known, Spelling spelling)
    : known_(std::move(known)), spelling_(spelling) {
  for (std::size_t k = 0; k < known_.size(); ++k) positions_.emplace(key_of(known_[k], spelling), k);
}

std::string Vocabulary::spelled(std::string_view text) const {
  const auto found = find(text);
  return found ? known_[*found] : respelled(text, spelling_);
}

std::optional<std::size_t> Vocabulary::find(std::string_view text) const {
  const auto found = positions_.find(key_of(text, spelling_));
  return found == positions_.end() ? std::nullopt : std::optional(found->second);
}

MissingCodes::MissingCodes(const std::optional<std::vector<std::string>>& codes)
    : texts_(codes.value_or(std::vector<std::string>())) {
  for (const std::string& code : texts_) {
    if (const double number = to_number(code); !std::isnan(number)) numbers_.push_back(number);
  }
}

bool says_unknown(std::string_view cell) {
  return sdk::is_missing(cell) && !cell.empty() && cell != "-" && lower_case(cell) != "none";
}

InputError not_a_number(std::string_view place, std::string_view column, std::string_view word,
                        std::string_view way_out) {
  if (sdk::is_numeral(word)) {
    const bool comma = word.find(',') != std::string_view::npos;
    return InputError(concat(place, ": in ", column, ", the ", comma ? "comma" : "point", " of ", quote(word),
                             " may mark thousands or decimals; give --decimal point or --decimal comma"));
  }
  return InputError(concat(place, ": ", column, " holds numbers, but ", quote(word),
                           " is not a plain, finite one; ", "correct it, or list it in --missing", way_out));
}

}  // namespace bary::io
