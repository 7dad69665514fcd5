#pragma once

// Feeds RapidJSON a block at a time. Each block ends between two tokens, so it can parse them in place, and the next
// block is needed only where it skips white space.

#include <rapidjson/reader.h>

#include <cstddef>
#include <string>

#include "formats/trace/json_bytes.hpp"
#include "formats/trace/mended_json.hpp"

namespace truepeak::formats::trace {

struct JsonBlocks {
  MendedJson json;
  std::string current;
  std::size_t offset = 0;  // of the current block in the text
};

// A place in the blocks, which the parser copies. RapidJSON names the methods that start with a capital. It reads a NUL
// as the end.
class JsonStream {
 public:
  using Ch = char;

  explicit JsonStream(JsonBlocks& blocks) : blocks_(&blocks), at_(blocks.current.data()), end_(at_) {}

  [[nodiscard]] char Peek() const { return *at_; }
  char Take() { return *at_++; }
  [[nodiscard]] std::size_t Tell() const {
    return blocks_->offset + static_cast<std::size_t>(at_ - blocks_->current.data());
  }
  char* PutBegin() { return written_ = at_; }
  void Put(char byte) { *written_++ = byte; }
  std::size_t PutEnd(const char* begin) const { return static_cast<std::size_t>(written_ - begin); }

  [[gnu::always_inline]] void skip_space() {
    at_ = after_space(at_);
    if (is_at_end()) advance();
  }

  // After an escape the rest of a string has to move, which is left to the parser.
  [[gnu::always_inline]] void skip_plain_text() {
    if (written_ == at_) written_ = at_ = after_plain_text(at_, end_);
  }

  [[nodiscard]] bool is_at_end() const { return at_ == end_; }

 private:
  [[gnu::noinline]] void advance() {
    std::string& block = blocks_->current;
    do {
      blocks_->offset += block.size();
      block = blocks_->json.next();
      at_ = after_space(block.data());
      end_ = block.data() + block.size();
    } while (is_at_end() && !block.empty());
  }

  JsonBlocks* blocks_;
  char* at_;
  char* end_;
  char* written_ = nullptr;
};

}  // namespace truepeak::formats::trace

// The parser finds the start of a number's text only if it works on a copy.
template <>
struct rapidjson::StreamTraits<truepeak::formats::trace::JsonStream> {
  static constexpr int copyOptimization = 1;
};

// RapidJSON speeds up its own streams at these two places.

template <>
inline void rapidjson::SkipWhitespace(truepeak::formats::trace::JsonStream& is) {
  is.skip_space();
}

template <>
template <>
inline void rapidjson::Reader::ScanCopyUnescapedString(truepeak::formats::trace::JsonStream& stream,
                                                       truepeak::formats::trace::JsonStream& /*the_same*/) {
  stream.skip_plain_text();
}
