#include <bary/algebra/eigen.hpp>
#include <bary/algebra/machine.hpp>
#include <bary/model/archive.hpp>
#include <bary/model/predictors/forest.hpp>
#include <bary/model/predictors/forest_weights.hpp>

namespace bary {
namespace {

class ForestPredictor final : public Predictor {
 public:
  explicit ForestPredictor(Forest forest) : forest_(std::move(forest)) {}

  std::string_view kind() const override { return "forest"; }
  std::string describe() const override { return forest_.trees->describe(); }
  void save(Writer& archive) const override {
    forest_.trees->save(archive);
    archive.write(forest_.leaves, forest_.bias, forest_.scales, forest_.has_weights);
  }

  std::size_t width() const override { return forest_.bias.size(); }
  double cost() const override {
    return forest_.trees->cost() + 50.0 * static_cast<double>(forest_.trees->size() * width());
  }
  void evaluate(const Rows& rows, View<double> out) const override {
    const Matrix<std::uint8_t> bins = forest_.trees->binning.apply(rows);
    parallel_pieces(out.rows, 512, [&](std::size_t first, std::size_t count) {
      add_up(bins.view().slice_columns(first, count), out.slice(first, count));
    });
  }

  SharedPredictor weights(const Rows& training, RowWeights weights) const override {
    return forest_.has_weights ? forest_weights(forest_.trees, training, weights) : nullptr;
  }

 private:
  void add_up(In<std::uint8_t> bins, View<double> out) const {
    const Trees& trees = *forest_.trees;
    as_matrix(out).setZero();
    std::vector<std::uint8_t> found(out.rows);
    for (std::size_t t = 0; t < trees.size(); ++t) {
      trees.find_leaves(t, bins, found);
      const In<float> leaves = forest_.leaves.view().slice(t * trees.leaves(), trees.leaves());
      for (std::size_t i = 0; i < out.rows; ++i) {
        for (std::size_t j = 0; j < out.columns; ++j) out(i, j) += leaves(found[i], j);
      }
    }
    as_matrix(out).array().rowwise() *= as_row(forest_.scales).array();
    as_matrix(out).rowwise() += as_row(forest_.bias);
  }

  Forest forest_;
};

SharedPredictor load_forest(Reader& archive) {
  Forest forest{std::make_shared<const Trees>(Trees::load(archive)), {}, {}, {}};
  archive(forest.leaves, forest.bias, forest.scales, forest.has_weights);
  ByteReader::require(forest.leaves.rows() == forest.trees->size() * forest.trees->leaves());
  ByteReader::require(forest.leaves.columns() == forest.bias.size() &&
                      forest.scales.size() == forest.bias.size());
  return predictor_of(std::move(forest));
}

}  // namespace

SharedPredictor predictor_of(Forest forest) { return std::make_shared<ForestPredictor>(std::move(forest)); }

extern const PredictorKind kForestKind{"forest", load_forest};

}  // namespace bary
