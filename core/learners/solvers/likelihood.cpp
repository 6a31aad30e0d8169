#include <numeric>

#include <bary/algebra/eigen.hpp>
#include <bary/algebra/machine.hpp>
#include <bary/learners/solvers/likelihood.hpp>
#include <bary/learners/solvers/oracle.hpp>
#include <bary/sdk/marginals.hpp>

namespace bary {
namespace {

// Σᵢ term(i, extras), where a term may add to the extras. The threads do not change the order of the sums.
template <class Term>
double sum_over(std::size_t count, std::span<double> extras, Term term) {
  const std::size_t slices = std::clamp<std::size_t>((std::size_t{1} << 22) / (extras.size() + 1), 2, 32);
  Matrix<double> sums(slices, extras.size() + 1);
  parallel_for(slices, [&](std::size_t s) {
    double sum = 0;
    for (std::size_t i = s * count / slices; i < (s + 1) * count / slices; ++i)
      sum += term(i, sums.row(s).subspan(1));
    sums(s, 0) = sum;
  });
  as_row(extras) += as_matrix(sums).rightCols(extras.size()).colwise().sum();
  return as_matrix(sums).col(0).sum();
}

double true_score(const SparseMatrix& truths, In<float> blocks) {
  double sum = 0;
  for (std::size_t i = 0; i < blocks.rows; ++i) {
    for (auto k = truths.starts[i]; k < truths.starts[i + 1]; ++k)
      sum += truths.values[k] * blocks(i, truths.indices[k]);
  }
  return sum;
}

class Indicators : public Likelihood {
 public:
  Indicators(const Layout& layout, const Observed& targets, RowWeights weights)
      : group_(layout.group), masses_(targets.rows(), layout.width / layout.group) {
    true_blocks.columns = layout.width;
    row_weights.assign(weights.begin(), weights.end());
    for (std::size_t i = 0; i < masses_.rows(); ++i) {
      const double weight = weight_of(weights, i);
      if (group_ == 1 && !layout.gaps) std::ranges::fill(masses_.row(i), weight);
      for (auto k = targets.starts[i]; k < targets.starts[i + 1] && targets.indices[k] < layout.width; ++k) {
        const double value = weight * targets.values[k];
        float& mass = masses_(i, targets.indices[k] / group_);
        mass = static_cast<float>(group_ == 1 ? weight : mass + value);
        if (value != 0) true_blocks.add(targets.indices[k], value);
      }
      true_blocks.end_row();
    }
  }

  double evaluate(View<float> blocks, std::span<float> /*shared*/) const override {
    const double truth = true_score(true_blocks, blocks);
    const auto log_partition = [&](std::size_t i, std::span<double> /*extras*/) {
      double sum = 0;
      for (std::size_t g = 0; g < masses_.columns(); ++g)
        sum += normalise(blocks.row(i).subspan(g * group_, group_), masses_(i, g));
      return sum;
    };
    return sum_over(blocks.rows, {}, log_partition) - truth;
  }

 private:
  // A bit's rival has the score 0. Shares that are below any rounding are kept from being subnormal.
  static double normalise(std::span<float> scores, float mass) {
    const auto share = [](float exponent) { return std::exp(std::max(exponent, -40.0F)); };
    if (mass == 0) {
      std::fill(scores.begin(), scores.end(), 0);
      return 0;
    }
    const bool bit = scores.size() == 1;
    const float top = bit ? std::max(scores[0], 0.0F) : *std::max_element(scores.begin(), scores.end());
    double sum = bit ? share(-top) : 0;
    for (float& score : scores) sum += score = share(score - top);
    for (float& score : scores) score *= static_cast<float>(mass / sum);
    return mass * (top + std::log(sum));
  }

  std::size_t group_;
  Matrix<float> masses_;  // of each group in each row: its weight, or 0 where it is not observed
};

class Field : public Likelihood {
 public:
  Field(const Space& space, const Parts& examples) : space_(space), examples_(examples) {
    const Widths widths = sdk::score_widths(space).value_or(Widths());
    true_blocks.columns = widths.block;
    true_shared.resize(widths.shared);
    row_weights = examples.row_weights();
    for (std::size_t i = 0; i < examples.outputs.size(); ++i) {
      auto terms = combined(terms_of(space, examples, i, examples.outputs[i]));
      for (Term& term : terms) term.value *= weight_of(examples.weights, i);
      auto term = terms.begin();
      for (std::size_t row = examples.starts[i]; row < examples.starts[i + 1]; ++row) {
        for (; term != terms.end() && term->part == row; ++term) true_blocks.add(term->column, term->value);
        true_blocks.end_row();
      }
      for (; term != terms.end(); ++term) true_shared[term->column] += term->value;
    }
  }

  double evaluate(View<float> blocks, std::span<float> shared) const override {
    const std::vector<double> ties(shared.begin(), shared.end());
    const double truth =
        std::inner_product(ties.begin(), ties.end(), true_shared.begin(), true_score(true_blocks, blocks));
    const auto log_partition = [&](std::size_t i, std::span<double> totals) {
      if (examples_.count(i) == 0) return 0.0;
      const View<float> own = blocks.slice(examples_.starts[i], examples_.count(i));
      const Matrix<double> scores(own);
      Matrix<double> means(own.rows, own.columns);
      std::vector<double> counts(ties.size());
      const CellsView input = examples_.inputs.empty() ? CellsView() : examples_.inputs[i];
      const double value = sdk::expect(space_, input, scores.span(), ties, {means.span(), counts});
      const double weight = weight_of(examples_.weights, i);
      for (double& mean : means.span())
        mean = std::abs(mean) < 1e-15 ? 0 : weight * mean;  // no subnormal floats
      assign(own, means.view());
      as_row(totals) += weight * as_row(counts);
      return weight * value;
    };
    std::vector<double> totals(ties.size());
    const double sum = sum_over(examples_.outputs.size(), totals, log_partition);
    std::copy(totals.begin(), totals.end(), shared.begin());
    return sum - truth;
  }

 private:
  const Space& space_;
  const Parts& examples_;
};

}  // namespace

std::unique_ptr<Likelihood> Likelihood::of_indicators(const Layout& layout, const Observed& targets,
                                                      RowWeights weights) {
  return std::make_unique<Indicators>(layout, targets, weights);
}

std::unique_ptr<Likelihood> Likelihood::of_field(const Space& space, const Parts& examples) {
  return std::make_unique<Field>(space, examples);
}

}  // namespace bary
