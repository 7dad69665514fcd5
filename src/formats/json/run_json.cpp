#include <fmt/core.h>

#include "core/evidence/statistics.hpp"
#include "core/subjects/device/device_verdict.hpp"
#include "core/subjects/sweep/subject.hpp"
#include "core/subjects/sweep/swept.hpp"
#include "core/subjects/workload/workload_ledger.hpp"
#include "formats/json/document.hpp"
#include "formats/json/json.hpp"
#include "formats/json/run_parts.hpp"
#include "formats/json/saved_text.hpp"

namespace truepeak::formats {
namespace {

// For readers that pass over the evidence. A laptop's limit moves, hence the median.
std::optional<double> usual_power_limit(const core::DeviceRun& run) {
  std::vector<double> limits;
  for (const core::Result& result : run.results) {
    const core::Measured* measured = result.measured();
    if (measured == nullptr) continue;
    for (const core::Reading& reading : measured->main_window().readings) {
      if (reading.power_limit_w) limits.push_back(*reading.power_limit_w);
    }
  }
  return limits.empty() ? std::nullopt : std::optional(core::median(limits));
}

Json device_use_json(const core::DeviceUse& run, core::Verdict verdict) {
  Json json = device_json(run.device);
  json["verdict"] = verdict;
  json["seconds"] = run.seconds;
  json["notes"] = run.notes;
  put(json, "error", run.error);
  if (run.cut_short) json["cut_short"] = true;
  if (run.health) {
    json["health"] = *run.health;
    const auto& [before, after] = *run.health;
    Json& growth = json["health"]["growth"] = Json::object();
    put(growth, "ecc_corrected", core::growth(before.ecc_corrected, after.ecc_corrected));
    put(growth, "ecc_uncorrected", core::growth(before.ecc_uncorrected, after.ecc_uncorrected));
    put(growth, "pcie_replays", core::growth(before.pcie_replays, after.pcie_replays));
  }
  return json;
}

Json device_record_json(const core::DeviceRun& run) {
  Json json = device_use_json(run, verdict_of(run));
  if (core::was_shared(run)) json["shared"] = true;
  put(json, "usual_power_limit_w", usual_power_limit(run));
  json["results"] = Json::array();
  for (const core::Result& result : run.results) json["results"].push_back(result_json(result));
  return json;
}

Json device_record_json(const core::SweptDevice& swept) {
  Json json = device_record_json(static_cast<const core::DeviceRun&>(swept));
  if (swept.sweep) json["sweep"] = sweep_json(*swept.sweep);
  return json;
}

Json device_record_json(const core::WatchedGpu& gpu) {
  Json json = device_use_json(gpu, verdict_of(gpu));
  json["results"] = Json::array();
  if (!gpu.error) json["results"].push_back(watched_json(gpu));
  return json;
}

core::Device read_device(const Json& json) {
  auto device = json.get<core::Device>();
  const bool is_cpu = device.backend == core::Backend::cpu;
  if (device.cpu.has_value() != is_cpu || device.gpu.has_value() == is_cpu)
    refuse_field("backend", "does not fit the device's facts");
  if (device.gpu) require_within("sms", device.gpu->sms, 1, 1e6);
  if (device.cpu) require_positive("cores", device.cpu->cores);
  return device;
}

core::DeviceUse read_device_use(const Json& json) {
  core::DeviceUse use{.device = read_device(json)};
  take(json, "seconds", use.seconds);
  take(json, "notes", use.notes);
  take(json, "error", use.error);
  take(json, "health", use.health);
  use.cut_short = taken_or(json, "cut_short", false);
  return use;
}

core::DeviceRun read_results(const Json& json, core::RunKind kind) {
  core::DeviceRun run{read_device_use(json)};
  for (const Json& result : list_of(json, "results")) run.results.push_back(read_result(result, run.device, kind));
  return run;
}

template <core::RunKind kind>
core::DeviceRun read_explained_results(const Json& json) {
  core::DeviceRun run = read_results(json, kind);
  core::explain_results(run);
  return run;
}

// A sweep of a later version is left as plain results.
core::SweptDevice read_swept_device(const Json& json) {
  if (!json.contains("sweep")) return {read_explained_results<core::RunKind::run>(json)};
  core::SweptDevice run{read_results(json, core::RunKind::sweep)};
  const bool known_results =
      std::ranges::none_of(run.results, [](const core::Result& each) { return each.ledger.has_value(); });
  const auto axis = core::from_id<core::Axis>(taken<std::string>(json.at("sweep"), "axis"));
  if (axis && known_results && (run.results.empty() || core::subject_of(run.results.front().id, *axis))) {
    core::explain_sweep(run, run.sweep.emplace(read_sweep(json.at("sweep"))));
  } else {
    run.notes.emplace_back("This version of truepeak does not know such a sweep; --verbose and --csv list its points.");
  }
  return run;
}

core::WatchedGpu read_watched_gpu(const Json& json) {
  core::WatchedGpu gpu{read_device_use(json)};
  if (!gpu.device.gpu) refuse_field("gpu", "is missing");
  if (gpu.error) return gpu;
  const Json& results = list_of(json, "results");
  const auto watched = std::ranges::find_if(results, [](const Json& each) { return field_of(each, "id") == "watch"; });
  if (watched == results.end()) refuse_field("results", "lacks what was watched");
  take_watched(*watched, gpu);
  return gpu;
}

template <typename Run>
Run read_run(const Json& document, auto read_device_record) {
  Run run;
  take(document, "id", run.id);
  take(document, "time", run.time);
  take(document, "complete", run.complete);
  take(document, "host", run.host);
  take(document, "libraries", run.libraries);
  take(document, "notes", run.notes);
  for (const Json& device : list_of(document, "devices")) {
    try {
      run.devices.push_back(read_device_record(device));
    } catch (const UnknownId& unknown) {
      run.notes.push_back(fmt::format("A device is left out: {}.", unknown.what()));
    }
  }
  return run;
}

core::RunKind run_kind_of(const Json& document) {
  const auto id = taken<std::string>(document, "kind");
  if (const auto kind = core::from_id<core::RunKind>(id)) return *kind;
  throw core::BadInput(fmt::format("it is the output of `truepeak {}`, which holds no measured run", command_for(id)));
}

}  // namespace

std::string to_json(const core::AnyRun& any) {
  Json document = new_document(std::string(id_of(core::kind_of(any))).c_str());
  if (const auto* run = std::get_if<core::BenchmarkRun>(&any); run != nullptr && run->together)
    document["together"] = true;
  const core::RunInfo& info = info_of(any);
  document.update({{"id", info.id},
                   {"time", info.time},
                   {"complete", info.complete},
                   {"host", info.host},
                   {"libraries", info.libraries},
                   {"notes", info.notes},
                   {"devices", Json::array()}});
  const auto put_devices = [&](const auto& run) {
    for (const auto& device : run.devices) document["devices"].push_back(device_record_json(device));
  };
  std::visit(put_devices, any);
  if (const auto* watch = std::get_if<core::WatchRun>(&any)) put_watch(document, *watch);
  return to_text(document, -1);
}

core::AnyRun run_from_json(std::string_view text) {
  const Json document = read_document(text);
  switch (run_kind_of(document)) {
    case core::RunKind::sweep: {
      auto run = read_run<core::SweepRun>(document, read_swept_device);
      if (!run.complete && !run.devices.empty())
        core::mark_cut_short({static_cast<core::DeviceRun*>(&run.devices.back()), 1}, false);
      return run;
    }
    case core::RunKind::watch: {
      auto run = read_run<core::WatchRun>(document, read_watched_gpu);
      take_watch(document, run);
      return run;
    }
    case core::RunKind::gemm: {
      auto run = read_run<core::GemmRun>(document, read_explained_results<core::RunKind::gemm>);
      if (!run.complete) core::mark_cut_short(run.devices, false);
      return run;
    }
    case core::RunKind::run: break;
  }
  auto run = read_run<core::BenchmarkRun>(document, read_explained_results<core::RunKind::run>);
  run.together = taken_or(document, "together", false);
  if (!run.complete) core::mark_cut_short(run.devices, run.together);
  core::compare_with_cpu(run);
  return run;
}

}  // namespace truepeak::formats
