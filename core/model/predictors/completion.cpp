#include <bary/algebra/blas.hpp>
#include <bary/algebra/eigen.hpp>
#include <bary/algebra/machine.hpp>
#include <bary/model/predictors/completion.hpp>
#include <bary/model/serialize.hpp>

namespace bary {
namespace {

constexpr std::size_t kGatheredPartners = 256;  // at a time, which stay in the cache

void gather_partner(std::span<const float> means, const float* variances, float root,
                    float* __restrict gathered, float* __restrict doubts) {
  for (std::size_t f = 0; f < means.size(); ++f) {
    gathered[f] = root * means[f];
    doubts[f] += root * root * variances[f];
  }
}

// By Cholesky's method, in place. At these sizes a blocked one spends more on its blocks than on the
// arithmetic.
Eigen::VectorXd solve_small(Eigen::MatrixXd& system, Eigen::VectorXd values) {
  const Eigen::Index size = values.size();
  for (Eigen::Index j = 0; j < size; ++j) {
    auto column = system.col(j).tail(size - j);
    column.noalias() -= system.bottomLeftCorner(size - j, j) * system.row(j).head(j).transpose();
    column /= std::sqrt(column[0]);
  }
  system.triangularView<Eigen::Lower>().solveInPlace(values);
  system.transpose().triangularView<Eigen::Upper>().solveInPlace(values);
  return values;
}

class CompletionPredictor final : public Predictor {
 public:
  explicit CompletionPredictor(Completion completion) : completion_(std::move(completion)) {}

  std::string_view kind() const override { return "completion"; }
  std::string describe() const override {
    return concat(completion_.centre.size() - 2, " factors and a bias for each of ", columns(), " columns");
  }
  void save(Writer& archive) const override { archive.write(completion_); }

  std::size_t width() const override { return columns() + completion_.constants.size(); }
  void evaluate(const Rows& rows, View<double> out) const override {
    parallel_pieces(out.rows, 64, [&](std::size_t first, std::size_t count) {
      Matrix<float> entries(count, columns());
      multiply(factors_of(rows.slice(first, count)), Op::plain, completion_.columns.means, Op::transposed,
               entries.view());
      auto own = as_matrix(out.slice(first, count));
      own.leftCols(columns()) = completion_.unit * as_matrix(entries).cast<double>();
      own.rightCols(completion_.constants.size()).rowwise() = as_row(completion_.constants);
    });
  }

 private:
  std::size_t columns() const { return completion_.columns.means.rows(); }

  Matrix<float> factors_of(const Rows& rows) const {
    const Matrix<float>& shifts = completion_.shifts;
    Inference inference(completion_.columns, kOneOfRows, completion_.spreads, completion_.noise);
    Matrix<float> factors(rows.size(), completion_.centre.size());
    std::vector<float> variances(factors.columns());
    std::vector<KnownEntry> known;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      auto prior = as_row(factors.row(i));
      prior = as_row(completion_.centre);
      known.clear();
      rows.for_each(i, [&](std::size_t j, double x) {
        if (j < columns()) {
          known.push_back({static_cast<std::uint32_t>(j), static_cast<float>(x / completion_.unit)});
        } else if (j - columns() < shifts.rows()) {
          prior += static_cast<float>(x) * as_row(shifts.row(j - columns()));
        }
      });
      inference.infer(known, factors.row(i), variances);
    }
    return factors;
  }

  Completion completion_;
};

SharedPredictor load_completion(Reader& archive) {
  Completion completion;
  archive(completion);
  return predictor_of(std::move(completion));
}

}  // namespace

Inference::Inference(const Beliefs& partners, std::size_t one, std::span<const float> spreads, double noise)
    : partners_(partners),
      one_(one),
      shrinkage_(to_vector(noise / as_row(spreads).array().cast<double>())),
      noise_(noise),
      gathered_(kGatheredPartners, spreads.size()),
      moments_(spreads.size(), spreads.size()),
      doubts_(spreads.size()),
      piece_(spreads.size(), spreads.size()) {}

void Inference::sum_partners(std::span<const KnownEntry> entries) {
  as_matrix(moments_).setZero();
  as_row(doubts_).setZero();
  for (std::size_t first = 0; first < entries.size(); first += kGatheredPartners) {
    const std::size_t count = std::min(kGatheredPartners, entries.size() - first);
    for (std::size_t k = 0; k < count; ++k) {
      const auto [partner, value, weight] = entries[first + k];
      const float root = std::sqrt(weight);
      gather_partner(partners_.means.row(partner), partners_.variances.row(partner).data(), root,
                     gathered_.row(k).data(), doubts_.data());
      gathered_(k, one_) = root * value - gathered_(k, one_);
    }
    cross_product<float>(gathered_.view().slice(0, count), piece_.view());
    as_matrix(moments_) += as_matrix(piece_).cast<double>();
  }
  mirror(moments_.view());
}

// (Σ E[v vᵀ] + shrinkage) u = Σ target · v + shrinkage · prior, and each variance is the noise over that
// diagonal.
double Inference::infer(std::span<const KnownEntry> entries, std::span<float> means,
                        std::span<float> variances) {
  constexpr double kRounding = 1e-6;  // of moments that were summed in single precision
  sum_partners(entries);
  const auto moments = as_matrix(moments_);
  const Eigen::RowVectorXd doubts = as_row(doubts_).cast<double>();
  const auto one = static_cast<Eigen::Index>(one_);
  Eigen::MatrixXd system = moments;
  system.diagonal() *= 1 + kRounding;
  system.diagonal() += (doubts + as_row(shrinkage_)).transpose();
  system.row(one).setZero();
  system.col(one).setZero();
  system(one, one) = 1;
  Eigen::RowVectorXd spreads = noise_ / system.diagonal().array();
  spreads[one] = 0;
  const Eigen::RowVectorXd pulls =
      moments.row(one) + as_row(shrinkage_).cwiseProduct(as_row(means).cast<double>());
  Eigen::RowVectorXd factors = solve_small(system, pulls.transpose());
  factors[one] = -1;  // the target's place, so that the quadratic form is that of the errors
  const double squares = factors.dot(factors * moments) + doubts.dot(factors.cwiseAbs2()) +
                         spreads.dot(moments.diagonal().transpose() + doubts);
  factors[one] = 1;
  as_row(means) = factors.cast<float>();
  as_row(variances) = spreads.cast<float>();
  return squares;
}

SharedPredictor predictor_of(Completion completion) {
  return std::make_shared<CompletionPredictor>(std::move(completion));
}

extern const PredictorKind kCompletionKind{"completion", load_completion};

}  // namespace bary
