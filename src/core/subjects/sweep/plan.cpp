#include "core/subjects/sweep/plan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/base/errors.hpp"
#include "core/catalog/granules.hpp"
#include "core/catalog/peaks.hpp"

namespace truepeak::core {
namespace {

constexpr std::size_t most_sweep_points = 4096;
constexpr double rounding = 1e-9;

// What the benchmarks take.
constexpr double longest_side = 65536;
constexpr double longest_transform = 1U << 30U;
constexpr double highest_intensity = 4096;
constexpr double largest_buffer = 16 * gibibyte;
constexpr double latency_granule = 1024;

// What a sweep covers by default.
constexpr double longest_call_seconds = 0.025;
constexpr double least_top_side = 512;
constexpr double most_top_side = 8192;
constexpr double gpu_transform_points = 1U << 26U;
constexpr double cpu_transform_points = 1U << 22U;
constexpr double smallest_transfer = 256;
constexpr double largest_transfer = 256 * mebibyte;
constexpr double page_bytes = 4096;
constexpr double least_footprint = 128 * mebibyte;
constexpr double ridges_to_the_top = 32;
constexpr double least_top_intensity = 16;
constexpr double most_top_intensity = 1024;
// For a device that does not give its own.
constexpr double assumed_cache_bytes = 32 * mebibyte;
constexpr double assumed_ridge = 32;

double length_of(const SweepTopic& transform, double points) {
  return transform.id == "fft.2d" ? std::sqrt(points) : points;
}

// The values that a benchmark takes are the multiples of `granule` between the two.
struct Bounds {
  double least;
  double most;
  double granule;
};

Bounds bounds_of(const SweepTopic& topic) {
  switch (topic.subject) {
    case Subject::multiply: return {1, longest_side, 1};
    case Subject::transform: return {2, length_of(topic, longest_transform), 1};
    case Subject::blocks: return {1, largest_block, 1};
    case Subject::roofline: {
      const double least = least_intensity(topic.metric.value());
      return {least, highest_intensity, least};
    }
    case Subject::latency: return {latency_granule, largest_buffer, latency_granule};
    default: return {access_bytes, largest_buffer, access_bytes};
  }
}

double power_of_two_below(double value) { return std::exp2(std::floor(std::log2(value))); }

// A range with nothing left open. It goes by `factor` unless it has a `step`.
struct Steps {
  double from;
  double to;
  std::optional<double> step;
  double factor = 1;
};

Steps in_ratios(double from, double to, double per_doubling) {
  return {.from = from, .to = to, .factor = std::exp2(1 / per_doubling)};
}

// Sides of whole cache lines, so that only tiles and waves tell neighbours apart.
Steps usual_sides(Metric metric, const Device& device) {
  const Board board = identify(device);
  const auto [input, output] = element_bytes(metric);
  const auto on_tensor_cores = metric == Metric::fp64 ? peak(board, Metric::tensor_fp64) : std::nullopt;
  const double rate = on_tensor_cores.value_or(peak(board, metric).value_or(tera));
  double top = std::min(most_top_side, std::cbrt(longest_call_seconds * rate / 2));
  if (device.gpu)
    top = std::min(top, std::sqrt(static_cast<double>(device.gpu->memory_bytes) / 4 / (2 * input + output)));
  top = power_of_two_below(std::max(top, least_top_side));
  const double points = device.gpu ? 128 : 32;
  const double step = std::max(Alignment::whole_line / input, top / points);
  return {.from = step, .to = top, .step = step};
}

Steps usual_buffers(const SweepTopic& topic, const Device& device, std::span<const Cache> caches) {
  const double last_level = caches.empty() ? assumed_cache_bytes : static_cast<double>(caches.back().bytes);
  // A GPU needs long passes to hide their launches.
  const double times_the_cache = device.gpu && topic.subject == Subject::buffer ? 32 : 6;
  double footprint = std::max(times_the_cache * last_level, least_footprint);
  footprint = std::min(footprint, device.gpu ? static_cast<double>(device.gpu->memory_bytes) / 4 : 4 * gibibyte);
  const double least = page_bytes * power_of_two_below(device.cpu ? 2 * device.cpu->cores - 1 : 1);
  return in_ratios(least, power_of_two_below(footprint / buffers_of(topic.id)), 2);
}

Steps usual_intensities(Metric metric, const Device& device) {
  const Board board = identify(device);
  const auto arithmetic = peak(board, metric);
  const auto bandwidth = peak(board, Metric::memory_read);
  const double ridge = arithmetic && bandwidth ? *arithmetic / *bandwidth : assumed_ridge;
  const double top = std::clamp(ridges_to_the_top * ridge, least_top_intensity, most_top_intensity);
  return in_ratios(least_intensity(metric), power_of_two_below(top), 4);
}

Steps usual_range(const SweepTopic& topic, const Device& device, std::span<const Cache> caches) {
  switch (topic.subject) {
    case Subject::multiply: return usual_sides(topic.metric.value(), device);
    case Subject::transform:
      return in_ratios(2, length_of(topic, device.gpu ? gpu_transform_points : cpu_transform_points), 1);
    case Subject::transfer: return in_ratios(smallest_transfer, largest_transfer, 2);
    case Subject::blocks: return {.from = 1, .to = largest_block, .step = 1};
    case Subject::roofline: return usual_intensities(topic.metric.value(), device);
    default: return usual_buffers(topic, device, caches);
  }
}

void add_values(const Steps& range, std::vector<double>& values) {
  for (std::size_t index = 0;; ++index) {
    const auto steps = static_cast<double>(index);
    const double value = range.step ? range.from + steps * *range.step : range.from * std::pow(range.factor, steps);
    if (value > range.to * (1 + rounding)) return;
    if (index == most_sweep_points)
      throw BadInput(fmt::format("that is more than {} points", most_sweep_points), "give a larger --step");
    values.push_back(value);
  }
}

// Beside some of the even sides, one whose rows are misaligned and one whose rows split cache lines.
void add_misaligned_sides(Metric metric, double top, std::vector<double>& values) {
  const double bytes = element_bytes(metric).input;
  if (metric == Metric::tensor_fp4) return;
  for (const double side : {top / 4, top / 2, top / 4 * 3}) {
    if (bytes > 1) values.push_back(side + 1);  // the library refuses such rows in the 8-bit formats
    values.push_back(side + Alignment::widest_load / bytes);
  }
}

void add_sizes_near_caches(const SweepTopic& topic, const Device& device, std::span<const Cache> caches,
                           std::vector<double>& values) {
  const double per_doubling = device.gpu && topic.subject == Subject::buffer ? 8 : 4;
  const double lead = device.gpu ? 3 : 1.5;  // the sizes start this many times below a cache's
  for (const Cache& cache : caches) {
    const double fits = static_cast<double>(cache.bytes) / buffers_of(topic.id);
    add_values(in_ratios(power_of_two_below(fits / lead), 2 * fits, per_doubling), values);
  }
}

// Sizes keep five bits, so that they are round numbers and whole pages.
double nearest_taken(const SweepTopic& topic, double value, bool exact) {
  const Bounds bounds = bounds_of(topic);
  const bool coarse = counts_bytes(topic.subject) && !exact;
  const double granule = coarse ? std::max(bounds.granule, power_of_two_below(value) / 16) : bounds.granule;
  return std::clamp(std::round(value / granule) * granule, bounds.least, bounds.most);
}

}  // namespace

void check_range(const SweepTopic& topic, const SweepRange& range) {
  const Bounds bounds = bounds_of(topic);
  for (const auto& [flag, value] : {std::pair{"--from", range.from}, std::pair{"--to", range.to}}) {
    if (!value || (*value >= bounds.least && *value <= bounds.most)) continue;
    throw BadInput(fmt::format("{} is out of range for {}", flag, topic.id),
                   fmt::format("give the {}, from {} to {}", parameter_of(topic.subject),
                               value_text(topic.subject, bounds.least), value_text(topic.subject, bounds.most)));
  }
  if (range.from && range.to && *range.from > *range.to) throw BadInput("--from is above --to");
  if (range.factor && *range.factor <= 1) throw BadInput("a factor for --step must be above 1", "as in --step x1.5");
}

std::vector<double> sweep_values(const SweepTopic& topic, const SweepRange& range, const Device& device,
                                 std::span<const Cache> caches) {
  const Steps usual = usual_range(topic, device, caches);
  const bool own_steps = range.step || range.factor;
  const double from = range.from.value_or(std::min(range.step.value_or(usual.from), range.to.value_or(usual.to)));
  const double to = range.to.value_or(std::max(usual.to, from));

  std::vector<double> values;
  add_values({from, to, own_steps ? range.step : usual.step, range.factor.value_or(usual.factor)}, values);
  if (!own_steps && topic.subject == Subject::multiply && device.gpu)
    add_misaligned_sides(topic.metric.value(), usual.to, values);
  if (!own_steps && (topic.subject == Subject::buffer || topic.subject == Subject::latency))
    add_sizes_near_caches(topic, device, caches, values);
  std::erase_if(values, [&](double value) { return value < from || value > to * (1 + rounding); });

  for (double& value : values) value = nearest_taken(topic, value, own_steps || value == range.from);
  std::ranges::sort(values);
  values.erase(std::unique(values.begin(), values.end()), values.end());
  return values;
}

}  // namespace truepeak::core
