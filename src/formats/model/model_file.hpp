#pragma once

// The files that describe a language model.

#include <cstddef>
#include <istream>
#include <optional>
#include <string>

#include "core/catalog/language/language_model.hpp"

namespace truepeak::formats {

// In bytes. A config that lists the format of every expert has 3 MB, and a header with a large vocabulary has 16 MB.
inline constexpr std::size_t largest_model_config = std::size_t{16} << 20U;
inline constexpr std::size_t largest_gguf_header = std::size_t{128} << 20U;

// A config.json of Hugging Face's Transformers. The name is empty if the file has none. Throws core::BadInput.
core::DescribedModel read_model_config(std::string bytes);

// The quantization in the hf_quant_config.json that NVIDIA's ModelOpt saves beside a config.json, which then often
// says nothing of it. Throws core::BadInput.
std::optional<std::string> read_modelopt_config(std::string bytes);

// Reads the header of a GGUF file, and none of its weights. The name is empty if the file has none. Throws
// core::BadInput.
core::DescribedModel read_gguf(std::istream& file);

}  // namespace truepeak::formats
