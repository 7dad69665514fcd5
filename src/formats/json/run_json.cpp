#include <fmt/core.h>

#include "core/evidence/statistics.hpp"
#include "core/subjects/device/device_verdict.hpp"
#include "core/subjects/sweep/cliffs.hpp"
#include "core/subjects/sweep/subject.hpp"
#include "core/subjects/workload/speedup.hpp"
#include "formats/json/document.hpp"
#include "formats/json/json.hpp"
#include "formats/json/result_json.hpp"
#include "formats/json/saved_text.hpp"
#include "formats/json/sweep_json.hpp"
#include "formats/json/watch_json.hpp"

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

Json device_run_json(const core::DeviceRun& run) {
  Json json = device_json(run.device);
  json["verdict"] = core::verdict_of(run);
  json["seconds"] = run.seconds;
  json["notes"] = run.notes;
  if (core::was_shared(run)) json["shared"] = true;
  put(json, "error", run.error);
  if (run.cut_short) json["cut_short"] = true;
  put(json, "usual_power_limit_w", usual_power_limit(run));
  if (run.health) {
    json["health"] = *run.health;
    const auto& [before, after] = *run.health;
    Json& growth = json["health"]["growth"] = Json::object();
    put(growth, "ecc_corrected", core::growth(before.ecc_corrected, after.ecc_corrected));
    put(growth, "ecc_uncorrected", core::growth(before.ecc_uncorrected, after.ecc_uncorrected));
    put(growth, "pcie_replays", core::growth(before.pcie_replays, after.pcie_replays));
  }
  if (run.sweep) json["sweep"] = sweep_json(*run.sweep);
  json["results"] = Json::array();
  for (const core::Result& result : run.results) json["results"].push_back(result_json(result));
  if (run.watched) json["results"].push_back(watched_json(*run.watched));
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

// A sweep of a later version is left as plain results.
void take_sweep(const Json& json, core::DeviceRun& run) {
  const bool known_results =
      std::ranges::none_of(run.results, [](const core::Result& each) { return each.ledger.has_value(); });
  const auto axis = core::from_id<core::Axis>(taken<std::string>(json, "axis"));
  if (axis && known_results && (run.results.empty() || core::subject_of(run.results.front().id, *axis))) {
    run.sweep = read_sweep(json);
    core::explain_sweep(run);
  } else {
    run.notes.emplace_back("This version of truepeak does not know such a sweep; --verbose and --csv list its points.");
  }
}

core::DeviceRun read_device_run(const Json& json, core::RunKind kind) {
  core::DeviceRun run{.device = read_device(json)};
  take(json, "seconds", run.seconds);
  take(json, "notes", run.notes);
  take(json, "error", run.error);
  take(json, "health", run.health);
  run.cut_short = taken<std::optional<bool>>(json, "cut_short").value_or(false);
  const bool is_sweep = json.contains("sweep");
  for (const Json& result : list_of(json, "results")) {
    if (kind == core::RunKind::watch && field_of(result, "id") == "watch") {
      run.watched = read_watched(result);
    } else {
      run.results.push_back(read_result(result));
    }
  }
  if (is_sweep) {
    take_sweep(json.at("sweep"), run);
  } else {
    core::explain_results(run);
  }
  if (kind == core::RunKind::watch && !run.device.gpu) refuse_field("gpu", "is missing");
  return run;
}

core::RunKind run_kind_of(const Json& document) {
  const auto id = taken<std::string>(document, "kind");
  if (const auto kind = core::from_id<core::RunKind>(id)) return *kind;
  throw core::BadInput(fmt::format("it is the output of `truepeak {}`, which holds no measured run", command_for(id)));
}

}  // namespace

std::string to_json(const core::Run& run) {
  Json document = new_document(std::string(id_of(run.kind)).c_str());
  if (run.together) document["together"] = true;
  document.update({{"id", run.id},
                   {"time", run.time},
                   {"complete", run.complete},
                   {"host", run.host},
                   {"libraries", run.libraries},
                   {"notes", run.notes},
                   {"devices", Json::array()}});
  for (const core::DeviceRun& device : run.devices) document["devices"].push_back(device_run_json(device));
  put_watch(document, run);
  return to_text(document, -1);
}

core::Run run_from_json(std::string_view text) try {
  const Json document = read_document(text);
  core::Run run{.kind = run_kind_of(document)};
  take(document, "id", run.id);
  take(document, "time", run.time);
  take(document, "complete", run.complete);
  run.together = document.value("together", false);
  take(document, "host", run.host);
  take(document, "libraries", run.libraries);
  take(document, "notes", run.notes);
  for (const Json& device : list_of(document, "devices")) {
    try {
      run.devices.push_back(read_device_run(device, run.kind));
    } catch (const UnknownId& unknown) {
      run.notes.push_back(fmt::format("A device is left out: {}.", unknown.what()));
    }
  }
  core::mark_device_cut_short(run);
  if (run.kind != core::RunKind::sweep) core::compare_with_cpu(run);
  if (run.kind == core::RunKind::watch) take_watch(document, run);
  return run;
} catch (...) {
  rethrow_as_damage();
}

}  // namespace truepeak::formats
