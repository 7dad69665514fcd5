#include <fmt/core.h>

#include <algorithm>

#include "core/catalog/peaks.hpp"
#include "core/subjects/sweep/swept.hpp"

namespace truepeak::core {

std::optional<Roof> measured_roof(const Swept& swept) {
  Roof roof;
  for (const CurvePoint& point : swept.curve) {
    roof.bandwidth = std::max(roof.bandwidth, point.speed / point.at);
    roof.arithmetic = std::max(roof.arithmetic, point.speed);
  }
  const bool both_sides = swept.curve.front().at < roof.ridge() / 2 && swept.curve.back().at > roof.ridge() * 2;
  return both_sides ? std::optional(roof) : std::nullopt;
}

std::optional<Roof> rated_roof(const Swept& swept) {
  const auto pins = peak(swept.board, Metric::memory_read);
  const auto arithmetic = swept.results.front()->peak;
  return pins && arithmetic ? std::optional(Roof{*pins, *arithmetic}) : std::nullopt;
}

std::vector<Cliff> roofline_cliffs(const Swept& swept) {
  std::vector<Cliff> cliffs;
  for (const Fall fall : lasting_falls(swept.curve, 0.1)) cliffs.push_back(swept.cliff_at(fall));
  const auto roof = measured_roof(swept);
  if (!roof) return cliffs;
  const std::size_t after = swept.point_at(roof->ridge());
  Cliff& knee = cliffs.emplace_back(Cliff{
      .kind = CliffKind::knee, .position = roof->ridge(), .before = swept.spot(after - 1), .after = swept.spot(after)});
  // A slope far below the pins' is not the memory's limit.
  if (const auto pins = peak(swept.board, Metric::memory_read); pins && accounts_for(roof->bandwidth, *pins)) {
    name_cliff(knee, Mechanism::ridge, "the ridge",
               fmt::format("work with fewer operations a byte is memory-bound: it reads at up to {:.0f}% of the rate "
                           "of the pins",
                           100 * roof->bandwidth / *pins));
  }
  return cliffs;
}

}  // namespace truepeak::core
