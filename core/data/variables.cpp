#include <optional>

#include <bary/data/variables.hpp>

namespace bary {
namespace {

// The examples in which it has the higher of its values; nothing if it has more than two.
std::optional<std::vector<std::size_t>> examples_indicated(std::span<const double> values) {
  const auto [low, high] = std::ranges::minmax(values);
  std::vector<std::size_t> indicated;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (values[i] == low) continue;
    if (values[i] != high) return std::nullopt;
    indicated.push_back(i);
  }
  return indicated;
}

}  // namespace

Matrix<double> feature_values(const Rows& rows, std::span<const std::size_t> features) {
  Matrix<double> values(features.size(), rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    std::size_t next = 0;
    rows.for_each(i, [&](std::size_t j, double x) {
      while (next < features.size() && features[next] < j) ++next;
      if (next < features.size() && features[next] == j) values(next, i) = x;
    });
  }
  return values;
}

std::vector<FeatureRun> variables_of(In<double> values, std::size_t widest) {
  std::vector<FeatureRun> variables;
  std::vector<std::size_t> taken_by(values.columns, SIZE_MAX);  // the last variable that indicates an example
  bool is_open = false;                                         // the last variable is made of indicators
  for (std::size_t j = 0; j < values.rows; ++j) {
    const auto indicated = examples_indicated(values.row(j));
    const auto is_taken = [&](std::size_t i) { return taken_by[i] == variables.size(); };
    if (indicated && is_open && variables.back().width < widest &&
        std::ranges::none_of(*indicated, is_taken)) {
      ++variables.back().width;
    } else {
      variables.push_back({j, 1});
    }
    is_open = indicated.has_value();
    for (const std::size_t i : indicated.value_or(std::vector<std::size_t>())) taken_by[i] = variables.size();
  }
  return variables;
}

}  // namespace bary
