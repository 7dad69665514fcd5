#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "app/checkup/lockstep.hpp"
#include "app/devices/open_device.hpp"
#include "core/records/run.hpp"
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

// Measures the benchmarks on one device: first all bursts, while it is cool, and then the sustained windows back to
// back, so that each warms the board for the next. Workloads follow. `since` started with the work on this device, and
// keeps a check-up within its 18 seconds. `member` is null unless other GPUs are loaded too.
//
// Once a process has run a sparse kernel, an H200 draws a tenth more power in all its work, which slows that by
// 4%. So the sparse benchmarks come last, in a pass of their own.
core::DeviceRun check_device(const OpenDevice& opened, std::span<const measure::Benchmark> benchmarks, const Plan& plan,
                             const Observer& observer, const measure::Stopwatch& since, Lockstep::Member* member);

}  // namespace truepeak::app
