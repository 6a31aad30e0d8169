#include <bary/algebra/eigen.hpp>
#include <bary/sdk/random.hpp>
#include <bary/sdk/structure.hpp>
#include <bary/tuning/wild_targets.hpp>

namespace bary {

std::vector<Fence> target_fences(const Problem& problem, Fence::Rule rule) {
  constexpr std::size_t kMostCells = 1 << 20;
  if (sdk::has_parts(problem.space) || problem.space.listed_outputs() > 0) return {};
  const std::vector<Cells>& targets = problem.data.targets;
  const std::size_t width = targets.front().size();
  const auto chosen = Random(0).subset(targets.size(), kMostCells / (width + 1));
  std::vector<Fence> fences;
  for (std::size_t j = 0; j < width; ++j) {
    std::vector<double> column;
    column.reserve(chosen.size());
    for (const std::size_t i : chosen)
      column.push_back(j < targets[i].size() ? targets[i].numbers()[j] : kNaN);
    fences.push_back(Fence::of(std::move(column), rule));
  }
  return fences;
}

std::optional<std::size_t> wild_cell(std::span<const Fence> fences, const Cells& target) {
  for (std::size_t j = 0; j < std::min(fences.size(), target.size()); ++j) {
    if (fences[j].is_wild(target.numbers()[j])) return j;
  }
  return std::nullopt;
}

WildTargets::WildTargets(const Problem& sample, std::size_t examples) : sample_(sample), examples_(examples) {
  fences_ = target_fences(sample, {.gap = 20, .most_wild = 3});
}

// The loss has the last word, since a space may take only the direction or the order of its numbers, or be
// robust.
void WildTargets::check(const Dataset& data, std::span<const Array> outputs) {
  constexpr std::size_t kTame = 200;
  constexpr double kSteeper = 10;  // than a loss that grows with the distance, and so resists outliers
  const Space& space = sample_.space;
  for (std::size_t i = 0; i < outputs.size() && !fences_.empty(); ++i) {
    const auto cell = wild_cell(fences_, data.targets[i]);
    if (!cell) continue;
    if (tame_.empty()) {
      auto chosen = Random(0).subset(sample_.size(), kTame);
      std::erase_if(chosen,
                    [&](std::size_t k) { return wild_cell(fences_, sample_.data.targets[k]).has_value(); });
      tame_ = pick(sample_.outputs, chosen);
      if (tame_.size() < 2) return;
      typical_loss_ =
          as_row(space.losses(std::span(tame_).subspan(1), std::span(tame_).first(tame_.size() - 1))).mean();
    }
    const double loss = space.losses(std::span(tame_).first(1), outputs.subspan(i, 1))[0];
    const Fence& fence = fences_[*cell];
    const double ranges =
        std::abs(data.targets[i].numbers()[*cell] - fence.least) / (fence.most - fence.least);
    if (loss > kSteeper * ranges * typical_loss_) wild_loss_ += loss;
    if (wild_loss_ <= 0.05 * typical_loss_ * static_cast<double>(examples_)) continue;
    const std::string text = data.targets[i].text(*cell);
    throw InputError(concat(data.where(i), ": the target ", text,
                            " lies far beyond the others, which are from ", fence.least, " to ", fence.most,
                            "; correct it, give --missing ", text,
                            " if it means unknown, or --keep-outliers if it is real"));
  }
}

}  // namespace bary
