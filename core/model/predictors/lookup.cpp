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
      Known known;
      for (std::size_t i = first; i < first + count; ++i) {
        std::ranges::copy(lookup_.bias, out.row(i).begin());
        inner.assign(lookup_.readout ? lookup_.weights.columns : 0, 0);
        add_weights(rows, i, known, lookup_.readout ? inner.data() : out.row(i).data());
        if (lookup_.readout) add_product(*lookup_.readout, inner, out.row(i));
      }
    });
  }

 private:
  using Known = std::vector<std::pair<std::size_t, double>>;  // rows of the weights, and their factors

  // Each step misses the cache. In a loop of its own, the misses of all the features wait together.
  void add_weights(const Rows& rows, std::size_t i, Known& known, double* sums) const {
    const SparseMatrix& weights = lookup_.weights;
    known.clear();
    rows.for_each(i, [&](std::size_t j, double x) {
      if (ranks_.contains(j))
        __builtin_prefetch(&weights.starts[known.emplace_back(ranks_.rank(j), x).first]);
    });
    for (const auto& entry : known) {
      __builtin_prefetch(weights.indices.data() + weights.starts[entry.first]);
      __builtin_prefetch(weights.values.data() + weights.starts[entry.first]);
    }
    for (const auto& [row, x] : known) {
      const std::size_t end = weights.starts[row + 1];
      for (auto k = weights.starts[row]; k < end; ++k) sums[weights.indices[k]] += x * weights.values[k];
    }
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
