#include "core/models/language/memory.hpp"

#include <algorithm>
#include <cmath>

#include "core/models/language/pass.hpp"

namespace truepeak::core {
namespace {

// On each GPU: CUDA's context and the kernels, and for a server also its graphs and activations.
constexpr double gguf_engine_bytes = 0.4e9;
constexpr double server_engine_bytes = 1.5e9;
constexpr double float_bytes = 4;
// Of FP32 vectors of the model's width, for each token of a micro-batch.
constexpr double live_vectors = 16;
// Without flash attention, the scores are copied to FP16 before they weigh the values.
constexpr double with_half_precision_copy = 1.5;
// Servers take this share of the memory by default, and run no more sequences than this at once.
constexpr double server_memory_share = 0.92;
constexpr double most_server_sequences = 2048;
constexpr double most_gguf_sequences = 256;
// Beyond any model's context, for one that states none.
constexpr double longest_searched_context = 1 << 24;

double sequence_bytes(const LanguageWork& work, std::size_t gpus, double tokens) {
  // Where matrices are split, each GPU needs a whole head of the cache.
  const double heads = work.model.latent ? 1 : work.model.kv_heads;
  const double copies = work.split == Split::tensors && !work.engine.gguf ? static_cast<double>(gpus) / heads : 1;
  return cache_bytes(work, tokens) * std::max(copies, 1.0) + work.model.state_values * float_bytes;
}

double working_bytes(const LanguageWork& work, std::size_t gpus) {
  const auto count = static_cast<double>(gpus);
  if (!work.engine.gguf) return server_engine_bytes * count;
  const LanguageModel& model = work.model;
  const double attended = std::max(work.longest_sequence(), work.reserved_context.value_or(0));
  const double scores = work.flash_attention ? 0 : model.heads * attended * with_half_precision_copy;
  const double vectors = live_vectors * model.hidden + scores;
  const double widest = std::max<double>(vectors, model.vocabulary);
  return gguf_engine_bytes * count + (widest + vectors * (count - 1)) * work.micro_batch * float_bytes;
}

double sequences_that_fit(const LanguageWork& work, std::span<const GpuRates> gpus) {
  const double room = memory_of(gpus) * server_memory_share - memory_need(work, gpus.size(), 0).total();
  const double most = work.engine.gguf ? most_gguf_sequences : most_server_sequences;
  return std::clamp(std::floor(room / sequence_bytes(work, gpus.size(), work.longest_sequence())), 1.0, most);
}

double sequences_asked(const LanguageWork& work, std::span<const GpuRates> gpus) {
  return std::isinf(work.batch) ? sequences_that_fit(work, gpus) : work.batch;
}

OnHost with_layers_moved(OnHost on_host, double share) {
  return {std::max(on_host.layers, share), std::max(on_host.experts, share), std::max(on_host.cache, share)};
}

}  // namespace

double memory_of(std::span<const GpuRates> gpus) {
  double bytes = 0;
  for (const GpuRates& gpu : gpus) bytes += gpu.memory_bytes;
  return bytes;
}

double memory_for(const LanguageWork& work, std::span<const GpuRates> gpus) {
  return memory_of(gpus) * (work.engine.gguf ? 1 : server_memory_share);
}

MemoryNeed memory_need(const LanguageWork& work, std::size_t gpus, double sequences, const OnHost& on_host) {
  const WeightBytes& bytes = work.bytes;
  const double reserved = sequences > 0 ? work.reserved_context.value_or(0) / sequences : 0;
  const double tokens = std::max(work.longest_sequence(), reserved);
  // llama.cpp looks tokens up on the CPU.
  return {.weights = bytes.dense * (1 - on_host.layers) + bytes.experts * (1 - on_host.experts) +
                     (on_host.layers < 1 ? bytes.head : 0) + (work.engine.gguf ? 0 : bytes.embedding),
          .cache = sequence_bytes(work, gpus, tokens) * sequences * (1 - on_host.cache),
          .working = working_bytes(work, gpus)};
}

std::optional<Placement> place(const LanguageWork& work, std::span<const GpuRates> gpus) {
  Placement placement{.on_host = work.on_host.value_or(OnHost{}), .sequences = sequences_asked(work, gpus)};
  const auto has_room = [&](double sequences, const OnHost& on_host) {
    return memory_need(work, gpus.size(), sequences, on_host).total() <= memory_of(gpus);
  };
  if (!work.engine.gguf) {
    placement.sequences = std::min(placement.sequences, sequences_that_fit(work, gpus));
    return has_room(1, {}) ? std::optional(placement) : std::nullopt;
  }
  // A GPU that shares the host's memory has nowhere to spill to.
  if (gpus.front().host_link == 0) {
    placement.on_host = {};
    return has_room(placement.sequences, {}) ? std::optional(placement) : std::nullopt;
  }

  const auto fits_now = [&] { return has_room(placement.sequences, placement.on_host); };
  placement.spilled = !fits_now();
  // A token reads few of the experts, so they cost least on the host.
  const int expert_layers = work.engine.spills_experts_first ? work.model.experts.layers : 0;
  for (int moved = 1; moved <= expert_layers && !fits_now(); ++moved)
    placement.on_host.experts = std::max(placement.on_host.experts, static_cast<double>(moved) / expert_layers);
  for (int moved = 1; moved <= work.model.layers && !fits_now(); ++moved)
    placement.on_host = with_layers_moved(placement.on_host, static_cast<double>(moved) / work.model.layers);
  return placement;
}

bool fits_whole(const LanguageWork& work, std::span<const GpuRates> gpus) {
  return memory_need(work, gpus.size(), sequences_asked(work, gpus)).total() <= memory_for(work, gpus);
}

double longest_context(LanguageWork work, std::span<const GpuRates> gpus) {
  if (std::isinf(work.batch)) work.batch = 1;
  work.prompt = work.generate = 0;
  work.reserved_context.reset();
  double fitting = 0;
  double too_long = work.model.longest_context.value_or(longest_searched_context) + 1;
  while (too_long - fitting > 1) {
    work.context = std::floor((fitting + too_long) / 2);
    (fits_whole(work, gpus) ? fitting : too_long) = work.context;
  }
  return fitting;
}

}  // namespace truepeak::core
