#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/metric.hpp"
#include "core/catalog/language/language_model.hpp"

namespace truepeak::core {

// What a kernel must do to a weight before it can multiply by it.
enum class Packing {
  plain,     // nothing: the arithmetic takes it as it is, as in F16, FP8 and NVFP4
  blocks,    // scale it, as in Q4_0, Q8_0, MXFP4, AWQ and GPTQ
  nested,    // scale it by scales that are packed too, as in Q4_K
  codebook,  // look it up in a table, as in IQ2_XXS
};

constexpr auto ids_of(Packing /*tag*/) {
  using enum Packing;
  return ids_by_value<Packing>({{plain, "plain"}, {blocks, "blocks"}, {nested, "nested"}, {codebook, "codebook"}});
}

// A row of data/quantizations.tsv. Bits are means for one weight, with its share of the scales.
struct Quantization {
  std::string id;
  Packing packing = Packing::plain;
  Metric arithmetic = Metric::tensor_fp16;  // of a server's multiplies, on a board that has it
  bool in_gguf = false;                     // llama.cpp and Ollama run it
  bool in_safetensors = false;              // servers do
  double bits = 0;                          // of the layers' matrices
  double head_bits = 0;
  double embedding_bits = 0;
  std::optional<double> fallback_bits;        // of a matrix whose rows do not fill whole blocks of 256 weights
  std::optional<double> beside_experts_bits;  // of the other matrices of a model with experts, where they get more

  [[nodiscard]] bool is_in(bool gguf) const { return gguf ? in_gguf : in_safetensors; }
};

// In any common spelling. Nothing for an unknown one.
std::optional<Quantization> quantization_named(std::string_view name);

// The same where the kind of file is known, which decides what a loose name such as "4bit" or "int8" means.
std::optional<Quantization> quantization_named(std::string_view name, bool gguf);

// As quantization_named, but throws BadInput with the nearest names, and the flag that gives a model's size.
Quantization find_quantization(std::string_view name);

// The usual one that comes nearest to so many bits for each weight.
Quantization quantization_near(double bits, bool gguf);

std::vector<std::string> quantization_ids();

// What a file of this model holds. A GGUF file and a server's checkpoint keep different parts at more bits.
WeightBytes weight_bytes(const LanguageModel& model, const Quantization& quantization, bool gguf);

// The same for a file whose size is known.
WeightBytes weight_bytes(const LanguageModel& model, const Quantization& quantization, bool gguf, double total);

}  // namespace truepeak::core
