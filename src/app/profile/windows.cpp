#include "app/profile/windows.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "app/profile/process_traces.hpp"
#include "core/base/text.hpp"
#include "core/subjects/step/timing/excerpts.hpp"

namespace truepeak::app {
namespace {

using recorder::Task;

constexpr int most_attempts = 3;
constexpr double seconds_to_obey = 2;
constexpr double untraced_for_seconds = 3;
constexpr double seconds_to_process_a_trace = 120;
// PyTorch's profiler adds up to this to each kernel's launch, and a stack has dozens of events.
constexpr double most_cost_of_shapes_seconds = 60e-6;
constexpr double most_events_with_stacks = 5000;
constexpr double shortest_shapes_seconds = 0.06;
constexpr double long_step_seconds = 0.3;
constexpr double partial_steps = 1.3;  // at both ends of a window

// The windows after the first, on the processes whose steps repeat. All go through them together, because one rank's
// profiler slows the others.
class LaterWindows {
 public:
  LaterWindows(Recorders& recorders, std::vector<SteadyGpu> steady) : recorders_(recorders) {
    for (SteadyGpu& each : steady) {
      core::TracedGpu few_steps = core::steps_around_the_median(each.traced(), each.steps);
      longest_step_ = std::max(longest_step_, each.steps.traced.seconds);
      gpus_.push_back({std::move(each), std::move(few_steps)});
    }
    for (RecordedProcess& process : recorders.processes) {
      const auto busiest = std::ranges::max_element(
          gpus_, {}, [&](const TimedGpu& each) { return each.process == &process ? each.steps.events : 0; });
      if (busiest->process == &process) leaders_.push_back(&*busiest);
    }
  }

  void pause_the_tracing() {
    if (std::ranges::none_of(gpus_, [](const TimedGpu& each) { return needs_a_pause(each.steps); })) return;
    order_all([](const TimedGpu& /*leader*/) { return recorder::Order{Task::rest}; });
    for (TimedGpu& gpu : gpus_) gpu.resumed = gpu.traced().events.back().start + 1;
    recorders_.listen(std::max(untraced_for_seconds, 3 * longest_step_));
  }

  void record_launches() {
    order_all([](const TimedGpu& /*leader*/) { return recorder::Order{Task::record_launches}; });
    const std::size_t wanted = steps_to_record(longest_step_) + 1;
    // A program may have queued seconds of work, and its launches then say little.
    recorders_.listen(1 + 2 * static_cast<double>(wanted) * longest_step_, [&] {
      return std::ranges::all_of(gpus_, [&](const TimedGpu& gpu) {
        const core::Trace& trace = gpu.process->trace();
        return !gpu.process->is_recording() ||
               gpu.steps_in(trace, core::launched_part(trace, gpu.traced())).size() >= wanted;
      });
    });
    for (TimedGpu& gpu : gpus_)
      if (gpu.resumed != 0 && needs_a_pause(gpu.steps))
        gpu.untraced = untraced_seconds(gpu.steps, gpu.traced(), gpu.resumed);
  }

  // As when what seemed steady was still a warm-up.
  [[nodiscard]] bool has_changed_pace() const {
    return std::ranges::any_of(gpus_, [](const TimedGpu& gpu) {
      const core::Trace& trace = gpu.process->trace();
      const core::TracedGpu latest = core::launched_part(trace, gpu.traced());
      const bool does_other_work =
          static_cast<double>(latest.events.size()) > 4 * gpu.steps.events && gpu.steps_in(trace, latest).empty();
      return gpu.process->is_recording() &&
             (does_other_work || (gpu.untraced && !gpu.measured()) || gpu.has_sped_up(trace, latest));
    });
  }

  // The kernels of a graph have no shapes.
  void record_shapes() {
    for (RecordedProcess& process : recorders_.processes)
      if (std::ranges::count(leaders_, &process, &TimedGpu::process) == 0) process.give({Task::finish});
    order_all(
        [&](const TimedGpu& leader) {
          const core::SteadySteps& steps = leader.steps;
          if (2 * steps.events_in_graphs > steps.events) return recorder::Order{Task::pause};
          const double slowed = steps.traced.seconds + steps.events * most_cost_of_shapes_seconds;
          return recorder::Order{
              .task = Task::record_shapes,
              .stacks = steps.events <= most_events_with_stacks,
              .seconds = std::max(shortest_shapes_seconds,
                                  (static_cast<double>(steps_to_record(slowed)) + partial_steps) * slowed),
              .start_within = seconds_to_obey + longest_step_};
        },
        seconds_to_process_a_trace);
  }

  Recording finish(const RecordObserver& observer) {
    Recording recording;
    std::ranges::stable_sort(leaders_, {}, [](const TimedGpu* each) {
      return each->steps.traced.idle_seconds / each->steps.traced.seconds;
    });
    for (const TimedGpu* leader : leaders_)
      recording.processes.push_back(trace_of(*leader->process, gpus_, observer, recording.notes));
    const auto left_out = std::ranges::count_if(recorders_.processes, [&](const RecordedProcess& each) {
      return each.line() != nullptr && each.kernels > 0 && std::ranges::count(leaders_, &each, &TimedGpu::process) == 0;
    });
    if (left_out > 0)
      recording.notes.push_back(
          fmt::format("This leaves out {} of the program's processes, in which no step repeated.", left_out));
    return recording;
  }

 private:
  // Of steps that differ, more are needed for one to be typical.
  [[nodiscard]] std::size_t steps_to_record(double step_seconds) const {
    if (step_seconds > long_step_seconds) return 1;
    return std::ranges::all_of(gpus_, [](const TimedGpu& each) { return each.steps.traced.same_work; }) ? 3 : 7;
  }

  void order_all(const std::function<recorder::Order(const TimedGpu&)>& order_for, double seconds = seconds_to_obey) {
    for (const TimedGpu* leader : leaders_) leader->process->give(order_for(*leader));
    recorders_.listen(seconds + 4 * longest_step_, [&] {
      return std::ranges::all_of(leaders_, [](const TimedGpu* leader) { return leader->process->has_obeyed(); });
    });
  }

  Recorders& recorders_;
  std::deque<TimedGpu> gpus_;
  std::vector<const TimedGpu*> leaders_;  // the busiest GPU of each process
  double longest_step_ = 0;
};

Recording record_steps(Recorders& recorders, double after, const RecordObserver& observer) {
  for (int attempt = 1;; ++attempt) {
    std::vector<SteadyGpu> steady = wait_until_steady(recorders, attempt == 1 ? after : 0, observer);
    if (steady.empty()) return as_a_whole(recorders);
    recorders.greet_with(Task::pause);
    if (std::ranges::any_of(steady, [](const SteadyGpu& each) { return each.process->is_recording(); }))
      observer.tell(fmt::format("A step repeats about every {}. It is now recorded in detail.",
                                core::format_seconds(steady.front().steps.traced.seconds)));
    LaterWindows windows(recorders, std::move(steady));
    windows.pause_the_tracing();
    windows.record_launches();
    if (attempt < most_attempts && !recorders.command_ended() && windows.has_changed_pace()) {
      observer.tell("The program has changed its pace or its work.");
      recorders.start_again();
      continue;
    }
    windows.record_shapes();
    recorders.dismiss();
    return windows.finish(observer);
  }
}

}  // namespace

std::optional<Recording> record_windows(Recorders& recorders, double after, const RecordObserver& observer) {
  Recording recording = record_steps(recorders, after, observer);
  core::remove_repeats(recording.notes);
  recorders.warn_of_problems(observer.warn);
  const bool has_warned = recorders.has_warned();
  if (!recording.processes.empty()) return recording;
  if (!has_warned && recorders.processes.empty()) {
    observer.warn(core::Error("nothing was recorded, because no process of the command used CUDA before it ended",
                              "the command must wait for its programs; if it starts a container or a job on another "
                              "machine, run truepeak in there"));
  } else if (!has_warned) {
    observer.warn(core::Error(fmt::format("nothing was recorded, because the program gave the GPU no work{}",
                                          after > 0 ? " after the time of --after" : "")));
  }
  return std::nullopt;
}

}  // namespace truepeak::app
