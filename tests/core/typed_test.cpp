#include "core/base/typed.hpp"

#include <fmt/core.h>

#include "core/base/errors.hpp"
#include "support/property.hpp"

namespace truepeak::core {
namespace {

Typed typed_result(std::string_view text) {
  std::vector<std::string> notes;
  return read_quantity("--got", text, {Dimension::operation_rate, Dimension::byte_rate, Dimension::time}, notes);
}

TEST(Typed, Spellings) {
  const std::pair<const char*, double> spellings[] = {{"29.1 TFLOPS", 29.1e12},
                                                      {"29,1 tflop/s", 29.1e12},
                                                      {"~1,979 TOPS", 1979e12},
                                                      {"1,234.5 GFLOPS", 1234.5e9},
                                                      {"0,125 PFLOPS", 125e12},
                                                      {"3.3e14 op/s", 3.3e14},
                                                      {"1 EFLOPS", 1e18},
                                                      {"4.8TB/s", 4.8e12},
                                                      {"12 GiB/sec", 12 * 1073741824.0},
                                                      {"297 715 MB/s", 297715e6},
                                                      {"200 Gbit/s", 25e9},
                                                      {"130 ms", 0.13},
                                                      {"23.1\u00a0\u00b5s", 23.1e-6}};
  for (const auto& [text, value] : spellings) EXPECT_NEAR(typed_result(text).value / value, 1, 1e-12) << text;
}

TEST(Typed, OnlyASmallBAmongCapitalsMayBeBits) {
  EXPECT_TRUE(typed_result("79.6 Gb/s").may_be_bits);
  EXPECT_FALSE(typed_result("79.6 GB/s").may_be_bits);
  EXPECT_FALSE(typed_result("79.6 gb/s").may_be_bits);
}

TEST(Typed, Refusals) {
  for (const char* text : {"", "TFLOPS", "0 TFLOPS", "-1 ms", "nan GB/s", "inf GB/s", "1e999 GB/s", "330-340 TFLOPS",
                           "1.2.3 s", "5", "5 W", "5 furlongs"}) {
    EXPECT_THROW(typed_result(text), BadInput) << text;
  }
}

TEST(Typed, ShapesAndLinks) {
  EXPECT_EQ(to_string(read_shape("--shape", "16 \u00d7 4096 X 1024")), "16x4096x1024");
  EXPECT_EQ(to_string(read_shape("--shape", "512")), "512x512x512");
  for (const char* text : {"4096x4096", "0x1x1", "1x2x3x4", "1x-2x3", "9999999999x1x1", ""})
    EXPECT_THROW(read_shape("--shape", text), BadInput) << text;
  EXPECT_EQ(read_link("--link", "PCI-E 3.0 x8"), (Link{3, 8}));
  for (const char* text : {"x16", "gen9x16", "gen4x0", "fast"})
    EXPECT_THROW(read_link("--link", text), BadInput) << text;
}

RC_GTEST_PROP(Typed, ReadsBackWhatIsPrinted, ()) {
  const double value = std::pow(10, any_between(-3, 6));
  const std::string gap = *rc::gen::element<std::string>("", " ", "\u00a0");
  RC_ASSERT(typed_result(fmt::format("{}{}GB/s", value, gap)).value == value * 1e9);
}

RC_GTEST_PROP(Typed, AnyTextIsAPositiveNumberOrBadInput, ()) {
  const auto text = *rc::gen::container<std::string>(rc::gen::elementOf(std::string("0159.,e-+ GiB/sm")));
  try {
    const double value = typed_result(text).value;
    RC_ASSERT(std::isfinite(value) && value > 0);
  } catch (const BadInput& error) {
    RC_ASSERT(std::string_view(error.what()).starts_with("--got cannot be"));
  }
}

}  // namespace
}  // namespace truepeak::core
