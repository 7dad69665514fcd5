#include "formats/trace/mended_json.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cstring>
#include <string_view>
#include <utility>

#include "core/base/errors.hpp"
#include "formats/trace/json_bytes.hpp"

namespace truepeak::formats::trace {
namespace {

constexpr std::size_t longest_string_mib = 16;
constexpr std::ptrdiff_t longest_quoting_name = 4096;

// Every pointer here is into a std::string, whose closing NUL stops each loop.

// The number in "\u00e9", or -1.
int code_unit(const char* at) {
  if (at[0] != '\\' || at[1] != 'u') return -1;
  for (int digit = 2; digit < 6; ++digit) {
    if (std::isxdigit(static_cast<unsigned char>(at[digit])) == 0) return -1;
  }
  return std::stoi(std::string(at + 2, 4), nullptr, 16);
}

// 0 if the backslash is part of a Windows path. PyTorch escapes no control character, so "torch\nn" is a path too.
int escape_length(const char* at) {
  if (at[1] == '"' || at[1] == '\\' || at[1] == '/') return 2;
  const auto is_surrogate = [](int unit, int first) { return unit >= first && unit < first + 0x400; };
  const int unit = code_unit(at);
  if (is_surrogate(unit, 0xd800)) return is_surrogate(code_unit(at + 6), 0xdc00) ? 12 : 0;
  return unit < 0 || is_surrogate(unit, 0xdc00) ? 0 : 6;
}

// A Python function's name can hold a line of source, with quotation marks that look like the string's end. But the
// pid follows every name, before the next event's "ph".
void mend_quotes_in_name(char* first, const char* end) {
  const std::string_view ahead(first, static_cast<std::size_t>(std::min(end - first, longest_quoting_name)));
  const std::size_t length = ahead.find(R"(", "pid":)");
  if (length != std::string_view::npos && ahead.find(R"("ph":)") > length)
    std::replace(first, first + length, '"', '\'');
}

// Returns the punctuation that follows the string, or null if the text ends too soon to tell.
char* mend_string(char* at, const char* end, bool is_last) {
  bool has_quotes = false;
  while ((at = after_plain_text(at, end)) != end) {
    if (*at == '"') {
      char* following = after_space(at + 1);
      if (*following == ':' || *following == ',' || *following == ']' || *following == '}') return following;
      if (following == end) return nullptr;
    }
    if (!is_last && end - at < longest_quoting_name) return nullptr;
    if (*at == '"') {
      if (!std::exchange(has_quotes, true)) mend_quotes_in_name(at, end);
      *at++ = '\'';
    } else if (*at != '\\') {
      *at++ = ' ';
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
    if (at = after_space(at); *at == '"') return at;
    return static_cast<char*>(std::memchr(at, '"', static_cast<std::size_t>(end - at)));
  };
  char* quote = next_quote(text.data());
  while (quote != nullptr) {
    char* punctuation = mend_string(quote + 1, end, is_last);
    if (punctuation == nullptr) break;
    char* following = next_quote(punctuation + 1);
    if (following == nullptr && !is_last) break;
    if (*punctuation == ':') mend_value(punctuation);
    quote = following;
  }
  if (is_last) return text.size();
  return quote == nullptr ? 0 : static_cast<std::size_t>(quote - text.data());
}

}  // namespace

MendedJson::MendedJson(NextBlock next_block) : next_block_(std::move(next_block)) { mend_ahead(); }

// Mending takes half as long as parsing, so they overlap.
void MendedJson::mend_ahead() { ahead_ = std::async(&MendedJson::mend_next, this); }

std::string MendedJson::next() {
  std::string text = ahead_.get();
  mend_ahead();
  return text;
}

std::string MendedJson::mend_next() {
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
