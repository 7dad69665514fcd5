#pragma once

// What `profile -- COMMAND` learns about a GPU while the program runs. A trace of a few steps cannot show it.

#include <array>
#include <cstdint>
#include <optional>
#include <string>

#include "core/catalog/device.hpp"
#include "core/evidence/conditions.hpp"

namespace truepeak::core {

// How to find the same step in another trace of the program.
struct StepPattern {
  std::string anchor;         // the name of the kernel that it starts with
  std::uint64_t anchors = 1;  // in one step
  std::uint64_t events = 0;   // on the main stream; 0 where that varies widely
};

// Of steps that are much longer than the median.
struct Unevenness {
  double mean_seconds = 0;
  std::uint64_t slow_steps = 0;
  double longest_seconds = 0;
  bool mostly_idle = false;  // in the time that the longest has over the median
};

// Kinds of work whose speeds change apart from each other.
enum class WorkGroup : std::uint8_t { products, other_kernels, transfers, communication };
using SecondsByGroup = std::array<double, 4>;

// The medians over many steps.
struct TimedSteps {
  StepPattern pattern;
  std::uint64_t count = 0;
  double seconds = 0;        // without any profiler
  double idle_seconds = 0;   // of those
  double stall_seconds = 0;  // of the idle ones: the mean of waits that only some steps have
  double left_out = 0;       // the share of the time that other work takes, between the steps
  SecondsByGroup work_seconds{};
  bool same_work = false;  // the steps have the same kernels, with the same sizes
  std::optional<Unevenness> uneven;
};

// Shares of the time in which other processes have the GPU.
struct Turns {
  std::uint64_t processes = 1;  // of this program
  std::uint64_t strangers = 0;  // of others, which may be idle
  double inside_kernels = 0;    // of this process, which seem longer by that
  double between_kernels = 0;
};

struct Recorded {
  std::optional<TimedSteps> steps;  // nothing for a program that is taken as a whole
  std::optional<double> clock_mhz;  // by the driver
  Conditions conditions;
  BoardSettings settings;
  Turns turns;
};

}  // namespace truepeak::core
