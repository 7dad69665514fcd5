#include "core/subjects/step/reading/step_times.hpp"

#include <algorithm>

#include "core/ledger/policy.hpp"
#include "core/subjects/step/reading/schedule.hpp"

namespace truepeak::core {

WorkGroup group_of(GpuEventKind kind, KernelRole role) {
  if (role == KernelRole::communication || kind == GpuEventKind::copy_to_peer) return WorkGroup::communication;
  if (kind == GpuEventKind::copy_to_device || kind == GpuEventKind::copy_to_host) return WorkGroup::transfers;
  return does_products(role) ? WorkGroup::products : WorkGroup::other_kernels;
}

StepTimes times_of(const GpuTrace& gpu, Period period) {
  StepTimes times{.seconds = seconds_between(period.from, period.to)};
  Nanoseconds until = period.from;
  for (const GpuEvent& event : events_in(gpu, period)) {
    const Nanoseconds from = std::max(until, event.start);
    until = std::max(until, std::min(event.end, period.to));
    times.busy_seconds += seconds_between(from, until);
    times.work_seconds.at(static_cast<std::size_t>(group_of(event.kind, gpu.name_of(event).role))) +=
        seconds_between(event.start, event.end);
    if (gpu.is_main(event)) times.fingerprint += (event.name + std::uint64_t{1}) * (event.blocks() + event.bytes);
  }
  return times;
}

// The first step does not count, because starting the profiler disturbs it.
std::optional<Unevenness> unevenness_of(const GpuTrace& gpu, const Periods& periods) {
  if (periods.all.size() < 3) return std::nullopt;
  const auto later = std::span(periods.all).subspan(1);
  const auto length_of = [](const Period& period) { return seconds_between(period.from, period.to); };
  const StepTimes median = times_of(gpu, periods.all[periods.median]);
  double mean = 0;
  for (const Period& period : later) mean += length_of(period) / static_cast<double>(later.size());
  if (median.seconds >= (1 - policy::limited_above) * mean) return std::nullopt;
  const StepTimes longest = times_of(gpu, std::ranges::max(later, {}, length_of));
  const auto slow = std::ranges::count_if(later, [&](const Period& period) { return length_of(period) > mean; });
  return Unevenness{mean, static_cast<std::uint64_t>(slow), longest.seconds,
                    2 * (longest.busy_seconds - median.busy_seconds) < longest.seconds - median.seconds};
}

}  // namespace truepeak::core
