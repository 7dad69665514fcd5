// What the board's clocks and power limit cost a language model. The rules that name the cause are those of all work.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/models/usual_clock.hpp"
#include "core/rules/rules.hpp"
#include "core/subjects/language/steps.hpp"

namespace truepeak::core::language {
namespace {

Setup at_clock(Setup setup, double hz) {
  for (GpuRates& gpu : setup.gpus) gpu.light_hz = gpu.heavy_hz = hz;
  return setup;
}

Setup scaled(Setup setup, double sm_share, double memory_share = 1) {
  setup.gpus = at_clocks(setup.gpus, sm_share, memory_share);
  return setup;
}

// The rules size their advice for work that follows the clock wholly.
void resize_remedy(Finding& finding, double kept_without_remedy) {
  const double whole = std::exchange(finding.recoverable, 1 - kept_without_remedy);
  const std::string whole_gain = rules::gain_text(1 - whole);
  if (const auto at = finding.advice.find(whole_gain); at != std::string::npos)
    finding.advice.replace(at, whole_gain.size(), rules::gain_text(kept_without_remedy));
}

std::vector<Finding> known_clock(Evidence gpu, Setup& setup) {
  gpu.any_work = true;
  std::vector<Finding> findings = rules::clock_findings(gpu);
  if (findings.empty()) return {};
  double hz = gpu.board.boost_mhz * mega;
  const double final_hz = hz * kept_by(findings);
  for (Finding& finding : findings) {
    hz *= finding.kept;
    const double before = setup.rate();
    setup = at_clock(setup, hz);
    finding.kept = setup.rate() / before;
    finding.edges.reset();
    if (finding.recoverable > 0) {
      resize_remedy(finding,
                    at_clock(setup, final_hz).rate() / at_clock(setup, final_hz / (1 - finding.recoverable)).rate());
    }
  }
  return findings;
}

std::optional<Finding> lowered_limit(const Evidence& gpu, Setup& setup) {
  const double power = power_limit_kept(gpu);
  if (power >= 1) return std::nullopt;
  const double of_its_draw = std::min(1.0, power / typical(gpu.board, "decode_power").value().usual);
  const double clock = setup.work.phase == TokenPhase::decode ? clock_share_beside_memory(gpu.board, of_its_draw)
                                                              : clock_share_at(gpu.board, power);
  const double kept = scaled(setup, clock).rate() / setup.rate();
  if (rules::negligible(kept)) return std::nullopt;
  // Boards differ much in how far their clock falls.
  const double least = scaled(setup, clock * clock).rate() / setup.rate();
  setup = scaled(setup, clock);
  return Finding{.cause = Cause::power_cap,
                 .kept = kept,
                 .basis = Basis::model,
                 .evidence = fmt::format("about {:.0f} MHz with a power limit of {:.0f} W instead of {:.0f}",
                                         setup.gpus.front().light_hz / mega, gpu.conditions.power_limit_w.value(),
                                         full_power_limit_w(gpu).value()),
                 .recoverable = 1 - kept,
                 .advice = rules::default_limit_advice(gpu, kept),
                 .edges = Edges{least, least}};
}

std::optional<Finding> slow_memory(Evidence gpu, Setup& setup) {
  gpu.metric = Metric::memory_read;
  auto finding = rules::memory_clock(gpu);
  if (!finding) return std::nullopt;
  const double before = setup.rate();
  setup = scaled(setup, 1, finding->kept);
  finding->kept = setup.rate() / before;
  if (finding->recoverable > 0) resize_remedy(*finding, finding->kept);
  return finding;
}

}  // namespace

std::vector<Finding> state_of(const Evidence& gpu, Setup& setup) {
  std::vector<Finding> findings = known_clock(gpu, setup);
  if (auto limit = gpu.clock_mhz ? std::nullopt : lowered_limit(gpu, setup)) findings.push_back(*std::move(limit));
  if (auto memory = slow_memory(gpu, setup)) findings.push_back(*std::move(memory));
  return findings;
}

}  // namespace truepeak::core::language
