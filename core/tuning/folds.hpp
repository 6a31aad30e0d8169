// Which examples are held out together. Random folds leak when rows are alike, as repeats and neighbours in a
// series are: the model is then judged on near copies of its training rows.
#pragma once

#include <bary/model/problem.hpp>

namespace bary {

enum class Split { automatic, random, blocks, forward };
inline constexpr std::array<std::string_view, 4> kSplitNames{"auto", "random", "blocks", "forward"};

// The space of both has observed the training side alone.
struct Sides {
  Problem training;
  Problem held_out;
};

// With a space of those settings. Throws InputError if it cannot read the held-out side.
Sides pose_sides(const Space& settings, Dataset training, Dataset held_out);
// If a space of the training side cannot read the other, as when that names a new item, they keep the
// problem's.
Sides divide(const Problem& problem, std::span<const std::size_t> training,
             std::span<const std::size_t> held_out);

struct Folds {
  std::string kind;             // as "random folds" or "contiguous blocks"
  std::size_t count = 0;        // none is empty, so there may be fewer than were asked for
  std::vector<std::size_t> of;  // each example's fold; or each unit's, if they have units

  // Unless they have units: for each example, the first of its block. A block is the least that may be held
  // out, and lies in one fold.
  std::vector<std::size_t> block{};
  // The order in which examples are held out, as far as a budget goes. It is random, and the same for all
  // learners.
  std::vector<std::size_t> order{};
  bool is_random = false;  // so that this order takes one fold after the other
  std::size_t copies = 0;  // examples that stay with an earlier one; see copies.hpp
  bool is_contiguous = false;
  // Each fold is a period, the newest first, and only older examples are outside it. The oldest are in no
  // fold, and have the number after the last.
  bool is_forward = false;

  // The examples of a fold come in the order above, and the others in their own.
  std::vector<std::size_t> inside(std::size_t fold) const;
  std::vector<std::size_t> outside(std::size_t fold) const;
  Sides sides(const Problem& problem, std::size_t fold) const;
  // Fold after fold, and block after block.
  void sort_by_block(std::vector<std::size_t>& examples) const;
  // Tells the user of the copies, if they are enough to matter.
  void note_copies(const Monitor& monitor) const;
};

// The data's groups, if it has any, overrule `split`; with Split::forward they are an error. A file sorted by
// its outputs is cut into blocks within each output, so that no fold holds out a whole class. Examples that
// are made of units are all divided, whatever their groups; see sdk/units.hpp.
Folds make_folds(const Problem& problem, Split split, std::size_t count, std::uint64_t seed);

// Whether rows are much closer to the next row than to those a little further on.
bool neighbours_alike(const Rows& rows);
// Whether they are, or are in the order of a date.
bool is_series(const Dataset& data);

}  // namespace bary
