#include "core/subjects/step/timing/turns.hpp"

#include <algorithm>
#include <map>

#include "core/subjects/step/reading/step_times.hpp"

namespace truepeak::core {

namespace {

// A time slice lasts one or two milliseconds, and a long kernel's time varies by some percent.
constexpr Nanoseconds shortest_slice = 700'000;
constexpr double interrupted_from = 1.3;

// Each process sends its records at its own times, so those of the others may not reach to the last steps yet.
Period without_the_latest_quarter(std::span<const Period> steps) {
  const std::size_t latest_quarter = (steps.size() + 2) / 4;
  return {steps.front().from, steps[steps.size() - 1 - latest_quarter].to};
}

}  // namespace

Turns with_strangers(Turns turns, std::uint64_t strangers, const GpuTrace& gpu, const SteadySteps& steady) {
  turns.strangers = strangers;
  if (strangers == 0) return turns;
  turns.between_kernels = 1;
  if (!steady.traced.same_work) return turns;
  std::map<std::pair<TextId, std::size_t>, std::vector<Nanoseconds>> lengths;  // of a kernel's n-th call in each step
  double all = 0;
  for (const Period& period : steady.periods) {
    all += static_cast<double>(period.to - period.from);
    std::map<TextId, std::size_t> calls;
    for (const GpuEvent& event : events_in(gpu, period))
      if (group_of(event.kind, gpu.name_of(event).role) <= WorkGroup::other_kernels)
        lengths[{event.name, calls[event.name]++}].push_back(event.end - event.start);
  }
  double lost = 0;
  for (const auto& [call, each] : lengths) {
    const Nanoseconds least = std::ranges::min(each);
    for (const Nanoseconds length : each)
      if (length - least > shortest_slice &&
          static_cast<double>(length) > interrupted_from * static_cast<double>(least))
        lost += static_cast<double>(length - least);
  }
  turns.inside_kernels = std::max(turns.inside_kernels, std::min(1.0, lost / all));
  return turns;
}

Turns turns_in(std::span<const Period> steps, const TracedGpu& own, std::span<const TracedGpu* const> others) {
  const Period span = without_the_latest_quarter(steps);
  std::vector<const TracedGpu*> all{&own};
  all.insert(all.end(), others.begin(), others.end());
  std::vector<std::tuple<Nanoseconds, int, std::size_t>> edges;  // with the change in a process's running kernels
  Turns turns;
  for (std::size_t process = 0; process < all.size(); ++process) {
    const std::size_t before = edges.size();
    for (const GpuEvent& event : all[process]->events) {
      if (event.kind != GpuEventKind::kernel || event.end <= span.from || event.start >= span.to) continue;
      edges.emplace_back(std::max(event.start, span.from), 1, process);
      edges.emplace_back(std::min(event.end, span.to), -1, process);
    }
    if (process > 0 && edges.size() > before) ++turns.processes;
  }
  std::ranges::sort(edges);
  std::vector<int> running(all.size());
  Nanoseconds now = span.from;
  for (const auto& [time, change, process] : edges) {
    const double share = static_cast<double>(time - now) / static_cast<double>(span.to - span.from);
    const auto busy = static_cast<double>(std::ranges::count_if(running, [](int kernels) { return kernels > 0; }));
    if (running[0] > 0) turns.inside_kernels += share * (busy - 1) / busy;
    if (running[0] <= 0 && busy > 0) turns.between_kernels += share;
    running[process] += change;
    now = time;
  }
  return turns;
}

}  // namespace truepeak::core
