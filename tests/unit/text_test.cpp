#include "report/text.hpp"

#include "core/text.hpp"
#include "unit/property.hpp"

namespace truepeak::report {

TEST(Text, ControlCharactersCannotReachTheTerminal) {
  EXPECT_EQ(printable("a\033[2Jb\xC2\x9B"
                      "c\n"),
            "a?[2Jb?c?");
  EXPECT_EQ(printable("caf\xC3\xA9 \xE2\x82\xAC"), "caf\xC3\xA9 \xE2\x82\xAC");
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
