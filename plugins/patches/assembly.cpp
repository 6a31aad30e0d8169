#include "assembly.hpp"

#include <utility>

namespace bary::patches {
namespace {

struct Tile {
  const Estimator& estimator;
  ArrayView input;
  const Grid& grid;
  Window window;
  std::vector<std::size_t> parts;
  std::vector<double> values;  // a row for each part

  std::size_t pixels() const { return window.rows * window.columns; }
  std::span<const double> row(std::size_t p) const {
    const std::size_t width = values.size() / parts.size();
    return {&values[p * width], width};
  }

  // visit(pixel of the tile, its row and column in the patch) over the part p.
  template <class Visit>
  void cover(std::size_t p, Visit&& visit) const {
    const Window patch = grid.output_of(parts[p]);
    const Window both = patch.overlap(window);
    for (Index y = both.top; y < both.bottom(); ++y) {
      for (Index x = both.left; x < both.right(); ++x) {
        visit((y - window.top) * window.columns + x - window.left, y - patch.top, x - patch.left);
      }
    }
  }
};

// `decode` gives a tile's pixels, and the sum of their objectives.
template <class Decode>
Decoded by_tiles(const Estimator& estimator, const sdk::Query& query, Decode decode) {
  constexpr double kValues = 2e6;  // pulled at once
  const ArrayView input = query.input().numbers();
  const Grid grid(estimator.geometry, input.shape());
  const Window whole = grid.output();
  const Index step = estimator.geometry.output_step();
  const Index side =
      std::min<Index>(step * std::clamp<Index>(std::sqrt(kValues / query.width()), 4, 96), 512);
  const Index across = (whole.columns + side - 1) / side;

  Decoded result{Array::filled(whole.shape(estimator.output_depth(input.shape())))};
  std::vector<Decoded> summaries((whole.rows + side - 1) / side * across);
  const sdk::Host host = estimator.pixels.space().host();
  host.parallel_for(summaries.size(), [&](Index t) {
    host.stop_if_cancelled();
    const Window window = whole.overlap({t / across * side, t % across * side, side, side});
    const auto parts = grid.covering(window);
    const Decoded tile = decode(Tile{estimator, input, grid, window, parts, query.pull(parts)});
    const std::size_t line = tile.output.size() / window.rows;
    for (Index y = 0; y < window.rows; ++y) {
      std::copy_n(tile.output.data() + y * line, line,
                  &result.output[result.output.shape().index(window.top + y, window.left)]);
    }
    summaries[t] = {{}, tile.objective, tile.verdict};
  });
  for (const Decoded& summary : summaries) {
    result.objective += summary.objective / static_cast<double>(whole.rows * whole.columns);
    result.verdict = weaker(result.verdict, summary.verdict);
  }
  return result;
}

// For each pixel, the mean of [φ, 1, c′] over the patches that cover it.
std::vector<double> fold_pixels(const Tile& tile) {
  const Estimator& estimator = tile.estimator;
  const std::size_t width = estimator.pixels.width();
  const std::size_t area = estimator.geometry.output_pixels();
  std::vector<double> rows(tile.pixels() * (width + 2));
  std::vector<double> covers(tile.pixels());
  std::vector<float> scratch;
  for (std::size_t p = 0; p < tile.parts.size(); ++p) {
    const Folded patch(tile.row(p));
    const Pose pose = estimator.pose(tile.input, tile.grid.input_of(tile.parts[p]), scratch);
    const double offset = pose.gain * pose.gain * patch.offset / static_cast<double>(area);
    tile.cover(p, [&](std::size_t pixel, Index y, Index x) {
      const std::size_t at = pose.place(y, x, estimator.geometry.output_side());
      double* row = &rows[pixel * (width + 2)];
      for (std::size_t j = 0; j < width; ++j) row[j] += pose.gain * patch.phi[at * width + j];
      row[width] += estimator.gaps ? patch.phi[area * width + at] : patch.mass;
      row[width + 1] += offset;
      covers[pixel] += 1;
    });
  }
  for (std::size_t k = 0; k < rows.size(); ++k) rows[k] /= covers[k / (width + 2)];
  return rows;
}

// Where little or no weight falls on marked pixels, the mean is unstable, and gives way to the base.
Decoded weighted_means(const Tile& tile, std::span<const double> rows) {
  constexpr double kLeastMass = 0.01;
  const std::size_t width = tile.estimator.pixels.width();
  const std::size_t depth = tile.estimator.output_depth(tile.input.shape());
  Decoded result{tile.estimator.base(tile.input, tile.window, depth)};
  for (std::size_t pixel = 0; pixel < tile.pixels(); ++pixel) {
    const Folded folded(rows.subspan(pixel * (width + 2), width + 2));
    const double mass = std::max(folded.mass, kLeastMass);
    for (std::size_t c = 0; c < depth; ++c)
      result.output[pixel * depth + c] += folded.phi[width == 1 ? 0 : c] / mass;
    result.objective += folded.offset;
    for (const double phi : folded.phi) result.objective -= phi * phi / mass;
  }
  return result;
}

void take(const Decoded& pixel, std::size_t position, Decoded& tile) {
  const std::size_t depth = tile.output.shape().channels;
  if (pixel.output.size() != depth) throw InputError("the pixel's space has outputs of varying size");
  std::copy_n(pixel.output.data(), depth, &tile.output[position * depth]);
  tile.objective += pixel.objective;
  tile.verdict = weaker(tile.verdict, pixel.verdict);
}

std::size_t phase_of(const Geometry& geometry, Index y, Index x) {
  const Index step = geometry.output_step();
  return y % step * step + x % step;
}

// A patch that covers a pixel, and the pixel's offset in it.
using Cover = std::pair<std::size_t, std::size_t>;

// The weights on the outputs of a phase. Those of unmarked pixels are spread evenly, as an intercept would.
void weigh(const Tile& tile, const Phase& phase, const std::vector<Cover>& covers,
           std::span<double> weights) {
  const std::size_t patches = tile.row(0).size();
  std::vector<double> all(phase.offsets.size() * patches);
  for (const auto& [p, offset] : covers) {
    const std::size_t slot =
        std::find(phase.offsets.begin(), phase.offsets.end(), offset) - phase.offsets.begin();
    for (std::size_t j = 0; j < patches; ++j) all[slot * patches + j] = tile.row(p)[j] / covers.size();
  }
  for (std::size_t i = 0; i < weights.size(); ++i) weights[i] = std::exchange(all[phase.marked[i]], 0);
  const double rest = std::reduce(all.begin(), all.end()) / static_cast<double>(weights.size());
  for (double& weight : weights) weight += rest;
}

}  // namespace

Decoded assemble_folded(const Estimator& estimator, const sdk::Query& query) {
  const Pixels& pixels = estimator.pixels;
  return by_tiles(estimator, query, [&](const Tile& tile) {
    const auto rows = fold_pixels(tile);
    if (pixels.linear()) return weighted_means(tile, rows);
    Decoded result{Array::filled(tile.window.shape(pixels.depth()))};
    const auto decoded = pixels.space().decode_folded(sdk::Queries::from_rows(rows, pixels.width() + 2));
    for (std::size_t pixel = 0; pixel < decoded.size(); ++pixel) take(decoded[pixel], pixel, result);
    return result;
  });
}

std::vector<Phase> bind_phases(const Estimator& estimator, std::span<const ArrayView> patches) {
  constexpr std::size_t kCandidates = 64;  // for each pixel, if its space has no decoder
  const Geometry& geometry = estimator.geometry;
  const Index side = geometry.output_side();
  const std::size_t depth = estimator.pixels.depth();
  std::vector<Phase> phases(geometry.output_step() * geometry.output_step());
  for (Index k = 0; k < side * side; ++k) phases[phase_of(geometry, k / side, k % side)].offsets.push_back(k);
  for (Phase& phase : phases) {
    std::vector<Array> outputs;
    for (std::size_t k = 0; k < phase.offsets.size() * patches.size(); ++k) {
      const ArrayView patch = patches[k % patches.size()];
      ByteReader::require(patch.size() == geometry.output_pixels() * depth);
      const double* pixel = patch.data() + phase.offsets[k / patches.size()] * depth;
      if (!is_marked(pixel, depth)) continue;
      phase.marked.push_back(k);
      outputs.emplace_back(estimator.pixels.output(pixel));
    }
    if (outputs.empty())
      throw InputError("too few output pixels are marked for patches of this size; set cover=1");
    const sdk::Instance& space = estimator.pixels.space();
    space.read({}, space.write({}, outputs));  // they may come from a model file
    phase.bound.emplace(space, std::move(outputs), kCandidates);
  }
  return phases;
}

Decoded assemble_weighted(const Estimator& estimator, const std::vector<Phase>& phases,
                          const sdk::Query& query) {
  return by_tiles(estimator, query, [&](const Tile& tile) {
    std::vector<std::vector<Cover>> covers(tile.pixels());
    std::vector<std::vector<std::size_t>> members(phases.size());
    for (std::size_t p = 0; p < tile.parts.size(); ++p) {
      tile.cover(p, [&](std::size_t pixel, Index y, Index x) {
        if (covers[pixel].empty()) members[phase_of(estimator.geometry, y, x)].push_back(pixel);
        covers[pixel].emplace_back(p, y * estimator.geometry.output_side() + x);
      });
    }
    Decoded result{Array::filled(tile.window.shape(estimator.pixels.depth()))};
    for (std::size_t k = 0; k < phases.size(); ++k) {
      const Phase& phase = phases[k];
      const auto pull = [&](std::size_t i, std::span<const std::size_t> /*parts*/, double* weights) {
        weigh(tile, phase, covers[members[k][i]], {weights, phase.marked.size()});
      };
      const auto decoded = phase.bound->decode({members[k].size(), phase.marked.size(), {}, pull});
      for (std::size_t i = 0; i < decoded.size(); ++i) take(decoded[i], members[k][i], result);
    }
    return result;
  });
}

}  // namespace bary::patches
