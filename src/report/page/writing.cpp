#include "report/page/writing.hpp"

#include <fmt/core.h>

namespace truepeak::report {

std::string left_out(std::size_t count, std::string_view noun) {
  return fmt::format("{} more {}{} left out.", count, noun, count == 1 ? " is" : "s are");
}

std::string_view sign_of(Mark mark) {
  switch (mark) {
    case Mark::good: return "✓";
    case Mark::warning: return "▲";
    case Mark::bad: return "✕";
    case Mark::none: break;
  }
  return {};
}

std::vector<std::string_view> split_at_commands(std::string_view text) {
  std::vector<std::string_view> parts;
  for (std::size_t open = text.find('`'); open != std::string_view::npos; open = text.find('`')) {
    const std::size_t close = text.find('`', open + 1);
    if (close == std::string_view::npos || close == open + 1 || (open == 0 && !parts.empty())) break;
    parts.push_back(text.substr(0, open));
    parts.push_back(text.substr(open + 1, close - open - 1));
    text.remove_prefix(close + 1);
  }
  parts.push_back(text);
  return parts;
}

std::string clipped(std::string_view text, std::size_t most) {
  if (text.size() <= most) return printable(text);
  while (most > 0 && (static_cast<unsigned char>(text[most]) & 0xC0U) == 0x80) --most;
  return printable(text.substr(0, most)) + "…";
}

}  // namespace truepeak::report
