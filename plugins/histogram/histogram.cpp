// Histograms. An output is one mass for each target column, and they sum to 1.
#include <functional>
#include <memory>

#include "barycentre.hpp"
#include "chart.hpp"
#include "kde.hpp"
#include "maps.hpp"
#include "moments.hpp"
#include "options.hpp"
#include "quantiles.hpp"
#include "transport.hpp"

namespace bary::histogram {
namespace {

double hellinger(Masses z, Masses y) { return sdk::squared_distance(roots_of(z), roots_of(y)); }

// Of the prediction from the truth. It would be infinite wherever the prediction alone is empty.
double kullback_leibler(Masses z, Masses y) {
  constexpr double kFloor = 1e-10;
  double sum = 0;
  for (std::size_t j = 0; j < y.size(); ++j) {
    if (y[j] > 0) sum += y[j] * std::log(y[j] / std::max(z[j], std::min(kFloor, y[j])));
  }
  return sum;
}

double total_variation(Masses z, Masses y) {
  return std::transform_reduce(z.begin(), z.end(), y.begin(), 0.0, std::plus(),
                               [](double a, double b) { return std::abs(a - b) / 2; });
}

class Histogram {
 public:
  static constexpr sdk::About about{.name = "histogram",
                                    .summary = "distributions over bins: shares, counts, small pictures",
                                    .state_version = 2};
  static constexpr auto options = kOptions;

  explicit Histogram(const sdk::Settings& settings)
      : host_(settings.host()), options_(settings), ground_(options_.ground.value_or(Ground::line(1))) {}

  void observe(CellsView target) {
    if (moments_.bins() == 0 && !options_.ground)
      ground_ = Ground::line(std::max<std::size_t>(target.size(), 1));
    moments_.add(ArrayView(read(target)).span());
    if (noted_ || std::abs(sdk::absolute_sum(target.numbers().span()) - 1) < 0.01) return;
    noted_ = true;
    host_.note("the targets are read as counts: each row is divided by its sum");
  }
  void save(ByteWriter& state) const { moments_.save(state); }
  void merge(ByteReader& state) {
    moments_.merge(state);
    if (moments_.bins() == 0) return;
    if (!options_.ground) ground_ = Ground::line(moments_.bins());
    ByteReader::require(moments_.bins() == ground_.bins());
  }
  void freeze() {
    if (moments_.bins() == 0) throw InputError("there are no targets to learn from");
    bandwidth_ = options_.bandwidth.value_or(moments_.spread());
    embedding_ = make_embedding();
    if (options_.uses_sinkhorn()) gibbs_ = make_gibbs();
  }

  Array read(CellsView target) const {
    const char* const source = !options_.ground      ? ""
                               : ground_.is_matrix() ? " for this cost matrix"
                                                     : " on this grid";
    target.expect(ground_.bins(), concat("a histogram", source));
    sdk::Point y(ground_.bins());
    for (std::size_t j = 0; j < y.size(); ++j) {
      y[j] = target.number(j);
      if (y[j] >= 0) continue;
      throw InputError(concat("bin ", j + 1, " of the histogram holds ", target.text(j),
                              ", and a mass cannot be negative; for signed numbers, use the space vector"));
    }
    const double largest = *std::max_element(y.begin(), y.end());
    if (largest == 0) throw InputError("the histogram is all zeros, and cannot sum to 1; remove the row");
    for (double& mass : y) mass = std::ldexp(mass, -std::ilogb(largest));  // so that the sum cannot overflow
    const double sum = sdk::absolute_sum(y);
    for (double& mass : y) mass /= sum;
    return y;
  }
  static Cells write(ArrayView output) { return Cells(output); }

  double loss(ArrayView prediction, ArrayView truth) const {
    const Masses z = prediction.span();
    const Masses y = truth.span();
    switch (options_.loss) {
      case Loss::hellinger:
        return hellinger(z, y);
      case Loss::wasserstein:
        return exact_cost(z, y);
      case Loss::fisher:
        return std::pow(sdk::angle_between(roots_of(z), roots_of(y)), 2);
      case Loss::kde:
        return kde_loss(z, y, bandwidth_);
      default:
        return SinkhornSum(*gibbs_, {{{y.begin(), y.end()}, 1}}, host_).value(z);
    }
  }

  using Decoder = std::function<Decoded(std::span<const double> weights)>;
  bool decodes_weights() const {
    if (options_.loss == Loss::wasserstein) return ground_.is_line() && !options_.quantiles;
    return options_.loss != Loss::hellinger;
  }
  Decoder bind(std::span<const ArrayView> outputs) const {
    const std::size_t steps = options_.iterations.value_or(sdk::DescentOptions().steps);
    switch (options_.loss) {
      case Loss::wasserstein:
        return [line = LineBarycentre(outputs)](auto weights) { return line.decode(weights); };
      case Loss::fisher:
        return bind_fisher(outputs, steps);
      case Loss::kde:
        return [steps, kde = KdeBarycentre(outputs, bandwidth_, options_.starts)](auto weights) {
          return kde.decode(weights, steps);
        };
      default:
        const SinkhornBarycentre::Options limits{options_.terms, options_.iterations, options_.verify};
        return
            [sinkhorn = std::make_shared<SinkhornBarycentre>(*gibbs_, *embedding_, outputs, limits, host_)](
                auto weights) { return sinkhorn->decode(weights); };
    }
  }
  static Decoded decode(const Decoder& decoder, std::span<const double> weights) { return decoder(weights); }

  std::optional<Layout> layout() const {
    return Layout{.width = embedding_ ? embedding_->width() : 0, .exact = options_.loss == Loss::hellinger};
  }
  double embed(ArrayView y, std::span<double> phi) const { return embedding_->embed(y.span(), phi); }
  Decoded decode(const Folded& folded) const {
    Decoded result = embedding_->decode(folded);
    if (options_.loss != Loss::hellinger) result.verdict = Verdict::heuristic;
    return result;
  }

  static std::size_t counters() { return 5; }
  void count(ArrayView z, ArrayView y, std::span<double> totals) const {
    totals[0] += 1;
    totals[1] += exact_cost(z.span(), y.span());
    totals[2] += hellinger(z.span(), y.span());
    totals[3] += kullback_leibler(z.span(), y.span());
    totals[4] += total_variation(z.span(), y.span());
  }
  static Metrics finish(std::span<const double> totals) {
    return {{"transport_cost", totals[1] / totals[0]},
            {"hellinger", totals[2] / totals[0]},
            {"kl", totals[3] / totals[0]},
            {"total_variation", totals[4] / totals[0]}};
  }

  Drawing draw(ArrayView output) const { return chart(ground_, output.span()); }

  // A third of the bins are empty.
  Sample sample(Random& random) const {
    sdk::Point y(options_.ground ? ground_.bins() : 6);
    for (double& mass : y) mass = std::max(random.uniform(-0.5, 1), 0.0);
    y[random.below(y.size())] += 1;
    sdk::scale_by(y, 1 / sdk::absolute_sum(y));
    return {.target = Cells(Array(y))};
  }

  Traits traits() const {
    return {.decode_cost = decode_cost(), .headline = "misplaces {total_variation%} of the mass on average"};
  }

 private:
  double decode_cost() const {
    const auto bins = static_cast<double>(ground_.bins());
    double arcs = 0;  // also the cost of one product with the kernel
    for (const Axis& axis : ground_.axes()) arcs += bins * static_cast<double>(axis.size);
    switch (options_.loss) {
      case Loss::hellinger:
        return 20 * bins;
      case Loss::wasserstein:  // off a line, judging a decode takes a network simplex, which costs far more
        return ground_.is_line() ? 20 * static_cast<double>(options_.quantiles.value_or(0)) + 20 * bins
                                 : 20 * arcs * std::sqrt(bins);
      case Loss::fisher:
      case Loss::kde:
        return 10 * static_cast<double>(1 + options_.starts) * (30 + 4 * bins);
      default:
        return 1000 * (arcs + 10 * bins);
    }
  }

  double exact_cost(Masses z, Masses y) const {
    const auto solve = [&] { return transport_cost(ground_, z, y); };
    return ground_.is_line() ? solve() : costs_.recall({z, y}, solve);
  }

  std::unique_ptr<Embedding> make_embedding() const {
    const std::size_t bins = ground_.bins();
    if (options_.loss == Loss::hellinger || options_.loss == Loss::fisher)
      return std::make_unique<Roots>(bins);
    if (options_.loss == Loss::kde) return std::make_unique<PlainMasses>(bins, bandwidth_);
    if (!ground_.is_line()) return std::make_unique<TransportMaps>(ground_, moments_.mean());
    return std::make_unique<Quantiles>(
        bins, options_.quantiles.value_or(std::clamp<std::size_t>(4 * bins, 128, 1024)));
  }

  std::unique_ptr<Gibbs> make_gibbs() const {
    constexpr std::size_t kLongestAxis = 4096;
    for (const Axis& axis : ground_.axes()) {
      if (axis.size <= kLongestAxis) continue;
      throw InputError(concat("the Sinkhorn losses take up to ", kLongestAxis, " bins in a row, not ",
                              axis.size, "; set grid, or loss=wasserstein"));
    }
    const Entropy entropy{options_.epsilon.value_or(ground_.fine_cost()), options_.loss == Loss::sinkhorn};
    return std::make_unique<Gibbs>(ground_, entropy);
  }

  Decoder bind_fisher(std::span<const ArrayView> outputs, std::size_t steps) const {
    std::vector<sdk::Point> roots;
    for (const ArrayView y : outputs) roots.push_back(roots_of(y.span()));
    return
        [steps, sphere = sdk::SphericalBarycentre(roots, {.orthant = true}, options_.starts)](auto weights) {
          sdk::Descended best = sphere.solve(weights, steps);
          return Decoded{squares_of(std::move(best.point)), best.value, best.verdict};
        };
  }

  sdk::Host host_;
  Options options_;
  Ground ground_;
  Moments moments_;
  bool noted_ = false;  // that rows are counts
  double bandwidth_ = 1;
  Memo<double> costs_{1 << 14};
  std::unique_ptr<Embedding> embedding_;
  std::unique_ptr<Gibbs> gibbs_;  // under the Sinkhorn losses
};

}  // namespace
}  // namespace bary::histogram

BARY_EXPORT_SPACE(bary::histogram::Histogram)
