#include "core/subjects/step/step_ledger.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/ledger/account.hpp"
#include "core/ledger/policy.hpp"
#include "core/subjects/step/board_state.hpp"
#include "core/subjects/step/changes/changes.hpp"

namespace truepeak::core {
namespace {

// The model misses the steps of healthy boards by less than this.
constexpr double healthy_step_from = 0.85;
constexpr double too_good_step_above = 1.35;

// With more of a step in such kernels, it cannot be called healthy.
constexpr double most_unjudged = 0.2;
constexpr double most_in_slow_kernels = 0.15;
constexpr double most_in_all_losses = 0.3;

struct Total {
  double seconds = 0;
  std::size_t calls = 0;
  std::map<std::pair<std::string_view, std::string_view>, double> by_operation;

  [[nodiscard]] std::string largest() const {
    if (by_operation.empty()) return {};
    const auto& [name, shape] =
        std::ranges::max_element(by_operation, {}, [](const auto& each) { return each.second; })->first;
    return shape.empty() ? std::string(name) : fmt::format("{} on {}", name, shape);
  }
};

struct Totals {
  double at_peak = 0;
  std::map<Cause, Total> causes;
  std::map<Cause, Finding> measured_findings;  // each takes the place of that cause
};

// A call that overlaps others counts with the share of its time that is its own.
Totals totals_in(const Plan& plan, const std::vector<CallLosses>& losses, const Exposure& exposure,
                 double profiler_seconds) {
  Totals totals;
  for (std::size_t i = 0; i < plan.calls.size(); ++i) {
    const Call& call = plan.calls[i];
    double exposed = 0;
    for (const std::size_t index : call.activities) exposed += exposure.seconds[index];
    const double weight = call.seconds > 0 ? exposed / call.seconds : 0;
    totals.at_peak += weight * losses[i].at_peak;
    for (const auto& [cause, seconds] : losses[i].seconds) {
      if (seconds * weight == 0) continue;
      Total& total = totals.causes[cause];
      total.seconds += weight * seconds;
      total.by_operation[{call.name(), call.demand.shape}] += weight * seconds;
      ++total.calls;
    }
  }
  for (const Idle& idle : exposure.idle) totals.causes[idle.cause].seconds += idle.seconds;
  totals.causes[Cause::communication].seconds -= exposure.waiting_for_ranks;
  totals.causes[Cause::slowest_rank].seconds = exposure.waiting_for_ranks;
  // The profiler's cost shows as idle time.
  for (const Cause idle : {Cause::launch_overhead, Cause::host_wait}) {
    const double part =
        std::min(profiler_seconds - totals.causes[Cause::profiler].seconds, totals.causes[idle].seconds);
    totals.causes[idle].seconds -= part;
    totals.causes[Cause::profiler].seconds += part;
  }
  return totals;
}

std::pair<Basis, std::string> evidence_for(Cause cause, const Total& total, const StepSample& sample,
                                           double clock_mhz) {
  using enum Cause;
  const std::string most = total.largest();
  switch (cause) {
    case precision: return {Basis::specification, fmt::format("the format has a lower peak, most of all in {}", most)};
    case clock:
      return {Basis::typical, fmt::format("multiplies in such a mix of work run at about {:.0f} MHz", clock_mhz)};
    case practical_ceiling: return {Basis::typical, "the best kernels stay below the peak"};
    case memory_bound: return {Basis::model, "data that must go through memory even with fused kernels"};
    case quantization: return {Basis::model, fmt::format("tiles fill the SMs unevenly, most of all in {}", most)};
    case alignment:
      return {Basis::model, fmt::format("misaligned rows miss the fast kernels, most of all in {}", most)};
    case layout:
      return {Basis::measured, fmt::format("images have their channels first, which costs most in {}", most)};
    case unfused:
      return {Basis::model, fmt::format("{} data through memory that fused kernels would keep on the chip",
                                        counted(total.calls, "call passes", "calls pass"))};
    case slow_kernel:
      return {Basis::measured, fmt::format("{} far longer than {} need, most of all {}",
                                           counted(total.calls, "call takes", "calls take"),
                                           total.calls == 1 ? "its sizes" : "their sizes", most)};
    case unjudged:
      return {Basis::measured,
              fmt::format("{} no model, most of all {}", counted(total.calls, "call has", "calls have"), most)};
    case communication: return {Basis::measured, "only communication runs"};
    case slowest_rank: return {Basis::measured, "collectives wait for the last rank to join"};
    case transfers: return {Basis::measured, "only copies to or from the host run"};
    case host_wait:
      return {Basis::measured, std::ranges::count(sample.pauses, PauseKind::loader, &HostPause::kind) > 0
                                   ? "the GPU is idle while the data loader works"
                                   : "the GPU is idle while the CPU does other work"};
    case launch_overhead:
      return {Basis::measured,
              fmt::format("the GPU starts {}", counted(sample.activities.size(), "kernel, and waits for its launch",
                                                       "kernels, and waits for their launches"))};
    default: return {Basis::model, "recording each event slows the CPU"};
  }
}

// For the losses that no change of the list removes.
std::string_view other_remedy(Cause cause) {
  switch (cause) {
    case Cause::communication:
      return "The GPU does nothing but communicate for {} of the step. Overlap the collectives with computing, "
             "accumulate gradients over more batches, or check the links with nccl-tests.";
    case Cause::slowest_rank:
      return "This rank waits for a slower one for {} of the step. Look at the rank that waits least: its data, its "
             "share of the work or its GPU.";
    case Cause::transfers:
      return "The GPU waits for copies to or from the host for {} of the step. Keep that data on the GPU, or copy less "
             "of it.";
    case Cause::host_wait:
      return "The GPU waits for the CPU for {} of the step, and loading ahead would not mend that. A trace with "
             "Python's stacks shows what the CPU does then.";
    case Cause::launch_overhead:
      return "Starting kernels takes {} of the step. Give each kernel more work, as with a larger batch.";
    case Cause::quantization:
      return "The multiplies are too small to fill the GPU, which costs {} of the step. A larger batch would use it "
             "better.";
    default: return {};
  }
}

Metric main_arithmetic(const Plan& plan) {
  double tensor_lead = 0;
  for (const Call& call : plan.calls)
    if (const auto metric = call.demand.arithmetic)
      tensor_lead += has_tensor_rating(*metric) ? call.seconds : -call.seconds;
  return tensor_lead > 0 ? Metric::tensor_bf16 : Metric::fp32;
}

// The model's kernels already have the clock that was read, or else the `lower_mhz` that is typical of them. Multiplies
// without a model lose in proportion to the reading.
void add_throttling(Finding cause, const Plan& plan, const std::vector<CallLosses>& losses, const ProfiledStep& step,
                    std::optional<double> lower_mhz, Totals& totals) {
  double computing = totals.at_peak;
  for (const Cause each : {Cause::precision, Cause::clock, Cause::practical_ceiling, Cause::quantization})
    computing += totals.causes[each].seconds;
  double products = 0;
  for (std::size_t i = 0; i < plan.calls.size(); ++i)
    if (plan.calls[i].is_product() && !losses[i].attainable) products += plan.calls[i].seconds;
  double& unjudged = totals.causes[Cause::unjudged].seconds;
  products = std::min(products, unjudged);
  // Other kernels may be limited by memory, which has a clock of its own.
  const double perhaps = cause.recoverable * (computing + unjudged) / step.seconds;
  cause.recoverable *= (computing + products) / step.seconds;
  cause.inconclusive |= perhaps > policy::limited_above && cause.recoverable <= policy::limited_above;
  if (lower_mhz && totals.causes[Cause::clock].seconds > products * (1 - cause.kept)) {
    cause.basis = Basis::typical;
    cause.evidence += fmt::format("; multiplies in such a mix of work run at about {:.0f} MHz", *lower_mhz);
  }
  cause.added_seconds = std::exchange(totals.causes[Cause::clock].seconds, 0) + products * (1 - cause.kept);
  unjudged -= products * (1 - cause.kept);
  cause.kept = 1;
  cause.edges.reset();
  totals.measured_findings[Cause::clock] = std::move(cause);
}

// Between its kernels, a process loses only the time in which one was launched and did not start.
void add_sharing(const Turns& turns, const Exposure& exposure, const ProfiledStep& step, Totals& totals) {
  const double inside = turns.inside_kernels * step.seconds;
  const double busy = step.seconds - exposure.idle_seconds();
  for (const Cause measured : {Cause::unjudged, Cause::layout, Cause::communication})
    totals.causes[measured].seconds *= std::max(0.0, 1 - inside / busy);
  const double seconds = inside + std::min(turns.between_kernels * step.seconds, exposure.unaccounted_seconds());
  totals.measured_findings[Cause::shared_device] = {
      .cause = Cause::shared_device,
      .evidence = turns.strangers > 0
                      ? "another program takes turns with this one on the GPU"
                      : fmt::format("{} of the program's processes take turns on this GPU", turns.processes),
      .recoverable = seconds / step.seconds,
      .advice = fmt::format(
          "This process waits for others on its GPU for {:.0f}% of the step. {}", 100 * seconds / step.seconds,
          turns.strangers > 0 ? "nvidia-smi lists them."
                              : "Give each process a GPU of its own, or run one process with a larger batch."),
      .added_seconds = seconds};
}

double gain_of(const StepEstimate& fixed, const ProfiledStep& step) {
  return 1 - fixed.step_seconds / step.unprofiled_seconds;
}

std::string gain_sentence(const Fix& fix, double seconds) {
  return fmt::format("{}, and the step should take {}, which is {:.2f} times as fast.", fix.title,
                     format_seconds(fix.step_seconds), seconds / fix.step_seconds);
}

void add_remedy(double share, const Fix* fix, const ProfiledStep& step, Finding& finding) {
  const std::string percent = fmt::format("{:.0f}%", 100 * share);
  if (fix != nullptr) {
    finding.recoverable = gain_of(*fix, step);
    finding.advice = gain_sentence(*fix, step.unprofiled_seconds);
  }
  // A loss that is far larger than its fix wins back needs more than that fix.
  if (!other_remedy(finding.cause).empty() && share > policy::limited_above && finding.recoverable < share / 4) {
    finding.recoverable = std::min(share, 1.0);
    finding.advice = fmt::format(fmt::runtime(other_remedy(finding.cause)), percent);
  }
  if (finding.cause == Cause::unjudged && share > most_unjudged) {
    finding.inconclusive = true;
    finding.advice = fmt::format("{} of the step is in kernels that cannot be judged from this trace.", percent);
  }
  if (finding.cause == Cause::slow_kernel && share > most_in_slow_kernels) {
    finding.inconclusive = true;
    finding.advice = fmt::format(
        "{} of the step is lost in slow kernels. Nsight Compute can show why, and `truepeak explain --from` reads its "
        "output.",
        percent);
  }
}

// `board_loss` is the share of the step that a slow board costs. It is said first unless something else costs more.
void add_findings(const StepSample& sample, double clock_mhz, double board_loss, Totals& totals,
                  const ProfiledStep& step, Account& account) {
  using enum Cause;
  const double limiting_gain = std::max(policy::limited_above, board_loss);
  double avoidable = 0;
  for (const Cause cause :
       {precision, clock, practical_ceiling, memory_bound, quantization, alignment, layout, unfused, slow_kernel,
        unjudged, shared_device, communication, slowest_rank, transfers, host_wait, launch_overhead, profiler}) {
    if (const auto measured = totals.measured_findings.find(cause); measured != totals.measured_findings.end())
      account.findings.push_back(measured->second);
    const Total& total = totals.causes[cause];
    const auto fix = std::ranges::find(step.fixes, cause, &Fix::cause);
    const double share = total.seconds / step.unprofiled_seconds;
    const bool inherent = cause == clock || cause == practical_ceiling || cause == memory_bound ||
                          cause == quantization || cause == profiler;
    avoidable += inherent ? 0 : share;
    // A fix can gain much in kernels that have no model, where its cause has no size.
    if (fix != step.fixes.end() && gain_of(*fix, step) > limiting_gain)
      account.concerns.push_back({Verdict::limited, gain_sentence(*fix, step.unprofiled_seconds)});
    if (std::abs(share) < policy::smallest_step / 2) continue;
    auto [basis, evidence] = evidence_for(cause, total, sample, clock_mhz);
    Finding finding{.cause = cause, .basis = basis, .evidence = std::move(evidence), .added_seconds = total.seconds};
    add_remedy(share, fix != step.fixes.end() ? &*fix : nullptr, step, finding);
    if (finding.recoverable < board_loss) finding.recoverable = 0;
    account.findings.push_back(std::move(finding));
  }
  if (step.all_fixes && gain_of(*step.all_fixes, step) > limiting_gain &&
      std::ranges::count(account.concerns, Verdict::limited, &Concern::at_least) == 0)
    account.concerns.push_back({Verdict::limited, fmt::format("With all the fixes together, the step should take {}.",
                                                              format_seconds(step.all_fixes->step_seconds))});
  if (avoidable > most_in_all_losses && account.concerns.empty() && board_loss == 0 &&
      std::ranges::none_of(account.findings, [](const Finding& each) {
        return each.inconclusive || each.recoverable > policy::limited_above;
      }))
    account.concerns.push_back(
        {Verdict::unknown,
         fmt::format("No single loss is large, but together they take {:.0f}% of the step.", 100 * avoidable)});
}

// Once may be chance.
Concern uneven_steps(const Unevenness& uneven, StepSource source) {
  return {uneven.slow_steps > 1 && uneven.mostly_idle ? Verdict::limited : Verdict::unknown,
          fmt::format("The steps are uneven: their mean is {}, and the longest takes {}. {}",
                      format_seconds(uneven.mean_seconds), format_seconds(uneven.longest_seconds),
                      uneven.mostly_idle ? "The GPU is idle in that extra time, as it is when a loader has too few "
                                           "workers, or while a program logs or saves."
                      : source == StepSource::timed
                          ? "The long ones do more work."
                          : "The long ones do more work. If they are the ones that update the weights, call "
                            "`profiler.step()` only after each update.")};
}

}  // namespace

Ledger step_ledger(const StepSample& sample, const Plan& plan, const CostModel* model,
                   const std::vector<CallLosses>& losses, const Exposure& exposure, const ProfiledStep& step) {
  Totals totals = totals_in(plan, losses, exposure, step.seconds - step.unprofiled_seconds);
  Account account{.unit = Unit::seconds,
                  .start = totals.at_peak,
                  .remainder = "what the models of the operations miss",
                  .edges = {.healthy_from = healthy_step_from},
                  .too_good_above = too_good_step_above};
  const bool is_shared = takes_turns(sample);
  if (is_shared) add_sharing(sample.recorded.value().turns, exposure, step, totals);
  if (model != nullptr) {
    auto [cause, concerns] = throttling_in(sample, arithmetic_on(model->board(), main_arithmetic(plan)));
    const double mhz = model->clock_mhz(main_arithmetic(plan));
    if (cause)
      add_throttling(*std::move(cause), plan, losses, step,
                     mhz < clock_read_in(sample) ? std::optional(mhz) : std::nullopt, totals);
    account.concerns = std::move(concerns);
  }
  const double ratio = model != nullptr && !is_shared ? ratio_of_multiplies(plan, *model).value_or(1) : 1;
  const double board_loss =
      ratio > slow_board_above ? std::max(0.0, totals.causes[Cause::unexplained].seconds / step.seconds) : 0;
  add_findings(sample, model != nullptr ? model->clock_mhz(main_arithmetic(plan)) : 0, board_loss, totals, step,
               account);
  if (const auto wait = std::ranges::find(account.findings, Cause::host_wait, &Finding::cause);
      wait != account.findings.end() && may_wait_for_requests(sample, plan)) {
    wait->recoverable = 0;
    wait->inconclusive = true;
    wait->advice = fmt::format(
        "The GPU is idle for {:.0f}% of the time, in pauses of many lengths. If the program waits for requests then, "
        "nothing is lost. If it loads data, let worker processes do that ahead.",
        100 * wait->added_seconds / step.seconds);
  }
  if (sample.uneven) account.concerns.push_back(uneven_steps(*sample.uneven, step.source));
  for (std::size_t i = 0; i < plan.calls.size(); ++i) {
    // Causal attention does only half of what is counted.
    if (plan.calls[i].kind != OperationKind::attention) account.least_seconds += losses[i].at_peak;
  }
  if (ratio > slow_board_above) {
    account.concerns.insert(
        account.concerns.begin(),
        {Verdict::unknown,
         fmt::format("The large multiplies take {:.1f} times as long as on a healthy board. {}", ratio,
                     clock_read_in(sample) ? "The clock does not explain that, so another program may be using the GPU."
                                           : "It may be throttled or shared, which a trace does not show."),
         clock_read_in(sample) ? Candidate{Cause::shared_device, "look for other processes in nvidia-smi"}
                               : Candidate{Cause::power_cap, "watch the clock and the power while the program runs"}});
    account.doubts.push_back({account.concerns.front().advice});
    account.decider = {"truepeak watch", "while the program runs"};
  }
  account.remarks = [](const Standing& standing, const Ledger& /*ledger*/) {
    Remarks remarks;
    if (standing.too_high || standing.too_good)
      remarks.candidates.push_back({Cause::wrong_board, "check that the trace is from this board"});
    return remarks;
  };
  return build_ledger(account, step.seconds);
}

}  // namespace truepeak::core
