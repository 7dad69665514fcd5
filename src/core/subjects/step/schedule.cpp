#include "core/subjects/step/schedule.hpp"

#include <algorithm>
#include <set>

namespace truepeak::core {
namespace {

// What the profiler adds to the host's time for each event, fitted to bench/profile/fitting.py.
constexpr double operation_cost_seconds = 2.0e-6;
constexpr double cuda_call_cost_seconds = 2.0e-6;
constexpr double python_cost_seconds = 0.4e-6;
constexpr double largest_profiler_share = 0.7;

// PyTorch launches a kernel every few dozen microseconds. A pause counts as other work from this length on, or from
// the shorter one if it is a good part of the step.
constexpr double pause_seconds = 2e-3;
constexpr double short_pause_seconds = 0.3e-3;
constexpr double short_pause_share = 0.15;

constexpr Nanoseconds usual_latency = 5'000;
constexpr Nanoseconds longest_latency = 100'000;
// A launch that is this far ahead of its kernel may have waited for room in the queue.
constexpr Nanoseconds queued_for_long = 1'000'000;
constexpr double backed_up_gap_seconds = 3e-6;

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
    if (launch == nullptr && guessed > std::max(busy_until, span.from) && guessed < span.to) moments.push_back({guessed, guessed, i});
    busy_until = std::max(busy_until, event.end);
    if (launch == nullptr || !span.holds(*launch) || !seen.insert(launch).second) continue;
    const bool blocks = event.pageable || gpu.trace.texts[launch->name] == "cudaMemcpy";
    const bool hindered = event.start - launch->end > queued_for_long && !is_graph_launch(gpu.trace, *launch);
    const Nanoseconds end = blocks ? launch->end : hindered ? std::max(launch->start, launch->end - unhindered) : launch->start;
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

double profiler_cost(const HostEvent& event) {
  if (event.kind == HostEventKind::python) return python_cost_seconds;
  return event.kind == HostEventKind::cuda_call ? cuda_call_cost_seconds : operation_cost_seconds;
}

// What the host's ranges say of the time between two moments.
struct Interval {
  Nanoseconds from = 0;
  Nanoseconds to = 0;
  double profiler = 0;
  Nanoseconds loading = 0;
  bool in_framework = false;           // inside the optimizer or the backward pass
  const HostEvent* busiest = nullptr;  // the shortest range that fills most of it
};

std::vector<Interval> intervals_of(const Trace& trace, const HostSpan& span, const std::vector<Moment>& moments) {
  std::vector<Interval> intervals;
  Nanoseconds free_from = span.from;
  for (const Moment& moment : moments) {
    intervals.push_back({free_from, std::max(free_from, moment.start)});
    free_from = std::max(free_from, moment.end);
  }
  for (const HostEvent& event : trace.host) {
    if (event.end < span.from || event.start > span.to || !span.threads.contains(event.thread)) continue;
    auto interval = std::ranges::upper_bound(intervals, event.start, {}, &Interval::to);
    if (interval == intervals.end()) continue;
    if (event.start >= span.from) interval->profiler += profiler_cost(event);
    const std::string& name = trace.texts[event.name];
    const bool loads = event.kind == HostEventKind::annotation && has_any(name, {"DataLoader"});
    if (!loads && seconds_between(event.start, event.end) < short_pause_seconds) continue;
    const bool framework = name.starts_with("Optimizer.") || name.starts_with("autograd::engine") || event.kind == HostEventKind::cuda_call;
    for (; interval != intervals.end() && interval->from < event.end; ++interval) {
      const Nanoseconds shared = std::min(event.end, interval->to) - std::max(event.start, interval->from);
      if (loads) interval->loading += shared;
      if (2 * shared < interval->to - interval->from || name.starts_with("ProfilerStep")) continue;
      interval->in_framework |= framework;
      if (interval->busiest == nullptr || event.end - event.start < interval->busiest->end - interval->busiest->start) interval->busiest = &event;
    }
  }
  return intervals;
}

void add_moves(const GpuTrace& gpu, Period period, const HostSpan& span, const std::vector<Moment>& moments, StepSample& sample) {
  const std::vector<Interval> intervals = intervals_of(gpu.trace, span, moments);
  const double step = sample.device.step.seconds;
  for (std::size_t i = 0; i < moments.size(); ++i) {
    const Interval& interval = intervals[i];
    const double length = seconds_between(interval.from, interval.to);
    HostMove move{.profiler = std::min(interval.profiler, largest_profiler_share * length), .activity = moments[i].activity, .blocks = moments[i].blocks};
    const double own = length - move.profiler;
    const bool pauses = own > pause_seconds || (own > short_pause_seconds && own > short_pause_share * step);
    move.elsewhere = std::min(own, seconds_between(0, interval.loading));
    if (interval.loading == 0 && pauses && !interval.in_framework) move.elsewhere = own;
    move.launching = own - move.elsewhere;
    if (move.elsewhere > 0) {
      const double start = seconds_between(period.from, interval.from);
      sample.pauses.push_back({start, start + length * move.elsewhere / own, interval.loading > 0,
                               {.operation = interval.busiest != nullptr ? gpu.trace.texts[interval.busiest->name] : ""}});
    }
    sample.host.push_back(move);
  }
}

// A call waits for the last thing that was launched before it and had ended when it returned.
void link_blocking_calls(const std::vector<Moment>& moments, std::span<const GpuEvent* const> events, StepSample& sample) {
  std::vector<std::size_t> last_of_launch(moments.size());
  for (std::size_t i = 0; i < events.size(); ++i)
    if (const auto launch = sample.activities[i].launch) last_of_launch[*launch] = i;
  std::optional<std::size_t> last;
  std::size_t looked_from = 0;
  for (std::size_t i = 0; i < moments.size(); ++i) {
    if (!moments[i].blocks) continue;
    for (std::size_t j = i + 1; j-- > looked_from;) {
      if (!moments[j].activity || (j != i && events[last_of_launch[j]]->end > moments[i].end + longest_latency)) continue;
      last = last_of_launch[j];
      break;
    }
    looked_from = i;
    sample.host[i].blocks_on = last;
  }
}

void link_activities(Period period, const std::vector<Moment>& moments, StepSample& sample) {
  std::map<std::uint32_t, std::size_t> last_on_stream;
  for (std::size_t i = 0; i < sample.activities.size(); ++i) {
    Activity& activity = sample.activities[i];
    const auto own = last_on_stream.find(activity.stream);
    double ready = own == last_on_stream.end() ? 0 : sample.activities[own->second].end();
    const double launched = activity.launch ? seconds_between(period.from, moments[*activity.launch].start) : -HUGE_VAL;
    const bool just_launched = activity.launch && (activity.start - launched < seconds_between(0, longest_latency) || launched > ready);
    // Another stream that ends just before a late start is what it waited for.
    for (const auto& [stream, index] : last_on_stream) {
      const double end = sample.activities[index].end();
      if (activity.start - ready < backed_up_gap_seconds || end <= std::max(ready, launched) || end > activity.start + backed_up_gap_seconds) continue;
      if (activity.start - end > longest_queued_gap_seconds && just_launched) continue;
      activity.waits_for = index;
      ready = end;
    }
    activity.held_by_host = just_launched && !activity.waits_for && activity.start - ready > backed_up_gap_seconds;
    activity.gap = activity.held_by_host ? queued_gap_seconds : activity.start - ready;
    activity.latency = activity.held_by_host ? activity.start - launched : std::min(activity.start - launched, seconds_between(0, usual_latency));
    last_on_stream[activity.stream] = i;
  }
}

}  // namespace

void read_schedule(const GpuTrace& gpu, Period period, std::span<const GpuEvent* const> events, StepSample& sample) {
  std::vector<Moment> moments;
  if (const auto span = host_span(gpu, period, events)) {
    sample.has_launches = true;
    moments = moments_of(gpu, *span, events);
    add_moves(gpu, period, *span, moments, sample);
  }
  std::map<std::uint32_t, std::size_t> by_correlation;
  for (std::size_t i = 0; i < moments.size(); ++i) {
    const auto activity = moments[i].activity;
    if (!activity) continue;
    sample.activities[*activity].launch = i;
    if (sample.activities[*activity].in_graph) by_correlation[events[*activity]->correlation] = i;
  }
  for (std::size_t i = 0; i < events.size(); ++i)
    if (const auto graph = by_correlation.find(events[i]->correlation); graph != by_correlation.end()) sample.activities[i].launch = graph->second;
  link_blocking_calls(moments, events, sample);
  link_activities(period, moments, sample);
}

}  // namespace truepeak::core
