#include "core/rules/doubts.hpp"

#include <fmt/core.h>

#include "core/rules/host_advice.hpp"
#include "core/rules/limits.hpp"
#include "core/rules/rules.hpp"

namespace truepeak::core {

namespace {

// A rate per cycle that is wrong is so by a factor of two, or of four at most.
constexpr double most_unconfirmed_factor = 4;
// No GPU has this much L2.
constexpr double beyond_any_cache_bytes = 256 * mebibyte;
// Guests have seen 46% of the usual rate on good hosts of H100 and H200 boards: two GPUs share a switch's uplink.
constexpr double guests_share_from = 0.45;
// A Jetson's range is so wide that it would take in a memory clock a third down.
constexpr double hidden_memory_clock_shows_below = 0.8;
// Below this, another process is busy enough to be using the link too.
constexpr double may_share_the_link_below = 0.9;

std::optional<Doubt> unconfirmed_rate(const Evidence& e) {
  if (e.board.rates.restricted && is_compute(e.metric))
    return Doubt{"A mining card's firmware may slow its arithmetic by design.", 0, most_unconfirmed_factor};
  if (!e.board.rates.is_unconfirmed(e.metric)) return std::nullopt;
  const double reach = e.reported ? most_unconfirmed_factor : HUGE_VAL;
  return Doubt{unconfirmed_doubt, 1 / reach, reach};
}

std::optional<Doubt> unknown_cache(const Evidence& e) {
  if (!e.reported || !is_memory(e.metric) || e.board.l2_mb > 0 ||
      traffic_of(e.work, e.metric).value_or(HUGE_VAL) > beyond_any_cache_bytes)
    return std::nullopt;
  return Doubt{"The size of this board's L2 cache is not known, and the buffers may fit into it.", 1, HUGE_VAL};
}

std::optional<Doubt> slow_sms(const Evidence& e) {
  if (!(is_memory(e.metric) || (e.footprint && e.memory_bound())) || !e.sms_are_slow()) return std::nullopt;
  return Doubt{"The SM clock was so low that the GPU may not have kept its memory busy."};
}

std::optional<Doubt> unmeasured_clock(const Evidence& e) {
  if (e.reported || !is_compute(e.metric) || e.clock_mhz) return std::nullopt;
  return Doubt{"The clock could not be measured.", 0, HUGE_VAL};
}

std::optional<Doubt> unseen_setting(const Evidence& e) {
  if (!e.reported || e.clock_mhz || is_pcie(e.metric) || !e.conditions.flagged(Reason::clock_setting))
    return std::nullopt;
  return Doubt{"A setting holds the clock, but nothing shows at what speed."};
}

std::optional<Doubt> library_speed(const Evidence& e) {
  if (e.reported) return std::nullopt;
  const bool cpu = e.board.segment == Segment::cpu;
  if (e.footprint && !in_group(e.benchmark, "memory")) {
    if (cpu) return Doubt{"This work's speed on a CPU depends much on the library and the caches.", 0, HUGE_VAL};
    if (e.chosen_problem || (e.work.has_constant_data() && !in_group(e.benchmark, "nbody")))
      return Doubt{"The library's speed depends on the problem, so this says little about the board."};
    if (rules::ceiling_of(e).value_or(Typical{}).is_estimate()) return Doubt{unmeasured_doubt};
  }
  if (is_sparse(e.metric) && rules::ceiling_of(e).value_or(Typical{}).is_estimate())
    return Doubt{"What healthy boards of this kind reach on sparse matrices is only an estimate."};
  if (e.timing && e.timing->call_seconds() > policy::poorest_library_kernel * e.timing->total_seconds)
    return Doubt{"The library's kernel is far slower on this shape than its tiles explain."};
  if (e.by_experiment())
    return Doubt{"The same kernel was faster at other values of k, which says more about the shape than the board."};
  if (e.by_library() && cpu) return Doubt{"OpenBLAS's speed depends much on how it was built.", 0, HUGE_VAL};
  return std::nullopt;
}

std::optional<Doubt> hidden_memory_clock(const Evidence& e) {
  if (e.reported || !e.limited_by_memory() || !is_jetson(e.board) || e.conditions.memory_clock_mhz) return std::nullopt;
  return Doubt{
      "The power mode sets this module's memory clock, which is not known here. On a Jetson, `sudo truepeak` reads it.",
      0, HUGE_VAL};
}

std::optional<Doubt> spilled_buffers(const Evidence& e) {
  if (e.reported || !e.limited_by_memory() || !pages_memory(e.settings)) return std::nullopt;
  return Doubt{
      "Windows moves buffers into system memory when the GPU's is short. Close other programs, and run again."};
}

std::optional<Doubt> unseen_link(const Evidence& e) {
  if (!is_pcie(e.metric) || (e.reported && e.conditions.link)) return std::nullopt;
  if (e.reported) {
    const Link link = e.board.pcie.value();
    const double older = typical_transfer(e.board, {std::max(link.generation - 1, 1), link.lanes}).healthy_from;
    const Typical own = typical_transfer(e.board, link);
    return Doubt{"The PCIe link is not known, and many good slots have half of the board's lanes or speed.",
                 std::min(older, own.healthy_from) / own.usual / 2};
  }
  if (!e.conditions.link)
    return Doubt{"Without NVML the link is unknown, and it may be slower than the board's.", 0, HUGE_VAL};
  if (e.board.mig_slice) return Doubt{"The MIG slices of a card share its link, and another slice may be using it."};
  if (e.settings.virtual_machine != true) return std::nullopt;
  return Doubt{"A virtual machine shares the host's memory and links with other guests. Run again later.",
               guests_share_from};
}

}  // namespace

std::optional<Doubt> sharing_doubt(const Evidence& e) {
  if (e.board.virtual_gpu && !e.may_be_shared())
    return Doubt{"This is a virtual GPU, which may get only a share of its board's time."};
  if (!e.may_be_shared()) return std::nullopt;
  return Doubt{fmt::format("Other work shares this device{}.",
                           is_pcie(e.metric) ? ", and perhaps its link" : ", and may be what slows it")};
}

void add_doubts_about_any_work(const Evidence& e, Account& account) {
  for (const auto rule : {unseen_setting, sharing_doubt}) {
    if (auto doubt = rule(e)) account.doubts.push_back(*std::move(doubt));
  }
  if (is_jetson(e.board) && !e.clock_mhz)
    account.doubts.push_back({"A lower power mode would explain this result, and nothing shows the clocks."});
  // These have no step, because nothing says how much of the work feels them.
  for (const Concern& concern : account.concerns) {
    if (concern.candidate &&
        (concern.candidate->cause == Cause::link || concern.candidate->cause == Cause::memory_clock) &&
        concern.at_least == Verdict::limited)
      account.doubts.push_back({concern.advice});
  }
}

void add_doubts(const Evidence& e, Account& account) {
  for (const auto rule : {unconfirmed_rate, unknown_cache, slow_sms, unmeasured_clock, unseen_setting, sharing_doubt,
                          library_speed, hidden_memory_clock, spilled_buffers, unseen_link}) {
    if (auto doubt = rule(e)) account.doubts.push_back(*std::move(doubt));
  }
  // An earlier figure of the same code holds the library's loss too.
  if (e.reported && is_sparse(e.metric) && !has_possible_before(e, account) && e.work.code != Code::own_kernel)
    account.doubts.push_back(
        {"A library's sparse multiply stays far below the peak, and is often little faster than a dense one."});
  // These also keep a result inside the range from being called healthy. No probe sees another process's transfers.
  if (is_pcie(e.metric) && e.time_share.value_or(1) < may_share_the_link_below)
    account.concerns.push_back({Verdict::unknown, sharing_doubt(e).value().why,
                                Candidate{Cause::shared_device, "run again once the device is idle"}});
  if (const auto hidden = hidden_memory_clock(e); hidden && !e.footprint)
    account.concerns.push_back({.advice = hidden->why, .below = hidden_memory_clock_shows_below});
}

}  // namespace truepeak::core
