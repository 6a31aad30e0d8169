// How good predictions are: their mean loss, and the space's own figures.
#pragma once

#include <bary/data/dataset.hpp>
#include <bary/loader/space.hpp>

namespace bary {

struct Evaluation {
  std::size_t examples = 0;
  double loss = 0;  // the mean, under their weights
  Metrics metrics;
};

// An evaluation that grows batch by batch.
class Tally {
 public:
  Tally() = default;

  // Of `data` it reads the inputs and the weights.
  void add(const Space& space, const Dataset& data, std::span<const Array> predictions,
           std::span<const Array> truths);
  void add(const Tally& other, double weight = 1);

  double mass() const { return mass_; }
  // A metric named "loss" takes the place of the mean: that is how a space leaves some examples out of it.
  Evaluation finish(const Space& space) const;
  // What the space has against these examples as a test, if anything; see sdk/objection.hpp.
  std::optional<std::string> objection(const Space& space) const;

 private:
  Tally(const Space& space, std::span<const Cells> inputs, std::span<const Array> predictions,
        std::span<const Array> truths);

  std::size_t examples_ = 0;
  double mass_ = 0;
  double loss_ = 0;
  std::vector<double> counts_;
};

}  // namespace bary
