#include "core/subjects/step/reading/host_time.hpp"

#include <algorithm>

#include "core/subjects/step/reading/schedule.hpp"

namespace truepeak::core {
namespace {

// The profiler adds to each event that the host records, by more on a slow CPU and for many arguments. So its cost is a
// share of the host's time, but no more than the events can account for. PyTorch's shares with shapes were measured on
// the programs of bench/profile/fitting.py. The other two are estimates.
constexpr double profiler_share_in_training = 0.41;
constexpr double profiler_share_in_inference = 0.51;
constexpr double profiler_share_in_training_with_stacks = 0.56;  // of one small GPT
constexpr double profiler_share_plain = 0.33;
constexpr double profiler_share_in_nsight = 0.2;
constexpr double profiler_share_of_a_graph_launch = 0.9;  // in which it prepares a record for each kernel
constexpr double most_an_event_seconds = 30e-6;
constexpr double most_a_python_call_seconds = 2e-6;
constexpr double share_of_that_in_a_pause = 0.1;  // where the events are not what takes the time

// PyTorch launches a kernel every few dozen microseconds. A pause counts as other work from this length on, or from
// the shorter one if it is a good part of the step.
constexpr double pause_seconds = 4e-3;
constexpr double short_pause_seconds = 0.3e-3;
constexpr double short_pause_share = 0.15;
// Inside the model, a shorter pause is one of Python's or PyTorch's own, such as to collect garbage.
constexpr double stall_seconds = 8e-3;

double profiler_share(const Trace& trace, const StepSample& sample) {
  if (trace.format != TraceFormat::pytorch) return profiler_share_in_nsight;
  if (trace.arguments.size() == 1) return profiler_share_plain;
  const bool trains = std::ranges::any_of(
      sample.activities, [](const Activity& each) { return each.origin && each.origin->phase != Phase::forward; });
  if (!trains) return profiler_share_in_inference;
  const bool has_stacks = std::ranges::find(trace.host, HostEventKind::python, &HostEvent::kind) != trace.host.end();
  return has_stacks ? profiler_share_in_training_with_stacks : profiler_share_in_training;
}

// What the host's ranges say of the time between two moments.
struct Interval {
  Nanoseconds from = 0;
  Nanoseconds to = 0;
  double profiler = 0;  // at most
  Nanoseconds loading = 0;
  Nanoseconds launching_graphs = 0;
  bool in_model = false;               // inside an operation, a module or the optimizer
  const HostEvent* busiest = nullptr;  // the shortest range that fills most of it
};

// `intervals` start with the one in which the range does.
void note_range(const HostEvent& range, const std::string& name, std::span<Interval> intervals) {
  const bool loads = range.kind == HostEventKind::annotation && has_any(name, {"DataLoader"});
  const bool graph = range.kind == HostEventKind::cuda_call && has_any(name, {"GraphLaunch"});
  if ((!loads && !graph && seconds_between(range.start, range.end) < short_pause_seconds) ||
      name.starts_with("ProfilerStep") || has_any(name, {" object at 0x"}))
    return;
  // A loader calls PyTorch's own operations too, on the CPU.
  const bool model = range.kind == HostEventKind::cuda_call ||
                     (range.kind == HostEventKind::operation && !name.starts_with("aten::")) ||
                     has_any(name, {"Optimizer.", "nn.Module", "forward", "backward", "Compiled"});
  for (Interval& interval : intervals) {
    if (interval.from >= range.end) break;
    const Nanoseconds shared = std::min(range.end, interval.to) - std::max(range.start, interval.from);
    if (loads) interval.loading += shared;
    if (graph) interval.launching_graphs += shared;
    if (2 * shared < interval.to - interval.from) continue;
    interval.in_model |= model;
    if (interval.busiest == nullptr || range.end - range.start < interval.busiest->end - interval.busiest->start)
      interval.busiest = &range;
  }
}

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
    note_range(event, trace.texts[event.name], {interval, intervals.end()});
  }
  return intervals;
}

}  // namespace

void add_host_moves(const GpuTrace& gpu, Period period, const HostSpan& span, const std::vector<Moment>& moments,
                    StepSample& sample) {
  const std::vector<Interval> intervals = intervals_of(gpu.trace, span, moments);
  const double share = profiler_share(gpu.trace, sample);
  const double long_pause =
      std::clamp(short_pause_share * sample.device.step.seconds, short_pause_seconds, pause_seconds);
  for (std::size_t i = 0; i < moments.size(); ++i) {
    const Interval& interval = intervals[i];
    const double for_graphs = profiler_share_of_a_graph_launch *
                              seconds_between(0, std::min(interval.launching_graphs, interval.to - interval.from));
    const double length = seconds_between(interval.from, interval.to) - for_graphs;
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
    move.profiler += for_graphs;
    (in_model ? move.stalled : move.preparing) = pause - in_pause;
    sample.host.push_back(move);
    if (pause == 0) continue;
    const double start = seconds_between(period.from, interval.from);
    sample.pauses.push_back({.start = start,
                             .end = seconds_between(period.from, interval.to),
                             .seconds = pause - in_pause,
                             .kind = loading > 0 ? PauseKind::loader
                                     : in_model  ? PauseKind::in_model
                                                 : PauseKind::between_steps,
                             .during = interval.busiest != nullptr ? gpu.trace.texts[interval.busiest->name] : "",
                             .move = i});
  }
}

}  // namespace truepeak::core
