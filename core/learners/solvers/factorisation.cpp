#include <Eigen/QR>

#include <bary/algebra/eigen.hpp>
#include <bary/algebra/machine.hpp>
#include <bary/learners/solvers/factorisation.hpp>
#include <bary/sdk/random.hpp>

namespace bary {
namespace {

using Factors = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

constexpr float kLeastVariance =
    1e-6F;  // in the unit of the entries, which keeps each system well conditioned

// A sparse matrix by its rows or by its columns. An entry has the weight of its row in the table.
struct EntryLists {
  std::vector<std::size_t> starts;
  std::vector<KnownEntry> entries;

  std::size_t size() const { return starts.size() - 1; }
  std::span<const KnownEntry> operator[](std::size_t i) const {
    return {entries.data() + starts[i], starts[i + 1] - starts[i]};
  }

  // Σ weight · value · thin(partner), for each list.
  Factors times(const Factors& thin) const {
    constexpr Eigen::Index kBand = 32;  // columns whose sums stay in registers
    Factors product = Factors::Zero(size(), thin.cols());
    const Eigen::Index rest = thin.cols() % kBand;
    parallel_pieces(size(), 64, [&](std::size_t first, std::size_t count) {
      for (std::size_t i = first; i < first + count; ++i) {
        for (Eigen::Index band = 0; band + kBand <= thin.cols(); band += kBand) {
          Eigen::Matrix<float, 1, kBand> sum = Eigen::Matrix<float, 1, kBand>::Zero();
          for (const auto [partner, value, weight] : (*this)[i])
            sum += weight * value * thin.row(partner).segment<kBand>(band);
          product.row(i).segment<kBand>(band) = sum;
        }
        if (rest == 0) continue;
        for (const auto [partner, value, weight] : (*this)[i])
          product.row(i).tail(rest) += weight * value * thin.row(partner).tail(rest);
      }
    });
    return product;
  }
};

// A row's own lists carry no weight, since copies of a row do not inform each other.
struct BothWays {
  BothWays(const SparseMatrix& matrix, RowWeights weights, double unit)
      : by_row{matrix.starts, std::vector<KnownEntry>(matrix.values.size())},
        by_column{std::vector<std::size_t>(matrix.columns + 1), by_row.entries} {
    for (const std::uint32_t j : matrix.indices) ++by_column.starts[j + 1];
    std::partial_sum(by_column.starts.begin(), by_column.starts.end(), by_column.starts.begin());
    std::vector<std::size_t> next = by_column.starts;
    for (std::uint32_t i = 0; i < matrix.rows(); ++i) {
      for (auto k = matrix.starts[i]; k < matrix.starts[i + 1]; ++k) {
        const auto value = static_cast<float>(matrix.values[k] / unit);
        by_row.entries[k] = {matrix.indices[k], value};
        by_column.entries[next[matrix.indices[k]]++] = {i, value, static_cast<float>(weight_of(weights, i))};
      }
    }
  }

  EntryLists by_row;
  EntryLists by_column;
};

// The root mean square of the entries, or 1 if that is 0.
double unit_of(const SparseMatrix& known, RowWeights weights) {
  double squares = 0;
  double mass = 0;
  for (std::size_t i = 0; i < known.rows(); ++i) {
    const auto own = std::span(known.values).subspan(known.starts[i], known.starts[i + 1] - known.starts[i]);
    squares += weight_of(weights, i) * as_row(own).squaredNorm();
    mass += weight_of(weights, i) * static_cast<double>(own.size());
  }
  if (!std::isfinite(squares)) throw InputError("the targets are so large that they overflow");
  return squares > 0 ? std::sqrt(squares / mass) : 1;
}

class Factoriser {
 public:
  Factoriser(const SparseMatrix& known, const SparseMatrix& further, RowWeights weights, std::size_t rank)
      : unit_(unit_of(known, weights)),
        known_(known, weights, unit_),
        further_(further, weights, 1),
        factors_(std::min(rank, known.columns) + 2),
        weights_(known.rows()),
        counts_(known.columns),
        rows_{{known.rows(), factors_}, {known.rows(), factors_}},
        columns_{{known.columns, factors_}, {known.columns, factors_}},
        shifts_(Factors::Zero(further.columns, factors_)),
        shifted_(Factors::Zero(known.rows(), factors_)),
        centre_(Eigen::RowVectorXf::Zero(factors_)),
        column_priors_(Factors::Zero(known.columns, factors_)),
        row_spreads_(factors_, 1),
        column_spreads_(factors_) {
    for (std::size_t i = 0; i < known.rows(); ++i) weights_[i] = static_cast<float>(weight_of(weights, i));
    for (std::size_t j = 0; j < known.columns; ++j) {
      double count = 0;
      for (const KnownEntry& entry : known_.by_column[j]) count += entry.weight;
      counts_[j] = static_cast<float>(count);
    }
  }

  // The columns start with their means as biases, and with the leading singular vectors of what those leave.
  // These shares of the entries' variance are first guesses.
  void start(std::uint64_t seed) {
    constexpr float kFactorShare = 0.3F;
    constexpr float kColumnShare = 0.2F;
    constexpr float kRowShare = 0.05F;
    constexpr float kPriorEntries = 5;
    constexpr int kRounds = 2;
    const Eigen::Index rank = factors_ - 2;
    auto means = as_matrix(columns_.means);
    means.col(kOneOfColumns).setOnes();
    means.col(kOneOfRows) =
        known_.by_column.times(Factors::Ones(weights_.size(), 1)).array() / (counts_.array() + kPriorEntries);

    // The fourth roots of the counts keep the busiest rows and columns from taking all the directions.
    const Eigen::VectorXf damping = (counts_.array() + 1).rsqrt().sqrt();
    BothWays rest = known_;
    const auto damp = [&](KnownEntry& entry, std::size_t i, std::size_t j) {
      const auto count = static_cast<float>(known_.by_row[i].size());
      entry.value = (entry.value - means(j, kOneOfRows)) * damping[j] / std::sqrt(std::sqrt(count));
    };
    for (std::size_t i = 0, k = 0; k < rest.by_row.entries.size(); ++k) {
      while (k >= rest.by_row.starts[i + 1]) ++i;
      damp(rest.by_row.entries[k], i, rest.by_row.entries[k].partner);
    }
    for (std::size_t j = 0, k = 0; k < rest.by_column.entries.size(); ++k) {
      while (k >= rest.by_column.starts[j + 1]) ++j;
      damp(rest.by_column.entries[k], rest.by_column.entries[k].partner, j);
    }
    Random random(seed);
    const Eigen::Index probes = std::min(rank + 2, counts_.size());
    Factors directions(counts_.size(), probes);
    for (float& x : std::span(directions.data(), directions.size())) x = static_cast<float>(random.normal());
    for (int round = 0; round < kRounds; ++round) {
      const Eigen::HouseholderQR<Eigen::MatrixXf> qr(rest.by_column.times(rest.by_row.times(directions)));
      directions = qr.householderQ() * Eigen::MatrixXf::Identity(counts_.size(), probes);
    }
    directions = (damping.asDiagonal() * directions.leftCols(rank)).eval();
    const float each = kFactorShare / static_cast<float>(rank);
    const Eigen::RowVectorXf squares =
        counts_.transpose() * directions.cwiseAbs2() / (counts_.sum() + kLeastVariance);
    means.rightCols(rank) = directions * (each / (squares.array() + 1e-30F)).sqrt().matrix().asDiagonal();

    std::ranges::fill(column_spreads_, each);
    column_spreads_[kOneOfRows] = kColumnShare;
    row_spreads_[kOneOfColumns] = kRowShare;
    noise_ = 1 - kFactorShare;
  }

  void pass() {
    as_matrix(rows_.means) = shifted_.rowwise() + centre_;
    infer_all(known_.by_row, columns_, kOneOfRows, row_spreads_, rows_);
    fit_row_priors();
    as_matrix(columns_.means) = column_priors_;
    const double squares = infer_all(known_.by_column, rows_, kOneOfColumns, column_spreads_, columns_);
    noise_ = std::max<double>(squares / (counts_.cast<double>().sum() + 1e-300), kLeastNoise);
    fit_column_priors();
  }

  Completion completion() const {
    Matrix<float> shifts(shifts_.rows(), factors_);
    as_matrix(shifts) = shifts_;
    return {columns_, std::move(shifts), {centre_.begin(), centre_.end()}, row_spreads_, noise_, unit_};
  }

 private:
  static constexpr double kLeastNoise = 1e-3;

  // Returns the sum of their expected squared errors.
  double infer_all(const EntryLists& lists, const Beliefs& partners, std::size_t one,
                   std::span<const float> spreads, Beliefs& own) const {
    std::vector<double> squares(lists.size());
    parallel_pieces(lists.size(), 64, [&](std::size_t first, std::size_t count) {
      Inference inference(partners, one, spreads, noise_);
      for (std::size_t i = first; i < first + count; ++i)
        squares[i] = inference.infer(lists[i], own.means.row(i), own.variances.row(i));
    });
    return as_row(squares).sum();
  }

  Eigen::RowVectorXf mean_over_rows(const Factors& values) const {
    return (weights_.cast<double>().transpose().lazyProduct(values.cast<double>()) /
            weights_.cast<double>().sum())
        .cast<float>();
  }
  Factors centred(const Factors& values) const { return values.rowwise() - mean_over_rows(values); }

  // Ridge regression of each factor on the further features, carried on by two steps of conjugate gradients.
  void fit_row_priors() {
    constexpr float kPenalty = 1;  // for features whose rows have a length of about 1
    constexpr int kSteps = 2;
    constexpr float kTiny = 1e-30F;
    const auto means = as_matrix(rows_.means);
    Factors direction = Factors::Zero(shifts_.rows(), factors_);
    Eigen::RowVectorXf last = Eigen::RowVectorXf::Ones(factors_);
    for (int step = 0; step < kSteps; ++step) {
      const Factors descent = further_.by_column.times(centred(means - shifted_)) - kPenalty * shifts_;
      const Eigen::RowVectorXf squares = descent.colwise().squaredNorm();
      direction = descent + direction * squares.cwiseQuotient(last).asDiagonal();
      last = squares.array() + kTiny;
      const Factors change = further_.by_row.times(direction);
      const Eigen::RowVectorXf curvatures = weights_.sum() * mean_over_rows(centred(change).cwiseAbs2()) +
                                            kPenalty * direction.colwise().squaredNorm();
      const Eigen::RowVectorXf lengths = squares.array() / (curvatures.array() + kTiny);
      shifts_ += direction * lengths.asDiagonal();
      shifted_ += change * lengths.asDiagonal();
    }
    centre_ = mean_over_rows(means - shifted_);
    const Eigen::RowVectorXf spreads =
        mean_over_rows(centred(means - shifted_).cwiseAbs2() + as_matrix(rows_.variances)) +
        kPenalty * shifts_.colwise().squaredNorm() / weights_.sum();
    as_row(row_spreads_) = spreads.cwiseMax(kLeastVariance);
  }

  void fit_column_priors() {
    const auto means = as_matrix(columns_.means);
    Eigen::VectorXf fame = counts_.array().log1p();
    fame.array() -= fame.mean();
    const Eigen::RowVectorXf slopes = fame.transpose() * means / (fame.squaredNorm() + 1);
    column_priors_ = (fame * slopes).rowwise() + means.colwise().mean();
    const Eigen::RowVectorXf spreads =
        ((means - column_priors_).cwiseAbs2() + as_matrix(columns_.variances)).colwise().mean();
    as_row(column_spreads_) = spreads.cwiseMax(kLeastVariance);
  }

  double unit_;
  BothWays known_;
  BothWays further_;
  std::size_t factors_;
  Eigen::VectorXf weights_;
  Eigen::VectorXf counts_;  // of the entries in each column, by weight

  Beliefs rows_;
  Beliefs columns_;
  Factors shifts_;
  Factors shifted_;  // further features · shifts
  Eigen::RowVectorXf centre_;
  Factors column_priors_;
  std::vector<float> row_spreads_;
  std::vector<float> column_spreads_;
  double noise_ = 1;
};

}  // namespace

Factorisation factorise(const SparseMatrix& known, const SparseMatrix& further, RowWeights weights,
                        const FactorisationOptions& options, const Monitor& monitor) {
  Factoriser factoriser(known, further, weights, options.rank);
  factoriser.start(options.seed);
  Convergence state{.measure = "noise"};
  for (; state.passes < options.passes && state.converged; ++state.passes) {
    monitor.progress("fitting", state.passes, options.passes);
    factoriser.pass();
    state.converged = state.passes + 1 == options.passes || !options.deadline.has_passed();
  }
  monitor.progress("fitting", 1, 1);
  Completion completion = factoriser.completion();
  state.objective = completion.unit * std::sqrt(completion.noise);
  return {std::move(completion), state};
}

}  // namespace bary
