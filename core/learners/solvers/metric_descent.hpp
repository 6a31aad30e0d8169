// Learns a metric by stochastic descent on the held-out error of kernel ridge regression.
//
// Each step takes a few hundred rows, and the Laplacian kernel K = exp(−γ D) of their L1 or L2 distances.
// With A = (K + λI)⁻¹, the error of row i under a fit to the others is eᵢ = (AY)ᵢ / Aᵢᵢ. The loss is Σ wᵢ
// log(1 + ‖eᵢ‖² / c), which is the squared error but for the few rows that lie far out. Its gradient in K
// takes one more product, and the chain rule leads on to the relevances, the directions, γ and λ.
#pragma once

#include <bary/data/deadline.hpp>
#include <bary/model/transforms/metric.hpp>

namespace bary {

// Of some rows whose images under a metric are `images`.
struct MetricGradient {
  double loss = 0;                 // the gradient is that of its logarithm, to first order
  std::vector<double> relevances;  // in the logarithm of each, as for γ and λ
  Matrix<double> directions;
  double gamma = 0;
  double lambda = 0;
};

struct MetricBatch {
  Rows rows;
  Matrix<float> targets;  // centred
  std::vector<double> weights;
};

// `kernel` is the laplacian, or the Matérn with ν = ½, and `far` is c over the mean ‖eᵢ‖². Nothing if K + λI
// has no inverse, or every error is 0.
std::optional<MetricGradient> metric_gradient(const MetricMap& map, const MetricBatch& batch,
                                              const Kernel& kernel, double lambda, double far);

struct MetricTask {
  const Rows& rows;
  In<double> targets;
  RowWeights weights;
  Family family;                    // the laplacian has the L1 distance, and any other the L2
  std::vector<std::size_t> groups;  // of each feature of the map, from 0; a group has one relevance
  std::uint64_t seed = 0;
  Deadline deadline{};
};

// From that map.
MetricMap descend_metric(MetricMap map, const MetricTask& task, const Monitor& monitor);

}  // namespace bary
