#include <fmt/format.h>

#include <algorithm>

#include "report/page/composing.hpp"
#include "report/summary/run_summary.hpp"
#include "report/summary/sweep_summary.hpp"

namespace truepeak::report {
namespace {

constexpr std::size_t points_in_a_post = 12;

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
         {summary.plot(), cliffs_block(swept, summary), summary.roofs(), Paragraph{summary.extremes()}}});
    const std::size_t count = std::min(swept.curve.size(), points_in_a_post);
    part.sections.push_back({fmt::format("{} of the {} points", count, swept.curve.size()), {summary.points(count)}});
  }
  List remarks{sweep_remarks(run, swept)};
  std::ranges::move(warnings_and_notes(run), std::back_inserter(remarks.items));
  part.sections.push_back({"Remarks", {remarks}});
  return part;
}

}  // namespace truepeak::report
