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

void Examination::add(const Dataset& piece, std::span<const Array> predictions,
                      std::span<const Array> truths) {
  piece.blame([&] { tally_.add(space_, piece.inputs, predictions, truths); });
  for (std::size_t i = 0; i < truths.size() && target_.empty(); ++i) {
    if (truths[i].size() == 0) continue;
    place_ = piece.where(i);
    target_ = excerpt_of_target(piece.targets[i]);
  }
}

Evaluation Examination::finish() const {
  const auto objection = tally_.objection(space_);
  if (!objection) return tally_.finish(space_);
  if (target_.empty()) throw InputError(*objection);
  throw InputError(concat(place_, ", where the target is '", target_, "': ", *objection));
}

}  // namespace bary
