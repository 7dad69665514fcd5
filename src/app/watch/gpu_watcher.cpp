#include "app/watch/gpu_watcher.hpp"

#include <fmt/core.h>

#include <cmath>
#include <condition_variable>
#include <mutex>

#include "backends/cuda/cuda_backend.hpp"
#include "core/base/quantity.hpp"
#include "core/subjects/watch/bottleneck.hpp"

namespace truepeak::app {
namespace {

using core::Signal;

constexpr double interval_seconds = 0.25;
// GPM's counters are refreshed every 0.1 s.
constexpr double shortest_interval_seconds = 0.11;

// A context takes about 0.5 GiB while it is made, and half of that afterwards.
constexpr double room_to_open = 2 * core::gibibyte;
constexpr double room_to_stay = core::gibibyte;

}  // namespace

GpuWatcher::GpuWatcher(const core::Device& device, WatchPlan plan)
    : run_{{.device = device}},
      plan_(plan),
      sensor_(telemetry::open_sensor(device)),
      meter_(telemetry::open_meter(device, plan.of_command)) {
  if (!meter_) {
    run_.error = telemetry::why_unread(device);
    return;
  }
  run_.device.settings = telemetry::settings_of(device, sensor_.get());
  run_.health = {.before = sensor_->error_counts()};
}

void GpuWatcher::start(measure::Stopwatch since) {
  if (meter_) thread_ = std::jthread([this, since](const std::stop_token& stop) { record(stop, since); });
}

void GpuWatcher::record(const std::stop_token& stop, measure::Stopwatch since) {
  std::mutex mutex;
  std::condition_variable_any wake;
  std::unique_lock lock(mutex);
  for (double start = 0; !stop.stop_requested();) {
    // All GPUs keep to the same ticks.
    const double tick = interval_seconds * std::ceil((start + shortest_interval_seconds) / interval_seconds);
    wake.wait_for(lock, stop, std::chrono::duration<double>(tick - since.seconds()), [] { return false; });
    core::Interval interval{.start = start, .seconds = since.seconds() - start};
    if (interval.seconds < shortest_interval_seconds) continue;
    meter_->read(interval, probe_ != nullptr);
    use_probe(interval);
    timeline_.add(interval);
    start += interval.seconds;
    if (!stop.stop_requested()) open_probe_if_due(interval);
  }
  probe_.reset();  // on the thread that has its context
}

void GpuWatcher::use_probe(core::Interval& interval) try {
  if (!probe_) return;
  const measure::Probe::Sample sample = probe_->sample();
  interval[Signal::clock_mhz] = sample.clock_mhz;
  interval[Signal::turn_seconds] = sample.turn_seconds;
  if (meter_->free_memory_bytes().value_or(room_to_stay) < room_to_stay) do_without_probe("the GPU's memory ran low");
} catch (const std::runtime_error& error) {
  do_without_probe(error.what());
}

// Only once the watched work runs: it has then seen all the free memory, and other people's GPUs are left alone.
void GpuWatcher::open_probe_if_due(const core::Interval& interval) try {
  // Beside graphics alone a context would do harm: it lowers a GeForce's memory clock.
  const bool is_watched_work = core::lists_processes(interval)
                                   ? interval[Signal::processes] > 0 && interval[Signal::new_processes] != 0
                                   : plan_.of_command;
  if (probe_ || !plan_.probe || !is_watched_work || interval.running() < 0.05 || ++intervals_at_work_ < 2) return;
  if (meter_->serves_mps()) return do_without_probe("the GPU is shared through MPS");
  const auto free_bytes = meter_->free_memory_bytes();
  if (free_bytes.value_or(0) < room_to_open)
    return do_without_probe(free_bytes ? "little of the GPU's memory is free" : "the GPU's free memory is not known");
  probe_ = cuda::open_probe(run_.device);
  probe_->sample();
} catch (const std::runtime_error& error) {
  do_without_probe(error.what());
}

void GpuWatcher::do_without_probe(const std::string& reason) {
  run_.notes.push_back(
      fmt::format("The clock shown is the one that the driver reports, which can be 10% above the real one while the "
                  "tensor cores work. {} because {}.",
                  probe_ ? "Measuring it stopped" : "It was not measured", reason));
  probe_.reset();
  plan_.probe = false;
}

core::WatchedGpu GpuWatcher::finish() {
  if (!meter_) return std::move(run_);
  thread_ = {};  // stops and joins it
  run_.health.value().after = sensor_->error_counts();
  run_.timeline = timeline_.intervals();
  run_.busy_before = meter_->busy_before();
  return std::move(run_);
}

}  // namespace truepeak::app
