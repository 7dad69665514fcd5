#include "core/compare/movements.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "core/ledger/policy.hpp"

namespace truepeak::core::compare {
namespace {

// A step that moved less than this is not listed.
constexpr double least_movement = 0.01;
// Healthy results lose to the power cap too, so it is blamed for no more than this.
constexpr double most_blame_on_power = 0.04;
constexpr double small_loss = 0.05;

std::map<Cause, Factor> slots_of(const Score& score, Timed window) {
  std::map<Cause, Factor> slots;
  if (window != score.timed()) return slots;
  for (const Factor& step : score.steps) {
    const auto [slot, is_first] = slots.emplace(slot_of(step.cause), step);
    if (!is_first) slot->second.kept *= step.kept;
  }
  return slots;
}

std::vector<Movement> moved_steps(const Score& before, const Score& after, Timed window) {
  auto earlier = slots_of(before, window);
  auto later = slots_of(after, window);
  for (const auto& [slot, step] : earlier) later.try_emplace(slot, Factor{slot, 1, "this result has no such step"});
  std::vector<Movement> moved;
  for (const auto& [slot, step] : later) {
    Movement& movement = moved.emplace_back(Movement{step.cause, step.kept, step.evidence});
    if (!earlier.contains(slot)) continue;
    const Factor& was = earlier.at(slot);
    movement.ratio /= was.kept;
    movement.was = was.evidence;
    // Either way, the cause is what held the slower one back.
    if (movement.ratio > 1) movement.cause = was.cause;
  }
  return moved;
}

// A burst beside a sustained window has no ledger, but it has its clock.
std::vector<Movement> moved_clock(const Score& before, const Score& after, Timed window) {
  const auto earlier = before.level(window).clock_mhz;
  const auto later = after.level(window).clock_mhz;
  if (!earlier || !later || !after.topic->metric || !is_compute(*after.topic->metric) || after.roof != after.peak ||
      before.peak != after.peak) {
    return {};
  }
  const auto text = [](double mhz) { return fmt::format("ran at {:.0f} MHz (measured)", mhz); };
  return {{Cause::clock, *later / *earlier, text(*later), text(*earlier)}};
}

bool runs_on(const std::string& id, const std::string& software) {
  static const std::multimap<std::string, std::string> groups{
      {"cublaslt", "gemm"},   {"openblas", "gemm"},  {"openblas", "solver"}, {"cufft", "fft"},
      {"fftw", "fft"},        {"mkl", "fft"},        {"cusparse", "spmv"},   {"npp", "image"},
      {"cusolver", "solver"}, {"vulkan", "raytrace"}};
  const auto does_the_work = [&](const auto& group) { return in_group(id, group.second); };
  if (software == "nvcc") {
    const bool copied_by_the_driver = in_group(id, "pcie") || id == "p2p" || id == "memory.memcpy";
    return !copied_by_the_driver && std::ranges::none_of(groups, does_the_work);
  }
  const auto [first, last] = groups.equal_range(software);
  if (first == last) return software != "cuda_driver";  // which only repeats the driver's version
  return std::any_of(first, last, does_the_work);
}

std::string remainder_text(Sighting before, Sighting after, Timed window) {
  std::vector<std::string> changes;
  // The clock is no step of memory work, but SMs that are far slower cannot keep the memory busy.
  const double was = before.score->level(window).clock_mhz.value_or(0);
  const double now = after.score->level(window).clock_mhz.value_or(0);
  const auto metric = after.score->topic->metric;
  if (metric && is_memory(*metric) && was > 0 && now > 0 &&
      std::min(now / was, was / now) < policy::clock_starves_memory_below)
    changes.push_back(fmt::format("the clock was {:.0f} MHz, not {:.0f}", now, was));
  for (const auto& [name, version] : after.subject->software) {
    const auto earlier = before.subject->software.find(name);
    if (earlier != before.subject->software.end() && earlier->second != version &&
        runs_on(after.score->topic->id, name))
      changes.push_back(fmt::format("{} is {}, not {}", name, version, earlier->second));
  }
  if (before.score->topic->params != after.score->topic->params) changes.emplace_back("the problem is not the same");
  if (changes.empty()) return "no step of the ledger accounts for it";
  return fmt::format("no step accounts for it, but {}", fmt::join(changes, "; "));
}

}  // namespace

Cause slot_of(Cause cause) {
  using enum Cause;
  return cause == power_cap || cause == thermal || cause == hardware_slowdown || cause == clock_setting ? clock : cause;
}

std::optional<double> remainder_of(const Score& score) {
  if (!score.peak || score.steps.empty()) return std::nullopt;
  double explained = *score.peak;
  for (const Factor& step : score.steps) explained *= step.kept;
  return score.speed(score.timed()) / explained;
}

std::vector<Movement> movements(Sighting before, Sighting after, Timed window) {
  const Score& earlier = *before.score;
  const Score& later = *after.score;
  const bool both_explained = earlier.timed() == window && later.timed() == window && earlier.peak && later.peak;
  auto moved = both_explained ? moved_steps(earlier, later, window) : moved_clock(earlier, later, window);

  double ratio = later.speed(window) / earlier.speed(window);
  if (earlier.roof && later.roof) {
    ratio /= *later.roof / *earlier.roof;
    // The step from the peak down to the roof belongs to the prediction.
    for (Movement& movement : moved) {
      if (movement.cause == Cause::memory_bound && earlier.peak && later.peak)
        movement.ratio /= (*later.roof / *later.peak) / (*earlier.roof / *earlier.peak);
    }
  }
  double remainder = ratio;
  for (const Movement& movement : moved) remainder /= movement.ratio;
  moved.push_back({Cause::unexplained, remainder, remainder_text(before, after, window)});

  const double direction = ratio < 1 ? -1 : 1;
  std::ranges::stable_sort(moved, std::greater{}, [&](const Movement& each) { return direction * each.ratio; });
  const double least = std::max(least_movement, std::abs(std::log(ratio)) / 4);
  moved.erase(std::remove_if(moved.begin() + 1, moved.end(),
                             [&](const Movement& each) { return std::abs(std::log(each.ratio)) < least; }),
              moved.end());
  return moved;
}

Movement likeliest_loss(const Score& score) {
  // Healthy results have these steps too, so they come last.
  const auto weight = [](const Factor& step) {
    if (step.cause == Cause::practical_ceiling || step.cause == Cause::memory_bound) return 0.0;
    return step.cause == Cause::power_cap ? std::min(most_blame_on_power, 1 - step.kept) : 1 - step.kept;
  };
  const double remainder = remainder_of(score).value_or(1);
  const auto worst = std::ranges::max_element(score.steps, {}, weight);
  // A sign of trouble that has no size, such as a flag, is in no step.
  if (score.guess && score.verdict != Verdict::impossible && 1 - remainder < small_loss &&
      (worst == score.steps.end() || weight(*worst) < small_loss))
    return {*score.guess, remainder, score.reason};
  if (worst == score.steps.end() || score.verdict == Verdict::impossible ||
      (score.verdict != Verdict::limited && score.verdict != Verdict::healthy && 1 - remainder > weight(*worst))) {
    return {Cause::unexplained, remainder,
            fmt::format("it reaches {:.0f}% of the rate that the ledger's steps predict", 100 * remainder)};
  }
  return {worst->cause, worst->kept, worst->evidence};
}

}  // namespace truepeak::core::compare
