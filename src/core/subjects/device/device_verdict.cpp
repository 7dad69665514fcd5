#include "core/subjects/device/device_verdict.hpp"

#include <algorithm>

#include "core/catalog/peaks.hpp"
#include "core/catalog/typical.hpp"
#include "core/records/result.hpp"
#include "core/rules/faults.hpp"
#include "core/subjects/benchmark/accounting.hpp"
#include "core/subjects/workload/workload_ledger.hpp"

namespace truepeak::core {
namespace {

Ledger ledger_of_counters(const DeviceUse& run) {
  const auto concerns = error_concerns(run.health.value_or(Health{}), run.seconds);
  return build_ledger({.needs_result = false, .concerns = concerns}, std::nullopt);
}

}  // namespace

void explain(const Device& device, Result& result, bool other_work_seen) {
  if (is_workload(result.id)) return explain_workload(device, result, other_work_seen);
  if (!result.metric) return;
  result.peak = peak(identify(device), *result.metric);
  if (const Measured* measured = result.measured())
    result.ledger =
        account_for(evidence_of(device, result, other_work_seen), main_figure(*measured, result.unit()).value);
}

Verdict verdict_on_counters(const DeviceUse& run) { return ledger_of_counters(run).verdict; }

std::vector<std::string> warnings_of(const DeviceUse& run) { return ledger_of_counters(run).advice; }

bool was_shared(const DeviceRun& run) {
  const auto has_company = [](const Reading& reading) { return reading.other_processes > 0; };
  return saw_other_work(run.results) || std::ranges::any_of(run.results, [&](const Result& result) {
           const Measured* measured = result.measured();
           return measured != nullptr && std::ranges::any_of(measured->main_window().readings, has_company);
         });
}

void explain_results(DeviceRun& run) {
  const bool other_work_seen = saw_other_work(run.results);
  for (Result& result : run.results) {
    if (is_known_benchmark(result.id) && (!result.ledger || result.peak)) explain(run.device, result, other_work_seen);
  }
}

std::vector<std::string_view> untested_parts(const DeviceRun& run) {
  using Part = std::pair<std::string_view, bool (*)(Metric)>;
  constexpr std::array<Part, 4> parts{
      {{"its arithmetic", [](Metric each) { return is_compute(each) && !has_tensor_rating(each); }},
       {"its tensor cores", has_tensor_rating},
       {"its memory", is_memory},
       {"its PCIe link", is_pcie}}};
  std::vector<std::string_view> untested;
  for (const auto& [name, holds] : parts) {
    bool wanted = false;
    bool tested = false;
    for (const Result& result : run.results) {
      if (!result.metric || !holds(*result.metric)) continue;
      wanted = wanted || (result.peak && !is_workload(result.id));
      tested = tested || !result.unavailable();
    }
    if (wanted && !tested) untested.push_back(name);
  }
  return untested;
}

std::optional<Metric> stand_in_for(const Device& device, std::optional<Metric> metric, std::optional<Verdict> verdict) {
  if (!metric || !is_sparse(*metric) || verdict != Verdict::unknown) return std::nullopt;
  const auto range = typical(identify(device), id_of(*metric));
  return range && range->is_estimate() ? std::optional(dense_twin(*metric)) : std::nullopt;
}

std::optional<Verdict> counted_verdict(const DeviceRun& run, const Result& result) {
  if (!result.ledger) return std::nullopt;
  const auto stand_in = stand_in_for(run.device, result.metric, result.ledger->verdict);
  const auto stands_in = [&](const Result& other) { return other.ledger && other.metric == stand_in; };
  return stand_in && std::ranges::any_of(run.results, stands_in) ? std::nullopt : std::optional(result.ledger->verdict);
}

Verdict verdict_of(const DeviceRun& run) {
  Verdict gravest = verdict_on_counters(run);
  bool judged = false;
  for (const Result& result : run.results) {
    if (result.failed()) gravest = graver(gravest, Verdict::suspect);
    const auto verdict = counted_verdict(run, result);
    if (!verdict) continue;
    const bool counts = result.peak || verdict != Verdict::unknown ||
                        (result.metric && is_compute(*result.metric) && identify(run.device).rates.dense.empty());
    if (counts) gravest = graver(gravest, *verdict);
    judged = judged || counts;
  }
  return judged && !run.cut_short && untested_parts(run).empty() ? gravest : graver(gravest, Verdict::unknown);
}

Verdict verdict_of(const WatchedGpu& gpu) { return graver(verdict_on_counters(gpu), gpu.diagnosis.ledger.verdict); }

void mark_cut_short(std::span<DeviceRun> devices, bool together) {
  const auto broke = [](const DeviceRun& device) {
    return device.error || std::ranges::any_of(device.results, &Result::failed);
  };
  if (std::ranges::any_of(devices, broke)) return;
  for (DeviceRun& device : devices) device.cut_short = device.cut_short || together || &device == &devices.back();
}

}  // namespace truepeak::core
