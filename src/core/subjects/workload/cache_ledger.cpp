#include "core/subjects/workload/cache_ledger.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/advice/measured_remarks.hpp"
#include "core/ledger/account.hpp"
#include "core/rules/doubts.hpp"
#include "core/rules/faults.hpp"
#include "core/rules/limits.hpp"

namespace truepeak::core {

void explain_cache(const Evidence& e, double got, Result& result) {
  // 32 banks of 4 bytes.
  constexpr double bank_bytes_a_cycle = 128;
  const bool l2 = e.benchmark == "cache.l2";
  const double bytes_a_cycle = l2 ? most_l2_bytes_a_cycle : bank_bytes_a_cycle;
  const Typical range = typical(e.board, e.benchmark).value();
  const double limit = e.board.sms * bytes_a_cycle * e.board.boost_mhz * mega;
  if (limit <= 0 || !e.clock_mhz) {
    result.ledger = ledger_without_peak(result.unit(), "The clock is not known, and a cache's peak follows from it.");
    return;
  }
  Account account{
      .unit = Unit::bytes_per_second,
      .start = limit,
      .findings = rules::clock_findings(e),
      .edges = measured_edges(e, range),
      .physical_limit = (1 + policy::timing_error) * limit * std::max(1.0, *e.clock_mhz / e.board.boost_mhz),
      .decider = Decider{"truepeak", "while nothing else uses the machine"}};
  if (auto finding = rules::shared_device(e)) account.findings.push_back(*std::move(finding));
  account.findings.push_back(
      {.cause = Cause::practical_ceiling,
       .kept = range.usual,
       .basis = Basis::typical,
       .evidence = fmt::format("an SM can take at most {:.0f} bytes a cycle, and typically gets {:.0f}{}",
                               bytes_a_cycle, bytes_a_cycle * range.usual, l2 ? " when all of them read" : "")});
  account.concerns = hardware_concerns(e, account.findings);
  if (auto doubt = sharing_doubt(e)) account.doubts.push_back(*std::move(doubt));
  if (range.is_estimate()) account.doubts.push_back({unmeasured_doubt});
  account.remarks = [](const Standing& standing, const Ledger& ledger) {
    return remarks_on_range(standing, ledger, scale_for(ledger.unit, standing.healthy_from));
  };
  result.peak = limit;
  result.ledger = build_ledger(account, got);
}

}  // namespace truepeak::core
