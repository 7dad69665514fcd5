#pragma once

// The lists of devices that llama.cpp prints as it starts.

#include <optional>
#include <string>
#include <vector>

#include "formats/pasted/language/llama_setup.hpp"

namespace truepeak::formats::paste {

class LlamaDevices {
 public:
  void read(const Line& line);
  // Those of the latest list. A build with two back ends lists a GPU twice, and `backends` then chooses.
  [[nodiscard]] const std::vector<LlamaDevice>& listed(const std::optional<std::string>& backends) const;
  // "CUDA" or "Vulkan", if the lists tell.
  [[nodiscard]] std::optional<std::string> backend() const;

 private:
  void read_named(const Line& line);

  std::vector<LlamaDevice> cuda_;
  std::vector<LlamaDevice> vulkan_;
  bool is_cuda_ = false;  // ROCm lists its devices in the same way
};

}  // namespace truepeak::formats::paste
