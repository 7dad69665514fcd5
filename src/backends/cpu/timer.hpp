#pragma once

#include "backends/cpu/team.hpp"
#include "measure/workload.hpp"

namespace truepeak::cpu {

// Times work on the host's clock, and measures the cores' clock right after it.
class TeamTimer : public measure::Timer {
 public:
  explicit TeamTimer(Team& team) : team_(team) {}

  [[nodiscard]] double shortest_seconds() const override { return 0.05; }
  measure::Timing once(const Work& work, double idle_seconds) override;
  double time_share() override;

  // The clock once the cores have woken from idling.
  double awake_clock_mhz();

 private:
  Team& team_;
};

}  // namespace truepeak::cpu
