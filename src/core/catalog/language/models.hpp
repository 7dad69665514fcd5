#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "core/catalog/language/language_model.hpp"

namespace truepeak::core {

// The contents of data/models.tsv.
const std::vector<LanguageModel>& language_models();

// By a name as people spell it, a repository's or a file's name, or an Ollama tag. Nothing unless it means one model,
// or several of one shape.
std::optional<DescribedModel> model_named(std::string_view name);

// The same. Throws BadInput with the nearest names, and the flags that describe a model.
DescribedModel find_model(std::string_view name);

// By what llama-bench prints, such as "qwen2 32B Q4_K - Medium", and its count of parameters. A model that the catalog
// lacks is estimated, unless it has experts whose share nothing shows.
std::optional<DescribedModel> model_of_type(std::string_view type, double parameters);

// What someone knows of a model that has no name or file.
struct ModelFacts {
  std::optional<double> parameters;
  std::optional<double> active_parameters;
  std::optional<int> layers;
  std::optional<int> hidden;
  std::optional<int> heads;
  std::optional<int> kv_heads;

  [[nodiscard]] bool any() const { return parameters || active_parameters || layers || hidden || heads || kv_heads; }
};

// With the shape of a usual model of that size for whatever is left out. Throws BadInput.
LanguageModel estimated_model(const ModelFacts& facts);

}  // namespace truepeak::core
