#include "core/models/language/pass.hpp"

#include <algorithm>
#include <climits>
#include <cmath>

namespace truepeak::core {
namespace {

constexpr double volta = 7.0;
constexpr double first_with_dot_products = 6.1;
// One instruction multiplies four pairs of bytes.
constexpr double dot_product_width = 4;
// llama.cpp's kernels leave out the asynchronous tensor instructions, so they gain nothing from a higher rate.
constexpr double most_gguf_attention_rate = 2048;
// A quantized multiply takes up to so many tokens at a time.
constexpr double tile_tokens = 128;
// A layer has about so many large matrices, and its widest activations about so many FP32 values for each element.
constexpr double matrices_in_a_layer = 4;
constexpr double widest_activation_bytes = 16;
// They share the cache with the weights that stream through it, and so miss it sooner than those.
constexpr double activations_miss_from = 3;
constexpr double state_value_bytes = 4;
// What a quantized value of the cache costs, in bytes read. An H100 takes 4, and boards with slower memory should take
// less.
constexpr double expanded_cache_bytes = 3;

// From so many tokens on, llama.cpp copies the host's weights to the GPU rather than multiply on the CPU.
constexpr double streams_weights_from = 32;
// What a CPU computes for each byte that it could read, in multiplies and in attention.
constexpr double host_multiply_intensity = 12;
constexpr double host_attention_intensity = 2;
// Handing a layer's activations to the CPU and back.
constexpr double handover_seconds = 60e-6;

// Two things that overlap well where one of them dominates, and badly where they are alike.
double blended(double one, double other) { return std::hypot(one, other); }

double miss_rate(double bytes, double cache_bytes) { return bytes / (bytes + cache_bytes); }

// Blackwell's tensor cores take the experts' MXFP4 as it is.
bool needs_unpacking(const LanguageWork& work, const GpuRates& gpu) {
  if (work.engine.gguf) return work.quantization.bits < 2 * CHAR_BIT;
  if (work.quantization.id == "MXFP4") return gpu.rate_of(Metric::tensor_fp4) == 0;
  return work.quantization.packing != Packing::plain ||
         (element_bytes(work.quantization.arithmetic).input < 2 && gpu.rate_of(work.quantization.arithmetic) == 0);
}

bool uses_dot_products(const LanguageWork& work, const GpuRates& gpu) {
  return work.engine.gguf && needs_unpacking(work, gpu) && gpu.rate_of(Metric::tensor_fp16) == 0 &&
         gpu.capability >= first_with_dot_products;
}

// Of all the experts, the share that at least one of the tokens is routed to.
double experts_reached(const LanguageWork& work, double tokens) {
  return 1 - std::pow(1 - work.model.experts.active_share(), std::pow(tokens, work.engine.costs.routing));
}

// The same model with only these shares of its layers, its experts and its cache.
struct Part {
  double layers = 1;
  double experts = 1;
  double cache = 1;
  double head = 1;
};

double bytes_read(const LanguageWork& work, double tokens, const Part& part) {
  const WeightBytes& bytes = work.bytes;
  return bytes.dense * part.layers + bytes.head * part.head +
         bytes.experts * part.experts * experts_reached(work, tokens);
}

double operations_of(const LanguageModel& model, const Pass& pass, const Part& part) {
  const double in_layers =
      model.dense_parameters() * part.layers + model.experts.parameters * model.experts.active_share() * part.experts;
  // Only the last token of a prompt needs its scores.
  return 2 * (in_layers * pass.tokens + model.head_parameters() * part.head * pass.sequences);
}

double attention_operations(const LanguageModel& model, const Pass& pass) {
  const double window = std::min<double>(pass.context, model.sliding_window);
  return 2 * pass.tokens * (model.full.multiply_adds * pass.context + model.sliding.multiply_adds * window);
}

struct Arithmetic {
  double multiplying = 0;
  double with_unpacking = 0;
};

Arithmetic arithmetic_time(const Pass& pass, const LanguageWork& work, const GpuRates& gpu, const Part& part) {
  const EngineCosts& costs = work.engine.costs;
  const LanguageModel& model = work.model;
  const bool packed = needs_unpacking(work, gpu);
  const double operations = operations_of(model, pass, part);
  const double weights = model.dense_parameters() * part.layers + model.head_parameters() * part.head +
                         model.experts.parameters * part.experts * experts_reached(work, pass.tokens);
  const double cycles = gpu.sms * gpu.light_hz;

  // Unpacking leaves llama.cpp's tensor cores idle for so long that the board has power to spare.
  const double hz = work.engine.gguf && packed ? gpu.light_hz : gpu.heavy_hz;
  const double share = !uses_dot_products(work, gpu) ? costs.multiply_share
                       : gpu.capability > volta      ? costs.emulated_share
                                                     : costs.dot_product_share;
  const double rate = peak_operations(work, gpu) * hz / gpu.rated_hz * share;
  const double multiplying = (operations + (packed ? 0 : 2 * costs.least_rows * weights)) / rate;
  const bool nested = work.quantization.packing == Packing::nested;
  const double scaling = operations * costs.scale_operations *
                         (nested || work.quantization.packing == Packing::codebook ? costs.nested_scales : 1);
  const double for_a_weight =
      costs.unpack_operations + costs.tile_operations * std::min(1.0, pass.tokens / tile_tokens);
  const double unpacking = (scaling + weights * for_a_weight) / (cycles * gpu.rate_of(Metric::fp32));
  const double tails =
      model.layers * part.layers * costs.tail_cycles / gpu.light_hz * pass.tokens / (pass.tokens + tile_tokens);
  const double expanding = weights * costs.expanded_bytes / gpu.bandwidth;
  const double by_matrices = packed ? blended(multiplying, unpacking) + tails + expanding : multiplying;
  if (!work.engine.gguf) return {multiplying, by_matrices};

  const double by_vectors = std::lerp(weights, operations / 2, costs.further_token) * costs.unpack_cycles *
                            (!packed  ? costs.plain_unpacking
                             : nested ? costs.nested_unpacking
                                      : 1) /
                            cycles;
  if (by_vectors < by_matrices) return {packed ? 0 : by_vectors, by_vectors};
  return {multiplying, by_matrices};
}

void time_weights(const Pass& pass, const LanguageWork& work, const GpuRates& gpu, const Part& part, PassTime& time) {
  const EngineCosts& costs = work.engine.costs;
  const LanguageModel& model = work.model;
  const double bytes = bytes_read(work, pass.tokens, part);
  const double matrix_bytes = work.bytes.dense / model.layers / matrices_in_a_layer;
  const double rereads = needs_unpacking(work, gpu) ? costs.rereads : 0;
  const double read_again = work.bytes.dense * part.layers * rereads * miss_rate(matrix_bytes, gpu.l2_bytes) *
                            std::max(pass.tokens / tile_tokens - 1, 0.0);
  const double reading = (bytes + read_again) / gpu.bandwidth;
  const double elements = pass.tokens * model.hidden;
  const double activations = elements * model.layers * part.layers * costs.activation_bytes *
                             miss_rate(elements * widest_activation_bytes, gpu.l2_bytes * activations_miss_from) /
                             gpu.bandwidth;
  const auto [multiplying, with_unpacking] = arithmetic_time(pass, work, gpu, part);
  const double whole = blended(reading, with_unpacking) + activations;
  if (pass.reads_prompts()) {
    time.at_peak = operations_of(model, pass, part) / peak_operations(work, gpu);
    time.below_peak = std::max(multiplying - time.at_peak, 0.0);
    time.unpacking = with_unpacking - time.at_peak - time.below_peak;
  } else {
    time.at_peak = bytes / gpu.peak_bandwidth;
    time.below_peak = bytes / gpu.bandwidth - time.at_peak;
    time.unpacking = blended(reading, with_unpacking) - blended(reading, multiplying);
  }
  time.other_limit = whole - time.at_peak - time.below_peak - time.unpacking;
}

// For an SM and a cycle.
double attention_peak(const LanguageWork& work, const GpuRates& gpu) {
  const double wide = std::max(gpu.rate_of(Metric::tensor_fp16), gpu.rate_of(Metric::fp32));
  if (!work.engine.gguf) return wide;
  // llama.cpp sums the scores in 32 bits and the values in 16, which a GeForce does twice as fast.
  const double narrow = std::max(gpu.rate_of(Metric::tensor_fp16_acc16), wide);
  return std::min(2 / (1 / wide + 1 / narrow), most_gguf_attention_rate);
}

double attention_time(const Pass& pass, const LanguageWork& work, const GpuRates& gpu) {
  const EngineCosts& costs = work.engine.costs;
  const LanguageModel& model = work.model;
  const bool plain = !work.flash_attention;
  const double group = static_cast<double>(model.heads) / (model.latent ? 1 : model.kv_heads);
  const double reads = costs.cache_reads * (plain && !pass.reads_prompts() ? 1 + costs.group_reads * (group - 1) : 1);
  // llama.cpp expands a quantized cache to 16 bits before it uses it, so that saves memory and no time.
  const double expanded =
      work.engine.gguf && work.cache_value_bytes < 2 ? expanded_cache_bytes / work.cache_value_bytes : 1;
  const double reading = cache_bytes(work, pass.context) * expanded * pass.sequences * reads / gpu.bandwidth;
  const double rate = attention_peak(work, gpu) * gpu.sms * gpu.light_hz * costs.attention_share;
  // The heads that share a cache are the rows of one multiply, and too few of them are padded.
  const double padding = std::max(1.0, costs.attention_rows * pass.sequences / (group * pass.tokens));
  const double pairs = pass.tokens * (model.full.layers * pass.context +
                                      model.sliding.layers * std::min<double>(pass.context, model.sliding_window));
  const double scores = plain ? pairs * model.heads * costs.score_bytes : 0;
  // Linear attention reads and writes its state once in a pass.
  const double state = 2 * model.state_values * state_value_bytes * pass.sequences;
  return blended(reading, attention_operations(model, pass) * padding / rate) + (scores + state) / gpu.bandwidth;
}

double layers_time(const LanguageWork& work, const GpuRates& gpu) {
  const EngineCosts& costs = work.engine.costs;
  const LanguageModel& model = work.model;
  const double attention =
      (work.flash_attention ? 0 : costs.plain_attention_layer) + (model.latent ? costs.latent_layer : 0);
  const double layers = model.layers * (1 + attention) + model.experts.layers * costs.expert_layer +
                        model.linear_layers * costs.linear_layer;
  return layers * costs.layer_cycles / gpu.light_hz;
}

double host_time(const Pass& pass, const LanguageWork& work, const GpuRates& gpu, const Part& there) {
  const double cache = cache_bytes(work, pass.context) * pass.sequences * there.cache;
  const double weights = bytes_read(work, pass.tokens, there);
  const double bandwidth = work.host_bandwidth.value_or(usual_host_bandwidth);
  // A mapped file is not pinned, so the CPU first copies it into memory that is.
  if (streams_weights(pass, work)) return (weights + cache) * (1 / bandwidth + 1 / gpu.host_link);
  const double handovers = (std::max(there.experts, there.cache) - there.layers) * work.model.layers;
  return (std::max(weights, operations_of(work.model, pass, there) / host_multiply_intensity) +
          std::max(cache, attention_operations(work.model, pass) * there.cache / host_attention_intensity)) /
             bandwidth +
         handovers * handover_seconds;
}

}  // namespace

double PassTime::total() const {
  return at_peak + below_peak + unpacking + other_limit + attention + fixed + between_gpus + host + prompts;
}

void PassTime::add(const PassTime& other, double times) {
  for (const auto part :
       {&PassTime::at_peak, &PassTime::below_peak, &PassTime::unpacking, &PassTime::other_limit, &PassTime::attention,
        &PassTime::fixed, &PassTime::between_gpus, &PassTime::host, &PassTime::prompts})
    this->*part += other.*part * times;
}

Metric arithmetic_of(const LanguageWork& work, const GpuRates& gpu) {
  using enum Metric;
  const bool packed = needs_unpacking(work, gpu);
  const Metric own = work.quantization.id == "MXFP4" ? tensor_fp8 : work.quantization.arithmetic;
  const Metric best = work.engine.gguf ? (packed ? tensor_int8 : tensor_fp16_acc16) : (packed ? tensor_fp16 : own);
  for (const Metric metric : {own == fp32 ? fp32 : best, tensor_fp16, fp16}) {
    if (gpu.rate_of(metric) >= gpu.rate_of(fp32)) return metric;
  }
  return fp32;
}

double peak_operations(const LanguageWork& work, const GpuRates& gpu) {
  const double rate = uses_dot_products(work, gpu) ? dot_product_width * gpu.rate_of(Metric::fp32)
                                                   : gpu.rate_of(arithmetic_of(work, gpu));
  return rate * gpu.sms * gpu.rated_hz;
}

bool streams_weights(const Pass& pass, const LanguageWork& work) {
  return pass.tokens >= streams_weights_from && !work.without_gpu;
}

double weight_bytes_read(const LanguageWork& work, double tokens) { return bytes_read(work, tokens, {}); }

double weight_operations(const LanguageModel& model, const Pass& pass) { return operations_of(model, pass, {}); }

double cache_bytes(const LanguageWork& work, double tokens) {
  const LanguageModel& model = work.model;
  return work.cache_value_bytes * (model.full.cached_values * tokens +
                                   model.sliding.cached_values * std::min<double>(tokens, model.sliding_window));
}

PassTime time_of(const Pass& pass, const LanguageWork& work, const GpuRates& gpu, const OnHost& on_host) {
  const Part there{on_host.layers, on_host.experts, on_host.cache, on_host.layers >= 1 ? 1.0 : 0.0};
  const Part here =
      streams_weights(pass, work) ? Part{} : Part{1 - there.layers, 1 - there.experts, 1 - there.cache, 1 - there.head};
  PassTime time;
  time_weights(pass, work, gpu, here, time);
  time.attention = attention_time(pass, work, gpu) * here.cache;
  const EngineCosts& costs = work.engine.costs;
  time.fixed = layers_time(work, gpu) * here.layers + costs.pass_seconds + costs.sequence_seconds * pass.sequences;
  if (on_host.any()) time.host = host_time(pass, work, gpu, there);
  return time;
}

}  // namespace truepeak::core
