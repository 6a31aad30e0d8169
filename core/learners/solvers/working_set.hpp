// One example's block of the SVM dual: the planes found so far, with multipliers α ≥ 0 that sum to C. The
// first plane is the truth's, which is empty. Over all examples, w = Σ α · terms, and the dual is Σ α ·
// offset − ½‖w‖².
#pragma once

#include <bary/learners/solvers/oracle.hpp>

namespace bary {

class WorkingSet {
 public:
  explicit WorkingSet(double c) : members_(1) {
    members_[0].alpha = c;
    members_[0].gram = {0};
  }

  std::size_t size() const { return members_.size(); }
  // With α = 0, unless it is there already.
  void add(Plane plane, const JointWeights& weights);
  // Forgets the planes whose α has been 0 for this many improvements.
  void prune(unsigned patience);

  // Moves α from the least violated plane to the most violated one, and updates the weights: pairwise
  // Frank–Wolfe steps with an exact line search. Returns the block's duality gap before them.
  double improve(JointWeights& weights);

  // ξ over these planes alone.
  double slack(const JointWeights& weights, Layer layer) const;
  double weighted_offsets() const;

 private:
  struct Member {
    Plane plane{};
    std::vector<std::uint32_t> places{};  // of its terms
    double alpha = 0;
    unsigned idle = 0;
    std::vector<double> gram{};  // with each member
  };

  void index_places();
  std::vector<double> violations(const JointWeights& weights, Layer layer) const;

  std::vector<Member> members_;
  std::vector<Term> places_;  // that any plane has, so that each is scored and updated once
};

}  // namespace bary
