#include <bary/algebra/machine.hpp>
#include <bary/data/ranks.hpp>
#include <bary/model/predictors/lookup.hpp>
#include <bary/model/serialize.hpp>

namespace bary {
namespace {

class LookupPredictor final : public Predictor {
 public:
  explicit LookupPredictor(Lookup lookup) : lookup_(std::move(lookup)), ranks_(lookup_.features) {}

  std::string_view kind() const override { return "lookup"; }
  std::string describe() const override {
    return concat("a linear function of ", lookup_.features.size(), " sparse features");
  }
  void save(Writer& archive) const override { archive.write(lookup_); }

  std::size_t width() const override { return lookup_.bias.size(); }
  void evaluate(const Rows& rows, View<double> out) const override {
    parallel_pieces(out.rows, 512, [&](std::size_t first, std::size_t count) {
      std::vector<double> inner;
      std::vector<Known> known;
      for (std::size_t i = first, k = 0; i < first + count; ++i) {
        if ((i - first) % kBatch == 0) {
          find(rows, i, std::min(i + kBatch, first + count), known);
          k = 0;
        }
        std::ranges::copy(lookup_.bias, out.row(i).begin());
        inner.assign(lookup_.readout ? lookup_.weights.columns : 0, 0);
        for (; k < known.size() && known[k].row == i; ++k)
          add_weights(known[k], lookup_.readout ? inner.data() : out.row(i).data());
        if (lookup_.readout) add_product(*lookup_.readout, inner, out.row(i));
      }
    });
  }

 private:
  static constexpr std::size_t kBatch = 16;  // rows
  struct Known {
    std::size_t row;
    std::size_t rank;  // of the feature
    double value;
  };

  // Each step misses the cache. In a loop of its own, the misses of all the features wait together.
  void find(const Rows& rows, std::size_t first, std::size_t end, std::vector<Known>& known) const {
    const SparseMatrix& weights = lookup_.weights;
    known.clear();
    for (std::size_t i = first; i < end; ++i) {
      rows.for_each(i, [&](std::size_t j, double x) {
        ranks_.prefetch(j);
        known.push_back({i, j, x});
      });
    }
    std::erase_if(known, [&](const Known& entry) { return !ranks_.contains(entry.rank); });
    for (Known& entry : known) {
      entry.rank = ranks_.rank(entry.rank);
      __builtin_prefetch(&weights.starts[entry.rank]);
    }
    for (const Known& entry : known) {
      __builtin_prefetch(weights.indices.data() + weights.starts[entry.rank]);
      __builtin_prefetch(weights.values.data() + weights.starts[entry.rank]);
    }
  }

  void add_weights(Known entry, double* __restrict sums) const {
    const SparseMatrix& weights = lookup_.weights;
    for (auto k = weights.starts[entry.rank], end = weights.starts[entry.rank + 1]; k < end; ++k)
      sums[weights.indices[k]] += entry.value * weights.values[k];
  }

  Lookup lookup_;
  Ranks ranks_;
};

SharedPredictor load_lookup(Reader& archive) {
  Lookup lookup{{}, SparseMatrix(), {}};
  archive(lookup);
  return predictor_of(std::move(lookup));
}

}  // namespace

SharedPredictor predictor_of(Lookup lookup) { return std::make_shared<LookupPredictor>(std::move(lookup)); }

extern const PredictorKind kLookupKind{"lookup", load_lookup};

}  // namespace bary
