#pragma once

#include <chrono>
#include <functional>
#include <optional>

#include "measure/sensor.hpp"
#include "measure/stopping.hpp"
#include "measure/workload.hpp"

namespace truepeak::measure {

// How many units of `pace` seconds fill that time; at least one.
std::uint64_t units_for(double seconds, double pace);

// Runs and checks one unit. Constant data would hide most faults, so a kernel first proves itself on random values.
void prove(Workload& workload);

// A GPU's power management reacts after about 40 ms at full load. Its bursts of 6 ms, with this much
// rest between them, run as fast as one after a second of idling, to within 1%.
struct BurstPlan {
  double rest_seconds = 0.014;
  std::optional<double> seconds;  // otherwise the least that the timer times well
};

// A burst needs this much after a long load, so bursts come before sustained windows wherever they can.
constexpr std::chrono::milliseconds rest_after_a_load{100};

// Owns warm-up, sampling and stopping for one device. Every window that it returns has passed the
// workload's check.
class Harness {
 public:
  Harness(Timer& timer, Sensor* sensor, std::function<bool()> interrupted)
      : timer_(timer), sensor_(sensor), interrupted_(std::move(interrupted)) {}

  // Warms the workload up, and returns the seconds that one of its units takes.
  double pace(Workload& workload);

  // A few short runs, each after a rest: the rate before power management reacts.
  core::Window bursts(Workload& workload, double pace, const BurstPlan& plan = {});

  // The rate once the board has settled. Nothing if an interruption came before that.
  std::optional<core::Window> sustain(Workload& workload, double pace, StoppingRule rule);

  // One round of mamf-finder's method: 100 single units after 50 that do not count, with a restore() before each. Long
  // units get fewer.
  core::Window single_calls(Workload& workload, double pace);

  // The warm-up that the next sustained window needs. Windows that follow one another share one.
  [[nodiscard]] double warm_up_seconds() const { return settle_seconds(loaded_seconds_); }
  // The board has rested, and needs the whole warm-up again.
  void cool() { loaded_seconds_ = 0; }

 private:
  core::Window stretch(Workload& workload, double pace, StoppingRule rule);

  Timer& timer_;
  Sensor* sensor_;
  std::function<bool()> interrupted_;
  double loaded_seconds_ = 0;  // of the sustained loads that the board comes straight from
};

}  // namespace truepeak::measure
