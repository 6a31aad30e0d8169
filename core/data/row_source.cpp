#include <bary/algebra/eigen.hpp>
#include <bary/data/row_source.hpp>
#include <bary/sdk/error.hpp>
#include <bary/sdk/text.hpp>

namespace bary {
namespace {

// The finaliser of SplitMix64.
std::uint64_t mix(std::uint64_t x) {
  x += 0x9e3779b97f4a7c15;
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
  x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
  return x ^ (x >> 31);
}

}  // namespace

std::uint64_t draw_key(std::uint64_t seed, std::size_t file, std::size_t row) {
  return mix(mix(mix(seed) + file) + row);
}

std::vector<std::size_t> draw_rows(std::uint64_t seed, std::size_t rows, std::size_t wanted) {
  std::vector<std::pair<std::uint64_t, std::size_t>> keys(rows);
  for (std::size_t i = 0; i < rows; ++i) keys[i] = {draw_key(seed, 0, i), i};
  std::vector<std::size_t> chosen(std::min(wanted, rows));
  std::partial_sort(keys.begin(), keys.begin() + std::ssize(chosen), keys.end());
  for (std::size_t k = 0; k < chosen.size(); ++k) chosen[k] = keys[k].second;
  return chosen;
}

RowSource RowSource::of(const Rows& rows, In<double> targets, std::uint64_t seed, RowWeights weights) {
  if (targets.columns > 0 && targets.rows != rows.size())
    throw InputError(concat(rows.size(), " rows have ", targets.rows, " targets"));
  const std::vector own(weights.begin(), weights.end());
  return {.size = rows.size(),
          .mass = mass_of(weights, rows.size()),
          .width = rows.width(),
          .entries = rows.entries(),
          .origin = to_vector(as_matrix(targets).colwise().mean()),
          .replay =
              [=](bool /*targets*/, const Visit& visit) {
                visit({rows, targets, own});
              },
          .draw = [=](std::size_t count) { return rows.select(draw_rows(seed, rows.size(), count)); },
          .most_drawn = rows.size(),
          .all = rows,
          .weights = own};
}

}  // namespace bary
