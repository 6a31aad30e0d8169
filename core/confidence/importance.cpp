#include <bary/algebra/eigen.hpp>
#include <bary/confidence/importance.hpp>
#include <bary/tuning/closed_form.hpp>

namespace bary {
namespace {

// As the data names them; or else the plain features by their position from 1, and then the blocks.
std::vector<InputColumn> input_columns(const Dataset& data) {
  if (data.columns) return *data.columns;
  const std::size_t plain = plain_columns(data.features, data.blocks).width();
  std::vector<InputColumn> columns;
  for (std::size_t j = 0; j < plain && plain <= budget::kMostNamedColumns; ++j)
    columns.push_back({concat(j + 1), {{j, 1}}});
  for (const FeatureBlock& block : data.blocks) {
    if (block.kind != FeatureBlock::Kind::columns)
      columns.push_back({block.name, {{block.first, block.width}}});
  }
  return columns;
}

template <class T>
Rows dense_with_column(View<const T> rows, const InputColumn& column, const Rows& donors) {
  Matrix<T> mixed(rows);
  for (std::size_t i = 0; i < rows.rows; ++i) {
    for (const FeatureRun& run : column.features) {
      for (std::size_t j = run.first; j < run.end(); ++j) mixed(i, j) = static_cast<T>(donors.at(i, j));
    }
  }
  return mixed;
}

// The rows, with that column of the donors in place of their own.
Rows with_column(const Rows& rows, const InputColumn& column, const Rows& donors) {
  if (const auto* dense = std::get_if<View<const double>>(&rows.storage()))
    return dense_with_column(*dense, column, donors);
  if (const auto* dense = std::get_if<View<const float>>(&rows.storage()))
    return dense_with_column(*dense, column, donors);
  const auto holds = [&](std::size_t j) {
    return std::ranges::any_of(column.features,
                               [j](const FeatureRun& run) { return j - run.first < run.width; });
  };
  SparseMatrix mixed(rows.width());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    std::vector<std::pair<std::size_t, double>> entries;
    rows.for_each(i, [&](std::size_t j, double x) {
      if (!holds(j)) entries.emplace_back(j, x);
    });
    donors.for_each(i, [&](std::size_t j, double x) {
      if (holds(j)) entries.emplace_back(j, x);
    });
    std::ranges::sort(entries);
    for (const auto& [j, x] : entries) mixed.add(j, x);
    mixed.end_row();
  }
  return mixed;
}

struct Shuffled {
  Importance importance;
  double movement = 0;  // of the objectives, which shows on a few examples where a loss such as 0/1 does not
};

// About `count` held-out examples, each with a training row to take a column from. Few are taken several
// times.
class Shuffler {
 public:
  Shuffler(const HeldOut& held_out, double count, const Monitor& monitor) : monitor_(monitor) {
    constexpr double kMostRepeats = 5;
    const double share = std::min(count / static_cast<double>(held_out.size()), kMostRepeats);
    repeats_ = std::max(share, 1.0);
    Random random(0);
    for (const HeldOut::Fold& fold : held_out.folds) {
      const std::size_t size = fold.examples.size();
      auto chosen = indices(static_cast<std::size_t>(std::ceil(share * static_cast<double>(size))));
      std::vector<std::size_t> donors;
      for (std::size_t& i : chosen) {
        i %= size;
        donors.push_back(random.below(fold.training->size()));
      }
      plain_.folds.push_back({fold.examples.select(chosen), {}, nullptr, fold.model});
      donors_.push_back(fold.training->data.features.select(donors));
    }
    plain_.decode(monitor);
    losses_ = plain_.losses();
  }

  Shuffled shuffle(const InputColumn& column) const {
    std::vector<double> rises;
    double movement = 0;
    for (std::size_t f = 0; f < plain_.folds.size(); ++f) {
      const HeldOut::Fold& fold = plain_.folds[f];
      const Dataset& data = fold.examples.data;
      const Dataset mixed{.features = with_column(data.features, column, donors_[f]), .inputs = data.inputs};
      auto decoded = fold.model.value().decode(mixed, monitor_);
      for (std::size_t i = 0; i < decoded.size(); ++i)
        movement += std::abs(decoded[i].objective - fold.predictions[i].objective);
      std::ranges::copy(fold.examples.space.losses(outputs_of(std::move(decoded)), fold.examples.outputs),
                        std::back_inserter(rises));
    }
    as_row(rises) -= as_row(losses_);
    const std::vector<double> weights = plain_.weights();
    return {
        {column.name, weighted_mean(rises, weights), standard_error(rises, weights) * std::sqrt(repeats_)},
        movement};
  }

 private:
  const Monitor& monitor_;
  double repeats_ = 1;
  HeldOut plain_;
  std::vector<Rows> donors_;
  std::vector<double> losses_;
};

}  // namespace

bool has_importances(const Dataset& data) { return !input_columns(data).empty(); }

std::vector<Importance> importances_of(const HeldOut& held_out, double work, Deadline deadline,
                                       const Monitor& monitor) {
  constexpr std::size_t kFinalists = 32;
  constexpr double kFewest = 20;  // examples, for any column and for a finalist
  constexpr double kFewestOfFinalist = 100;
  constexpr double kMost = 3000;
  const HeldOut::Fold& fold = held_out.folds.front();
  const Model& model = fold.model.value();
  const std::vector<InputColumn> columns = input_columns(fold.examples.data);
  const double cost = model.record().predictor->cost() + 1000 * fold.examples.data.features.entries() +
                      budget::kDecodingSlowness * decoding_cost(model.space(), model.record().parts);
  const double decodes = work / cost;
  const auto count = static_cast<double>(columns.size());
  const double finalists = std::min<double>(count, kFinalists);
  if (columns.empty() || std::max(count * kFewest, finalists * kFewestOfFinalist) > 10 * decodes) return {};

  const Monitor quiet = monitor.muted();
  std::vector<Shuffled> found(columns.size());
  auto order = indices(columns.size());
  const auto measure = [&](double examples) {
    const Shuffler shuffler(held_out, std::min(examples, kMost), quiet);
    for (std::size_t k = 0; k < order.size() && !deadline.has_passed(); ++k) {
      monitor.progress("weighing columns", k, order.size());
      found[order[k]] = shuffler.shuffle(columns[order[k]]);
    }
  };
  if (columns.size() > kFinalists) {
    measure(std::clamp(decodes / 2 / count, kFewest, static_cast<double>(held_out.size()) + kFewest));
    std::ranges::stable_sort(order, std::greater(), [&](std::size_t c) { return found[c].movement; });
    order.resize(kFinalists);
  }
  measure(std::max(decodes / 2 / finalists, kFewestOfFinalist));
  monitor.progress("weighing columns", 1, 1);
  if (deadline.has_passed()) return {};

  std::vector<Importance> importances;
  importances.reserve(found.size());
  for (Shuffled& one : found) importances.push_back(std::move(one.importance));
  std::ranges::stable_sort(importances, std::greater(), &Importance::rise);
  return importances;
}

}  // namespace bary
