#include <fmt/format.h>

#include <algorithm>

#include "core/advice/guesses.hpp"
#include "core/advice/remarks.hpp"
#include "core/catalog/peaks.hpp"
#include "core/rules/host_advice.hpp"

namespace truepeak::core {
namespace {

std::string share_of_peak(const Evidence& e, double got) {
  if (e.limited_by_memory() && e.memory_bound()) {
    const double rate = got * traffic_of(e.work, e.metric).value() / amount_of(e.work, e.metric).value();
    const double bandwidth = peak(e.board, Metric::memory_read).value();
    return fmt::format("The work moves {}, which is {:.0f}% of the peak memory bandwidth of {}.",
                       format_quantity(rate, Metric::memory_read), 100 * rate / bandwidth,
                       format_quantity(bandwidth, Metric::memory_read));
  }
  double limit = peak(e.board, e.metric).value();
  std::string name = is_sparse(e.metric)    ? "sparse peak"
                     : is_compute(e.metric) ? "dense peak"
                     : is_memory(e.metric)  ? "peak memory bandwidth"
                                            : "PCIe link's peak";
  if (is_compute(e.metric) && e.clock_mhz) {
    limit *= *e.clock_mhz / rated_clock_mhz(e.board, e.metric);
    name += fmt::format(" at {:.0f} MHz", *e.clock_mhz);
  }
  if (is_pcie(e.metric) && e.conditions.link) limit = signalling_rate(*e.conditions.link).value_or(limit);
  const double percent = 100 * got * (e.work.counted_once ? 2 : 1) / limit;
  return fmt::format("{} result is {:.{}f}% of the {} ({}).",
                     e.work.counted_once ? "Counting both reads and writes, the" : "The", percent, percent < 1 ? 2 : 0,
                     name, format_quantity(limit, e.metric));
}

std::string program_summary(const Evidence& e, const Standing& standing) {
  const Typical mfu = typical_mfu(e.board, e.metric);
  return fmt::format(
      "In large matrix multiplies this board sustains about {}, which is an MFU (share of the peak) of {:.0f}%. The "
      "program gets {:.0f}% of that rate, and loses the rest in its own code, which is no sign of a faulty board. "
      "Well-tuned training reaches an MFU of about {:.0f}%, and seldom less than {:.0f}%.",
      format_quantity(standing.explained, e.metric), 100 * standing.explained / peak(e.board, e.metric).value(),
      100 * standing.share, 100 * mfu.usual, 100 * mfu.suspect_below);
}

std::vector<std::string> missing_flags(const Evidence& e) {
  std::vector<std::string> flags;
  if (e.assumed_clock) flags.emplace_back("--clock (the SM clock under load)");
  if (is_dense_arithmetic(e.metric) && !e.work.may_be_a_program() && !traffic_of(e.work, e.metric))
    flags.emplace_back("--shape (or --flops and --bytes)");
  if (!is_compute(e.metric) && !e.timing) flags.emplace_back("--size");
  if (is_pcie(e.metric) && !e.conditions.link) flags.emplace_back("--link");
  if (is_pcie(e.metric) && !e.work.host_memory) flags.emplace_back("--host-memory");
  return flags;
}

std::string own_kernel_summary(const Evidence& e, const Standing& standing) {
  if (standing.share >= 1) return "Your kernel is as fast as a tuned one.";
  std::string text = fmt::format("A tuned kernel would reach about {}.", format_quantity(standing.explained, e.metric));
  if (standing.share < code_loses_below) {
    text += fmt::format(" That is {:.1f} times as fast, and the cause is most likely in your kernel, not the board.",
                        1 / standing.share);
  }
  return text;
}

std::string summary_of(const Evidence& e, const Standing& standing, Verdict verdict) {
  const std::string explained = format_quantity(standing.explained, e.metric);
  const std::string least = format_quantity(standing.healthy_from, e.metric);
  if (!standing.got) {
    const auto amount = amount_of(e.work, e.metric);
    return fmt::format("Expect about {}{}. To have your own result judged, give it to --got.", explained,
                       amount ? ", or " + format_seconds(*amount / standing.explained) + " for one run" : "");
  }
  if (verdict == Verdict::impossible) {
    return fmt::format(
        "This board cannot exceed {} in this work, so the time, the amount of work or the metric is wrong.",
        format_quantity(standing.most, e.metric));
  }
  if (standing.too_good) {
    return fmt::format(
        "The result is more than {} should give (about {}). Check the time, the amount of work and the flags.",
        e.work.code == Code::program ? "even pure matrix multiplies" : "such work", explained);
  }
  const std::string lead = share_of_peak(e, *standing.got);
  if (e.before && *e.before <= standing.most) {
    return fmt::format("{} It is {:.0f}% of what the same code gave before, and {} or more would be healthy.", lead,
                       100 * *standing.got / *e.before, least);
  }
  if (e.work.code == Code::program) return program_summary(e, standing);
  if (e.work.code == Code::any && standing.share < code_loses_below)
    return program_summary(e, standing) + " If you timed a single kernel, give --shape or --bytes.";
  if (e.work.code == Code::own_kernel) return fmt::format("{} {}", lead, own_kernel_summary(e, standing));
  return fmt::format("{} {} boards give about {} here, and at least {}.", lead,
                     verdict == Verdict::healthy ? "Healthy" : "Under these conditions, healthy", explained, least);
}

std::vector<std::string> next_steps(const Evidence& e, const Standing& standing, const Ledger& ledger) {
  std::vector<std::string> advice;
  if (ledger.verdict == Verdict::impossible) return advice;
  const bool capped =
      e.conditions.flagged(Reason::power_cap) || std::ranges::count(ledger.steps, Cause::power_cap, &Step::cause) > 0;
  if (const auto higher = rules::higher_limit_advice(e); higher && capped) advice.push_back(*higher);
  if (!is_pcie(e.metric) && e.conditions.link && e.board.pcie &&
      signalling_rate(*e.conditions.link) < signalling_rate(*e.board.pcie)) {
    advice.push_back(
        fmt::format("The slow PCIe link ({}) has no part in this work: it only carries transfers to and from the host.",
                    to_string(*e.conditions.link)));
  }
  const double own_peak = peak(e.board, e.metric).value();
  if (is_memory(e.metric) && e.cached() && standing.got > own_peak) {
    advice.push_back(fmt::format("This test measures the L2 cache. To measure the memory, use buffers of {} or more.",
                                 format_bytes(4 * e.board.l2_mb.value() * mebibyte)));
  }
  if (const auto fp32 = peak(e.board, Metric::fp32); e.metric == Metric::fp16 && fp32 && own_peak < *fp32)
    advice.push_back(fmt::format("Compute in FP32, which is {:.0f} times as fast on this board.", *fp32 / own_peak));
  if (standing.accused && can_be_measured(e.board))
    advice.push_back(fmt::format("Run `truepeak run {}` on that machine to see whether the board or your test is slow.",
                                 e.benchmark));
  return advice;
}

}  // namespace

Remarks remarks_on_reported(const Evidence& e, const Standing& standing, const Ledger& ledger) {
  Remarks remarks{.opening = {summary_of(e, standing, ledger.verdict)}, .closing = next_steps(e, standing, ledger)};
  if (standing.got) remarks.candidates = guesses_for(e, *standing.got, standing, ledger.steps);
  const auto flags = missing_flags(e);
  if (!flags.empty() && remarks.candidates.empty() && ledger.candidates.empty() &&
      ledger.verdict != Verdict::impossible)
    remarks.closing.push_back(fmt::format("For a more exact answer, give {}.", fmt::join(flags, " and ")));
  return remarks;
}

}  // namespace truepeak::core
