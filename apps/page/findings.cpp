#include "findings.hpp"

#include <bary/confidence/risk.hpp>

namespace bary::page {

void Findings::add(const Dataset& data, std::span<const Decoded> decoded, std::span<const Array> truths) {
  const auto outputs = outputs_of({decoded.begin(), decoded.end()});
  const auto losses = model_.space().losses(outputs, truths);
  if (const auto& estimate = model_.record().estimate; estimate && estimate->risk) {
    for (const double doubt : doubts_of(model_, data, decoded, estimate->risk->sharpness))
      risks_.push_back(risk_at(*estimate->risk, doubt));
  }
  for (std::size_t i = 0; i < losses.size(); ++i) {
    const std::size_t number = losses_.size();
    losses_.push_back(losses[i]);
    cases_.push_back({number, data.where(i), data.inputs.empty() ? Cells() : data.inputs[i], data.targets[i],
                      outputs[i], truths[i], losses[i], risks_.empty() ? kNaN : risks_[number]});
  }
  prune();
}

void Findings::prune() {
  constexpr std::size_t kMostSampled = 4096;
  while (losses_.size() / stride_ > kMostSampled) stride_ *= 2;
  std::ranges::stable_sort(cases_, {}, [](const Case& one) {
    return std::pair(one.loss, std::isnan(one.expected_loss) ? 0 : one.expected_loss);
  });
  if (cases_.size() <= 2 * kShown) return;
  const auto worst = cases_.end() - kShown;
  cases_.erase(
      std::remove_if(cases_.begin() + kShown, worst, [this](const Case& one) { return !sampled(one); }),
      worst);
}

std::vector<double> Findings::constant_losses() const {
  constexpr std::size_t kMostWeighed = 300;
  const Space& space = model_.space();
  if (sdk::has_parts(space)) return {};
  std::vector<Array> truths;
  for (const Case& one : cases_) {
    if (sampled(one)) truths.push_back(one.truth);
  }
  const auto weighed = space.folds() ? truths : pick(truths, Random(0).subset(truths.size(), kMostWeighed));
  const Array constant =
      sdk::Bound(space, weighed).decode(std::vector(weighed.size(), 1.0 / weighed.size())).output;
  return space.losses({&constant, 1}, truths);
}

}  // namespace bary::page
