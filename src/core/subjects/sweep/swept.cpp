#include "core/subjects/sweep/swept.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/evidence/statistics.hpp"

namespace truepeak::core {
namespace {

constexpr double half = 0.5;
// A curve has a knee only if it starts below this share of the rate there.
constexpr double knee_starts_below = 0.6;

// One disturbed sample leaves the median where it was, so it must not count as noise.
double scatter_of(const Window& window) {
  std::vector<double> distances;
  const double middle = rate_of(median_sample(window.samples));
  for (const Sample& sample : window.samples) distances.push_back(std::abs(std::log(rate_of(sample) / middle)));
  return median(distances);
}

std::optional<Cause> cause_of(Mechanism mechanism) {
  switch (mechanism) {
    case Mechanism::leaves_cache: return Cause::cache_resident;
    case Mechanism::fixed_cost: return Cause::launch_overhead;
    case Mechanism::outgrows_chip:
    case Mechanism::another_pass:
    case Mechanism::ridge: return Cause::memory_bound;
    case Mechanism::new_wave:
    case Mechanism::overhang:
    case Mechanism::partial_warp: return Cause::quantization;
    case Mechanism::narrow_rows:
    case Mechanism::split_lines:
    case Mechanism::partial_sectors: return Cause::alignment;
    case Mechanism::other_kernel: return Cause::slow_kernel;
    case Mechanism::few_threads: return Cause::empty_sms;
    case Mechanism::shared_device: return Cause::shared_device;
    case Mechanism::unknown: break;
  }
  return std::nullopt;
}

}  // namespace

Swept::Swept(const DeviceRun& run, const Sweep& its_sweep)
    : device(run.device),
      sweep(its_sweep),
      id(run.results.front().id),
      subject(subject_of(id, sweep.axis).value()),
      board(identify(device)) {
  for (std::size_t index = 0; index < run.results.size(); ++index) {
    const Measured* measured = run.results[index].measured();
    if (measured == nullptr) continue;
    const Sample middle = median_sample(measured->burst.samples);
    curve.push_back({sweep.values.at(index), rate_of(middle), middle.clock_mhz, scatter_of(measured->burst)});
    results.push_back(&run.results[index]);
  }
}

std::size_t Swept::point_at(double at) const {
  const auto found = std::ranges::lower_bound(curve, at, {}, &CurvePoint::at);
  return std::min(static_cast<std::size_t>(found - curve.begin()), curve.size() - 1);
}

Spot Swept::spot(std::size_t point) const {
  return {curve[point].at, burst_figure(results[point]->measured()->burst, results[point]->unit()).value};
}

Cliff Swept::cliff_at(Fall fall) const {
  Cliff cliff{.kind = results.front()->unit() == Unit::seconds ? CliffKind::rise : CliffKind::fall,
              .position = curve[fall.after].at,
              .before = spot(fall.before),
              .after = spot(fall.after)};
  const double halfway = std::sqrt(curve[fall.before].speed * curve[fall.after].speed);
  for (std::size_t i = fall.after; i > fall.before && curve[i].speed <= halfway; --i) cliff.position = curve[i].at;

  const auto share = [&](std::size_t point) { return results[point]->measured()->burst.time_share.value_or(1); };
  if (accounts_for(std::log(share(fall.before) / share(fall.after)), loss(fall)) && loss(fall) > 0) {
    name_cliff(
        cliff, Mechanism::shared_device, "another process",
        fmt::format("truepeak had the device for {:.0f}% of the time before this point, and for {:.0f}% after it",
                    100 * share(fall.before), 100 * share(fall.after)));
  }
  return cliff;
}

std::optional<Cliff> Swept::knee_at(double share) const {
  const std::vector<CurvePoint> smooth = without_strays(curve);
  const double speed = share * std::ranges::max(smooth, {}, &CurvePoint::speed).speed;
  const auto reached = std::ranges::find_if(smooth, [&](const CurvePoint& point) { return point.speed >= speed; });
  const auto after = static_cast<std::size_t>(reached - smooth.begin());
  if (after < 2 || smooth.front().speed > knee_starts_below * speed) return std::nullopt;
  return Cliff{.kind = CliffKind::knee,
               .position = crossing_of(smooth[after - 1], smooth[after], speed),
               .before = spot(after - 1),
               .after = spot(after)};
}

void name_cliff(Cliff& cliff, Mechanism mechanism, std::string title, std::string evidence) {
  if (cliff.mechanism != Mechanism::unknown) return;
  cliff.mechanism = mechanism;
  cliff.cause = cause_of(mechanism);
  cliff.title = std::move(title);
  cliff.evidence = std::move(evidence);
}

std::optional<Cliff> half_rate_knee(const Swept& swept) {
  auto knee = swept.knee_at(half);
  if (!knee || !swept.device.gpu || swept.subject == Subject::latency) return std::nullopt;
  knee->evidence = "the rate reaches half of its best here";
  const auto work = call_work(swept.id, swept.subject, knee->before.at);
  const auto floor = swept.sweep.floor_seconds;
  if (!work || !floor) return knee;
  // Alone, a fixed cost would be half of the time here.
  const double seconds = *work / knee->before.value;
  if (!accounts_for(*floor / seconds, half)) return knee;
  const bool transfer = swept.subject == Subject::transfer;
  name_cliff(*knee, Mechanism::fixed_cost, transfer ? "the fixed cost of a transfer" : "launch cost",
             fmt::format("{}. A {} with almost no work takes {}, and one at {} takes {}", knee->evidence,
                         transfer ? "transfer" : "call", format_seconds(*floor), swept.text(knee->before.at),
                         format_seconds(seconds)));
  return knee;
}

}  // namespace truepeak::core
