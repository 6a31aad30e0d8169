#include "pixels.hpp"

#include <numeric>

#include "colours.hpp"

namespace bary::patches {
namespace {

// visit(positions) for the marked pixels, a batch at a time. An error names its pixel.
template <class Visit>
void for_marked(ArrayView picture, Visit&& visit) {
  constexpr std::size_t kBatch = 1 << 14;
  const Shape shape = picture.shape();
  std::vector<std::size_t> positions;
  for (std::size_t k = 0; k < shape.rows * shape.columns; ++k) {
    if (is_marked(&picture.data()[k * shape.channels], shape.channels)) positions.push_back(k);
    if (positions.empty() || (positions.size() < kBatch && k + 1 < shape.rows * shape.columns)) continue;
    try {
      visit(positions);
    } catch (const InputError& fault) {
      const std::size_t at = positions.at(fault.item().value_or(0));
      throw InputError(concat("the pixel in row ", at / shape.columns + 1, ", column ",
                              at % shape.columns + 1, ": ", fault.what()));
    }
    positions.clear();
  }
}

// Those pixels, each as an Item of that shape.
template <class Item>
std::vector<Item> gather(ArrayView picture, const std::vector<std::size_t>& positions, Shape shape) {
  std::vector<Item> items;
  items.reserve(positions.size());
  for (const std::size_t k : positions) {
    const ArrayView pixel(&picture.data()[k * shape.size()], shape);
    if constexpr (std::is_same_v<Item, bary_array>) {
      items.push_back(pixel.raw());
    } else {
      items.emplace_back(pixel);
    }
  }
  return items;
}

void scatter(ArrayView pixel, std::size_t position, Array& picture) {
  if (pixel.size() != picture.shape().channels)
    throw InputError("the pixel's space has outputs of varying size");
  std::copy(pixel.begin(), pixel.end(), &picture[position * pixel.size()]);
}

Array unmarked(Shape shape, std::size_t channels) {
  return Array::filled({shape.rows, shape.columns, channels}, kNaN);
}

}  // namespace

std::vector<Cells> Pixels::targets_at(ArrayView picture, const std::vector<std::size_t>& positions) const {
  const std::size_t channels = picture.shape().channels;
  auto targets = gather<Cells>(picture, positions, {1, channels});
  if (!labels_ || channels == 1) return targets;
  for (Cells& target : targets) target = label_of_colour(target.numbers());
  return targets;
}

void Pixels::observe(ArrayView target) {
  if (linear_) return;
  for_marked(target, [&](const auto& positions) { space_.observe({}, {}, targets_at(target, positions)); });
}

void Pixels::save(ByteWriter& state) const {
  const sdk::State own = space_.save();
  state(own.version, own.bytes);
}

void Pixels::merge(ByteReader& state) {
  sdk::State own;
  state(own.version, own.bytes);
  space_.merge(own);
}

void Pixels::freeze(ArrayView specimen) {
  channels_ = depth_ = width_ = specimen.size();
  if (linear_) return;
  space_.freeze();
  constexpr std::size_t kMostColours = 256;  // as many as a palette holds
  if (labels_ && channels_ > 1 && space_.listed_outputs() > kMostColours) {
    throw InputError(
        concat("the masks have ", space_.listed_outputs(), " colours, and each would be a class; ",
               "use masks that were never smoothed or saved as JPEG, or number the classes in grey"));
  }
  shape_ = space_.read({}, targets_at({specimen.data(), {1, 1, channels_}}, {0})).front().shape();
  depth_ = shape_.size();
  width_ = space_.layout().value_or(Layout()).width;
}

Array Pixels::read(ArrayView target) const {
  Array output = unmarked(target.shape(), depth_);
  for_marked(target, [&](const auto& positions) {
    const auto pixels = space_.read({}, targets_at(target, positions));
    for (std::size_t i = 0; i < pixels.size(); ++i) scatter(pixels[i], positions[i], output);
  });
  return output;
}

Array Pixels::write(ArrayView output) const {
  Array target = unmarked(output.shape(), channels_);
  for_marked(output, [&](const auto& positions) {
    const auto pixels = space_.write({}, gather<Array>(output, positions, shape_));
    for (std::size_t i = 0; i < pixels.size(); ++i) {
      if (labels_ && channels_ > 1) {
        scatter(colour_of_label(pixels[i].text(0), channels_), positions[i], target);
      } else {
        scatter(pixels[i].numbers(), positions[i], target);
      }
    }
  });
  return target;
}

double Pixels::loss(ArrayView z, ArrayView y) const {
  if (z.shape() != y.shape())
    throw InputError(
        concat("a picture of ", z.shape().text(), " is compared with one of ", y.shape().text()));
  const std::size_t depth = y.shape().channels;
  double sum = 0;
  std::size_t count = 0;
  for_marked(y, [&](const auto& positions) {
    count += positions.size();
    if (linear_) {
      for (const std::size_t k : positions) {
        for (std::size_t j = k * depth; j < (k + 1) * depth; ++j) sum += (z[j] - y[j]) * (z[j] - y[j]);
      }
      return;
    }
    std::vector<double> losses(positions.size());
    space_.once([&](sdk::Call& call) {
      return space_.plugin().loss(space_.handle(), gather<bary_array>(z, positions, shape_).data(),
                                  gather<bary_array>(y, positions, shape_).data(), losses.size(),
                                  losses.data(), call.error());
    });
    sum += std::reduce(losses.begin(), losses.end());
  });
  return sum / static_cast<double>(std::max<std::size_t>(count, 1));
}

double Pixels::embed(ArrayView output, std::span<double> phi) const {
  double offset = 0;
  for_marked(output, [&](const auto& positions) {
    if (linear_) {
      for (const std::size_t k : positions) {
        for (std::size_t j = k * width_; j < (k + 1) * width_; ++j) {
          phi[j] = output[j];
          offset += output[j] * output[j];
        }
      }
      return;
    }
    std::vector<double> rows(positions.size() * (width_ + 2));
    const auto& table = space_.require<bary_embedding>(BARY_EMBEDDING);
    space_.once([&](sdk::Call& call) {
      return table.embed(space_.handle(), gather<bary_array>(output, positions, shape_).data(),
                         positions.size(), rows.data(), call.error());
    });
    for (std::size_t i = 0; i < positions.size(); ++i) {
      std::copy_n(&rows[i * (width_ + 2)], width_, &phi[positions[i] * width_]);
      offset += rows[i * (width_ + 2) + width_ + 1];
    }
  });
  return offset;
}

void Pixels::count(ArrayView z, ArrayView y, std::span<double> totals) const {
  for_marked(y, [&](const auto& positions) {
    space_.count({}, gather<Array>(z, positions, shape_), gather<Array>(y, positions, shape_), totals);
  });
}

}  // namespace bary::patches
