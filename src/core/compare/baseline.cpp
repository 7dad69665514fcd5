#include <algorithm>

#include "core/compare/checks.hpp"

namespace truepeak::core::compare {
namespace {

// From the closest likeness to the loosest.
std::vector<std::string> traits_of(const Subject& subject) {
  const std::string group = subject.peer_group();
  const std::string uuid = subject.origin.uuid.value_or(subject.identity());
  return {"device " + subject.identity() + group, "uuid " + uuid + group, "uuid " + uuid, "group " + group,
          "backend " + std::string(id_of(subject.device.backend))};
}

}  // namespace

Baseline::Baseline(std::span<const Subject> subjects) {
  for (const Subject& subject : subjects) {
    if (std::ranges::none_of(subject.scores, &Score::measured)) continue;
    for (const std::string& trait : traits_of(subject)) {
      const Subject*& latest = by_trait_[trait];
      if (latest == nullptr || latest->origin.time < subject.origin.time) latest = &subject;
    }
  }
}

const Subject* Baseline::counterpart_of(const Subject& subject) const {
  for (const std::string& trait : traits_of(subject)) {
    if (const auto found = by_trait_.find(trait); found != by_trait_.end()) return found->second;
  }
  return nullptr;
}

void Baseline::gate(const Subject& subject, double tolerance, Findings& findings) const {
  const Subject* counterpart = counterpart_of(subject);
  const std::array pair{counterpart, &subject};
  const SideBySide table = counterpart != nullptr ? side_by_side(pair) : SideBySide{};
  bool compared = false;
  std::vector<std::string> lost;
  for (const Row& row : table.rows) {
    const Cell& before = row.cells.front();
    const Cell& after = row.cells.back();
    if (before.value && after.status == Outcome::unavailable) lost.push_back(row.result.id);
    compared |= before.value && after.status != Outcome::absent;
    if (!before.value || !after.value || !after.ratio) continue;
    if (after.change != Change::slower || *after.ratio >= 1 - tolerance) continue;
    const bool by_specification = table.across == Across::boards && (after.steps.empty() || after.steps[0].ratio > 1 ||
                                                                     after.predicted_ratio < after.steps[0].ratio);
    findings.add_slow(Against::baseline, subject, row.result, *after.value, *before.value,
                      by_specification ? Movement{Cause::wrong_board, *after.ratio, "the baseline is another board"}
                                       : after.steps.front());
  }
  if (!lost.empty()) {
    findings.add({.kind = Fault::regressed,
                  .origin = subject.origin,
                  .evidence = "unavailable here, and measured in the baseline",
                  .ids = std::move(lost)});
  }
  // A gate that compared nothing must not pass.
  if (!compared && !subject.error)
    findings.add({Fault::unmatched, subject.origin, std::nullopt, "it has no result in common with the baseline"});
}

}  // namespace truepeak::core::compare
