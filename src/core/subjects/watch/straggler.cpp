#include "core/subjects/watch/straggler.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/evidence/statistics.hpp"
#include "core/subjects/watch/bottleneck.hpp"

namespace truepeak::core {
namespace {

using Peers = std::vector<const WatchedGpu*>;

const Diagnosis& diagnosis_of(const WatchedGpu* gpu) { return gpu->diagnosis; }

// A command's GPUs are one job. Otherwise the ranks of a job show by their traffic, or by holding the same data.
bool work_together(const WatchRun& run, const WatchedGpu& one, const WatchedGpu& other) {
  if (&one == &other || other.error || one.device.name != other.device.name) return false;
  const Interval& mine = diagnosis_of(&one).working;
  const Interval& theirs = diagnosis_of(&other).working;
  if (theirs.seconds == 0) return false;
  if (run.command || (uses_nvlink(mine) && uses_nvlink(theirs))) return true;
  const double held = mine.or_zero(Signal::memory_used_bytes);
  return std::abs(theirs.or_zero(Signal::memory_used_bytes) - held) < 0.05 * held;
}

// One GPU beside its peers, over the time in which any of them worked, so that one that stopped shows as idle.
class Comparison {
 public:
  Comparison(const WatchedGpu& gpu, const Peers& peers) {
    double from = diagnosis_of(&gpu).working.start;
    double to = from + diagnosis_of(&gpu).working.seconds;
    for (const WatchedGpu* peer : peers) {
      from = std::min(from, diagnosis_of(peer).working.start);
      to = std::max(to, diagnosis_of(peer).working.start + diagnosis_of(peer).working.seconds);
    }
    const auto in_that_time = [&](const WatchedGpu& each) {
      std::vector<Interval> part = each.timeline;
      std::erase_if(part, [&](const Interval& interval) {
        const double middle = interval.start + interval.seconds / 2;
        return middle < from || middle > to;
      });
      return merged(part);
    };
    own_ = in_that_time(gpu);
    for (const WatchedGpu* peer : peers) others_.push_back(in_that_time(*peer));
  }

  [[nodiscard]] const Interval& own() const { return own_; }

  template <typename Read>
  [[nodiscard]] double theirs(Read read) const {
    std::vector<double> values;
    std::ranges::transform(others_, std::back_inserter(values), read);
    return median(values);
  }
  [[nodiscard]] double theirs(Signal signal) const {
    return theirs([&](const Interval& work) { return work.or_zero(signal); });
  }

  // The two kinds differ by more than a straggler does.
  [[nodiscard]] Signal common_clock() const {
    const auto counted = [](const Interval& work) { return work[Signal::clock_mhz].has_value(); };
    return counted(own_) && std::ranges::all_of(others_, counted) ? Signal::clock_mhz : Signal::reported_clock_mhz;
  }

  // Ranks that keep in step do the same work in a second, whatever their clocks. Other work has other clocks by right.
  [[nodiscard]] bool same_work() const {
    const auto alike = [&](Signal signal) {
      return std::abs(own_.or_zero(signal) - theirs(signal)) <=
             0.05 + 0.5 * std::max(own_.or_zero(signal), theirs(signal));
    };
    return own_.has_activity() ? alike(Signal::tensor) && alike(Signal::dram) && alike(Signal::fp32)
                               : alike(Signal::memory_busy);
  }

 private:
  Interval own_;
  std::vector<Interval> others_;
};

struct Lag {
  double size = 0;  // the share of its peers' pace that it lacks
  std::string evidence;
};

// GPUs that wait for a peer spin in a collective, so they are fully busy on a few SMs.
Lag lag_of(const WatchedGpu& gpu, const Peers& peers) {
  // Healthy boards of one model differ by about 3% under the power cap.
  constexpr double slower_clock = 0.07;
  constexpr double other_load = 0.15;
  const auto is_shared = [](const WatchedGpu* each) { return diagnosis_of(each).bottleneck == Bottleneck::shared; };
  if (is_shared(&gpu) && std::ranges::none_of(peers, is_shared))
    return {0.5, "another process shares it, and none of the others"};

  const Comparison beside(gpu, peers);
  const Interval& own = beside.own();
  const double running = beside.theirs([](const Interval& work) { return work.running(); });
  // One that merely finished its part first holds nobody up.
  const bool holds_them_up =
      beside.theirs(width_of) < 0.85 || (!own.has_activity() && diagnosis_of(&gpu).working.running() < 0.85);
  if (running >= 0.9 && running - own.running() >= other_load && holds_them_up) {
    return {
        1 + running - own.running(),
        fmt::format("it gets no work for {:.0f}% of the time, while the others stay busy", 100 * (1 - own.running()))};
  }
  if (!beside.same_work() || own.running() < running - 0.05) return {};
  const Signal clock = beside.common_clock();
  if (own[clock] > 0 && *own[clock] <= (1 - slower_clock) * beside.theirs(clock)) {
    return {1 - *own[clock] / beside.theirs(clock),
            fmt::format("it runs at {:.0f} MHz, and the others at about {:.0f}", *own[clock], beside.theirs(clock))};
  }
  const Signal load = own.has_activity() ? Signal::sms : Signal::busy;
  // Peers that ended early did not wait for it, so each counts while it worked.
  std::vector<double> loads;
  for (const WatchedGpu* peer : peers) loads.push_back(diagnosis_of(peer).working.or_zero(load));
  const double usual = std::max(median(loads), beside.theirs(load));
  if (const double more = own.or_zero(load) - usual; own.running() >= 0.9 && more >= other_load) {
    return {more, fmt::format("it works for {:.0f}% of the time, and the others for about {:.0f}%", 100 * *own[load],
                              100 * usual)};
  }
  return {};
}

}  // namespace

std::optional<Straggler> find_straggler(const WatchRun& run) {
  std::optional<Straggler> straggler;
  double largest = 0;
  for (const WatchedGpu& gpu : run.devices) {
    if (diagnosis_of(&gpu).working.seconds == 0) continue;
    Peers peers;
    for (const WatchedGpu& other : run.devices) {
      if (work_together(run, gpu, other)) peers.push_back(&other);
    }
    Lag lag = peers.empty() ? Lag{} : lag_of(gpu, peers);
    if (lag.size <= largest) continue;
    largest = lag.size;
    straggler = {gpu.device.gpu->ordinal, std::move(lag.evidence)};
  }
  return straggler;
}

}  // namespace truepeak::core
