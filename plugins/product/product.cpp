// Several spaces over different target columns. The loss is the weighted sum of theirs, so each decodes
// alone.
#include <bary/sdk/answers.hpp>
#include <bary/sdk/bound.hpp>
#include <bary/sdk/probing.hpp>
#include <bary/space.hpp>

#include "search.hpp"

namespace bary::product {
namespace {

class Product {
 public:
  static constexpr sdk::About about{.name = "product", .summary = "several spaces, each on its own columns"};
  static constexpr std::array options{
      sdk::text("spaces", "circle,vector",
                "a list of [ROLE=]SPACE[:COLUMNS], such as circle:direction,vector:east+north; "
                "their options are set as ROLE.option, and a role is by default the space's name"),
      sdk::text("weights", "", "of their losses, in the same order; all 1 if unset")};

  explicit Product(const sdk::Settings& settings)
      : host_(settings.host()), factors_(open_factors(settings)), may_fold_(all_fold()) {
    for (const Factor& factor : factors_) has_grid_ = has_grid_ || factor.space.folds_on_grid();
  }

  void name_columns(CellsView names) { names_ = Cells(names); }
  void observe(CellsView target) {
    if (width_ == 0) assign(target.size());
    target.expect(width_, "the targets");
    for (Factor& factor : factors_) {
      const Cells own = factor.take(target);
      factor.blame([&] { factor.space.observe(factor.take(names_), {}, {&own, 1}); });
    }
  }
  void save(ByteWriter& state) const {
    for (const Factor& factor : factors_) {
      const sdk::State own = factor.space.save();
      state(factor.columns, own.version, own.bytes);
    }
  }
  void merge(ByteReader& state) {
    std::vector<std::size_t> all;
    for (Factor& factor : factors_) {
      const auto columns = state.read<std::vector<std::size_t>>();
      if (width_ == 0) factor.columns = columns;
      ByteReader::require(columns.empty() || columns == factor.columns);
      all.insert(all.end(), factor.columns.begin(), factor.columns.end());
      sdk::State own;
      state(own.version, own.bytes);
      factor.space.merge(own);
    }
    std::sort(all.begin(), all.end());
    ByteReader::require(all == indices(all.size()));
    width_ = all.size();
  }
  void freeze() {
    if (width_ == 0) throw InputError("there are no targets to learn from");
    for (Factor& factor : factors_) {
      factor.blame([&] { factor.space.freeze(); });
      if (sdk::predicted_columns(factor.space, {}).size() <= factor.columns.size()) continue;
      throw InputError(concat(factor.role,
                              " predicts more columns than it has, which a product cannot hold; ",
                              "train a model of its own for it"));
    }
    weigh_columns();
    for (const Factor& factor : factors_) {
      if (all_fold() || !layout_of(factor).gaps) continue;
      throw InputError(concat(factor.role,
                              ": targets are missing, which needs every space of the product to fold; ",
                              "choose losses that do, such as chordal on a sphere, or remove those rows"));
    }
  }

  Array read(CellsView target) const {
    target.expect(width_, "the targets");
    std::vector<Array> pieces;
    for (const Factor& factor : factors_) {
      const Cells own = factor.take(target);
      pieces.push_back(factor.blame([&] { return factor.space.read({}, {&own, 1})[0]; }));
    }
    return join_pieces(pieces);
  }
  // A space that writes fewer cells than it read leaves the rest empty.
  Cells write(ArrayView output) const {
    const std::vector<Array> pieces = pieces_of(output);
    ByteReader::require(pieces.size() == factors_.size());
    std::vector<std::string> texts(width_);
    for (std::size_t k = 0; k < factors_.size(); ++k) {
      const Factor& factor = factors_[k];
      const Cells own = factor.space.write({}, {&pieces[k], 1})[0];
      if (own.size() > factor.columns.size())
        throw Error(
            concat(factor.role, " wrote ", own.size(), " cells for ", factor.columns.size(), " columns"));
      for (std::size_t j = 0; j < own.size(); ++j) texts[factor.columns[j]] = own.text(j);
    }
    Cells target;
    for (const std::string& text : texts) target.add(text);
    return target;
  }
  double loss(ArrayView z, ArrayView y) const { return weighted_loss(factors_, pieces_of(z), pieces_of(y)); }

  bool decodes_weights() const { return !may_fold_ || has_grid_; }
  std::vector<sdk::Bound> bind(std::span<const ArrayView> outputs) const {
    std::vector<std::vector<Array>> own(factors_.size());
    for (const ArrayView output : outputs) {
      std::vector<Array> pieces = pieces_of(output);
      for (std::size_t k = 0; k < own.size(); ++k) own[k].push_back(std::move(pieces[k]));
    }
    std::vector<sdk::Bound> bounds;
    for (std::size_t k = 0; k < own.size(); ++k) bounds.emplace_back(factors_[k].space, std::move(own[k]));
    return bounds;
  }
  Decoded decode(const std::vector<sdk::Bound>& bounds, std::span<const double> weights) const {
    std::vector<Decoded> own;
    for (std::size_t k = 0; k < bounds.size(); ++k)
      own.push_back(factors_[k].blame([&] { return bounds[k].decode(weights); }));
    return join_decoded(factors_, std::move(own));
  }

  // Each factor gives its φ, and then its c′, since those are in different units and cannot be added.
  std::optional<Layout> layout() const {
    if (!may_fold_) return std::nullopt;
    Layout whole;
    for (const Factor& factor : factors_) {
      const Layout own = layout_of(factor);
      whole = {.width = whole.width + own.width + 1,
               .exact = whole.exact && own.exact,
               .gaps = whole.gaps || own.gaps,
               .prior = std::max(whole.prior, own.prior)};
    }
    whole.gridded = has_grid_ && all_fold();
    whole.loss_per_square = loss_per_square_;
    return whole;
  }
  double embed(ArrayView y, std::span<double> phi) const {
    const std::vector<Array> pieces = pieces_of(y);
    auto out = phi.begin();
    for (std::size_t k = 0; k < factors_.size(); ++k) {
      std::vector<double> row(layout_of(factors_[k]).folded_width());
      factors_[k].space.embed({&pieces[k], 1}, row);
      out = std::transform(row.begin(), row.end() - 2, out, [&](double x) { return scales_[k] * x; });
      *out++ = kOffsetScale * row.back();
    }
    return 0;
  }
  Decoded decode(const Folded& folded) const {
    const auto rows = folds_of_factors(folded);
    std::vector<Decoded> own;
    for (const Factor& factor : factors_) {
      const std::vector<double>& row = rows[own.size()];
      own.push_back(factor.blame(
          [&] { return factor.space.decode_folded(sdk::Queries::from_rows(row, row.size()))[0]; }));
    }
    return join_decoded(factors_, std::move(own));
  }
  double folded_objective(const Folded& folded, ArrayView z) const {
    const auto rows = folds_of_factors(folded);
    const std::vector<Array> pieces = pieces_of(z);
    double sum = 0;
    for (std::size_t k = 0; k < factors_.size(); ++k) {
      const Factor& factor = factors_[k];
      sum += factor.weight * factor.blame([&] {
        return sdk::objectives_of(factor.space, rows[k], {&pieces[k], 1})[0];
      });
    }
    return sum;
  }

  std::optional<Widths> widths() const { return widths_of(factors_); }
  std::vector<Term> joint(ArrayView output) const { return terms_of(factors_, output); }
  Decoded search(const sdk::Query& query, const Goal& goal) const {
    return search_factors(factors_, query.pull(), goal);
  }

  // The rows; then for each factor its loss and its own counters.
  std::size_t counters() const {
    std::size_t count = 1;
    for (const Factor& factor : factors_) count += 1 + factor.space.counters();
    return count;
  }
  void count(ArrayView z, ArrayView y, std::span<double> totals) const {
    const std::vector<Array> predicted = pieces_of(z);
    const std::vector<Array> truths = pieces_of(y);
    totals[0] += 1;
    for (std::size_t k = 0, at = 1; k < factors_.size(); at += 1 + factors_[k++].space.counters()) {
      const sdk::Instance& space = factors_[k].space;
      totals[at] += space.losses({&predicted[k], 1}, {&truths[k], 1})[0];
      space.count({}, {&predicted[k], 1}, {&truths[k], 1}, totals.subspan(at + 1, space.counters()));
    }
  }
  Metrics finish(std::span<const double> totals) const {
    Metrics figures;
    std::size_t at = 1;
    for (const Factor& factor : factors_) {
      figures.emplace_back(factor.role + ".loss", totals[at++] / totals[0]);
      for (const auto& [name, value] : factor.space.finish(totals.subspan(at, factor.space.counters())))
        figures.emplace_back(concat(factor.role, ".", name), value);
      at += factor.space.counters();
    }
    return figures;
  }

  // The factors' samples side by side, which suits columns that are given by position and in order.
  Sample sample(Random& random) const {
    Sample whole;
    for (const Factor& factor : factors_) {
      const Cells own = factor.space.samples(random.below(SIZE_MAX), 1)[0].target;
      for (std::size_t j = 0; j < own.size(); ++j) whole.target.add(own.text(j));
    }
    return whole;
  }

  Traits traits() const {
    constexpr double kCallCost = 1000;
    Traits whole;
    for (const Factor& factor : factors_) {
      const Traits own = factor.space.traits();
      whole.ragged = whole.ragged || own.ragged;
      whole.decode_cost += all_fold()             ? own.decode_cost + kCallCost
                           : factor.space.folds() ? 2.0 * layout_of(factor).folded_width()
                                                  : own.decode_cost;
    }
    return whole;
  }

 private:
  std::vector<std::vector<double>> folds_of_factors(const Folded& folded) const {
    std::vector<std::vector<double>> rows(factors_.size());
    auto rest = folded.phi;
    for (std::size_t k = 0; k < rows.size(); ++k) {
      const std::size_t width = layout_of(factors_[k]).width;
      for (const double x : rest.first(width)) rows[k].push_back(x / scales_[k]);
      rows[k].insert(rows[k].end(), {folded.mass, rest[width] / kOffsetScale});
      rest = rest.subspan(width + 1);
    }
    return rows;
  }

  // Tuning judges the squared error of φ. c′ only completes the objective, so it should have no say.
  static constexpr double kOffsetScale = 0x1p-24;

  static Layout layout_of(const Factor& factor) { return factor.space.layout().value_or(Layout()); }

  bool all_fold() const {
    return std::all_of(factors_.begin(), factors_.end(), [](const Factor& f) { return f.space.folds(); });
  }

  // With a grid, each factor has the say in the squared error of φ that it has in the loss.
  void weigh_columns() {
    constexpr double kLeast = 0x1p-32;
    scales_.assign(factors_.size(), 1);
    if (!has_grid_) return;
    for (std::size_t k = 0; k < factors_.size(); ++k)
      scales_[k] = std::clamp(factors_[k].weight * layout_of(factors_[k]).loss_per_square, 1e-300, 1e300);
    loss_per_square_ = *std::max_element(scales_.begin(), scales_.end());
    for (double& scale : scales_) scale = std::sqrt(std::max(scale / loss_per_square_, kLeast));
  }

  void assign(std::size_t width) {
    if (names_.size() != width) names_ = {};
    assign_columns(factors_, names_, width);
    width_ = width;
    for (const Factor& factor : factors_) {
      if (!factor.wanted.empty()) continue;
      std::vector<std::string> titles;
      for (const std::size_t j : factor.columns)
        titles.push_back(names_.size() > 0 ? names_.text(j) : concat("column ", j + 1));
      host_.note(concat(factor.role, " takes ", join(titles, ", ")));
    }
  }

  sdk::Host host_;
  std::vector<Factor> factors_;
  bool may_fold_;  // these two by the settings, as the capabilities must be
  bool has_grid_ = false;
  std::vector<double> scales_;  // of each factor's φ
  double loss_per_square_ = 1;
  Cells names_;
  std::size_t width_ = 0;  // of a target; 0 until the columns are assigned
};

}  // namespace
}  // namespace bary::product

BARY_EXPORT_SPACE(bary::product::Product)
