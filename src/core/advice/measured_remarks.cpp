#include <fmt/core.h>

#include "core/advice/guesses.hpp"
#include "core/advice/remarks.hpp"
#include "core/models/timing.hpp"
#include "core/models/usual_clock.hpp"
#include "core/rules/host_advice.hpp"

namespace truepeak::core {

namespace {

// Smaller differences between experiments are within their scatter.
constexpr double cold_matters_above = 0.05;
// The model of a multiply is off by the first figure in one shape of ten, and seldom by the second.
constexpr double slow_kernel_shows_above = 1.1;
constexpr double far_beyond_the_model = 1.6;

std::vector<Candidate> shortfall_candidates(const Evidence& e) {
  const bool cpu = e.board.segment == Segment::cpu;
  const bool others = e.may_be_shared();
  const Candidate sharing{Cause::shared_device, cpu ? "run again on an idle machine; virtual CPUs may share a core"
                                                    : fmt::format("run again once {} shows no other process",
                                                                  process_viewer(e.board, e.settings))};
  std::vector<Candidate> found;
  if (others) found.push_back(sharing);
  if (e.chosen_problem) {
    found.push_back(
        {Cause::slow_kernel,
         "very long or mostly empty rows slow a CSR kernel; `truepeak run spmv` tests the board on ordinary matrices"});
    return found;
  }
  if (e.limited_by_memory() && pages_memory(e.settings))
    found.push_back({Cause::spilled_memory, std::string(spill_check)});
  if (!is_compute(e.metric) && e.sms_are_slow()) {
    found.push_back(
        held_by_a_lowered_limit(e)
            ? Candidate{Cause::power_cap,
                        fmt::format("a power limit of {:.0f} W slowed the SMs; run again at the default, {:.0f} W",
                                    e.conditions.power_limit_w.value(), e.settings.default_power_limit_w.value())}
            : Candidate{Cause::clock, "the SMs ran far below their boost clock; `truepeak run fp32` says why"});
  }
  if (is_pcie(e.metric)) {
    if (!e.conditions.link) found.push_back({Cause::link, link_check});
    if (e.settings.virtual_machine == true)
      found.push_back({Cause::shared_device, "other virtual machines may be using the link; run again later"});
    if (!e.settings.driver_model) found.push_back({Cause::numa, numa_check});
  }
  if (is_memory(e.metric) && !e.conditions.memory_clock_mhz && !cpu)
    found.push_back({Cause::memory_clock, memory_clock_check(e.board)});
  if (e.by_library()) {
    found.push_back(
        {Cause::slow_kernel, cpu ? "try a newer OpenBLAS, which may know this processor"
                                 : "try a newer cuBLAS, and compare with truepeak's own kernel for this format"});
  }
  if (!others && !is_pcie(e.metric)) found.push_back(sharing);
  return found;
}

std::vector<Candidate> excess_candidates(const Evidence& e) {
  if (!is_memory(e.metric)) return {};
  std::vector<Candidate> found;
  if (!e.conditions.memory_clock_mhz) found.push_back({Cause::memory_clock, "see whether the memory is overclocked"});
  found.push_back({Cause::cache_resident, "free more device memory, so that the buffers exceed the cache"});
  return found;
}

void remark_on_experiments(const Evidence& e, const Experiments& experiments, double got, bool low, Remarks& remarks) {
  const double seconds = amount_of(e.work, e.metric).value() / got;
  const double lost = experiments.cold ? 1 - seconds / seconds_at_clock(e, *experiments.cold) : 0;
  if (lost > cold_matters_above) {
    remarks.closing.push_back(fmt::format(
        "The matrices stayed in the L2 cache in this test. In a real model, where weights come from memory: {:.0f}% "
        "slower, as measured.",
        100 * lost));
  }
  if (low || !e.timing) return;
  const double beyond_the_steps = e.timing->call_seconds() / e.timing->total_seconds;
  if (beyond_the_steps > slow_kernel_shows_above) {
    remarks.candidates.push_back(
        {Cause::slow_kernel,
         "this kernel is as slow at other values of k; try a slightly different m or n, or a newer cuBLAS"});
  }
  // A slow board slows the experiments too, and without a control would pass for a slow kernel.
  if (!experiments.control && beyond_the_steps > far_beyond_the_model) {
    remarks.closing.push_back(
        fmt::format("This shape should take about {}. Run `truepeak run {}` to see whether the board is at fault.",
                    format_seconds(e.timing->total_seconds), e.benchmark));
  }
}

}  // namespace

Remarks remarks_on_range(const Standing& standing, const Ledger& ledger, std::optional<Metric> metric) {
  if (ledger.verdict == Verdict::impossible)
    return {
        .closing = {"The result is above the hardware's physical limit, so the measurement or the catalog is wrong."}};
  if (!standing.low) return {};
  const double least = standing.healthy_from;
  const Scale scale = ledger.unit == unit_of(metric) ? scale_for(metric, least) : scale_for(ledger.unit, least);
  return {
      .closing = {fmt::format("Healthy devices give at least {} here.{}", format_in(scale, least),
                              standing.accused ? " If a second run agrees, save it with --json for the vendor." : "")}};
}

Remarks remarks_on_measured(const Evidence& e, const Standing& standing, const Ledger& ledger) {
  Remarks remarks = remarks_on_range(standing, ledger, e.metric);
  if (standing.too_high) remarks.candidates = excess_candidates(e);
  if (standing.low) remarks.candidates = shortfall_candidates(e);
  if (e.experiments && standing.got) remark_on_experiments(e, *e.experiments, *standing.got, standing.low, remarks);
  return remarks;
}

}  // namespace truepeak::core
