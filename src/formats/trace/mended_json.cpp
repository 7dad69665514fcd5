#include "formats/trace/mended_json.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cctype>
#include <cstring>
#include <string_view>

#include "core/base/errors.hpp"

namespace truepeak::formats::trace {
namespace {

constexpr std::size_t longest_string_mib = 16;

// Every pointer here is into a std::string, whose closing NUL stops each loop.

bool is_json_space(char byte) { return byte == ' ' || byte == '\n' || byte == '\r' || byte == '\t'; }

char* after_space(char* at) {
  while (is_json_space(*at)) ++at;
  return at;
}

// The number in "\u00e9", or -1.
int code_unit(const char* at) {
  if (at[0] != '\\' || at[1] != 'u') return -1;
  for (int digit = 2; digit < 6; ++digit) {
    if (std::isxdigit(static_cast<unsigned char>(at[digit])) == 0) return -1;
  }
  return std::stoi(std::string(at + 2, 4), nullptr, 16);
}

// 0 if the backslash starts no escape, as in a Windows path.
int escape_length(const char* at) {
  if (std::string_view(R"("\/bfnrt)").find(at[1]) != std::string_view::npos) return 2;
  const auto is_surrogate = [](int unit, int first) { return unit >= first && unit < first + 0x400; };
  const int unit = code_unit(at);
  if (is_surrogate(unit, 0xd800)) return is_surrogate(code_unit(at + 6), 0xdc00) ? 12 : 0;
  return unit < 0 || is_surrogate(unit, 0xdc00) ? 0 : 6;
}

// Tests eight bytes at once, because most of a trace is strings that need no mending.
char* next_special(char* at, const char* end) {
  constexpr std::uint64_t ones = 0x0101010101010101;
  for (std::uint64_t word = 0; end - at >= 8; at += 8) {
    std::memcpy(&word, at, sizeof word);
    const std::uint64_t found = ((word ^ ones * '"') - ones) | ((word ^ ones * '\\') - ones) | (word - ones * ' ');
    if (const std::uint64_t marks = found & ~word & ones * 0x80) return at + std::countr_zero(marks) / 8;
  }
  while (*at != '"' && *at != '\\' && static_cast<unsigned char>(*at) >= ' ') ++at;
  return at;
}

// Returns the punctuation that follows the string, or null if the text ends too soon to tell.
char* mend_string(char* at, const char* end, bool is_last) {
  constexpr int longest_escape = 12;
  while ((at = next_special(at, end)) != end) {
    if (*at == '"') {
      char* following = after_space(at + 1);
      if (following == end) return nullptr;
      if (*following == ':' || *following == ',' || *following == ']' || *following == '}') return following;
      *at++ = '\'';
    } else if (*at != '\\') {
      *at++ = ' ';
    } else if (!is_last && end - at < longest_escape) {
      return nullptr;
    } else if (const int length = escape_length(at)) {
      at += length;
    } else {
      *at++ = '/';  // as later versions of PyTorch do
    }
  }
  return nullptr;
}

// A copy that took no time has a bandwidth of inf, nan or -nan(ind), and a process group can lack its description.
void mend_value(char* colon) {
  char* value = after_space(colon + 1);
  if (*value == ',' && value > colon + 1) value[-1] = '0';
  const char* word = *value == '-' ? value + 1 : value;
  if (*word != 'i' && *word != 'I' && *word != 'N' && (*word != 'n' || word[1] != 'a')) return;
  std::fill_n(value, std::strcspn(value, ",}\""), ' ');
  *value = '0';
}

// Returns where the last string starts. What follows that may be incomplete, and is mended with the next block.
std::size_t mend(std::string& text, bool is_last) {
  char* const end = text.data() + text.size();
  const auto next_quote = [&](char* at) {
    return static_cast<char*>(std::memchr(at, '"', static_cast<std::size_t>(end - at)));
  };
  char* quote = next_quote(text.data());
  while (quote != nullptr) {
    char* punctuation = mend_string(quote + 1, end, is_last);
    if (punctuation == nullptr) break;
    char* following = next_quote(punctuation);
    if (following == nullptr && !is_last) break;
    if (*punctuation == ':') mend_value(punctuation);
    quote = following;
  }
  if (is_last) return text.size();
  return quote == nullptr ? 0 : static_cast<std::size_t>(quote - text.data());
}

}  // namespace

std::string MendedJson::next() {
  while (!ended_) {
    if (held_back_.size() > longest_string_mib << 20U)
      throw core::BadInput(fmt::format("it has a value of over {} MiB, which no trace has", longest_string_mib),
                           "Check that it is the file that the profiler wrote.");
    std::string block = next_block_();
    ended_ = block.empty();
    std::string text = std::move(held_back_) + decoder_.decode(std::move(block), ended_);
    const std::size_t whole = mend(text, ended_);
    held_back_ = text.substr(whole);
    text.resize(whole);
    if (!text.empty()) return text;
  }
  return {};
}

}  // namespace truepeak::formats::trace
