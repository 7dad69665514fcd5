#include "app/checkup/together.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <future>
#include <memory>

#include "platform/processors.hpp"

namespace truepeak::app {
namespace {

// A CUDA context is current on the thread that opened it, so one thread does all the work on a GPU.
RunOutcome measure_in_step(const core::Device& gpu, std::unique_ptr<Lockstep::Member> member, const Observer& observer,
                           const MeasureInStep& measure) {
  RunOutcome part;
  measure::Stopwatch since;
  member->take_turn({Lockstep::Phase::opening});
  on_each_gpu({.gpus = {gpu}}, observer, since, part,
              [&](const OpenDevice& opened) { measure(opened, *member, part); });
  return part;
}

void add_part(RunOutcome part, RunOutcome& outcome) {
  outcome.run.complete = outcome.run.complete && part.run.complete;
  outcome.run.libraries.merge(part.run.libraries);
  std::ranges::move(part.run.devices, std::back_inserter(outcome.run.devices));
  std::ranges::move(part.unmet, std::back_inserter(outcome.unmet));
}

}  // namespace

void on_all_gpus_together(const DeviceChoice& choice, const Observer& observer, RunOutcome& outcome,
                          const MeasureInStep& measure) {
  const std::size_t count = choice.gpus.size();
  outcome.run.together = count > 0;
  // The driver waits for a GPU by spinning.
  if (const std::size_t cores = platform::usable_cores().size(); cores < count) {
    outcome.run.notes.push_back(
        fmt::format("{} GPUs had only {} of the host's cores to feed them, which can slow them; allow one for each.",
                    count, cores));
  }

  Lockstep lockstep(count);
  std::vector<std::future<RunOutcome>> parts;
  // If a thread cannot be started, its member and the later ones leave before `parts` waits for the earlier threads.
  std::vector<std::unique_ptr<Lockstep::Member>> members;
  for (std::size_t i = 0; i < count; ++i) members.push_back(std::make_unique<Lockstep::Member>(lockstep, i));
  for (std::size_t i = 0; i < count; ++i) {
    parts.push_back(std::async(std::launch::async, measure_in_step, std::cref(choice.gpus[i]), std::move(members[i]),
                               std::cref(observer), std::cref(measure)));
  }
  for (auto& part : parts) add_part(part.get(), outcome);
}

}  // namespace truepeak::app
