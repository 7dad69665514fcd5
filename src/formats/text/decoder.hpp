#pragma once

// The one place where a user's bytes become text. They are UTF-8, or UTF-16 if a byte order mark says so, as it does
// after PowerShell's `>`. The text is UTF-8 without the mark, and has U+FFFD in place of whatever was invalid.

#include <optional>
#include <string>

namespace truepeak::formats {

// For a file that is read a block at a time.
class Decoder {
 public:
  // A character that the end of a block cuts in two comes with the next block.
  std::string decode(std::string block, bool is_last);

 private:
  enum class Encoding { utf8, utf16_little_endian, utf16_big_endian };

  Encoding take_byte_order_mark();

  std::optional<Encoding> encoding_;
  std::string bytes_;  // not yet decoded
};

std::string text_of(std::string bytes);

}  // namespace truepeak::formats
