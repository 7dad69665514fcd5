#include "core/subjects/step/timing/turns.hpp"

#include <algorithm>

namespace truepeak::core {

Turns turns_in(Period span, const TracedGpu& own, std::span<const TracedGpu* const> others) {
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
