#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "core/base/errors.hpp"
#include "core/compare/digest.hpp"

namespace truepeak::formats {

// A document that is whole, but holds no benchmarks.
class NothingToCompare : public core::BadInput {
  using BadInput::BadInput;
};

// Reads saved runs for `compare`, on one thread. It takes the saved figures and ledgers and passes over the raw
// evidence, which is four fifths of a file. Only a run of another version is explained again.
class DigestReader {
 public:
  // Throws BadInput.
  core::compare::Digest read(std::string_view text);

  using Topics = std::map<std::string, std::shared_ptr<const core::compare::Topic>>;

 private:
  Topics topics_;
};

}  // namespace truepeak::formats
