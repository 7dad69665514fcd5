#include "app/checkup/schedule.hpp"

#include <algorithm>
#include <cmath>

#include "core/base/ids.hpp"
#include "measure/stopping.hpp"

namespace truepeak::app {
namespace {

// Leaves time to release the device and write the results within 18 s.
constexpr double checkup_seconds = 17.4;
// What a window usually takes, with its checks: one at the power limit, and one that stays clear of it.
constexpr double limited_window_seconds = 0.5;
constexpr double calm_window_seconds = 0.26;

// The sustained loads follow one another without a pause. These come first, and warm the board up. They end with those
// that draw nearly the limit: a board that has drawn much less in the last second overshoots, and then swings for
// seconds.
constexpr std::string_view warming_loads[] = {"fp32",        "memory.copy", "memory.memcpy", "memory.write",
                                              "memory.read", "fp16",        "fp64"};
// These can reach the power limit. Each runs at about the clock of the one before, because a jump also sets the clock
// swinging. The library's FP64 multiply comes last, as it overshoots after a tensor kernel of ours.
constexpr std::string_view hungry_loads[] = {"gemm.fp32",     "tensor.fp64",       "tensor.int8",    "tensor.tf32",
                                             "tensor.fp4",    "tensor.fp16.acc16", "tensor.bf16",    "tensor.fp8.acc16",
                                             "tensor.fp8",    "tensor.fp16",       "gemm.int8",      "gemm.bf16",
                                             "gemm.fp8.fast", "gemm.fp8",          "gemm.fp8.acc16", "gemm.fp4",
                                             "gemm.fp16",     "gemm.fp16.acc16",   "gemm.tf32",      "gemm.fp64"};

bool is_among(std::span<const std::string_view> loads, std::string_view load) {
  return std::ranges::find(loads, load) != loads.end();
}

// The size of the list for a load that is not in it.
int place_in(std::span<const std::string_view> loads, std::string_view load) {
  return static_cast<int>(std::ranges::find(loads, load) - loads.begin());
}

double usual_seconds(std::string_view load) {
  return is_among(hungry_loads, load) || core::in_group(load, "sparse") ? limited_window_seconds : calm_window_seconds;
}

}  // namespace

// Loads that are in neither list come last.
int power_rank(std::string_view benchmark) {
  return place_in(warming_loads, benchmark) +
         (is_among(warming_loads, benchmark) ? 0 : place_in(hungry_loads, benchmark));
}

Deadlines deadlines_for(std::size_t sparse_benchmarks, std::size_t workloads) {
  if (sparse_benchmarks > 1 || workloads > 0) return {HUGE_VAL, HUGE_VAL};
  const double for_sparse = sparse_benchmarks == 0 ? 0 : measure::power_cycle_seconds + limited_window_seconds;
  return {checkup_seconds - for_sparse, checkup_seconds};
}

Schedule::Schedule(std::span<const std::string_view> loads, double now, double deadline) : deadline_(deadline) {
  double warming = 0;
  for (const std::string_view load : loads) {
    reserved_ += usual_seconds(load);
    if (is_among(warming_loads, load)) warming += usual_seconds(load);
  }
  // Where loading the libraries was slow, the windows still get their usual time: cutting them would spoil the figures.
  deadline_ = std::max(deadline_, now + reserved_ + std::max(0.0, measure::power_cycle_seconds - warming));
}

double Schedule::window_seconds(std::string_view load, double now, double warm_up_seconds) {
  reserved_ -= usual_seconds(load);
  return std::clamp(deadline_ - now - reserved_ - warm_up_seconds, measure::shortest_window_seconds,
                    measure::power_cycle_seconds);
}

}  // namespace truepeak::app
