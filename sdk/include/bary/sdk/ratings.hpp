// The input of an example of the form `ratings`: what one user has rated, and what is to be ranked.
#pragma once

#include <array>
#include <unordered_set>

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
    known.reserve(input.shape().rows);
    to_rank.reserve(input.shape().rows);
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
  const User user(input);
  std::unordered_set<std::string_view> hidden;
  for (std::size_t k = 0; k < held.size(); ++k) {
    if (held[k]) hidden.insert(user.to_rank.at(k));
  }
  std::array<Sample, 2> sides;
  const std::size_t width = target.shape().columns;
  // The cells are copied with their numbers, since spelling and parsing them anew would take most of the
  // time.
  const auto copy = [](CellsView from, std::size_t first, std::size_t count, Cells& to) {
    for (std::size_t k = first; k < first + count; ++k) {
      if (from.has_text()) {
        to.add(from.raw().text + from.raw().starts[k], from.numbers()[k]);
      } else {
        to.add(from.numbers()[k]);
      }
    }
  };
  std::vector<std::size_t> to_rank;
  for (std::size_t k = 0; k < input.size(); k += 2) {
    const std::string item = input.text(k);
    if (!item.empty() && std::isnan(input.numbers()[k + 1])) {
      to_rank.push_back(k);
    } else if (!hidden.contains(item)) {
      copy(input, k, 2, sides[0].input);
    }
  }
  sides[1].input = sides[0].input;
  for (std::size_t k = 0; k < held.size(); ++k) {
    Sample& side = sides.at(held[k] ? 1 : 0);
    copy(input, to_rank.at(k), 2, side.input);
    copy(target, k * width, width, side.target);
  }
  for (Sample& side : sides) {
    side.input.reshape({side.input.size() / 2, 2});
    side.target.reshape({side.target.size() / std::max<std::size_t>(width, 1), width});
  }
  return {std::move(sides[0]), std::move(sides[1])};
}

}  // namespace bary::sdk
