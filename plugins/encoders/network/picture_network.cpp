#include "picture_network.hpp"

namespace bary::encoders {
namespace {

constexpr std::array kPictureOutputs{"image_embeds", "pooler_output", "last_hidden_state"};

std::size_t side_of(double pixels) {
  constexpr double kLongest = 4096;
  if (pixels >= 1 && pixels <= kLongest) return static_cast<std::size_t>(pixels);
  throw InputError(concat("preprocessor_config.json asks for a side of ", pixels, " pixels"));
}

Shape shape_of(const Json& size) {
  if (size.is_number()) return {side_of(size), side_of(size)};
  return {side_of(size.at("height")), side_of(size.at("width"))};
}

std::vector<double> numbers_of(const Json& value) {
  return value.is_number() ? std::vector{value.get<double>()} : value.get<std::vector<double>>();
}

// From the output of one picture: a vector, tokens × width, or width × rows × columns.
std::vector<float> vector_of(std::span<const float> values, const Dimensions& shape) {
  const auto width = static_cast<std::size_t>(shape.size() == 3 ? shape[2] : shape[1]);
  std::vector<float> vector(values.begin(), values.begin() + static_cast<std::ptrdiff_t>(width));
  const std::size_t places = values.size() / width;
  for (std::size_t j = 0; j < width && shape.size() > 3; ++j)
    vector[j] = std::accumulate(&values[j * places], &values[j * places] + places, 0.0F);
  normalise(vector);
  return vector;
}

}  // namespace

Preparation::Preparation(const Json& config) {
  const Json& size = config.at("size");
  const bool crops = config.value("do_center_crop", false) && config.contains("crop_size");
  const Json share = config.value("crop_pct", Json());  // of ConvNeXt's and ResNet's processor
  if (size.contains("shortest_edge") || (size.is_number() && (crops || share.is_number()))) {
    shortest_edge = side_of(size.is_number() ? size : size.at("shortest_edge"));
    crop = {shortest_edge, shortest_edge};
  } else {
    scaled = crop = shape_of(size);
  }
  constexpr std::size_t kNeverCropped = 384;
  if (share.is_number() && shortest_edge >= kNeverCropped) {
    scaled = crop;
    shortest_edge = 0;
  } else if (share.is_number() && shortest_edge > 0) {
    shortest_edge = side_of(static_cast<double>(shortest_edge) / share.get<double>());
  }
  if (crops) crop = shape_of(config.at("crop_size"));
  const Shape least = shortest_edge > 0 ? Shape{shortest_edge, shortest_edge} : scaled;
  if (crop.rows > least.rows || crop.columns > least.columns)
    throw InputError("preprocessor_config.json crops more than it has scaled to");

  const int resample = config.value("resample", 2);
  if (resample != 2 && resample != 3)
    throw InputError(concat("preprocessor_config.json has resample ", resample,
                            ", and bary supports 2, bilinear, and 3, bicubic"));
  filter = resample == 2 ? Filter::bilinear : Filter::bicubic;
  if (config.value("do_rescale", true)) factor = config.value("rescale_factor", 1.0 / 255);
  if (config.value("do_normalize", config.contains("image_mean"))) {
    means = numbers_of(config.at("image_mean"));
    deviations = numbers_of(config.at("image_std"));
  }
  if (means.empty() || deviations.empty())
    throw InputError("preprocessor_config.json has an empty mean or deviation");
}

std::vector<float> Preparation::apply(CellsView picture, std::size_t channels) const {
  const Raster source = Raster::of(picture, channels);
  Shape whole = scaled;
  if (shortest_edge > 0) {
    const std::size_t shortest = std::min(source.shape.rows, source.shape.columns);
    whole = {shortest_edge * source.shape.rows / shortest, shortest_edge * source.shape.columns / shortest};
  }
  const Raster cropped = Resampler(filter, true)
                             .resized(source, {whole.rows, (whole.rows - crop.rows) / 2, crop.rows},
                                      {whole.columns, (whole.columns - crop.columns) / 2, crop.columns});
  std::vector<float> planes;
  for (std::size_t c = 0; c < channels; ++c) {
    const double mean = means[c % means.size()];
    const double deviation = deviations[c % deviations.size()];
    for (std::size_t k = c; k < cropped.samples.size(); k += channels)
      planes.push_back(static_cast<float>((cropped.samples[k] * factor - mean) / deviation));
  }
  return planes;
}

PictureNetwork::PictureNetwork(const std::filesystem::path& folder, sdk::Host host)
    : host_(host),
      preparation_(read_json(folder / "preprocessor_config.json")),
      session_(model_file(folder)),
      output_(session_.output_among(kPictureOutputs)) {
  const Dimensions& shape = session_.inputs().begin()->second;
  if (session_.inputs().size() != 1 || shape.size() != 4)
    throw InputError("a network for pictures has one input, of pictures × channels × rows × columns");
  if (shape[1] == 1) channels_ = 1;
}

std::vector<std::vector<float>> PictureNetwork::of_pictures(std::span<const CellsView> pictures) const {
  const std::size_t most = session_.batch_size(4);
  std::vector<std::vector<float>> vectors(pictures.size());
  host_.parallel_for((pictures.size() + most - 1) / most, [&](std::size_t batch) {
    const std::size_t first = batch * most;
    const std::size_t count = std::min(most, pictures.size() - first);
    std::vector<float> planes;
    for (std::size_t i = first; i < first + count; ++i) {
      try {
        std::ranges::copy(preparation_.apply(pictures[i], channels_), std::back_inserter(planes));
      } catch (const InputError& fault) {
        throw InputError(fault.what(), i);
      }
    }
    const std::array sizes{count, channels_, preparation_.crop.rows, preparation_.crop.columns};
    const Tensor output =
        session_.run({{session_.inputs().begin()->first, planes}}, {sizes.begin(), sizes.end()}, output_);
    const std::size_t each = output.values.size() / count;
    for (std::size_t k = 0; k < count; ++k)
      vectors[first + k] = vector_of(std::span(output.values).subspan(k * each, each), output.shape);
  });
  return vectors;
}

}  // namespace bary::encoders
