// A space under test: it has observed its own random samples, and is frozen.
#pragma once

#include <bary/sdk/bound.hpp>
#include <bary/sdk/marginals.hpp>

namespace bary::sdk {

struct LawOptions {
  std::uint64_t seed = 1;
  std::size_t trials = 24;    // weight vectors, signed and summing to 1
  std::size_t outputs = 7;    // that each of them weights
  std::size_t rivals = 1000;  // that an exact decode must match or beat; enough to exhaust a small space
  double tolerance = 1e-7;    // relative to Σ |αᵢ ℓ(z, yᵢ)|
  double patience = 0;        // seconds for which threads are given the chance to race
};

namespace laws {

// A law throws this, with the reason, if the space gave it nothing to test. It is no Error.
class Skipped : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Subject {
  // `create` returns a new space that has observed nothing.
  Subject(std::function<Instance()> create, const LawOptions& options)
      : create(std::move(create)), options(options), space(this->create()) {
    for (auto& sample : space.samples(options.seed, options.rivals)) {
      inputs.push_back(std::move(sample.input));
      targets.push_back(std::move(sample.target));
    }
    space.observe({}, inputs, targets);
    space.freeze();
    outputs = space.read(inputs, targets);
  }

  double loss(const Array& z, const Array& y) const { return space.losses({&z, 1}, {&y, 1})[0]; }

  // The samples by the size of their outputs, so that the first to fail is the smallest.
  std::vector<std::size_t> smallest_first(std::size_t count) const {
    auto order = indices(std::min(count, outputs.size()));
    std::ranges::stable_sort(order, {}, [&](std::size_t i) { return outputs[i].size(); });
    return order;
  }

  void require_close(double actual, double expected, double scale, const std::string& what) const {
    if (std::abs(actual - expected) <= options.tolerance * std::max(scale, std::abs(expected))) return;
    throw Error(concat(what, " is ", spell(actual, 10), " and should be ", spell(expected, 10)));
  }

  std::string show(std::size_t sample) const {
    std::vector<std::string> cells;
    for (std::size_t j = 0; j < targets[sample].size(); ++j) cells.push_back(targets[sample].text(j));
    return concat("[", join(cells, " "), "]");
  }

  std::function<Instance()> create;
  LawOptions options;
  Instance space;
  std::vector<Cells> inputs;
  std::vector<Cells> targets;
  std::vector<Array> outputs;
};

// Whether a result says anything about other outputs than the first.
inline bool has_order(const Decoded& found) {
  return !found.runners_up.empty() || found.verdict == Verdict::exact;
}
inline constexpr const char* kNoOrder = "no result had runners-up, or was called exact";

// `found` with its runners-up, against objective(output), of which `sign` times is to be least. The rivals
// are the samples with the same input as `sample`.
template <class Objective>
void require_best_first(const Subject& subject, Decoded found, std::size_t wanted, std::size_t sample,
                        double sign, Objective objective) {
  std::vector<Decoded> all = std::exchange(found.runners_up, {});
  all.insert(all.begin(), found);
  for (std::size_t k = 0; k < all.size(); ++k) {
    const std::string what = concat("the objective in place ", k + 1);
    subject.require_close(all[k].objective, objective(all[k].output), 1, what);
    for (std::size_t j = 0; j < k; ++j) {
      if (all[j].output == all[k].output)
        throw Error(concat("the places ", j + 1, " and ", k + 1, " have the same output"));
      subject.require_close(all[k].objective,
                            sign * std::max(sign * all[k].objective, sign * all[j].objective), 1, what);
    }
  }
  for (std::size_t i = 0; i < subject.outputs.size() && all.back().verdict == Verdict::exact; ++i) {
    const Array& rival = subject.outputs[i];
    if (!(subject.inputs[i] == subject.inputs[sample]) ||
        std::ranges::count(all, rival, &Decoded::output) > 0)
      continue;
    if (all.size() == wanted &&
        sign * (objective(rival) - all.back().objective) >= -subject.options.tolerance)
      continue;
    throw Error(concat(subject.show(i), " is missing from the ", wanted, " best"));
  }
}

}  // namespace laws
}  // namespace bary::sdk
