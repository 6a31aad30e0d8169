// How rows are held out. Random folds leak when neighbouring rows are alike, as in a time series: the model
// is then judged on near copies of its training rows.
#pragma once

#include <bary/model/problem.hpp>

namespace bary {

enum class Split { automatic, random, blocks };
inline constexpr std::array<std::string_view, 3> kSplitNames{"auto", "random", "blocks"};

struct Sides {
  Problem training;
  Problem held_out;
};

struct Folds {
  std::string kind;             // as "random folds" or "contiguous blocks"
  bool independent = false;     // any row may be held out alone
  std::size_t count = 0;        // none is empty, so there may be fewer than were asked for
  std::vector<std::size_t> of;  // each example's fold; or each unit's, if they have units

  std::vector<std::size_t> inside(std::size_t fold) const;
  std::vector<std::size_t> outside(std::size_t fold) const;
  Sides sides(const Problem& problem, std::size_t fold) const;
};

// The data's groups, if it has any, overrule `split`. A file sorted by its outputs is cut into blocks within
// each output, so that no fold holds out a whole class.
// Examples that are made of units are all divided, whatever their groups; see sdk/units.hpp.
Folds make_folds(const Problem& problem, Split split, std::size_t count, std::uint64_t seed);

// Whether rows are much closer to the next row than to those a little further on.
bool neighbours_alike(const Rows& rows);

}  // namespace bary
