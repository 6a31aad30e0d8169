#include <cmath>

#include <bary/algebra/two_sided.hpp>

// Highway compiles this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "bary/algebra/two_sided.cpp"
// clang-format off
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace bary::two_sided::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class D, class Stored>
HWY_INLINE auto load_entries(D d, const Stored* entries) {
  if constexpr (std::is_same_v<Stored, std::uint16_t>) {
    const auto levels = hn::LoadU(hn::Rebind<Stored, D>(), entries);
    return hn::ConvertTo(d, hn::PromoteTo(hn::RebindToSigned<D>(), levels));
  } else {
    return hn::LoadU(d, entries);
  }
}

// kRows rows of the tile, from `row`, with kVectors of the vectors, from `first`. The loops over both unroll,
// which leaves the arrays in registers.
template <std::size_t kVectors, std::size_t kRows, class Stored, class T>
HWY_INLINE void add_rows(View<const Stored> tile, std::size_t row, const Operands<T> operands,
                         std::size_t first) {
  constexpr std::size_t kAhead = 2 * kRows;  // a kept tile comes from memory
  const hn::ScalableTag<T> d;
  const std::size_t lanes = hn::Lanes(d);
  const auto& [x_rows, x_columns, y_rows, y_columns] = operands;
  hn::Vec<decltype(d)> sums[kVectors][kRows];
  hn::Vec<decltype(d)> factors[kVectors][kRows];
  for (std::size_t v = 0; v < kVectors; ++v) {
    for (std::size_t r = 0; r < kRows; ++r) {
      sums[v][r] = hn::Zero(d);
      factors[v][r] = hn::Set(d, x_rows(first + v, row + r));
    }
  }
  const Stored* const ahead = &tile(std::min(row + kAhead, tile.rows - kRows), 0);
  const std::size_t whole = tile.columns - tile.columns % lanes;
  for (std::size_t j = 0; j < whole; j += lanes) {
    __builtin_prefetch(ahead + kRows * j);
    __builtin_prefetch(ahead + kRows * j + kRows * lanes / 2);
    hn::Vec<decltype(d)> entries[kRows];
    for (std::size_t r = 0; r < kRows; ++r) entries[r] = load_entries(d, &tile(row + r, j));
    for (std::size_t v = 0; v < kVectors; ++v) {
      const auto x = hn::LoadU(d, &x_columns(first + v, j));
      auto y = hn::LoadU(d, &y_columns(first + v, j));
      for (std::size_t r = 0; r < kRows; ++r) {
        sums[v][r] = hn::MulAdd(entries[r], x, sums[v][r]);
        y = hn::MulAdd(entries[r], factors[v][r], y);
      }
      hn::StoreU(y, d, &y_columns(first + v, j));
    }
  }
  for (std::size_t v = 0; v < kVectors; ++v) {
    for (std::size_t r = 0; r < kRows; ++r)
      y_rows(first + v, row + r) += hn::GetLane(hn::SumOfLanes(d, sums[v][r]));
  }
  for (std::size_t j = whole; j < tile.columns; ++j) {
    for (std::size_t v = first; v < first + kVectors; ++v) {
      for (std::size_t i = row; i < row + kRows; ++i) {
        y_rows(v, i) += tile(i, j) * x_columns(v, j);
        y_columns(v, j) += tile(i, j) * x_rows(v, i);
      }
    }
  }
}

template <std::size_t kVectors, class Stored, class T>
void add_vectors(View<const Stored> tile, const Operands<T>& operands, std::size_t first) {
  constexpr std::size_t kRows = 4;
  std::size_t row = 0;
  for (; row + kRows <= tile.rows; row += kRows) add_rows<kVectors, kRows>(tile, row, operands, first);
  for (; row < tile.rows; ++row) add_rows<kVectors, 1>(tile, row, operands, first);
}

// Three vectors at a time fill 32 registers, and two fill 16.
template <class Stored, class T>
void add_all(View<const Stored> tile, const Operands<T>& operands) {
  constexpr std::size_t kMost = HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_SSE4 ? 2 : 3;
  for (std::size_t first = 0; first < operands.x_rows.rows;) {
    const std::size_t left = operands.x_rows.rows - first;
    const std::size_t count = left == 4 ? 2 : std::min(left, kMost);
    const auto routine = count == 1   ? add_vectors<1, Stored, T>
                         : count == 2 ? add_vectors<2, Stored, T>
                                      : add_vectors<kMost, Stored, T>;
    routine(tile, operands, first);
    first += count;
  }
}

std::pair<float, float> range_of(In<float> tile) {
  const hn::ScalableTag<float> d;
  const std::size_t lanes = hn::Lanes(d);
  auto low = hn::Set(d, tile(0, 0));
  auto high = low;
  for (std::size_t i = 0; i < tile.rows; ++i) {
    for (std::size_t j = 0; j < tile.columns;) {
      const bool is_full = j + lanes <= tile.columns;
      const auto entries = is_full ? hn::LoadU(d, &tile(i, j)) : hn::Set(d, tile(i, j));
      low = hn::Min(low, entries);
      high = hn::Max(high, entries);
      j += is_full ? lanes : 1;
    }
  }
  return {hn::GetLane(hn::MinOfLanes(d, low)), hn::GetLane(hn::MaxOfLanes(d, high))};
}

Levels quantise16(In<float> tile, View<std::uint16_t> levels) {
  constexpr float kHighest = 65535;
  constexpr float kLeastRange = 1e-20F;
  const hn::ScalableTag<float> d;
  const hn::Rebind<std::uint16_t, decltype(d)> narrow;
  const std::size_t lanes = hn::Lanes(d);
  const auto [low, high] = range_of(tile);
  const float scale = kHighest / std::max(high - low, kLeastRange);
  for (std::size_t i = 0; i < tile.rows; ++i) {
    std::size_t j = 0;
    for (; j + lanes <= tile.columns; j += lanes) {
      const auto level = hn::Mul(hn::Sub(hn::LoadU(d, &tile(i, j)), hn::Set(d, low)), hn::Set(d, scale));
      hn::StoreU(hn::DemoteTo(narrow, hn::NearestInt(level)), narrow, &levels(i, j));
    }
    for (; j < tile.columns; ++j)
      levels(i, j) = static_cast<std::uint16_t>(std::lround((tile(i, j) - low) * scale));
  }
  return {low, 1.0 / scale};
}

// Dispatch takes plain functions.
void add16(In<std::uint16_t> tile, const Operands<float>& operands) { add_all(tile, operands); }
void add32(In<float> tile, const Operands<float>& operands) { add_all(tile, operands); }
void add64(In<double> tile, const Operands<double>& operands) { add_all(tile, operands); }

}  // namespace bary::two_sided::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bary::two_sided {

HWY_EXPORT(add16);
HWY_EXPORT(add32);
HWY_EXPORT(add64);
HWY_EXPORT(quantise16);

void add(In<std::uint16_t> tile, const Operands<float>& operands) {
  HWY_DYNAMIC_DISPATCH(add16)(tile, operands);
}
void add(In<float> tile, const Operands<float>& operands) { HWY_DYNAMIC_DISPATCH(add32)(tile, operands); }
void add(In<double> tile, const Operands<double>& operands) { HWY_DYNAMIC_DISPATCH(add64)(tile, operands); }

Levels quantise(In<float> tile, View<std::uint16_t> levels) {
  return HWY_DYNAMIC_DISPATCH(quantise16)(tile, levels);
}

}  // namespace bary::two_sided
#endif
