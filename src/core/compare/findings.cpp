#include "core/compare/findings.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/rules/faults.hpp"
#include "core/subjects/device/device_verdict.hpp"

namespace truepeak::core::compare {
namespace {

std::optional<Fault> fault_of(std::optional<Verdict> verdict) {
  return verdict ? from_id<Fault>(id_of(*verdict)) : std::nullopt;
}

bool has_a_stand_in(const Subject& subject, const Score& score) {
  const auto stand_in = stand_in_for(subject.device, score.topic->metric, score.verdict);
  return stand_in && std::ranges::any_of(subject.scores, [&](const Score& other) {
           return other.verdict && other.topic->metric == stand_in;
         });
}

// What a device's error counters hold against its memory or its link, however fast it was.
void add_errors(const Subject& subject, Cause cause, std::span<const Concern> concerns, Findings& findings) {
  std::vector<std::string> sentences;
  Fault kind = Fault::unknown;
  for (const Concern& concern : concerns) {
    if (concern.at_least != Verdict::healthy) sentences.push_back(concern.advice);
    if (concern.at_least == Verdict::suspect) kind = Fault::suspect;
  }
  if (!sentences.empty()) findings.add({kind, subject.origin, cause, fmt::to_string(fmt::join(sentences, " "))});
}

}  // namespace

std::string_view counted_as(Fault kind) {
  switch (kind) {
    case Fault::impossible:
    case Fault::unknown:
    case Fault::limited: return id_of(kind);
    case Fault::slow_fleet:
    case Fault::split_fleet:
    case Fault::suspect:
    case Fault::slow_path:
    case Fault::outlier: return "suspect";
    default: return "failed";
  }
}

void Findings::add(Finding finding) {
  note(counted_as(finding.kind));
  all_.push_back(std::move(finding));
}

void Findings::merge(const Subject& subject, Finding finding) {
  note(counted_as(finding.kind));
  const std::string id = finding.result.value().id;
  const auto slot = finding.cause ? std::optional(slot_of(*finding.cause)) : std::nullopt;
  const auto [place, is_new] = place_of_cause_.try_emplace({&subject, slot}, all_.size());
  if (is_new) all_.push_back(finding);
  Finding& merged = all_[place->second];
  if (std::ranges::count(merged.ids, id) == 0) merged.ids.push_back(id);
  const Fault gravest = std::min(merged.kind, finding.kind);
  // Where heat or a setting holds the clock, heavy work may still be put down to the power cap, and light work to
  // nothing.
  const auto badness = [](const Finding& each) {
    return std::tuple{each.cause == Cause::clock || each.cause == Cause::power_cap, each.ratio.value_or(1), each.kind};
  };
  if (badness(finding) < badness(merged)) {
    finding.ids = std::move(merged.ids);
    merged = std::move(finding);
  }
  merged.kind = gravest;
  merged.origin = subject.origin;
}

void Findings::add_slow(Against against, const Subject& subject, const Heading& result, double value, double reference,
                        const Movement& cause) {
  // Another process slows even those results during which no probe met it.
  const Movement why = subject.shared && cause.cause != Cause::shared_device
                           ? Movement{Cause::shared_device, cause.ratio, "other work shared this device during the run"}
                           : cause;
  cause_of_result_.try_emplace({&subject, result.id, result.params}, why.cause);
  merge(subject, {.kind = against == Against::baseline ? Fault::regressed
                          : subject.shared             ? Fault::limited
                                                       : Fault::outlier,
                  .cause = why.cause,
                  .evidence = why.evidence,
                  .result = result,
                  .value = value,
                  .reference = reference,
                  .against = against,
                  .ratio = result.unit == Unit::seconds ? reference / value : value / reference});
}

void Findings::add_own(const Subject& subject) {
  if (subject.error) add({Fault::failed, subject.origin, std::nullopt, "it cannot be used: " + *subject.error});
  if (const auto& health = subject.health) {
    add_errors(subject, Cause::ecc, memory_error_concerns(*health), *this);
    add_errors(subject, Cause::link, link_error_concerns(*health, subject.seconds), *this);
  }
  for (const Score& score : subject.scores) {
    any_healthy_ |= score.verdict == Verdict::healthy;
    const auto fault = score.outcome == Outcome::failed ? Fault::failed : fault_of(score.verdict);
    if (fault && fault != Fault::unknown) add_verdict(subject, score, *fault);
  }
  // A doubt is news only of a device that is not named already.
  const auto named = place_of_cause_.lower_bound({&subject, std::nullopt});
  const bool is_named = named != place_of_cause_.end() && named->first.first == &subject;
  for (const Score& score : subject.scores) {
    if (score.verdict != Verdict::unknown || has_a_stand_in(subject, score)) continue;
    note("unknown");
    if (score.peak && !is_named) add_verdict(subject, score, Fault::unknown);
  }
}

void Findings::add_verdict(const Subject& subject, const Score& score, Fault kind) {
  Finding finding{.kind = kind, .evidence = score.reason, .result = heading_of(*score.topic, score.timed())};
  if (score.measured()) {
    const Movement loss = likeliest_loss(score);
    const auto compared = cause_of_result_.find({&subject, score.topic->id, score.topic->chosen});
    finding.cause = compared != cause_of_result_.end() ? compared->second : loss.cause;
    finding.evidence = loss.evidence;
    finding.value = score.level(score.timed()).value;
  }
  merge(subject, std::move(finding));
}

void Findings::conclude(Comparison& comparison) && {
  std::ranges::stable_sort(all_, {}, [](const Finding& each) { return std::pair{each.kind, each.ratio.value_or(1)}; });
  comparison.findings = std::move(all_);
  comparison.found.assign(found_.begin(), found_.end());
  comparison.verdict = any_healthy_ ? Verdict::healthy : Verdict::unknown;
  if (found_.contains("failed")) comparison.verdict = Verdict::suspect;
  for (const Finding& each : comparison.findings)
    comparison.verdict = graver(comparison.verdict, from_id<Verdict>(counted_as(each.kind)).value_or(Verdict::suspect));
}

}  // namespace truepeak::core::compare
