#pragma once

// The binary layout of a GGUF file: metadata, a table of tensors, and then the weights, which are not read.

#include <cstdint>
#include <istream>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <vector>

namespace truepeak::formats::model {

struct Tensor {
  std::string name;
  double row_length = 1;
  double values = 1;
  std::uint32_t type = 0;
  std::uint64_t offset = 0;  // from the start of the weights
};

struct GgufHeader {  // NOLINT(bugprone-exception-escape): the library's destructor allocates
  // Long texts are cut, and a list of texts or a long list is replaced by {"length": its length}.
  nlohmann::json metadata = nlohmann::json::object();
  std::vector<Tensor> tensors;
  std::optional<double> bytes_after;  // the rest of the file; a pipe does not tell
};

// Throws BadInput.
GgufHeader read_gguf_header(std::istream& file);

}  // namespace truepeak::formats::model
