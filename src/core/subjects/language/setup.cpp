#include "core/subjects/language/setup.hpp"

#include <fmt/format.h>

#include <cmath>

#include "core/base/quantity.hpp"
#include "core/catalog/typical.hpp"

namespace truepeak::core::language {
namespace {

// Below this, a model loses so much that a smaller one is the better advice.
constexpr double least_advised_bits = 3;
constexpr std::size_t most_advised_gpus = 16;

std::string smaller_quantization(const LanguageWork& work, const std::vector<GpuRates>& gpus) {
  const auto ids = work.engine.gguf ? std::vector{"Q8_0", "Q6_K", "Q5_K_M", "Q4_K_M", "IQ4_XS", "Q3_K_M", "IQ3_XXS"}
                                    : std::vector{"FP8", "AWQ"};
  for (const char* id : ids) {
    const Quantization smaller = find_quantization(id);
    if (smaller.bits >= least_advised_bits && smaller.bits < work.quantization.bits &&
        fits_whole(quantized_as(work, smaller), gpus))
      return smaller.id;
  }
  return {};
}

}  // namespace

std::vector<GpuRates> rates_of(const std::vector<Board>& boards, std::optional<bool> ecc) {
  std::vector<GpuRates> gpus;
  for (const Board& board : boards)
    gpus.push_back(gpu_rates(board, ecc.value_or(board.segment == Segment::data_centre)));
  return gpus;
}

std::optional<Setup> setup_of(const LanguageWork& work, const std::vector<GpuRates>& gpus) {
  const auto placement = place(work, gpus);
  if (!placement) return std::nullopt;
  return Setup{work, gpus, *placement};
}

double slowest_healthy_clock(const Board& board) {
  return board.is_laptop() ? typical(board, "light_clock").value().relative_edges().healthy_from : 1;
}

LanguageWork quantized_as(LanguageWork work, const Quantization& quantization) {
  work.quantization = quantization;
  work.bytes = weight_bytes(work.model, quantization, work.engine.gguf);
  return work;
}

std::string need_and_room(const LanguageWork& work, const std::vector<GpuRates>& gpus) {
  const MemoryNeed need = memory_need(work, gpus.size(), std::isinf(work.batch) ? 1 : work.batch);
  return fmt::format(
      "The model and its cache need {}, and {} {}{}.", format_bytes(need.total()),
      gpus.size() > 1 ? fmt::format("the {} GPUs have", gpus.size()) : "the GPU has", format_bytes(memory_of(gpus)),
      work.engine.gguf ? ""
                       : fmt::format(", of which {} takes {}", work.engine.name, format_bytes(memory_for(work, gpus))));
}

std::string on_host_text(const LanguageModel& model, const OnHost& on_host) {
  std::vector<std::string> parts;
  if (on_host.layers > 0)
    parts.push_back(fmt::format("{:.0f} of {} layers", on_host.layers * model.layers, model.layers));
  if (on_host.experts > on_host.layers && model.experts.count > 0)
    parts.push_back(on_host.experts < 1 ? fmt::format("{:.0f}% of the experts", 100 * on_host.experts)
                                        : "all the experts");
  if (on_host.cache > on_host.layers) parts.emplace_back("the cache's keys and values");
  return fmt::to_string(fmt::join(parts, " and "));
}

std::string way_to_fit(const LanguageWork& work, const std::vector<GpuRates>& gpus) {
  if (work.engine.gguf && !work.flash_attention) {
    LanguageWork fused = work;
    fused.flash_attention = true;
    if (fits_whole(fused, gpus)) return "With flash attention it would fit";
  }
  if (const double longest = longest_context(work, gpus); longest >= LanguageWork::usual_prompt) {
    LanguageWork lean = work;
    lean.cache_value_bytes = std::min(work.cache_value_bytes, eight_bit_cache_bytes);
    return fmt::format("It would fit with a context of up to {:.0f} tokens{}", longest,
                       fits_whole(lean, gpus) ? ", or with a cache of 8 bits" : "");
  }
  if (const std::string smaller = smaller_quantization(work, gpus); !smaller.empty())
    return fmt::format("Quantized as {} it would fit", smaller);
  for (std::vector<GpuRates> more = gpus; more.size() < most_advised_gpus;) {
    // Matrices divide evenly only among a power of two.
    more.resize(work.split == Split::layers ? more.size() + 1 : 2 * more.size(), gpus.front());
    if (fits_whole(work, more)) return fmt::format("It would fit on {} such GPUs", more.size());
  }
  return {};
}

}  // namespace truepeak::core::language
