// Arcs above the words of a sentence.
#pragma once

#include <bary/sdk/drawing.hpp>
#include <bary/sdk/random.hpp>

#include "heads.hpp"
#include "treebank.hpp"

namespace bary::dependency {

// For each word, the level of its arc from 1 on: above every shorter arc that it would run along.
inline std::vector<std::size_t> levels_of(const Heads& heads) {
  const auto length = [&](std::size_t d) { return std::max(d, heads[d]) - std::min(d, heads[d]); };
  std::vector<std::size_t> words = indices(heads.size() - 1, 1);
  std::ranges::stable_sort(words, {}, length);
  std::vector<std::size_t> levels(heads.size());
  std::vector<std::size_t> above_gap(heads.size());  // after each word
  for (const std::size_t d : words) {
    if (heads[d] == kRoot) continue;
    const auto gaps = std::span(above_gap).subspan(std::min(d, heads[d]), length(d));
    levels[d] = std::ranges::max(gaps) + 1;
    std::ranges::fill(gaps, levels[d]);
  }
  return levels;
}

// An arc's arrow comes down on the middle of its dependent, and the relation stands below that word.
// The words stand alike under any tree, and each has as many marks, so that a report can compare two trees.
inline Drawing draw_arcs(const Tree& tree, CellsView input, const Relations& relations) {
  constexpr double kLevel = 10;
  constexpr double kSmall = 12;
  constexpr double kArrow = 3;
  constexpr double kAside = 7;  // from the middle of a head, where its arcs leave
  const std::vector<std::size_t> levels = levels_of(tree.heads);
  const double foot = kLevel * static_cast<double>(std::ranges::max(levels) + 2);
  Drawing drawing{.height = foot + kLineHeight + 2.5 * kSmall};

  std::vector<double> centres{0};
  for (std::size_t d = 1; d < tree.heads.size(); ++d) {
    const std::string word = input.text(input.shape().index(d - 1, 0));
    const std::string tag = input.shape().columns > 1 ? input.text(input.shape().index(d - 1, 1)) : "";
    const std::string relation = relations.name(tree.relations[d]);
    const double room = std::max({width_of(word), width_of(tag, kSmall), width_of("advmod", kSmall)});
    const double width = room + kSmall;
    const double fitting = kSmall * std::min(1.0, room / width_of(relation, kSmall));
    const double x = centres.emplace_back(drawing.width + width / 2);
    drawing.marks.push_back(Mark::label(relation, x, foot + kSmall / 2, kInk, fitting));
    drawing.marks.push_back(Mark::label(word, x, foot + kSmall + kLineHeight / 2, kType));
    drawing.marks.push_back(Mark::label(tag, x, foot + 1.7 * kSmall + kLineHeight, kGuide, kSmall));
    drawing.width += width;
  }

  const auto line = [&](double x0, double y0, double x1, double y1) {
    drawing.marks.push_back({Mark::Kind::line, x0, y0, x1, y1});
  };
  for (std::size_t d = 1; d < tree.heads.size(); ++d) {
    const std::size_t h = tree.heads[d];
    const double to = centres[d];
    const double top = h == kRoot ? 0 : foot - kLevel * static_cast<double>(levels[d]);
    line(to, top, to, foot);
    line(to - kArrow, foot - 2 * kArrow, to, foot);
    line(to + kArrow, foot - 2 * kArrow, to, foot);
    const double from = h == kRoot ? to : centres[h] + (d < h ? -kAside : kAside);
    line(from, foot, from, top);
    line(from, top, to, top);
  }
  return drawing;
}

}  // namespace bary::dependency
