#include "backends/cuda/device/numbers.hpp"

#include "core/base/quantity.hpp"
#include "core/base/shape.hpp"
#include "support/property.hpp"

namespace truepeak::cuda {

TEST(Numbers, KnownCodes) {
  EXPECT_EQ(encode(Element::fp16, 1), 0x3C00U);
  EXPECT_EQ(encode(Element::fp16, 0x1p-24), 1U);
  EXPECT_EQ(encode(Element::fp16, 2049), 0x6800U);  // a tie goes to even
  EXPECT_EQ(encode(Element::bf16, -2), 0xC000U);
  EXPECT_EQ(encode(Element::fp8, 1), 0x38U);
  EXPECT_EQ(decode(Element::fp8, encode(Element::fp8, 1000)), 448);
  EXPECT_EQ(decode(Element::fp4, 0x7), 6);
  EXPECT_EQ(decode(Element::fp4, 0x9), -0.5);
  EXPECT_EQ(decode(Element::int8, encode(Element::int8, -200)), -127);
}

TEST(Numbers, PoisonIsNotANumber) {
  for (const Element element : {Element::fp64, Element::fp32, Element::bf16, Element::fp16, Element::fp8}) {
    EXPECT_TRUE(std::isnan(decode(element, ~std::uint64_t{0})));
  }
}

RC_GTEST_PROP(Numbers, EncodingPicksTheNearestCode, ()) {
  const Element element = *rc::gen::element(Element::bf16, Element::fp16, Element::fp8, Element::fp4);
  const double value = std::exp2(any_between(-26, 2.5));
  const std::uint64_t code = encode(element, value);
  const double error = std::abs(decode(element, code) - value);
  RC_ASSERT(encode(element, decode(element, code)) == code);
  if (code > 0) RC_ASSERT(error <= std::abs(decode(element, code - 1) - value));
  if (code < narrow_float(element).largest) RC_ASSERT(error <= std::abs(decode(element, code + 1) - value));
}

TEST(Numbers, RandomOperandsAreStandardNormal) {
  constexpr std::uint64_t count = 40000;
  std::vector<std::uint64_t> words;
  for (std::uint64_t i = 0; i < count / 4; ++i) words.push_back(operand_word(Element::bf16, Fill::random, 1, 7, i));
  std::array<double, 5> moments{};
  for (std::uint64_t i = 0; i < count; ++i) {
    for (std::size_t power = 0; power < moments.size(); ++power) {
      moments.at(power) += std::pow(element_at(Element::bf16, words.data(), i), power) / count;
    }
  }
  EXPECT_NEAR(moments[1], 0, 0.02);
  EXPECT_NEAR(moments[2], 1, 0.03);
  EXPECT_NEAR(moments[4], 3, 0.2);
}

TEST(Quantities, HaveThreeDigits) {
  EXPECT_EQ(core::format_quantity(1978.9e12, core::Metric::tensor_int8), "1979 TOPS");
  EXPECT_EQ(core::format_quantity(99.97e9, core::Metric::fp64), "100 GFLOPS");
  EXPECT_EQ(core::format_quantity(7.891e9, core::Metric::pcie_h2d), "7.89 GB/s");
  EXPECT_EQ(core::format_quantity(9.3e-6, std::nullopt), "9.30 us");
}

TEST(Quantities, WhatIsNoNumberIsAQuestionMark) {
  EXPECT_EQ(core::format_number(std::numeric_limits<double>::infinity()), "?");
  EXPECT_EQ(core::format_number(std::numeric_limits<double>::quiet_NaN()), "?");
}

TEST(Shapes, WholeWavesOnAnH100) {
  EXPECT_EQ(to_string(core::whole_wave_shape({132, 3e12, 1U << 30U, 16, 16}).value()), "3072x2816x32768");
  EXPECT_FALSE(core::whole_wave_shape({132, 3e12, 1U << 20U, 16, 16}));
}

TEST(Shapes, FillTheirWavesOnAnyNumberOfSms) {
  for (int sms = 1; sms <= 300; ++sms) {
    const core::Shape shape = core::whole_wave_shape({sms, 3e12, 1U << 31U, 16, 16}).value();
    const double waves = static_cast<double>(shape.m * shape.n) / (256 * 256) / sms;
    EXPECT_GE(waves / std::ceil(waves), 0.98) << sms;
  }
}

RC_GTEST_PROP(Shapes, FitTheirLimits, ()) {
  const core::ShapeLimits limits{static_cast<int>(any_between(1, 300)), any_between(1e9, 1e13),
                                 static_cast<std::uint64_t>(any_between(1e9, 4e9)), *rc::gen::element(4, 8, 16, 32),
                                 32};
  const core::Shape shape = core::whole_wave_shape(limits).value();

  RC_ASSERT(footprint(shape, limits.input_bits, limits.output_bits) <= limits.bytes);
  RC_ASSERT(shape.operations() <= limits.operations || shape.k == 256U);
}

}  // namespace truepeak::cuda
