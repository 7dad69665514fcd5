#pragma once

// The files that describe a language model.

#include <istream>
#include <string>

#include "core/catalog/language/language_model.hpp"

namespace truepeak::formats {

// A config.json of Hugging Face's Transformers. Throws core::BadInput.
core::DescribedModel read_model_config(std::string bytes);

// Reads the header of a GGUF file, and none of its weights. Throws core::BadInput.
core::DescribedModel read_gguf(std::istream& file);

}  // namespace truepeak::formats
