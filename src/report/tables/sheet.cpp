#include "report/tables/sheet.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/ledger/account.hpp"
#include "core/subjects/device/device_verdict.hpp"

namespace truepeak::report {
namespace {

std::optional<double> in_hertz(std::optional<double> mhz) {
  return mhz ? std::optional(*mhz * core::mega) : std::nullopt;
}

SheetRow sheet_row(const core::Result& result) {
  SheetRow row{.id = result.id,
               .params = params_in_line(result.params),
               .status = std::string(result.status()),
               .reason = result.reason(),
               .unit = result.unit(),
               .metric = result.metric,
               .peak = result.peak,
               .ledger = result.ledger};
  const core::Measured* measured = result.measured();
  if (measured == nullptr) return row;
  const core::Figure figure = core::main_figure(*measured, row.unit);
  row.value = figure.value;
  row.burst = core::burst_figure(measured->burst, row.unit).value;
  if (measured->sustained) row.sustained = figure.value;
  row.spread = figure.spread;
  row.clock_hz = in_hertz(figure.clock_mhz);
  row.power_w = figure.power_w;
  if (measured->cold) row.cold_fastest = core::cold_figure(*measured->cold).fastest;
  if (result.speedup) row.speedup = result.speedup->without_transfers;
  return row;
}

SheetRow sheet_row(const core::Diagnosis& diagnosis) {
  const auto& steps = diagnosis.ledger.steps;
  return {.id = "watch",
          .status = "measured",
          .value = steps.empty() ? std::nullopt : std::optional(steps.back().to),
          .clock_hz = in_hertz(diagnosis.working.clock()),
          .power_w = diagnosis.working[core::Signal::power_w],
          .finding = std::string(id_of(diagnosis.bottleneck)),
          .ledger = diagnosis.ledger};
}

SheetRow sheet_row(const core::Reported& result) {
  return {.id = result.id,
          .params = params_in_line(result.params),
          .status = "reported",
          .unit = result.ledger.unit,
          .metric = result.metric,
          .peak = result.peak,
          .expected = result.expected,
          .value = result.value,
          .clock_hz = in_hertz(result.clock_mhz),
          .power_w = result.power_w,
          .ledger = result.ledger};
}

void note_temperature(SheetDevice& device, const core::Window& window) {
  for (const core::Reading& reading : window.readings)
    device.temperature_c = std::max(device.temperature_c, reading.temperature_c);
}

void add_results(SheetDevice& device, const core::DeviceRun& run) {
  for (const core::Result& result : run.results) {
    device.rows.push_back(sheet_row(result));
    const core::Measured* measured = result.measured();
    if (measured == nullptr) continue;
    note_temperature(device, measured->burst);
    if (measured->sustained) note_temperature(device, *measured->sustained);
    if (const auto path = core::peer_path_in(measured->details)) device.wiring = path->source;
  }
}

void add_results(SheetDevice& device, const core::WatchedGpu& gpu) {
  if (!gpu.error) device.rows.push_back(sheet_row(gpu.diagnosis));
  for (const core::Interval& interval : gpu.timeline)
    device.temperature_c = std::max(device.temperature_c, interval[core::Signal::temperature_c]);
}

}  // namespace

std::string params_in_line(const core::Params& params) {
  std::vector<std::string> pairs;
  for (const auto& [key, value] : params)
    pairs.push_back(key + "=" + std::visit([](const auto& each) { return fmt::to_string(each); }, value));
  return fmt::to_string(fmt::join(pairs, " "));
}

Sheet sheet_of(const core::AnyRun& any) {
  const auto sheet_of_run = [](const auto& run) {
    Sheet sheet{std::string(id_of(run.kind)), run.id, run.time, run.host.name, run.complete};
    for (const auto& each : run.devices) {
      const std::string id = each.device.backend == core::Backend::cpu ? "cpu" : each.device.uuid.value_or("");
      SheetDevice device{each.device.name, id, core::verdict_of(each), each.error};
      if (each.health) device.errors = each.health->after;
      add_results(device, each);
      sheet.devices.push_back(std::move(device));
    }
    return sheet;
  };
  return std::visit(sheet_of_run, any);
}

Sheet sheet_of(const core::Explanation& explanation) {
  Sheet sheet{"explain"};
  for (const core::Reported& result : explanation.results) {
    const SheetDevice wanted{result.board.value_or(""), result.device ? std::to_string(*result.device) : ""};
    auto device = std::ranges::find_if(
        sheet.devices, [&](const SheetDevice& each) { return each.name == wanted.name && each.id == wanted.id; });
    if (device == sheet.devices.end()) device = sheet.devices.insert(device, wanted);
    device->rows.push_back(sheet_row(result));
    device->verdict = graver(device->verdict.value_or(core::Verdict::healthy), result.ledger.verdict);
  }
  return sheet;
}

Sheet sheet_of(const core::Profile& profile) { return {.command = "profile", .profiled = profile.devices}; }

}  // namespace truepeak::report
