#include "formats/trace/numbers.hpp"

#include <cmath>

#include "core/base/text.hpp"

namespace truepeak::formats::trace {

std::optional<int> count_of_sms(std::int64_t recorded) {
  constexpr std::int64_t most = 100'000;
  return recorded > 0 && recorded <= most ? std::optional(static_cast<int>(recorded)) : std::nullopt;
}

core::Nanoseconds from_microseconds(std::string_view text) {
  constexpr std::int64_t largest = 4'000'000'000'000'000;
  constexpr std::size_t most_digits = 16;
  const auto is_digit_at = [&](std::size_t at) { return at < text.size() && text[at] >= '0' && text[at] <= '9'; };
  std::size_t at = 0;
  std::int64_t microseconds = 0;
  for (; at < most_digits && is_digit_at(at); ++at) microseconds = microseconds * 10 + (text[at] - '0');
  std::int64_t fraction = 0;  // in tenths of a nanosecond, to round by
  if (at < text.size() && text[at] == '.') {
    for (int weight = 1000; is_digit_at(++at); weight /= 10) fraction += weight * (text[at] - '0');
  }
  if (at == text.size() && microseconds <= largest) return microseconds * 1000 + (fraction + 5) / 10;
  // It has a sign or an exponent, or is absurd.
  const double inexact = core::parse_number<double>(text).value_or(0);
  return std::abs(inexact) <= static_cast<double>(largest) ? std::llround(inexact * 1000) : 0;
}

}  // namespace truepeak::formats::trace
