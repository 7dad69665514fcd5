#pragma once

// Feeds RapidJSON a block at a time. No token spans two blocks, so it can parse them in place.

#include <rapidjson/stream.h>

#include <cstddef>
#include <string>

#include "formats/trace/mended_json.hpp"

namespace truepeak::formats::trace {

class JsonBlocks {
 public:
  explicit JsonBlocks(const NextBlock& next_block) : json_(next_block) {}

  std::string& advance() {
    offset_ += block_.size();
    return block_ = json_.next();
  }

  [[nodiscard]] std::size_t offset_of(const char* at) const {
    return offset_ + static_cast<std::size_t>(at - block_.data());
  }

 private:
  MendedJson json_;
  std::string block_;
  std::size_t offset_ = 0;
};

// RapidJSON names the methods. It reads a NUL as the end, and an empty block has one.
class JsonStream {
 public:
  using Ch = char;

  explicit JsonStream(JsonBlocks& blocks) : blocks_(&blocks) { advance(); }

  [[nodiscard]] char Peek() const { return *at_; }

  char Take() {
    const char byte = *at_;
    if (++at_ >= end_) [[unlikely]]
      advance();
    return byte;
  }

  [[nodiscard]] std::size_t Tell() const { return blocks_->offset_of(at_); }
  char* PutBegin() { return written_ = at_; }
  void Put(char byte) { *written_++ = byte; }
  std::size_t PutEnd(const char* begin) const { return static_cast<std::size_t>(written_ - begin); }

  [[nodiscard]] bool is_at_end() const { return at_ == end_; }

 private:
  void advance() {
    std::string& block = blocks_->advance();
    at_ = block.data();
    end_ = at_ + block.size();
  }

  JsonBlocks* blocks_;
  char* at_ = nullptr;
  char* end_ = nullptr;
  char* written_ = nullptr;
};

}  // namespace truepeak::formats::trace

// Lets the parser keep the stream in registers.
template <>
struct rapidjson::StreamTraits<truepeak::formats::trace::JsonStream> {
  static constexpr int copyOptimization = 1;
};
