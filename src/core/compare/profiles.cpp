#include "core/compare/profiles.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/base/errors.hpp"
#include "core/base/text.hpp"
#include "core/compare/findings.hpp"
#include "core/compare/noise.hpp"

namespace truepeak::core::compare {
namespace {

// A device's rank, and its place among those of that rank.
using Seat = std::pair<std::optional<int>, std::size_t>;

std::map<Seat, const ProfiledDevice*> seats_in(const Profile& profile, bool by_rank) {
  std::map<Seat, const ProfiledDevice*> seats;
  std::map<std::optional<int>, std::size_t> taken;
  for (const ProfiledDevice& device : profile.devices) {
    const std::optional<int> rank = by_rank ? device.rank : std::nullopt;
    seats[{rank, taken[rank]++}] = &device;
  }
  return seats;
}

Origin origin_in(const NamedProfile& named, const ProfiledDevice& device) {
  return {.file = named.file, .name = device.name, .board = device.board, .ordinal = device.index, .rank = device.rank};
}

StepSide side_of(const NamedProfile& named, const ProfiledDevice& device) {
  if (!(device.step.unprofiled_seconds > 0))
    throw BadInput(fmt::format("a step of '{}' takes no time, so it cannot be compared", named.file));
  // Rare long steps slow a program too.
  const double uneven = std::max(0.0, device.step.mean_seconds.value_or(0) - device.step.seconds);
  return {origin_in(named, device), device.step.unprofiled_seconds + uneven, device.step.ledger.verdict};
}

std::vector<CauseChange> changed_causes(const Ledger& before, const Ledger& after) {
  std::map<std::optional<Cause>, CauseChange> by_cause;
  for (const auto& [ledger, side] : {std::pair{&before, &CauseChange::before}, {&after, &CauseChange::after}}) {
    if (!ledger->steps.empty()) by_cause[std::nullopt].*side = ledger->steps.front().from;
    for (const auto& [cause, seconds] : added_by_cause(*ledger)) by_cause[cause].*side = seconds;
  }
  by_cause.erase(Cause::profiler);
  std::vector<CauseChange> changes;
  for (const auto& [cause, each] : by_cause) changes.push_back({cause, each.before, each.after});
  std::ranges::stable_sort(changes, std::greater{}, [](const CauseChange& each) { return std::abs(each.added()); });
  return changes;
}

StepChange change_between(StepSide first, StepSide second, const ProfiledStep& before, const ProfiledStep& after) {
  const double ratio = first.seconds / second.seconds;
  const double noise = noise_of_step(before);
  const bool within_noise = std::min(ratio, 1 / ratio) >= 1 - noise;
  return {.before = std::move(first),
          .after = std::move(second),
          .ratio = ratio,
          .noise = noise,
          .change = within_noise ? Change::unchanged
                    : ratio > 1  ? Change::faster
                                 : Change::slower,
          .causes = changed_causes(before.ledger, after.ledger),
          .operations = changed_operations(before, after)};
}

void add_caveats(const ProfiledDevice& before, const ProfiledDevice& after, std::vector<std::string>& notes) {
  if (before.board.value_or(before.name) != after.board.value_or(after.name))
    notes.push_back(fmt::format("The GPU was {}, and is now {}.", before.name, after.name));
  if (before.rank && after.rank && before.rank != after.rank)
    notes.push_back(fmt::format("This compares rank {} with rank {}.", *before.rank, *after.rank));
  if (before.step.source == StepSource::whole || after.step.source == StepSource::whole)
    notes.emplace_back("A whole trace is taken as one step, so the times compare only if both cover the same work.");
  if (before.step.flops.has_value() != after.step.flops.has_value()) {
    notes.emplace_back(
        "Only one of the traces has the shapes of its multiplies, so the same time may be put down to other causes.");
  }
}

Finding regression_in(const StepChange& step) {
  Finding finding{.kind = Fault::regressed,
                  .origin = step.after.origin,
                  .evidence = "the step takes longer",
                  .result = Heading{.id = "step", .unit = Unit::seconds},
                  .value = step.after.seconds,
                  .reference = step.before.seconds,
                  .against = Against::baseline,
                  .ratio = step.ratio,
                  .ids = {"step"}};
  const auto grown = std::ranges::max_element(step.causes, {}, &CauseChange::added);
  if (grown == step.causes.end() || grown->added() <= 0) return finding;
  finding.cause = grown->cause;
  finding.evidence = fmt::format("{} takes {} longer", grown->cause ? id_of(*grown->cause) : "the work at the peak",
                                 format_seconds(grown->added()));
  return finding;
}

void add_own_verdict(const Origin& origin, const Ledger& ledger, Findings& findings) {
  if (const auto kind = from_id<Fault>(id_of(ledger.verdict)))
    findings.add(
        {.kind = *kind, .origin = origin, .evidence = ledger.key_advice.empty() ? "" : ledger.key_advice.front()});
}

}  // namespace

Comparison compare_profiles(const NamedProfile& before, const NamedProfile& after, std::optional<double> tolerance) {
  // With one device on each side there is no doubt which two are meant.
  const bool by_rank = before.profile.devices.size() > 1 || after.profile.devices.size() > 1;
  auto earlier = seats_in(before.profile, by_rank);
  ProfileChanges changes{before.file, after.file};
  Findings findings;
  for (const auto& [seat, device] : seats_in(after.profile, by_rank)) {
    const Origin origin = origin_in(after, *device);
    add_own_verdict(origin, device->step.ledger, findings);
    const auto counterpart = earlier.extract(seat);
    if (!counterpart) {
      changes.only_after.push_back(origin);
      // A gate that compared nothing must not pass.
      if (tolerance) findings.add({Fault::unmatched, origin, std::nullopt, "the baseline has no such rank or GPU"});
      continue;
    }
    const ProfiledDevice& was = *counterpart.mapped();
    const StepChange& step = changes.steps.emplace_back(
        change_between(side_of(before, was), side_of(after, *device), was.step, device->step));
    add_caveats(was, *device, changes.notes);
    if (tolerance && step.change == Change::slower && step.ratio < 1 - *tolerance) findings.add(regression_in(step));
  }
  for (const auto& [seat, device] : earlier) {
    const Origin& origin = changes.only_before.emplace_back(origin_in(before, *device));
    if (tolerance) findings.add({Fault::missing_gpu, origin, std::nullopt, "only the baseline has this rank or GPU"});
  }
  remove_repeats(changes.notes);

  Comparison comparison{
      .runs = 2, .devices = after.profile.devices.size(), .tolerance = tolerance, .profiles = std::move(changes)};
  std::move(findings).conclude(comparison);
  // Every other verdict has made a finding.
  if (comparison.findings.empty()) comparison.verdict = Verdict::healthy;
  return comparison;
}

}  // namespace truepeak::core::compare
