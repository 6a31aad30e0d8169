// How a learner asks to be tuned: the axes of a lattice of settings, and the trials that it can afford. It
// builds them from the pieces here, and tuning/ does the rest.
#pragma once

#include <set>

#include <bary/model/parts.hpp>
#include <bary/model/record.hpp>

namespace bary {

struct Candidate {
  Settings settings;
  Options space_options{};

  bool operator==(const Candidate&) const = default;
};

// The steps are whole numbers, and the search starts at 0.
struct Axis {
  std::string name;  // of the setting. If that is given, the axis is left out
  int least = 0;
  int most = 0;
  std::function<void(int step, Candidate&)> set{};
  // Turns a setting that is relative to the data into its value for a fit to `count` rows like these.
  std::function<void(const Rows& rows, double count, Settings&)> anchor{};

  enum class Kind {
    choice,  // every step is tried
    list,    // it is walked along, step by step
    scale    // likewise, but in the strides of the stage
  };
  Kind kind = Kind::choice;
  int finest = 1;           // stride: a stage of shorter ones passes it over
  int reach = 1;            // in strides, to get over noise
  bool gives_up = false;    // once it has not moved, it rests until the next stage
  bool last_waits = false;  // its last choice is tried only from the second pass on
  bool drags_next = false;  // a step up is also tried with a step down on the next axis
  bool cautious = false;    // each stride from the start must gain more than the noise of a count of mistakes
  double toll = 1;          // the factor on the loss for each stride up, which makes the final fit slower
  bool refunds = true;      // and a stride down from the start earns it back
};

// What a trial learns from.
struct Effort {
  std::size_t parts;
  std::size_t centers = kAllCenters;
  bool fits = false;  // even where there is a closed form
  // Held-out examples of fitted trials: those beyond which no further fold is fitted, and the most.
  std::size_t enough = budget::kEnoughHeldOut;
  std::size_t most = SIZE_MAX;
  bool converges = false;  // as far as the final fit does
};

// Successive halving: many contenders and long strides on few rows, then few and short on many.
struct Stage {
  Effort effort;
  std::size_t contenders = 1;  // with more than one at first, each combination of the choices is a contender
  int stride = 2;
  int passes = 1;
  bool polishes = false;  // a metric is tried before the first such stage, and spares it if it wins
};

// One of the predictors that a learner can blend.
struct Member {
  std::string name;
  std::string share;                  // the learner's option that sets it
  std::vector<Options> variants{{}};  // further options, of which the best are taken
  Options hasty{};                    // for a first look at it
  std::string obstacle{};             // why it is not to be tried
  bool dear = false;                  // in full, so that the first look must find it about the best
};

struct Tuning {
  std::vector<Axis> axes{};
  std::vector<Stage> stages{};
  bool closed_form = false;  // the fit is ridge regression, whose held-out values need no fit of their own
  // What may be held out, since decoding it is part of each trial.
  double held_numbers = kInfinity;
  double held_parts = kInfinity;

  bool tries_metric = false;      // unless one is given
  bool stops_early = false;       // so that a trial has something to find, even without any axis
  bool is_blend = false;          // whose ridge regression alone the closed form describes
  std::vector<Member> members{};  // to choose among, once the first is tuned
};

struct TuningTask {
  const Problem& problem;
  const Rows& rows;             // of the table, or of a few parts
  const FeatureBlocks& blocks;  // of those rows
  const Settings& start;
  const std::set<std::string>& given;  // the names of those settings that are not to change
  bool tunes_space = false;            // some options of the space are tuned too
};

// One for each of the options that lists candidates.
std::vector<Axis> option_axes(std::span<const bary_option> options, Options& (*where)(Candidate&));
inline Options& learner_options(Candidate& candidate) { return candidate.settings.options; }

// As tuning means it: the polynomial is ⟨x, x′⟩², and the Matérn is the Laplacian of the L2 distance.
void choose_family(Family family, Kernel& kernel);
// Among those families. A given kernel stays.
Axis kernel_axis(const std::vector<Family>& families = {Family::gaussian, Family::laplacian, Family::linear});
// The weight of the blocks of that name, 2^(step / 2).
Axis block_axis(const std::string& name);
// As Axis::name spells that setting.
inline std::string weight_name(const std::string& block) { return "weight of " + block; }
// γ = γ₀ · 2^((step + first) / 2), where 1 / γ₀ is the typical distance between rows.
Axis gamma_axis(int first = 0);
// nλ = k / 8 · 2^−step in rows of the mean weight, where k is the typical k(x, x), about the mean if
// `centred`.
Axis lambda_axis(int most, bool centred);

// Two stages of fits, to that many parts and then to four times as many. It has no axes yet.
Tuning small_fits(const TuningTask& task, std::size_t parts);
// Those, with the kernel and γ, for a learner that maps rows to features.
Tuning mapped_fits(const TuningTask& task);
// And with η and C, where the learner has them, for one whose held-out loss counts mistakes.
Tuning classifier_fits(const TuningTask& task, std::span<const bary_option> options, bool whole_examples);

}  // namespace bary
