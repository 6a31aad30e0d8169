#include <bary/algebra/machine.hpp>
#include <bary/sdk/random.hpp>
#include <bary/tuning/within.hpp>

namespace bary {
namespace {

// The examples that have a unit on this side.
std::vector<std::size_t> present_in(const std::vector<Sample>& examples) {
  auto present = indices(examples.size());
  std::erase_if(present, [&](std::size_t i) { return examples[i].target.size() == 0; });
  return present;
}

Dataset side_of(const Dataset& all, std::vector<Sample>& examples, std::span<const std::size_t> chosen) {
  Dataset side;
  for (const std::size_t i : chosen) {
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
  std::vector<std::size_t> starts{0};
  for (std::size_t i = 0; i < all.size(); ++i)
    starts.push_back(starts.back() + units.count(all.inputs[i], all.targets[i]));
  parallel_for(all.size(), [&](std::size_t i) {
    std::vector<bool> held(starts[i + 1] - starts[i]);
    for (std::size_t k = 0; k < held.size(); ++k) held[k] = folds[starts[i] + k] == fold;
    const auto grown = units.divide(all.inputs[i], all.targets[i], held);
    std::tie(outside[i], inside[i]) = grown;  // a copy has no spare room
  });
  auto held_out = present_in(inside);
  held_out = pick(held_out, Random(0).permutation(held_out.size()));  // a budget takes the first
  return pose_sides(problem.space, side_of(all, outside, present_in(outside)),
                    side_of(all, inside, held_out));
}

}  // namespace bary
