// The ways to fit a model. A learner sees rows, and of a space only its capabilities.
#pragma once

#include <bary/model/model.hpp>

namespace bary {

// All that one fit is given.
struct Lesson {
  const Space& space;
  const Dataset& data;
  const Parts& parts;
  FitOptions fit;
  Options options{};   // the learner's own, with their defaults
  bool rough = false;  // a trial of the settings, which need not converge far
  Monitor monitor{};
  // Filled at its first use. Lessons on the same parts may share it.
  std::shared_ptr<Observed> embedding = std::make_shared<Observed>();

  // The rows [φ(y), 1, c′(y)] of the parts. A learner always asks with zeros, or always without.
  const Observed& targets(bool zeros = true) const;
  // NaN if it is unset.
  double number(const std::string& name) const {
    return options.contains(name) ? parse_number(options.at(name)) : kNaN;
  }
  // Of ½‖w‖² + C Σ loss. Unless it is given, it is 1 / nλ, as for ridge.
  double c() const {
    return options.contains("C") ? number("C") : 1 / (fit.ridge.lambda * parts.rows.size());
  }
  // With the learner's name and options.
  ModelRecord record(std::string_view learner, Link link) const;
};

// Which settings a learner has, and what a trial of them costs.
struct Tuning {
  enum class Penalty {
    none,
    squares,  // λ, or C if the learner has that option
    trace     // λ of a trace norm, for which nλ grows as √n
  };
  enum class Kernels {
    solved,    // as a matrix, or on centres
    mapped,    // to features, so that very sparse rows are best left as they are
    distance,  // only to find the nearest rows, on which γ has no bearing
    window     // as weights, which need a far narrower one
  };

  Penalty penalty = Penalty::squares;
  Kernels kernels = Kernels::mapped;
  // That a trial of a second or so learns from; `linear` if it tries no other kernel.
  double (*trial_parts)(const Space&, bool linear) = nullptr;
  bool (*tunes_options)(const Space&) = nullptr;  // whether its own that list candidates matter to a space
  bool closed_form = false;                       // held-out weights need no fit of their own
  bool classifier = false;  // its held-out loss counts mistakes, and it is slow under a large C

  // So that a fit costs nothing, and a query as much as there are training rows.
  bool lazy() const { return kernels >= Kernels::distance; }
};

struct Learner {
  std::string_view name;
  std::string_view summary;
  std::span<const bary_option> options{};
  std::string_view needs;  // of a space
  bool (*suits)(const Space&);
  bool (*whole_examples)(const Space&) = nullptr;  // see Parts::whole
  Model (*fit)(const Lesson&);
  Tuning tuning;

  // What it learns from: `most` parts or so; with 0, as many as suit it.
  Parts parts_of(const Problem& problem, std::size_t most, std::uint64_t seed) const;
  // Checks the names and the values, and adds the defaults. Throws UsageError.
  Options complete(const Options& given) const;
};

std::span<const Learner> learners();

// Throws UsageError if there is none of that name.
const Learner& find_learner(std::string_view name);

// That name; without one, the learner that the frozen space hints, or else ridge.
std::string_view learner_name(const Space& space, std::string_view name);

// The learner of that learner_name. Throws UsageError, which names the learners that
// would work, unless it suits the frozen space.
const Learner& learner_for(const Space& space, std::string_view name);

}  // namespace bary
