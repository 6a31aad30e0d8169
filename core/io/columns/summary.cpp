// The table in which `train` says what each column became.
#include <bary/io/columns/survey.hpp>

namespace bary::io {
namespace {

struct Mention {
  std::size_t position;
  std::string detail{};
};

// Among many, neighbours with the same detail become a range, as options spell one.
std::string row_of(std::string_view title, const std::vector<Mention>& mentions, const Table& heading) {
  constexpr std::size_t kIndent = 14;
  constexpr std::size_t kLineWidth = 100;
  constexpr std::size_t kMostLines = 6;
  constexpr std::size_t kMostSpelledOut = 24;
  const auto name = [&](const Mention& mention) {
    const std::size_t j = mention.position;
    if (heading.names.empty() || heading.names[j].empty()) return concat(j + 1);
    const std::string quoted = quote(heading.names[j]);
    return quoted.substr(1, quoted.size() - 2);
  };
  std::vector<std::string> lines{concat("  ", title)};
  lines[0].resize(std::max(kIndent, lines[0].size() + 1), ' ');
  for (std::size_t k = 0; k < mentions.size(); ++k) {
    std::size_t last = k;
    while (last + 1 < mentions.size() && mentions[last + 1].position == mentions[last].position + 1 &&
           mentions[last + 1].detail == mentions[k].detail)
      ++last;
    std::string item = name(mentions[k]);
    if (mentions.size() > kMostSpelledOut && last > k + 1) {
      item += ".." + name(mentions[last]);
      k = last;
    }
    if (!mentions[k].detail.empty()) item += concat(" (", mentions[k].detail, ")");
    if (lines.back().size() > kIndent && lines.back().size() + item.size() > kLineWidth) {
      if (lines.size() == kMostLines)
        return concat("\n", join(lines, "\n"), "and ", mentions.size() - k, " more");
      lines.back().pop_back();
      lines.emplace_back(kIndent, ' ');
    }
    lines.back() += item + (k + 1 < mentions.size() ? ", " : "");
  }
  return mentions.empty() ? "" : "\n" + join(lines, "\n");
}

}  // namespace

std::string describe(const Survey& found, const Table& heading) {
  const Schema& schema = found.schema;
  std::vector<Mention> numbers;
  std::vector<Mention> categories;
  std::map<std::string, std::vector<Mention>> encoded;  // by their first encoder
  for (const Column& column : schema.features) {
    if (!column.categories.empty()) {
      categories.push_back({column.position, concat(column.categories.size())});
      continue;
    }
    std::vector<std::string> details;
    if (column.decimal == sdk::Decimal::comma && !column.whole) details.emplace_back("decimal comma");
    for (std::size_t k = 1; k < column.encoders.size(); ++k)
      details.push_back("and " + column.encoders[k]->title());
    if (const std::size_t gaps = found.gaps.at(column.position); gaps > 0)
      details.push_back(concat(gaps, " missing"));
    auto& mentions = column.encoders.empty() ? numbers : encoded[column.encoders[0]->title()];
    mentions.push_back({column.position, join(details, ", ")});
  }
  const bool as_stored =
      categories.empty() && encoded.empty() && found.left_out.empty() && found.unlabelled == 0;
  if (!heading.has_lines && heading.names.empty() && as_stored) return "";  // an array of numbers
  std::vector<Mention> left_out;
  for (const auto& [j, why] : found.left_out) left_out.push_back({j, std::string(why)});
  std::vector<Mention> targets;
  for (const std::size_t j : schema.targets) targets.push_back({j});
  std::string text = row_of("numbers", numbers, heading) + row_of("categories", categories, heading);
  for (const auto& [name, mentions] : encoded) text += row_of(name, mentions, heading);
  text += row_of("left out", left_out, heading) + row_of("target", targets, heading);
  for (const Column& column : schema.weight) text += row_of("weight", {{column.position}}, heading);
  if (found.unlabelled > 0)
    text += concat("\n  left out    ", found.unlabelled, found.unlabelled == 1 ? " row" : " rows",
                   " without a target", found.weighted ? ", or of weight 0" : "");
  return text;
}

}  // namespace bary::io
