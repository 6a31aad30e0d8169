// The input of an example of the form `ratings`: what one user has rated, and what is to be ranked.
#pragma once

#include <set>

#include <bary/sdk/values.hpp>

namespace bary::sdk {

// As cells, it is rows of item and number: both for a known rating, an item alone to rank it, a number alone
// for a side feature, and neither for an open place to recommend into.
struct User {
  std::vector<double> side;
  std::vector<std::pair<std::string, double>> known;
  std::vector<std::string> to_rank;
  std::size_t open_places = 0;

  User() = default;
  explicit User(CellsView input) {
    if (input.size() != 2 * input.shape().rows)
      throw InputError("a user's input needs the two columns item and rating");
    for (std::size_t k = 0; k < input.size(); k += 2) {
      std::string item = input.text(k);
      const double number = input.numbers()[k + 1];
      if (std::isnan(number) && item.empty()) {
        ++open_places;
      } else if (std::isnan(number)) {
        to_rank.push_back(std::move(item));
      } else if (item.empty()) {
        side.push_back(input.number(k + 1));
      } else {
        known.emplace_back(std::move(item), input.number(k + 1));
      }
    }
    if (open_places > 0 && !to_rank.empty())
      throw InputError("a user has both items to rank and open places");
  }

  Cells cells() const {
    Cells input;
    const auto add_row = [&input](std::string_view item, double number) {
      input.add(item);
      input.add(number);
    };
    for (const double feature : side) add_row("", feature);
    for (const auto& [item, rating] : known) add_row(item, rating);
    for (const std::string& item : to_rank) add_row(item, kNaN);
    for (std::size_t k = 0; k < open_places; ++k) add_row("", kNaN);
    input.reshape({input.size() / 2, 2});
    return input;
  }
};

// The target has a row for each item to rank. Those rows are the units that are held out; see units.hpp.
inline std::size_t count_ratings(CellsView /*input*/, CellsView target) { return target.shape().rows; }

inline std::pair<Sample, Sample> divide_ratings(CellsView input, CellsView target,
                                                const std::vector<bool>& held) {
  User user(input);
  const std::vector<std::string> items = std::exchange(user.to_rank, {});
  std::set<std::string_view> hidden;
  for (std::size_t k = 0; k < held.size(); ++k) {
    if (held[k]) hidden.insert(items.at(k));
  }
  std::erase_if(user.known, [&](const auto& rated) { return hidden.contains(rated.first); });

  const std::size_t width = target.shape().columns;
  const auto side = [&](bool of_held) {
    User own = user;
    Cells ratings;
    for (std::size_t k = 0; k < held.size(); ++k) {
      if (held[k] != of_held) continue;
      own.to_rank.push_back(items.at(k));
      for (std::size_t j = k * width; j < (k + 1) * width; ++j)
        ratings.add(target.text(j), target.numbers()[j]);
    }
    ratings.reshape({own.to_rank.size(), width});
    return Sample{own.cells(), std::move(ratings)};
  };
  return {side(false), side(true)};
}

}  // namespace bary::sdk
