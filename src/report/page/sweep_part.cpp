#include <fmt/format.h>

#include <algorithm>

#include "core/base/text.hpp"
#include "report/page/composing.hpp"
#include "report/summary/run_summary.hpp"
#include "report/summary/sweep_summary.hpp"

namespace truepeak::report {
namespace {

constexpr std::size_t most_named_markers = 8;
constexpr std::size_t points_in_a_post = 12;

// The rated roofline, or else the peak. A curve through the caches leaves the memory's peak behind.
Series sweep_guide(const core::Swept& swept, const SweepSummary& summary) {
  const double factor = summary.scale().factor;
  const double left = summary.spots().front().at;
  const double right = summary.spots().back().at;
  if (const auto& roof = swept.sweep.rated_roof) {
    Series guide{"rated roof", Stroke::guide};
    for (const double at : {left, std::clamp(roof->ridge(), left, right), right})
      guide.points.push_back({at, std::min(roof->arithmetic, at * roof->bandwidth) / factor});
    return guide;
  }
  const core::Result& last = *swept.results.back();
  // A peak far above the curve would flatten it.
  if (!last.peak || *last.peak > 2 * summary.best().value) return {};
  return {
      fmt::format("{} {}", is_memory(last.metric.value()) ? "peak of the memory" : "peak", summary.figure(*last.peak)),
      Stroke::guide,
      {{left, *last.peak / factor}, {right, *last.peak / factor}}};
}

Series teeth_of(std::size_t index, const core::Swept& swept, const SweepSummary& summary) {
  const core::Cliff& cliff = swept.sweep.cliffs[index];
  Series teeth{fmt::format("falls of {}", cliff_letter(index)), Stroke::dots};
  for (const double tooth : cliff.teeth) {
    const core::Spot spot = swept.spot(swept.point_at(tooth));
    teeth.points.push_back({spot.at, spot.value / summary.scale().factor,
                            fmt::format("{}: {}; {}", swept.text(spot.at), summary.figure(spot.value), cliff.title)});
  }
  return teeth;
}

std::string turns_sentence(const core::Swept& swept) {
  const auto& cliffs = swept.sweep.cliffs;
  if (cliffs.empty()) return std::string(no_cliffs);
  std::vector<std::string> causes;
  for (const core::Cliff& cliff : cliffs) {
    if (cliff.mechanism != core::Mechanism::unknown) causes.push_back(cliff.title);
  }
  core::remove_repeats(causes);
  return fmt::format("The curve has {} turn{}{}{}.", cliffs.size(), cliffs.size() == 1 ? "" : "s",
                     causes.empty() ? "" : ": ", fmt::join(causes, "; "));
}

Plot curve_plot(const core::Swept& swept, const SweepSummary& summary) {
  const bool roofline = swept.subject == core::Subject::roofline;
  Plot plot{.x = {axis_title(swept), Spacing::fitted},
            .y = {std::string(summary.scale().name)},
            .series = {{}, sweep_guide(swept, summary)}};
  if (counts_bytes(swept.subject)) {
    plot.x.spacing = Spacing::bytes;
  } else if (summary.is_spread_by_ratio()) {
    plot.x.spacing = Spacing::logarithmic;
  }
  if (plot.x.spacing != Spacing::fitted) plot.x.title += " (logarithmic)";
  if (roofline) plot.y = {plot.y.title + " (logarithmic)", Spacing::logarithmic};
  for (const core::Spot& spot : summary.spots()) {
    plot.series.front().points.push_back({spot.at, spot.value / summary.scale().factor});
    plot.readouts.push_back({spot.at, fmt::format("{}: {}", swept.text(spot.at), summary.figure(spot.value))});
  }
  const auto& cliffs = swept.sweep.cliffs;
  for (std::size_t index = 0; index < cliffs.size(); ++index) {
    plot.markers.push_back(
        {cliffs[index].position,
         cliff_letter(index) + (cliffs.size() <= most_named_markers ? ": " + cliffs[index].title : "")});
    if (!cliffs[index].teeth.empty() && cliffs[index].teeth.size() <= most_teeth_marked)
      plot.series.push_back(teeth_of(index, swept, summary));
  }
  return plot;
}

Block cliffs_block(const core::Swept& swept, const SweepSummary& summary) {
  List list;
  for (const core::Cliff& cliff : swept.sweep.cliffs) {
    list.items.push_back(fmt::format("{}: {} {}", cliff_letter(list.items.size()), summary.finding(cliff),
                                     summary.details(cliff, false)));
  }
  return list;
}

Table roofs_table(const core::Swept& swept, const SweepSummary& summary) {
  Table table{{{"Roof"}, {"Memory", true}, {"Arithmetic", true}, {"Ridge, operations a byte", true}}};
  for (const auto& [name, roof] :
       {std::pair{"measured", swept.sweep.measured_roof}, {"rated", swept.sweep.rated_roof}}) {
    if (!roof) continue;
    table.rows.push_back({name, core::format_quantity(roof->bandwidth, core::Metric::memory_read),
                          summary.figure(roof->arithmetic), core::format_number(roof->ridge())});
  }
  return table;
}

// Evenly spread, from the first to the last.
Section some_points(const core::Swept& swept, const SweepSummary& summary) {
  const auto& spots = summary.spots();
  const std::size_t count = std::min(spots.size(), points_in_a_post);
  Table table{{{axis_title(swept)}, {std::string(summary.scale().name), true}, {"counted MHz", true}}};
  for (std::size_t row = 0; row < count; ++row) {
    const std::size_t point = row == 0 ? 0 : row * (spots.size() - 1) / (count - 1);
    const auto clock = swept.curve[point].clock_mhz;
    table.rows.push_back({swept.text(spots[point].at), core::format_number(spots[point].value / summary.scale().factor),
                          clock ? fmt::format("{:.0f}", *clock) : ""});
  }
  return {count == spots.size() ? "The points" : fmt::format("{} of the {} points", count, spots.size()), {table}};
}

}  // namespace

DevicePart sweep_part(const core::DeviceRun& run, const core::Sweep& sweep) {
  const core::Swept swept(run, sweep);
  DevicePart part{fmt::format("{}: {}", sweep_subject(run, swept), sweep_tally(run, swept))};
  if (!swept.curve.empty()) {
    const SweepSummary summary(swept);
    part.headline += " " + turns_sentence(swept);
    for (const auto& [label, spot] :
         {std::pair{"First", summary.spots().front()}, {"Best", summary.best()}, {"Last", summary.spots().back()}})
      part.highlights.push_back(highlight_of(label, spot.value, summary.scale(), "at " + swept.text(spot.at)));
    part.sections.push_back({sweep_subject(run, swept),
                             {curve_plot(swept, summary), cliffs_block(swept, summary), roofs_table(swept, summary),
                              Paragraph{summary.extremes()}}});
    part.sections.push_back(some_points(swept, summary));
  }
  List remarks{sweep_remarks(run, swept)};
  std::ranges::move(warnings_and_notes(run), std::back_inserter(remarks.items));
  part.sections.push_back({"Remarks", {remarks}});
  return part;
}

}  // namespace truepeak::report
