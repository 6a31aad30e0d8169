// Finds the constraint that an example violates most, through its space's search.
#pragma once

#include <bary/learners/solvers/joint_weights.hpp>
#include <bary/model/parts.hpp>

namespace bary {

// ⟨w, terms⟩ ≥ offset − ξ. With δ = Ψ(truth) − Ψ(z), an output z gives:
enum class Constraint {
  order,   // ⟨w, δ⟩ ≥ 0, for the perceptron
  unit,    // ⟨w, δ⟩ ≥ 1 − ξ, if ℓ(z, truth) > 0
  margin,  // ⟨w, δ⟩ ≥ ℓ − ξ
  slack    // ℓ ⟨w, δ⟩ ≥ ℓ − ξ
};

// That of the truth itself is empty.
struct Plane {
  std::vector<Term> terms{};  // sorted by `precedes`, each place once
  double offset = 0;

  bool empty() const { return terms.empty() && offset == 0; }
  bool operator==(const Plane& other) const;
};

inline bool precedes(const Term& a, const Term& b) {
  return a.part != b.part ? a.part < b.part : a.column < b.column;
}

// Sorted by `precedes`, each place once.
std::vector<Term> combined(std::vector<Term> terms);
// The joint features of an output for example i. A term's part is a row of `examples`.
std::vector<Term> terms_of(const Space& space, const Parts& examples, std::size_t i, const Array& output);

class Oracle {
 public:
  using Visit = std::function<void(std::size_t example, Plane& plane)>;

  Oracle(const Space& space, const Parts& examples, Constraint constraint);

  std::size_t size() const { return truths_.size(); }
  // One for each of the examples, found on all threads.
  std::vector<Plane> planes(std::span<const std::size_t> examples, const JointWeights& weights, Layer layer,
                            const Visit& prepare) const;

  // visit(example, plane) in that order, until the deadline. The planes of a few examples are found at once,
  // before their visits; `prepare` gets each on the thread that found it, so with it the order has no
  // repeats.
  void sweep(std::span<const std::size_t> order, const JointWeights& weights, Deadline deadline,
             const Visit& visit, const Visit& prepare = {}) const;

 private:
  struct Scores {
    std::vector<double> blocks;
    std::span<const double> shared;
  };

  std::span<const Cells> input(std::size_t i) const;
  Plane search(std::size_t i, const Scores& scores, Mode mode, double scale = 1) const;
  Plane best_rival(std::size_t i, const Scores& scores, const JointWeights& weights, Layer layer) const;

  const Space& space_;
  const Parts& examples_;
  Constraint constraint_;
  std::size_t width_;
  std::vector<std::vector<Term>> truths_;  // combined
  std::vector<double> least_losses_;       // of each truth against itself
};

}  // namespace bary
