#pragma once

// Finds the steps of a trace, on the GPU's side. The host's marks do not give their length, because the host runs
// ahead.

#include <optional>
#include <ranges>
#include <span>
#include <vector>

#include "core/records/profile.hpp"
#include "core/subjects/step/reading/kernel_names.hpp"

namespace truepeak::core {

// One GPU's events by their start, with the ways to look things up.
class GpuTrace {
 public:
  // `gpu.events` must be sorted by start.
  GpuTrace(const Trace& whole, const TracedGpu& gpu);

  [[nodiscard]] const HostEvent* launch_of(const GpuEvent& event) const;
  [[nodiscard]] const KernelName& name_of(const GpuEvent& event) const { return names.at(name_index(event)); }
  [[nodiscard]] std::size_t name_index(const GpuEvent& event) const { return name_of_text_.at(event.name); }
  [[nodiscard]] bool is_main(const GpuEvent& event) const { return event.stream == main_stream_; }

  const Trace& trace;
  const std::deque<GpuEvent>& events;
  std::vector<KernelName> names;

 private:
  std::vector<std::uint32_t> name_of_text_;
  std::vector<std::pair<std::uint32_t, std::uint32_t>> calls_;  // a correlation id, and the index of its host event
  std::uint32_t main_stream_ = 0;                               // computes for longest
};

// A large model's step has a tenth of this. Where no step is found, only the trace's last events are taken.
constexpr std::size_t most_events_a_step = 200'000;

// No model has more.
constexpr std::size_t most_layers = 200;

// From the end of one step's last kernel to the end of the next one's.
struct Period {
  Nanoseconds from = 0;
  Nanoseconds to = 0;
  const HostEvent* mark = nullptr;
};

struct Periods {
  StepSource source = StepSource::whole;
  std::vector<Period> all;  // never empty
  std::size_t median = 0;
  std::optional<StepPattern> pattern;  // of steps that repeat
};

// A profiler's trace may hold set-up and parts of steps, so the first step that covers much of it is taken. In a
// stretch of steady work, the step is what leaves out least.
enum class Search { in_a_trace, in_steady_work };

Periods find_periods(const GpuTrace& gpu, Search search);
// Only steps like those.
Periods find_periods(const GpuTrace& gpu, const StepPattern& known);

// All of it as one step.
Periods whole_trace(const GpuTrace& gpu);

// Those that start in it.
using Events = std::ranges::subrange<std::deque<GpuEvent>::const_iterator>;
Events events_in(const GpuTrace& gpu, Period period);

// A step has such an event, and a layer of a model does not.
bool ends_a_step(const GpuTrace& gpu, const GpuEvent& event);

}  // namespace truepeak::core
