#include "report/layout/text.hpp"

#include "core/base/text.hpp"
#include "support/property.hpp"

namespace truepeak::report {

TEST(Text, ControlCharactersCannotReachTheTerminal) {
  EXPECT_EQ(printable("a\033[2Jb\xC2\x9B"
                      "c\n"),
            "a?[2Jb?c?");
  EXPECT_EQ(printable("caf\xC3\xA9 \xE2\x82\xAC"), "caf\xC3\xA9 \xE2\x82\xAC");
}

TEST(Text, NeitherCanInvalidBytesNorWhatReordersALine) {
  EXPECT_EQ(printable("\x9B \xC0\x9B \xED\xA0\x80 \xE2\x82").find_first_not_of("? "), std::string::npos);
  for (const char last : {'\xA8', '\xAE'}) EXPECT_EQ(printable(std::string("x\xE2\x80") + last + "y"), "x?y");
  EXPECT_EQ(printable("\xF0\x9F\x94\xA5"), "\xF0\x9F\x94\xA5");
}

TEST(Text, ACommandStaysOnOneLine) {
  EXPECT_EQ(wrap(std::string(70, 'x') + " `sudo nvidia-smi -rgc` now"),
            std::string(70, 'x') + "\n  `sudo nvidia-smi -rgc` now\n");
}

RC_GTEST_PROP(Text, WrappingKeepsEveryWordAndTheWidth, ()) {
  std::string text = "a";
  for (const int length : *rc::gen::container<std::vector<int>>(rc::gen::inRange(1, 30))) {
    text += " " + std::string(static_cast<std::size_t>(length), 'x');
  }
  std::string wrapped = wrap("", text, 0);
  for (const std::string_view line : core::split(wrapped, '\n')) RC_ASSERT(line.size() <= line_width);
  std::ranges::replace(wrapped, '\n', ' ');
  RC_ASSERT(wrapped == text + " ");
}

}  // namespace truepeak::report
