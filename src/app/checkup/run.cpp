#include "app/checkup/run.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "app/checkup/peers.hpp"
#include "app/checkup/selection.hpp"
#include "app/checkup/together.hpp"
#include "app/checkup/workloads.hpp"
#include "app/devices/open_device.hpp"
#include "core/records/result.hpp"
#include "core/subjects/device/device_verdict.hpp"
#include "core/subjects/workload/workload_ledger.hpp"

namespace truepeak::app {
namespace {

// Beside a GPU, and in the check-up, the CPU takes only what it has. Otherwise it says what it lacks.
std::vector<Selected> for_cpu(std::vector<Selected> selected, bool only_its_own) {
  if (only_its_own) std::erase_if(selected, [](const Selected& each) { return !each.benchmark.on_cpu; });
  return selected;
}

void note_unmet(const core::DeviceRun& run, const std::vector<Selected>& selected,
                std::vector<core::DeviceUnusable>& unmet) {
  const bool nothing_ran = std::ranges::all_of(run.results, &core::Result::unavailable);
  for (std::size_t i = 0; i < run.results.size(); ++i) {
    const core::Result& result = run.results[i];
    const bool by_id = std::ranges::any_of(
        selected, [&](const Selected& each) { return each.by_id && each.benchmark.id == result.id; });
    if (!result.unavailable() || !(by_id || (nothing_ran && i == 0))) continue;
    const std::string message = fmt::format("{} is unavailable on {}: {}", result.id, run.device.name, result.reason());
    if (unmet.empty() || unmet.back().what() != message) unmet.emplace_back(message);
  }
}

void measure_on(const OpenDevice& opened, const std::vector<Selected>& selected, const RunRequest& request,
                const DeviceChoice& choice, const Observer& observer, const measure::Stopwatch& since,
                RunOutcome& outcome, Lockstep::Member* member = nullptr) {
  std::vector<measure::Benchmark> checkup;
  std::vector<measure::Benchmark> suite;
  for (const Selected& each : selected) {
    std::ranges::copy(measure::cases_of(each.benchmark, request.matrices),
                      std::back_inserter(core::is_workload(each.benchmark.id) ? suite : checkup));
  }
  Checked checked = check_device(opened.target(), opened.sensor(), checkup, request.plan, observer, since, member);
  // Workloads hold large inputs on the host, and are checked there. The GPU is also closed in this turn.
  if (member != nullptr) member->take_turn({Lockstep::Phase::workloads});
  run_suite(opened, with_peers(suite, checked.run.device, choice.gpus), request.plan, observer, checked);
  checked.run.seconds = since.seconds();
  note_unmet(checked.run, selected, outcome.unmet);
  core::explain_results(outcome.run.devices.emplace_back(finish_device(opened, std::move(checked), outcome.run)));
}

}  // namespace

RunOutcome run(const RunRequest& request, const Observer& observer) {
  measure::Stopwatch since;
  const auto selected = select_benchmarks(request.benchmarks);
  DeviceRequest devices = request.devices;
  if (request.together && devices.names.empty()) devices.names = {"all"};
  const DeviceChoice choice = choose_devices_for(devices, selected);
  RunOutcome outcome{{new_run_info(choice.notes)}};
  outcome.found_no_gpu = choice.gpus.empty() && devices.names.empty();
  for (const auto& matrix : request.matrices) {
    for (const std::string& note : matrix->notes) outcome.run.notes.push_back(matrix->name + ": " + note);
  }
  if (!request.matrices.empty())
    outcome.run.notes.emplace_back(
        "Only a matrix's pattern sets the speed, so it ran with the values of --data, not the file's.");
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
    const auto on_cpu = for_cpu(selected, !choice.gpus.empty() || request.benchmarks.empty());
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
