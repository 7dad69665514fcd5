#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <string_view>

#include "core/evidence/trace.hpp"

namespace truepeak::formats::trace {

// The whole number that the text starts with; `otherwise` if there is none or it does not fit.
template <typename Integer>
Integer whole(std::string_view text, Integer otherwise = 0) {
  std::from_chars(text.data(), text.data() + text.size(), otherwise);
  return otherwise;
}

// Nothing for a number that no GPU has.
std::optional<int> count_of_sms(std::int64_t recorded);

// Exact, which a double is not for microseconds since 1970. It is 0 if the text is no number or too large.
core::Nanoseconds from_microseconds(std::string_view text);

}  // namespace truepeak::formats::trace
