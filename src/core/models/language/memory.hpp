#pragma once

// What a language model needs of its GPUs' memory, and what becomes of it if they have too little.

#include <optional>
#include <span>

#include "core/evidence/language_work.hpp"
#include "core/models/language/gpu_rates.hpp"

namespace truepeak::core {

// Bytes on all the GPUs together.
struct MemoryNeed {
  double weights = 0;
  double cache = 0;
  double working = 0;  // the engine's own, and its buffers

  [[nodiscard]] double total() const { return weights + cache + working; }
};

double memory_of(std::span<const GpuRates> gpus);
// What the engine takes of that by default.
double memory_for(const LanguageWork& work, std::span<const GpuRates> gpus);

// For so many sequences, with that much of the model left out.
MemoryNeed memory_need(const LanguageWork& work, std::size_t gpus, double sequences, const OnHost& on_host = {});

// How the work runs in the memory that there is.
struct Placement {
  OnHost on_host;
  double sequences = 1;  // a server makes the others wait
  bool spilled = false;  // more is on the host than was asked for
};

// Nothing where it cannot run at all.
std::optional<Placement> place(const LanguageWork& work, std::span<const GpuRates> gpus);

// All of the model is on the GPUs, with the cache of all of its sequences.
bool fits_whole(const LanguageWork& work, std::span<const GpuRates> gpus);

// The most tokens that each sequence can have for that to hold, up to the model's own limit. 0 if there is no room.
double longest_context(LanguageWork work, std::span<const GpuRates> gpus);

}  // namespace truepeak::core
