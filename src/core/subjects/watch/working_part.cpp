#include "core/subjects/watch/bottleneck.hpp"

#include <algorithm>

#include "core/base/quantity.hpp"

namespace truepeak::core {
namespace {

// Creating a context stays below the first load, and drawing a desktop below the second.
constexpr double at_rest_below = 0.025;
constexpr double at_rest_with_graphics_below = 0.1;
// PCIe traffic counts as full load from this rate.
constexpr double slow_transfer = 4 * giga;
// A prelude holds at most one such part of all the work.
constexpr double prelude_parts = 10;

// The work rises to this share of its usual load, or falls from it, in at most so many seconds.
struct Ramp {
  double share;
  double seconds;
};
constexpr Ramp start_up{0.5, 2};
// The work also begins and ends in the middle of an interval, and the rest of that is no waiting.
constexpr Ramp partial_interval{0.9, 0.3};

using Part = std::span<const Interval>;

// A transfer from pageable memory keeps the GPU mostly idle, and is work all the same.
double load_of(const Interval& interval) {
  const double traffic = std::max(interval.or_zero(Signal::pcie_in), interval.or_zero(Signal::pcie_out));
  return std::max(interval.running(), std::min(1.0, traffic / slow_transfer));
}

// Cuts off each end as many intervals as `length` finds there. It gets iterators that start at that end.
template <typename Length>
Part without_ends(Part part, Length length) {
  part = part.subspan(length(part.begin(), part.end()));
  return part.first(part.size() - length(part.rbegin(), part.rend()));
}

template <typename Holds>
Part without_ends_where(Part part, Holds holds) {
  return without_ends(part, [&](auto first, auto last) {
    return static_cast<std::size_t>(std::find_if_not(first, last, holds) - first);
  });
}

// While a watched command has a process on the GPU, where NVML tells that.
Part part_of_the_command(Part timeline) {
  if (std::ranges::none_of(timeline, lists_processes)) return timeline;
  return without_ends_where(timeline, [](const Interval& interval) { return interval[Signal::new_processes] == 0; });
}

// A program uploads its weights, loads libraries for seconds, and only then begins; or saves a model after its work.
// Such a prelude is mostly idle, ends in a pause, and holds little of the work.
Part without_preludes(Part part) {
  double all_work = 0;
  for (const Interval& interval : part) all_work += load_of(interval) * interval.seconds;
  return without_ends(part, [&](auto first, auto last) {
    std::size_t length = 0;
    std::size_t idle = 0;
    double work = 0;
    for (std::size_t seen = 1; first != last && work <= all_work / prelude_parts; ++first, ++seen) {
      work += load_of(*first) * first->seconds;
      if (is_at_rest(*first) && 2 * ++idle >= seen) length = seen;
    }
    return length;
  });
}

Part without_ramps(Part part, Ramp ramp) {
  std::vector<double> loads;
  for (const Interval& interval : part) {
    if (!is_at_rest(interval)) loads.push_back(load_of(interval));
  }
  std::ranges::sort(loads);
  const double usual = loads.at(loads.size() * 3 / 5);
  return without_ends(part, [&](auto first, auto last) {
    std::size_t length = 0;
    for (double seconds = 0; first != last && load_of(*first) < ramp.share * usual; ++first, ++length) {
      seconds += first->seconds;
      // A phase, then.
      if (seconds > ramp.seconds) return std::size_t{0};
    }
    return length;
  });
}

}  // namespace

bool is_at_rest(const Interval& interval) {
  return load_of(interval) < (interval[Signal::graphics_processes] > 0 ? at_rest_with_graphics_below : at_rest_below);
}

bool lists_processes(const Interval& interval) {
  return interval[Signal::processes] > 0 || interval[Signal::graphics_processes] > 0;
}

std::span<const Interval> working_part(std::span<const Interval> timeline) {
  const Part part =
      without_ends_where(without_preludes(without_ends_where(part_of_the_command(timeline), is_at_rest)), is_at_rest);
  if (part.empty()) return {};
  return without_ramps(without_ramps(part, start_up), partial_interval);
}

}  // namespace truepeak::core
