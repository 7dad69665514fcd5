// The charts that set results against their limits, and against the CPU.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "core/base/typed.hpp"
#include "core/catalog/peaks.hpp"
#include "core/records/result.hpp"
#include "report/page/composing.hpp"
#include "report/summary/result_summary.hpp"
#include "report/summary/workload_summary.hpp"

namespace truepeak::report {
namespace {

// Only library multiplies and workloads say how many bytes they move.
std::optional<double> intensity_of(const core::Result& result) {
  if (result.measured() == nullptr || result.unit() != core::Unit::operations_per_second) return {};
  if (core::is_workload(result.id)) return result.roofline ? result.roofline->intensity : std::nullopt;
  const std::string shape = core::text_in(result.params, "shape");
  if (!core::in_group(result.id, "gemm") || shape.empty() || !result.metric) return {};
  const core::Work work{.shape = core::read_shape("a saved shape", shape)};
  return amount_of(work, *result.metric).value() / traffic_of(work, *result.metric).value();
}

// "fft" of "fft.2d", and "gemm.fp8" of "gemm.fp8.fast".
std::string family_of(const std::string& id) {
  return id.substr(0, id.find('.', core::in_group(id, "gemm") ? std::string_view("gemm.").size() : 0));
}

}  // namespace

Bars peak_bars(std::span<const core::Result* const> results) {
  const bool sustained =
      std::ranges::any_of(results, [](const auto* each) { return each->measured()->sustained.has_value(); });
  Bars bars{.axis = {"% of the peak"}, .series = {"burst"}, .reference = Marker{100, "peak"}};
  if (sustained) bars.series.emplace_back("sustained");
  for (const core::Result* result : results) {
    const double burst = core::burst_figure(result->measured()->burst, result->unit()).value;
    const double main = main_value(*result);
    const auto limit = limit_of(*result);
    if (!limit) continue;
    const core::Scale scale = result->scale(*limit);
    const std::string loss = loss_text(*result);
    BarRow row{
        .label = short_title(*result),
        .values = {100 * burst / *limit},
        .text = fmt::format("{} of {}", core::format_number(main / scale.factor), core::format_in(scale, *limit)),
        .tip = fmt::format("burst {} ({:.0f}%)", core::format_in(scale, burst), 100 * burst / *limit),
        .mark = mark_of_trouble(verdict_on(*result))};
    if (sustained)
      row.values.push_back(result->measured()->sustained ? std::optional(100 * main / *limit) : std::nullopt);
    if (result->measured()->sustained)
      row.tip += fmt::format(", sustained {} ({:.0f}%)", core::format_in(scale, main), 100 * main / *limit);
    if (!loss.empty()) row.tip += "; main loss: " + loss;
    bars.rows.push_back(std::move(row));
    if (result->roofline)
      bars.caption =
          "A workload's peak is the lower of two limits: the rated arithmetic, and what the memory bandwidth allows.";
  }
  return bars;
}

Bars speedup_bars(const core::DeviceRun& run) {
  Bars bars{.axis = {"times as fast as the CPU (logarithmic)", Spacing::logarithmic},
            .series = {"with the transfers", "data already on the GPU"},
            .reference = Marker{1, "the CPU"}};
  for (const core::Result& result : run.results) {
    if (!result.speedup) continue;
    const core::Speedup& speedup = *result.speedup;
    bars.rows.push_back({short_title(result),
                         {speedup.with_transfers, speedup.without_transfers},
                         times_text(speedup.without_transfers),
                         fmt::format("{}, and {} with the transfers, over {}", times_text(speedup.without_transfers),
                                     times_text(speedup.with_transfers), baseline_text(speedup))});
  }
  return bars;
}

Plot under_roofs(const Roofs& roofs, double bandwidth, double least, double most) {
  double left = least / 2;
  double right = most;
  for (const auto& [peak, formats] : roofs) {
    left = std::min(left, peak / bandwidth / 4);
    right = std::max(right, peak / bandwidth);
  }
  Plot plot{.x = {"operations for each byte of memory traffic (logarithmic)", Spacing::logarithmic},
            .y = {"TFLOPS or TOPS (logarithmic)", Spacing::logarithmic},
            .caption = fmt::format("The dashed lines are the rated peaks, and their slope is the peak memory bandwidth "
                                   "of {}. Traffic is the least that "
                                   "the work needs, so work that stays in the cache can lie above the slope.",
                                   core::format_quantity(bandwidth, core::Metric::memory_read))};
  right *= std::pow(right / left, 0.4);  // room for the roofs' names
  for (const auto& [peak, formats] : roofs) {
    Series roof{fmt::format("{} {}", fmt::join(formats, ", "), core::format_number(peak / core::tera)),
                Stroke::guide,
                {{peak / bandwidth, peak / core::tera}, {right, peak / core::tera}}};
    if (peak == roofs.rbegin()->first) roof.points.insert(roof.points.begin(), {left, left * bandwidth / core::tera});
    plot.series.push_back(std::move(roof));
  }
  return plot;
}

Plot roofline_plot(const core::DeviceRun& run) {
  const double bandwidth = core::peak(core::identify(run.device), core::Metric::memory_read).value_or(0);
  if (!run.device.gpu || bandwidth == 0) return {};
  std::map<std::string, std::vector<PlotPoint>> families;
  Roofs roofs;
  double least = HUGE_VAL;
  double most = 0;
  for (const core::Result& result : run.results) {
    const auto intensity = intensity_of(result);
    if (!intensity || !result.peak || !result.metric) continue;
    const double value = main_value(result);
    families[family_of(result.id)].push_back({*intensity, value / core::tera,
                                              fmt::format("{}: {}, at {} operations a byte", short_title(result),
                                                          result.text_of(value), core::format_number(*intensity))});
    roofs[*result.peak].insert(*result.metric == core::Metric::tensor_fp64
                                   ? id_of(*result.metric)
                                   : format_of(with_fp32_accumulation(*result.metric)));
    least = std::min(least, *intensity);
    most = std::max(most, *intensity);
  }
  if (roofs.empty()) return {};
  Plot plot = under_roofs(roofs, bandwidth, least, most);
  for (auto& [family, points] : families) plot.series.push_back({family, Stroke::dots, std::move(points)});
  return plot;
}

}  // namespace truepeak::report
