#include "core/models/timing.hpp"

#include <algorithm>

#include "core/catalog/peaks.hpp"
#include "core/catalog/typical.hpp"
#include "core/models/multiply.hpp"

namespace truepeak::core {
namespace {

constexpr double launch_seconds = 2.3e-6;  // queued back to back, as in a CUDA graph
constexpr double usable_l2 = 0.77;
// Gathered sectors get this share of the rate at which L2 gives whole lines, on an H100.
constexpr double sector_share = 0.7;

// Every gathered sector comes through L2, and from memory too as far as the vector does not fit there.
double gathering_seconds(const Board& board, const Footprint& call, bool cached) {
  const auto bandwidth = peak(board, Metric::memory_read);
  if (!call.bytes || !call.gathered_bytes || !call.gathered_span || !bandwidth) return 0;
  const double missed = std::max(0.0, 1 - board.l2_mb.value_or(0) * mebibyte / 2 / *call.gathered_span);
  const double again = std::max(0.0, *call.gathered_bytes - *call.gathered_span);
  return std::max((*call.bytes + again / sector_share) / l2_rate(board),
                  cached ? 0 : (*call.bytes + missed * again) / *bandwidth);
}

}  // namespace

double l2_rate(const Board& board) {
  const double rate = typical(board, "l2").value().usual * board.sms * board.boost_mhz * mega;
  return std::max(rate, peak(board, Metric::memory_read).value_or(0));
}

std::optional<Timing> timing_of(const Board& board, Metric metric, const Work& work, double clock_mhz, double ceiling) {
  const auto amount = amount_of(work, metric);
  if (!amount) return std::nullopt;
  const auto channel = peak(board, is_compute(metric) ? Metric::memory_copy : metric);
  const double bytes = channel ? traffic_of(work, metric).value_or(0) : 0;

  Timing time{.traffic_seconds = bytes / channel.value_or(1)};
  time.cached =
      !is_pcie(metric) && !work.cold_cache && bytes > 0 && bytes <= usable_l2 * board.l2_mb.value_or(0) * mebibyte;
  if (is_compute(metric))
    time.arithmetic_seconds = *amount / (board.sms * board.rates.of(metric).value() * clock_mhz * mega);
  time.roofline_seconds =
      std::max(time.arithmetic_seconds, time.cached ? bytes / l2_rate(board) : time.traffic_seconds);

  const double channel_share = is_compute(metric) ? typical(board, "memory.copy").value().usual : ceiling;
  const double streaming = time.cached ? bytes / l2_rate(board) : time.traffic_seconds / channel_share;
  time.streaming_seconds = streaming;
  if (is_compute(metric) && work.shape) {
    const Multiply multiply{board, metric, clock_mhz, *work.shape, work.batch, streaming, work.layout};
    time.ceiling_seconds = evenly_spread_seconds(with_rows_along_k(multiply));
    time.tiling = best_tiling(with_rows_along_k(multiply), {});
    time.whole_waves_seconds = time.tiling->seconds;
    time.best_kernel_seconds = work.layout == Layout::nt ? time.whole_waves_seconds : best_tiling(multiply, {}).seconds;
    time.with_misalignment_seconds =
        std::max(time.best_kernel_seconds, best_tiling(multiply, alignment_of(work, metric)).seconds);
  } else {
    time.ceiling_seconds = time.whole_waves_seconds = time.best_kernel_seconds = time.with_misalignment_seconds =
        overlapped(time.arithmetic_seconds / ceiling, streaming);
  }
  time.this_board_seconds = time.ceiling_seconds;
  time.default_kernel_seconds = time.with_misalignment_seconds;
  time.total_seconds =
      time.default_kernel_seconds + launch_seconds + (time.cached || bytes == 0 ? 0 : dram_start_seconds);
  return time;
}

Timing timing_of_workload(const Evidence& e, double ceiling) {
  Timing time = e.timing.value();
  const Footprint& call = e.footprint.value();
  const double fixed = call.minimal_seconds.value_or(time.launch_seconds());
  const double all_passes = time.cached ? 0 : call.passes.value_or(1) * time.traffic_seconds;
  const double moving = std::max({time.roofline_seconds, all_passes, gathering_seconds(e.board, call, time.cached)});
  time.with_extra_traffic_seconds = moving;
  time.ceiling_seconds = time.this_board_seconds = time.whole_waves_seconds = time.best_kernel_seconds =
      time.with_misalignment_seconds = moving / ceiling;
  time.default_kernel_seconds = time.with_misalignment_seconds + call.serial_seconds.value_or(0);
  time.total_seconds = time.default_kernel_seconds + fixed;
  return time;
}

}  // namespace truepeak::core
