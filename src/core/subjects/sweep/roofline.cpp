#include <fmt/core.h>

#include <algorithm>

#include "core/catalog/peaks.hpp"
#include "core/subjects/sweep/swept.hpp"

namespace truepeak::core {

std::vector<Cliff> roofline_cliffs(const Swept& swept, Sweep& sweep) {
  const auto bandwidth = peak(swept.board, Metric::memory_read);
  if (const auto arithmetic = swept.results.front()->peak; bandwidth && arithmetic)
    sweep.rated_roof = SweptRoof{*bandwidth, *arithmetic};
  std::vector<Cliff> cliffs;
  for (const Fall fall : lasting_falls(swept.curve, least_cliff)) cliffs.push_back(swept.cliff_at(fall));

  SweptRoof roof;
  for (const CurvePoint& point : swept.curve) {
    roof.bandwidth = std::max(roof.bandwidth, point.speed / point.at);
    roof.arithmetic = std::max(roof.arithmetic, point.speed);
  }
  const bool reaches_both_sides = swept.curve.front().at < roof.ridge() / 2 && swept.curve.back().at > roof.ridge() * 2;
  if (!reaches_both_sides) return cliffs;
  sweep.measured_roof = roof;

  const std::size_t after = swept.point_at(roof.ridge());
  Cliff& knee = cliffs.emplace_back(Cliff{
      .kind = CliffKind::knee, .position = roof.ridge(), .before = swept.spot(after - 1), .after = swept.spot(after)});
  // A slope far below the peak bandwidth is not the memory's limit.
  if (bandwidth && accounts_for(roof.bandwidth, *bandwidth)) {
    name_cliff(knee, Mechanism::ridge, "the ridge of the roofline",
               fmt::format("work with fewer operations for each byte is memory-bound: it reads at up to {:.0f}% of the "
                           "peak memory bandwidth",
                           100 * roof.bandwidth / *bandwidth));
  }
  return cliffs;
}

}  // namespace truepeak::core
