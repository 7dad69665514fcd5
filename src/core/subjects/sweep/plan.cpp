#include "core/subjects/sweep/plan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/base/errors.hpp"
#include "core/catalog/granules.hpp"
#include "core/catalog/peaks.hpp"
#include "core/models/multiply.hpp"

namespace truepeak::core {
namespace {

constexpr std::size_t most_sweep_points = 4096;

// The values that a benchmark takes are the multiples of `granule` between the two.
struct Bounds {
  double least;
  double most;
  double granule;
};

Bounds bounds_of(const SweepTopic& topic) {
  switch (topic.subject) {
    case Subject::multiply: return {1, 65536, 1};
    case Subject::transform: return {2, topic.id == "fft.2d" ? 32768 : std::exp2(30), 1};
    case Subject::blocks: return {1, largest_block, 1};
    case Subject::roofline: return {least_intensity(topic.metric.value()), 4096, least_intensity(*topic.metric)};
    case Subject::latency: return {1024, 16 * gibibyte, 1024};
    default: return {access_bytes, 16 * gibibyte, access_bytes};
  }
}

double power_of_two_below(double value) { return std::exp2(std::floor(std::log2(value))); }

SweepRange in_ratios(double from, double to, double per_doubling) {
  return {.from = from, .to = to, .factor = std::exp2(1 / per_doubling)};
}

// Sides of whole cache lines, so that only tiles and waves tell neighbours apart.
SweepRange usual_sides(Metric metric, const Device& device) {
  constexpr double longest_call_seconds = 0.025;
  const Board board = identify(device);
  const auto on_tensor_cores = metric == Metric::fp64 ? peak(board, Metric::tensor_fp64) : std::nullopt;
  const double rate = on_tensor_cores.value_or(peak(board, metric).value_or(tera));
  double top = std::min(8192.0, std::cbrt(longest_call_seconds * rate / 2));
  if (device.gpu) {
    const auto [input, output] = element_bytes(metric);
    top = std::min(top, std::sqrt(static_cast<double>(device.gpu->memory_bytes) / 4 / (2 * input + output)));
  }
  top = power_of_two_below(std::max(top, 512.0));
  const double line = Alignment::whole_line / element_bytes(metric).input;
  const double step = std::max(line, top / (device.gpu ? 128 : 32));
  return {.from = step, .to = top, .step = step};
}

SweepRange usual_buffers(const SweepTopic& topic, const Device& device, std::span<const Cache> caches) {
  const double last_level = caches.empty() ? 32 * mebibyte : static_cast<double>(caches.back().bytes);
  // A GPU needs long passes to hide their launches.
  const bool launched = device.gpu && topic.subject == Subject::buffer;
  double footprint = std::max((launched ? 32 : 6) * last_level, 128 * mebibyte);
  footprint = std::min(footprint, device.gpu ? static_cast<double>(device.gpu->memory_bytes) / 4 : 4 * gibibyte);
  const double least = 4096 * power_of_two_below(device.cpu ? 2 * device.cpu->cores - 1 : 1);
  return in_ratios(least, power_of_two_below(footprint / buffers_of(topic.id)), 2);
}

SweepRange usual_intensities(Metric metric, const Device& device) {
  const Board board = identify(device);
  const auto arithmetic = peak(board, metric);
  const auto pins = peak(board, Metric::memory_read);
  const double ridge = arithmetic && pins ? *arithmetic / *pins : 32;
  return in_ratios(least_intensity(metric), power_of_two_below(std::clamp(32 * ridge, 16.0, 1024.0)), 4);
}

SweepRange usual_range(const SweepTopic& topic, const Device& device, std::span<const Cache> caches) {
  switch (topic.subject) {
    case Subject::multiply: return usual_sides(topic.metric.value(), device);
    case Subject::transform: {
      const double points = std::exp2(device.gpu ? 26 : 22);
      return in_ratios(2, topic.id == "fft.2d" ? std::sqrt(points) : points, 1);
    }
    case Subject::transfer: return in_ratios(256, 256 * mebibyte, 2);
    case Subject::blocks: return {.from = 1, .to = largest_block, .step = 1};
    case Subject::roofline: return usual_intensities(topic.metric.value(), device);
    default: return usual_buffers(topic, device, caches);
  }
}

void add_values(const SweepRange& range, std::vector<double>& values) {
  for (std::size_t index = 0;; ++index) {
    const auto steps = static_cast<double>(index);
    const double value = range.step ? *range.from + steps * *range.step : *range.from * std::pow(*range.factor, steps);
    if (value > *range.to * (1 + 1e-9)) return;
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
  for (const Cache& cache : caches) {
    const double fits = static_cast<double>(cache.bytes) / buffers_of(topic.id);
    add_values(in_ratios(power_of_two_below(fits / (device.gpu ? 3 : 1.5)), 2 * fits, per_doubling), values);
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
  const SweepRange usual = usual_range(topic, device, caches);
  const bool own_steps = range.step || range.factor;
  SweepRange chosen = own_steps ? range : usual;
  chosen.from = range.from.value_or(std::min(range.step.value_or(*usual.from), range.to.value_or(*usual.to)));
  chosen.to = range.to.value_or(std::max(*usual.to, *chosen.from));

  std::vector<double> values;
  add_values(chosen, values);
  if (!own_steps && topic.subject == Subject::multiply && device.gpu)
    add_misaligned_sides(topic.metric.value(), *usual.to, values);
  if (!own_steps && (topic.subject == Subject::buffer || topic.subject == Subject::latency))
    add_sizes_near_caches(topic, device, caches, values);
  std::erase_if(values, [&](double value) { return value < *chosen.from || value > *chosen.to * (1 + 1e-9); });

  for (double& value : values) value = nearest_taken(topic, value, own_steps || value == range.from);
  std::ranges::sort(values);
  values.erase(std::unique(values.begin(), values.end()), values.end());
  return values;
}

}  // namespace truepeak::core
