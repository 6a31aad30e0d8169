#include <cmath>
#include <cstring>
#include <numbers>

#include <bary/kernels/simd.hpp>

// Highway compiles this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "bary/kernels/simd.cpp"
// clang-format off
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
#include <hwy/contrib/math/math-inl.h>
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace bary::simd::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class T>
using Tag = hn::CappedTag<T, kPanel / 2>;

template <Term kTerm, class V>
HWY_INLINE V plus_term(V sum, V x, V centre) {
  if constexpr (kTerm == Term::minimum) return hn::Add(hn::Min(x, centre), sum);
  const V gap = hn::Sub(x, centre);
  return kTerm == Term::square ? hn::MulAdd(gap, gap, sum) : hn::Add(hn::Abs(gap), sum);
}

// A group of queries. The loops over them unroll, which leaves their sums in registers.
template <class Entry>
struct Group {
  std::array<const Entry*, kQueries> rows{};
  std::size_t width = 0;
  std::span<const std::uint32_t> support{};
};

template <Term kTerm, class T>
void queries_by_panel(const Group<T>& group, const T* panel, T* const* out) {
  const auto x = group.rows;
  const std::size_t count = kTerm == Term::minimum ? group.support.size() : group.width;
  const Tag<T> d;
  const std::size_t lanes = hn::Lanes(d);
  for (std::size_t c = 0; c < kPanel; c += 2 * lanes) {
    hn::Vec<Tag<T>> sums[kQueries][2];
    for (auto& own : sums) own[0] = own[1] = hn::Zero(d);
    for (std::size_t place = 0; place < count; ++place) {
      const std::size_t j = kTerm == Term::minimum ? group.support[place] : place;
      const auto left = hn::LoadU(d, panel + j * kPanel + c);
      const auto right = hn::LoadU(d, panel + j * kPanel + c + lanes);
      for (std::size_t k = 0; k < kQueries; ++k) {
        sums[k][0] = plus_term<kTerm>(sums[k][0], hn::Set(d, x[k][j]), left);
        sums[k][1] = plus_term<kTerm>(sums[k][1], hn::Set(d, x[k][j]), right);
      }
    }
    const auto factor = hn::Set(d, kTerm == Term::minimum ? -2 : 1);
    for (std::size_t k = 0; k < kQueries; ++k) {
      hn::StoreU(hn::Mul(sums[k][0], factor), d, out[k] + c);
      hn::StoreU(hn::Mul(sums[k][1], factor), d, out[k] + c + lanes);
    }
  }
}

// work(a group, a panel, their places in the result)
template <std::size_t kWidth, class Entry, class T, class Work>
HWY_INLINE void by_panels(In<Entry> queries, const Support& support, In<Entry> panels, View<T> out,
                          Work work) {
  std::array<std::array<T, kWidth>, kQueries> partial{};  // for rows and centres beyond the last
  for (std::size_t c = 0; c < out.columns; c += kWidth) {
    const std::size_t count = std::min(kWidth, out.columns - c);
    for (std::size_t i = 0; i < out.rows; i += kQueries) {
      const std::size_t rows = std::min(kQueries, out.rows - i);
      Group<Entry> group{.width = queries.columns};
      if (!support.empty()) group.support = support[i / kQueries];
      std::array<T*, kQueries> sums{};
      for (std::size_t k = 0; k < kQueries; ++k) {
        group.rows[k] = queries.row(i + std::min(k, rows - 1)).data();
        sums[k] = count == kWidth && k < rows ? &out(i + k, c) : partial[k].data();
      }
      work(group, panels.row(c / kWidth).data(), sums.data());
      for (std::size_t k = 0; k < rows && count < kWidth; ++k) std::copy_n(sums[k], count, &out(i + k, c));
    }
  }
}

template <class T>
void terms(In<T> queries, const Support& support, In<T> panels, Term term, View<T> out) {
  const auto routine = term == Term::square      ? queries_by_panel<Term::square, T>
                       : term == Term::magnitude ? queries_by_panel<Term::magnitude, T>
                                                 : queries_by_panel<Term::minimum, T>;
  by_panels<kPanel, T>(queries, support, panels, out, routine);
}

#if HWY_TARGET == HWY_SCALAR
void integers_by_panel(const Group<std::uint16_t>& group, const std::uint16_t* panel, const float* steps,
                       float* const* out) {
  for (std::size_t k = 0; k < kQueries; ++k) {
    for (std::size_t c = 0; c < kIntegerPanel; ++c) {
      double sum = 0;
      for (const std::size_t j : group.support)
        sum += double{steps[j / kRun]} * std::min(group.rows[k][2 * j], panel[j * kIntegerPanel + c]);
      out[k][c] = static_cast<float>(-2 * sum);
    }
  }
}
#else
// out ← out + factor · integers
template <class V>
HWY_INLINE void add_integers(V integers, float factor, float* out) {
  const hn::DFromV<V> d;
  const hn::Half<decltype(d)> half;
  const hn::Rebind<float, decltype(half)> floats;
  const hn::RebindToSigned<decltype(floats)> wide;
  float* const upper = out + hn::Lanes(floats);
  const auto low = hn::ConvertTo(floats, hn::PromoteTo(wide, hn::LowerHalf(half, integers)));
  const auto high = hn::ConvertTo(floats, hn::PromoteTo(wide, hn::UpperHalf(half, integers)));
  hn::StoreU(hn::MulAdd(low, hn::Set(floats, factor), hn::LoadU(floats, out)), floats, out);
  hn::StoreU(hn::MulAdd(high, hn::Set(floats, factor), hn::LoadU(floats, upper)), floats, upper);
}

void integers_by_panel(const Group<std::uint16_t>& group, const std::uint16_t* panel, const float* steps,
                       float* const* out) {
  const auto x = group.rows;
  const hn::CappedTag<std::uint16_t, kIntegerPanel / 2> d;
  const hn::Repartition<std::uint32_t, decltype(d)> pairs;
  const std::size_t lanes = hn::Lanes(d);
  for (std::size_t k = 0; k < kQueries; ++k) std::fill_n(out[k], kIntegerPanel, 0);
  for (auto left_over = group.support; !left_over.empty();) {
    const std::size_t run = left_over.front() / kRun;
    std::size_t count = 0;  // of the features in this run
    for (std::size_t c = 0; c < kIntegerPanel; c += 2 * lanes) {
      hn::Vec<decltype(d)> sums[kQueries][2];
      for (auto& own : sums) own[0] = own[1] = hn::Zero(d);
      for (count = 0; count < left_over.size() && left_over[count] / kRun == run; ++count) {
        const std::size_t j = left_over[count];
        const auto left = hn::LoadU(d, panel + j * kIntegerPanel + c);
        const auto right = hn::LoadU(d, panel + j * kIntegerPanel + c + lanes);
        for (std::size_t k = 0; k < kQueries; ++k) {
          std::uint32_t pair = 0;
          std::memcpy(&pair, x[k] + 2 * j, sizeof pair);
          const auto own = hn::BitCast(d, hn::Set(pairs, pair));
          sums[k][0] = hn::Add(hn::Min(own, left), sums[k][0]);
          sums[k][1] = hn::Add(hn::Min(own, right), sums[k][1]);
        }
      }
#pragma GCC unroll 4
      for (std::size_t k = 0; k < kQueries; ++k) {
        add_integers(sums[k][0], -2 * steps[run], out[k] + c);
        add_integers(sums[k][1], -2 * steps[run], out[k] + c + lanes);
      }
    }
    left_over = left_over.subspan(count);
  }
}
#endif

void minima16(In<std::uint16_t> queries, const Support& support, In<std::uint16_t> panels,
              std::span<const float> steps, View<float> out) {
  by_panels<kIntegerPanel, std::uint16_t>(
      queries, support, panels, out,
      [&](const Group<std::uint16_t>& group, const std::uint16_t* panel, float* const* sums) {
        integers_by_panel(group, panel, steps.data(), sums);
      });
}

// 2ˣ for floats from −126 to 0, as 2ᵏ 2ᶠ with |f| ≤ ½. Adding 1.5 · 2²³ rounds to the integer k, and leaves
// it in the low bits. Taylor's series to f⁷ is off by 5e-9. It is summed in pairs, since Horner's chain would
// keep the processor waiting.
template <class D, class V>
HWY_INLINE V exp2_of_floats(D d, V x) {
  constexpr float kRounder = 0x1.8p23F;
  constexpr auto kSeries = [] {
    std::array<double, 8> series{1};
    for (std::size_t k = 1; k < series.size(); ++k)
      series[k] = series[k - 1] * std::numbers::ln2 / static_cast<double>(k);
    return series;
  }();
  const hn::RebindToSigned<D> integers;
  const V shifted = hn::Add(x, hn::Set(d, kRounder));
  const V f = hn::Sub(x, hn::Sub(shifted, hn::Set(d, kRounder)));
  const V square = hn::Mul(f, f);
  V pairs[4];
  for (std::size_t k = 0; k < 4; ++k)
    pairs[k] = hn::MulAdd(f, hn::Set(d, float(kSeries[2 * k + 1])), hn::Set(d, float(kSeries[2 * k])));
  const V sum = hn::MulAdd(hn::MulAdd(pairs[3], square, pairs[2]), hn::Mul(square, square),
                           hn::MulAdd(pairs[1], square, pairs[0]));
  const auto exponent = hn::ShiftLeft<23>(hn::BitCast(integers, shifted));
  return hn::BitCast(d, hn::Add(hn::BitCast(integers, sum), exponent));
}

// exp(−rate · t). Far below the precision of T it is 0, which keeps subnormal numbers out of later products.
template <class D, class V>
HWY_INLINE V decay(D d, double rate, V t) {
  if constexpr (std::is_same_v<hn::TFromD<D>, float>) {
    const V x = hn::Mul(t, hn::Set(d, static_cast<float>(-rate * std::numbers::log2e)));
    return hn::IfThenElseZero(hn::Gt(x, hn::Set(d, -43)), exp2_of_floats(d, x));
  } else {
    const V s = hn::Mul(t, hn::Set(d, rate));
    const V cutoff = hn::Set(d, 200);
    return hn::IfThenElseZero(hn::Lt(s, cutoff), hn::Exp(d, hn::Neg(hn::Min(s, cutoff))));
  }
}

template <Family kFamily, class D, class V>
HWY_INLINE V profile(const Kernel& kernel, D d, V t) {
  using T = hn::TFromD<D>;
  if constexpr (kFamily == Family::polynomial) {
    const V base = hn::MulAdd(t, hn::Set(d, T(kernel.gamma)), hn::Set(d, T(kernel.coef0)));
    V power = base;
    for (unsigned k = 1; k < kernel.degree; ++k) power = hn::Mul(power, base);
    return power;
  } else if constexpr (kFamily == Family::matern) {
    const V distance = hn::Sqrt(hn::Max(t, hn::Zero(d)));
    if (kernel.nu < 1) return decay(d, kernel.gamma, distance);
    const V rate = hn::Set(d, T(std::sqrt(2 * kernel.nu) * kernel.gamma));
    const V s = hn::Min(hn::Mul(distance, rate), hn::Set(d, 1000));
    const V slope = hn::MulAdd(s, hn::Set(d, kernel.nu > 2 ? T(1) / 3 : 0), hn::Set(d, 1));
    return hn::Mul(hn::MulAdd(s, slope, hn::Set(d, 1)), decay(d, 1, s));
  } else {
    return decay(d, kernel.gamma, hn::Max(t, hn::Zero(d)));
  }
}

template <Family kFamily, class T>
void finish_as(const Kernel kernel, T* values, std::size_t count, T norm, const T* norms) {
  const Tag<T> d;
  const std::size_t lanes = hn::Lanes(d);
  std::size_t c = 0;
  for (; c + lanes <= count; c += lanes) {
    const auto t = hn::Add(hn::LoadU(d, values + c), hn::Add(hn::LoadU(d, norms + c), hn::Set(d, norm)));
    hn::StoreU(profile<kFamily>(kernel, d, t), d, values + c);
  }
  if (c == count) return;
  std::array<T, kPanel> rest{};
  for (std::size_t k = c; k < count; ++k) rest[k - c] = values[k] + (norms[k] + norm);
  hn::StoreU(profile<kFamily>(kernel, d, hn::LoadU(d, rest.data())), d, rest.data());
  std::copy_n(rest.data(), count - c, values + c);
}

template <class T>
void finish(const Kernel& kernel, std::span<T> values, T norm, const T* norms) {
  if (!kernel.has_gamma()) return;
  const auto routine = kernel.family == Family::polynomial ? finish_as<Family::polynomial, T>
                       : kernel.family == Family::matern   ? finish_as<Family::matern, T>
                                                           : finish_as<Family::gaussian, T>;
  routine(kernel, values.data(), values.size(), norm, norms);
}

// Dispatch takes plain functions.
void terms32(In<float> x, const Support& support, In<float> panels, Term term, View<float> out) {
  terms(x, support, panels, term, out);
}
void terms64(In<double> x, const Support& support, In<double> panels, Term term, View<double> out) {
  terms(x, support, panels, term, out);
}
void finish32(const Kernel& kernel, std::span<float> values, float norm, const float* norms) {
  finish(kernel, values, norm, norms);
}
void finish64(const Kernel& kernel, std::span<double> values, double norm, const double* norms) {
  finish(kernel, values, norm, norms);
}

}  // namespace bary::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bary::simd {

HWY_EXPORT(terms32);
HWY_EXPORT(terms64);
HWY_EXPORT(minima16);
HWY_EXPORT(finish32);
HWY_EXPORT(finish64);

void sum_terms(In<float> queries, const Support& support, In<float> panels, Term term, View<float> out) {
  HWY_DYNAMIC_DISPATCH(terms32)(queries, support, panels, term, out);
}
void sum_terms(In<double> queries, const Support& support, In<double> panels, Term term, View<double> out) {
  HWY_DYNAMIC_DISPATCH(terms64)(queries, support, panels, term, out);
}
void integer_minima(In<std::uint16_t> queries, const Support& support, In<std::uint16_t> panels,
                    std::span<const float> steps, View<float> out) {
  HWY_DYNAMIC_DISPATCH(minima16)(queries, support, panels, steps, out);
}
void finish(const Kernel& kernel, std::span<float> values, float norm, const float* norms) {
  HWY_DYNAMIC_DISPATCH(finish32)(kernel, values, norm, norms);
}
void finish(const Kernel& kernel, std::span<double> values, double norm, const double* norms) {
  HWY_DYNAMIC_DISPATCH(finish64)(kernel, values, norm, norms);
}

}  // namespace bary::simd
#endif
