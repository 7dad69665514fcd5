#include "core/models/workload.hpp"

#include <algorithm>

#include "core/catalog/peaks.hpp"

namespace truepeak::core {
namespace {

// Every gathered sector comes through L2, and from memory too as far as the vector does not fit there.
double gathering_seconds(const Evidence& e) {
  // Of the rate at which L2 gives whole lines, on an H100.
  constexpr double sector_share = 0.7;
  const Footprint& call = *e.footprint;
  const auto pins = peak(e.board, Metric::memory_read);
  if (!call.gathered_bytes || !call.gathered_span || !pins) return 0;
  const double missed = std::max(0.0, 1 - e.board.l2_mb.value_or(0) * mebibyte / 2 / *call.gathered_span);
  const double again = std::max(0.0, *call.gathered_bytes - *call.gathered_span);
  return std::max((*call.bytes + again / sector_share) / l2_rate(e.board),
                  e.timing->cached ? 0 : (*call.bytes + missed * again) / *pins);
}

}  // namespace

Timing timing_of_workload(const Evidence& e, double ceiling) {
  Timing time = e.timing.value();
  const double fixed = e.footprint->minimal_seconds.value_or(time.total_seconds - time.default_kernel_seconds);
  time.with_extra_traffic_seconds =
      std::max({time.roofline_seconds, time.cached ? 0 : e.footprint->passes.value_or(1) * time.traffic_seconds,
                gathering_seconds(e)});
  time.ceiling_seconds = time.this_board_seconds = time.whole_waves_seconds = time.best_kernel_seconds =
      time.with_misalignment_seconds = *time.with_extra_traffic_seconds / ceiling;
  time.default_kernel_seconds = time.with_misalignment_seconds + e.footprint->serial_seconds.value_or(0);
  time.total_seconds = time.default_kernel_seconds + fixed;
  return time;
}

}  // namespace truepeak::core
