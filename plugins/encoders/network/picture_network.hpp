// A network that reads a picture, prepared as its preprocessor_config.json says.
#pragma once

#include <bary/sdk/host.hpp>

#include "../raster.hpp"
#include "folder.hpp"
#include "session.hpp"

namespace bary::encoders {

// Scaling, a crop from the middle, and (level · factor − mean) / deviation.
struct Preparation {
  explicit Preparation(const Json& config);

  // By channel, then row, then column.
  std::vector<float> apply(CellsView picture, std::size_t channels) const;

  std::size_t shortest_edge = 0;  // if the proportions are kept
  Shape scaled{0, 0};             // otherwise
  Shape crop{0, 0};
  Filter filter = Filter::bilinear;
  double factor = 1;
  std::vector<double> means{0};  // one, or one for each channel
  std::vector<double> deviations{1};
};

class PictureNetwork {
 public:
  PictureNetwork(const std::filesystem::path& folder, sdk::Host host);

  // Of length 1: the pooled output, or else the first token, or the mean of a feature map.
  std::vector<std::vector<float>> of_pictures(std::span<const CellsView> pictures) const;

 private:
  sdk::Host host_;
  Preparation preparation_;
  Session session_;
  std::string output_;
  std::size_t channels_ = 3;
};

}  // namespace bary::encoders
