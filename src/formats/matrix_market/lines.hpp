#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <utility>

#include "formats/text/decoder.hpp"

namespace truepeak::formats::mtx {

// Gives the next block of a stream; an empty one is the end.
using ByteSource = std::function<std::string()>;

inline constexpr std::size_t longest_line = std::size_t{1} << 20U;

// The lines of a stream, and the fields of the current line from left to right. It holds one block at a time.
class Lines {
 public:
  explicit Lines(ByteSource source) : source_(std::move(source)) {}
  Lines(const Lines&) = delete;
  Lines& operator=(const Lines&) = delete;

  // Both are false at the end. The second passes over blank lines and comments.
  bool advance();
  bool advance_to_fields();

  [[nodiscard]] std::string_view text() const { return text_; }
  // Whether more than a comment is left of the line.
  [[nodiscard]] bool has_fields() const { return !fields_.empty() && fields_.front() != '%'; }

  // A field that is missing or wrong is refused, as `what`.
  std::string_view take_word(std::string_view what);
  std::uint64_t take_whole(std::string_view what);
  double take_real(std::string_view what);

  // Throws BadInput, with the line's number and text.
  [[noreturn]] void refuse(std::string_view fault, std::string help = {}) const;

 private:
  void refill();
  void skip_to_field(std::size_t from);
  // False unless the next field is plainly such a number.
  template <typename Number>
  bool take_plain(Number& value);

  ByteSource source_;
  Decoder decoder_;
  bool at_end_ = false;
  std::string buffer_;
  std::string_view ahead_;  // the part of the buffer after the current line
  std::string_view text_;
  std::string_view fields_;  // that have not been taken
  std::uint64_t number_ = 0;
};

// A short piece of a file in quotes, with all but printable ASCII escaped.
std::string excerpt(std::string_view text);

}  // namespace truepeak::formats::mtx
