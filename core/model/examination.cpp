#include <bary/model/balance.hpp>
#include <bary/model/examination.hpp>

namespace bary {
namespace {

// The first cells of a row of targets, or the first of a sentence or a picture.
std::string excerpt_of_target(CellsView target) {
  const std::size_t most = target.shape().rows == 1 ? 8 : 1;
  std::vector<std::string> texts;
  for (std::size_t k = 0; k < target.size() && texts.size() < most; ++k) {
    if (!target.text(k).empty()) texts.push_back(target.text(k));
  }
  return join(texts, ",");
}

}  // namespace

Examination::Examination(Space space, bool balance) : space_(std::move(space)), balance_(balance) {
  if (balance) require_classes(space_);
}

void Examination::add(const Dataset& piece, std::span<const Array> predictions,
                      std::span<const Array> truths) {
  if (!balance_) piece.blame([&] { tallies_[{}].add(space_, piece, predictions, truths); });
  std::map<std::vector<double>, std::vector<std::size_t>> members;
  for (std::size_t i = 0; i < truths.size() && balance_; ++i)
    members[{truths[i].begin(), truths[i].end()}].push_back(i);
  for (const auto& [output, own] : members)
    tallies_[output].add(space_, piece.select(own), pick(predictions, own), pick(truths, own));
  for (std::size_t i = 0; i < truths.size() && target_.empty(); ++i) {
    if (truths[i].size() == 0) continue;
    place_ = piece.where(i);
    target_ = excerpt_of_target(piece.targets[i]);
  }
}

Evaluation Examination::finish() const {
  double mass = 0;
  for (const auto& [output, own] : tallies_) mass += own.mass();
  Tally tally;
  for (const auto& [output, own] : tallies_)
    tally.add(own, mass / (own.mass() * static_cast<double>(tallies_.size())));
  const auto objection = tally.objection(space_);
  if (!objection) return tally.finish(space_);
  if (target_.empty()) throw InputError(*objection);
  throw InputError(concat(place_, ", where the target is '", target_, "': ", *objection));
}

}  // namespace bary
