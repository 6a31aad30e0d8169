// How version 1 read the options that declare the classes. Its models hold them as the user wrote them.
#pragma once

#include <bary/sdk/labels.hpp>
#include <bary/sdk/records.hpp>

namespace bary::classes::version_one {

// Between commas alone. A number is one label however it is spelled.
inline sdk::Record parse_row(std::string_view line) {
  sdk::Record cells(1);
  bool quoted = false;
  for (std::size_t i = 0; i < line.size(); ++i) {
    if (quoted && line.substr(i).starts_with("\"\"")) {
      cells.back() += line[++i];
    } else if (line[i] == '"' && (quoted || trim(cells.back()).empty())) {
      quoted = !quoted;
    } else if (line[i] == ',' && !quoted) {
      cells.emplace_back();
    } else {
      cells.back() += line[i];
    }
  }
  for (std::string& cell : cells) cell = sdk::canonical_label(cell);
  return cells;
}

// Except in the costs, comments begin with #, and a line without a comma is split at tabs or else at blanks.
inline sdk::SmallTable parse_table(std::string_view text, std::string_view option) {
  const bool loose = option != "costs";
  std::vector<sdk::Record> rows;
  for (const auto line : split(text, "\r\n")) {
    if (loose && line.starts_with('#')) continue;
    sdk::Record& row = rows.emplace_back(parse_row(line));
    if (!loose || row.size() > 1) continue;
    row.clear();
    for (const auto cell : split(line, line.find('\t') != std::string::npos ? "\t" : " "))
      row.push_back(sdk::canonical_label(cell));
  }
  return sdk::SmallTable(std::move(rows));
}

}  // namespace bary::classes::version_one
