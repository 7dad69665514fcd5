#pragma once

#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "app/checkup/lockstep.hpp"
#include "measure/sensor.hpp"
#include "measure/stopwatch.hpp"
#include "measure/workload.hpp"

namespace truepeak::app {

struct Plan {
  core::Data data = core::Data::random;
  bool bursts_only = false;
  std::optional<double> duration;  // of each sustained window; otherwise the stopping rule decides
};

// The threads of GPUs that are loaded together call these at the same time.
struct Observer {
  // Called before each of `total` steps.
  std::function<void(std::string_view step, std::size_t done, std::size_t total)> on_step;
  std::function<bool()> interrupted;
};

struct Checked {
  core::DeviceRun run;
  bool complete = true;  // neither an interruption nor a device fault cut it short
};

// Measures and explains the benchmarks on one device: first all bursts, while it is cool, and then the
// sustained windows back to back, so that each warms the board for the next. `since` started with the
// work on this device, and keeps a check-up within its half minute. `member` is null unless other GPUs are loaded too.
Checked check_device(measure::Target& target, measure::Sensor* sensor,
                     const std::vector<measure::Benchmark>& benchmarks, const Plan& plan, const Observer& observer,
                     const measure::Stopwatch& since, Lockstep::Member* member);

}  // namespace truepeak::app
