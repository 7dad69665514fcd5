#include "core/records/result.hpp"

#include <algorithm>

#include "core/base/typed.hpp"
#include "core/evidence/conditions.hpp"
#include "core/evidence/statistics.hpp"

namespace truepeak::core {
namespace {

// Over a shorter time the power controller's swings, a second long, would pass for drift.
constexpr double drift_needs_seconds = 4.9;

Figure figure_of(const Sample& sample, const Window& window, Unit unit) {
  return {.value = unit == Unit::seconds ? 1 / rate_of(sample) : rate_of(sample),
          .spread = spread(window.samples),
          .seconds = sample.seconds,
          .clock_mhz = sample.clock_mhz};
}

}  // namespace

std::string Result::reason() const {
  if (const auto* why = std::get_if<Unavailable>(&outcome)) return why->reason;
  if (const auto* why = std::get_if<Failed>(&outcome)) return why->reason;
  return {};
}

Figure burst_figure(const Window& window, Unit unit) { return figure_of(median_sample(window.samples), window, unit); }

Figure sustained_figure(const Window& window, Unit unit) {
  Figure figure = figure_of(combine(window.samples), window, unit);
  figure.power_w = conditions_of(window.readings).power_w;
  if (figure.seconds >= drift_needs_seconds) {
    const double change = drift(window.samples);
    figure.drift = unit == Unit::seconds ? 1 / (1 + change) - 1 : change;
  }
  return figure;
}

ColdFigure cold_figure(const Window& window) {
  return {.fastest = rate_of(std::ranges::max(window.samples, {}, rate_of)),
          .median = rate_of(median_sample(window.samples)),
          .mean = rate_of(combine(window.samples)),
          .calls = window.samples.size()};
}

Figure main_figure(const Measured& measured, Unit unit) {
  return measured.sustained ? sustained_figure(*measured.sustained, unit) : burst_figure(measured.burst, unit);
}

Work work_of(const Result& result) {
  const Params& params = result.params;
  if (!params.contains("layout") || !params.contains("shape")) return {};
  const auto text = [&](const char* key) { return std::get<std::string>(params.at(key)); };
  return {.shape = read_shape("a saved shape", text("shape")),
          .batch = std::get<std::uint64_t>(params.at("batch")),
          .layout = from_id<Layout>(text("layout")).value(),
          .data = from_id<Data>(text("data"))};
}

std::string text_in(const Params& params, const std::string& key) {
  const auto* text = params.contains(key) ? std::get_if<std::string>(&params.at(key)) : nullptr;
  return text != nullptr ? *text : "";
}

std::optional<std::uint64_t> count_in(const Params& params, const std::string& key) {
  const auto* count = params.contains(key) ? std::get_if<std::uint64_t>(&params.at(key)) : nullptr;
  return count != nullptr ? std::optional(*count) : std::nullopt;
}

Evidence evidence_of(const Device& device, const Result& result, bool other_work_seen) {
  const Measured& measured = *result.measured();
  const Window& window = measured.main_window();
  const Work work = work_of(result);
  return {.board = identify(device),
          .settings = device.settings,
          .benchmark = result.id,
          .metric = result.metric.value_or(Metric::fp32),
          .sustained = measured.sustained.has_value(),
          .clock_mhz = main_figure(measured, result.unit()).clock_mhz,
          .other_work_seen = other_work_seen,
          .conditions = conditions_of(window.readings),
          .time_share = window.time_share,
          .ecc = device.gpu && device.gpu->ecc,
          // An integrated GPU reports its own clock as the memory's.
          .highest_memory_clock_mhz =
              device.gpu && !device.gpu->integrated ? std::optional(device.gpu->memory_clock_mhz) : std::nullopt,
          .work = work,
          .experiments = work.shape ? experiments_in(measured.details) : std::nullopt};
}

bool saw_other_work(std::span<const Result> results) {
  const auto is_shared = [](const Window& window) { return window.time_share.value_or(1) < policy::shared_below; };
  return std::ranges::any_of(results, [&](const Result& result) {
    const Measured* measured = result.measured();
    return measured != nullptr &&
           (is_shared(measured->burst) || (measured->sustained && is_shared(*measured->sustained)));
  });
}

bool is_workload(std::string_view id) {
  constexpr auto groups = std::to_array<std::string_view>(
      {"fft", "spmv", "nbody", "solver", "image", "raytrace", "cache", "latency.memory", "memory.triad", "p2p"});
  return std::ranges::any_of(groups, [&](std::string_view group) { return in_group(id, group); });
}

bool is_known_benchmark(std::string_view id) {
  constexpr std::string_view library = "gemm.";
  const auto multiplies_in = [&](Metric metric) { return id.substr(library.size()) == format_of(metric); };
  return from_id<Metric>(id) || is_workload(id) || id == "memory.memcpy" || id == "latency.launch" ||
         id == "gemm.fp8.fast" || (id.starts_with(library) && std::ranges::any_of(compute_metrics, multiplies_in));
}

}  // namespace truepeak::core
