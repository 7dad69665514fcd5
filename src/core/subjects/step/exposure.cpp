#include "core/subjects/step/exposure.hpp"

#include <algorithm>
#include <array>

#include "core/subjects/step/reading/schedule.hpp"

namespace truepeak::core {
namespace {

// In the order in which they take an instant.
enum class Claim : std::uint8_t { computing, communicating, waiting_for_ranks, copying };

struct Edge {
  double time;
  bool ends;
  Claim claim;
  std::size_t activity;
};

std::vector<Edge> edges_of(const StepSample& sample) {
  std::vector<Edge> edges;
  const auto add = [&](std::size_t index, Claim claim, double from, double to) {
    edges.insert(edges.end(), {{from, false, claim, index}, {to, true, claim, index}});
  };
  for (std::size_t i = 0; i < sample.activities.size(); ++i) {
    const Activity& activity = sample.activities[i];
    const double joined = activity.start + activity.waits_for_ranks;
    if (activity.waits_for_ranks > 0) add(i, Claim::waiting_for_ranks, activity.start, joined);
    add(i,
        sample.communicates(activity) ? Claim::communicating
        : activity.is_transfer()      ? Claim::copying
                                      : Claim::computing,
        joined, activity.end());
  }
  std::ranges::stable_sort(edges, {}, [](const Edge& edge) { return std::pair{edge.time, edge.ends}; });
  return edges;
}

// `next` is what ends the pause.
void add_idle(const StepSample& sample, double from, double to, const Activity* next, std::vector<Idle>& idle) {
  if (to - from <= longest_queued_gap_seconds) return idle.push_back({from, to - from, Cause::launch_overhead});
  const bool by_host = next == nullptr || next->held_by_host;
  // Without launches, a trace cannot tell the host's own work from its launching, or from a neighbour's turn.
  const bool is_alone = !sample.recorded || sample.recorded->turns.processes + sample.recorded->turns.strangers <= 1;
  if (!by_host)
    return idle.push_back({from, to - from, !sample.has_launches && is_alone ? Cause::host_wait : Cause::unexplained});
  for (auto pause = std::ranges::upper_bound(sample.pauses, from, {}, &HostPause::end);
       pause != sample.pauses.end() && pause->start < to; ++pause) {
    if (pause->start > from) idle.push_back({from, pause->start - from, Cause::launch_overhead});
    const double start = std::max(from, pause->start);
    from = std::min(to, pause->end);
    idle.push_back({start, from - start, Cause::host_wait});
  }
  if (to > from) idle.push_back({from, to - from, Cause::launch_overhead});
}

}  // namespace

double Exposure::unaccounted_seconds() const {
  double sum = 0;
  for (const Idle& pause : idle) sum += pause.cause == Cause::unexplained ? pause.seconds : 0;
  return sum;
}

double Exposure::idle_seconds() const {
  double sum = 0;
  for (const Idle& pause : idle) sum += pause.seconds;
  return sum;
}

Exposure exposure_of(const StepSample& sample) {
  Exposure exposure{.seconds = std::vector<double>(sample.activities.size())};
  // For each claim: how many make it now, and what one that had always made it would have been given.
  std::array<int, 4> running{};
  std::array<double, 4> earned{};
  double now = 0;
  for (const Edge& edge : edges_of(sample)) {
    const auto first =
        static_cast<std::size_t>(std::ranges::find_if(running, [](int count) { return count > 0; }) - running.begin());
    if (first < running.size()) earned.at(first) += (edge.time - now) / running.at(first);
    if (first == static_cast<std::size_t>(Claim::waiting_for_ranks)) exposure.waiting_for_ranks += edge.time - now;
    if (first == running.size() && edge.time > now)
      add_idle(sample, now, edge.time, &sample.activities[edge.activity], exposure.idle);
    now = edge.time;
    const auto claim = static_cast<std::size_t>(edge.claim);
    running.at(claim) += edge.ends ? -1 : 1;
    exposure.seconds[edge.activity] += edge.ends ? earned.at(claim) : -earned.at(claim);
  }
  if (sample.device.step.seconds > now) add_idle(sample, now, sample.device.step.seconds, nullptr, exposure.idle);
  return exposure;
}

}  // namespace truepeak::core
