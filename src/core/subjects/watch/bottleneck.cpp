#include "core/subjects/watch/bottleneck.hpp"

#include <algorithm>
#include <cmath>

#include "core/base/quantity.hpp"
#include "core/catalog/typical.hpp"
#include "core/ledger/policy.hpp"

namespace truepeak::core {

namespace {

// A unit's activity while the SMs work. Scattered accesses saturate the memory at half of its peak bandwidth.
constexpr double memory_bound_from = 0.5;
constexpr double tensor_bound_from = 0.6;
constexpr double arithmetic_bound_from = 0.4;
constexpr double starved_below = 0.5;
constexpr double tensor_idle_below = 0.1;
constexpr double memory_idle_below = 0.15;
constexpr double unit_in_use_from = 0.08;
constexpr double multiplies_occupancy_below = 0.26;
constexpr double least_sm_activity = 0.01;  // to divide by
// The share of the SMs that a kernel uses.
constexpr double large_kernels_from = 0.8;
constexpr double tiny_kernels_below = 0.65;
constexpr double small_kernels_below = 0.55;
// Shares of the time. Even Python launches often enough to keep a GPU running for about a tenth of it.
constexpr double launches_run_from = 0.08;
constexpr double main_loss_from = 0.25;
constexpr double shared_from_rivals = 1.5;
// The driver's time slice with its context switch, as measured on Hopper.
constexpr double slice_seconds = 0.0023;
// At the pace of a slow host's pageable copies, less than this would fill under half of the wait.
constexpr double copies_explain_wait_from = 2.5 * giga;
constexpr double collective_rate_from = 10 * giga;

double nvlink_rate(const Interval& interval) {
  return interval.or_zero(Signal::nvlink_in) + interval.or_zero(Signal::nvlink_out);
}

}  // namespace

double width_of(const Interval& interval) {
  return interval.has_activity() && interval.running() > 0 ? interval.or_zero(Signal::sms) / interval.running() : 1;
}

LinkTraffic traffic_in(const Interval& interval, const Device& device) {
  const double in = interval.or_zero(Signal::pcie_in);
  const double out = interval.or_zero(Signal::pcie_out);
  LinkTraffic traffic{std::max(in, out), in >= out};
  auto link = interval.conditions().link;
  // An idle link trains down to a lower generation, but keeps its width.
  if (link && device.settings.max_link) link->generation = device.settings.max_link->generation;
  if (const auto signalling = link ? signalling_rate(*link) : std::nullopt)
    traffic.pinned_rate = *signalling * typical_transfer(identify(device), *link).usual;
  return traffic;
}

Bottleneck reason_to_wait(const Interval& interval, const Device& device) {
  const double waiting = 1 - interval.running();
  const LinkTraffic traffic = traffic_in(interval, device);
  const bool copies_fill_the_wait =
      traffic.rate >= copies_explain_wait_from * waiting || traffic.fills_the_link(waiting);
  if (traffic.is_more_than_launches() && copies_fill_the_wait) return Bottleneck::transfers;
  return interval.running() >= launches_run_from && width_of(interval) < tiny_kernels_below ? Bottleneck::launches
                                                                                            : Bottleneck::host;
}

bool uses_nvlink(const Interval& interval) { return nvlink_rate(interval) >= giga; }

bool communicates(const Interval& interval) { return nvlink_rate(interval) >= collective_rate_from; }

Bottleneck busiest_unit(const Interval& interval) {
  if (!interval.has_activity() || !interval[Signal::tensor] || !interval[Signal::dram]) return Bottleneck::busy;
  const double working = std::max(interval.or_zero(Signal::sms), least_sm_activity);
  const auto while_working = [&](Signal unit) { return interval.or_zero(unit) / working; };
  const double tensor = while_working(Signal::tensor);
  const double dram = while_working(Signal::dram);
  const double fp32 = while_working(Signal::fp32);
  const double fp64 = while_working(Signal::fp64);
  if (dram >= memory_bound_from && dram >= std::max({tensor, fp32, fp64})) return Bottleneck::memory;
  if (tensor >= tensor_bound_from) return Bottleneck::tensor;
  if (fp64 >= arithmetic_bound_from && fp64 >= fp32) return Bottleneck::fp64;
  if (fp32 >= arithmetic_bound_from && tensor < tensor_idle_below) return Bottleneck::fp32;
  // Multiplies keep few warps on an SM. The other kernels of a model raise that, and the use of memory or of FP32.
  const bool only_multiplies = tensor >= unit_in_use_from && dram < memory_idle_below && fp32 < unit_in_use_from &&
                               while_working(Signal::occupancy) < multiplies_occupancy_below;
  return only_multiplies && tensor < starved_below ? Bottleneck::slow_multiplies : Bottleneck::mixed;
}

std::optional<double> turns_in(const Interval& interval) {
  const auto turn = interval[Signal::turn_seconds];
  if (!turn) return std::nullopt;
  return std::max(1.0, std::round(*turn / slice_seconds));
}

std::optional<double> own_share_in(const Interval& interval) {
  const double all = interval.or_zero(Signal::own_busy) + interval.or_zero(Signal::others_busy);
  return all > 0 ? std::optional(interval.or_zero(Signal::own_busy) / all) : std::nullopt;
}

std::optional<double> rivals_in(const Interval& interval) {
  auto turns = turns_in(interval);
  if (const auto share = own_share_in(interval); share && !turns) turns = *share > 0 ? 1 / *share : HUGE_VAL;
  if (!turns) return std::nullopt;
  return std::max(1.0, std::min(*turns, std::round(interval.or_zero(Signal::processes))));
}

Bottleneck bottleneck_in(const Interval& interval, const Device& device) {
  const double waiting = 1 - interval.running();
  const LinkTraffic traffic = traffic_in(interval, device);
  if (is_at_rest(interval)) return Bottleneck::idle;
  if (rivals_in(interval) >= shared_from_rivals) return Bottleneck::shared;
  // Copies beside kernels that saturate a unit are hidden.
  const Bottleneck unit = busiest_unit(interval);
  const bool saturated = waiting < policy::limited_above && width_of(interval) >= large_kernels_from &&
                         unit >= Bottleneck::tensor && unit < Bottleneck::mixed;
  if (traffic.fills_the_link(all_the_time) && !saturated) return Bottleneck::transfers;
  if (communicates(interval) && (1 - width_of(interval)) * interval.running() >= std::max(main_loss_from, waiting))
    return Bottleneck::communication;
  const Bottleneck reason = reason_to_wait(interval, device);
  if (waiting >= (reason == Bottleneck::launches ? policy::limited_above : main_loss_from)) return reason;
  return width_of(interval) < small_kernels_below ? Bottleneck::small_kernels : unit;
}

}  // namespace truepeak::core
