#pragma once

// What the host does between its launches: launching, recording the trace, or something else.

#include <set>

#include "core/subjects/step/reading/sample.hpp"

namespace truepeak::core {

// A launch, or a call that waits for the GPU.
struct Moment {
  Nanoseconds start = 0;
  Nanoseconds end = 0;  // the host is blocked until then
  std::optional<std::size_t> activity;
  bool blocks = false;
};

struct HostSpan {
  Nanoseconds from = 0;
  Nanoseconds to = 0;
  std::set<std::uint32_t> threads;  // that launch kernels

  [[nodiscard]] bool holds(const HostEvent& event) const {
    return event.start >= from && event.start <= to && threads.contains(event.thread);
  }
};

// Gives the sample one move for each moment, and its pauses.
void add_host_moves(const GpuTrace& gpu, Period period, const HostSpan& span, const std::vector<Moment>& moments,
                    StepSample& sample);

}  // namespace truepeak::core
