#include <fmt/format.h>

#include <algorithm>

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
  return {fmt::format("{} {}", summary.peak_name(), summary.figure(*last.peak)),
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

}  // namespace

DevicePart sweep_part(const core::DeviceRun& run, const core::Sweep& sweep) {
  const core::Swept swept(run, sweep);
  DevicePart part{fmt::format("{}: {}", sweep_subject(run, swept), sweep_tally(run, swept))};
  if (!swept.curve.empty()) {
    const SweepSummary summary(swept);
    part.headline += " " + sweep_answer(swept);
    for (const auto& [label, spot] :
         {std::pair{"First", summary.spots().front()}, {"Best", summary.best()}, {"Last", summary.spots().back()}})
      part.highlights.push_back(highlight_of(label, spot.value, summary.scale(), "at " + swept.text(spot.at)));
    part.sections.push_back(
        {sweep_subject(run, swept),
         {curve_plot(swept, summary), cliffs_block(swept, summary), summary.roofs(), Paragraph{summary.extremes()}}});
    const std::size_t count = std::min(swept.curve.size(), points_in_a_post);
    part.sections.push_back({fmt::format("{} of the {} points", count, swept.curve.size()), {summary.points(count)}});
  }
  List remarks{sweep_remarks(run, swept)};
  std::ranges::move(warnings_and_notes(run), std::back_inserter(remarks.items));
  part.sections.push_back({"Remarks", {remarks}});
  return part;
}

}  // namespace truepeak::report
