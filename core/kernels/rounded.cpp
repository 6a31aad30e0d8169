#include <cmath>
#include <vector>

#include <bary/algebra/bfloat.hpp>
#include <bary/algebra/eigen.hpp>
#include <bary/kernels/rounded.hpp>

namespace bary {
namespace {

class BfloatCentres final : public RoundedCentres {
 public:
  BfloatCentres(bool for_distance, std::size_t count, std::size_t width)
      : for_distance_(for_distance), centres_(count, width) {}

  Codes round(In<float> rows, std::span<float> norms) const override {
    Codes codes(rows.rows, rows.columns);
    std::vector<double> rounded(rows.columns);
    for (std::size_t i = 0; i < rows.rows; ++i) {
      std::ranges::transform(rows.row(i), codes.row(i).begin(), to_bfloat);
      std::ranges::transform(codes.row(i), rounded.begin(), to_float);
      if (for_distance_) norms[i] += static_cast<float>(as_row(rounded).squaredNorm());
    }
    return codes;
  }

  // ‖x − c‖² = ‖x‖² + ‖c‖² + ⟨x, −2c⟩
  void put(std::size_t first, const Codes& centres) override {
    const float factor = for_distance_ ? -2 : 1;
    std::ranges::transform(centres.span(), centres_.row(first).data(),
                           [factor](Bfloat x) { return to_bfloat(factor * to_float(x)); });
  }

  void fill(const Codes& rows, const simd::Support& /*support*/, std::size_t first,
            View<float> out) const override {
    bfloat_product()(rows, centres_.view().slice(first, out.columns), out);
  }

 private:
  bool for_distance_;
  Codes centres_;
};

// |x − c| = x + c − 2 min(x, c). Each run of features has a step that lets the sum over it fit in 16 bits.
// What a row lies beyond the centres' bounds, it is further from all of them.
class IntegerCentres final : public RoundedCentres {
 public:
  IntegerCentres(std::size_t count, In<float> bounds)
      : bounds_(bounds),
        panels_((count + simd::kIntegerPanel - 1) / simd::kIntegerPanel,
                bounds.columns * simd::kIntegerPanel) {
    constexpr float kMostSteps = 65535 - simd::kRun;  // which leaves room for rounding up
    for (std::size_t first = 0; first < bounds.columns; first += simd::kRun) {
      const In<float> run = bounds.slice_columns(first, simd::kRun);
      steps_.push_back(std::max((as_row(run.row(1)) - as_row(run.row(0))).sum() / kMostSteps, 1e-30F));
    }
  }

  // Each code is there twice, since a processor copies 32 bits to all lanes as it loads them.
  Codes round(In<float> rows, std::span<float> norms) const override {
    Codes codes(rows.rows, 2 * rows.columns);
    for (std::size_t i = 0; i < rows.rows; ++i) {
      double norm = 0;
      for (std::size_t first = 0; first < rows.columns; first += simd::kRun)
        norm += round_run(rows.row(i), first, codes.row(i).data());
      norms[i] += static_cast<float>(norm);
    }
    return codes;
  }

  void put(std::size_t first, const Codes& centres) override {
    using simd::kIntegerPanel;
    for (std::size_t c = 0; c < centres.rows(); ++c) {
      std::uint16_t* const place = &panels_(first / kIntegerPanel + c / kIntegerPanel, c % kIntegerPanel);
      for (std::size_t j = 0; j < bounds_.columns(); ++j) place[j * kIntegerPanel] = centres(c, 2 * j);
    }
  }

  void fill(const Codes& rows, const simd::Support& support, std::size_t first,
            View<float> out) const override {
    simd::integer_minima(rows, support, panels_.view().slice(first / simd::kIntegerPanel, panels_.rows()),
                         steps_, out);
  }

 private:
  // Returns its share of the norm.
  double round_run(std::span<const float> row, std::size_t first, std::uint16_t* codes) const {
    const float step = steps_[first / simd::kRun];
    const float inverse = 1 / step;
    float beyond = 0;
    int steps = 0;
    for (std::size_t j = first; j < std::min(first + simd::kRun, row.size()); ++j) {
      const float within = std::min(bounds_(1, j), std::max(bounds_(0, j), row[j]));
      // NOLINTNEXTLINE(bugprone-incorrect-roundings): it is never negative
      const auto code = static_cast<std::uint16_t>((within - bounds_(0, j)) * inverse + 0.5F);
      codes[2 * j] = code;
      codes[2 * j + 1] = code;
      beyond += std::abs(row[j] - within);
      steps += code;
    }
    return beyond + static_cast<double>(step) * steps;
  }

  Matrix<float> bounds_;
  std::vector<float> steps_;  // of each run
  Codes panels_;
};

}  // namespace

std::unique_ptr<RoundedCentres> centres_in_bfloat(const Kernel& kernel, std::size_t count,
                                                  std::size_t width) {
  if (bfloat_product() == nullptr) return nullptr;
  return std::make_unique<BfloatCentres>(kernel.is_distance(), count, width);
}

std::unique_ptr<RoundedCentres> centres_in_integers(std::size_t count, In<float> bounds) {
  if (!std::isfinite((as_row(bounds.row(1)) - as_row(bounds.row(0))).sum())) return nullptr;
  return std::make_unique<IntegerCentres>(count, bounds);
}

}  // namespace bary
