#pragma once

// Reads what holds a GPU back from its activity. The thresholds come from PyTorch programs on H100 and H200 boards.

#include <span>

#include "core/catalog/device.hpp"
#include "core/records/watched.hpp"

namespace truepeak::core {

// Launches alone move up to 0.3 GB/s.
constexpr double copies_from_rate = 0.4 * giga;
// Copies fill the link, for a share of the time, from this part of what pinned transfers would carry in that time.
constexpr double link_filled_from = 0.6;
// As that share of the time: copies that never pause reach three quarters of a pinned transfer.
constexpr double all_the_time = 1.25;

// Copies over PCIe, in the busier direction.
struct LinkTraffic {
  double rate = 0;
  bool to_gpu = true;
  std::optional<double> pinned_rate;  // what this link carries at best

  [[nodiscard]] bool is_more_than_launches() const { return rate > copies_from_rate; }
  [[nodiscard]] bool fills_the_link(double share_of_time) const {
    return pinned_rate && rate >= link_filled_from * *pinned_rate * share_of_time;
  }
};

LinkTraffic traffic_in(const Interval& interval, const Device& device);

// While a kernel runs, the share of the SMs that have a part of it. Large kernels give over 0.8.
double width_of(const Interval& interval);

// Why no kernel runs in the rest of the time: `transfers`, `launches` or `host`.
Bottleneck reason_to_wait(const Interval& interval, const Device& device);

bool uses_nvlink(const Interval& interval);
// So much that the kernels which leave SMs empty are taken for those that talk to other GPUs.
bool communicates(const Interval& interval);

// What limits the SMs while they work: from `slow_multiplies` to `mixed`, or `busy` without GPM.
Bottleneck busiest_unit(const Interval& interval);

// How many processes have work at once, and so take turns; nothing if that cannot be told.
std::optional<double> rivals_in(const Interval& interval);
// The same from the probe alone, which also meets processes that NVML does not list.
std::optional<double> turns_in(const Interval& interval);

// The watched process's share of the driver's samples of whose turn it was; nothing without any.
std::optional<double> own_share_in(const Interval& interval);

// All of these together. Only a longer view shows `unused`, `graphics` and `throttled`.
Bottleneck bottleneck_in(const Interval& interval, const Device& device);

// What to tell a user about a bottleneck.
struct BottleneckText {
  std::string summary;
  std::vector<Candidate> candidates;
  std::vector<std::string> advice;
};

// For those that bottleneck_in() finds, except `idle` and `shared`. The sentences are in explanations.cpp.
BottleneckText describe(Bottleneck bottleneck, const Interval& work, const Device& device);

// Which part of a timeline is the watched work.
bool is_at_rest(const Interval& interval);

// Whether NVML lists anyone. In some containers, and under WSL, it never does.
bool lists_processes(const Interval& interval);

// From the GPU's first real work to its last, which leaves out a program's start-up and exit. Empty for an idle GPU,
// and for one on which NVML lists only processes that were there before the watched command.
std::span<const Interval> working_part(std::span<const Interval> timeline);

}  // namespace truepeak::core
