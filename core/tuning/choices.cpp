#include <bary/tuning/choices.hpp>
#include <bary/tuning/search.hpp>

namespace bary {
namespace {

using Kernels = Tuning::Kernels;
using Penalty = Tuning::Penalty;

template <class IsGiven>
std::vector<OpenOption> open_among(std::span<const bary_option> options, IsGiven is_given) {
  std::vector<OpenOption> open;
  for (const bary_option& option : options) {
    const auto values = split(option.candidates, "|");
    if (values.empty() || is_given(option.name)) continue;
    const std::size_t start = std::find(values.begin(), values.end(), option.fallback) - values.begin();
    open.push_back({option.name, values, start % values.size(), option.type != BARY_OPTION_CHOICE});
  }
  return open;
}

// An option may not apply with the other settings; the space then refuses all but its default.
bool offers_choice(const Space& space, const OpenOption& option) {
  for (const auto value : option.values) {
    try {
      if (value == option.values[option.start]) continue;
      space.with({{option.name, std::string(value)}});
      return true;
    } catch (const InputError&) {
    } catch (const UsageError&) {
    }
  }
  return false;
}

Options chosen(const std::vector<OpenOption>& open, const std::size_t* positions, Options options) {
  for (const OpenOption& option : open) options[option.name] = option.values[*positions++];
  return options;
}

}  // namespace

std::vector<OpenOption> open_options(const Space& space) {
  auto open = open_among({space.plugin().options, space.plugin().option_count}, [&](const char* name) {
    const auto setting = space.settings().find(name);
    return setting != space.settings().end() && setting->second.given;
  });
  std::erase_if(open, [&](const OpenOption& option) { return !offers_choice(space, option); });
  return open;
}

Choices::Choices(const Problem& problem, const Learner& learner, const TrainOptions& options)
    : options_(options),
      tuning_(learner.tuning),
      given_(learner.complete(options.learner_options)),
      of_space_(open_options(problem.space)),
      families_(families_for(options)),
      scales_(scales_for(problem, options)) {
  constexpr std::size_t kMiddle = 8;
  if (tuning_.tunes_options != nullptr && tuning_.tunes_options(problem.space))
    of_learner_ =
        open_among(learner.options, [&](const char* name) { return options.learner_options.contains(name); });
  if (tuning_.lazy() && families_.size() > 1) std::erase(families_, Family::linear);
  if (tuning_.kernels == Kernels::mapped && families_.size() > 1 &&
      learner.parts_of(problem, 1, options.fixed.seed).rows.density() < 0.01) {
    families_ = {Family::linear};
  }
  const Kernel first{families_[0]};
  const bool tunes_gamma =
      !options.gamma && first.has_gamma() && !(tuning_.kernels == Kernels::distance && first.is_distance());
  const bool tunes_penalty = tuning_.penalty != Penalty::none && !given_.contains("C") && !options.lambda &&
                             !options.lambda_from_theory;
  const std::size_t reach = tuning_.lazy() ? 2 : 1;

  for (const OpenOption& option : of_space_) add_axis({option.values.size(), option.ordered}, option.start);
  for (const OpenOption& option : of_learner_)
    add_axis({option.values.size(), option.ordered, reach}, option.start);
  add_axis({families_.size(), false}, 0);
  add_axis({scales_.size(), false}, 0);
  add_axis({tunes_gamma ? 3 * kMiddle : 1, true, reach}, kMiddle);
  add_axis({tunes_penalty ? (tuning_.penalty == Penalty::trace ? 3 : 2) * kMiddle : 1, true}, kMiddle);
}

void Choices::add_axis(Axis axis, std::size_t start) {
  axes_.push_back(axis);
  start_.push_back(start);
}

int Choices::steps_from_start(const Point& point, std::size_t axis) const {
  return static_cast<int>(point[axis]) - static_cast<int>(start_[axis]);
}

Options Choices::space_options(const Point& point) const { return chosen(of_space_, point.data(), {}); }

Options Choices::learner_options(const Point& point) const {
  return chosen(of_learner_, &point[of_space_.size()], given_);
}

// A step doubles γ, and divides λ by 4; or by 2 for a trace norm, which is a threshold and not its square.
RidgeOptions Choices::settings(const Point& point, const Rows& rows) const {
  const Family family = families_[point[axis_of(kKernel)]];
  const Contender contender = contender_for(rows, family, scales_[point[axis_of(kScale)]], options_);
  Candidate candidate = contender.origin;
  const int narrower =
      steps_from_start(point, axis_of(kGamma)) + (tuning_.kernels == Kernels::window ? 4 : 0);
  const double weaker = std::exp2(steps_from_start(point, axis_of(kPenalty)));
  if (contender.tunes_gamma) candidate.kernel.gamma *= std::exp2(narrower);
  if (contender.tunes_ridge && tuning_.penalty == Penalty::trace) {
    // The first ridge is an eighth of the kernel's diagonal k, and noise gives singular values of order
    // √(nk).
    candidate.ridge = std::sqrt(candidate.ridge * static_cast<double>(rows.size())) / weaker;
  } else {
    candidate.ridge /= weaker * weaker;
  }
  return settings_for(candidate, rows.size(), options_);
}

// A classifier's loss counts mistakes, so on few examples it is noisy, and a step away from the start must
// gain more than that noise. A larger C also costs the final fit more passes, and must gain 2% besides.
double Choices::handicap(const Point& point, std::size_t examples) const {
  if (!tuning_.classifier) return 1;
  const int larger = steps_from_start(point, axis_of(kPenalty));
  int steps = std::abs(larger) + std::abs(steps_from_start(point, axis_of(kGamma)));
  for (std::size_t k = 0; k < of_learner_.size(); ++k)
    steps += std::abs(steps_from_start(point, of_space_.size() + k));
  return std::pow(1.02, larger) * std::pow(1 + 0.3 / std::sqrt(examples), steps);
}

}  // namespace bary
