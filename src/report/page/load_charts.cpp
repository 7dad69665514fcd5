// The charts over time.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/subjects/watch/bottleneck.hpp"
#include "report/page/composing.hpp"
#include "report/summary/result_summary.hpp"
#include "report/summary/watch_summary.hpp"

namespace truepeak::report {
namespace {

using core::Interval;
using core::Signal;

// `stretch` names what ran; no line joins two stretches.
struct Moment {
  double from = 0;
  double to = 0;
  std::string stretch;
  Interval seen;
};

struct Trace {
  const char* name;
  Signal signal;
  double factor = 1;
  Stroke stroke = Stroke::line;
};

std::vector<Band> throttled_bands(std::span<const Moment> moments) {
  std::vector<Band> bands;
  for (const Moment& moment : moments) {
    const auto* reason = std::ranges::find_if(core::reason_signals,
                                              [&](const auto& each) { return moment.seen.or_zero(each.first) >= 0.5; });
    if (reason == core::reason_signals.end()) continue;
    // Those that are graver than the power cap share one pattern, and so one name.
    const bool grave = reason->first < Signal::power_cap;
    bands.push_back({moment.from, moment.to,
                     grave ? "throttled: heat or hardware slowdown" : "throttled: " + reason_name(reason->first),
                     grave                                ? Mark::bad
                     : reason->first == Signal::power_cap ? Mark::warning
                                                          : Mark::none});
  }
  return bands;
}

// A signal that was never read has no line, and a plot without lines is not written.
Plot plot_over_time(std::span<const Moment> moments, const std::string& time_title, std::string_view what,
                    std::string_view unit, std::initializer_list<Trace> traces) {
  Plot plot{.x = {time_title}, .y = {fmt::format("{}, {}", what, unit)}, .low = true};
  for (const Trace& trace : traces) plot.series.push_back({trace.name, trace.stroke});
  const Moment* before = nullptr;
  for (const Moment& moment : moments) {
    const double at = (moment.from + moment.to) / 2;
    std::vector<std::string> values;
    auto series = plot.series.begin();
    for (const Trace& trace : traces) {
      if (const auto value = moment.seen[trace.signal]) {
        const bool joined = before != nullptr && before->seen[trace.signal] &&
                            (before->stretch == moment.stretch || trace.stroke == Stroke::guide);
        series->points.push_back({.x = at, .y = *value * trace.factor, .after_gap = !joined});
        values.push_back(fmt::format("{} {:.{}f} {}", trace.name, *value * trace.factor, unit == "GB/s" ? 1 : 0, unit));
      }
      ++series;
    }
    plot.readouts.push_back(
        {at, fmt::format("{}: {}",
                         moment.stretch.empty() ? "at " + core::format_number(at) + " " + time_title : moment.stretch,
                         fmt::join(values, ", "))});
    before = &moment;
  }
  return plot;
}

Plot power_plot(std::span<const Moment> moments, const std::string& time_title) {
  Plot plot = plot_over_time(moments, time_title, "Power", "W",
                             {{"drawn", Signal::power_w}, {"limit", Signal::power_limit_w, 1, Stroke::guide}});
  plot.shaded = throttled_bands(moments);
  return plot;
}

Plot clock_plot(std::span<const Moment> moments, const std::string& time_title) {
  Plot plot = plot_over_time(moments, time_title, "Clock", "MHz",
                             {{"measured", Signal::clock_mhz}, {"reported", Signal::reported_clock_mhz}});
  plot.shaded = throttled_bands(moments);
  return plot;
}

// Each sample, with the reading that is nearest to it.
void add_window(std::vector<Moment>& moments, const core::Window& window, const std::string& name) {
  const double start = moments.empty() ? 0 : moments.back().to;
  double elapsed = 0;
  for (const core::Sample& sample : window.samples) {
    Moment& moment = moments.emplace_back(Moment{start + elapsed, start + elapsed + sample.seconds, name});
    moment.seen[Signal::clock_mhz] = sample.clock_mhz;
    const auto reading = std::ranges::min_element(window.readings, {}, [&](const core::Reading& each) {
      return std::abs(each.seconds - elapsed - sample.seconds / 2);
    });
    elapsed += sample.seconds;
    if (reading == window.readings.end()) continue;
    moment.seen[Signal::power_w] = reading->power_w;
    moment.seen[Signal::power_limit_w] = reading->power_limit_w;
    for (const auto& [signal, bit] : core::reason_signals)
      moment.seen[signal] = (reading->reasons.value_or(0) & bit) != 0 ? 1 : 0;
  }
}

}  // namespace

std::vector<Block> sustained_plots(const core::DeviceRun& run) {
  std::vector<Moment> moments;
  std::vector<Band> windows;
  for (const core::Result& result : run.results) {
    if (result.measured() == nullptr || !result.measured()->sustained) continue;
    const double start = windows.empty() ? 0 : windows.back().to;
    add_window(moments, *result.measured()->sustained, short_title(result));
    windows.push_back({start, moments.back().to, short_title(result)});
  }
  const std::string time_title = windows.size() > 1 ? "seconds of load, laid end to end" : "seconds of load";
  Plot clock = clock_plot(moments, time_title);
  Plot power = power_plot(moments, time_title);
  clock.stretches = windows;
  clock.low = false;
  for (Band& window : windows) window.name.clear();
  power.stretches = windows;
  Plot& last = power.series.front().points.empty() ? clock : power;
  last.caption =
      "Only the timed part of each benchmark is drawn, in the order of the results; warm-ups and pauses are left out.";
  return {clock, power};
}

std::vector<Block> timeline_plots(const core::WatchedGpu& gpu) {
  const auto [divisor, time_title] = gpu.seconds < 600     ? std::pair{1., "seconds"}
                                     : gpu.seconds < 36000 ? std::pair{60., "minutes"}
                                                           : std::pair{3600., "hours"};
  std::vector<Moment> moments;
  for (const Interval& each : gpu.timeline)
    moments.push_back({each.start / divisor, (each.start + each.seconds) / divisor, "", each});
  const bool gpm = std::ranges::any_of(gpu.timeline, &Interval::has_activity);
  const Signal plain = gpu.diagnosis.busiest == Signal::fp64 ? Signal::fp64 : Signal::fp32;
  Plot activity = gpm ? plot_over_time(moments, time_title, "Activity", "%",
                                       {{"kernels", Signal::kernels, 100},
                                        {"tensor", Signal::tensor, 100},
                                        {plain == Signal::fp64 ? "FP64" : "FP32", plain, 100},
                                        {"memory", Signal::dram, 100},
                                        {"SMs", Signal::sms, 100}})
                      : plot_over_time(moments, time_title, "Activity", "%",
                                       {{"busy", Signal::busy, 100}, {"memory", Signal::memory_busy, 100}});
  activity.low = false;
  activity.y.reaches = 100;
  if (const Interval& working = gpu.diagnosis.working; did_work(gpu))
    activity.shaded = {
        {working.start / divisor, (working.start + working.seconds) / divisor, "the part that is judged", Mark::none}};
  std::vector<Block> plots{activity, clock_plot(moments, time_title), power_plot(moments, time_title)};
  const auto copies = [&](const Interval& each) { return traffic_in(each, gpu.device).is_more_than_launches(); };
  if (std::ranges::any_of(gpu.timeline, copies)) {
    plots.emplace_back(
        plot_over_time(moments, time_title, "PCIe", "GB/s",
                       {{"in", Signal::pcie_in, 1 / core::giga}, {"out", Signal::pcie_out, 1 / core::giga}}));
  }
  if (std::ranges::any_of(gpu.timeline, core::uses_nvlink)) {
    plots.emplace_back(
        plot_over_time(moments, time_title, "NVLink", "GB/s",
                       {{"in", Signal::nvlink_in, 1 / core::giga}, {"out", Signal::nvlink_out, 1 / core::giga}}));
  }
  return plots;
}

}  // namespace truepeak::report
