#include "measure/harness.hpp"

#include <algorithm>
#include <cmath>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "core/evidence/statistics.hpp"
#include "measure/stopwatch.hpp"

namespace truepeak::measure {
namespace {

constexpr int burst_count = 3;

constexpr double sample_seconds = 0.02;  // far below a display watchdog's limit of 2 s
constexpr double poll_seconds = 0.02;

// A soak test stops this often to verify, and keeps at most this many samples and readings.
constexpr double stretch_seconds = 5;
constexpr std::size_t most_kept = 1000;

// Polls a sensor on a thread of its own, because a poll can take longer than the work in the queue.
class Recorder {
 public:
  // With no sensor it records nothing.
  Recorder(Sensor* sensor, double period_seconds) {
    if (sensor == nullptr) return;
    thread_ = std::jthread([this, sensor, period_seconds](const std::stop_token& stop) {
      const Stopwatch watch;
      std::condition_variable_any wake;
      do {
        core::Reading reading = sensor->read();
        reading.seconds = std::round(watch.seconds() * 1000) / 1000;
        std::unique_lock lock(mutex_);
        readings_.push_back(reading);
        wake.wait_for(lock, stop, std::chrono::duration<double>(period_seconds), [] { return false; });
      } while (!stop.stop_requested());
    });
  }

  // Passes the readings so far to `look`, which must be quick.
  auto inspect(const auto& look) const {
    const std::scoped_lock lock(mutex_);
    return look(std::span<const core::Reading>(readings_));
  }

  // Returns at once, while a poll may still be under way.
  void stop() { thread_.request_stop(); }

  std::vector<core::Reading> finish() {
    thread_ = {};  // stops and joins it
    return std::move(readings_);
  }

 private:
  mutable std::mutex mutex_;
  std::vector<core::Reading> readings_;
  std::jthread thread_;
};

core::Sample sample_of(const Timing& timing, double work) {
  if (timing.seconds <= 0) throw DeviceFault("the device's timer did not advance");
  return {timing.seconds, work, timing.clock_mhz};
}

// Merges adjacent samples until they are `seconds` long, and keeps one reading for each such time.
void coarsen(core::Window& window, double seconds) {
  std::vector<core::Sample> merged;
  for (const core::Sample& sample : window.samples) {
    if (merged.empty() || merged.back().seconds >= seconds) {
      merged.push_back(sample);
    } else {
      merged.back() = core::combine(std::array{merged.back(), sample});
    }
  }
  window.samples = merged;
  const auto too_close = [&](const core::Reading& kept, const core::Reading& next) {
    return next.seconds - kept.seconds < seconds;
  };
  window.readings.erase(std::unique(window.readings.begin(), window.readings.end(), too_close), window.readings.end());
}

void append(core::Window& whole, const core::Window& part) {
  const double before = core::combine(whole.samples).seconds;
  const double added = core::combine(part.samples).seconds;
  whole.samples.insert(whole.samples.end(), part.samples.begin(), part.samples.end());
  for (core::Reading reading : part.readings) {
    reading.seconds += before;
    whole.readings.push_back(reading);
  }
  whole.time_share = (whole.time_share.value_or(1) * before + part.time_share.value() * added) / (before + added);
  if (std::max(whole.samples.size(), whole.readings.size()) > most_kept)
    coarsen(whole, 2 * (before + added) / most_kept);
}

std::uint64_t units_in_sample(const Workload& workload, double seconds, double pace) {
  return workload.overwrites_input() ? 1 : units_for(seconds, pace);
}

Timing time_once(Timer& timer, Workload& workload, std::uint64_t units, double idle_seconds) {
  workload.restore();
  return timer.once([&] { workload.run(units); }, idle_seconds);
}

}  // namespace

std::uint64_t units_for(double seconds, double pace) {
  return static_cast<std::uint64_t>(std::max(1.0, std::round(seconds / pace)));
}

void prove(Workload& workload) {
  workload.stage();
  workload.run(1);
  workload.check();
}

double Harness::pace(Workload& workload) {
  workload.stage();
  workload.run(1);  // loads the code, untimed
  for (std::uint64_t units = 1;; units *= 4) {
    const double seconds = sample_of(time_once(timer_, workload, units, 0), 1).seconds;
    if (workload.overwrites_input() || seconds >= timer_.shortest_seconds() / 8)
      return seconds / static_cast<double>(units);
  }
}

core::Window Harness::bursts(Workload& workload, double pace, const BurstPlan& plan) {
  const std::uint64_t units = units_in_sample(workload, plan.seconds.value_or(timer_.shortest_seconds()), pace);
  const double work = workload.describe().work_per_unit * static_cast<double>(units);
  core::Window window;
  workload.stage();
  Recorder recorder(sensor_, plan.rest_seconds);
  for (int burst = 0; burst < burst_count; ++burst) {
    window.samples.push_back(sample_of(time_once(timer_, workload, units, plan.rest_seconds), work));
  }
  window.time_share = timer_.time_share();
  workload.check();
  window.readings = recorder.finish();
  cool();
  return window;
}

core::Window Harness::single_calls(Workload& workload, double pace) {
  constexpr std::uint64_t most_discarded = 50;
  constexpr double longest_discarded_seconds = 1;
  const std::uint64_t discarded = std::min(most_discarded, units_for(longest_discarded_seconds, pace));
  workload.stage();
  const auto timings = timer_.one_by_one([&] { workload.restore(); }, [&] { workload.run(1); }, 3 * discarded);
  workload.check();
  core::Window window;
  for (const Timing& timing : std::span(timings).subspan(discarded))
    window.samples.push_back(sample_of(timing, workload.describe().work_per_unit));
  cool();
  return window;
}

core::Window Harness::stretch(Workload& workload, double pace, StoppingRule rule) {
  const std::uint64_t units = units_in_sample(workload, std::max(sample_seconds, timer_.shortest_seconds()), pace);
  const double work = workload.describe().work_per_unit * static_cast<double>(units);
  rule.loaded_seconds = loaded_seconds_;
  rule.power_is_instant = sensor_ != nullptr && sensor_->power_is_instant();
  if (!workload.overwrites_input()) rule.queued_seconds = timer_.samples_ahead() * pace * static_cast<double>(units);
  std::vector<core::Sample> samples;
  std::optional<Part> counted;

  workload.stage();
  Recorder recorder(sensor_, poll_seconds);
  const auto more = [&](const Timing& timing) {
    samples.push_back(sample_of(timing, work));
    if (!counted) counted = recorder.inspect([&](auto readings) { return settled_part(rule, samples, readings); });
    // Waiting for the last poll would leave the board idle, and set its clock swinging in the next load.
    if (counted) recorder.stop();
    return !counted && !interrupted_();
  };
  if (workload.overwrites_input()) {
    while (more(time_once(timer_, workload, 1, 0))) {
    }
  } else {
    timer_.repeat([&] { workload.run(units); }, more);
  }
  const core::Window window{samples, recorder.finish(), timer_.time_share()};
  workload.check();
  loaded_seconds_ += core::combine(samples).seconds;
  return cut_to(counted.value_or(Part{settle_seconds(rule.loaded_seconds)}), window);
}

std::optional<core::Window> Harness::sustain(Workload& workload, double pace, StoppingRule rule) {
  const auto stretches = static_cast<int>(std::ceil(rule.window_seconds / stretch_seconds));
  rule.window_seconds /= stretches;
  core::Window whole;
  for (int done = 0; done < stretches && !interrupted_(); ++done) {
    const core::Window part = stretch(workload, pace, rule);
    if (!part.samples.empty()) append(whole, part);
  }
  if (whole.samples.empty()) return std::nullopt;
  return whole;
}

}  // namespace truepeak::measure
