#pragma once

// What the two writers share.

#include "report/page/page.hpp"

namespace truepeak::report {

// "12 more rows are left out."
std::string left_out(std::size_t count, std::string_view noun);

// A sign that says what the mark's colour does; empty for none.
std::string_view sign_of(Mark mark);

// Plain text and `commands` in turn, starting with plain text. A lone backtick is text.
std::vector<std::string_view> split_at_commands(std::string_view text);

// Printable, and cut after `most` bytes at the end of a character.
std::string clipped(std::string_view text, std::size_t most);

}  // namespace truepeak::report
