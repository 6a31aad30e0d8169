#include <bary/confidence/spread.hpp>
#include <bary/learners/solvers/booster.hpp>
#include <bary/sdk/answers.hpp>

namespace bary {
namespace {

constexpr std::size_t kMostQuantities = 8;
constexpr std::size_t kLeadingClues = 2 * kMostQuantities;

// The middle and the width of the first quantities, and then the features.
void fill_clues(const Space& space, const Rows& features, std::span<const Decoded> decoded,
                View<float> clues) {
  const auto narrowed = [](double x) { return static_cast<float>(std::clamp(x, -1e38, 1e38)); };
  for (std::size_t i = 0; i < decoded.size(); ++i) {
    const auto quantities = sdk::quantities_of(space, decoded[i].output);
    for (std::size_t j = 0; j < std::min(quantities.size(), kMostQuantities); ++j) {
      clues(i, 2 * j) = narrowed(quantities[j].middle);
      clues(i, 2 * j + 1) = narrowed(quantities[j].high - quantities[j].low);
    }
    features.for_each(i, [&](std::size_t j, double x) { clues(i, kLeadingClues + j) = narrowed(x); });
  }
}

std::vector<double> values_at(const Predictor& trees, const Rows& clues) {
  std::vector<double> values(clues.size());
  trees.evaluate(clues, {values.data(), values.size(), 1});
  return values;
}

}  // namespace

std::optional<Spread> fit_spread(const HeldOut& held_out, const Monitor& monitor) {
  constexpr std::size_t kFewestExamples = 400;
  constexpr std::size_t kWidestRows = 1000;
  const Problem& first = held_out.folds.front().examples;
  const std::size_t width = first.data.features.width();
  if (!sdk::has_quantities(first.space) || sdk::has_parts(first.space) || width > kWidestRows ||
      held_out.size() < kFewestExamples)
    return std::nullopt;

  Matrix<float> clues(held_out.size(), kLeadingClues + width);
  std::size_t filled = 0;
  for (const HeldOut::Fold& fold : held_out.folds) {
    fill_clues(fold.examples.space, fold.examples.data.features, fold.predictions,
               clues.view().slice(filled, fold.examples.size()));
    filled += fold.examples.size();
  }
  const std::vector<double> losses = held_out.losses();
  const auto half = [&](std::size_t start) {
    std::vector<std::size_t> examples;
    for (std::size_t i = start; i < losses.size(); i += 2) examples.push_back(i);
    return examples;
  };
  const auto rows_of = [&](std::span<const std::size_t> examples) {
    BoostedRows rows{pick_rows(clues.view(), examples), Matrix<double>(examples.size(), 1)};
    for (std::size_t k = 0; k < examples.size(); ++k)
      rows.targets(k, 0) = std::sqrt(std::max(losses[examples[k]], 0.0));
    return rows;
  };
  const BoosterOptions options{
      .steering = 1, .depth = 3, .bins = 32, .rate = 0.08, .penalty = 20, .rounds = 200};
  const SharedPredictor trees =
      predictor_of(boost_trees(rows_of(half(0)), rows_of(half(1)), options, monitor));
  return Spread{trees, values_at(*trees, std::move(clues)), half(1)};
}

std::vector<double> spreads_of(const Predictor& trees, const Space& space, const Dataset& data,
                               std::span<const Decoded> decoded) {
  constexpr std::size_t kBatch = 1024;
  std::vector<double> all;
  for (std::size_t first = 0; first < decoded.size(); first += kBatch) {
    const auto some = decoded.subspan(first, std::min(kBatch, decoded.size() - first));
    Matrix<float> clues(some.size(), kLeadingClues + data.features.width());
    fill_clues(space, data.features.slice(first, some.size()), some, clues.view());
    std::ranges::copy(values_at(trees, std::move(clues)), std::back_inserter(all));
  }
  return all;
}

}  // namespace bary
