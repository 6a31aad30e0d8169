#include <bary/sdk/random.hpp>
#include <bary/tuning/within.hpp>

namespace bary {
namespace {

// Of the examples of `all`, those that have a unit on this side.
Dataset side_of(const Dataset& all, std::vector<Sample> examples) {
  Dataset side;
  for (std::size_t i = 0; i < examples.size(); ++i) {
    if (examples[i].target.size() == 0) continue;
    side.inputs.push_back(std::move(examples[i].input));
    side.targets.push_back(std::move(examples[i].target));
    side.origins.push_back(i);
  }
  side.weights = pick(all.weights, side.origins);
  side.locate = [whole = Dataset{.locate = all.locate}, origins = side.origins](std::size_t i) {
    return whole.where(origins[i]);
  };
  return side;
}

}  // namespace

std::vector<std::size_t> deal_units(const Dataset& data, const sdk::Units& units, Split split,
                                    std::size_t count, std::uint64_t seed) {
  const bool in_order = split == Split::blocks;
  Random random(seed);
  std::vector<std::size_t> folds;
  for (std::size_t i = 0; i < data.size(); ++i) {
    const std::size_t n = units.count(data.inputs[i], data.targets[i]);
    // Without a turn, the examples that have few units would all fill the first folds.
    const std::size_t turn = in_order ? 0 : random.below(count);
    const auto order = in_order ? indices(n) : random.permutation(n);
    for (const std::size_t k : order) folds.push_back((k * count / n + turn) % count);
  }
  return folds;
}

Sides hold_out_units(const Problem& problem, const sdk::Units& units, std::span<const std::size_t> folds,
                     std::size_t fold) {
  const Dataset& all = problem.data;
  std::vector<Sample> outside(all.size());
  std::vector<Sample> inside(all.size());
  for (std::size_t i = 0; i < all.size(); ++i) {
    std::vector<bool> held(units.count(all.inputs[i], all.targets[i]));
    for (std::size_t k = 0; k < held.size(); ++k) held[k] = folds[k] == fold;
    folds = folds.subspan(held.size());
    std::tie(outside[i], inside[i]) = units.divide(all.inputs[i], all.targets[i], held);
  }
  const Dataset held_out = side_of(all, std::move(inside));
  const auto order = Random(0).permutation(held_out.size());  // a budget takes the first
  return pose_sides(problem.space, side_of(all, std::move(outside)), held_out.select(order));
}

}  // namespace bary
