#include "formats/trace/numbers.hpp"

#include <cmath>

namespace truepeak::formats::trace {

std::optional<int> count_of_sms(std::int64_t recorded) {
  constexpr std::int64_t most = 100'000;
  return recorded > 0 && recorded <= most ? std::optional(static_cast<int>(recorded)) : std::nullopt;
}

core::Nanoseconds from_microseconds(std::string_view text) {
  constexpr std::int64_t largest = 4'000'000'000'000'000;
  const char* const end = text.data() + text.size();
  std::int64_t microseconds = 0;
  const char* at = std::from_chars(text.data(), end, microseconds).ptr;
  if (microseconds > largest || microseconds < -largest) return 0;
  std::int64_t fraction = 0;  // in tenths of a nanosecond, to round by
  if (at != end && *at == '.') {
    for (int weight = 1000; ++at != end && *at >= '0' && *at <= '9'; weight /= 10) fraction += weight * (*at - '0');
  }
  if (at == end) return microseconds * 1000 + (text.starts_with('-') ? -1 : 1) * ((fraction + 5) / 10);
  double with_exponent = 0;
  std::from_chars(text.data(), end, with_exponent);
  return std::abs(with_exponent) <= static_cast<double>(largest) ? std::llround(with_exponent * 1000) : 0;
}

}  // namespace truepeak::formats::trace
