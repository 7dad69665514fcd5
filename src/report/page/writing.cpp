#include "report/page/writing.hpp"

#include <fmt/core.h>

#include "report/summary/profile_summary.hpp"
#include "report/summary/result_summary.hpp"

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

std::string change_in(const Waterfall& waterfall, const core::Step& step) {
  if (!waterfall.adds_time) return change_text(step);
  const double whole = waterfall.steps.back().to;
  return fmt::format("{} {}", added_text(step.to - step.from, whole), unit_of_parts(whole));
}

std::string level_in(const Waterfall& waterfall, double level) {
  return waterfall.adds_time ? part_text(level, waterfall.steps.back().to)
                             : core::format_number(level / waterfall.scale.factor);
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

}  // namespace truepeak::report
