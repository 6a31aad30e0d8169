// Real vectors. An output is one number for each target column, or NaN where a target leaves it out; or
// several, under the quantile loss. Every loss is a sum over the columns that both outputs have. That holds
// for the cosine too: its outputs have length 1, where 1 − cos = ‖z − y‖² / 2.
#include <algorithm>
#include <cmath>
#include <numeric>

#include <bary/sdk/missing.hpp>
#include <bary/sdk/spherical.hpp>
#include <bary/space.hpp>

#include "constraint.hpp"
#include "fisher.hpp"
#include "metrics.hpp"
#include "robust.hpp"
#include "summary.hpp"

namespace bary::vector {
namespace {

class Vector {
 public:
  static constexpr sdk::About about{
      .name = "vector", .summary = "one or more real numbers", .state_version = 3};
  static constexpr std::array options{
      sdk::choice("loss", "squared|absolute|huber|cauchy|quantile|cosine", "squared",
                  "squared is fastest, the next three resist outliers, quantile predicts a range, and "
                  "cosine a direction"),
      sdk::text("quantiles", "", "that loss=quantile predicts of each column; 0.1,0.5,0.9 if unset"),
      sdk::number("scale", "",
                  "the error at which huber and cauchy stop being quadratic; "
                  "if unset, each column's median absolute deviation"),
      sdk::integer("grid", "",
                   "the most nodes in a column on which the losses other than squared are folded; "
                   "128 if unset, fewer for many columns, and 0 decodes from all the weights"),
      sdk::choice("constraint", "none|box|simplex|sphere|monotone|decreasing", "none",
                  "the set in which predictions lie; monotone columns never fall from left to right"),
      sdk::text("lower", "",
                "of the box: one bound, or one for each column; the targets' range if both are unset"),
      sdk::text("upper", "", "likewise"),
      sdk::number("norm", "", "the sum on the simplex, or the length on the sphere; 1 if unset"),
      sdk::file("equalities", "a constraint: each CSV row a1,...,ad,b demands that a1 z1 + ... + ad zd = b"),
      sdk::file("points", "a constraint: a CSV row for each feasible prediction"),
      sdk::number("within", "", "predictions may lie this far from the constraint set"),
      sdk::number("penalty", "", "or they pay this times their squared distance to it"),
      sdk::choice("embedding", "plain|fisher", "plain",
                  "learn the targets, or their Fisher score under a Gaussian mixture"),
      sdk::integer("components", "", "of that mixture; by the Bayesian information criterion if unset")};

  explicit Vector(const sdk::Settings& settings)
      : host_(settings.host()),
        by_cosine_(settings.text("loss") == "cosine"),
        loss_(by_cosine_ ? Loss::squared : settings.choice<Loss>("loss")),
        grids_(loss_, sdk::given_nodes(settings, !robust())),
        constraint_(settings),
        uses_fisher_(settings.text("embedding") == "fisher") {
    if (robust() && (constraint_.active() || uses_fisher_)) {
      throw InputError(concat("loss=", settings.text("loss"), " decodes each column alone, so it takes no ",
                              uses_fisher_ ? "Fisher embedding" : "constraint", "; set loss=squared"));
    }
    if (by_cosine_ && (constraint_.active() || uses_fisher_)) {
      throw InputError(concat("loss=cosine predicts a direction, so it takes no ",
                              uses_fisher_ ? "Fisher embedding" : "constraint", "; set loss=squared"));
    }
    if (settings.has("components")) {
      if (!uses_fisher_) throw InputError("only a mixture has components; set embedding=fisher");
      components_ = static_cast<std::size_t>(settings.positive("components"));
    }
    if (loss_ == Loss::quantile) quantiles_.emplace(settings);
    if (settings.has("quantiles") && !quantiles_)
      throw InputError(concat("loss=", settings.text("loss"), " has no quantiles; set loss=quantile"));
    if (!settings.has("scale")) return;
    if (loss_ != Loss::huber && loss_ != Loss::cauchy) {
      throw InputError(
          concat("loss=", settings.text("loss"), " has no scale; set loss=huber or loss=cauchy"));
    }
    given_scale_ = settings.positive("scale");
  }

  void name_columns(CellsView names) const { constraint_.check_names(names); }
  void observe(CellsView target) {
    if (columns_.empty()) columns_.resize(target.size());
    const Array y = numbers_in(target, columns_.size());
    for (std::size_t j = 0; j < columns_.size(); ++j) {
      if (std::isnan(y[j])) {
        allow_gaps();
        continue;
      }
      columns_[j].range.add(y[j]);
      if (robust()) columns_[j].sketch.add({y.data() + j, 1});
    }
    grids_.observe(ArrayView(y).span());
    if (uses_fisher_) rows_.add(ArrayView(y).span());
  }
  void save(ByteWriter& state) const { save_with(quantiles_, state); }
  void merge(ByteReader& state) {
    const std::size_t width = state.count(sizeof(Range));
    if (columns_.empty()) columns_.resize(width);
    ByteReader::require(width == 0 || width == columns_.size());
    if (state.read<bool>()) allow_gaps();
    for (Column& column : std::span(columns_).first(width)) {
      column.range.merge(state);
      column.sketch.merge(state, 1);
    }
    rows_.merge(state, columns_.size());
    if (Mixture fitted = Mixture::load(state, columns_.size()); fitted.size() > 0)
      fisher_ = Fisher(std::move(fitted));
    if (state.version() >= 3) grids_.merge(state, width);
    if (quantiles_) quantiles_->merge(state, width);
  }
  void freeze() {
    if (columns_.empty()) throw InputError("there are no targets to learn from");
    double radius = 0;
    std::vector<Range> ranges;
    penalties_.clear();
    for (Column& column : columns_) {
      ranges.push_back(column.range);
      if (column.range.empty())
        throw InputError(concat("target column ", ranges.size(), " is empty in every row; leave it out"));
      ByteReader::require(column.sketch.empty() != robust());
      column.centre = robust() ? median_of(column.sketch) : column.range.centre();
      Penalty& penalty = penalties_.emplace_back(Penalty{loss_});
      if (loss_ == Loss::huber || loss_ == Loss::cauchy)
        penalty.scale = given_scale_ ? *given_scale_ : deviation_of(column.sketch);
      radius = std::max(radius, column.range.radius());
    }
    unit_ = radius > 0 ? std::ldexp(1, std::ilogb(radius)) : 1;
    constraint_.freeze(ranges);
    grids_.freeze(penalties_);
    if (uses_fisher_ && fisher_.width() == 0) fit_mixture();
  }

  Array read(CellsView target) const {
    if (target.size() == columns_.size() * each()) return numbers_in(target, target.size());
    const Array truth = numbers_in(target, columns_.size());
    return quantiles_ ? quantiles_->repeated(truth) : truth;
  }
  static Cells write(ArrayView output) { return Cells(output); }
  Cells predicted_columns(CellsView targets) const {
    return quantiles_ ? quantiles_->names(targets, columns_.size()) : Cells(targets);
  }

  double loss(ArrayView z, ArrayView y) const {
    if (quantiles_) return quantiles_->loss(z, y);
    double sum = 0;
    for (std::size_t j = 0; j < columns_.size(); ++j) {
      if (!std::isnan(z[j] - y[j])) sum += penalties_[j](z[j] - y[j]);
    }
    return factor() * sum;
  }

  bool decodes_weights() const { return robust(); }
  std::vector<Line> bind(std::span<const ArrayView> outputs) const {
    std::vector<Line> lines;
    std::vector<double> values(outputs.size());
    for (std::size_t j = 0; j < columns_.size(); ++j) {
      for (std::size_t i = 0; i < outputs.size(); ++i) values[i] = middle_of(outputs[i], j);
      lines.emplace_back(values);
    }
    return lines;
  }
  Decoded decode(const std::vector<Line>& lines, std::span<const double> weights) const {
    sdk::require_positive_mass(std::accumulate(weights.begin(), weights.end(), 0.0));
    if (quantiles_) {
      std::vector<Distribution> distributions;
      distributions.reserve(lines.size());
      for (const Line& line : lines) distributions.emplace_back(line.weigh(weights));
      return quantiles_->decode(distributions);
    }
    Decoded result{Array::filled({1, columns_.size()})};
    for (std::size_t j = 0; j < columns_.size(); ++j)
      penalties_[j].decode(lines[j].weigh(weights), j, result);
    return result;
  }

  // With φ(y) = (y − centre) / unit, ‖z − y‖² = unit² (‖φ(z)‖² − 2⟨φ(z), φ(y)⟩ + ‖φ(y)‖²). All columns share
  // the unit, so the squared error of φ is proportional to the loss. c′ is kept in that unit too.
  std::optional<Layout> layout() const {
    if (robust()) return grids_.layout();
    if (uses_fisher_)
      return Layout{.width = fisher_.width(), .exact = false, .loss_per_square = unit_ * unit_};
    return Layout{.width = columns_.size(),
                  .exact = !gaps_,
                  .gaps = gaps_,
                  .loss_per_square = factor() * unit_ * unit_};
  }
  // A row with gaps counts in c′ as if its other columns were like those that it has.
  double embed(ArrayView y, std::span<double> phi) const {
    if (robust()) {
      sdk::Point middles(columns_.size());
      for (std::size_t j = 0; j < middles.size(); ++j) middles[j] = middle_of(y, j);
      grids_.embed(middles, phi);
      return 0;
    }
    const sdk::Point own = scaled(y.span());
    if (uses_fisher_) {
      fisher_.embed(own, phi);
      return squared_norm(phi);
    }
    double observed = 0;
    for (std::size_t j = 0; j < phi.size(); ++j) {
      phi[j] = gaps_ && std::isnan(y[j]) ? kNaN : own[j];
      observed += !std::isnan(y[j]);
    }
    return squared_norm(own) * (static_cast<double>(phi.size()) / std::max(observed, 1.0));
  }
  // Under the Fisher embedding the objective is the squared distance between scores.
  Decoded decode(const Folded& folded) const {
    sdk::require_positive_mass(folded.mass);
    if (quantiles_) return quantiles_->decode(grids_.distributions(folded));
    if (robust()) return grids_.decode(folded);
    sdk::Point mean(folded.phi.begin(), folded.phi.end());
    for (double& value : mean) value /= folded.mass;
    sdk::Point z = mean;
    z.resize(columns_.size());
    if (uses_fisher_) fisher_.invert(mean, z);
    for (std::size_t j = 0; j < z.size(); ++j) z[j] = columns_[j].centre + unit_ * z[j];
    constraint_.apply(z);
    if (by_cosine_) z = sdk::UnitSphere().nearest(z);
    const double objective = folded_objective(folded, {z.data(), {1, z.size()}});
    return {std::move(z), objective, uses_fisher_ || gaps_ ? Verdict::heuristic : Verdict::exact};
  }
  double folded_objective(const Folded& folded, ArrayView z) const {
    if (robust()) {
      return grids_.weighted_sum(folded, [&](std::size_t j, double y) {
        return quantiles_ ? quantiles_->loss_at(z.span().subspan(j * each(), each()), y)
                          : penalties_[j](z[j] - y);
      });
    }
    if (uses_fisher_) {
      sdk::Point phi(fisher_.width());
      embed(z, phi);
      return folded.mass * squared_norm(phi) - 2 * sdk::dot(phi, folded.phi) + folded.offset;
    }
    double squares = folded.offset;
    for (std::size_t j = 0; j < z.size(); ++j) {
      const double phi = scaled(z[j], j);
      squares += phi * (folded.mass * phi - 2 * folded.phi[j]);
    }
    return factor() * unit_ * unit_ * squares;
  }

  bool corrects() const { return quantiles_ && grids_.layout(); }
  std::size_t correction_counters() const { return quantiles_.value().counters(columns_.size()); }
  void count_held_out(const sdk::HeldOutExample& example, std::span<double> totals) const {
    const std::vector<double> folded = example.query.pull();
    quantiles_.value().count(grids_.distributions(Folded(folded)), example.truth, example.weight, totals);
  }
  void save_corrected(std::span<const double> totals, ByteWriter& state) const {
    save_with(quantiles_.value().corrected(totals), state);
  }

  std::size_t quantities() const { return by_cosine_ ? 0 : columns_.size(); }
  Quantity quantity_of(ArrayView output, std::size_t j, double loss) const {
    return {output[j * each()], middle_of(output, j), output[(j + 1) * each() - 1],
            penalties_[j].error_at(std::max(loss, 0.0))};
  }

  std::size_t counters() const { return kCounters * columns_.size(); }
  void count(ArrayView z, ArrayView y, std::span<double> totals) const {
    for (std::size_t j = 0; j < columns_.size(); ++j)
      count_errors(quantity_of(z, j, 0), middle_of(y, j), columns_[j].centre, totals.subspan(j * kCounters));
  }
  Metrics finish(std::span<const double> totals) const {
    const PooledErrors pooled(totals);
    Metrics figures;
    if (pooled.sums[kRows] == 0) return figures;
    if (by_cosine_) return {{"cosine", 1 - factor() * columns_.size() * pooled.mean(kSquaredError)}};
    const double mae = pooled.mean(kAbsoluteError);
    if (!quantiles_)
      return {{"rmse", std::sqrt(pooled.mean(kSquaredError))}, {"mae", mae}, {"r2", pooled.r2}};
    if (quantiles_->has_median()) figures = {{"mae", mae}, {"r2", pooled.r2}};
    if (each() == 1) return figures;
    figures.emplace_back("band_coverage", pooled.mean(kWithinBand));
    figures.emplace_back("band_width", pooled.mean(kBandWidth));
    return figures;
  }

  Sample sample(Random& random) const {
    if (by_cosine_)
      return {.target = Cells(Array{random.normal(), 1 + random.normal(), 3 * random.normal()})};
    if (!constraint_.active()) return {.target = Cells(Array{random.normal(), 100 + 3 * random.normal()})};
    sdk::Point y(constraint_.width() > 0 ? constraint_.width() : 3);
    for (double& value : y) value = random.normal();
    constraint_.project(y);
    return {.target = Cells(Array(y))};
  }

  Traits traits() const {
    const double each_column = loss_ == Loss::cauchy ? 1500
                               : robust()            ? 40
                                                     : constraint_.cost() + 20.0 * fisher_.mixture().size();
    const std::size_t columns = robust() && grids_.folds() ? grids_.width() : columns_.size();
    const bool has_mae = !quantiles_ || quantiles_->has_median();
    return {.decode_cost = each_column * static_cast<double>(columns),
            .linear = !robust() && !by_cosine_ && !constraint_.active() && !uses_fisher_,
            .headline = by_cosine_            ? "has a mean cosine of {cosine} with the truth"
                        : !has_mae            ? "has a mean pinball loss of {loss}"
                        : columns_.size() > 1 ? "misses by {mae} on average over its targets"
                                              : "misses by {mae} on average"};
  }

 private:
  struct Column {
    Range range;
    Sketch sketch;      // empty under the squared loss
    double centre = 0;  // subtracted before squaring, so that a large offset costs no precision
  };

  bool robust() const { return loss_ != Loss::squared; }
  // On the sum over the columns.
  double factor() const { return by_cosine_ ? 0.5 : 1; }

  // The numbers that an output has for each column, and the one that stands for them.
  std::size_t each() const { return quantiles_ ? quantiles_->size() : 1; }
  double middle_of(ArrayView output, std::size_t j) const {
    return output[j * each() + (quantiles_ ? quantiles_->middle() : 0)];
  }

  // With one column, a row that left it out would have nothing to learn from or to be judged by.
  Array numbers_in(CellsView target, std::size_t count) const {
    target.expect(count, "numbers");
    Array output(std::vector(target.numbers().begin(), target.numbers().end()));
    for (std::size_t j = 0; j < output.size(); ++j) {
      const bool gap = columns_.size() > 1 && std::isnan(output[j]) && sdk::is_missing(trim(target.text(j)));
      if (!gap || by_cosine_) output[j] = target.number(j);
    }
    return by_cosine_ ? direction_of(output) : output;
  }

  static Array direction_of(ArrayView y) {
    if (y.size() < 2) throw InputError("loss=cosine needs at least 2 target columns");
    if (std::ranges::all_of(y, [](double x) { return x == 0; }))
      throw InputError("this target is all zeros, and so has no direction for loss=cosine");
    return sdk::UnitSphere().nearest(y.span());
  }

  void save_with(const std::optional<Quantiles>& quantiles, ByteWriter& state) const {
    state(columns_.size(), gaps_);
    for (const Column& column : columns_) {
      column.range.save(state);
      column.sketch.save(state);
    }
    rows_.save(state);
    fisher_.mixture().save(state);
    grids_.save(state);
    if (quantiles) quantiles->save(state);
  }

  void allow_gaps() {
    if (robust() || uses_fisher_) {
      throw InputError(concat("a target is missing, and ",
                              robust() ? "a robust loss" : "the Fisher embedding", " needs whole rows; set ",
                              robust() ? "loss=squared" : "embedding=plain", ", or remove the row"));
    }
    gaps_ = true;
  }

  // A gap is at the centre.
  double scaled(double y, std::size_t j) const {
    return std::isnan(y) ? 0 : (y - columns_[j].centre) / unit_;
  }
  sdk::Point scaled(std::span<const double> y) const {
    sdk::Point own(y.size());
    for (std::size_t j = 0; j < y.size(); ++j) own[j] = scaled(y[j], j);
    return own;
  }

  // The model keeps the mixture instead of the rows, so loading it fits nothing.
  void fit_mixture() {
    ByteReader::require(!rows_.empty());
    std::vector<CountedRow> rows = std::exchange(rows_, Sketch()).rows();
    for (CountedRow& row : rows) row.values = scaled(row.values);
    fisher_ = Fisher(Mixture::fit(rows, components_, host_));
    const std::size_t count = fisher_.mixture().size();
    host_.note(count > 1 ? concat("the Fisher embedding has ", count, " components")
                         : "the targets form one cluster, so the Fisher embedding only rescales them");
  }

  static double squared_norm(std::span<const double> v) {
    return std::inner_product(v.begin(), v.end(), v.begin(), 0.0);
  }

  sdk::Host host_;
  bool by_cosine_;
  Loss loss_;  // of each column
  std::optional<double> given_scale_;
  Grids grids_;
  std::optional<Quantiles> quantiles_;
  Constraint constraint_;
  bool uses_fisher_;
  std::size_t components_ = 0;

  std::vector<Column> columns_;
  std::vector<Penalty> penalties_;  // of the columns
  bool gaps_ = false;               // in the training targets
  Sketch rows_;                     // until the mixture is fitted
  Fisher fisher_;
  double unit_ = 1;  // of φ; a power of two, which divides without rounding
};

}  // namespace
}  // namespace bary::vector

BARY_EXPORT_SPACE(bary::vector::Vector)
