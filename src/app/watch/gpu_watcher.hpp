#pragma once

#include <memory>
#include <thread>

#include "core/records/watched.hpp"
#include "measure/sensor.hpp"
#include "measure/stopwatch.hpp"
#include "telemetry/nvml.hpp"

namespace truepeak::app {

struct WatchPlan {
  bool of_command = false;
  bool probe = false;  // with a CUDA context of our own, which takes some of the GPU's memory
};

// Records one GPU's timeline on a thread of its own, so that a slow GPU holds up no other.
class GpuWatcher {
 public:
  GpuWatcher(const core::Device& device, WatchPlan plan);

  [[nodiscard]] bool has_telemetry() const { return meter_ != nullptr; }
  void start(measure::Stopwatch since);
  void stop() { thread_.request_stop(); }
  core::WatchedGpu finish();

 private:
  void record(const std::stop_token& stop, measure::Stopwatch since);
  void use_probe(core::Interval& interval);
  void open_probe_if_due(const core::Interval& interval);
  void do_without_probe(const std::string& reason);

  core::WatchedGpu run_;
  WatchPlan plan_;
  std::unique_ptr<telemetry::BoardSensor> sensor_;
  std::unique_ptr<telemetry::Meter> meter_;
  std::unique_ptr<measure::Probe> probe_;
  int intervals_at_work_ = 0;
  core::Timeline timeline_;
  std::jthread thread_;
};

}  // namespace truepeak::app
