// The kernels on rows of features.
//
//     gaussian     exp(−γ ‖x − x′‖²)
//     laplacian    exp(−γ ‖x − x′‖₁)
//     matern       p(s) exp(−s), s = √(2ν) γ ‖x − x′‖; p is 1, 1 + s or 1 + s + s²/3 for ν = ½, 3/2 or 5/2
//     linear       ⟨x, x′⟩
//     polynomial   (γ ⟨x, x′⟩ + coef0)^degree
//     precomputed  the features of x are its kernel values against the training rows, in their order
#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <string_view>

namespace bary {

enum class Family { gaussian, laplacian, matern, linear, polynomial, precomputed };
inline constexpr std::array<std::string_view, 6> kFamilyNames{"gaussian", "laplacian",  "matern",
                                                              "linear",   "polynomial", "precomputed"};
inline std::string_view name_of(Family family) { return kFamilyNames.at(static_cast<std::size_t>(family)); }

// A term that is added to a kernel of distance: the product of (x_column − centre) · factor for both rows.
// Far from the data such a kernel vanishes, and this carries on a straight line.
struct Trend {
  std::size_t column = 0;
  double centre = 0;
  double factor = 0;  // 0 for none
};

struct Kernel {
  Family family = Family::gaussian;
  double gamma = 1;
  double nu = 1.5;
  unsigned degree = 3;
  double coef0 = 1;
  Trend trend{};

  bool is_distance() const {
    return family == Family::gaussian || family == Family::laplacian || family == Family::matern;
  }
  bool has_trend() const { return is_distance() && trend.factor != 0; }
  // Then γ only scales it.
  bool is_homogeneous() const { return family == Family::polynomial && coef0 == 0; }
  bool has_gamma() const { return is_distance() || family == Family::polynomial; }

  bool operator==(const Kernel& other) const;

  // Throws UsageError.
  void validate() const;
  // As "gaussian kernel, gamma 0.01".
  std::string text() const;
};

}  // namespace bary
