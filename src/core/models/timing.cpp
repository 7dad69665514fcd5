#include "core/models/timing.hpp"

#include <algorithm>

#include "core/catalog/peaks.hpp"
#include "core/catalog/typical.hpp"

namespace truepeak::core {
namespace {

constexpr double launch_seconds = 2.3e-6;  // queued back to back, as in a CUDA graph
constexpr double usable_l2 = 0.77;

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

  Timing time{.traffic = bytes / channel.value_or(1)};
  time.cached = !is_pcie(metric) && bytes > 0 && bytes <= usable_l2 * board.l2_mb.value_or(0) * mebibyte;
  if (is_compute(metric)) time.arithmetic = *amount / (board.sms * board.rates.dense.at(metric) * clock_mhz * mega);
  time.roofline = std::max(time.arithmetic, time.cached ? bytes / l2_rate(board) : time.traffic);

  const double channel_share = is_compute(metric) ? typical(board, "memory.copy").value().usual : ceiling;
  const double streaming = time.cached ? bytes / l2_rate(board) : time.traffic / channel_share;
  if (is_compute(metric) && work.shape) {
    const Multiply multiply{board, metric, clock_mhz, *work.shape, static_cast<double>(work.batch), streaming};
    time.ceiling = evenly_spread_seconds(multiply);
    time.tiling = best_tiling(multiply, {});
    time.tiled = time.tiling->seconds;
    time.aligned = std::max(time.tiled, best_tiling(multiply, alignment_of(work, metric)).seconds);
  } else {
    time.ceiling = time.tiled = time.aligned = overlapped(time.arithmetic / ceiling, streaming);
  }
  time.on_this_board = time.ceiling;
  time.reached = time.tiled;
  time.picked = time.aligned;
  time.launched = time.picked + launch_seconds + (time.cached || bytes == 0 ? 0 : dram_start_seconds);
  return time;
}

}  // namespace truepeak::core
