#include "core/subjects/step/schedule.hpp"

#include <algorithm>
#include <set>

namespace truepeak::core {
namespace {

// The profiler adds to each event that the host records, by more on a slow CPU and for many arguments. So its cost is a
// share of the host's time, but no more than the events can account for. PyTorch's shares with shapes were measured on
// the programs of bench/profile/fitting.py. The other two are estimates.
constexpr double profiler_share_in_training = 0.41;
constexpr double profiler_share_in_inference = 0.51;
constexpr double profiler_share_plain = 0.33;
constexpr double profiler_share_in_nsight = 0.2;
constexpr double most_an_event_seconds = 30e-6;
constexpr double most_a_python_call_seconds = 2e-6;
constexpr double share_of_that_in_a_pause = 0.1;  // where the events are not what takes the time

// PyTorch launches a kernel every few dozen microseconds. A pause counts as other work from this length on, or from
// the shorter one if it is a good part of the step.
constexpr double pause_seconds = 2e-3;
constexpr double short_pause_seconds = 0.3e-3;
constexpr double short_pause_share = 0.15;
// Inside the model, a shorter pause is one of Python's or PyTorch's own, such as to collect garbage.
constexpr double stall_seconds = 8e-3;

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

double profiler_share(const Trace& trace, const StepSample& sample) {
  if (trace.format == TraceFormat::nsight_systems) return profiler_share_in_nsight;
  if (trace.arguments.size() == 1) return profiler_share_plain;
  const bool trains = std::ranges::any_of(
      sample.activities, [](const Activity& each) { return each.origin && each.origin->phase != Phase::forward; });
  return trains ? profiler_share_in_training : profiler_share_in_inference;
}

// What the host's ranges say of the time between two moments.
struct Interval {
  Nanoseconds from = 0;
  Nanoseconds to = 0;
  double profiler = 0;  // at most
  Nanoseconds loading = 0;
  bool in_model = false;               // inside an operation, a module or the optimizer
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
    if (event.start >= span.from)
      interval->profiler += event.kind == HostEventKind::python ? most_a_python_call_seconds : most_an_event_seconds;
    const std::string& name = trace.texts[event.name];
    const bool loads = event.kind == HostEventKind::annotation && has_any(name, {"DataLoader"});
    if (!loads && seconds_between(event.start, event.end) < short_pause_seconds) continue;
    const bool model = event.kind == HostEventKind::cuda_call ||
                       (event.kind == HostEventKind::operation && !name.starts_with("aten::")) ||
                       has_any(name, {"Optimizer.", "nn.Module", "forward", "backward", "Compiled"});
    for (; interval != intervals.end() && interval->from < event.end; ++interval) {
      const Nanoseconds shared = std::min(event.end, interval->to) - std::max(event.start, interval->from);
      if (loads) interval->loading += shared;
      if (2 * shared < interval->to - interval->from || name.starts_with("ProfilerStep")) continue;
      interval->in_model |= model;
      if (interval->busiest == nullptr || event.end - event.start < interval->busiest->end - interval->busiest->start)
        interval->busiest = &event;
    }
  }
  return intervals;
}

void add_moves(const GpuTrace& gpu, Period period, const HostSpan& span, const std::vector<Moment>& moments,
               StepSample& sample) {
  const std::vector<Interval> intervals = intervals_of(gpu.trace, span, moments);
  const double share = profiler_share(gpu.trace, sample);
  const double long_pause =
      std::clamp(short_pause_share * sample.device.step.seconds, short_pause_seconds, pause_seconds);
  for (std::size_t i = 0; i < moments.size(); ++i) {
    const Interval& interval = intervals[i];
    const double length = seconds_between(interval.from, interval.to);
    const double loading = std::min(length, seconds_between(0, interval.loading));
    const double unexplained = length - std::min(interval.profiler, length);
    const bool launches_an_operation = moments[i].activity && interval.busiest != nullptr &&
                                       interval.busiest->kind == HostEventKind::operation &&
                                       interval.busiest->end >= interval.to;
    const bool in_model = loading == 0 && (interval.in_model || launches_an_operation);
    const double pause = loading > 0                                             ? loading
                         : unexplained > (in_model ? stall_seconds : long_pause) ? unexplained
                                                                                 : 0;
    HostMove move{.activity = moments[i].activity, .blocks = moments[i].blocks};
    const double in_pause = std::min(share * loading, share_of_that_in_a_pause * interval.profiler);
    move.profiler = std::min(interval.profiler, in_pause + share * (length - pause));
    move.launching = length - pause - (move.profiler - in_pause);
    (in_model ? move.stalled : move.preparing) = pause - in_pause;
    sample.host.push_back(move);
    if (pause == 0) continue;
    const double start = seconds_between(period.from, interval.from);
    sample.pauses.push_back({.start = start,
                             .end = start + length,
                             .seconds = pause - in_pause,
                             .kind = loading > 0 ? PauseKind::loader
                                     : in_model  ? PauseKind::in_model
                                                 : PauseKind::between_steps,
                             .during = interval.busiest != nullptr ? gpu.trace.texts[interval.busiest->name] : ""});
  }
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
    if (const auto graph = by_correlation.find(events[i]->correlation); graph != by_correlation.end())
      sample.activities[i].launch = graph->second;
  link_blocking_calls(moments, events, sample);
  link_activities(period, moments, sample);
}

}  // namespace truepeak::core
