// Weights that are few, never negative, and sum to 1.
//
//     k nearest         1/k on each; rows that tie for the last places share them
//     Nadaraya–Watson   αᵢ(x) ∝ k(x, xᵢ)
//
// Near is by the kernel's own distance, k(x, x) + k(x′, x′) − 2 k(x, x′). A row of weight w takes w places.
#pragma once

#include <bary/kernels/basis.hpp>
#include <bary/model/predictor.hpp>
#include <bary/sdk/values.hpp>

namespace bary {

struct Neighbours {
  Basis basis;             // its centres are the training rows
  double k = kInfinity;    // only these many places get weight, and their ties
  bool by_kernel = false;  // or else alike
  double tail = 0;         // the lightest rows are left out, up to this share of the weight

  // A row for each centre, or none if the values are the weights. Without `priors`, absent entries are zero.
  // With them they are unobserved: each column finds its own neighbours among the rows that observe it, and
  // its mean also counts priors[column] zeros that weigh as much as the nearest.
  SparseMatrix targets{};
  std::vector<double> priors{};
  std::vector<double> weights{};  // of the centres
};

SharedPredictor predictor_of(Neighbours neighbours);

// Throws unless the sizes of those from a file agree.
void require_sound(const Neighbours& neighbours);

}  // namespace bary
