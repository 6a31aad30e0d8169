// The space of one pixel, applied to whole pictures. A pixel that holds NaN is unmarked: it is not shown to
// that space, and stays NaN.
#pragma once

#include <bary/sdk/bytes.hpp>
#include <bary/sdk/instance.hpp>

#include "picture.hpp"

namespace bary::patches {

// Of a linear space only its definition is used, so grey and colour pictures may mix.
class Pixels {
 public:
  explicit Pixels(const sdk::Settings& settings)
      : space_(sdk::Instance::open(settings, settings.text("pixel"), "pixel", true)),
        linear_(space_.traits().linear),
        has_grid_(space_.folds_on_grid()),
        labels_(space_.name() == "classes") {}

  const sdk::Instance& space() const { return space_; }
  bool linear() const { return linear_; }
  // A grid for each pixel of a patch would be too wide.
  bool folds() const { return linear_ || (space_.folds() && !has_grid_); }
  // The numbers in a pixel's output, and in its φ.
  std::size_t depth() const { return depth_; }
  std::size_t width() const { return width_; }

  void observe(ArrayView target);
  void save(ByteWriter& state) const;
  void merge(ByteReader& state);
  void freeze(ArrayView specimen);

  // Not for linear pixels, which are their own outputs.
  Array read(ArrayView target) const;
  Array write(ArrayView output) const;
  // The mean over the marked pixels of the truth.
  double loss(ArrayView z, ArrayView y) const;
  // Fills φ of each marked pixel, and returns the sum of their c′.
  double embed(ArrayView output, std::span<double> phi) const;
  void count(ArrayView z, ArrayView y, std::span<double> totals) const;

  // A pixel's output in the shape that its space gave it.
  ArrayView output(const double* pixel) const { return {pixel, shape_}; }

 private:
  std::vector<Cells> targets_at(ArrayView picture, const std::vector<std::size_t>& positions) const;

  sdk::Instance space_;
  bool linear_;
  bool has_grid_;
  bool labels_;  // a colour is one label, and not several numbers
  Shape shape_;
  std::size_t channels_ = 0;  // of a target
  std::size_t depth_ = 0;
  std::size_t width_ = 0;
};

}  // namespace bary::patches
