#pragma once

// PyTorch prints its JSON without a library, so real traces are often not quite JSON. This mends them, a block at a
// time, for a parser that keeps to the standard.

#include <functional>
#include <future>
#include <string>

#include "formats/text/decoder.hpp"

namespace truepeak::formats::trace {

// The next bytes of a file; none at its end.
using NextBlock = std::function<std::string()>;

class MendedJson {
 public:
  explicit MendedJson(NextBlock next_block);

  // UTF-8 that ends just before a string, or where the file does. Empty at the end. Throws core::BadInput.
  std::string next();

 private:
  void mend_ahead();
  std::string mend_next();

  NextBlock next_block_;
  Decoder decoder_;
  std::string held_back_;
  bool ended_ = false;
  std::future<std::string> ahead_;  // last, because it uses the others until it is destroyed
};

}  // namespace truepeak::formats::trace
