#pragma once

// Makes the trace of each process out of what its windows have given.

#include "app/profile/waiting.hpp"
#include "core/evidence/statistics.hpp"
#include "core/subjects/step/timing/tracing_cost.hpp"

namespace truepeak::app {

// A steady GPU, with what the later windows add.
struct TimedGpu : SteadyGpu {
  core::TracedGpu few_steps;
  core::Nanoseconds resumed = 0;  // after the pause, if there was one
  std::optional<double> untraced;

  [[nodiscard]] std::optional<double> measured() const {
    return untraced && !shows_another_pace(steps, *untraced) ? untraced : std::nullopt;
  }
  [[nodiscard]] std::vector<double> steps_in(const core::Trace& trace, const core::TracedGpu& gpu) const {
    return steps_like(trace, gpu, steps.traced.pattern);
  }
  // A more detailed trace is never faster by itself.
  [[nodiscard]] bool has_sped_up(const core::Trace& trace, const core::TracedGpu& gpu) const {
    const auto seconds = core::median_if_any(steps_in(trace, gpu));
    return seconds && 2 * *seconds < steps.traced.seconds - steps.traced.stall_seconds;
  }
};

// The most detailed one that holds a step of each of the process's GPUs among `all`. What it lacks goes into `notes`.
ProcessTrace trace_of(RecordedProcess& process, const std::deque<TimedGpu>& all, const RecordObserver& observer,
                      std::vector<std::string>& notes);

// Where no step repeats.
Recording as_a_whole(Recorders& recorders);

}  // namespace truepeak::app
