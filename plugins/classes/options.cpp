#include "options.hpp"

#include <span>

#include "version_one.hpp"

namespace bary::classes {
namespace {

using Row = sdk::Record;
using sdk::SmallTable;

SmallTable table_of(const sdk::Settings& settings, std::string_view option, std::string_view title) {
  if (settings.version(option) < 2) return version_one::parse_table(settings.text(option), option);
  SmallTable table(settings.text(option), title, SmallTable::Holds::labels);
  // The costs have a header, which shows whether #1 is a label. Elsewhere such a row is commented out.
  if (option != "costs") std::erase_if(table.rows, [](const Row& row) { return row[0].starts_with('#'); });
  return table;
}

std::set<std::string> require_distinct(const Row& labels, std::string_view where) {
  std::set<std::string> distinct;
  for (const std::string& label : labels) {
    if (label.empty()) throw InputError(concat(where, " has an empty label; remove the stray comma"));
    if (!distinct.insert(label).second) throw InputError(concat(where, " lists '", label, "' twice"));
  }
  return distinct;
}

}  // namespace

sdk::Labels parse_order(const sdk::Settings& settings) {
  const std::string_view text = settings.text("order");
  if (settings.version("order") < 2) return sdk::Labels(version_one::parse_row(text));
  Row labels;
  sdk::RecordReader reader(text, ',');
  reader.next(labels);
  if (reader.quote_unclosed()) throw InputError(concat("a quote is not closed in '", text, "'"));
  require_distinct(labels, "the option order");
  return sdk::Labels(std::move(labels));
}

std::vector<std::pair<std::string, std::string>> parse_edges(const sdk::Settings& settings) {
  std::vector<Row> rows = table_of(settings, "taxonomy", "the taxonomy").rows;
  if (!rows.empty() && lower_case(join(rows[0], ",")) == "parent,child") rows.erase(rows.begin());
  std::vector<std::pair<std::string, std::string>> edges;
  for (const Row& row : rows) {
    if (row.size() != 2 || row[0].empty())
      throw InputError(concat("the taxonomy's line '", join(row, ","), "' is not a parent and its child"));
    edges.emplace_back(row[0], row[1]);
  }
  return edges;
}

std::map<std::string, std::vector<double>> parse_attributes(const sdk::Settings& settings) {
  SmallTable table = table_of(settings, "features", "the features file");
  std::vector<Row>& rows = table.rows;
  if (!rows.empty() &&
      (rows[0][0].empty() || std::none_of(rows[0].begin() + 1, rows[0].end(), sdk::is_numeral)))
    rows.erase(rows.begin());
  if (rows.empty() || rows[0].size() < 2)
    throw InputError("the features file needs a label and its numbers on each line");
  std::map<std::string, std::vector<double>> attributes;
  Row labels;
  for (const Row& row : rows) {
    const std::string where = concat("the row '", labels.emplace_back(row[0]), "' of the features file");
    if (row.size() != rows[0].size())
      throw InputError(
          concat(where, " has ", row.size() - 1, " numbers, and the first has ", rows[0].size() - 1));
    for (const std::string& cell : std::span(row).subspan(1)) {
      if (!sdk::is_numeral(cell))
        throw InputError(concat(where, " holds '", cell, "', which is not a number"));
      attributes[row[0]].push_back(table.number(cell));
    }
  }
  require_distinct(labels, "the features file");
  return attributes;
}

CostMatrix parse_costs(const sdk::Settings& settings) {
  SmallTable table = table_of(settings, "costs", "the costs file");
  std::vector<Row>& rows = table.rows;
  if (rows.size() < 2) {
    throw InputError("the costs file needs a header of predicted labels, then a row for each true label");
  }
  Row header = std::move(rows.front());
  rows.erase(rows.begin());
  if (header.front().empty() || header.size() == rows.size() + 1) header.erase(header.begin());
  const std::size_t count = header.size();
  if (rows.size() != count) {
    throw InputError(concat("the costs file has ", count, " labels in its header and ", rows.size(),
                            " rows; give each label one row and one column"));
  }

  CostMatrix costs{sdk::Labels::sorted(require_distinct(header, "the header of the costs file")),
                   std::vector<double>(count * count)};
  const auto position = [&costs](const std::string& label) {
    if (const auto found = costs.labels.find(label)) return *found;
    // A spreadsheet may have respelled a number in the column, and not in the header.
    for (std::size_t k = 0; k < costs.labels.size(); ++k) {
      if (sdk::canonical_label(costs.labels.name(k)) == sdk::canonical_label(label)) return k;
    }
    throw InputError(
        concat("the costs file has a row for '", label, "' but no column; add it to the header"));
  };
  Row truths;
  for (const Row& row : rows) {
    const std::string& truth = truths.emplace_back(costs.labels.name(position(row.front())));
    const std::string where = concat("the row '", truth, "' of the costs file");
    if (row.size() != count + 1) {
      throw InputError(concat(where, " needs ", count, " costs after its label, but has ", row.size() - 1));
    }
    for (std::size_t j = 0; j < count; ++j) {
      const double cost = table.number(row[j + 1]);
      if (std::isnan(cost))
        throw InputError(concat(where, " holds '", row[j + 1], "', which is not a number"));
      costs.entries[position(header[j]) * count + position(truth)] = cost;
    }
  }
  require_distinct(truths, "the first column of the costs file");
  return costs;
}

}  // namespace bary::classes
