#include "core/candidates.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/host_advice.hpp"
#include "core/models/usual_clock.hpp"

namespace truepeak::core {

std::vector<Candidate> shortfall_candidates(const Evidence& e) {
  const bool cpu = e.board.segment == Segment::cpu;
  const bool others = e.conditions.other_processes.value_or(0) > 0 || e.time_share.value_or(1) < 0.9;
  const Candidate sharing{Cause::shared_device, cpu ? "run again on an idle machine; virtual CPUs may share a core"
                                                    : fmt::format("run again once {} shows no other process",
                                                                  process_viewer(e.board.segment, e.settings))};
  std::vector<Candidate> found;
  if (others) found.push_back(sharing);
  if (e.chosen_problem) {
    found.push_back(
        {Cause::slow_kernel,
         "very long or mostly empty rows slow a CSR kernel; `truepeak run spmv` tests the board on ordinary matrices"});
    return found;
  }
  if (e.paced_by_pins() && pages_memory(e.settings)) found.push_back({Cause::link, std::string(spill_check)});
  if (!is_compute(e.metric) && e.sms_are_slow()) {
    found.push_back(
        held_by_a_lowered_limit(e)
            ? Candidate{Cause::power_cap,
                        fmt::format("a limit of {:.0f} W slowed the SMs; run again at the default, {:.0f} W",
                                    *e.conditions.power_limit_w, *e.settings.default_power_limit_w)}
            : Candidate{Cause::clock, "the SMs ran far below their boost clock; `truepeak run fp32` says why"});
  }
  if (is_pcie(e.metric)) {
    if (!e.conditions.link) found.push_back({Cause::link, "read the link in `nvidia-smi -q` during a transfer"});
    if (e.settings.virtual_machine == true)
      found.push_back({Cause::shared_device, "other guests of this host may be transferring too; run again later"});
    if (!e.settings.driver_model)
      found.push_back(
          {Cause::numa, "run under `numactl --cpunodebind=N --membind=N`, with N from `nvidia-smi topo -m`"});
  }
  if (is_memory(e.metric) && !e.conditions.memory_clock_mhz && !cpu) {
    found.push_back({Cause::memory_clock, e.board.segment == Segment::embedded
                                              ? "read EMC_FREQ in `sudo tegrastats` under load"
                                              : "read the memory clock in `nvidia-smi -q -d CLOCK` under load"});
  }
  if (e.by_library()) {
    found.push_back(
        {Cause::slow_kernel, cpu ? "try a newer OpenBLAS, which may know this processor"
                                 : "try a newer cuBLAS, and compare truepeak's own kernel for this format"});
  }
  if (!others && !is_pcie(e.metric)) found.push_back(sharing);
  found.resize(std::min<std::size_t>(found.size(), 3));
  return found;
}

std::vector<Candidate> excess_candidates(const Evidence& e) {
  if (!is_memory(e.metric)) return {};
  std::vector<Candidate> found;
  if (!e.conditions.memory_clock_mhz) found.push_back({Cause::memory_clock, "see whether the memory is overclocked"});
  found.push_back({Cause::cache_resident, "free more device memory, so that the buffers can be larger"});
  return found;
}

}  // namespace truepeak::core
