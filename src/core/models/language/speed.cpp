#include "core/models/language/speed.hpp"

#include <algorithm>
#include <cmath>

namespace truepeak::core {
namespace {

// llama.cpp overlaps the micro-batches of one call, which has so many tokens by default.
constexpr double gguf_batch_tokens = 2048;
constexpr double server_batch_tokens = 8192;
// Estimates, as no published rate that was at hand has its matrices split: the wait for one small all-reduce.
constexpr double nvlink_reduce_seconds = 8e-6;
constexpr double pcie_reduce_seconds = 25e-6;
constexpr double activation_bytes_sent = 2;
// Handing a token from one GPU's layers to the next one's.
constexpr double hop_seconds = 50e-6;
// Reading the weights is predicted well. The rest depends on the host and on the engine's version.
constexpr double uncertainty_of_reading = 0.5;
// Multiples of the usual uncertainty.
constexpr double with_estimated_shape = 1.25;
// Each engine's kernels vary most for the work that it was not built around.
constexpr double with_a_batch_in_gguf = 1.4;
constexpr double with_experts_in_a_server = 1.5;
constexpr double with_split_layers = 1.3;
constexpr double with_split_matrices = 1.5;

double batch_tokens(const LanguageWork& work) { return work.engine.gguf ? work.micro_batch : server_batch_tokens; }

Pass decode_pass(const LanguageWork& work, double sequences) {
  return {sequences, sequences, work.context + work.prompt + work.generate / 2};
}

Pass prefill_pass(const LanguageWork& work, double sequences) {
  const double tokens = std::min(work.prompt * sequences, batch_tokens(work));
  // Without flash attention, the scores of later tokens are computed too, and then masked.
  const double masked = work.flash_attention ? 0 : std::min(tokens, work.prompt) / 2;
  return {tokens, std::max(1.0, tokens / work.prompt), work.context + work.prompt / 2 + masked};
}

// Each GPU works on its part of every matrix, and they add up their results twice in a layer.
PassTime time_with_split_tensors(const Pass& pass, const LanguageWork& work, std::span<const GpuRates> gpus,
                                 const OnHost& on_host) {
  const auto count = static_cast<double>(gpus.size());
  const GpuRates& slowest = *std::ranges::min_element(gpus, {}, &GpuRates::bandwidth);
  const PassTime alone = time_of(pass, work, slowest, on_host);
  PassTime time;
  time.add(alone, 1 / count);
  time.fixed = alone.fixed;
  time.host = alone.host;
  const double bytes = pass.tokens * work.model.hidden * activation_bytes_sent * 2 * (count - 1) / count;
  const double wait = slowest.nvlink ? nvlink_reduce_seconds : pcie_reduce_seconds * std::log2(count);
  time.between_gpus = 2 * work.model.layers * (wait + bytes / slowest.peer_link);
  // A latent cache is whole on every GPU.
  if (work.model.latent) {
    LanguageWork with_its_heads = work;
    with_its_heads.model.heads = std::max(1, work.model.heads / static_cast<int>(gpus.size()));
    with_its_heads.model.full.multiply_adds /= count;
    time.attention = time_of(pass, with_its_heads, slowest, on_host).attention;
  }
  return time;
}

// The GPUs take turns, so they work at once only on the successive passes of a long prompt.
PassTime time_with_split_layers(const Pass& pass, const LanguageWork& work, std::span<const GpuRates> gpus,
                                const OnHost& on_host) {
  const auto count = static_cast<double>(gpus.size());
  const double memory = memory_of(gpus);
  PassTime in_turn;
  for (const GpuRates& gpu : gpus)
    in_turn.add(time_of(pass, work, gpu, on_host), std::isinf(memory) ? 1 / count : gpu.memory_bytes / memory);
  const double in_flight = work.engine.gguf ? std::min(work.prompt, gguf_batch_tokens) : work.prompt;
  const double passes = pass.reads_prompts() && !on_host.any() ? std::max(in_flight / pass.tokens, 1.0) : 1;
  const double speedup = std::pow(passes * count / (passes + count - 1), work.engine.costs.pipelining);
  const double hops =
      (count - 1) * (hop_seconds + pass.tokens * work.model.hidden * activation_bytes_sent / gpus.front().peer_link);
  PassTime time;
  time.add(in_turn, 1 / count);
  time.host = in_turn.host;
  time.between_gpus = in_turn.total() / speedup + hops - time.total();
  return time;
}

PassTime time_on_all(const Pass& pass, const LanguageWork& work, std::span<const GpuRates> gpus,
                     const OnHost& on_host) {
  if (gpus.size() == 1) return time_of(pass, work, gpus.front(), on_host);
  return (work.split == Split::tensors ? time_with_split_tensors : time_with_split_layers)(pass, work, gpus, on_host);
}

}  // namespace

Pass usual_pass(const LanguageWork& work, const Placement& placement) {
  return (work.phase == TokenPhase::prefill ? prefill_pass : decode_pass)(work, placement.sequences);
}

PassTime time_per_token(const LanguageWork& work, std::span<const GpuRates> gpus, const Placement& placement) {
  const Pass pass = usual_pass(work, placement);
  const double counted = work.counts_prompt ? (work.prompt + work.generate) / work.generate : 1;
  PassTime time;
  time.add(time_on_all(pass, work, gpus, placement.on_host), 1 / (pass.tokens * counted));
  if (work.phase == TokenPhase::decode && work.times_prompt() && work.prompt > 1) {
    const Pass prompt = prefill_pass(work, placement.sequences);
    time.prompts = time_on_all(prompt, work, gpus, placement.on_host).total() / prompt.tokens * work.prompt /
                   (work.generate * counted);
  }
  return time;
}

double uncertainty_of(const LanguageWork& work, std::size_t gpus, const PassTime& time) {
  const double rest = 1 - (time.at_peak + time.below_peak + time.between_gpus + time.host) / time.total();
  const double split = work.split == Split::layers ? with_split_layers : with_split_matrices;
  const double kernels = work.engine.gguf ? (work.batch > 1 ? with_a_batch_in_gguf : 1)
                                          : (work.model.experts.count > 0 ? with_experts_in_a_server : 1);
  return (work.phase == TokenPhase::decode ? uncertainty_of_reading + rest : 1) *
         (work.model.estimated ? with_estimated_shape : 1) * kernels * (gpus > 1 ? split : 1);
}

std::vector<GpuRates> at_clocks(std::span<const GpuRates> gpus, double sm_share, double memory_share) {
  std::vector<GpuRates> changed(gpus.begin(), gpus.end());
  for (GpuRates& gpu : changed) {
    gpu.light_hz *= sm_share;
    gpu.heavy_hz *= sm_share;
    gpu.bandwidth *= memory_share;
  }
  return changed;
}

TokenRange token_range(const LanguageWork& work, std::span<const GpuRates> gpus, const Placement& placement,
                       double slowest_clock) {
  const PassTime time = time_per_token(work, gpus, placement);
  const double uncertainty = uncertainty_of(work, gpus.size(), time);
  const Scatter& scatter = work.phase == TokenPhase::prefill ? work.engine.prefill : work.engine.decode;
  const auto rate_with = [&](double host_bandwidth, double clock) {
    LanguageWork other = work;
    other.host_bandwidth = work.host_bandwidth.value_or(host_bandwidth);
    return 1 / time_per_token(other, at_clocks(gpus, clock), placement).total();
  };
  // Errors that have nothing to do with each other add up as their squares do.
  const double usual = 1 / time.total();
  const auto widened = [&](double edge, double other_rate) {
    return usual * std::exp(std::copysign(std::hypot(edge * uncertainty, std::log(other_rate / usual)), edge));
  };
  const double slowest = rate_with(slow_host_bandwidth, slowest_clock);
  return {usual, widened(scatter.low, slowest), widened(scatter.high, rate_with(fast_host_bandwidth, 1)),
          widened(scatter.healthy_from, slowest)};
}

}  // namespace truepeak::core
