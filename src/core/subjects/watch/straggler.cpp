#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "core/evidence/statistics.hpp"
#include "core/ledger/policy.hpp"
#include "core/subjects/watch/bottleneck.hpp"
#include "core/subjects/watch/diagnosis.hpp"

namespace truepeak::core {
namespace {

// Healthy boards of one model differ by about 3% under the power cap.
constexpr double slower_clock_from = 0.07;
// Differences in the share of the time at work.
constexpr double other_load_from = 0.15;
constexpr double same_load_within = 0.05;
// GPUs that wait for a peer spin in a collective, so they are fully busy on fewer than this share of their SMs.
constexpr double waiting_below = 0.85;
// Two GPUs of one job differ by no more than these, in the memory that they hold and in a unit's activity.
constexpr double same_memory_within = 0.05;
constexpr double same_activity_within = 0.05;
// What another process is taken to cost a GPU.
constexpr double lag_of_sharing = 0.5;

using Peers = std::vector<const WatchedGpu*>;

// A command's GPUs are one job. Otherwise the ranks of a job show by their traffic, or by holding the same data.
bool work_together(const WatchRun& run, const WatchedGpu& one, const WatchedGpu& other) {
  const Interval& mine = one.diagnosis.working;
  const Interval& theirs = other.diagnosis.working;
  if (&one == &other || other.error || one.device.name != other.device.name || theirs.seconds == 0) return false;
  if (run.command || (uses_nvlink(mine) && uses_nvlink(theirs))) return true;
  const double held = mine.or_zero(Signal::memory_used_bytes);
  return std::abs(theirs.or_zero(Signal::memory_used_bytes) - held) < same_memory_within * held;
}

// A GPU's intervals as one, over the time in which any GPU of `job` worked, so that one that stopped shows as idle.
Interval during(const Peers& job, const WatchedGpu& gpu) {
  double from = HUGE_VAL;
  double to = -HUGE_VAL;
  for (const WatchedGpu* each : job) {
    from = std::min(from, each->diagnosis.working.start);
    to = std::max(to, each->diagnosis.working.start + each->diagnosis.working.seconds);
  }
  std::vector<Interval> part = gpu.timeline;
  std::erase_if(part, [&](const Interval& interval) {
    const double middle = interval.start + interval.seconds / 2;
    return middle < from || middle > to;
  });
  return merged(part);
}

template <typename Read>
double median_of(std::span<const Interval> gpus, Read read) {
  std::vector<double> values;
  for (const Interval& gpu : gpus) values.push_back(std::invoke(read, gpu));
  return median(values);
}

double median_of(std::span<const Interval> gpus, Signal signal) {
  return median_of(gpus, [&](const Interval& gpu) { return gpu.or_zero(signal); });
}

// Ranks that keep in step do the same work in a second, whatever their clocks. Other work has other clocks by right.
bool does_the_same_work(const Interval& own, std::span<const Interval> others) {
  const auto alike = [&](Signal signal) {
    const double mine = own.or_zero(signal);
    const double theirs = median_of(others, signal);
    return std::abs(mine - theirs) <= same_activity_within + std::max(mine, theirs) / 2;
  };
  return own.has_activity() ? alike(Signal::tensor) && alike(Signal::dram) && alike(Signal::fp32)
                            : alike(Signal::memory_busy);
}

struct Lag {
  double size = 0;  // the share of its peers' pace that it lacks
  std::string evidence;
};

Lag lag_of(const WatchedGpu& gpu, const Peers& peers) {
  const auto is_shared = [](const WatchedGpu* each) { return each->diagnosis.bottleneck == Bottleneck::shared; };
  if (is_shared(&gpu) && std::ranges::none_of(peers, is_shared))
    return {lag_of_sharing, "it is the only one that another process shares"};

  Peers job = peers;
  job.push_back(&gpu);
  const Interval own = during(job, gpu);
  std::vector<Interval> others;
  for (const WatchedGpu* peer : peers) others.push_back(during(job, *peer));

  const double running = median_of(others, &Interval::running);
  // One that merely finished its part first holds nobody up.
  const bool holds_them_up = median_of(others, width_of) < waiting_below ||
                             (!own.has_activity() && gpu.diagnosis.working.running() < waiting_below);
  if (running >= policy::fully_busy_from && running - own.running() >= other_load_from && holds_them_up) {
    return {
        1 + running - own.running(),
        fmt::format("it gets no work for {:.0f}% of the time, while the others stay busy", 100 * (1 - own.running()))};
  }
  if (!does_the_same_work(own, others) || own.running() < running - same_load_within) return {};

  // A measured clock and NVML's differ by more than a straggler does, so all must be of one kind.
  const auto measured = [](const Interval& each) { return each[Signal::clock_mhz].has_value(); };
  const Signal clock =
      measured(own) && std::ranges::all_of(others, measured) ? Signal::clock_mhz : Signal::reported_clock_mhz;
  const double mhz = own.or_zero(clock);
  if (const double theirs = median_of(others, clock); mhz > 0 && mhz <= (1 - slower_clock_from) * theirs)
    return {1 - mhz / theirs, fmt::format("it runs at {:.0f} MHz, and the others at about {:.0f}", mhz, theirs)};

  const Signal load = own.has_activity() ? Signal::sms : Signal::busy;
  // Peers that ended early did not wait for it, so each counts while it worked.
  std::vector<double> loads;
  for (const WatchedGpu* peer : peers) loads.push_back(peer->diagnosis.working.or_zero(load));
  const double usual = std::max(median(loads), median_of(others, load));
  const double more = own.or_zero(load) - usual;
  if (own.running() < policy::fully_busy_from || more < other_load_from) return {};
  return {more, fmt::format("it works for {:.0f}% of the time, and the others for about {:.0f}%",
                            100 * own.or_zero(load), 100 * usual)};
}

}  // namespace

std::optional<Straggler> find_straggler(const WatchRun& run) {
  std::optional<Straggler> straggler;
  double largest = 0;
  for (const WatchedGpu& gpu : run.devices) {
    if (gpu.diagnosis.working.seconds == 0) continue;
    Peers peers;
    for (const WatchedGpu& other : run.devices) {
      if (work_together(run, gpu, other)) peers.push_back(&other);
    }
    Lag lag = peers.empty() ? Lag{} : lag_of(gpu, peers);
    if (lag.size <= largest) continue;
    largest = lag.size;
    straggler = {gpu.device.gpu.value().ordinal, std::move(lag.evidence)};
  }
  return straggler;
}

}  // namespace truepeak::core
