#include "report/terminal/parts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "core/records/result.hpp"
#include "report/summary/result_summary.hpp"

namespace truepeak::report {
namespace {

using core::Result;

struct Row {
  std::string label;
  const Result* own = nullptr;
  const Result* library = nullptr;

  [[nodiscard]] const Result& any() const { return own != nullptr ? *own : *library; }
};

// A library's result shares the row of the limit that it runs against, unless another has taken it.
std::vector<Row> rows_of(const core::DeviceRun& run) {
  std::multimap<std::optional<core::Metric>, Row> rows;
  for (const Result& result : run.results) {
    if (result.unavailable() || !result.metric || core::is_workload(result.id)) continue;
    const bool by_library = core::in_group(result.id, "gemm") || result.id == "memory.memcpy";
    const bool variant = result.id.ends_with(".fast");
    auto row = rows.lower_bound(result.metric);
    if (row == rows.end() || row->first != result.metric || variant) {
      row = rows.emplace(result.metric, Row{variant ? result.id : std::string(id_of(*result.metric))});
    }
    (by_library ? row->second.library : row->second.own) = &result;
  }
  std::vector<Row> ordered;
  for (const auto& [metric, row] : rows) ordered.push_back(row);
  return ordered;
}

class LimitsTable {
 public:
  LimitsTable(const core::DeviceRun& run, const Style& style) : run_(run), style_(style), rows_(rows_of(run)) {
    sustained_ = std::ranges::any_of(
        run.results, [](const Result& r) { return r.measured() != nullptr && r.measured()->sustained; });
  }

  [[nodiscard]] std::string render() const {
    std::string text;
    for (const bool compute : {true, false}) {
      std::vector<Row> rows;
      std::ranges::copy_if(rows_, std::back_inserter(rows),
                           [&](const Row& row) { return is_compute(row.any().metric.value()) == compute; });
      if (!rows.empty()) text += section(rows, compute, text.empty());
    }
    return text;
  }

 private:
  static std::string line(std::string_view label, std::string_view peak, std::string_view own,
                          std::string_view library) {
    return without_trailing_spaces(fmt::format("{:<17}{:>5}{}{}", label, peak, own, library)) + "\n";
  }

  [[nodiscard]] std::string cells(std::string_view burst, std::string_view sustained, std::string_view loss) const {
    return fmt::format("{:>7}{:>{}}  {:<12}", burst, sustained_ ? sustained : "", sustained_ ? 7 : 0, loss);
  }

  [[nodiscard]] std::string cells(const Result* result, const core::Scale& scale) const {
    if (result == nullptr) return cells("", "", "");
    const core::Measured* measured = result->measured();
    if (measured == nullptr) return cells("failed", "", "");
    const core::Unit unit = core::unit_of(result->metric);
    const auto number = [&](const core::Figure& figure) { return core::format_number(figure.value / scale.factor); };
    return cells(number(core::burst_figure(measured->burst, unit)),
                 measured->sustained ? number(core::sustained_figure(*measured->sustained, unit)) : "-",
                 padded_loss(*result));
  }

  // Padded here, since the codes of a colour have no width.
  [[nodiscard]] std::string padded_loss(const Result& result) const {
    const Cell cell = loss_cell(result, loss_text(result));
    return (cell.mark == Mark::none ? cell.text : paint(cell.text, verdict_on(result), style_)) +
           std::string(12 - std::min<std::size_t>(cell.text.size(), 12), ' ');
  }

  [[nodiscard]] std::string section(const std::vector<Row>& rows, bool compute, bool first) const {
    const bool cpu = run_.device.backend == core::Backend::cpu;
    const core::Scale scale =
        core::scale_for(compute ? core::Metric::fp32 : core::Metric::memory_read, cpu ? core::giga : core::tera);
    const bool with_library = std::ranges::any_of(rows, [](const Row& row) { return row.library != nullptr; });
    const char* library = !compute ? "  driver's copy" : cpu ? "  OpenBLAS" : "  NVIDIA's library";
    const std::string heads = cells("burst", "sust.", "main loss");
    // The first section names both halves, on the line that also sets the table off from the opening.
    std::string text;
    if (first)
      text = with_library ? line("", "", fmt::format("{:<{}}", "  truepeak's code", heads.size()), library) : "\n";
    text += line(scale.name, "peak", heads, !with_library ? "" : first ? heads : library);
    for (const Row& row : rows) {
      const Result& result = row.any();
      std::string beside = cells(row.library, scale);
      if (const auto* measured = result.measured();
          measured != nullptr && measured->details.contains("pageable_rate")) {
        beside = "  pageable memory: " + core::format_number(measured->details.at("pageable_rate") / scale.factor);
      }
      text += line(row.label, result.peak ? core::format_number(*result.peak / scale.factor) : "?",
                   cells(row.own, scale), beside);
    }
    return text;
  }

  const core::DeviceRun& run_;
  const Style& style_;
  std::vector<Row> rows_;
  bool sustained_ = false;
};

}  // namespace

std::string render_table(const core::DeviceRun& run, const Style& style) { return LimitsTable(run, style).render(); }

}  // namespace truepeak::report
