#pragma once

// The cells and lines of RFC 4180.

#include <fmt/format.h>

#include <cmath>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "report/layout/text.hpp"

namespace truepeak::report {

// An apostrophe keeps a spreadsheet from running the text as a formula. One that splits lines at semicolons ignores
// our quotes, so what follows a semicolon counts as a start too.
inline std::string csv_text(std::string_view text) {
  std::string cell;
  bool at_start = true;
  for (const char letter : printable(text)) {
    if (at_start && std::string_view("=+-@").find(letter) != std::string_view::npos) cell += '\'';
    at_start = letter == ';' || (at_start && (letter == ' ' || letter == '"'));
    cell.append(letter == '"' ? 2 : 1, letter);
  }
  return cell.find_first_of(",;\"") == std::string::npos ? cell : '"' + cell + '"';
}

// What is unknown is empty, never 0.
inline std::string csv_number(std::optional<double> number) {
  return number && std::isfinite(*number) ? fmt::to_string(*number) : "";
}

inline std::string csv_line(std::span<const std::string> cells) { return fmt::format("{}\r\n", fmt::join(cells, ",")); }

}  // namespace truepeak::report
