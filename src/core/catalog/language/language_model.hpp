#pragma once

// What decides how much a language model reads, computes and keeps for each token.

#include <optional>
#include <string>

namespace truepeak::core {

// The layers that attend in one way. The figures are sums over those layers.
struct AttentionLayers {
  int layers = 0;
  double cached_values = 0;  // keys and values, for each token of the context
  double multiply_adds = 0;  // for one new token and each token of the context
};

// The experts that a router chooses among. Shared experts, which every token uses, are ordinary weights.
struct Experts {
  int count = 0;  // in one layer
  int active = 0;
  int layers = 0;
  double parameters = 0;  // of all of them, in all layers

  [[nodiscard]] double active_share() const { return count > 0 ? static_cast<double>(active) / count : 0; }
};

struct LanguageModel {
  std::string name;
  int layers = 0;
  int hidden = 0;
  int heads = 0;
  int kv_heads = 0;
  int vocabulary = 0;
  bool tied_embeddings = false;    // one matrix turns tokens into vectors and back
  bool learned_positions = false;  // a table with a row for each position, which `parameters` leaves out
  double parameters = 0;           // of the text model alone
  Experts experts;
  AttentionLayers full;
  AttentionLayers sliding;
  int sliding_window = 0;
  bool latent = false;  // all heads share one compressed cache
  int linear_layers = 0;
  double state_values = 0;  // that those layers keep for one sequence, whatever its length
  std::optional<int> longest_context;
  bool estimated = false;  // its shape is that of a usual model of its size

  // Of the matrix that scores every token of the vocabulary. An untied embedding is as large again.
  [[nodiscard]] double head_parameters() const { return static_cast<double>(vocabulary) * hidden; }
  [[nodiscard]] double active_parameters() const {
    return parameters - experts.parameters * (1 - experts.active_share());
  }
  // In the layers, but not in their experts.
  [[nodiscard]] double dense_parameters() const {
    return parameters - experts.parameters - head_parameters() * (tied_embeddings ? 1 : 2);
  }
};

// How a model's bytes divide among the parts that a token reads differently.
struct WeightBytes {
  double embedding = 0;  // a token reads one row; nothing where it is tied to the head
  double head = 0;
  double experts = 0;
  double dense = 0;

  [[nodiscard]] double total() const { return embedding + head + experts + dense; }
};

// What a name, a config.json or a GGUF file says.
struct DescribedModel {
  LanguageModel model;
  std::optional<std::string> quantization;  // as it is spelled there
  std::optional<WeightBytes> bytes;         // where the tensors were counted
  bool gguf = false;                        // so llama.cpp or Ollama runs it
  bool ollama_tag = false;
  std::string note;  // a sentence on what had to be assumed
};

}  // namespace truepeak::core
