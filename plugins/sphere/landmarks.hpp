// Folds a loss on a sphere, by a factorisation of low rank. A target y is spread over landmarks tⱼ with the
// weights of kriging, so that
//
//     Σᵢ αᵢ ℓ(z, yᵢ) ≈ Σⱼ wⱼ ℓ(z, tⱼ),
//
// and the decoder of weights takes the landmarks for its outputs. If the targets have few values, those are
// the landmarks, and the two sides are equal.
//
// The variogram is chord + kDrift · chord², in units of the landmarks' extent. Its first term has the cone of
// the arc. Its second makes Σ wⱼ tⱼ = Σ αᵢ yᵢ, so that only what a loss adds to the squared chord is
// interpolated. φ holds the target and its chord to each landmark, of which the weights are a linear
// function.
#pragma once

#include <bary/sdk/descent.hpp>
#include <bary/sdk/sketch.hpp>

namespace bary::sphere {

class Landmarks {
 public:
  // With `most` = 0 it stays empty.
  explicit Landmarks(std::size_t most);

  void observe(std::span<const double> y);
  void save(ByteWriter& state) const;
  void merge(ByteReader& state, std::size_t dimension);
  // A model keeps the landmarks in place of the sample. With `only_exact`, there are none unless they can
  // hold every target.
  void freeze(bool only_exact);

  bool empty() const { return points_.empty(); }
  // Whether every observed target is a landmark.
  bool is_exact() const { return exact_; }
  const std::vector<sdk::Point>& points() const { return points_; }
  // The longest chord from the first landmark, which is the unit of φ.
  double extent() const { return extent_; }

  std::size_t width() const { return points_.front().size() + points_.size(); }
  void embed(std::span<const double> y, std::span<double> phi) const;
  // The weight of each landmark, from Σ αᵢ φ(yᵢ) and Σ αᵢ.
  std::vector<double> weights(std::span<const double> phi, double mass) const;

  // The chord from z to the second nearest landmark; 0 if the nearest is one that many targets share.
  double spacing_at(const sdk::Point& z) const;

 private:
  void choose(const std::vector<sdk::CountedRow>& sample);
  void factorise();

  std::size_t most_;
  double rows_ = 0;
  sdk::Sketch sample_;  // until it is frozen

  std::vector<sdk::Point> points_;
  std::size_t atoms_ = 0;  // the first points
  bool exact_ = false;

  double extent_ = 1;
  std::vector<sdk::Point> offsets_;  // from the first landmark, over the extent
  std::vector<sdk::Point> factor_;   // Cholesky's, of the covariance of the others when the first is pinned
};

}  // namespace bary::sphere
