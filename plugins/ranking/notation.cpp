#include "notation.hpp"

#include <set>

#include <bary/sdk/labels.hpp>

namespace bary::ranking {
namespace {

bool is_missing(std::string_view cell) { return sdk::is_missing(trim(cell)); }

std::string item_in(std::string_view text, const Notation& notation) {
  return notation.respelled ? sdk::canonical_label(text) : std::string(trim(text));
}

Tiers parse_text(std::string_view text, const Notation& notation) {
  if (trim(text).empty()) return {};
  if (text.find('<') != std::string_view::npos) {
    throw InputError(concat("'", text, "' has a <; write the best item first, as in b>a>c"));
  }
  Tiers tiers;
  double rank = 0;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find_first_of(">=", start), text.size());
    std::string item = item_in(text.substr(start, end - start), notation);
    if (item.empty()) {
      throw InputError(concat("'", text, "' needs an item on both sides of each > and =, as in a=b>c"));
    }
    tiers[rank].push_back(std::move(item));
    if (text.substr(end).starts_with('>')) rank += 1;
    start = end + 1;
  }
  return tiers;
}

Tiers parse_order(CellsView places, const Notation& notation) {
  Tiers tiers;
  for (std::size_t j = 0; j < places.size(); ++j) {
    const std::string cell = places.text(j);
    if (!is_missing(cell)) tiers[static_cast<double>(j)] = {item_in(cell, notation)};
  }
  return tiers;
}

// The best item has the lowest sign · number.
Tiers parse_numbers(CellsView cells, const std::vector<std::string>& items, double sign) {
  Tiers tiers;
  for (std::size_t j = 0; j < items.size(); ++j) {
    if (const double number = cells.numbers()[j]; std::isfinite(number)) {
      tiers[sign * number].push_back(items[j]);
    } else if (!is_missing(cells.text(j))) {
      throw InputError(concat("the item '", items[j], "' has '", cells.text(j), "', which is not a number; ",
                              "if the cells name items, set encoding=order"));
    }
  }
  return tiers;
}

Tiers require_no_repeats(Tiers tiers) {
  std::set<std::string_view> seen;
  for (const auto& [rank, tier] : tiers) {
    for (const std::string& item : tier) {
      if (!seen.insert(item).second)
        throw InputError(concat("the item '", item, "' is ranked twice; keep one"));
    }
  }
  return tiers;
}

Cells format_text(const Tiers& tiers) {
  std::vector<std::string> groups;
  for (const auto& [rank, tier] : tiers) groups.push_back(join(tier, "="));
  return {join(groups, ">")};
}

Cells format_order(const Tiers& tiers, std::size_t places) {
  Cells cells;
  for (const auto& [rank, tier] : tiers) {
    for (const std::string& item : tier) {
      if (cells.size() < places) cells.add(item);
    }
  }
  while (cells.size() < places) cells.add("");
  return cells;
}

// An item gets `best`, plus `step` for each item ahead of it.
Cells format_numbers(const Tiers& tiers, const std::vector<std::string>& items, double best, double step) {
  std::map<std::string_view, double> numbers;
  for (const auto& [rank, tier] : tiers) {
    const double number = best + step * static_cast<double>(numbers.size());
    for (const std::string& item : tier) numbers[item] = number;
  }
  Cells cells;
  for (const std::string& item : items) cells.add(numbers.contains(item) ? numbers[item] : kNaN);
  return cells;
}

}  // namespace

void require_plain_signs(std::string_view text, const Tiers& tiers) {
  std::size_t arrows = 0;  // one alone may be the grade A-
  bool has_ties = false;
  for (const auto& [rank, tier] : tiers) {
    for (const std::string& item : tier) {
      arrows += item.ends_with(" -") ? 2 : item.ends_with('-') ? 1 : 0;
      const bool is_set = item.starts_with('{') && item.ends_with('}');
      has_ties = has_ties || is_set || (item.size() > 2 && item.find('~', 1) < item.size() - 1);
    }
  }
  if (has_ties || (arrows > 1 && arrows + 1 >= tiers.size() && !text.ends_with('-')))
    throw InputError(concat("'", text, "' needs > between its items and = for a tie, as in a=b>c"));
}

Tiers Notation::parse(CellsView target) const {
  if (encoding == Encoding::text) {
    if (target.size() == 1) return require_no_repeats(parse_text(target.text(0), *this));
    throw InputError(concat(
        "a ranking in ", target.size(), " columns is ambiguous, so declare its encoding. ",
        "Under encoding=ranks, 2 3 1 puts the first column's item second; ",
        "under encoding=order, it puts item 2 first; ", "under encoding=scores, the highest number is best"));
  }
  if (target.size() == 1) {
    throw InputError(
        "an encoding is for several columns; name them all as targets, or drop it to read b>a>c");
  }
  target.expect(columns.size(), "a ranking");
  if (encoding == Encoding::order) return require_no_repeats(parse_order(target, *this));
  return parse_numbers(target, columns, encoding == Encoding::ranks ? 1 : -1);
}

Cells Notation::format(const Tiers& tiers) const {
  if (encoding == Encoding::text) return format_text(tiers);
  if (encoding == Encoding::order) return format_order(tiers, columns.size());
  if (encoding == Encoding::ranks) return format_numbers(tiers, columns, from_zero ? 0 : 1, 1);
  return format_numbers(tiers, columns, static_cast<double>(columns.size()), -1);
}

}  // namespace bary::ranking
