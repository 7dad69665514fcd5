#pragma once

// The parts that pages are composed of.

#include <map>
#include <set>

#include "report/page/page.hpp"

namespace truepeak::report {

// What is said of one device.
struct DevicePart {
  std::string headline;
  std::vector<Highlight> highlights;
  std::vector<Section> sections;
};

// Of `run` and `gemm`, of `sweep`, and of `watch`.
DevicePart results_part(const core::DeviceRun& run, core::RunKind kind);
DevicePart sweep_part(const core::DeviceRun& run, const core::Sweep& sweep);
DevicePart watch_part(const core::WatchedGpu& gpu);

// The watched command, and its multiplies.
Section command_section(const core::WatchedCommand& command);

// The waterfall, if it has steps, and then the advice and the candidates.
Section ledger_section(std::string title, const core::Ledger& ledger, Waterfall waterfall);
// A sentence that starts with a space; empty without a step.
std::string loss_sentence(const core::Step* loss, std::string_view lead);
Highlight highlight_of(std::string label, double value, core::Scale scale, std::string remark);

// The formats that have each peak.
using Roofs = std::map<double, std::set<std::string_view>>;
// A roofline without its dots, which lie between these numbers of operations for each byte.
Plot under_roofs(const Roofs& roofs, double bandwidth, double least, double most);

// A chart with nothing to show is not written.
Bars peak_bars(std::span<const core::Result* const> results);
Bars speedup_bars(const core::DeviceRun& run);
Plot roofline_plot(const core::DeviceRun& run);
// Clock and power.
std::vector<Block> sustained_plots(const core::DeviceRun& run);
// Activity, transfers, clock and power.
std::vector<Block> timeline_plots(const core::WatchedGpu& gpu);
Timeline step_timeline(const core::ProfiledStep& step);
// The operations that arithmetic may limit, and those that only move data.
Plot step_roofline(const core::ProfiledStep& step);
Plot step_traffic(const core::ProfiledStep& step);

Facts system_facts(const core::AnyRun& run);
Facts identifiers_of(const core::AnyRun& run);

}  // namespace truepeak::report
