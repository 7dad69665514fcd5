// How many bytes a quantization leaves in each part of a model.

#include <algorithm>
#include <cmath>

#include "core/catalog/language/model_rows.hpp"
#include "core/catalog/language/quantization.hpp"

namespace truepeak::core {
namespace {

constexpr double weight_bits_in_a_byte = 8;
constexpr double unquantized_bits = 16;

// Most of llama.cpp's types pack a row in blocks of this many weights. Other rows fall back to a larger type, and a
// head to Q8_0.
constexpr int weights_in_a_block = 256;
constexpr double fallback_head_bits = 8.5;

// Of a feed-forward network's three matrices, two have rows as long as the hidden size, and one as its own width.
constexpr double feed_forward_matrices = 3;
constexpr double share_with_hidden_rows = 2 / feed_forward_matrices;

struct PartBits {
  double embedding = 0;
  double head = 0;
  double experts = 0;
  double dense = 0;
};

bool experts_fill_blocks(const LanguageModel& model) {
  if (model.estimated || model.experts.parameters <= 0) return true;
  const double matrices = feed_forward_matrices * model.experts.count * model.experts.layers;
  return std::fmod(std::round(model.experts.parameters / matrices / model.hidden), weights_in_a_block) == 0;
}

PartBits bits_in_gguf(const LanguageModel& model, const Quantization& type, const ModelRow* row) {
  const bool hidden_fills_blocks = model.estimated || model.hidden % weights_in_a_block == 0;
  const auto with_fallback = [&](double bits, double share) {
    return bits + share * std::max(type.fallback_bits.value_or(bits) - bits, 0.0);
  };
  const double by_hidden = hidden_fills_blocks ? 0 : share_with_hidden_rows;
  const double by_width = experts_fill_blocks(model) ? 0 : 1 - share_with_hidden_rows;
  const double dense = model.experts.count > 0 ? type.beside_experts_bits.value_or(type.bits) : type.bits;
  PartBits bits{.embedding = with_fallback(type.embedding_bits, hidden_fills_blocks ? 0 : 1),
                .head = hidden_fills_blocks ? type.head_bits : std::max(type.head_bits, fallback_head_bits),
                .experts = with_fallback(type.bits, by_hidden + by_width),
                .dense = with_fallback(dense, by_hidden)};

  // Experts that were published in one of llama.cpp's types stay in it.
  if (row && row->only_experts_quantized) {
    const Quantization published = find_quantization(row->published_as.value());
    if (published.in_gguf) bits.experts = published.bits;
  }
  return bits;
}

PartBits bits_in_checkpoint(const LanguageModel& model, const Quantization& type, const ModelRow* row) {
  const double kept = std::max(type.bits, unquantized_bits);
  const bool published_so = row != nullptr && row->only_experts_quantized && row->published_as == type.id;
  const bool only_experts = model.experts.count > 0 && (published_so || type.beside_experts_bits);
  return {.embedding = kept, .head = kept, .experts = type.bits, .dense = only_experts ? kept : type.bits};
}

}  // namespace

WeightBytes weight_bytes(const LanguageModel& model, const Quantization& quantization, bool gguf) {
  const ModelRow* row = model_row(model.name);
  const PartBits bits = gguf ? bits_in_gguf(model, quantization, row) : bits_in_checkpoint(model, quantization, row);
  return {.embedding = model.tied_embeddings ? 0 : model.head_parameters() * bits.embedding / weight_bits_in_a_byte,
          .head = model.head_parameters() * bits.head / weight_bits_in_a_byte,
          .experts = model.experts.parameters * bits.experts / weight_bits_in_a_byte,
          .dense = model.dense_parameters() * bits.dense / weight_bits_in_a_byte};
}

WeightBytes weight_bytes(const LanguageModel& model, const Quantization& quantization, bool gguf, double total) {
  const WeightBytes usual = weight_bytes(model, quantization, gguf);
  const double scale = total / usual.total();
  return {usual.embedding * scale, usual.head * scale, usual.experts * scale, usual.dense * scale};
}

}  // namespace truepeak::core
