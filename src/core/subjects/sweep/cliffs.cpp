#include <algorithm>

#include "core/base/errors.hpp"
#include "core/catalog/peaks.hpp"
#include "core/subjects/sweep/swept.hpp"

namespace truepeak::core {
namespace {

constexpr std::size_t fewest_teeth = 3;

std::vector<Cliff> cliffs_in(const Swept& swept, Sweep& sweep) {
  switch (swept.subject) {
    case Subject::multiply: return multiply_cliffs(swept);
    case Subject::transform: return transform_cliffs(swept);
    case Subject::blocks: return block_cliffs(swept);
    case Subject::roofline: return roofline_cliffs(swept, sweep);
    default: return memory_cliffs(swept);
  }
}

// Many falls with one cause become one sawtooth, which the deepest stands for.
std::vector<Cliff> with_teeth_gathered(const std::vector<Cliff>& cliffs) {
  std::vector<Cliff> gathered;
  for (const Cliff& cliff : cliffs) {
    std::vector<Cliff> alike = cliffs;
    std::erase_if(alike,
                  [&](const Cliff& other) { return other.kind != CliffKind::fall || other.title != cliff.title; });
    if (cliff.kind != CliffKind::fall || alike.size() < fewest_teeth) {
      gathered.push_back(cliff);
    } else if (alike.front().position == cliff.position) {
      const auto kept = [](const Cliff& each) { return each.after.value / each.before.value; };
      Cliff& sawtooth = gathered.emplace_back(std::ranges::min(alike, {}, kept));
      sawtooth.kind = CliffKind::sawtooth;
      std::ranges::transform(alike, std::back_inserter(sawtooth.teeth), &Cliff::position);
    }
  }
  return gathered;
}

void require_fit(const DeviceRun& run, const Sweep& sweep) {
  const auto fits = [&](const Result& result) {
    const auto subject = subject_of(result.id, sweep.axis);
    return subject && result.id == run.results.front().id && (result.metric || subject == Subject::latency);
  };
  const bool ascends = std::ranges::adjacent_find(sweep.values, std::greater_equal<>{}) == sweep.values.end() &&
                       (sweep.values.empty() || sweep.values.front() > 0);
  if (!ascends || sweep.values.size() != run.results.size() || !std::ranges::all_of(run.results, fits) ||
      !(run.device.gpu || run.device.cpu))
    throw BadInput("the sweep's axis does not fit its results");
}

}  // namespace

void explain_sweep(DeviceRun& run, Sweep& sweep) {
  require_fit(run, sweep);
  if (run.results.empty()) return;
  const Swept swept(run, sweep);
  for (Result& result : run.results) result.peak = result.metric ? peak(swept.board, *result.metric) : std::nullopt;
  if (swept.curve.empty()) return;
  sweep.cliffs = with_teeth_gathered(cliffs_in(swept, sweep));
  std::ranges::stable_sort(sweep.cliffs, {}, &Cliff::position);
}

}  // namespace truepeak::core
