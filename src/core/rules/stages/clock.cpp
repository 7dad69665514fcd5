// The first stage: the arithmetic units that do the work, and their clock. The steps about a known clock serve a
// benchmark, a typed state, a pasted log and a watched program alike.

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/catalog/peaks.hpp"
#include "core/models/usual_clock.hpp"
#include "core/rules/stages.hpp"

namespace truepeak::core::rules {
namespace {

// Libraries spend little tuning on a format that the board lacks, and must convert as they go.
constexpr Edges among_emulations{0.5, 0.33};
// A board takes a moment to speed up after a pause, so a low clock with no reason must last this share of the load.
constexpr double lasting_share = 0.25;
// A spell of this share is as good as the whole.
constexpr double nearly_all = 0.9;
// A usual clock below this share of the rating is put down to the power limit.
constexpr double power_shows_below = 0.93;

std::optional<Finding> emulation(const Evidence& e) {
  if (!e.lacking) return std::nullopt;
  const double kept = peak(e.board, e.metric).value() / peak(e.board, rated_metric(e)).value();
  Finding finding{.cause = Cause::precision,
                  .kept = kept,
                  .basis = Basis::specification,
                  .evidence = fmt::format("this board has no tensor cores for {}, so the work runs as {}",
                                          format_of(*e.lacking), id_of(e.metric)),
                  .edges = among_emulations.times(kept)};
  if (kept < 1) offer_remedy(finding, "Use FP16, which this board's tensor cores support", kept);
  return finding;
}

// Turns a finding about a spell into one about all the load.
void dilute(Finding& finding, const Evidence& e, const Spell& spell) {
  finding.recoverable *= spell.share;
  finding.edges.reset();
  if (spell.share < nearly_all)
    finding.evidence +=
        fmt::format(", in {:.0f}% of the {}", 100 * spell.share, e.reported ? "samples under load" : "working time");
  if (finding.cause == Cause::clock && spell.share < lasting_share && finding.degraded) {
    finding.degraded = false;
    finding.inconclusive = true;
  }
  if (spell.fleeting || (finding.inconclusive && 1 - finding.kept <= policy::advise_above))
    finding = {finding.cause, finding.kept, finding.basis, finding.evidence};
}

// This rule and the next two stand in where nobody gave the clock.
std::optional<Finding> assumed_clock(const Evidence& e) {
  if (!e.assumed_clock) return std::nullopt;
  const UsualClock& usual = *e.assumed_clock;
  const double rated = rated_clock_mhz(e.board, e.metric);
  const bool capped = e.conditions.flagged(Reason::power_cap) && usual.on_random_data < rated;
  std::string work = usual.burst ? "a short run of such work" : "such work";
  if (const auto watts = e.settings.default_power_limit_w;
      watts && !usual.burst && (capped || usual.on_random_data < power_shows_below * rated))
    work += fmt::format(" within their {:.0f} W", *watts);
  return Finding{.cause = capped ? Cause::power_cap : Cause::clock,
                 .kept = usual.on_random_data / rated,
                 .basis = Basis::typical,
                 .evidence = fmt::format("healthy boards hold about {:.0f} MHz in {}; the peak assumes {:.0f}",
                                         usual.on_random_data, work, rated),
                 .edges = usual.edges.times(1 / rated)};
}

std::optional<Finding> lowered_power_limit(const Evidence& e) {
  const auto limit = e.conditions.power_limit_w;
  const auto usual_limit = full_power_limit_w(e);
  if (!e.assumed_clock || !limit || !usual_limit) return std::nullopt;
  const double kept = e.assumed_clock->at_this_limit / e.assumed_clock->on_random_data;
  if (negligible(kept)) return std::nullopt;
  return Finding{.cause = Cause::power_cap,
                 .kept = kept,
                 .basis = Basis::model,
                 .evidence = fmt::format("about {:.0f} MHz with a power limit of {:.0f} W instead of {:.0f}",
                                         e.assumed_clock->at_this_limit, *limit, *usual_limit),
                 .recoverable = 1 - kept,
                 .advice = default_limit_advice(e, kept),
                 .edges = Edges{kept * std::sqrt(kept), kept * kept}};
}

std::optional<Finding> data_pattern(const Evidence& e) {
  if (!e.assumed_clock || !e.work.data) return std::nullopt;
  const double kept = e.assumed_clock->on_this_data / e.assumed_clock->at_this_limit;
  if (negligible(kept)) return std::nullopt;
  return Finding{
      .cause = Cause::data_pattern,
      .kept = kept,
      .basis = Basis::typical,
      .evidence = fmt::format("{} draw less power than real data, so the board holds about {:.0f} MHz",
                              id_of(*e.work.data), e.assumed_clock->on_this_data),
      .advice = fmt::format("Real data will run about {:.0f}% slower than these constants.", 100 * (1 - 1 / kept)),
      .edges = Edges{1, 1}};
}

}  // namespace

Metric rated_metric(const Evidence& e) {
  return e.lacking && e.board.rates.dense.contains(Metric::tensor_fp16) && has_tensor_rating(*e.lacking)
             ? Metric::tensor_fp16
             : e.metric;
}

std::vector<Finding> clock_findings(const Evidence& e) {
  std::vector<Finding> findings = findings_at_one_clock(e);
  const double usual = kept_by(findings);
  double kept_so_far = usual;
  Evidence part = e;
  for (const Spell& spell : e.spells) {
    part.clock_mhz = spell.clock_mhz;
    part.conditions = spell.conditions;
    double from = usual;
    double to = 1;
    for (Finding& finding : findings_at_one_clock(part)) {
      to *= finding.kept;
      const double lost = spell.share * (std::exchange(from, to) - to);
      finding.kept = 1 - lost / kept_so_far;
      kept_so_far -= lost;
      dilute(finding, e, spell);
      findings.push_back(std::move(finding));
    }
  }
  return findings;
}

std::vector<Finding> clock_stage(const Evidence& e) {
  std::vector<Finding> findings = run_rules(e, {emulation});
  std::ranges::move(clock_findings(e), std::back_inserter(findings));
  return run_rules(e, {assumed_clock, lowered_power_limit, data_pattern}, std::move(findings));
}

}  // namespace truepeak::core::rules
