#pragma once

// Finds the catalog's models that a bare name can mean.

#include <string_view>
#include <vector>

#include "core/catalog/language/model_rows.hpp"

namespace truepeak::core {

struct NameMatch {
  const ModelRow* row = nullptr;       // where the name means one model, or several of one shape
  bool complete = false;               // it left out nothing of that model's name
  std::vector<const ModelRow*> meant;  // every model that it is a part of the name of
};

// `name` has no folder, extension or quantization. Ollama leaves the number off a family's first version, so in its
// tags a missing version does not stand for any version.
NameMatch match_model_name(std::string_view name, bool ollama_tag);

// The models whose names have most in common with one that means none, nearest first.
std::vector<const ModelRow*> models_named_like(std::string_view name);

}  // namespace truepeak::core
