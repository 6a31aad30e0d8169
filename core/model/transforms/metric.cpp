#include <bary/algebra/eigen.hpp>
#include <bary/algebra/machine.hpp>
#include <bary/model/archive.hpp>
#include <bary/model/transforms/metric.hpp>

namespace bary {
namespace {

// put(feature, value) for the entries of the image of row i, in order.
template <class Put>
void map_row(const MetricMap& map, const Rows& rows, std::size_t i, std::vector<double>& scaled, Put put) {
  scaled.assign(map.features.size(), 0);
  std::size_t next = 0;
  rows.for_each(i, [&](std::size_t j, double x) {
    while (next < scaled.size() && map.features[next] < j) ++next;
    if (next < scaled.size() && map.features[next] == j) {
      x *= map.relevances[next];
      scaled[next] = x;
    }
    put(j, x);
  });
  for (std::size_t k = 0; k < map.directions.rows(); ++k)
    put(map.width + k, as_row(map.directions.row(k)).dot(as_row(scaled)));
}

template <class T>
Rows map_dense(const MetricMap& map, const Rows& rows) {
  Matrix<T> image(rows.size(), map.width + map.directions.rows());
  parallel_pieces(rows.size(), 4096, [&](std::size_t first, std::size_t count) {
    std::vector<double> scaled;
    for (std::size_t i = first; i < first + count; ++i)
      map_row(map, rows, i, scaled, [&](std::size_t j, double x) { image(i, j) = static_cast<T>(x); });
  });
  return image;
}

Rows map_sparse(const MetricMap& map, const Rows& rows) {
  SparseMatrix image(map.width + map.directions.rows());
  std::vector<double> scaled;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    map_row(map, rows, i, scaled, [&](std::size_t j, double x) { image.add(j, x); });
    image.end_row();
  }
  return image;
}

SharedTransform load_metric(Reader& archive) {
  const auto map = std::make_shared<MetricMap>();
  archive(map->width, map->features, map->relevances, map->directions);
  ByteReader::require(map->relevances.size() == map->features.size() && map->width <= UINT32_MAX / 2);
  ByteReader::require(map->directions.rows() == 0 || map->directions.columns() == map->features.size());
  return map;
}

}  // namespace

void MetricMap::save(Writer& archive) const { archive.write(width, features, relevances, directions); }

Rows MetricMap::apply(const Rows& rows) const {
  require_width(rows, width);
  Rows image;
  if (rows.sparse()) {
    image = map_sparse(*this, rows);
  } else if (std::holds_alternative<View<const float>>(rows.storage())) {
    image = map_dense<float>(*this, rows);
  } else {
    image = map_dense<double>(*this, rows);
  }
  image.set_origins(rows.origins());
  return image;
}

extern const TransformKind kMetricKind{"metric", Phase::learned, nullptr, load_metric};

}  // namespace bary
