#include "app/profile/windows.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "app/profile/waiting.hpp"
#include "core/base/text.hpp"
#include "core/subjects/step/timing/excerpts.hpp"
#include "core/subjects/step/timing/tracing_cost.hpp"

namespace truepeak::app {
namespace {

using recorder::Task;

constexpr double seconds_to_obey = 2;
constexpr double untraced_for_seconds = 3;
constexpr double whole_graphs_for_seconds = 1.5;
constexpr double seconds_to_process_a_trace = 120;
// PyTorch's profiler adds up to this to each kernel's launch, and a stack has dozens of events.
constexpr double most_cost_of_shapes_seconds = 60e-6;
constexpr double most_events_with_stacks = 5000;
constexpr double shortest_shapes_seconds = 0.06;
constexpr double long_step_seconds = 0.3;
// Of a program that is taken as a whole, a process with less of the most kernels is left out.
constexpr double negligible_process = 0.01;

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
          gpus_, {}, [&](const Gpu& each) { return each.process == &process ? each.steps.events : 0; });
      if (busiest->process == &process) leaders_.push_back(&*busiest);
      if (busiest->process != &process) process.give({Task::finish});
    }
  }

  void time_without_tracing() {
    const auto any_needs = [&](core::SecondLook look) {
      return std::ranges::any_of(leaders_, [&](const Gpu* each) { return second_look_at(each->steps) == look; });
    };
    const bool by_numbers = any_needs(core::SecondLook::by_launch_numbers);
    if (!by_numbers && !any_needs(core::SecondLook::by_whole_graphs)) return;
    order_all([](const Gpu& leader) {
      return recorder::Order{leader.steps.graph_launches > 0 ? Task::time_graphs : Task::rest};
    });
    for (Gpu& gpu : gpus_) gpu.resumed = gpu.traced().events.back().start + 1;
    recorders_.listen(std::max(by_numbers ? untraced_for_seconds : whole_graphs_for_seconds, 3 * longest_step_));
    // The graphs that were queued before the order run first.
    if (!by_numbers) listen_for(whole_graphs_for_seconds, [](const Gpu& gpu) { return gpu.untraced().has_value(); });
    for (Gpu& gpu : gpus_)
      if (gpu.steps.graph_launches > 0) gpu.measured = gpu.untraced();
  }

  void record_launches() {
    order_all([](const Gpu& /*leader*/) { return recorder::Order{Task::record_launches}; });
    // The first kernel ends the untraced pause.
    listen_for(1 + longest_step_, [](const Gpu& gpu) { return gpu.traced().events.back().start >= gpu.resumed; });
    for (Gpu& gpu : gpus_)
      if (!gpu.measured) gpu.measured = gpu.untraced();
    const std::size_t wanted = longest_step_ < long_step_seconds ? 5 : 2;
    listen_for(1 + 2 * static_cast<double>(wanted) * longest_step_, [&](const Gpu& gpu) {
      const core::Trace& trace = gpu.process->trace();
      return count_steps(trace, core::launched_part(trace, gpu.traced()), gpu.steps.traced.pattern) >= wanted;
    });
  }

  // The kernels of a graph have no shapes.
  void record_shapes() {
    order_all(
        [&](const Gpu& leader) {
          const core::SteadySteps& steps = leader.steps;
          if (2 * steps.events_in_graphs > steps.events) return recorder::Order{Task::pause};
          const double slowed = steps.traced.seconds + steps.events * most_cost_of_shapes_seconds;
          return recorder::Order{
              .task = Task::record_shapes,
              .stacks = steps.events <= most_events_with_stacks,
              .seconds = std::max(shortest_shapes_seconds, (slowed < long_step_seconds ? 4.2 : 2.2) * slowed),
              .start_within = seconds_to_obey + longest_step_};
        },
        seconds_to_process_a_trace);
  }

  Recording finish(const RecordObserver& observer) {
    Recording recording;
    for (const Gpu* leader : leaders_) recording.processes.push_back(trace_of(*leader, observer, recording.notes));
    return recording;
  }

 private:
  struct Gpu : SteadyGpu {
    core::TracedGpu few_steps;
    core::Nanoseconds resumed = 0;  // where the second look at it ends, if there is one
    std::optional<double> measured;

    [[nodiscard]] std::optional<double> untraced() const {
      if (resumed == 0 || second_look_at(steps) == core::SecondLook::none) return std::nullopt;
      return untraced_seconds(steps, process->trace(), traced(), resumed);
    }
  };

  void order_all(const std::function<recorder::Order(const Gpu&)>& order_for, double seconds = seconds_to_obey) {
    for (const Gpu* leader : leaders_) leader->process->give(order_for(*leader));
    recorders_.listen(seconds + 4 * longest_step_, [&] {
      return std::ranges::all_of(leaders_, [](const Gpu* leader) { return leader->process->has_obeyed(); });
    });
  }

  void listen_for(double seconds, const std::function<bool(const Gpu&)>& has_enough) {
    recorders_.listen(seconds, [&] {
      return std::ranges::all_of(gpus_,
                                 [&](const Gpu& gpu) { return !gpu.process->is_recording() || has_enough(gpu); });
    });
  }

  // Whether it holds a step of each of the process's steady GPUs.
  bool holds_steps(core::Trace& trace, const RecordedProcess& process) const {
    return std::ranges::all_of(gpus_, [&](const Gpu& gpu) {
      if (gpu.process != &process) return true;
      core::TracedGpu& traced = trace.gpus[gpu.number];
      std::ranges::stable_sort(traced.events, {}, &core::GpuEvent::start);
      return count_steps(trace, traced, gpu.steps.traced.pattern) > 0;
    });
  }

  std::optional<core::Trace> pytorchs_trace(RecordedProcess& process, const RecordObserver& observer) const try {
    if (process.pytorch_json.empty()) return std::nullopt;
    core::Trace trace = observer.read_pytorch_json(process.pytorch_json);
    if (holds_steps(trace, process)) return trace;
    process.why_no_shapes = "the program did other work while PyTorch's profiler ran";
    return std::nullopt;
  } catch (const core::BadInput& error) {
    process.why_no_shapes = fmt::format("PyTorch's trace could not be read ({})", error.what());
    return std::nullopt;
  }

  // The launches, or else a few of the steps that were timed.
  [[nodiscard]] core::Trace own_trace(RecordedProcess& process) const {
    const core::Trace& all = process.trace();
    core::Trace trace{.format = all.format, .texts = all.texts, .host = core::outermost_calls(all.host)};
    for (const Gpu& gpu : gpus_)
      if (gpu.process == &process) trace.gpus[gpu.number] = core::launched_part(all, gpu.traced());
    if (holds_steps(trace, process)) return trace;
    trace.host.clear();
    for (const Gpu& gpu : gpus_)
      if (gpu.process == &process) trace.gpus[gpu.number] = gpu.few_steps;
    return trace;
  }

  ProcessTrace trace_of(const Gpu& leader, const RecordObserver& observer, std::vector<std::string>& notes) const {
    RecordedProcess& process = *leader.process;
    auto from_pytorch = pytorchs_trace(process, observer);
    ProcessTrace result = from_pytorch ? ProcessTrace{*std::move(from_pytorch), std::move(process.pytorch_json)}
                                       : ProcessTrace{own_trace(process)};
    if (!result.trace.rank) {
      result.trace.rank = process.trace().rank;
      result.trace.world_size = process.trace().world_size;
    }
    for (const Gpu& gpu : gpus_) {
      if (gpu.process != &process) continue;
      result.trace.gpus.at(gpu.number).recorded.emplace(gpu.recorded).steps = without_tracing(gpu.steps, gpu.measured);
      if (!gpu.measured && second_look_at(gpu.steps) != core::SecondLook::none)
        notes.emplace_back(
            "The steps could not be timed again without tracing, so their time may be a few percent too long.");
    }
    std::erase_if(result.trace.gpus, [](const auto& each) { return !each.second.recorded; });
    if (!process.why_no_shapes.empty()) {
      notes.push_back(fmt::format("No shapes were recorded, because {}.", process.why_no_shapes));
    } else if (result.pytorch_json.empty() && process.line() == nullptr) {
      notes.emplace_back("The program ended before its steps were recorded in detail. Let it run for 10 s longer.");
    }
    return result;
  }

  Recorders& recorders_;
  std::deque<Gpu> gpus_;
  std::vector<const Gpu*> leaders_;  // the busiest GPU of each process
  double longest_step_ = 0;
};

Recording as_a_whole(Recorders& recorders) {
  std::uint64_t most = 0;
  for (const RecordedProcess& process : recorders.processes) most = std::max(most, process.kernels);
  Recording recording{.notes = {recorders.command_ended()
                                    ? "The program ended without repeating a step for long, so all its work on the GPU "
                                      "is taken as one step. That includes any loading and compiling."
                                    : "The program does not repeat a step, so its latest work is taken as one. If the "
                                      "steps begin later, give --after."}};
  for (RecordedProcess& process : recorders.processes) {
    if (process.problem || static_cast<double>(process.kernels) < negligible_process * static_cast<double>(most))
      continue;
    core::Trace trace = process.trace();
    std::erase_if(trace.gpus, [](const auto& each) { return each.second.events.empty(); });
    for (auto& [number, gpu] : trace.gpus) gpu.recorded.emplace();
    if (!trace.gpus.empty()) recording.processes.push_back({std::move(trace)});
  }
  return recording;
}

// Whether there were any.
bool warn_of_problems(const Recorders& recorders, const RecordObserver& observer) {
  std::set<std::string> said;
  for (const RecordedProcess& process : recorders.processes) {
    if (process.problem && said.insert(process.problem->what()).second)
      observer.warn(core::Error(fmt::format("the recording ended, because {}", process.problem->what()),
                                process.problem->help()));
  }
  return !said.empty();
}

}  // namespace

std::optional<Recording> record_windows(Recorders& recorders, double after, const RecordObserver& observer) {
  std::vector<SteadyGpu> steady = wait_until_steady(recorders, after, observer);
  recorders.greet_with(Task::finish);
  recorders.stop_reading_sensors();
  Recording recording;
  if (steady.empty()) {
    recording = as_a_whole(recorders);
  } else {
    if (std::ranges::any_of(steady, [](const SteadyGpu& each) { return each.process->is_recording(); }))
      observer.tell(fmt::format("A step repeats about every {}. Recording it in detail takes a few seconds.",
                                core::format_seconds(steady.front().steps.traced.seconds)));
    LaterWindows windows(recorders, std::move(steady));
    windows.time_without_tracing();
    windows.record_launches();
    windows.record_shapes();
    recorders.dismiss();
    recording = windows.finish(observer);
  }
  core::remove_repeats(recording.notes);
  const bool has_warned = warn_of_problems(recorders, observer);
  if (!recording.processes.empty()) return recording;
  if (!has_warned && recorders.processes.empty()) {
    observer.warn(core::Error("nothing was recorded, because no process of the command used CUDA",
                              "if it starts a container or a job on another machine, run truepeak in there"));
  } else if (!has_warned) {
    observer.warn(core::Error(fmt::format("nothing was recorded, because the program gave the GPU no work{}",
                                          after > 0 ? " after the time of --after" : "")));
  }
  return std::nullopt;
}

}  // namespace truepeak::app
