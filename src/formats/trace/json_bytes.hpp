#pragma once

// The two loops that most bytes of a trace go through. The text is a std::string, whose closing NUL stops them.

#include <bit>
#include <cstdint>
#include <cstring>

namespace truepeak::formats::trace {

// Any control character passes for white space, which saves three tests a byte.
[[gnu::always_inline]] inline char* after_space(char* at) {
  while (*at > '\0' && *at <= ' ') ++at;
  return at;
}

// The next quotation mark, backslash or control character. It tests eight bytes at once.
[[gnu::always_inline]] inline char* after_plain_text(char* at, const char* end) {
  static_assert(std::endian::native == std::endian::little);
  constexpr std::uint64_t ones = 0x0101010101010101;
  for (std::uint64_t word = 0; end - at >= 8; at += 8) {
    std::memcpy(&word, at, sizeof word);
    const std::uint64_t borrows = ((word ^ ones * '"') - ones) | ((word ^ ones * '\\') - ones) | (word - ones * ' ');
    if (const std::uint64_t found = borrows & ~word & ones * 0x80) return at + std::countr_zero(found) / 8;
  }
  while (*at != '"' && *at != '\\' && static_cast<unsigned char>(*at) >= ' ') ++at;
  return at;
}

}  // namespace truepeak::formats::trace
