#include "core/subjects/step/reading/sample.hpp"

#include <algorithm>
#include <limits>

#include "core/base/quantity.hpp"
#include "core/ledger/policy.hpp"
#include "core/subjects/step/reading/schedule.hpp"
#include "core/subjects/step/reading/step_times.hpp"

namespace truepeak::core {
namespace {

TraceTotals totals_of(const GpuTrace& gpu) {
  TraceTotals totals;
  Nanoseconds busy_until = gpu.events.front().start;
  for (const GpuEvent& event : gpu.events) {
    totals.busy_seconds += seconds_between(std::max(busy_until, event.start), std::max(busy_until, event.end));
    busy_until = std::max(busy_until, event.end);
    if (event.kind != GpuEventKind::kernel) continue;
    ++totals.kernels;
    totals.kernel_seconds += seconds_between(event.start, event.end);
    if (gpu.name_of(event).role == KernelRole::communication)
      totals.communication_seconds += seconds_between(event.start, event.end);
  }
  return totals;
}

std::vector<const GpuEvent*> events_touching(const GpuTrace& gpu, Period period, bool whole) {
  std::vector<const GpuEvent*> events;
  for (const GpuEvent& event : gpu.events) {
    if (event.start > period.to) break;
    // With whole microseconds, a short kernel can lie on the very edge.
    if ((event.end > period.from || (whole && event.start == period.from)) &&
        (event.start < period.to || event.end == period.to))
      events.push_back(&event);
  }
  return events;
}

using Signature = std::pair<std::string_view, std::uint64_t>;  // a kernel's name and its blocks
using Donors = std::map<Signature, std::vector<SharedOrigin>>;

std::map<Signature, std::vector<Activity*>> orphans_of(StepSample& sample) {
  std::map<Signature, std::vector<Activity*>> orphans;
  for (Activity& activity : sample.activities) {
    if (activity.in_graph && !activity.origin && activity.kind == GpuEventKind::kernel)
      orphans[{sample.name_of(activity).full, activity.blocks}].push_back(&activity);
  }
  return orphans;
}

// One kernel serves many shapes, so calls are matched by their order, and only where their numbers agree.
void adopt(StepSample& sample, const Donors& donors) {
  for (const auto& [signature, orphans] : orphans_of(sample)) {
    const auto found = donors.find(signature);
    if (found == donors.end() || found->second.size() % orphans.size() != 0) continue;
    for (std::size_t i = 0; i < orphans.size(); ++i)
      orphans[i]->origin = found->second[found->second.size() - orphans.size() + i];
  }
}

// A program runs its step a few times before it captures the graph, and the trace may hold those.
void adopt_from_warm_up(StepSample& sample, const GpuTrace& gpu) {
  const auto orphans = orphans_of(sample);
  if (orphans.empty()) return;
  std::map<Signature, std::vector<const GpuEvent*>> eager;
  for (const GpuEvent& event : gpu.events) {
    const HostEvent* launch = gpu.launch_of(event);
    if (launch == nullptr || is_graph_launch(gpu.trace, *launch)) continue;
    const Signature signature{gpu.name_of(event).full, event.blocks()};
    if (orphans.contains(signature)) eager[signature].push_back(&event);
  }
  // Kernels that run outside the graph in every step are not those of a warm-up.
  for (const Activity& activity : sample.activities)
    if (!activity.in_graph) eager.erase({sample.name_of(activity).full, activity.blocks});
  std::vector<const GpuEvent*> events;
  for (const auto& [signature, calls] : eager) {
    const std::size_t wanted = orphans.at(signature).size();
    if (calls.size() % wanted == 0)
      events.insert(events.end(), calls.end() - static_cast<std::ptrdiff_t>(wanted), calls.end());
  }
  Donors donors;
  const std::vector<SharedOrigin> origins = origins_of(gpu, events);
  for (std::size_t i = 0; i < events.size(); ++i)
    donors[{gpu.name_of(*events[i]).full, events[i]->blocks()}].push_back(origins[i]);
  adopt(sample, donors);
}

// Of steps that differ, the one is taken whose work is most like that of the many that were timed.
Periods recorded_periods(const GpuTrace& gpu, const std::optional<TimedSteps>& timed) {
  if (!timed) return whole_trace(gpu);
  Periods periods = find_periods(gpu, timed->pattern);
  if (timed->same_work || periods.all.size() < 3) return periods;
  const auto distance = [&](const Period& period) {
    const SecondsByGroup work = times_of(gpu, period).work_seconds;
    return std::abs(work[0] + work[1] - timed->work_seconds[0] - timed->work_seconds[1]);
  };
  const auto nearest = std::ranges::min_element(periods.all.begin() + 1, periods.all.end(), {}, distance);
  if (distance(periods.all[periods.median]) > distance(*nearest) + policy::advise_above * timed->seconds)
    periods.median = static_cast<std::size_t>(nearest - periods.all.begin());
  return periods;
}

void list_collectives(StepSample& sample, const GpuTrace& gpu, const Periods& periods) {
  auto event = gpu.events.begin();
  for (std::size_t i = 0; i < periods.all.size(); ++i) {
    const Period& period = periods.all[i];
    const std::string name = period.mark != nullptr ? gpu.trace.texts[period.mark->name] : std::to_string(i);
    if (i == periods.median) sample.step_name = name;
    for (; event != gpu.events.end() && event->start < period.to; ++event) {
      if (event->start >= period.from && gpu.name_of(*event).role == KernelRole::communication)
        sample.collectives[name].push_back(seconds_between(event->start, event->end));
    }
  }
}

}  // namespace

bool StepSample::is_pytorchs() const {
  return device.format == TraceFormat::pytorch ||
         std::ranges::any_of(names, [](const KernelName& name) { return has_any(name.full, {"at::native::"}); });
}

StepSample sample_step(const Trace& trace, const TracedGpu& traced) {
  const GpuTrace gpu(trace, traced);
  const auto& recorded = traced.recorded;
  const Periods periods = recorded ? recorded_periods(gpu, recorded->steps) : find_periods(gpu, Search::in_a_trace);
  const Period period = periods.all[periods.median];
  StepSample sample{.names = gpu.names, .uneven = unevenness_of(gpu, periods), .recorded = recorded};
  sample.device.trace = totals_of(gpu);
  sample.device.step = {
      .seconds = seconds_between(period.from, period.to), .count = periods.all.size(), .source = periods.source};

  const std::vector<const GpuEvent*> events = events_touching(gpu, period, periods.source == StepSource::whole);
  const std::vector<SharedOrigin> origins = origins_of(gpu, events);
  for (std::size_t i = 0; i < events.size(); ++i) {
    const GpuEvent& event = *events[i];
    const HostEvent* launch = gpu.launch_of(event);
    const Nanoseconds start = std::max(event.start, period.from);
    sample.activities.push_back({.name = gpu.name_index(event),
                                 .kind = event.kind,
                                 .start = seconds_between(period.from, start),
                                 .seconds = seconds_between(start, std::min(event.end, period.to)),
                                 .stream = event.stream,
                                 .blocks = event.blocks(),
                                 .bytes = event.bytes,
                                 .pageable = event.pageable,
                                 .in_graph = event.in_graph || (launch != nullptr && is_graph_launch(trace, *launch)),
                                 .carried_over = event.start < period.from && !gpu.is_main(event),
                                 .origin = origins[i]});
  }
  sample.has_graphs = std::ranges::any_of(sample.activities, &Activity::in_graph);
  read_schedule(gpu, period, events, sample);
  adopt_from_warm_up(sample, gpu);
  list_collectives(sample, gpu, periods);
  return sample;
}

void borrow_origins(StepSample& sample, const StepSample& eager) {
  if (!sample.has_graphs || eager.has_graphs) return;
  Donors donors;
  for (const Activity& activity : eager.activities)
    donors[{eager.name_of(activity).full, activity.blocks}].push_back(activity.origin);
  adopt(sample, donors);
}

void find_waits_for_ranks(std::span<StepSample> ranks) {
  for (StepSample& rank : ranks) {
    const auto own = rank.collectives.find(rank.step_name);
    if (own == rank.collectives.end()) continue;
    std::vector<double> least = own->second;
    for (const StepSample& other : ranks) {
      const auto theirs = other.collectives.find(rank.step_name);
      if (theirs == other.collectives.end() || theirs->second.size() != least.size()) continue;
      std::ranges::transform(least, theirs->second, least.begin(), [](double a, double b) { return std::min(a, b); });
    }
    std::size_t i = 0;
    for (Activity& activity : rank.activities) {
      if (rank.name_of(activity).role != KernelRole::communication || activity.carried_over || i == least.size())
        continue;
      activity.waits_for_ranks = std::min(activity.seconds, own->second[i] - least[i]);
      ++i;
    }
  }
}

}  // namespace truepeak::core
