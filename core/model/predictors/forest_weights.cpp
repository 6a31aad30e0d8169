#include <bary/algebra/eigen.hpp>
#include <bary/algebra/machine.hpp>
#include <bary/data/lazy.hpp>
#include <bary/model/predictors/forest_weights.hpp>
#include <bary/model/serialize.hpp>

namespace bary {
namespace {

class ForestWeights final : public Predictor {
 public:
  ForestWeights(SharedTrees trees, const Rows& rows, RowWeights weights)
      : trees_(std::move(trees)), rows_(rows.owned()), weights_(weights.begin(), weights.end()) {}

  std::string_view kind() const override { return "forest weights"; }
  std::string describe() const override {
    return concat("the weights of ", trees_->describe(), " on ", rows_.size(), " rows");
  }
  void save(Writer& archive) const override {
    trees_->save(archive);
    archive.write(rows_, weights_);
  }

  std::size_t width() const override { return rows_.size(); }
  double cost() const override { return 40.0 * static_cast<double>(trees_->size() * rows_.size()); }
  void evaluate(const Rows& rows, View<double> out) const override {
    const Matrix<std::uint8_t> queries = trees_->binning.apply(rows);
    const Matrix<std::uint8_t>& training = bins_.get([this] { return trees_->binning.apply(rows_); });
    parallel_pieces(out.rows, kTogether, [&](std::size_t first, std::size_t count) {
      weigh(queries.view().slice_columns(first, count), training, out.slice(first, count));
    });
  }

  Rows rows() const override { return rows_; }
  SharedPredictor weights(const Rows& /*training*/, RowWeights /*weights*/) const override {
    return shared_from_this();
  }

 private:
  // The queries that share one pass over the trees, each in a lane of its own.
  static constexpr std::size_t kTogether = 32;
  using Lanes = Eigen::Array<float, kTogether, 1>;

  void weigh(In<std::uint8_t> queries, In<std::uint8_t> training, View<double> out) const {
    const std::size_t n = rows_.size();
    std::vector<Lanes> alpha(n, Lanes::Zero());
    std::vector<std::uint8_t> leaves(n);
    std::vector<std::uint8_t> own(out.rows);
    for (std::size_t t = trees_->size(); t-- > 0;) {
      trees_->find_leaves(t, training, leaves);
      trees_->find_leaves(t, queries, own);
      std::vector<Lanes> steps(trees_->leaves(), Lanes::Zero());
      std::vector<double> masses(trees_->leaves(), trees_->penalty);
      for (std::size_t i = 0; i < n; ++i) {
        steps[leaves[i]] -= alpha[i];
        masses[leaves[i]] += weight_of(weights_, i);
      }
      for (std::size_t q = 0; q < own.size(); ++q) steps[own[q]][q] += 1;
      for (std::size_t leaf = 0; leaf < steps.size(); ++leaf)
        steps[leaf] *= static_cast<float>(trees_->rates[t] / masses[leaf]);
      for (std::size_t i = 0; i < n; ++i)
        alpha[i] += static_cast<float>(weight_of(weights_, i)) * steps[leaves[i]];
    }
    const double mass = mass_of(weights_, n);
    for (std::size_t q = 0; q < out.rows; ++q) {
      for (std::size_t i = 0; i < n; ++i) out(q, i) = alpha[i][q];
      const double remainder = 1 - as_row(out.row(q)).sum();
      for (std::size_t i = 0; i < n; ++i) out(q, i) += remainder * weight_of(weights_, i) / mass;
    }
  }

  SharedTrees trees_;
  Rows rows_;
  std::vector<double> weights_;
  Lazy<Matrix<std::uint8_t>> bins_;
};

SharedPredictor load_forest_weights(Reader& archive) {
  const auto trees = std::make_shared<const Trees>(Trees::load(archive));
  Rows rows;
  std::vector<double> weights;
  archive(rows, weights);
  require_weights(weights, rows.size());
  return forest_weights(trees, rows, weights);
}

}  // namespace

SharedPredictor forest_weights(SharedTrees trees, const Rows& rows, RowWeights weights) {
  return std::make_shared<ForestWeights>(std::move(trees), rows, weights);
}

extern const PredictorKind kForestWeightsKind{"forest weights", load_forest_weights};

}  // namespace bary
