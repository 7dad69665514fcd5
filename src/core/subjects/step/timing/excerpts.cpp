#include "core/subjects/step/timing/excerpts.hpp"

#include <algorithm>
#include <limits>
#include <map>

namespace truepeak::core {

TracedGpu part_of(const TracedGpu& gpu, Period period) {
  const auto at = [&](Nanoseconds time) { return std::ranges::lower_bound(gpu.events, time, {}, &GpuEvent::start); };
  return {gpu.name, gpu.sms, gpu.capability, gpu.memory_bytes, {at(period.from), at(period.to)}};
}

TracedGpu steps_around_the_median(const TracedGpu& gpu, const SteadySteps& steady) {
  const std::size_t first = steady.median - std::min<std::size_t>(steady.median, 2);
  const std::size_t last = std::min(steady.median + 2, steady.periods.size() - 1);
  return part_of(gpu, {steady.periods[first].from, steady.periods[last].to});
}

TracedGpu launched_part(const Trace& trace, const TracedGpu& gpu) {
  if (trace.host.empty()) return part_of(gpu, {});
  const HostEvent first = std::ranges::min(trace.host, {}, &HostEvent::start);
  TracedGpu part = part_of(gpu, {first.start, std::numeric_limits<Nanoseconds>::max()});
  std::erase_if(part.events, [&](const GpuEvent& event) { return event.correlation < first.id; });
  return part;
}

std::deque<HostEvent> outermost_calls(std::deque<HostEvent> calls) {
  std::ranges::sort(calls, {}, [](const HostEvent& call) { return std::pair{call.start, -call.end}; });
  std::map<std::uint32_t, HostEvent> last_on_thread;
  std::erase_if(calls, [&](const HostEvent& call) {
    HostEvent& last = last_on_thread[call.thread];
    if (call.id == last.id && call.end <= last.end) return true;
    last = call;
    return false;
  });
  return calls;
}

}  // namespace truepeak::core
