#include "report/tables/sheet.hpp"

#include <chrono>
#include <iomanip>
#include <sstream>

#include "report/tables/exposition.hpp"

namespace truepeak::report {
namespace {

std::optional<double> unix_seconds(const std::string& iso_time) {
  namespace chrono = std::chrono;
  std::tm time{};
  std::istringstream text(iso_time);
  if (!(text >> std::get_time(&time, "%Y-%m-%dT%H:%M:%SZ"))) return std::nullopt;
  const chrono::sys_days day = chrono::year(1900 + time.tm_year) / (time.tm_mon + 1) / time.tm_mday;
  return 86400.0 * static_cast<double>(day.time_since_epoch().count()) + 3600 * time.tm_hour + 60 * time.tm_min +
         time.tm_sec;
}

void expose_ledger(Exposition& out, const Labels& labels, const core::Ledger& ledger) {
  out.add_verdict("result_verdict", "1 for the result's verdict, and 0 for the others.", labels, ledger.verdict);
  std::map<core::Cause, double> kept;  // a cause may have several steps
  for (const core::Step& step : ledger.steps) kept.try_emplace(step.cause, 1).first->second *= step.to / step.from;
  for (const auto& [cause, ratio] : kept) {
    out.add("ledger_step_ratio", "The share of the rate that a cause leaves; 1 is no loss.",
            labels.with("cause", id_of(cause)), ratio);
  }
}

void expose_row(Exposition& out, const Labels& device, const SheetRow& row) {
  const Labels labels = out.distinct(device.with("id", row.id).with("params", row.params), "case");
  const auto in_unit = [&](std::string_view name) { return fmt::format("{}_{}", name, unit_suffix(row.unit)); };
  out.add("result_failed", "1 if the work gave a wrong answer or the device faulted.", labels,
          row.status == "failed" ? 1 : 0);
  out.add("result_available", "0 if the benchmark could not run here.", labels, row.status == "unavailable" ? 0 : 1);
  out.add(in_unit("result"), "The sustained figure, or the burst where there is none.", labels, row.value);
  out.add(in_unit("burst"), "The median burst.", labels, row.burst);
  out.add(in_unit("peak"), "The dense peak at the rated clock.", labels, row.peak);
  out.add(in_unit("expected"), "The figure that was hoped for.", labels, row.expected);
  out.add("result_spread_ratio", "The samples' scatter, as a share of the result.", labels, row.spread);
  out.add("result_clock_hertz", "The clock during the work.", labels, row.clock_hz);
  out.add("result_power_watts", "The board's power during the work.", labels, row.power_w);
  out.add("result_speedup_ratio", "The speed over the CPU's, without transfers.", labels, row.speedup);
  if (!row.finding.empty())
    out.add("watch_finding", "1 for what holds the program back.", labels.with("finding", row.finding), 1);
  if (row.ledger) expose_ledger(out, labels, *row.ledger);
}

void expose_verdict(Exposition& out, const Labels& device, core::Verdict verdict) {
  out.add_verdict("device_verdict", "1 for the device's gravest verdict, and 0 for the others.", device, verdict);
}

// Even the run's own series name the device, because the collector refuses a series that two of its files have.
void expose_device(Exposition& out, const Sheet& sheet, const SheetDevice& device) {
  const Labels labels = out.distinct(Labels()
                                         .with("command", sheet.command)
                                         .with("host", sheet.host)
                                         .with("device", device.id)
                                         .with("device_name", device.name),
                                     "repeat");
  out.add("run_timestamp_seconds", "When the run began, in Unix time.", labels, unix_seconds(sheet.time));
  if (sheet.complete) out.add("run_complete", "0 if the run was cut short.", labels, *sheet.complete ? 1 : 0);
  if (!device.verdict) return;
  out.add("device_usable", "0 if the device could not be used at all.", labels, device.error ? 0 : 1);
  expose_verdict(out, labels, *device.verdict);
  for (const SheetRow& row : device.rows) expose_row(out, labels, row);
}

// The file is no label, because each new trace would start new series.
void expose_step(Exposition& out, const core::ProfiledDevice& device) {
  const Labels labels = out.distinct(Labels()
                                         .with("command", "profile")
                                         .with("device", std::to_string(device.index))
                                         .with("device_name", device.name)
                                         .with("rank", device.rank ? std::to_string(*device.rank) : ""),
                                     "repeat");
  const core::ProfiledStep& step = device.step;
  expose_verdict(out, labels, step.ledger.verdict);
  out.add("step_seconds", "The step as traced.", labels, step.seconds);
  out.add("step_unprofiled_seconds", "The step without the profiler's own cost.", labels, step.unprofiled_seconds);
  out.add("step_mfu_ratio", "The share of the peak that the step uses.", labels, step.mfu);
  if (!step.ledger.steps.empty())
    out.add("step_at_peak_seconds", "The step's work at the peak.", labels, step.ledger.steps.front().from);
  for (const auto& [cause, seconds] : core::added_by_cause(step.ledger))
    out.add("step_cause_seconds", "The time that a cause adds to the step.", labels.with("cause", id_of(cause)),
            seconds);
  for (const core::Fix& fix : step.fixes) {
    out.add("step_fixed_seconds", "The predicted step after one change.",
            out.distinct(labels.with("change", id_of(fix.change)), "case"), fix.step_seconds);
  }
  for (const core::BoardPrediction& each : step.predictions) {
    out.add("step_predicted_seconds", "The predicted step on another board.",
            out.distinct(labels.with("board", each.board), "case"), each.seconds);
  }
}

}  // namespace

std::string to_prometheus(std::span<const Sheet> sheets) {
  Exposition out;
  for (const Sheet& sheet : sheets) {
    for (const core::ProfiledDevice& device : sheet.profiled) expose_step(out, device);
    if (sheet.devices.empty() && sheet.profiled.empty()) expose_device(out, sheet, {});
    for (const SheetDevice& device : sheet.devices) expose_device(out, sheet, device);
  }
  return out.text();
}

}  // namespace truepeak::report
