#pragma once

// The time of one pass through a language model on one GPU.

#include "core/evidence/language_work.hpp"
#include "core/models/language/gpu_rates.hpp"

namespace truepeak::core {

struct Pass {
  double tokens = 1;  // new ones, in all sequences together
  double sequences = 1;
  double context = 0;  // that each attends to, on average

  [[nodiscard]] bool reads_prompts() const { return tokens > sequences; }
};

// Seconds, in parts that add up. The nearer limit is the memory in decode, and the arithmetic in prefill.
struct PassTime {
  double at_peak = 0;      // of the nearer limit
  double below_peak = 0;   // what tuned code adds to that
  double unpacking = 0;    // what quantized weights add
  double other_limit = 0;  // what the other limit adds
  double attention = 0;
  double fixed = 0;
  double between_gpus = 0;
  double host = 0;     // for the parts of the model that are there
  double prompts = 0;  // in a decode that is timed with them

  [[nodiscard]] double total() const;
  void add(const PassTime& other, double times);
};

// The arithmetic whose peak the engine's multiplies run against on this GPU.
Metric arithmetic_of(const LanguageWork& work, const GpuRates& gpu);

// That peak. Boards without tensor cores have instructions for 8-bit dot products, which no data sheet rates.
double peak_operations(const LanguageWork& work, const GpuRates& gpu);

// The least that a pass of so many tokens reads of the weights, and computes with them.
double weight_bytes_read(const LanguageWork& work, double tokens);
double weight_operations(const LanguageModel& model, const Pass& pass);

// Of the cache of one sequence with so many tokens.
double cache_bytes(const LanguageWork& work, double tokens);

PassTime time_of(const Pass& pass, const LanguageWork& work, const GpuRates& gpu, const OnHost& on_host);

// Whether the weights that are on the host go to the GPU in this pass. Otherwise the CPU multiplies by them.
bool streams_weights(const Pass& pass, const LanguageWork& work);

// What a desktop's CPU reads of two channels of DDR4 or DDR5: slow ones, usual ones and fast ones.
constexpr double slow_host_bandwidth = 22e9;
constexpr double usual_host_bandwidth = 45e9;
constexpr double fast_host_bandwidth = 80e9;

}  // namespace truepeak::core
