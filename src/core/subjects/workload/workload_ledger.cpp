#include "core/subjects/workload/workload_ledger.hpp"

#include <algorithm>

#include "core/catalog/peaks.hpp"
#include "core/ledger/account.hpp"
#include "core/subjects/benchmark/accounting.hpp"
#include "core/subjects/link/peer_ledger.hpp"
#include "core/subjects/workload/cache_ledger.hpp"

namespace truepeak::core {
namespace {

std::optional<RooflinePoint> place_of(const Evidence& evidence, Unit unit, double got) {
  const Evidence e = with_timing(evidence);
  const Timing& time = *e.timing;
  const Footprint& call = *e.footprint;
  if (time.traffic_seconds == 0) return std::nullopt;
  const double arithmetic = is_compute(e.metric) ? *call.operations / peak(e.board, e.metric).value() : 0;
  RooflinePoint point{.bound = time.total_seconds > 2 * time.default_kernel_seconds         ? Bound::launch
                               : *time.with_extra_traffic_seconds > time.arithmetic_seconds ? Bound::memory
                                                                                            : Bound::compute,
                      .roof = call.amount(unit) / std::max(arithmetic, time.traffic_seconds),
                      .bytes_per_second = got / call.amount(unit) * *call.bytes};
  if (call.operations) point.intensity = *call.operations / *call.bytes;
  return point;
}

void explain_call(Evidence e, const Footprint& call, double got, Result& result) {
  // Images are judged in bytes and quoted in pixels.
  const double per_counted = call.pixels ? *call.pixels / *call.bytes : 1;
  if (const std::string format = text_in(result.params, "format"); !format.empty()) e.benchmark += "." + format;
  e.footprint = call;
  e.work = {.flops = call.operations, .bytes = call.bytes, .data = from_id<Data>(text_in(result.params, "data"))};
  e.chosen_problem = result.params.contains("matrix");
  Account account = account_of(e);
  account.unit = result.unit();
  if (account.start) *account.start *= per_counted;
  account.physical_limit *= per_counted;
  result.ledger = build_ledger(account, got);
  if (!result.peak) return;
  *result.peak *= per_counted;
  result.roofline = place_of(e, result.unit(), got);
}

}  // namespace

std::optional<double> interactions_per_second(const Result& result) {
  const auto call = footprint_in(result.measured()->details);
  if (!call || !call->interactions) return std::nullopt;
  return main_figure(*result.measured(), result.unit()).value / call->amount() * *call->interactions;
}

void explain_workload(const Device& device, Result& result, bool other_work_seen) {
  const Measured* measured = result.measured();
  if (measured == nullptr) return;
  const double got = main_figure(*measured, result.unit()).value;
  const Evidence e = evidence_of(device, result, other_work_seen);
  const auto call = footprint_in(measured->details);
  if (in_group(result.id, "cache")) return explain_cache(e, got, result);
  if (result.id == "p2p") return explain_peer_copy(device, e, got, result);
  if (!result.metric) {
    result.ledger = ledger_without_peak(result.unit(), "There is no rated peak to judge such work by.");
  } else if (device.cpu && (in_group(result.id, "fft") || result.id == "spmv")) {
    result.ledger =
        ledger_without_peak(result.unit(), "Memory and caches set the pace, and their peaks are not known.");
  } else {
    result.peak = peak(e.board, *result.metric);
    if (call) return explain_call(e, *call, got, result);
    result.ledger = account_for(e, got);
  }
}

}  // namespace truepeak::core
