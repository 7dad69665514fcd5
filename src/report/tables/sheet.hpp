#pragma once

// Results of every kind in one plain shape, for the formats that machines read.

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/evidence/peer_path.hpp"
#include "core/records/any_run.hpp"
#include "core/records/explanation.hpp"
#include "core/records/profile.hpp"

namespace truepeak::report {

struct SheetRow {
  std::string id;
  std::string params;
  std::string status;
  std::string reason;
  core::Unit unit = core::Unit::share;
  std::optional<core::Metric> metric;
  std::optional<double> peak;
  std::optional<double> expected;
  std::optional<double> value;  // the one that the ledger ends in
  std::optional<double> burst;
  std::optional<double> sustained;
  std::optional<double> spread;
  std::optional<double> clock_hz;
  std::optional<double> power_w;
  std::optional<double> speedup;
  std::optional<double> cold_fastest;
  std::string finding;  // of `watch`
  std::optional<core::Ledger> ledger;
};

struct SheetDevice {
  std::string name;
  std::string id;  // a UUID, "cpu", or its number in pasted output
  std::optional<core::Verdict> verdict;
  std::optional<std::string> error;
  std::vector<SheetRow> rows;
  core::ErrorCounts errors;             // at the end of the run
  std::optional<double> temperature_c;  // the highest
  std::optional<core::PeerEnd> wiring;  // which only `p2p` reads
};

struct Sheet {
  std::string command;
  std::string id;
  std::string time;
  std::string host;
  std::optional<bool> complete;
  std::vector<SheetDevice> devices;
  std::vector<core::ProfiledDevice> profiled;  // instead, for a profile, whose times fit none of the other columns
};

// "format=fp32 length=1024"
std::string params_in_line(const core::Params& params);

Sheet sheet_of(const core::AnyRun& any);
Sheet sheet_of(const core::Explanation& explanation);
Sheet sheet_of(const core::Profile& profile);

// One table with a row for each result or, if all are profiles, for each operation. docs/outputs.md lists the columns.
std::string to_csv(std::span<const Sheet> sheets);

// Prometheus stores each series apart, and a fleet has thousands of GPUs.
inline constexpr std::size_t most_series_of_a_device = 300;

// For node_exporter's textfile collector. docs/outputs.md lists the metrics, and says which give way to the limit.
std::string to_prometheus(std::span<const Sheet> sheets, bool all_series = false);

// A table that `gemm --shapes` reads.
std::string shapes_csv(std::span<const core::MultiplyCost> costs);

}  // namespace truepeak::report
