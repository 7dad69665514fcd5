#pragma once

// The layers that a GGUF file's metadata describes, as llama.cpp runs them.

#include <vector>

#include "formats/model/dimensions.hpp"
#include "formats/model/families.hpp"
#include "formats/model/settings.hpp"

namespace truepeak::formats::model {

// `settings` are those under the architecture's name. Throws BadInput.
std::vector<Layer> layers_in_metadata(const Settings& settings, const Family& family, int hidden);

}  // namespace truepeak::formats::model
