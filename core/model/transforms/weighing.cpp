// Scales each block of features as a whole, so that its width and its unit have no say, and then by its
// weight.
//
// The plain columns are the measure, and keep their own scale. At weight 1, another block spreads the rows as
// much as k of those columns do on average, where k is the number of entries that it has in a row, but no
// more than all of them together. So a date's trend begins as one more column, and a text as the equal of the
// table.
#include <bary/model/archive.hpp>
#include <bary/model/transforms/entrywise.hpp>
#include <bary/model/transforms/scaling.hpp>

namespace bary {

// xⱼ → (xⱼ − shiftsⱼ) · factorsⱼ · scale, where j counts from `first`. Either list may be empty.
struct BlockMap {
  std::size_t first = 0;
  std::size_t width = 0;
  double scale = 1;
  std::vector<double> shifts{};
  std::vector<double> factors{};
  bool may_lack = false;  // a sparse row that stores none of the block has none, and not zeros

  double operator()(std::size_t column, double x) const {
    const std::size_t j = column - first;
    return (shifts.empty() ? x : x - shifts[j]) * (factors.empty() ? scale : factors[j] * scale);
  }
};

template <class A>
void serialize(A& archive, BlockMap& map, unsigned /*version*/) {
  archive(map.first, map.width, map.scale, map.shifts, map.factors, map.may_lack);
  for (const auto* list : {&map.shifts, &map.factors})
    ByteReader::require(list->empty() || list->size() == map.width);
}

namespace {

struct Weighing final : Transform {
  std::string_view kind() const override { return "weighing"; }
  void save(Writer& archive) const override { archive.write(maps); }
  Rows apply(const Rows& rows) const override {
    require_width(rows, maps.back().first + maps.back().width);
    if (rows.sparse()) return apply_sparsely(rows);
    return entrywise(rows, true, [this](std::size_t j, double x) { return maps[block_of(j)](j, x); });
  }

  // Only the blocks that are shifted are filled in.
  Rows apply_sparsely(const Rows& rows) const {
    const auto& stored = std::get<SparseView>(rows.storage());
    SparseMatrix image(rows.width());
    image.indices.reserve(stored.starts.back() - stored.starts.front());
    image.values.reserve(image.indices.capacity());
    for (std::size_t i = 0; i < rows.size(); ++i) {
      std::size_t k = stored.starts[i];
      const auto stores_before = [&](std::size_t end) {
        return k < stored.starts[i + 1] && stored.indices[k] < end;
      };
      for (const BlockMap& map : maps) {
        const std::size_t end = map.first + map.width;
        const bool fills = !map.shifts.empty() && (stores_before(end) || !map.may_lack);
        for (std::size_t j = map.first; j < end && fills; ++j)
          image.add(j, map(j, stores_before(j + 1) ? stored.values[k++] : 0));
        for (; stores_before(end); ++k)
          image.add(stored.indices[k], map(stored.indices[k], stored.values[k]));
      }
      image.end_row();
    }
    Rows result = std::move(image);
    result.set_origins(rows.origins());
    return result;
  }

  std::size_t block_of(std::size_t column) const {
    return std::ranges::upper_bound(maps, column, {}, &BlockMap::first) - maps.begin() - 1;
  }

  std::vector<BlockMap> maps;
};

// Of one block, over the rows that have it.
class Spread {
 public:
  explicit Spread(const FeatureBlock& block) : sparse_(block.sparse), sums_(sparse_ ? 0 : block.width) {}

  // A dense block is summed about its first row, which a large offset would otherwise drown.
  void add(std::size_t row, std::size_t j, double x, double weight) {
    if (sparse_ && x == 0) return;
    if (std::exchange(last_row_, row) != row) {
      mass_ += weight;
      ++rows_;
    }
    entries_ += x != 0 ? weight : 0;
    if (!sparse_) {
      if (origins_.size() <= j) origins_.resize(j + 1, x);
      x -= origins_[j];
      sums_[j] += weight * x;
    }
    squares_ += weight * x * x;
  }

  // None of a sparse block.
  std::vector<double> means() const {
    std::vector<double> means = origins_;
    for (std::size_t j = 0; j < means.size(); ++j) means[j] += sums_[j] / mass_;
    means.resize(sums_.size());
    return means;
  }
  // The mean squared distance from those; 1 if there is none.
  double variance() const {
    double variance = squares_ / mass_;
    for (const double sum : sums_) variance -= sum * sum / (mass_ * mass_);
    return variance > 1e-12 * squares_ / mass_ && std::isfinite(variance) ? variance : 1;
  }
  std::size_t rows() const { return rows_; }
  double entries() const { return entries_ > mass_ ? entries_ / mass_ : 1; }

 private:
  bool sparse_;
  std::size_t last_row_ = SIZE_MAX;
  std::size_t rows_ = 0;
  double mass_ = 0;
  double entries_ = 0;
  double squares_ = 0;
  std::vector<double> origins_;
  std::vector<double> sums_;
};

SharedTransform fit_weighing(const TransformTask& task) {
  const FeatureBlocks& blocks = task.blocks;
  if (blocks.empty()) return nullptr;
  const auto weighing = std::make_shared<Weighing>();
  std::vector<BlockMap>& maps = weighing->maps;
  for (const FeatureBlock& block : blocks) maps.push_back({block.first, block.width});
  const bool has_plain = blocks.front().kind == FeatureBlock::Kind::columns;
  if (has_plain && task.scale != Scale::none) {
    Scaling standard(task.moments());
    maps.front().shifts = std::move(standard.shift);
    maps.front().factors = std::move(standard.factor);
  }

  std::vector<Spread> spreads(blocks.begin(), blocks.end());
  for (std::size_t i = 0; i < task.rows.size(); ++i) {
    const double weight = weight_of(task.weights, i);
    std::size_t b = 0;
    task.rows.for_each(i, [&](std::size_t j, double x) {
      while (j >= blocks[b].end()) ++b;
      const std::size_t own = j - blocks[b].first;
      spreads[b].add(i, own, maps[b].factors.empty() ? x : x * maps[b].factors[own], weight);
    });
  }
  const double plain_entries = has_plain ? spreads.front().entries() : 1;
  const double plain_variance = has_plain ? spreads.front().variance() : 1;
  for (std::size_t b = has_plain ? 1 : 0; b < blocks.size(); ++b) {
    const double share = std::min(spreads[b].entries() / plain_entries, 1.0);
    maps[b].scale = std::sqrt(share * plain_variance / spreads[b].variance());
    maps[b].shifts = spreads[b].means();
    maps[b].may_lack = spreads[b].rows() < task.rows.size();
  }
  for (std::size_t b = 0; b < blocks.size(); ++b) {
    const auto weight = task.block_weights.find(blocks[b].name);
    if (weight != task.block_weights.end()) maps[b].scale *= weight->second;
  }
  return weighing;
}

SharedTransform load_weighing(Reader& archive) {
  const auto weighing = std::make_shared<Weighing>();
  archive(weighing->maps);
  std::size_t end = 0;
  for (const BlockMap& map : weighing->maps) {
    ByteReader::require(map.first == end && map.width > 0 && map.width <= UINT32_MAX);
    end += map.width;
  }
  ByteReader::require(end > 0);
  return weighing;
}

}  // namespace

extern const TransformKind kWeighingKind{"weighing", Phase::tuned, fit_weighing, load_weighing};

}  // namespace bary
