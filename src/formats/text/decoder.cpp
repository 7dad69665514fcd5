#include "formats/text/decoder.hpp"

#include <utf8/checked.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <iterator>
#include <string_view>
#include <utility>

namespace truepeak::formats {
namespace {

constexpr std::size_t longest_character = 4;

bool is_first_half(char16_t unit) { return unit >= 0xD800 && unit < 0xDC00; }
bool is_second_half(char16_t unit) { return unit >= 0xDC00 && unit < 0xE000; }

// Nearly every file is ASCII, which is many times quicker to see.
bool is_ascii(std::string_view text) {
  std::uint64_t bits = 0;
  for (std::uint64_t word = 0; text.size() >= sizeof word; text.remove_prefix(sizeof word)) {
    std::memcpy(&word, text.data(), sizeof word);
    bits |= word;
  }
  for (const char byte : text) bits |= static_cast<unsigned char>(byte);
  return (bits & 0x8080808080808080) == 0;
}

// Both leave a character that may be unfinished in `bytes`, unless they are the last.

std::string take_utf8(std::string& bytes, bool is_last) {
  const std::size_t tail = is_last ? 0 : std::min(bytes.size(), longest_character - 1);
  const auto starts_a_sequence = [](unsigned char byte) { return byte >= 0xC0; };
  const auto cut = std::find_if(bytes.end() - static_cast<std::ptrdiff_t>(tail), bytes.end(), starts_a_sequence);
  std::string text = std::exchange(bytes, std::string(cut, bytes.end()));
  text.resize(text.size() - bytes.size());
  if (is_ascii(text) || utf8::is_valid(text.begin(), text.end())) return text;
  std::string valid;
  utf8::replace_invalid(text.begin(), text.end(), std::back_inserter(valid));
  return valid;
}

std::string take_utf16(std::string& bytes, bool little_endian, bool is_last) {
  std::u16string units;
  for (std::size_t at = 0; at + 1 < bytes.size(); at += 2) {
    const auto low = static_cast<unsigned char>(bytes[little_endian ? at : at + 1]);
    const auto high = static_cast<unsigned char>(bytes[little_endian ? at + 1 : at]);
    units += static_cast<char16_t>(high << 8U | low);
  }
  if (!is_last && !units.empty() && is_first_half(units.back())) units.pop_back();
  bytes.erase(0, 2 * units.size());
  // The library replaces invalid UTF-8 itself, but throws at half a surrogate pair.
  for (std::size_t at = 0; at < units.size(); ++at) {
    if (is_first_half(units[at]) && is_second_half(units[at + 1])) {
      ++at;
    } else if (is_first_half(units[at]) || is_second_half(units[at])) {
      units[at] = u'\uFFFD';
    }
  }
  std::string text;
  utf8::utf16to8(units.begin(), units.end(), std::back_inserter(text));
  return text;
}

}  // namespace

std::string Decoder::decode(std::string block, bool is_last) {
  bytes_ = std::move(block.insert(0, bytes_));
  if (!encoding_ && !is_last && bytes_.size() < longest_character) return {};
  if (!encoding_) encoding_ = take_byte_order_mark();
  if (encoding_ == Encoding::utf8) return take_utf8(bytes_, is_last);
  return take_utf16(bytes_, encoding_ == Encoding::utf16_little_endian, is_last);
}

Decoder::Encoding Decoder::take_byte_order_mark() {
  constexpr std::pair<std::string_view, Encoding> marks[] = {{"\xEF\xBB\xBF", Encoding::utf8},
                                                             {"\xFF\xFE", Encoding::utf16_little_endian},
                                                             {"\xFE\xFF", Encoding::utf16_big_endian}};
  for (const auto& [mark, encoding] : marks) {
    if (!bytes_.starts_with(mark)) continue;
    bytes_.erase(0, mark.size());
    return encoding;
  }
  return Encoding::utf8;
}

std::string text_of(std::string bytes) { return Decoder().decode(std::move(bytes), true); }

}  // namespace truepeak::formats
