// The pixels of a picture, at the median shape of training or at a reduction of it. A picture of other
// proportions is framed, not stretched or cut, so that its angles and all its content stay.
#include <bary/encoder.hpp>

#include "../raster.hpp"

namespace bary::encoders {
namespace {

using Lengths = std::map<std::size_t, std::size_t>;  // how many pictures have each

double median(const Lengths& lengths) {
  double left = 0;
  for (const auto& [length, count] : lengths) left += static_cast<double>(count) / 2;
  for (const auto& [length, count] : lengths) {
    left -= static_cast<double>(count);
    if (left <= 0) return static_cast<double>(length);
  }
  return 1;
}

// Grey that was saved as RGB has one.
std::size_t channels_in_use(CellsView picture) {
  const std::size_t channels = picture.shape().channels;
  const ArrayView levels = picture.numbers();
  for (std::size_t k = 0; k < levels.size() && channels == 3; ++k) {
    if (std::abs(levels[k] - levels[k - k % 3]) > 0) return 3;
  }
  return channels == 3 ? 1 : channels;
}

// In the middle of that shape, on the mean colour of its own edge.
Raster framed(Raster picture, Shape shape) {
  const auto [rows, columns, channels] = picture.shape;
  Raster frame{shape};
  for (std::size_t c = 0; c < channels; ++c) {
    float edge = 0;
    for (std::size_t y = 0; y < rows; ++y) edge += picture.at(y, 0, c) + picture.at(y, columns - 1, c);
    for (std::size_t x = 0; x < columns; ++x) edge += picture.at(0, x, c) + picture.at(rows - 1, x, c);
    for (std::size_t k = c; k < frame.samples.size(); k += channels)
      frame.samples[k] = edge / static_cast<float>(2 * (rows + columns));
  }
  for (std::size_t y = 0; y < rows; ++y) {
    std::copy_n(&picture.at(y, 0, 0), columns * channels,
                &frame.at((shape.rows - rows) / 2 + y, (shape.columns - columns) / 2, 0));
  }
  return frame;
}

std::size_t whole_pixels(double length) { return std::max<std::size_t>(std::lround(length), 1); }

class Pixels {
 public:
  static constexpr sdk::EncoderAbout about{.name = "pixels",
                                           .summary = "the pixels of pictures, brought to one size",
                                           .contents = BARY_PICTURE,
                                           .costly = true};
  static constexpr std::array options{
      sdk::integer("size", "32", "larger pictures are reduced to the area of a square with this side")};

  explicit Pixels(const sdk::EncoderSettings& settings) : side_(settings.positive("size")) {
    if (side_ > kLongestSide) throw InputError(concat("the size may be ", kLongestSide, " at most"));
  }

  void observe(CellsView picture) {
    ++heights_[picture.shape().rows];
    ++widths_[picture.shape().columns];
    shape_.channels = std::max(shape_.channels, channels_in_use(picture));
  }
  void save(ByteWriter& state) const { state(heights_, widths_, shape_.channels); }
  void merge(ByteReader& state) {
    for (Lengths* lengths : {&heights_, &widths_}) {
      for (const auto& [length, count] : state.read<Lengths>()) {
        ByteReader::require(length > 0 && length <= UINT32_MAX);
        (*lengths)[length] += count;
      }
    }
    shape_.channels = std::max(shape_.channels, state.read<std::size_t>());
    ByteReader::require(shape_.channels <= UINT16_MAX);
  }
  void freeze() {
    const double scale = std::min(side_ / std::sqrt(median(heights_) * median(widths_)), 1.0);
    shape_.rows = whole_pixels(scale * median(heights_));
    shape_.columns = whole_pixels(scale * median(widths_));
    if (shape_.size() > kMostFeatures)
      throw InputError(
          concat("pictures of ", shape_.text(), " make more features than the limit, ", kMostFeatures));
  }

  std::vector<sdk::Block> blocks() const { return {{.width = shape_.size()}}; }

  std::vector<Features> encode(CellsView picture) const {
    const auto rows = static_cast<double>(picture.shape().rows);
    const auto columns = static_cast<double>(picture.shape().columns);
    const double scale =
        std::min(static_cast<double>(shape_.rows) / rows, static_cast<double>(shape_.columns) / columns);
    const Raster fitted = Resampler(Filter::bilinear, false)
                              .resized(Raster::of(picture, shape_.channels), {whole_pixels(scale * rows)},
                                       {whole_pixels(scale * columns)});
    return {{.values = framed(fitted, shape_).samples}};
  }

  static Cells sample(Random& random) { return random_picture(random); }

 private:
  static constexpr double kLongestSide = 1024;
  static constexpr std::size_t kMostFeatures = 1 << 22;

  double side_;
  Lengths heights_;
  Lengths widths_;
  Shape shape_;
};

}  // namespace
}  // namespace bary::encoders

BARY_EXPORT_ENCODER(bary::encoders::Pixels)
