#pragma once

// How the time of a trace's steps is spent, without regard to what the kernels do.

#include "core/subjects/step/reading/periods.hpp"

namespace truepeak::core {

WorkGroup group_of(GpuEventKind kind, KernelRole role);

struct StepTimes {
  double seconds = 0;
  double busy_seconds = 0;
  SecondsByGroup work_seconds{};
  std::uint64_t fingerprint = 0;  // of its kernels and their sizes, in any order

  [[nodiscard]] double idle_seconds() const { return seconds - busy_seconds; }
};

StepTimes times_of(const GpuTrace& gpu, Period period);

// The median hides what happens in few steps.
std::optional<Unevenness> unevenness_of(const GpuTrace& gpu, const Periods& periods);

}  // namespace truepeak::core
