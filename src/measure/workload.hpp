#pragma once

// What a back end gives the harness.

#include <algorithm>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "core/records/run.hpp"
#include "measure/benchmarks.hpp"
#include "platform/shared_library.hpp"

namespace truepeak::measure {

// This benchmark cannot run here; others may.
class CannotRun : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Throws CannotRun unless the host has this much memory to spare: touching more would get the process killed.
void require_available(std::uint64_t bytes);

// What a GPU has free, given what its driver says. An integrated GPU's memory is the whole system's, and there the
// driver counts the cache of files as taken.
inline std::uint64_t free_on_gpu(std::uint64_t by_driver, bool integrated,
                                 std::optional<std::uint64_t> available_on_host) {
  return integrated ? std::max(by_driver, available_on_host.value_or(0)) : by_driver;
}

// A function of a library that was loaded at run time. Without it this throws CannotRun, with `reason` if there is one.
template <typename Function>
Function* required(const platform::SharedLibrary& library, const std::string& name, const std::string& reason = "") {
  if (auto* function = library.find<Function>(name.c_str())) return function;
  throw CannotRun(reason.empty() ? "the library lacks " + name : reason);
}

class WrongResult : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Throws WrongResult if any value is off by more than `tolerance` times the root mean square of
// `expected`, or `least_scale` if that is more. `what` names one value ("row"). Returns the largest error, on the same
// scale.
double require_close(std::span<const double> got, std::span<const double> expected, double tolerance,
                     std::string_view what, double least_scale = 0);

// Nothing more can run on this device.
class DeviceFault : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Timing {
  double seconds = 0;
  std::optional<double> clock_mhz;
};

// Times work on the device's own clock, and measures its clock rate.
class Timer {
 public:
  using Work = std::function<void()>;

  virtual ~Timer() = default;

  // The least work that it times well: waking the device must cost under a percent of it.
  [[nodiscard]] virtual double shortest_seconds() const = 0;

  // Lets the device rest for `idle_seconds`, then times the work.
  virtual Timing once(const Work& work, double idle_seconds) = 0;

  // Repeats the work without a pause, and passes each timing to `more`, until that returns false.
  // Work that is queued by then still finishes and is passed on.
  virtual void repeat(const Work& work, const std::function<bool(const Timing&)>& more);

  // How many samples that is.
  [[nodiscard]] virtual int samples_ahead() const { return 0; }

  // Times the work so many times, each time straight after `prepare`, which is not timed. Like the timers of other
  // tools, it counts what a single launch costs.
  virtual std::vector<Timing> one_by_one(const Work& prepare, const Work& work, std::size_t times);

  // The share of the device's time that this process gets at present.
  virtual double time_share() = 0;
};

struct Description {
  core::Params params;
  double work_per_unit = 0;
  std::optional<core::Metric> metric;  // where it turns out not to be the benchmark's own
};

// Work that comes in equal units, none of them long enough to trouble a display watchdog.
class Workload {
 public:
  virtual ~Workload() = default;

  [[nodiscard]] virtual Description describe() const = 0;

  // Lays out the inputs and poisons the outputs. Workloads share their device's memory, so this comes
  // before every stretch of run().
  virtual void stage() = 0;
  virtual void run(std::uint64_t units) = 0;
  // Throws WrongResult unless the units since stage() did their work.
  virtual void check() = 0;

  // A unit that overwrites its input is timed alone, and restore() comes before it, outside the timing.
  [[nodiscard]] virtual bool overwrites_input() const { return false; }
  virtual void restore() {}

  // Runs once, first: chooses among algorithms, or measures something to compare with.
  virtual core::Details prepare(Timer& /*timer*/) { return {}; }
};

// The workload `Of<float>` or `Of<double>`, as the benchmark's metric says.
template <template <typename> class Of, typename... Arguments>
std::unique_ptr<Workload> in_precision(const Benchmark& benchmark, Arguments&&... arguments) {
  if (benchmark.metric == core::Metric::fp64)
    return std::make_unique<Of<double>>(std::forward<Arguments>(arguments)...);
  return std::make_unique<Of<float>>(std::forward<Arguments>(arguments)...);
}

class Multiply;
struct MultiplyJob;

// An opened device.
class Target {
 public:
  virtual ~Target() = default;

  [[nodiscard]] virtual core::Device device() const = 0;
  virtual Timer& timer() = 0;

  // Quick, and throws CannotRun with the reason.
  virtual std::unique_ptr<Workload> make(const Benchmark& benchmark, core::Data data) = 0;

  virtual std::unique_ptr<Multiply> make_multiply(const MultiplyJob& job);
  // The shape of this `gemm` benchmark in the check-up, which the catalog's healthy range is for.
  [[nodiscard]] virtual core::Shape checkup_shape(const Benchmark& benchmark) const;

  // The libraries loaded so far, and what the user should know about them.
  [[nodiscard]] virtual core::Libraries libraries() const = 0;
  [[nodiscard]] virtual std::vector<std::string> notes() const { return {}; }
};

}  // namespace truepeak::measure
