#include <bary/algebra/eigen.hpp>
#include <bary/data/lazy.hpp>
#include <bary/model/predictors/ridge_weights.hpp>
#include <bary/model/serialize.hpp>

namespace bary {
namespace {

class RidgeWeights final : public Predictor {
 public:
  RidgeWeights(const Rows& rows, RowWeights weights, RidgeRecipe recipe, std::shared_ptr<const Ridge> solver)
      : rows_(rows.owned()),
        weights_(weights.begin(), weights.end()),
        recipe_(std::move(recipe)),
        given_(std::move(solver)) {}

  std::string_view kind() const override { return "ridge weights"; }
  std::string describe() const override { return concat("a weight for each of ", rows_.size(), " rows"); }
  void save(Writer& archive) const override { archive.write(rows_, weights_, recipe_); }

  std::size_t width() const override { return rows_.size(); }
  void evaluate(const Rows& rows, View<double> out) const override {
    solver(rows.size()).weights(rows, out);
    if (!recipe_.even_remainder || !recipe_.options.intercept) return;
    const Eigen::VectorXd remainders = 1 - as_matrix(out).rowwise().sum().array();
    as_matrix(out).colwise() += remainders / static_cast<double>(width());
  }

  Rows rows() const override { return rows_; }
  SharedPredictor weights(const Rows& /*training*/, RowWeights /*weights*/) const override {
    return shared_from_this();
  }
  SharedPredictor on(const Device& device) const override {
    if (device.is_host() && recipe_.options.device.is_host()) return shared_from_this();
    RidgeRecipe moved = recipe_;
    moved.options.device = device;
    return ridge_weights(rows_, weights_, moved);
  }

 private:
  // The factor of many rows is dear, and may not fit. The iteration has its cost for each query.
  bool iterates(std::size_t queries) const {
    constexpr std::size_t kFewQueries = 64;
    const RidgeOptions& options = recipe_.options;
    const bool is_exact = options.centers == kAllCenters && !has_primal_form(rows_, options.kernel);
    if (!is_exact || rows_.size() <= budget::kFactoredRows) return false;
    const Plan factor{Solver::exact, rows_.size(), options.precision};
    return queries <= kFewQueries || !fits_in_memory(factor, RowSource::of(rows_, {}, 0), options);
  }

  const Ridge& solver(std::size_t queries) const {
    if (given_) return *given_;
    return made_.get([&] {
      RidgeOptions options = recipe_.options;
      if (iterates(queries)) options.method = Method::iterative;
      options.intercept = options.intercept && !recipe_.even_remainder;
      return Ridge(RowSource::of(rows_, {}, options.seed, weights_), options);
    });
  }

  Rows rows_;
  std::vector<double> weights_;
  RidgeRecipe recipe_;
  std::shared_ptr<const Ridge> given_;
  Lazy<Ridge> made_;
};

SharedPredictor load_ridge_weights(Reader& archive) {
  Rows rows;
  std::vector<double> weights;
  RidgeRecipe recipe;
  archive(rows, weights, recipe);
  require_weights(weights, rows.size());
  return ridge_weights(rows, weights, recipe);
}

}  // namespace

SharedPredictor ridge_weights(const Rows& rows, RowWeights weights, const RidgeRecipe& recipe,
                              std::shared_ptr<const Ridge> solver) {
  return std::make_shared<RidgeWeights>(rows, weights, recipe, std::move(solver));
}

extern const PredictorKind kRidgeWeightsKind{"ridge weights", load_ridge_weights};

}  // namespace bary
