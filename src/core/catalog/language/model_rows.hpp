#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/catalog/language/language_model.hpp"

namespace truepeak::core {

// A row of data/models.tsv: a model, and how it is named and published.
struct ModelRow {
  LanguageModel model;
  std::string architecture;  // as llama.cpp calls it
  bool borrows_shape = false;
  std::optional<std::string> published_as;  // the quantization of its maker's checkpoint, if that has one
  bool only_experts_quantized = false;      // in that checkpoint
  std::vector<std::string> aliases;
  std::vector<std::string> ollama_tags;  // those that do not follow from its names
  std::string ollama_quantization;
  std::string note;
};

const std::vector<ModelRow>& model_rows();

// By its exact name, or null.
const ModelRow* model_row(std::string_view name);

// Whether a token costs the same in both.
bool same_shape(const LanguageModel& one, const LanguageModel& other);

// Layers that keep a key and a value for each of `kv_heads`.
AttentionLayers grouped_attention(int layers, int heads, int kv_heads, int head_size);

}  // namespace truepeak::core
