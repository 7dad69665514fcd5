#include "app/checkup/run.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <future>
#include <memory>

#include "app/checkup/selection.hpp"
#include "app/devices/open_device.hpp"
#include "core/catalog/peaks.hpp"
#include "core/records/result.hpp"
#include "core/subjects/device/device_verdict.hpp"
#include "core/subjects/workload/workload_ledger.hpp"
#include "platform/processors.hpp"

namespace truepeak::app {
namespace {

// `--together`, and `p2p` if it is named by its id, make all GPUs the default.
DeviceChoice choose_devices_for(const RunRequest& request, std::span<const Selected> selected) {
  DeviceRequest devices = request.devices;
  if (request.together && devices.names.empty()) devices.names = {"all"};
  DeviceChoice choice = choose_devices(devices);
  const bool pairs_wanted =
      std::ranges::any_of(selected, [](const Selected& each) { return each.by_id && each.benchmark.id == "p2p"; });
  if (!pairs_wanted || !devices.names.empty() || choice.gpus.empty()) return choice;
  return {.gpus = visible_gpus()};
}

void note_unmet(const core::DeviceRun& run, const std::vector<Selected>& selected,
                std::vector<core::DeviceUnusable>& unmet) {
  const bool nothing_ran = std::ranges::all_of(run.results, &core::Result::unavailable);
  for (std::size_t i = 0; i < run.results.size(); ++i) {
    const core::Result& result = run.results[i];
    const bool by_id = std::ranges::any_of(
        selected, [&](const Selected& each) { return each.by_id && each.benchmark.id == result.id; });
    if (!result.unavailable() || !(by_id || (nothing_ran && i == 0))) continue;
    const core::DeviceUnusable error = unavailable_error(result.id, result, run.device);
    if (unmet.empty() || std::string_view(unmet.back().what()) != error.what()) unmet.push_back(error);
  }
}

void measure_on(const OpenDevice& opened, const std::vector<Selected>& selected, const RunRequest& request,
                const DeviceChoice& choice, const Observer& observer, const measure::Stopwatch& since,
                RunOutcome& outcome, Lockstep::Member* member = nullptr) {
  const core::Device target = opened.target().device();
  const auto headline = core::headline_metric(core::identify(target));
  std::vector<measure::Benchmark> cases;
  for (const Selected& each : selected) {
    if (each.only_as_headline && each.benchmark.metric != headline) continue;
    std::ranges::copy(measure::cases_of(each.benchmark, request.matrices), std::back_inserter(cases));
  }
  core::DeviceRun device =
      check_device(opened, with_peers(cases, target, choice.gpus), request.plan, observer, since, member);
  if (member != nullptr) member->take_turn({Lockstep::Phase::closing});
  finish_device(opened, since, device, outcome.run);
  note_unmet(device, selected, outcome.unmet);
  core::explain_results(outcome.run.devices.emplace_back(std::move(device)));
}

using MeasureInStep = std::function<void(const OpenDevice&, Lockstep::Member&, RunOutcome&)>;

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

// Opens each GPU and measures it on a thread of its own, into an outcome of its own. Adds those up in the GPUs' order.
void on_all_gpus_together(const DeviceChoice& choice, const Observer& observer, RunOutcome& outcome,
                          const MeasureInStep& measure) {
  const std::size_t count = choice.gpus.size();
  outcome.run.together = count > 0;
  // The driver waits for a GPU by spinning.
  if (const std::size_t cores = platform::usable_cores().size(); cores < count) {
    outcome.run.notes.push_back(fmt::format(
        "{} GPUs had only {} of the host's cores to send them work, which can slow them. Allow one core for each GPU.",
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

}  // namespace

RunOutcome run(const RunRequest& request, const Observer& observer) {
  measure::Stopwatch since;
  const auto selected = select_benchmarks(request.benchmarks);
  const DeviceChoice choice = choose_devices_for(request, selected);
  RunOutcome outcome{{new_run_info(choice.notes)}};
  outcome.found_no_gpu = choice.gpus.empty() && request.devices.names.empty();
  for (const auto& matrix : request.matrices) {
    for (const std::string& note : matrix->notes) outcome.run.notes.push_back(matrix->name + ": " + note);
  }
  if (!request.matrices.empty())
    outcome.run.notes.emplace_back(
        "The speed depends only on where a matrix has its entries, so it ran with the values of --data, not those in "
        "the file.");
  if (request.together) {
    on_all_gpus_together(choice, observer, outcome,
                         [&](const OpenDevice& opened, Lockstep::Member& member, RunOutcome& part) {
                           measure_on(opened, selected, request, choice, observer, since, part, &member);
                         });
    since = {};
  } else {
    on_each_gpu(choice, observer, since, outcome, [&](const OpenDevice& opened) {
      measure_on(opened, selected, request, choice, observer, since, outcome);
    });
  }
  if ((choice.cpu || request.with_cpu) && !observer.interrupted()) {
    // Beside a GPU, and in the check-up, the CPU takes only what it has. Otherwise it says what it lacks.
    auto on_cpu = selected;
    if (!choice.gpus.empty() || asks_for_the_checkup(request.benchmarks))
      std::erase_if(on_cpu, [](const Selected& each) { return !each.benchmark.on_cpu; });
    if (on_cpu.empty()) {
      outcome.run.notes.emplace_back("The CPU has none of these benchmarks.");
    } else {
      measure_on(OpenDevice::for_cpu(), on_cpu, request, choice, observer, since, outcome);
    }
  }
  core::compare_with_cpu(outcome.run);
  if (observer.interrupted()) outcome.run.complete = false;
  if (!outcome.run.complete) core::mark_cut_short(outcome.run.devices, outcome.run.together);
  return outcome;
}

}  // namespace truepeak::app
