#include <bary/io/formats/formats.hpp>

namespace bary::io {
namespace {

// In the order in which they are tried.
constexpr std::array kFormatEntries{&kNpy,    &kIdx,         &kParquet, &kArrow, &kJsonLines, &kArff,
                                    &kLibsvm, &kRatingsText, &kCsv,     &kTsv,   &kText,      &kConllu,
                                    &kPenn,   &kCrfsuite,    &kConll,   &kPlain};

}  // namespace

const FormatEntry& entry_of(Format format) {
  const auto* found = std::ranges::find(kFormatEntries, format, &FormatEntry::format);
  if (found == kFormatEntries.end()) throw Error("there is no such format");
  return **found;
}

std::string_view name_of(Format format) {
  return format == Format::automatic ? "auto" : entry_of(format).name;
}

std::vector<std::string_view> format_names() {
  std::vector<std::string_view> names;
  for (std::size_t k = 0; k <= kFormatEntries.size(); ++k) names.push_back(name_of(static_cast<Format>(k)));
  return names;
}

const FormatEntry* recognise(const Clues& clues, bool (*suits)(const FormatEntry&)) {
  for (const FormatEntry* entry : kFormatEntries) {
    if (!suits(*entry)) continue;
    if (std::ranges::count(split(entry->extensions, " "), clues.extension) > 0) return entry;
    if (entry->recognises != nullptr && entry->recognises(clues)) return entry;
  }
  return nullptr;
}

}  // namespace bary::io
