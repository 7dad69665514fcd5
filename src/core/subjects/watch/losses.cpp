#include "core/subjects/watch/losses.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/ledger/policy.hpp"
#include "core/rules/host_advice.hpp"
#include "core/rules/rules.hpp"
#include "core/subjects/watch/bottleneck.hpp"

namespace truepeak::core {
namespace {

// A ledger's figures must stay above 0.
constexpr double least_share = 1e-3;
// Shares of the time. With less of the first nothing inside the kernels matters, and with less of the second no unit.
constexpr double has_kernels_from = 0.02;
constexpr double unit_matters_from = 0.01;
// A process that gets this much of the GPU is as good as alone.
constexpr double alone_from = 0.95;
// The last wave of even a large kernel leaves some SMs empty: PyTorch's have 88% to 98% of them at work.
constexpr double full_width_from = 0.85;
// On an H100 the library's fallback kernels keep the tensor cores 25% busy while they reach 12% of the peak.
constexpr double activity_of_fallback_kernels = 2.1;
// Fewer SMs are given with a decimal.
constexpr double whole_sms_from = 10;

struct Yardstick {
  Signal unit;
  Metric metric;
};

bool has_kernels(const Interval& work) { return work.running() >= has_kernels_from; }

std::optional<Yardstick> yardstick_for(const Interval& work) {
  constexpr std::array<Yardstick, 4> all{{{Signal::fp32, Metric::fp32},
                                          {Signal::tensor, Metric::tensor_bf16},
                                          {Signal::dram, Metric::memory_copy},
                                          {Signal::fp64, Metric::fp64}}};
  const Yardstick busiest =
      *std::ranges::max_element(all, {}, [&](const Yardstick& each) { return work.or_zero(each.unit); });
  if (!has_kernels(work) || busiest_unit(work) == Bottleneck::busy || work.or_zero(busiest.unit) < unit_matters_from)
    return std::nullopt;
  return busiest;
}

std::optional<Finding> time_without_kernels(const Interval& work, const Device& device) {
  if (rules::negligible(work.running())) return std::nullopt;
  const double waiting = 1 - work.running();
  const Bottleneck reason = reason_to_wait(work, device);
  return Finding{.cause = reason == Bottleneck::transfers  ? Cause::transfers
                          : reason == Bottleneck::launches ? Cause::launch_overhead
                                                           : Cause::host_wait,
                 .kept = std::max(work.running(), least_share),
                 .evidence = fmt::format("no kernel ran for {} of {}", format_seconds(waiting * work.seconds),
                                         format_seconds(work.seconds)),
                 .recoverable = waiting,
                 .advice = waiting > policy::limited_above ? describe(reason, work, device).advice.front() : ""};
}

// By the probe's wait, interval by interval.
std::optional<Finding> turns_by_probe(std::span<const Interval> working) {
  double known = 0;
  double own = 0;
  double most = 1;
  for (const Interval& interval : working) {
    if (!turns_in(interval)) continue;
    const double rivals = rivals_in(interval).value();
    known += interval.seconds;
    own += interval.seconds / rivals;
    most = std::max(most, rivals);
  }
  if (known == 0) return std::nullopt;
  const double kept = own / known;
  return Finding{.kept = kept,
                 .evidence = fmt::format("{}{:.0f} processes take turns",
                                         kept * most > 1 + policy::limited_above ? "at times, " : "", most)};
}

// Five times a second the driver notes whose turn it is, so only the sum over many intervals means anything.
std::optional<Finding> turns_by_driver(std::span<const Interval> working) {
  const auto share = own_share_in(merged(working));
  const auto met = std::ranges::count_if(working, [](const Interval& each) { return each[Signal::others_busy] > 0; });
  if (!share || met < 2) return std::nullopt;
  return Finding{
      .kept = std::max(*share, least_share),
      .evidence = fmt::format("other processes had the GPU in {:.0f}% of the driver's samples", 100 * (1 - *share))};
}

std::optional<Finding> turns_of_others(std::span<const Interval> working, const Device& device) {
  auto finding = turns_by_probe(working);
  if (!finding) finding = turns_by_driver(working);
  if (!finding || finding->kept >= alone_from) return std::nullopt;
  finding->cause = Cause::shared_device;
  finding->recoverable = 1 - finding->kept;
  finding->advice = fmt::format("Give each process a GPU of its own ({} lists the processes). That can make it {}.",
                                process_viewer(identify(device), device.settings), rules::gain_text(finding->kept));
  return finding;
}

std::optional<Finding> empty_sms(const Interval& work, const Device& device) {
  const double width = std::clamp(width_of(work), least_share, 1.0);
  if (!has_kernels(work) || rules::negligible(width)) return std::nullopt;
  const double recoverable = std::max(0.0, 1 - width / full_width_from) * work.running();
  const Bottleneck reason = communicates(work) ? Bottleneck::communication : Bottleneck::small_kernels;
  const int all_sms = device.gpu.value().sms;
  const double sms = width * all_sms;
  return Finding{.cause = communicates(work) ? Cause::communication : Cause::empty_sms,
                 .kept = width,
                 .evidence = fmt::format("its kernels use {:.{}f} of {} SMs on average", sms,
                                         sms < whole_sms_from ? 1 : 0, all_sms),
                 .recoverable = recoverable,
                 .advice = recoverable > policy::limited_above && 1 - work.running() < policy::limited_above
                               ? describe(reason, work, device).advice.front()
                               : ""};
}

// Adds the clock's findings, and returns the share of the rated clock that they leave.
double add_clock(std::span<const Interval> working, const Interval& work, const Device& device, Metric metric,
                 WatchedLosses& losses) {
  WatchedLosses clock = clock_losses(working, device, is_memory(metric) ? Metric::fp32 : metric);
  losses.concerns = std::move(clock.concerns);
  losses.throttling = std::move(clock.throttling);
  double kept = 1;
  for (Finding& finding : clock.findings) {
    const bool paces_the_work =
        has_kernels(work) && (!is_memory(metric) || finding.kept < policy::clock_starves_memory_below);
    if (!paces_the_work && !finding.degraded) continue;
    finding.recoverable *= work.running();
    const bool already_a_fault = losses.throttle && losses.throttle->degraded;
    if (!already_a_fault && (finding.degraded || finding.recoverable > policy::limited_above))
      losses.throttle = finding;
    kept *= finding.kept;
    losses.findings.push_back(std::move(finding));
  }
  return kept;
}

// The log gives the time of all the multiplies, and the rest of the kernels' time does no tensor work that it shows.
void add_multiplies(const Misalignment& misalignment, bool of_tensor_activity, std::vector<Finding>& findings) {
  double lost = misalignment.share;
  if (of_tensor_activity) {
    const double at_full_speed = misalignment.misaligned - misalignment.share;
    lost =
        std::max(0.0, misalignment.misaligned - activity_of_fallback_kernels * at_full_speed) / misalignment.multiplies;
  }
  if (of_tensor_activity && !rules::negligible(misalignment.multiplies)) {
    findings.push_back({.cause = Cause::memory_bound,
                        .kept = misalignment.multiplies,
                        .basis = Basis::model,
                        .evidence = "time spent in kernels other than multiplies, most of which only move data"});
  }
  const std::string shape = to_string(misalignment.worst.multiply.shape);
  findings.push_back(
      {.cause = Cause::alignment,
       .kept = std::max(1 - lost, least_share),
       .basis = Basis::model,
       .evidence = fmt::format("misaligned multiplies lose {:.0f}% of the kernels' time", 100 * misalignment.share),
       .recoverable = misalignment.share,
       .advice = fmt::format("For {}, {}; `truepeak gemm {}` measures the gain.", shape,
                             alignment_remedy(misalignment.worst.multiply), shape)});
}

std::optional<Finding> ceiling(const Device& device, Metric metric) {
  // No library runs plain FP64 at its ceiling on a board that has tensor cores for it.
  if (metric == Metric::fp64) return std::nullopt;
  const auto usual = typical(identify(device), is_memory(metric) ? std::string(id_of(metric)) : multiply_id(metric));
  if (!usual) return std::nullopt;
  return Finding{.cause = Cause::practical_ceiling,
                 .kept = usual->usual,
                 .basis = Basis::typical,
                 .evidence = is_memory(metric) ? "what a large copy reaches" : "what a large multiply reaches"};
}

}  // namespace

Finding WatchedLosses::of(Cause cause) const {
  const auto found = std::ranges::find(findings, cause, &Finding::cause);
  return found == findings.end() ? Finding{cause} : *found;
}

WatchedLosses losses_in(std::span<const Interval> working, const Device& device,
                        const std::optional<Misalignment>& misalignment) {
  const Interval work = merged(working);
  const auto yardstick = yardstick_for(work);
  const bool by_memory = yardstick && is_memory(yardstick->metric);
  WatchedLosses losses;
  for (const auto& finding :
       {time_without_kernels(work, device), turns_of_others(working, device), empty_sms(work, device)}) {
    if (finding) losses.findings.push_back(*finding);
  }
  const double clock = add_clock(working, work, device, yardstick ? yardstick->metric : Metric::fp32, losses);
  if (misalignment) add_multiplies(*misalignment, yardstick && yardstick->unit == Signal::tensor, losses.findings);
  if (!yardstick) return losses;
  if (const auto finding = ceiling(device, yardstick->metric)) losses.findings.push_back(*finding);
  losses.busiest = yardstick->unit;
  losses.reached = work.or_zero(yardstick->unit) * losses.of(Cause::shared_device).kept * (by_memory ? 1 : clock);
  return losses;
}

}  // namespace truepeak::core
