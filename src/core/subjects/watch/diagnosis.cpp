#include "core/subjects/watch/diagnosis.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "core/base/text.hpp"
#include "core/ledger/policy.hpp"
#include "core/rules/host_advice.hpp"
#include "core/rules/limits.hpp"
#include "core/rules/rules.hpp"
#include "core/subjects/watch/explanations.hpp"
#include "core/subjects/watch/losses.hpp"
#include "core/subjects/watch/multiply_costs.hpp"

namespace truepeak::core {
namespace {

// The thresholds come from PyTorch programs on H100 and H200 boards. All are shares of the time.
constexpr double neighbour_counts_from = 0.2;
constexpr double misalignment_leads_from = 0.3;
constexpr double phase_leads_from = 0.6;
constexpr double curable_phase_leads_from = 0.25;
constexpr double graphics_wait_below = 0.9;
// Multiplies and streaming kernels in turn are what a model is made of, and a tuned one is this busy with them.
constexpr double units_add_up_from = 0.7;
// Windows starts to move buffers before the memory is quite full.
constexpr double memory_full_from = 0.94;

struct Named {
  Bottleneck bottleneck;
  Telling telling;
};

// From here on in the list, it is the hardware that sets the pace.
bool is_a_unit(Bottleneck bottleneck) { return bottleneck >= Bottleneck::tensor; }

// How busy a process that is still there kept the GPU just before the command came; nothing if hardly at all.
std::optional<double> neighbours_load(const WatchedGpu& gpu, const Interval& work) {
  if (!gpu.busy_before || work.or_zero(Signal::processes) - work.or_zero(Signal::new_processes) < 0.5)
    return std::nullopt;
  const auto first =
      std::ranges::find_if(gpu.timeline, [](const Interval& each) { return each[Signal::new_processes] > 0; });
  const std::span<const Interval> before(gpu.timeline.begin(), first);
  const double load =
      before.empty() ? *gpu.busy_before : merged(before.last(std::min<std::size_t>(before.size(), 4))).running();
  return load >= neighbour_counts_from ? std::optional(load) : std::nullopt;
}

std::optional<Named> name_sharing(const WatchedGpu& gpu, const Interval& work, const Losses& losses) {
  if (const double kept = losses.of(Cause::shared_device).kept; 1 - kept > neighbour_counts_from) {
    return Named{
        Bottleneck::shared,
        {fmt::format(
            "It is shared: other processes take turns on it, which leaves the watched one about {:.0f}% of its "
            "time. The activity below is that of all of them.",
            100 * kept)}};
  }
  const auto load = neighbours_load(gpu, work);
  if (!load || rivals_in(work)) return std::nullopt;
  return Named{Bottleneck::shared,
               {.summary = fmt::format("It is shared: another process kept it {:.0f}% busy until the command came, and "
                                       "is still there. The activity below is that of both.",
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
    if (share <
        (unit == Bottleneck::slow_multiplies || unit == Bottleneck::fp32 ? curable_phase_leads_from : phase_leads_from))
      continue;
    Named named{unit, tell(unit, phase, device)};
    named.telling.summary += fmt::format(" That describes {:.0f}% of the run.", 100 * share);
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
            {fmt::format("Misaligned multiplies, above all {}, starve its tensor cores.",
                         to_string(misalignment->worst.multiply.shape))}};
  }
  if (auto phase = unclear ? name_phase(working, device) : std::nullopt) return *std::move(phase);
  return {bottleneck, tell(bottleneck, work, device)};
}

Named name_bottleneck(const WatchedGpu& gpu, std::span<const Interval> working, const Device& device,
                      const Losses& losses, const std::optional<Misalignment>& misalignment) {
  Named named = name_sharing(gpu, merged(working), losses).value_or(name_own_work(working, device, misalignment));
  if (const auto fault = std::ranges::find(losses.concerns, Verdict::suspect, &Concern::at_least);
      fault != losses.concerns.end() && !losses.throttle)
    return {Bottleneck::throttled, {"It is throttled: the board is protecting itself."}};
  if (losses.throttle && (losses.throttle->degraded || is_a_unit(named.bottleneck)))
    return {Bottleneck::throttled, {fmt::format("It is throttled: {}.", losses.throttle->evidence)}};
  if (const Finding cap = losses.of(Cause::power_cap);
      1 - cap.kept > policy::advise_above && is_a_unit(named.bottleneck)) {
    named.telling.summary += fmt::format(" The power cap takes {:.0f}% of its clock{}.", 100 * (1 - cap.kept),
                                         cap.recoverable > 0 ? "" : ", which is usual in such work");
  }
  return named;
}

std::optional<Candidate> unproven_sharing(const WatchedGpu& gpu, const Interval& work) {
  if (const auto load = neighbours_load(gpu, work); load && !own_share_in(work)) {
    return Candidate{
        Cause::shared_device,
        fmt::format("another process kept it {:.0f}% busy until the command came, so some of this activity may be its",
                    100 * *load)};
  }
  const double processes = std::round(work.or_zero(Signal::processes));
  if (processes >= 2 && !rivals_in(work)) {
    return Candidate{
        Cause::shared_device,
        fmt::format("{:.0f} processes are on it, and the driver does not say whether they take turns", processes)};
  }
  if (processes >= 2 || turns_in(work).value_or(1) < 2) return std::nullopt;
  return Candidate{Cause::shared_device,
                   "a probe waited for more than one turn, so something that NVML does not list may "
                   "be at work, such as graphics or another container"};
}

// The kernels then look busy while they wait for the link.
bool may_spill(const Interval& work, const Device& device) {
  return pages_memory(device.settings) &&
         work.or_zero(Signal::memory_used_bytes) > memory_full_from * static_cast<double>(device.gpu->memory_bytes);
}

// What the finding and the evidence beside it say against an all-clear.
void add_concerns(const WatchedGpu& gpu, const Device& device, const Interval& work, Bottleneck bottleneck,
                  std::vector<Concern>& concerns) {
  if (may_spill(work, device)) {
    concerns.push_back({Verdict::unknown,
                        "A smaller batch or model may be many times faster, if it fits into the GPU's memory.",
                        Candidate{Cause::spilled_memory, "the GPU's memory is full. " + std::string(spill_check)}});
  }
  if (auto doubt = unproven_sharing(gpu, work); doubt && bottleneck != Bottleneck::shared)
    concerns.push_back({.at_least = Verdict::unknown, .candidate = std::move(doubt)});
  const bool adds_up = work.or_zero(Signal::tensor) + work.or_zero(Signal::dram) >= units_add_up_from * work.running();
  if (!is_a_unit(bottleneck)) concerns.push_back({Verdict::limited});
  if (bottleneck == Bottleneck::busy || (bottleneck == Bottleneck::mixed && !adds_up))
    concerns.push_back({Verdict::unknown});
}

void remark_on_the_span(std::span<const Interval> working, const Interval& work, double watched_seconds,
                        std::vector<std::string>& remarks) {
  if (watched_seconds - work.seconds > std::max(work.seconds / 2, 10.0)) {
    remarks.push_back(
        fmt::format("The GPU worked for only {} of {}. The time before and after, which is the host's, "
                    "is left out above.",
                    format_seconds(work.seconds), format_seconds(watched_seconds)));
  }
  const double waiting = 1 - work.running();
  if (waiting > policy::limited_above && working.size() >= 8 &&
      1 - merged(working.last(working.size() / 2)).running() < waiting / 4)
    remarks.emplace_back(
        "Nearly all the waiting is in the first half, so it may be start-up that a longer run makes up for.");
  if (work.seconds < 1) remarks.emplace_back("Under a second of work is little to judge by.");
}

Diagnosis without_work(const WatchedGpu& gpu) {
  const Interval whole = merged(gpu.timeline);
  if (gpu.timeline.empty()) return {.summary = "The watch was too short to see anything."};
  if (!whole[Signal::busy] && !whole.has_activity())
    return {.bottleneck = Bottleneck::busy, .summary = "The driver does not say whether it works."};
  const bool is_held = whole[Signal::processes] > 0;
  if (lists_processes(whole) && whole[Signal::new_processes] == 0) {
    Diagnosis unused{.bottleneck = Bottleneck::unused, .summary = "The command did not use it."};
    if (is_held && !is_at_rest(whole)) {
      unused.summary += fmt::format(
          " Another process kept it {:.0f}% busy; if that is the command's server, `truepeak watch --duration` judges "
          "it.",
          100 * whole.running());
    }
    return unused;
  }
  return {.summary = is_held ? "A process held it, but gave it next to no work." : "Nothing ran on it."};
}

}  // namespace

Diagnosis diagnose(const WatchedGpu& gpu, const Device& device, const std::optional<Misalignment>& misalignment) {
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
  Losses losses = losses_in(working, device, misalignment);
  auto [bottleneck, telling] = name_bottleneck(gpu, working, device, losses, misalignment);
  if (bottleneck == Bottleneck::slow_multiplies) telling.advice.push_back(losses.of(Cause::alignment).advice);
  Remarks remarks{.opening = std::move(telling.advice), .candidates = std::move(telling.candidates)};
  if (uses_nvlink(work) && losses.of(Cause::empty_sms).recoverable > policy::advise_above && is_a_unit(bottleneck))
    remarks.candidates.push_back(
        {Cause::communication,
         "NVLink is in use, and collectives leave most SMs empty; Nsight Systems shows their time"});
  remark_on_the_span(working, work, merged(gpu.timeline).seconds, remarks.closing);

  Account account{.unit = Unit::share,
                  .start = 1,
                  .remainder = "what happens inside the kernels",
                  .findings = losses.findings,
                  .needs_result = false,
                  .concerns = losses.concerns,
                  .decider = Decider{"nsys profile --stats=true", "with the program's command after it"},
                  .remarks = [&](const Standing& /*standing*/, const Ledger& /*ledger*/) { return remarks; }};
  add_concerns(gpu, device, work, bottleneck, account.concerns);
  return {bottleneck,     std::move(telling.summary),   work,
          losses.busiest, std::move(losses.throttling), build_ledger(account, losses.reached)};
}

}  // namespace truepeak::core
