// How far the likeness of two patches of one picture reaches (Ciliberto, Bach and Rudi 2019):
//
//     C_pq = E[⟨x_p, x_q⟩ − ⟨x_p, x′_q⟩]  ≈  C_pp · exp(−γ d(p, q)),
//
// where x and x′ are independent pictures. The faster it decays, the more a picture's patches are worth.
#pragma once

#include <bary/sdk/values.hpp>

namespace bary {

struct Locality {
  // C_pq / C_pp, averaged over p, for each offset q − p in patches. The offset 0 is at the centre.
  Array map;
  std::vector<double> profile;  // its mean at the distances 0, 1, 2, …
  double gamma = 0;             // for a distance in patches
  double parts = 0;             // patches in a picture, on average
  double independent = 0;       // what they are worth: parts² / Σ_pq exp(−γ d(p, q))
};

// The patches are `side` pixels wide and do not overlap.
Locality measure_locality(std::span<const Cells> pictures, std::size_t side, std::uint64_t seed = 0);

}  // namespace bary
