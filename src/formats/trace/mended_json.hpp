#pragma once

// PyTorch prints its JSON without a library, so real traces are often not quite JSON. This mends them, a block at a
// time, for a parser that keeps to the standard. Valid JSON keeps its meaning.

#include <cstdint>
#include <functional>
#include <string>

#include "formats/text/decoder.hpp"

namespace truepeak::formats::trace {

// The next bytes of a file; none at its end.
using NextBlock = std::function<std::string()>;

class MendedJson {
 public:
  explicit MendedJson(NextBlock next_block) : next_block_(std::move(next_block)) {}

  // UTF-8 that never ends inside a string or a number, unless the file does. Empty at the end. Throws core::BadInput.
  std::string next();

 private:
  NextBlock next_block_;
  Decoder decoder_;
  std::string held_back_;
  bool ended_ = false;
};

}  // namespace truepeak::formats::trace
