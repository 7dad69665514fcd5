#include "core/subjects/step/reading/schedule.hpp"

#include <algorithm>
#include <set>

#include "core/subjects/step/reading/host_time.hpp"

namespace truepeak::core {
namespace {

constexpr Nanoseconds usual_latency = 5'000;
constexpr Nanoseconds longest_latency = 100'000;
// A launch that is this far ahead of its kernel may have waited for room in the queue.
constexpr Nanoseconds queued_for_long = 1'000'000;
constexpr double backed_up_gap_seconds = 3e-6;

// From the last launch of the step before to the last of this one, which mirrors the step's period on the GPU.
std::optional<HostSpan> host_span(const GpuTrace& gpu, Period period, std::span<const GpuEvent* const> events) {
  HostSpan span;
  for (const GpuEvent* event : events) {
    const HostEvent* launch = gpu.launch_of(*event);
    if (launch == nullptr || !gpu.is_main(*event)) continue;
    span.from = span.threads.empty() ? launch->start : std::min(span.from, launch->start);
    span.to = span.threads.empty() ? launch->start : std::max(span.to, launch->start);
    span.threads.insert(launch->thread);
  }
  if (span.threads.empty()) return std::nullopt;
  auto before = std::ranges::upper_bound(gpu.events, period.from, {}, &GpuEvent::start);
  while (before != gpu.events.begin()) {
    --before;
    const HostEvent* launch = gpu.launch_of(*before);
    if (launch == nullptr || !gpu.is_main(*before) || launch->start >= span.from) continue;
    span.from = launch->start + 1;
    return span;
  }
  if (period.mark != nullptr) {
    span.from = std::min(span.from, period.mark->start);
    span.to = std::max(span.to, period.mark->end);
  }
  return span;
}

bool waits_for_the_gpu(std::string_view call) { return has_any(call, {"Synchronize"}) || call == "cudaFree"; }

std::vector<Moment> moments_of(const GpuTrace& gpu, const HostSpan& span, std::span<const GpuEvent* const> events) {
  std::vector<Nanoseconds> lengths;
  for (const GpuEvent* event : events)
    if (const HostEvent* launch = gpu.launch_of(*event)) lengths.push_back(launch->end - launch->start);
  std::ranges::sort(lengths);
  const Nanoseconds unhindered = 2 * lengths[lengths.size() / 4];

  std::vector<Moment> moments;
  std::set<const HostEvent*> seen;
  Nanoseconds busy_until = events.front()->start;
  for (std::size_t i = 0; i < events.size(); ++i) {
    const GpuEvent& event = *events[i];
    const HostEvent* launch = gpu.launch_of(event);
    const Nanoseconds guessed = event.start - usual_latency;
    // A kernel that follows a pause was launched just then, even if the trace lacks the launch.
    if (launch == nullptr && guessed > std::max(busy_until, span.from) && guessed < span.to)
      moments.push_back({guessed, guessed, i});
    busy_until = std::max(busy_until, event.end);
    if (launch == nullptr || !span.holds(*launch) || !seen.insert(launch).second) continue;
    const bool blocks = event.pageable || gpu.trace.texts[launch->name] == "cudaMemcpy";
    const bool hindered = event.start - launch->end > queued_for_long && !is_graph_launch(gpu.trace, *launch);
    const Nanoseconds end = blocks     ? launch->end
                            : hindered ? std::max(launch->start, launch->end - unhindered)
                                       : launch->start;
    // A small upload from pageable memory returns before the GPU has it.
    moments.push_back({launch->start, end, i, blocks && launch->end + usual_latency >= event.start});
  }
  for (const HostEvent& event : gpu.trace.host) {
    if (event.kind == HostEventKind::cuda_call && span.holds(event) && waits_for_the_gpu(gpu.trace.texts[event.name]))
      moments.push_back({event.start, event.end, std::nullopt, true});
  }
  std::ranges::stable_sort(moments, {}, &Moment::start);
  moments.push_back({span.to, span.to});
  return moments;
}

// A call waits for the last thing that was launched before it and had ended when it returned.
void link_blocking_calls(const std::vector<Moment>& moments, std::span<const GpuEvent* const> events,
                         StepSample& sample) {
  std::vector<std::size_t> last_of_launch(moments.size());
  for (std::size_t i = 0; i < events.size(); ++i)
    if (const auto launch = sample.activities[i].launch) last_of_launch[*launch] = i;
  std::optional<std::size_t> last;
  std::size_t looked_from = 0;
  for (std::size_t i = 0; i < moments.size(); ++i) {
    if (!moments[i].blocks) continue;
    for (std::size_t j = i + 1; j-- > looked_from;) {
      if (!moments[j].activity || (j != i && events[last_of_launch[j]]->end > moments[i].end + longest_latency))
        continue;
      last = last_of_launch[j];
      break;
    }
    looked_from = i;
    sample.host[i].blocks_on = last;
  }
}

void link_activities(Period period, const std::vector<Moment>& moments, StepSample& sample) {
  std::map<std::uint32_t, double> stream_ends;
  std::multimap<double, std::size_t> by_end;
  for (std::size_t i = 0; i < sample.activities.size(); ++i) {
    Activity& activity = sample.activities[i];
    const bool first = !stream_ends.contains(activity.stream);
    double ready = std::exchange(stream_ends[activity.stream], activity.end());
    const double launched = activity.launch ? seconds_between(period.from, moments[*activity.launch].start) : -HUGE_VAL;
    // What ended last before a late start, on another stream, is what it waited for, unless its launch came later
    // still.
    if (const auto after = by_end.upper_bound(activity.start);
        after != by_end.begin() && std::prev(after)->first > std::max(ready, launched)) {
      std::tie(ready, activity.waits_for) = *std::prev(after);
    }
    by_end.emplace(activity.end(), i);
    const bool just_launched =
        activity.launch && (activity.start - launched < seconds_between(0, longest_latency) || launched > ready);
    activity.held_by_host = just_launched && activity.start - ready > backed_up_gap_seconds;
    activity.opens_its_stream = first && !activity.waits_for && !activity.held_by_host;
    activity.gap = activity.held_by_host ? queued_gap_seconds : activity.start - ready;
    activity.latency = activity.held_by_host ? activity.start - launched
                                             : std::min(activity.start - launched, seconds_between(0, usual_latency));
  }
}

}  // namespace

void read_schedule(const GpuTrace& gpu, Period period, std::span<const GpuEvent* const> events, StepSample& sample) {
  std::vector<Moment> moments;
  if (const auto span = host_span(gpu, period, events)) {
    sample.has_launches = true;
    moments = moments_of(gpu, *span, events);
    add_host_moves(gpu, period, *span, moments, sample);
  }
  std::map<std::uint32_t, std::size_t> by_correlation;
  for (std::size_t i = 0; i < moments.size(); ++i) {
    const auto activity = moments[i].activity;
    if (!activity) continue;
    sample.activities[*activity].launch = i;
    if (sample.activities[*activity].in_graph) by_correlation[events[*activity]->correlation] = i;
  }
  for (std::size_t i = 0; i < events.size(); ++i)
    if (const auto graph = by_correlation.find(events[i]->correlation); graph != by_correlation.end())
      sample.activities[i].launch = graph->second;
  link_blocking_calls(moments, events, sample);
  link_activities(period, moments, sample);
}

}  // namespace truepeak::core
