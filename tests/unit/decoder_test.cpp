#include "formats/text/decoder.hpp"

#include "support/property.hpp"

namespace truepeak::formats {
namespace {

using namespace std::string_literals;

TEST(Decoder, TheByteOrderMarkAloneChoosesTheEncoding) {
  for (const std::string& bytes : {"aë🔥"s, "\xEF\xBB\xBF"s + "aë🔥", "\xFF\xFE\x61\0\xEB\0\x3D\xD8\x25\xDD"s,
                                   "\xFE\xFF\0\x61\0\xEB\xD8\x3D\xDD\x25"s}) {
    EXPECT_EQ(text_of(bytes), "aë🔥");
  }
  EXPECT_EQ(text_of("a\0b\0"s), "a\0b\0"s);
  EXPECT_EQ(text_of(""), "");
}

TEST(Decoder, WhatIsInvalidIsReplacedAndItsNeighboursStay) {
  EXPECT_EQ(text_of("1\xD7-2\n\xE2\x82"), "1\uFFFD-2\n\uFFFD");
  EXPECT_EQ(text_of("\xFF\xFE\x3D\xD8\x61\0\x25\xDD\x3D\xD8"s), "\uFFFDa\uFFFD\uFFFD");
}

RC_GTEST_PROP(Decoder, BlocksOfAnySizeGiveTheSameText, ()) {
  const auto bytes = *rc::gen::element("aë€🔥z"s, "\xEF\xBB\xBF€€"s, "\xFF\xFE\x61\0\x3D\xD8\x25\xDD\x3D\xD8\x25\xDD"s);
  const auto size = *rc::gen::element<std::size_t>(1, 2, 3, 4, 5, 7);
  Decoder decoder;
  std::string text;
  for (std::size_t at = 0; at < bytes.size(); at += size) text += decoder.decode(bytes.substr(at, size), false);
  RC_ASSERT(text + decoder.decode("", true) == text_of(bytes));
}

}  // namespace
}  // namespace truepeak::formats
