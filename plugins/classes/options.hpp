// The options that declare the classes. All are CSV, so a label with a comma goes in double quotes.
#pragma once

#include <vector>

#include <bary/sdk/labels.hpp>

namespace bary::classes {

// One line of labels, lowest first.
sdk::Labels parse_order(const sdk::Settings& settings);

struct CostMatrix {
  sdk::Labels labels;           // sorted, whatever order the file has
  std::vector<double> entries;  // ℓ(z, y) at z · labels.size() + y
};

// A header of predicted labels, after an optional corner cell; then each true label with its costs.
CostMatrix parse_costs(const sdk::Settings& settings);

// A parent and its child on each line, between a comma or blanks. A header "parent,child" is passed over.
std::vector<std::pair<std::string, std::string>> parse_edges(const sdk::Settings& settings);

// A label and then its attributes on each line, below an optional header.
std::map<std::string, std::vector<double>> parse_attributes(const sdk::Settings& settings);

}  // namespace bary::classes
