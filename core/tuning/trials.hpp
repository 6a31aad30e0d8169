// Judges settings by fitting small models, and scoring them on held-out examples.
#pragma once

#include <bary/confidence/risk.hpp>
#include <bary/tuning/choices.hpp>

namespace bary {

// What a trial may learn from.
struct Effort {
  std::size_t parts;
  std::size_t centers;
};

class Trials {
 public:
  // A fifth is held out. If the rest is small beside the effort, several fifths are, each in turn.
  // The references must outlive this.
  Trials(const Problem& problem, const Learner& learner, const TrainOptions& options, Effort effort,
         const Monitor& monitor);

  // The held-out examples that are scored; 0 if none can be.
  std::size_t examples() const;
  // Whether the last trial left parts out, so that a greater effort would learn from more.
  bool sampled() const;

  // Nothing if the space or the learner refuses that point.
  std::optional<Trial> run(const Choices& choices, const Choices::Point& point);
  // The models of the last trial, and their predictions.
  std::vector<Audit> take_audits() { return std::move(audits_); }
  // That of a ridge regression which is all intercept; NaN if the space has none.
  double constant_loss(const Options& space_options) const;

 private:
  struct Fold {
    Sides sides;
    Space space = sides.training.space;  // as it was posed; the training side's has the options of the sample
    std::optional<Parts> sample{};       // kept while those options stay
    std::shared_ptr<Observed> embedding{};
  };

  void add_fold(Sides sides);
  Audit audit(Model model, const Problem& held_out) const;

  const Learner& learner_;
  const TrainOptions& options_;
  Effort effort_;
  Monitor monitor_;
  std::vector<Fold> folds_;
  Options sampled_with_;
  std::vector<Audit> audits_;
  // What may still be held out, since scoring it is part of each trial.
  double numbers_left_;
  double parts_left_;
};

}  // namespace bary
