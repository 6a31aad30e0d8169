// The errors of held-out predictions before they are decoded, in a sketch of the outputs' embedding. They are
// cheap where decoding is dear, smooth where a loss such as 0/1 is noisy, and linear: those of a blend are
// the blend of its members'.
#pragma once

#include <bary/tuning/held_out.hpp>

namespace bary {

// Of each example, those of its parts one after the other.
using EmbeddingErrors = std::vector<std::vector<double>>;

// Each fold has a model that gives weights or a folded vector. Its predictions are not read.
EmbeddingErrors embedding_errors(const HeldOut& held_out);

// For each example, ⟨a, b⟩.
std::vector<double> error_products(const EmbeddingErrors& a, const EmbeddingErrors& b);

}  // namespace bary
