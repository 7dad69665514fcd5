#pragma once

// One way of running a language model. The ledger's steps and guesses are comparisons of such ways.

#include <optional>
#include <string>
#include <vector>

#include "core/catalog/board.hpp"
#include "core/models/language/speed.hpp"

namespace truepeak::core::language {

// For each value of a quantized cache, with its share of the scales.
constexpr double eight_bit_cache_bytes = 34.0 / 32;
constexpr double four_bit_cache_bytes = 18.0 / 32;

struct Setup {
  LanguageWork work;
  std::vector<GpuRates> gpus;
  Placement placement;

  [[nodiscard]] PassTime time() const { return time_per_token(work, gpus, placement); }
  [[nodiscard]] double rate() const { return 1 / time().total(); }
};

// `ecc` is nothing for each board as it is sold.
std::vector<GpuRates> rates_of(const std::vector<Board>& boards, std::optional<bool> ecc);

// Nothing where the work cannot run on these GPUs.
std::optional<Setup> setup_of(const LanguageWork& work, const std::vector<GpuRates>& gpus);

// The share of its usual clock that a healthy board of this model may run at. Makers give laptops very different power.
double slowest_healthy_clock(const Board& board);

// The same model in another quantization.
LanguageWork quantized_as(LanguageWork work, const Quantization& quantization);

// "The model and its cache need 19.4 GiB, and the GPU has 11.8 GiB."
std::string need_and_room(const LanguageWork& work, const std::vector<GpuRates>& gpus);

// "24 of 32 layers and the experts of the others"
std::string on_host_text(const LanguageModel& model, const OnHost& on_host);

// The least change that makes the work fit, as a sentence without its full stop; empty if none will.
std::string way_to_fit(const LanguageWork& work, const std::vector<GpuRates>& gpus);

}  // namespace truepeak::core::language
