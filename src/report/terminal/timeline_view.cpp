#include "report/terminal/parts.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/subjects/watch/bottleneck.hpp"
#include "report/layout/text.hpp"

namespace truepeak::report {
namespace {

using core::Interval;
using core::Signal;

struct SignalColumn {
  std::string_view title;
  std::size_t width;
  std::string (*cell)(const Interval&);
};

std::string whole(std::optional<double> value, double scale = 1) {
  return value ? fmt::format("{:.0f}", *value * scale) : "";
}

template <Signal Which>
std::string in_percent(const Interval& interval) {
  return whole(interval[Which], 100);
}

template <Signal In, Signal Out>
std::string both_ways(const Interval& interval) {
  if (!interval[In]) return {};
  const double rate = (interval.or_zero(In) + interval.or_zero(Out)) / core::giga;
  return fmt::format("{:.{}f}", rate, rate < 99 ? 1 : 0);
}

std::vector<SignalColumn> columns_for(std::span<const Interval> rows) {
  const bool gpm = std::ranges::any_of(rows, &Interval::has_activity);
  std::vector<SignalColumn> columns{{"busy", 5, [](const Interval& row) {
                                       return row[Signal::kernels] || row[Signal::busy] ? whole(row.running(), 100)
                                                                                        : "";
                                     }}};
  if (gpm) {
    columns.insert(columns.end(), {{"SMs", 4, in_percent<Signal::sms>},
                                   {"tensor", 7, in_percent<Signal::tensor>},
                                   {"FP32", 5, in_percent<Signal::fp32>},
                                   {"mem", 4, in_percent<Signal::dram>}});
  } else {
    columns.push_back({"mem", 4, in_percent<Signal::memory_busy>});
  }
  columns.push_back({"PCIe", 5, both_ways<Signal::pcie_in, Signal::pcie_out>});
  if (std::ranges::any_of(rows, core::uses_nvlink))
    columns.push_back({"NVL", 5, both_ways<Signal::nvlink_in, Signal::nvlink_out>});
  columns.insert(columns.end(), {{"MHz", 5, [](const Interval& row) { return whole(row.clock()); }},
                                 {"W", 5, [](const Interval& row) { return whole(row[Signal::power_w]); }},
                                 {"C", 3, [](const Interval& row) { return whole(row[Signal::temperature_c]); }},
                                 {"GiB", 6, [](const Interval& row) {
                                    return row[Signal::memory_used_bytes]
                                               ? fmt::format("{:.1f}",
                                                             row.or_zero(Signal::memory_used_bytes) / core::gibibyte)
                                               : "";
                                  }}});
  std::erase_if(columns, [&](const SignalColumn& column) {
    return std::ranges::all_of(rows, [&](const Interval& row) { return column.cell(row).empty(); });
  });
  return columns;
}

// Each row stands between its label and its remark.
std::string signal_table(std::string_view corner, std::span<const Interval> rows,
                         std::span<const std::pair<std::string, std::string>> texts) {
  const auto columns = columns_for(rows);
  std::string table = fmt::format("\n{:>8}", corner);
  for (const SignalColumn& column : columns) table += fmt::format("{:>{}}", column.title, column.width);
  table += "\n";
  for (std::size_t row = 0; row < rows.size(); ++row) {
    table += fmt::format("{:>8}", texts[row].first);
    for (const SignalColumn& column : columns) table += fmt::format("{:>{}}", column.cell(rows[row]), column.width);
    table += "  " + texts[row].second + "\n";
  }
  return table + wrap("  ",
                      "The first columns give the percentage of the time in which each part worked. Traffic over a "
                      "link is in GB/s, with both directions added. GiB is the memory in use.",
                      2);
}

std::string moment_text(double seconds, double total) {
  if (total < 600) return fmt::format("{:.1f} s", seconds);
  return total < 36000 ? fmt::format("{:.0f} min", seconds / 60) : fmt::format("{:.1f} h", seconds / 3600);
}

}  // namespace

std::string timeline_table(const core::WatchedGpu& gpu, std::size_t rows) {
  const std::span<const Interval> all = gpu.timeline;
  const auto working = core::working_part(all);
  if (working.empty()) return {};
  std::vector<Interval> parts;
  std::vector<std::pair<std::string, std::string>> texts;
  const auto add = [&](std::span<const Interval> part, const char* remark) {
    if (part.empty()) return;
    parts.push_back(core::merged(part));
    texts.emplace_back(moment_text(part.front().start, gpu.seconds),
                       remark != nullptr ? remark : id_of(core::bottleneck_in(parts.back(), gpu.device)));
  };
  const auto first = static_cast<std::size_t>(working.data() - all.data());
  add(all.first(first), "(before)");
  // A row of under a second would show the beat of a loop rather than the phases of a program.
  rows = std::clamp<std::size_t>(working.size() / 4, 1, rows);
  for (std::size_t row = 0; row < rows; ++row) {
    const std::size_t from = row * working.size() / rows;
    add(working.subspan(from, (row + 1) * working.size() / rows - from), nullptr);
  }
  add(all.subspan(first + working.size()), "(after)");
  return signal_table("from", parts, texts);
}

std::string gpus_table(const core::WatchRun& run) {
  std::vector<Interval> rows;
  std::vector<std::pair<std::string, std::string>> texts;
  for (const core::WatchedGpu& gpu : run.devices) {
    if (gpu.error) continue;
    const core::Diagnosis& diagnosis = gpu.diagnosis;
    rows.push_back(diagnosis.working.seconds > 0 ? diagnosis.working : core::merged(gpu.timeline));
    texts.emplace_back(std::to_string(gpu.device.gpu.value().ordinal), id_of(diagnosis.bottleneck));
  }
  return signal_table("GPU", rows, texts);
}

}  // namespace truepeak::report
