// Products of bfloat16 numbers, summed in single precision. A processor that has them does at least twice as
// many as of floats. They come from oneDNN, through an optional module.
#pragma once

#include <bit>
#include <cstdint>

#include <bary/data/matrix.hpp>

namespace bary {

// The upper half of a float: its range, with 8 bits of precision.
using Bfloat = std::uint16_t;

// The nearest, or the even one of two.
inline Bfloat to_bfloat(float x) {
  const auto bits = std::bit_cast<std::uint32_t>(x);
  return static_cast<Bfloat>((bits + 0x7fff + (bits >> 16 & 1)) >> 16);
}
inline float to_float(Bfloat x) { return std::bit_cast<float>(static_cast<std::uint32_t>(x) << 16); }

// c ← a · bᵀ
using BfloatProduct = void(In<Bfloat> a, In<Bfloat> b, View<float> c);

// Null unless the module is there, and the processor has the instructions. The first call loads it.
BfloatProduct* bfloat_product();

}  // namespace bary
