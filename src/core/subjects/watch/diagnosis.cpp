#include "core/subjects/watch/diagnosis.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "core/ledger/policy.hpp"
#include "core/rules/host_advice.hpp"
#include "core/rules/limits.hpp"
#include "core/subjects/watch/bottleneck.hpp"
#include "core/subjects/watch/losses.hpp"

namespace truepeak::core {
namespace {

// The thresholds come from PyTorch programs on H100 and H200 boards. The first five are shares of the time.
constexpr double other_process_counts_from = 0.2;
constexpr double misalignment_leads_from = 0.3;
constexpr double phase_leads_from = 0.6;
constexpr double curable_phase_leads_from = 0.25;
constexpr double graphics_wait_below = 0.9;
// Multiplies and streaming kernels in turn are what a model is made of, and a tuned one is this busy with them.
constexpr double units_add_up_from = 0.7;
// Windows starts to move buffers before the memory is quite full.
constexpr double memory_full_from = 0.94;
// The mean count of the processes that were there before the command.
constexpr double earlier_processes_from = 0.5;
// For the remarks on how long the GPU worked.
constexpr double long_pause_seconds = 10;
constexpr std::size_t fewest_intervals_for_halves = 8;

// A bottleneck, and what to say of it.
struct Named {
  Bottleneck bottleneck;
  BottleneckText text;
};

// From here on in the list, it is the hardware that sets the pace.
bool is_a_unit(Bottleneck bottleneck) { return bottleneck >= Bottleneck::tensor; }

// How busy a process that is still there kept the GPU just before the command came; nothing if hardly at all.
std::optional<double> earlier_process_load(const WatchedGpu& gpu, const Interval& work) {
  if (!gpu.busy_before ||
      work.or_zero(Signal::processes) - work.or_zero(Signal::new_processes) < earlier_processes_from)
    return std::nullopt;
  const auto first =
      std::ranges::find_if(gpu.timeline, [](const Interval& each) { return each[Signal::new_processes] > 0; });
  const std::span<const Interval> before(gpu.timeline.begin(), first);
  const double load =
      before.empty() ? *gpu.busy_before : merged(before.last(std::min<std::size_t>(before.size(), 4))).running();
  return load >= other_process_counts_from ? std::optional(load) : std::nullopt;
}

std::optional<Named> name_sharing(const WatchedGpu& gpu, const Interval& work, const WatchedLosses& losses) {
  if (const double kept = losses.of(Cause::shared_device).kept; 1 - kept > other_process_counts_from) {
    return Named{Bottleneck::shared,
                 {fmt::format("It is shared: other processes take turns on it, which leaves the watched one about "
                              "{:.0f}% of its time. The activity below includes all of them.",
                              100 * kept)}};
  }
  const auto load = earlier_process_load(gpu, work);
  if (!load || rivals_in(work)) return std::nullopt;
  return Named{Bottleneck::shared,
               {.summary = fmt::format("It is shared: another process kept it {:.0f}% busy before the command "
                                       "started, and is still there. The activity below includes both.",
                                       100 * *load),
                .advice = {"Watch the command on a GPU of its own; `nvidia-smi` lists the processes."}}};
}

// Means that mix the units may come from phases that each have one. One is named if it lasts most of the time, or
// a quarter of it where something can be done about it.
std::optional<Named> name_phase(std::span<const Interval> working, const Device& device) {
  std::map<Bottleneck, std::vector<Interval>> phases;
  for (const Interval& interval : working) phases[bottleneck_in(interval, device)].push_back(interval);
  for (const Bottleneck unit :
       {Bottleneck::slow_multiplies, Bottleneck::fp32, Bottleneck::tensor, Bottleneck::memory, Bottleneck::fp64}) {
    const Interval phase = merged(phases[unit]);
    const double share = phase.seconds / merged(working).seconds;
    const bool curable = unit == Bottleneck::slow_multiplies || unit == Bottleneck::fp32;
    if (share < (curable ? curable_phase_leads_from : phase_leads_from)) continue;
    Named named{unit, describe(unit, phase, device)};
    named.text.summary += fmt::format(" That describes {:.0f}% of the run.", 100 * share);
    return named;
  }
  return std::nullopt;
}

Named name_own_work(std::span<const Interval> working, const Device& device,
                    const std::optional<Misalignment>& misalignment) {
  Interval work = merged(working);
  work[Signal::processes].reset();
  Bottleneck bottleneck = bottleneck_in(work, device);
  // Rare bursts of work.
  if (bottleneck == Bottleneck::idle) bottleneck = Bottleneck::host;
  const bool unclear = bottleneck == Bottleneck::mixed || bottleneck == Bottleneck::busy;
  if (misalignment &&
      (bottleneck == Bottleneck::slow_multiplies || (unclear && misalignment->share > misalignment_leads_from))) {
    return {Bottleneck::slow_multiplies,
            {fmt::format("Misaligned matrix multiplies leave its tensor cores waiting. The worst is {}.",
                         to_string(misalignment->worst.multiply.shape))}};
  }
  if (auto phase = unclear ? name_phase(working, device) : std::nullopt) return *std::move(phase);
  return {bottleneck, describe(bottleneck, work, device)};
}

Named name_bottleneck(const WatchedGpu& gpu, std::span<const Interval> working, const WatchedLosses& losses,
                      const std::optional<Misalignment>& misalignment) {
  Named named = name_sharing(gpu, merged(working), losses).value_or(name_own_work(working, gpu.device, misalignment));
  if (!losses.throttle && std::ranges::count(losses.concerns, Verdict::suspect, &Concern::at_least) > 0)
    return {Bottleneck::throttled, {"It is throttled: the board is protecting itself."}};
  if (losses.throttle && (losses.throttle->degraded || is_a_unit(named.bottleneck)))
    return {Bottleneck::throttled, {fmt::format("It is throttled: {}.", losses.throttle->evidence)}};
  if (const Finding cap = losses.of(Cause::power_cap);
      1 - cap.kept > policy::advise_above && is_a_unit(named.bottleneck)) {
    named.text.summary += fmt::format(" The power cap lowers its clock by {:.0f}%{}.", 100 * (1 - cap.kept),
                                      cap.recoverable > 0 ? "" : ", which is usual in such work");
  }
  return named;
}

// Why the GPU may be shared, where that is not proven.
std::optional<std::string> sign_of_sharing(const WatchedGpu& gpu, const Interval& work) {
  if (const auto load = earlier_process_load(gpu, work); load && !own_share_in(work))
    return fmt::format("another process kept it {:.0f}% busy before the command, and may still be at work",
                       100 * *load);
  const double processes = std::round(work.or_zero(Signal::processes));
  if (processes >= 2 && !rivals_in(work))
    return fmt::format("{:.0f} processes are on it, and the driver does not say whether they take turns", processes);
  if (processes >= 2 || turns_in(work).value_or(1) < 2) return std::nullopt;
  return "truepeak's probe kernel waited for more than one turn, so something that NVML does not list may be at work, "
         "such as graphics or another container";
}

// The kernels then look busy while they wait for the link.
bool may_spill(const Interval& work, const Device& device) {
  const double full = memory_full_from * static_cast<double>(device.gpu.value().memory_bytes);
  return pages_memory(device.settings) && work.or_zero(Signal::memory_used_bytes) > full;
}

// What the finding and the evidence beside it say against an all-clear.
void add_concerns(const WatchedGpu& gpu, const Interval& work, Bottleneck bottleneck, std::vector<Concern>& concerns) {
  if (may_spill(work, gpu.device)) {
    concerns.push_back({Verdict::unknown,
                        "A smaller batch or model may be many times faster, if it fits into the GPU's memory.",
                        Candidate{Cause::spilled_memory, "the GPU's memory is full. " + std::string(spill_check)}});
  }
  if (const auto sign = sign_of_sharing(gpu, work); sign && bottleneck != Bottleneck::shared)
    concerns.push_back({.at_least = Verdict::unknown, .candidate = Candidate{Cause::shared_device, *sign}});
  const bool adds_up = work.or_zero(Signal::tensor) + work.or_zero(Signal::dram) >= units_add_up_from * work.running();
  if (!is_a_unit(bottleneck)) concerns.push_back({Verdict::limited});
  if (bottleneck == Bottleneck::busy || (bottleneck == Bottleneck::mixed && !adds_up))
    concerns.push_back({Verdict::unknown});
}

void remark_on_the_span(std::span<const Interval> working, const Interval& work, double watched_seconds,
                        std::vector<std::string>& remarks) {
  if (watched_seconds - work.seconds > std::max(work.seconds / 2, long_pause_seconds)) {
    remarks.push_back(fmt::format(
        "The GPU worked for only {} of {}. The rest was spent on the host before and after, and is left out above.",
        format_seconds(work.seconds), format_seconds(watched_seconds)));
  }
  const double waiting = 1 - work.running();
  if (waiting > policy::limited_above && working.size() >= fewest_intervals_for_halves &&
      1 - merged(working.last(working.size() / 2)).running() < waiting / 4)
    remarks.emplace_back(
        "Nearly all the waiting is in the first half, so it may be start-up, which matters less in a longer run.");
  if (work.seconds < 1) remarks.emplace_back("Under a second of work is little to judge by.");
}

// Windows has no way to record a program unchanged. Under WSL, the program is a Linux one.
Decider way_to_profile(const BoardSettings& settings) {
  if (settings.driver_model.value_or(DriverModel::wsl) != DriverModel::wsl)
    return {"truepeak profile TRACE", "on a trace from PyTorch's profiler or Nsight Systems"};
  return {"truepeak profile -- COMMAND", "with your program's command"};
}

// From outside, one sees that the GPU waits or is badly used, but not which of the program's calls does that.
bool leaves_the_cause_open(const Diagnosis& diagnosis) {
  switch (diagnosis.bottleneck) {
    case Bottleneck::host:
    case Bottleneck::launches:
    case Bottleneck::small_kernels:
    case Bottleneck::mixed:
    case Bottleneck::busy: return true;
    case Bottleneck::slow_multiplies: return !diagnosis.ledger.candidates.empty();
    default: return diagnosis.ledger.verdict == Verdict::unknown;
  }
}

Diagnosis without_work(const WatchedGpu& gpu) {
  const Interval whole = merged(gpu.timeline);
  if (gpu.timeline.empty()) return {.summary = "The watch was too short to see anything."};
  if (!whole[Signal::busy] && !whole.has_activity())
    return {.bottleneck = Bottleneck::busy, .summary = "The driver does not report whether it is busy."};
  const bool is_held = whole[Signal::processes] > 0;
  if (lists_processes(whole) && whole[Signal::new_processes] == 0) {
    Diagnosis unused{.bottleneck = Bottleneck::unused, .summary = "The command did not use it."};
    if (is_held && !is_at_rest(whole)) {
      unused.summary += fmt::format(
          " Another process kept it {:.0f}% busy. If that is a server which works for the command, judge it with "
          "`truepeak watch --duration`.",
          100 * whole.running());
    }
    return unused;
  }
  return {.summary = is_held ? "A process had it open, but gave it almost no work." : "Nothing ran on it."};
}

}  // namespace

Diagnosis diagnose(const WatchedGpu& gpu, const std::optional<Misalignment>& misalignment) {
  const auto working = working_part(gpu.timeline);
  if (working.empty()) return without_work(gpu);
  const Interval work = merged(working);
  // A desktop or a game waits for the display by design.
  if (work[Signal::processes] == 0 && work[Signal::graphics_processes] > 0 && work.running() < graphics_wait_below) {
    return {.bottleneck = Bottleneck::graphics,
            .summary =
                fmt::format("No CUDA program ran on it. Graphics kept it {:.0f}% busy, which truepeak does not judge.",
                            100 * work.running())};
  }
  WatchedLosses losses = losses_in(working, gpu.device, misalignment);
  auto [bottleneck, text] = name_bottleneck(gpu, working, losses, misalignment);
  if (bottleneck == Bottleneck::slow_multiplies) text.advice.push_back(losses.of(Cause::alignment).advice);
  Remarks remarks{.opening = std::move(text.advice), .candidates = std::move(text.candidates)};
  if (uses_nvlink(work) && losses.of(Cause::empty_sms).recoverable > policy::advise_above && is_a_unit(bottleneck))
    remarks.candidates.push_back(
        {Cause::communication,
         "NVLink is in use, and collective operations leave most SMs empty; a profile shows their time"});
  remark_on_the_span(working, work, merged(gpu.timeline).seconds, remarks.closing);

  Account account{.unit = Unit::share,
                  .start = 1,
                  .remainder = "what happens inside the kernels",
                  .findings = losses.findings,
                  .needs_result = false,
                  .concerns = losses.concerns,
                  .decider = way_to_profile(gpu.device.settings),
                  .remarks = [&](const Standing& /*standing*/, const Ledger& /*ledger*/) { return remarks; }};
  add_concerns(gpu, work, bottleneck, account.concerns);
  return {bottleneck,     std::move(text.summary),      work,
          losses.busiest, std::move(losses.throttling), build_ledger(account, losses.reached)};
}

std::optional<std::string> advice_to_profile(const WatchedGpu& gpu) {
  const Diagnosis& diagnosis = gpu.diagnosis;
  if (diagnosis.working.seconds <= 0 || !leaves_the_cause_open(diagnosis)) return std::nullopt;
  const auto [command, when] = way_to_profile(gpu.device.settings);
  return fmt::format("To find the cause inside the program, run `{}` {}.", command, when);
}

void explain_watch(WatchRun& run) {
  const auto misalignment = price_multiplies(run);
  for (WatchedGpu& gpu : run.devices) {
    if (!gpu.error) gpu.diagnosis = diagnose(gpu, misalignment);
  }
  run.straggler = find_straggler(run);
}

}  // namespace truepeak::core
