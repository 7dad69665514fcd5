#pragma once

// What the two writers share.

#include "report/page/page.hpp"

namespace truepeak::report {

// "12 more rows are left out."
std::string left_out(std::size_t count, std::string_view noun);

// A sign that says what the mark's colour does; empty for none.
std::string_view sign_of(Mark mark);

// What a step of this waterfall changes, as "-24.6%" or "+34.1 ms", and one of its levels without the unit.
std::string change_in(const Waterfall& waterfall, const core::Step& step);
std::string level_in(const Waterfall& waterfall, double level);

// Plain text and `commands` in turn, starting with plain text. A lone backtick is text.
std::vector<std::string_view> split_at_commands(std::string_view text);

}  // namespace truepeak::report
