#pragma once

// The order of a run's sustained loads, and the time that each may take.

#include <span>
#include <string_view>

namespace truepeak::app {

// Loads run in rising order of this.
int power_rank(std::string_view benchmark);

// The seconds into a run by which its dense loads, and its sparse ones, should have ended.
struct Deadlines {
  double dense;
  double sparse;
};

// Only the check-up has a length to keep to. A run that asks for more has no need to hurry.
Deadlines deadlines_for(std::size_t sparse_benchmarks, std::size_t workloads);

// Shares out the time of loads that follow one another without a pause, on a board that has rested.
class Schedule {
 public:
  Schedule(std::span<const std::string_view> loads, double now, double deadline);

  // The longest window for this load, which starts now. Call it once for each.
  double window_seconds(std::string_view load, double now, double warm_up_seconds);

 private:
  double reserved_ = 0;  // for the loads that have not started
  double deadline_;
};

}  // namespace truepeak::app
