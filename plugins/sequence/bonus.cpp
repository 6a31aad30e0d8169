#include "bonus.hpp"

namespace bary::sequence {
namespace {

double bonus_at(std::size_t step) {
  constexpr double kLeast = 1.0 / 32;
  return step == 0 ? 0 : kLeast * std::exp2(static_cast<double>(step - 1) / 2);
}

struct Matches {
  Matches(std::span<const double> totals, std::size_t step)
      : predicted(totals[step * sdk::kMatchCounters]),
        truths(totals[step * sdk::kMatchCounters + 1]),
        both(totals[step * sdk::kMatchCounters + 2]) {}

  double f1() const { return both > 0 ? 2 * both / (predicted + truths) : 0; }

  double predicted;
  double truths;
  double both;
};

}  // namespace

Chain with_bonus(Chain chain, const Tags& tags, double bonus) {
  for (std::size_t before = 0; before <= tags.size() && bonus != 0; ++before) {
    for (std::size_t tag = 0; tag < tags.size(); ++tag) {
      if (tags.begins_chunk(before, tag)) chain.transitions[before * (tags.size() + 1) + tag] += bonus;
    }
  }
  return chain;
}

void count_bonuses(const Chain& chain, const Tags& tags, ArrayView truth, double weight,
                   std::span<double> totals) {
  const std::vector<Chunk> true_chunks = tags.chunks(truth);
  for (std::size_t step = 0; step < kBonuses; ++step) {
    std::array<double, sdk::kMatchCounters> own{};
    sdk::count_matches(tags.chunks(best_path(with_bonus(chain, tags, bonus_at(step))).output), true_chunks,
                       own);
    for (std::size_t c = 0; c < own.size(); ++c) totals[step * own.size() + c] += weight * own.at(c);
  }
}

double best_bonus(std::span<const double> totals) {
  // The count of chunks is off by about the root of the errors, since each error adds one or takes one.
  const Matches plain(totals, 0);
  const double errors = plain.predicted + plain.truths - 2 * plain.both;
  if (plain.truths - plain.predicted <= std::sqrt(errors)) return 0;

  std::size_t best = 0;
  for (std::size_t step = 1; step < kBonuses; ++step) {
    if (Matches(totals, step).f1() > Matches(totals, best).f1()) best = step;
  }
  const double top = Matches(totals, best).f1();
  const double enough = top - std::sqrt(top * (1 - top) / plain.truths);
  for (std::size_t step = best + 1; step < kBonuses; ++step) {
    const Matches own(totals, step);
    if (own.predicted > own.truths) break;
    if (own.both > 0 && own.f1() >= enough) best = step;
  }
  return bonus_at(best);
}

}  // namespace bary::sequence
