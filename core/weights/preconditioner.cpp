#include <atomic>

#include <bary/algebra/machine.hpp>
#include <bary/weights/neighbourhoods.hpp>
#include <bary/weights/preconditioner.hpp>

namespace bary {
namespace {

template <class T>
class Woodbury final : public Preconditioner {
 public:
  Woodbury(const RidgeTask& task, std::span<const std::size_t> order)
      : task_(task), variances_(rows().size()) {
    for (std::size_t k = 0; k < order.size(); ++k) {
      if (k / kSize % team().size == team().rank) own_.push_back(order[k]);
    }
    inverses_.resize((own_.size() + kSize - 1) / kSize);
  }

  // False if the kernel is not positive semi-definite.
  bool factor(const Basis& landmarks, double ridge) {
    const DeviceBlocks<T> blocks(landmarks, device());
    const Buffer<T> whitener = shared_whitener(landmarks, ridge);
    if (whitener.empty()) return false;
    features_ = Buffer<T>(backend(), landmarks.size(), own_.size());
    std::atomic<bool> is_definite = true;
    for_each_block([&](std::size_t block) {
      task_.monitor.stop_if_cancelled();
      if (!factor_block(block, blocks, whitener, ridge)) is_definite = false;
    });
    double failures = is_definite ? 0 : 1;
    team().sum({&failures, 1});
    team().sum(variances_);
    return failures == 0 && factor_core();
  }

  Matrix<double> solve(const Matrix<double>& given) const override {
    const Buffer<T> v(backend(), pick_columns(given.view(), own_).view());
    through_blocks(v.view(), Op::plain);
    const Buffer<T> w(backend(), given.rows(), features_.view().rows);
    backend().multiply(v, Op::plain, features_, Op::transposed, w.view(), 1, 0);
    sum_over_team(w.view());
    bary::solve(backend(), core_, w.view());
    backend().multiply(w, Op::plain, features_, Op::plain, v.view(), -1, 1);
    through_blocks(v.view(), Op::transposed);

    const Matrix<T> found = v.download();
    Matrix<double> result(given.rows(), given.columns());
    for (std::size_t k = 0; k < result.rows(); ++k) {
      for (std::size_t i = 0; i < own_.size(); ++i) result(k, own_[i]) = found(k, i);
    }
    team().sum(result.span());
    return result;
  }

  const std::vector<double>& variances() const override { return variances_; }

 private:
  const Rows& rows() const { return task_.basis.centres; }
  const Team& team() const { return task_.source.team; }
  const Device& device() const { return task_.options.device; }
  const Backend<T>& backend() const { return device().template backend<T>(); }

  template <class Work>
  void for_each_block(Work work) const {
    if (device().is_host()) return parallel_for(inverses_.size(), work);
    for (std::size_t block = 0; block < inverses_.size(); ++block) work(block);
  }

  void sum_over_team(View<T> matrix) const {
    if (team().size == 1) return;
    change_on_host(device(), matrix, [&](View<T> own) {
      Matrix<double> sums(own);
      team().sum(sums.span());
      assign(own, sums.view());
    });
  }

  // The leader's T⁻¹. A jitter only leaves more of the kernel to the blocks.
  Buffer<T> shared_whitener(const Basis& landmarks, double ridge) const {
    const std::size_t rank = landmarks.size();
    Buffer<T> upper(backend(), rank, rank);
    bool is_definite = true;
    if (team().leads()) {
      const double damped = ridge * static_cast<double>(rank) / task_.source.mass / 8;
      constexpr std::array kJitters{10 * kCentreJitter<T>, 300 * kCentreJitter<T>, 1e-2};
      const auto fill = [&] { DeviceBlocks<T>(landmarks, device()).gram(upper.view()); };
      is_definite = factor_with_jitter(upper.view(), damped, kJitters, fill, device()).has_value();
      if (is_definite) backend().invert_triangle(upper.view());
    }
    if (!team().agree(is_definite)) return {};
    change_on_host(device(), upper.view(), [](View<T> own) {
      as_matrix(own).template triangularView<Eigen::StrictlyLower>().setZero();
    });
    sum_over_team(upper.view());
    return upper;
  }

  // Its U⁻¹, its columns of Gᵀ, and its variances.
  bool factor_block(std::size_t block, const DeviceBlocks<T>& landmarks, In<T> whitener, double ridge) {
    const auto members = std::span(own_).subspan(block * kSize, std::min(kSize, own_.size() - block * kSize));
    const Basis own{task_.basis.kernel, rows().select(members)};
    const Buffer<T> kernel(backend(), own.size(), landmarks.size());
    landmarks.fill(own.centres, 0, kernel.view());
    const View<T> features = features_.view().slice_columns(block * kSize, kSize);
    for (std::size_t first = 0; first < features.rows; first += kStrip) {
      const In<T> above = whitener.slice(0, first + kStrip).slice_columns(first, kStrip);
      backend().multiply(above, Op::transposed, kernel.view().slice_columns(0, above.rows), Op::transposed,
                         features.slice(first, kStrip), 1, 0);
    }

    const Buffer<T>& inverse = inverses_[block] = Buffer<T>(backend(), own.size(), own.size());
    std::vector<double> weights;
    for (const std::size_t i : members) weights.push_back(weight_of(task_.source.weights, i));
    const auto fill = [&] {
      DeviceBlocks<T>(own, device()).gram(inverse.view());
      const double noise =
          kRounding * static_cast<double>(rows().size()) * mean_diagonal(inverse.view(), device());
      backend().cross_product(features, inverse.view(), -1, 1);
      add_ridge(inverse.view(), std::max(ridge, noise), device(), weights);
    };
    constexpr std::array kJitters{0.0, 1e-2, 1.0};
    if (!factor_with_jitter(inverse.view(), 0, kJitters, fill, device())) return false;
    backend().invert_triangle(inverse.view());
    backend().multiply_triangle(features, inverse, Op::plain);
    change_on_host(device(), inverse.view(), [&](View<T> upper) {
      for (std::size_t k = 0; k < upper.rows; ++k) {
        std::fill_n(upper.row(k).data(), k, 0);
        variances_[members[k]] = 1 / as_row(upper.row(k)).template cast<double>().squaredNorm();
      }
    });
    return true;
  }

  // Of I + GᵀG, of which strips of rows make the upper triangle alone.
  bool factor_core() {
    const In<T> all = features_;
    core_ = Buffer<T>(backend(), all.rows, all.rows);
    for (std::size_t first = 0; first < all.rows && all.columns > 0; first += kStrip) {
      backend().multiply(all.slice(first, kStrip), Op::plain, all.slice(first, all.rows), Op::transposed,
                         core_.view().slice(first, kStrip).slice_columns(first, all.rows), 1, 0);
    }
    sum_over_team(core_.view());
    add_ridge(core_.view(), 1, device());
    double failures = backend().cholesky(core_.view()) ? 0 : 1;
    team().sum({&failures, 1});
    return failures == 0;
  }

  // v ← v · op(U⁻¹)
  void through_blocks(View<T> v, Op op) const {
    for_each_block([&](std::size_t block) {
      const View<T> own = v.slice_columns(block * kSize, kSize);
      const Buffer<T> image(backend(), own.rows, own.columns);
      backend().multiply(own, Op::plain, inverses_[block], op, image.view(), 1, 0);
      backend().copy(image, own);
    });
  }

  static constexpr std::size_t kSize = budget::kNeighbourhoodRows;
  static constexpr std::size_t kStrip = 256;
  // Woodbury's difference is of numbers as large as K's trace over D, so D must not be below their rounding.
  static constexpr double kRounding = 4 * std::numeric_limits<T>::epsilon();

  const RidgeTask& task_;
  std::vector<std::size_t> own_;     // this process's rows, block after block
  std::vector<Buffer<T>> inverses_;  // U⁻¹ of each block
  Buffer<T> features_;               // Gᵀ, in those columns
  Buffer<T> core_;                   // the factor of I + GᵀG
  std::vector<double> variances_;
};

// Of wide rows, means leave out what no other row shares, and save a third of the steps. Of narrow ones, rows
// from all over the order do better.
Rows landmarks_among(const RidgeTask& task, std::span<const std::size_t> order, std::size_t rank) {
  constexpr std::size_t kNarrow = 32;
  const Rows& rows = task.basis.centres;
  if (rows.width() > kNarrow && !rows.sparse() && task.basis.kernel.family != Family::precomputed) {
    Matrix<double> means = local_means(rows, order, budget::kNeighbourhoodRows, rank);
    task.source.team.share(means.span());
    return means;
  }
  std::vector<std::size_t> chosen(std::min(rank, order.size()));
  for (std::size_t k = 0; k < chosen.size(); ++k) chosen[k] = order[k * order.size() / chosen.size()];
  return rows.select(chosen);
}

template <class T>
std::unique_ptr<Preconditioner> woodbury(const RidgeTask& task, std::span<const std::size_t> order,
                                         std::size_t rank, double ridge) {
  auto result = std::make_unique<Woodbury<T>>(task, order);
  if (!result->factor({task.basis.kernel, landmarks_among(task, order, rank)}, ridge)) return nullptr;
  return result;
}

}  // namespace

std::unique_ptr<Preconditioner> preconditioner_for(const RidgeTask& task, std::span<const std::size_t> order,
                                                   std::size_t rank, double ridge) {
  const auto make = task.plan.precision == Precision::single ? woodbury<float> : woodbury<double>;
  return make(task, order, rank, ridge);
}

}  // namespace bary
