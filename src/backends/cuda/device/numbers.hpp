#pragma once

// The number formats that operands are stored in, and random values for them.

#include <cmath>
#include <cstdint>
#include <cstring>

#include "backends/cuda/device/portable.hpp"

namespace truepeak::cuda {

enum class Element : std::uint32_t { fp64, fp32, tf32, bf16, fp16, fp8, fp4, int8, int32 };
enum class Fill : std::uint32_t { random, zeros, ones };

TRUEPEAK_PORTABLE int bits_of(Element element) {
  switch (element) {
    case Element::fp64: return 64;
    case Element::bf16:
    case Element::fp16: return 16;
    case Element::fp8:
    case Element::int8: return 8;
    case Element::fp4: return 4;
    default: return 32;
  }
}

template <typename To, typename From>
TRUEPEAK_PORTABLE To same_bits(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  memcpy(&to, &from, sizeof to);
  return to;
}

// A float narrower than FP32. FP8 is E4M3 and FP4 is E2M1; neither has infinities.
struct NarrowFloat {
  int exponent_bits;
  int mantissa_bits;
  std::uint32_t largest;  // the code of the largest finite value
};

TRUEPEAK_PORTABLE NarrowFloat narrow_float(Element element) {
  switch (element) {
    case Element::bf16: return {8, 7, 0x7F7F};
    case Element::fp16: return {5, 10, 0x7BFF};
    case Element::fp8: return {4, 3, 0x7E};
    default: return {2, 1, 0x7};
  }
}

TRUEPEAK_PORTABLE double power_of_two(int exponent) {
  return same_bits<double>(static_cast<std::uint64_t>(1023 + exponent) << 52U);
}

// Rounds to nearest, ties to even, and saturates.
TRUEPEAK_PORTABLE std::uint32_t encode_narrow(NarrowFloat format, double value) {
  const auto raw = same_bits<std::uint64_t>(value);
  const int lowest = 2 - (1 << (format.exponent_bits - 1));
  const int own = static_cast<int>(raw >> 52U & 0x7FFU) - 1023;
  const int exponent = own < lowest ? lowest : own;
  const double units = rint(fabs(value) * power_of_two(format.mantissa_bits - exponent));
  const std::uint32_t code =
      (static_cast<std::uint32_t>(exponent - lowest) << format.mantissa_bits) + static_cast<std::uint32_t>(units);
  return static_cast<std::uint32_t>(raw >> 63U) << (format.exponent_bits + format.mantissa_bits) |
         (code < format.largest ? code : format.largest);
}

// Infinities decode as NaN: to a check, both are simply wrong.
TRUEPEAK_PORTABLE double decode_narrow(NarrowFloat format, std::uint32_t bits) {
  const std::uint32_t sign = 1U << (format.exponent_bits + format.mantissa_bits);
  const std::uint32_t code = bits & (sign - 1);
  if (code > format.largest) return same_bits<double>(~std::uint64_t{0});
  const std::uint32_t field = code >> format.mantissa_bits;
  const std::uint32_t above_lowest = field == 0 ? 0 : field - 1;
  const int exponent = static_cast<int>(above_lowest) + 2 - (1 << (format.exponent_bits - 1));
  const double size = (code - (above_lowest << format.mantissa_bits)) * power_of_two(exponent - format.mantissa_bits);
  return (bits & sign) != 0 ? -size : size;
}

TRUEPEAK_PORTABLE std::uint64_t encode(Element element, double value) {
  switch (element) {
    case Element::fp64: return same_bits<std::uint64_t>(value);
    case Element::fp32: return same_bits<std::uint32_t>(static_cast<float>(value));
    case Element::tf32: return same_bits<std::uint32_t>(static_cast<float>(value)) & 0xFFFFE000U;
    case Element::int8: return static_cast<std::uint8_t>(static_cast<int>(fmax(-127.0, fmin(127.0, rint(value)))));
    case Element::int32: return static_cast<std::uint32_t>(static_cast<std::int32_t>(rint(value)));
    default: return encode_narrow(narrow_float(element), value);
  }
}

TRUEPEAK_PORTABLE double decode(Element element, std::uint64_t bits) {
  const auto low = static_cast<std::uint32_t>(bits);
  switch (element) {
    case Element::fp64: return same_bits<double>(bits);
    case Element::fp32:
    case Element::tf32: return same_bits<float>(low);
    case Element::int8: return static_cast<std::int8_t>(low);
    case Element::int32: return static_cast<std::int32_t>(low);
    default: return decode_narrow(narrow_float(element), low);
  }
}

// Element `index` of an array that is packed into 64-bit words.
TRUEPEAK_PORTABLE double element_at(Element element, const std::uint64_t* words, std::uint64_t index) {
  const std::uint64_t bit = index * static_cast<std::uint64_t>(bits_of(element));
  return decode(element, words[bit / 64] >> bit % 64);
}

// The finaliser of SplitMix64.
TRUEPEAK_PORTABLE std::uint64_t scramble(std::uint64_t value) {
  value = (value ^ value >> 30U) * 0xBF58476D1CE4E5B9ULL;
  value = (value ^ value >> 27U) * 0x94D049BB133111EBULL;
  return value ^ value >> 31U;
}

// Normally distributed, as the weights and activations of real programs are: the power that a
// multiply draws, and so its clock, depends on the values.
TRUEPEAK_PORTABLE double normal_value(std::uint64_t seed, std::uint64_t index) {
  const std::uint64_t bits = scramble(seed + index * 0x9E3779B97F4A7C15ULL);
  const float radius = sqrtf(-2.0F * logf(static_cast<float>((bits >> 40U) + 1) * 0x1p-24F));
  const float angle = static_cast<float>(bits & 0xFFFFFFU) * (6.2831853F * 0x1p-24F);
  // The factor fills the mantissa bits that FP32 arithmetic leaves zero in an FP64 value.
  return static_cast<double>(radius * cosf(angle)) * 1.0000000012345678;
}

TRUEPEAK_PORTABLE double usual_deviation(Element element) { return element == Element::int8 ? 32.0 : 1.0; }

// Word `index` of an array of operands.
TRUEPEAK_PORTABLE std::uint64_t operand_word(Element element, Fill fill, double deviation, std::uint64_t seed,
                                             std::uint64_t index) {
  if (fill == Fill::zeros) return 0;
  const auto bits = static_cast<std::uint64_t>(bits_of(element));

  std::uint64_t word = 0;
  for (std::uint64_t shift = 0; shift < 64; shift += bits) {
    const double value = fill == Fill::ones ? 1.0 : deviation * normal_value(seed, index * 64 + shift);
    word |= encode(element, value) << shift;
  }
  return word;
}

}  // namespace truepeak::cuda
