#pragma once

// What was read of a language model's speed, as text that a test can compare.

#include <fmt/format.h>

#include <optional>
#include <string>
#include <vector>

#include "unit/pasted_samples.hpp"

namespace truepeak::formats::samples {

template <typename Value>
std::string labelled(const char* label, const std::optional<Value>& value) {
  return value ? fmt::format(" {}={}", label, *value) : "";
}

// Only what is set.
inline std::string described(const core::EngineSettings& settings) {
  const auto list = [](const char* label, const auto& values) {
    return values.empty() ? "" : fmt::format(" {}={}", label, fmt::join(values, "+"));
  };
  return settings.engine + labelled("build", settings.build) + (settings.fork ? " fork" : "") +
         labelled("backends", settings.backends) + list("gpus", settings.gpus) + labelled("type", settings.model_type) +
         labelled("name", settings.model_name) + labelled("bytes", settings.model_bytes) +
         labelled("parameters", settings.parameters) + labelled("layers", settings.gpu_layers) +
         labelled("experts", settings.cpu_expert_layers) + list("listed", settings.listed_cpu_expert_layers) +
         (settings.other_tensors_placed ? " others" : "") + labelled("cpu", settings.cpu_share) +
         (settings.cache_on_cpu ? " cache-on-cpu" : "") + (settings.split_by_rows ? " by-rows" : "") +
         labelled("flash", settings.flash_attention) + labelled("k", settings.key_type) +
         labelled("v", settings.value_type) + labelled("batch", settings.micro_batch) +
         labelled("reserved", settings.reserved_context);
}

// "generated 41.5: 0+128 after 1024 x1" is the rate, then the prompt's and the generated tokens, and the context.
inline std::string described(const core::TokenRate& rate) {
  const char* const counted[] = {"prompt", "generated", "both"};
  return fmt::format("{} {}: {}+{} after {} x{}", counted[static_cast<int>(rate.counted)], rate.tokens_per_second,
                     rate.prompt, rate.generated, rate.context, rate.sequences);
}

inline std::string described(const core::ServedRequests& served) {
  return fmt::format("{} and {} failed in {} s: {}+{} at {}", served.requests, served.failed, served.seconds,
                     served.prompt_tokens, served.generated_tokens, served.generated_per_second) +
         labelled("most", served.most_concurrent) + labelled("each", served.token_seconds);
}

inline std::vector<std::string> token_rates_in(const std::string& pasted) {
  std::vector<std::string> rates;
  for (const core::Pasted& each : read_pasted(pasted)) {
    for (const core::PastedGpu& gpu : each.gpus) {
      for (const core::TokenRate& rate : gpu.token_rates) rates.push_back(described(rate));
    }
  }
  return rates;
}

inline core::EngineSettings settings_in(const std::string& pasted, std::size_t rate = 0) {
  return first_gpu(pasted).token_rates.at(rate).settings;
}

}  // namespace truepeak::formats::samples
