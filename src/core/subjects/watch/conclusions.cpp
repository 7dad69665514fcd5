#include "core/subjects/watch/conclusions.hpp"

#include <algorithm>

#include "core/ledger/policy.hpp"
#include "core/subjects/watch/diagnosis.hpp"
#include "core/subjects/watch/multiply_costs.hpp"
#include "core/subjects/watch/straggler.hpp"

namespace truepeak::core {
namespace {

// The log does not say on which GPU a multiply ran, so all are priced on the first that worked.
std::optional<Misalignment> price_multiplies(std::vector<MultiplyCost>& costs, std::span<const WatchedGpu> gpus) {
  const WatchedGpu* first = &gpus.front();
  std::optional<double> clock_mhz;
  double kernel_seconds = 0;

  for (const WatchedGpu& gpu : gpus) {
    const Interval work = merged(working_part(gpu.timeline));
    if (work.seconds == 0) continue;
    if (kernel_seconds == 0) {
      first = &gpu;
      clock_mhz = work.clock();
    }

    const Interval whole = merged(gpu.timeline);
    kernel_seconds += whole.running() * whole.seconds;
  }
  price(costs, identify(first->device), clock_mhz, kernel_seconds);
  double lost = 0;
  double misaligned = 0;
  double all = 0;
  for (const MultiplyCost& cost : costs) {
    all += cost.seconds;
    if (cost.cause != Cause::alignment) continue;
    lost += cost.lost_seconds;
    misaligned += cost.seconds;
  }
  if (kernel_seconds == 0 || lost < policy::advise_above * kernel_seconds) return std::nullopt;
  return Misalignment{lost / kernel_seconds, misaligned / kernel_seconds, all / kernel_seconds,
                      *std::ranges::find(costs, Cause::alignment, &MultiplyCost::cause)};
}

}  // namespace

void explain_watch(WatchRun& run) {
  const bool has_log = run.command && run.command->multiplies && !run.devices.empty();
  const auto misalignment = has_log ? price_multiplies(*run.command->multiplies, run.devices) : std::nullopt;
  for (WatchedGpu& gpu : run.devices) {
    if (!gpu.error) gpu.diagnosis = diagnose(gpu, gpu.device, misalignment);
  }
  run.straggler = find_straggler(run);
}

}  // namespace truepeak::core
