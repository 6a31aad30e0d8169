#include <bary/sdk/random.hpp>
#include <bary/tuning/trials.hpp>

namespace bary {
namespace {

// In the held-out outputs.
double affordable_numbers(const Space& space, const Learner& learner) {
  if (learner.whole_examples != nullptr && learner.whole_examples(space)) return 3e4;
  return space.folds() ? 6e5 : learner.tuning.kernels == Tuning::Kernels::solved ? 1e4 : 6e4;
}

double affordable_parts(const Space& space, const Learner& learner) {
  const double cost = sdk::has_parts(space) ? 0 : space.traits().decode_cost;
  return std::min(learner.tuning.lazy() ? 2000 : kInfinity, std::max(2e8 / (cost + 1), 200.0));
}

// With one part to an example, the rows that are predicted may be the training rows, as users are. Fewer
// centres than rows then smooth as λ does, and a trial would choose a λ too small for the final fit.
std::size_t trial_centers(const Space& space, Effort effort) {
  constexpr std::size_t kAsInTheFinalFit = 1500;
  const bool one_system = !space.layout().value_or(Layout()).gaps;
  return space.traits().one_part && one_system ? std::max(effort.centers, kAsInTheFinalFit) : effort.centers;
}

double parts_in(const Problem& problem, std::size_t i) {
  if (!sdk::has_parts(problem.space)) return 1;
  return sdk::list_parts(problem.space, problem.data.inputs[i], problem.outputs[i]).parts.size();
}

// How many fits to all of the problem would be no more than that effort, or that many numbers of output.
double affordable_fits(const Problem& problem, Effort effort) {
  constexpr double kMostNumbers = 2e5;
  double parts = 0;
  double numbers = 0;
  for (std::size_t i = 0; i < problem.size() && parts < effort.parts; ++i) {
    parts += parts_in(problem, i);
    numbers += problem.outputs[i].size();
  }
  return std::min(effort.parts / parts, kMostNumbers / numbers);
}

double total_loss(const Audit& audit) {
  const auto& [model, held_out, decoded] = audit;
  return evaluate(model.space(), held_out.data.inputs, outputs_of(decoded), held_out.outputs).loss *
         static_cast<double>(held_out.size());
}

}  // namespace

Trials::Trials(const Problem& problem, const Learner& learner, const TrainOptions& options, Effort effort,
               const Monitor& monitor)
    : learner_(learner),
      options_(options),
      effort_(effort),
      monitor_(monitor.muted()),
      numbers_left_(affordable_numbers(problem.space, learner)),
      parts_left_(affordable_parts(problem.space, learner)) {
  constexpr std::size_t kPlenty = 800;  // held-out examples
  if (const auto& data = options.validation) {
    add_fold({problem, {problem.space, *data, read_outputs(problem.space, *data)}});
    return;
  }
  const Folds folds = make_folds(problem, options.split, 5, options.fixed.seed);
  if (folds.count < 2) return;
  add_fold(folds.sides(problem, 0));
  const double wanted = std::min<double>(folds.count, affordable_fits(folds_[0].sides.training, effort));
  while (folds_.size() + 1 <= wanted && examples() < kPlenty && numbers_left_ > 0 && parts_left_ > 0)
    add_fold(folds.sides(problem, folds_.size()));
}

void Trials::add_fold(Sides sides) {
  const auto order = Random(options_.fixed.seed).permutation(sides.held_out.size());
  std::size_t count = 0;
  for (; count < order.size() && numbers_left_ > 0 && parts_left_ > 0; ++count) {
    numbers_left_ -= sides.held_out.outputs[order[count]].size();
    parts_left_ -= parts_in(sides.held_out, order[count]);
  }
  sides.held_out = sides.held_out.select(std::span(order).first(count));
  folds_.push_back({std::move(sides)});
}

std::size_t Trials::examples() const {
  std::size_t count = 0;
  for (const Fold& fold : folds_) count += fold.sides.held_out.size();
  return count;
}

bool Trials::sampled() const {
  const auto& sample = folds_.front().sample;
  return sample && sample->size() >= effort_.parts;
}

Audit Trials::audit(Model model, const Problem& held_out) const {
  auto decoded = model.decode(held_out.data, monitor_);
  return {std::move(model), held_out, std::move(decoded)};
}

std::optional<Trial> Trials::run(const Choices& choices, const Choices::Point& point) {
  const Options wanted = choices.space_options(point);
  if (std::exchange(sampled_with_, wanted) != wanted) {
    for (Fold& fold : folds_) fold.sample.reset();
  }
  Trial trial;
  audits_.clear();
  try {
    for (Fold& fold : folds_) {
      Problem& training = fold.sides.training;
      if (!fold.sample) {
        training.space = fold.space.with(wanted);
        fold.embedding = std::make_shared<Observed>();
      }
      const Parts& sample =
          fold.sample ? *fold.sample
                      : fold.sample.emplace(learner_.parts_of(training, effort_.parts, options_.fixed.seed));
      if (!learner_.suits(training.space)) return std::nullopt;
      RidgeOptions settings = choices.settings(point, sample.rows);
      if (!has_primal_form(sample.rows, settings.kernel))
        settings.centers = std::min(trial_centers(training.space, effort_),
                                    settings.centers != kAutoCenters ? settings.centers : kAllCenters);
      Model model = learner_.fit({training.space,
                                  training.data,
                                  sample,
                                  {settings},
                                  choices.learner_options(point),
                                  true,
                                  monitor_,
                                  fold.embedding});
      audits_.push_back(audit(std::move(model), fold.sides.held_out));
      const double loss = trial.score + total_loss(audits_.back()) / static_cast<double>(examples());
      trial = {settings.kernel, settings.scale, settings.lambda, sample.size(), loss};
    }
  } catch (const InputError&) {
    return std::nullopt;
  } catch (const UsageError&) {
    return std::nullopt;
  }
  return trial;
}

double Trials::constant_loss(const Options& space_options) const {
  const RidgeOptions flat{.lambda = 1e30, .centers = 1, .precision = Precision::twice};
  double sum = 0;
  for (const Fold& fold : folds_) {
    const Problem training{fold.space.with(space_options), fold.sides.training.data,
                           fold.sides.training.outputs};
    const Space& space = training.space;
    if (sdk::has_parts(space) && !sdk::has_part_outputs(space)) return kNaN;
    const std::size_t width = space.layout().value_or(Layout()).folded_width();
    const std::size_t most = space.folds() ? std::clamp<std::size_t>(10'000'000 / width, 100, 2000) : 300;
    const Parts few = Parts::of(training, most, options_.fixed.seed);
    sum += total_loss(audit(Model::fit(space, training.data, few, {flat}), fold.sides.held_out));
  }
  return sum / static_cast<double>(examples());
}

}  // namespace bary
