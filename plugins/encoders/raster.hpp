// A picture in single precision, and its resampling, for the encoders that read pictures.
#pragma once

#include <bary/sdk/random.hpp>
#include <bary/sdk/values.hpp>

namespace bary::encoders {

struct Raster {
  Shape shape;
  std::vector<float> samples = std::vector<float>(shape.size());

  // With that many channels: grey is repeated, and colour gives its luma. What is clear becomes white.
  static Raster of(CellsView picture, std::size_t channels) {
    const Shape given = picture.shape();
    const bool to_grey = given.channels == 3 && channels == 1;
    if (given.size() == 0 || (given.channels != channels && given.channels != 1 && !to_grey))
      throw InputError(concat("the picture is ", given.text(), ", and ", channels, " channels are expected"));
    const auto level = [&](std::size_t k) {
      return std::isnan(picture.numbers()[k]) ? 255 : picture.numbers()[k];
    };
    Raster raster{{given.rows, given.columns, channels}};
    for (std::size_t k = 0; k < raster.samples.size(); ++k) {
      const double value = to_grey
                               ? 0.299 * level(3 * k) + 0.587 * level(3 * k + 1) + 0.114 * level(3 * k + 2)
                               : level(given.channels == 1 ? k / channels : k);
      if (!(std::abs(value) < 1e30)) throw InputError("the picture has a number that is out of range");
      raster.samples[k] = static_cast<float>(value);
    }
    return raster;
  }

  float& at(std::size_t row, std::size_t column, std::size_t channel) {
    return samples[shape.index(row, column, channel)];
  }
};

enum class Filter { bilinear, bicubic };

// An axis is scaled to `scaled` pixels, of which `count` are kept from `first` on.
struct Window {
  std::size_t scaled;
  std::size_t first = 0;
  std::size_t count = scaled;
};

// As Pillow resamples, which networks were trained on: the filter widens when the picture shrinks, and is
// renormalised at the edges. `as_bytes` rounds as it does: the taps to 22 bits, and the levels after each
// axis.
class Resampler {
 public:
  Resampler(Filter filter, bool as_bytes) : filter_(filter), as_bytes_(as_bytes) {}

  Raster resized(const Raster& source, Window rows, Window columns) const {
    return along_rows(along_rows(source, columns), rows);
  }

 private:
  double kernel(double x) const {
    x = std::abs(x);
    if (filter_ == Filter::bilinear) return std::max(1 - x, 0.0);
    if (x < 1) return (1.5 * x - 2.5) * x * x + 1;
    return x < 2 ? ((2.5 - 0.5 * x) * x - 4) * x + 2 : 0;
  }

  // Resamples each row, and writes it as a column.
  Raster along_rows(const Raster& source, Window window) const {
    const auto [rows, columns, channels] = source.shape;
    const double step = static_cast<double>(columns) / static_cast<double>(window.scaled);
    const double stretch = std::max(step, 1.0);
    const double support = (filter_ == Filter::bilinear ? 1 : 2) * stretch;
    Raster result{{window.count, rows, channels}};
    for (std::size_t x = 0; x < window.count; ++x) {
      const double centre = (static_cast<double>(window.first + x) + 0.5) * step;
      const auto first = static_cast<std::size_t>(std::max(std::floor(centre - support + 0.5), 0.0));
      const auto last = std::min(static_cast<std::size_t>(std::floor(centre + support + 0.5)), columns);
      std::vector<double> taps;
      for (std::size_t j = first; j < last; ++j)
        taps.push_back(kernel((static_cast<double>(j) + 0.5 - centre) / stretch));
      const double total = std::accumulate(taps.begin(), taps.end(), 0.0);
      for (double& tap : taps) tap = as_bytes_ ? std::round(tap / total * 0x1p22) / 0x1p22 : tap / total;
      for (std::size_t y = 0; y < rows; ++y) {
        for (std::size_t c = 0; c < channels; ++c) {
          const float* const start = &source.samples[source.shape.index(y, first, c)];
          double sum = 0;
          for (std::size_t t = 0; t < taps.size(); ++t) sum += taps[t] * start[t * channels];
          result.at(x, y, c) =
              static_cast<float>(as_bytes_ ? std::clamp(std::floor(sum + 0.5), 0.0, 255.0) : sum);
        }
      }
    }
    return result;
  }

  Filter filter_;
  bool as_bytes_;
};

// For the laws.
inline Cells random_picture(Random& random) {
  Array pixels = Array::filled({4 + random.below(8), 4 + random.below(8), random.below(2) == 0 ? 1U : 3U});
  for (double& level : pixels) level = static_cast<double>(random.below(256));
  return Cells(pixels);
}

}  // namespace bary::encoders
