#pragma once

// What a language model is asked to do, and how its engine is set up. As in all evidence, the result is left out.

#include <optional>
#include <string>
#include <vector>

#include "core/base/ids.hpp"
#include "core/catalog/language/engines.hpp"
#include "core/catalog/language/quantization.hpp"

namespace truepeak::core {

// Decode generates tokens, and prefill reads a prompt.
enum class TokenPhase { decode, prefill, train };

constexpr auto ids_of(TokenPhase /*tag*/) {
  return ids_by_value<TokenPhase>(
      {{TokenPhase::decode, "decode"}, {TokenPhase::prefill, "prefill"}, {TokenPhase::train, "train"}});
}

// With `layers`, each GPU holds some of them whole. With `tensors`, each holds a part of every matrix.
enum class Split { layers, tensors };

constexpr auto ids_of(Split /*tag*/) {
  return ids_by_value<Split>({{Split::layers, "layers"}, {Split::tensors, "tensors"}});
}

// The shares of a model that are in the host's memory.
struct OnHost {
  double layers = 0;
  double experts = 0;  // those in the layers above among them
  double cache = 0;    // likewise

  [[nodiscard]] bool any() const { return layers > 0 || experts > 0 || cache > 0; }
};

struct LanguageWork {
  // llama-bench's defaults, which most published figures have.
  static constexpr double usual_prompt = 512;
  static constexpr double usual_generate = 128;
  static constexpr int usual_micro_batch = 512;

  TokenPhase phase = TokenPhase::decode;
  LanguageModel model;
  Quantization quantization;
  WeightBytes bytes;
  Engine engine;

  double context = 0;  // these three are the tokens of one sequence
  double prompt = 0;
  double generate = 0;
  double batch = 1;            // sequences at once; infinite for as many as fit
  bool counts_prompt = false;  // a decode whose rate counts the prompt's tokens and their time too

  bool flash_attention = true;
  double cache_value_bytes = 2;
  std::optional<double> reserved_context;  // for all sequences, where the engine sets aside more than they need
  int micro_batch = usual_micro_batch;
  Split split = Split::layers;
  std::optional<OnHost> on_host;         // nothing for only what does not fit
  bool without_gpu = false;              // not even for prompts
  std::optional<double> host_bandwidth;  // of its memory, as a program reaches it

  [[nodiscard]] double longest_sequence() const { return context + prompt + generate; }
  // A server's benchmarks count generated tokens over the whole time, since it reads prompts between them.
  [[nodiscard]] bool times_prompt() const { return phase == TokenPhase::prefill || counts_prompt || !engine.gguf; }
};

}  // namespace truepeak::core
