#pragma once

// Feeds RapidJSON a block at a time. Each block ends between two tokens, so it can parse them in place, and the next
// block is needed only where it skips white space.

#include <rapidjson/reader.h>

#include <cstddef>
#include <string>

#include "formats/trace/json_bytes.hpp"
#include "formats/trace/mended_json.hpp"

namespace truepeak::formats::trace {

// RapidJSON names the methods that start with a capital. It reads a NUL as the end.
class JsonStream {
 public:
  using Ch = char;

  explicit JsonStream(const NextBlock& next_block) : json_(next_block) {}

  [[nodiscard]] char Peek() const { return *at_; }
  char Take() { return *at_++; }
  [[nodiscard]] std::size_t Tell() const { return offset_ + static_cast<std::size_t>(at_ - block_.data()); }
  // Where the value's text starts. The parser asks before it reads a string, but after it has read a number.
  char* PutBegin() { return written_ = *token_ == '"' ? at_ : token_; }
  void Put(char byte) { *written_++ = byte; }
  std::size_t PutEnd(const char* begin) const { return static_cast<std::size_t>(written_ - begin); }

  [[gnu::always_inline]] void skip_space() {
    token_ = at_ = after_space(at_);
    if (is_at_end()) advance();
  }

  // After an escape the rest of a string has to move, which is left to the parser.
  [[gnu::always_inline]] void skip_plain_text() {
    if (written_ == at_) written_ = at_ = after_plain_text(at_, end_);
  }

  [[nodiscard]] bool is_at_end() const { return at_ == end_; }

 private:
  [[gnu::noinline]] void advance() {
    do {
      offset_ += block_.size();
      block_ = json_.next();
      token_ = at_ = after_space(block_.data());
      end_ = block_.data() + block_.size();
    } while (is_at_end() && !block_.empty());
  }

  MendedJson json_;
  std::string block_;
  std::size_t offset_ = 0;  // of the block in the text
  char* at_ = block_.data();
  char* end_ = at_;
  char* token_ = at_;
  char* written_ = at_;
};

}  // namespace truepeak::formats::trace

// RapidJSON speeds up its own streams at these two places.

template <>
[[gnu::always_inline]] inline void rapidjson::SkipWhitespace(truepeak::formats::trace::JsonStream& is) {
  is.skip_space();
}

template <>
template <>
inline void rapidjson::Reader::ScanCopyUnescapedString(truepeak::formats::trace::JsonStream& stream,
                                                       truepeak::formats::trace::JsonStream& /*the_same*/) {
  stream.skip_plain_text();
}
