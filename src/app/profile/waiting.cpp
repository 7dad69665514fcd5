#include "app/profile/waiting.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/subjects/step/reading/schedule.hpp"
#include "core/subjects/step/timing/turns.hpp"

namespace truepeak::app {
namespace {

constexpr double seconds_between_searches = 0.25;
constexpr double seconds_until_at_rest = 2;     // without work
constexpr double patience_with_the_others = 4;  // once one GPU is steady
constexpr double first_reminder_seconds = 15;

bool is_at_work(const RecordedProcess& process, double step_seconds) {
  return process.is_recording() && process.kernels > 0 &&
         process.seconds_without_work() < seconds_until_at_rest + step_seconds;
}

struct Search {
  std::vector<SteadyGpu> steady;
  bool is_complete = true;  // no other GPU is at work
};

// All are cut at the same kernel where they can be, so that the ranks' collectives correspond.
Search search(Recorders& recorders, bool is_the_last) {
  constexpr double longest_step_seconds = 30;
  Search found;
  for (RecordedProcess& process : recorders.processes) {
    if (!is_the_last && !is_at_work(process, longest_step_seconds)) continue;
    for (const auto& [number, gpu] : process.gpus) {
      core::ProgramSoFar program = process.so_far(number);
      program.has_ended = is_the_last;
      if (!found.steady.empty()) program.likely = found.steady.front().steps.traced.pattern;
      auto steps = find_steady_steps(program);
      if (steps && (is_the_last || is_at_work(process, 2 * steps->traced.seconds))) {
        found.steady.push_back({&process, number, *std::move(steps)});
      } else if (is_at_work(process, 0)) {
        found.is_complete = false;
      }
    }
  }
  return found;
}

void add_states(Recorders& recorders, std::vector<SteadyGpu>& steady) {
  for (SteadyGpu& each : steady) {
    const RecordedProcess::Gpu& gpu = each.process->gpus.at(each.number);
    const core::Period span{each.steps.periods.front().from, each.steps.periods.back().to};
    // The sensors lag, and the clock falls in the first second.
    const double end = recorders.seconds() - each.process->seconds_without_work();
    each.recorded = recorders.state_of(gpu, end - core::seconds_between(span.from, span.to) / 2, end);
    std::vector<const core::TracedGpu*> others;
    for (RecordedProcess& process : recorders.processes) {
      for (const auto& [number, other] : process.gpus)
        if (&process != each.process && other.identity == gpu.identity)
          others.push_back(&process.trace().gpus.at(number));
    }
    const core::Turns turns = turns_in(each.steps.periods, each.traced(), others);
    const auto listed = static_cast<std::uint64_t>(each.recorded.conditions.other_processes.value_or(0));
    each.recorded.turns = with_strangers(turns, listed - std::min(listed, turns.processes),
                                         core::GpuTrace(each.process->trace(), each.traced()), each.steps);
  }
}

std::string reminder(const Recorders& recorders) {
  std::uint64_t kernels = 0;
  for (const RecordedProcess& process : recorders.processes) kernels += process.kernels;
  return fmt::format("After {:.0f} s, {}.", recorders.seconds(),
                     kernels == 0 ? "the program has not run a kernel on a GPU yet"
                                  : fmt::format("its steps do not repeat yet. Kernels so far: {}", kernels));
}

void let_time_pass(Recorders& recorders, double seconds, const RecordObserver& observer) {
  observer.tell(fmt::format("Recording begins in {:g} s.", seconds));
  recorders.greet_with(recorder::Task::pause);
  recorders.listen(seconds);
  recorders.start_again();
}

}  // namespace

std::vector<SteadyGpu> wait_until_steady(Recorders& recorders, double after, const RecordObserver& observer) {
  if (after > 0) let_time_pass(recorders, after, observer);
  if (!recorders.command_ended()) observer.tell("Waiting until the program's steps repeat.");
  const double start = recorders.seconds();
  double next_reminder = start + first_reminder_seconds;
  std::optional<double> first_steady;
  for (double search_seconds = 0;;) {
    // Searching must leave the processors to the program.
    recorders.listen(std::max(seconds_between_searches, 4 * search_seconds));
    const bool had_warned = recorders.has_warned();
    recorders.warn_of_problems(observer.warn);
    const bool is_the_last =
        recorders.command_ended() || std::ranges::any_of(recorders.processes, &RecordedProcess::has_had_its_chance);
    // What was recorded before a failure may do. If not, a script may still start another program.
    const bool has_failed =
        recorders.has_warned() && std::ranges::none_of(recorders.processes, &RecordedProcess::is_recording);
    const measure::Stopwatch searching;
    auto [steady, is_complete] = search(recorders, is_the_last || (has_failed && !had_warned));
    search_seconds = searching.seconds();
    if (!steady.empty() && !first_steady) first_steady = recorders.seconds();
    if (is_the_last ||
        (!steady.empty() && (is_complete || recorders.seconds() > first_steady.value() + patience_with_the_others))) {
      add_states(recorders, steady);
      return steady;
    }
    if (has_failed || recorders.seconds() < next_reminder) continue;
    observer.tell(reminder(recorders));
    next_reminder += next_reminder - start;
  }
}

}  // namespace truepeak::app
