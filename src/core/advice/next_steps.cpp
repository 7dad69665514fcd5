#include "core/advice/next_steps.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/advice/guesses.hpp"
#include "core/catalog/peaks.hpp"
#include "core/rules/host_advice.hpp"

namespace truepeak::core {
namespace {

std::string share_of_peak(const Evidence& e, double got) {
  double limit = peak(e.board, e.metric).value();
  std::string name = is_compute(e.metric)  ? "the dense peak"
                     : is_memory(e.metric) ? "the pins' rate"
                                           : "the link's rate";
  if (e.limited_by_memory() && e.memory_bound()) {
    const double rate = got * *traffic_of(e.work, e.metric) / *amount_of(e.work, e.metric);
    const double pins = peak(e.board, Metric::memory_read).value();
    return fmt::format("It moves {}, {:.0f}% of the pins' {}.", format_quantity(rate, Metric::memory_read),
                       100 * rate / pins, format_quantity(pins, Metric::memory_read));
  }
  if (is_compute(e.metric) && e.clock_mhz) {
    limit *= *e.clock_mhz / rated_clock_mhz(e.board, e.metric);
    name += fmt::format(" at {:.0f} MHz", *e.clock_mhz);
  }
  if (is_pcie(e.metric) && e.conditions.link) limit = signalling_rate(*e.conditions.link).value_or(limit);
  const double percent = 100 * got * (e.work.counted_once ? 2 : 1) / limit;
  return fmt::format("That is {:.{}f}% of {}, {}.", percent, percent < 1 ? 2 : 0, name,
                     format_quantity(limit, e.metric));
}

std::string program_summary(const Evidence& e, const Standing& standing) {
  const Typical mfu = typical(e.board, "mfu").value();
  return fmt::format(
      "The board itself sustains about {}, an MFU of {:.0f}%, in large multiplies. The program gets {:.0f}% of that, "
      "and "
      "the rest is its own loss, which says nothing against the board. Well-tuned training reaches an MFU of about "
      "{:.0f}%, "
      "and seldom less than {:.0f}%.",
      format_quantity(standing.explained, e.metric), 100 * standing.explained / *peak(e.board, e.metric),
      100 * standing.share, 100 * mfu.usual, 100 * mfu.suspect_below);
}

std::vector<std::string> missing_flags(const Evidence& e) {
  std::vector<std::string> flags;
  if (e.assumed_clock) flags.emplace_back("--clock (the SM clock under load)");
  if (is_compute(e.metric) && !e.work.may_be_a_program() && !traffic_of(e.work, e.metric))
    flags.emplace_back("--shape (or --flops and --bytes)");
  if (!is_compute(e.metric) && !e.timing) flags.emplace_back("--size");
  if (is_pcie(e.metric) && !e.conditions.link) flags.emplace_back("--link");
  if (is_pcie(e.metric) && !e.work.host_memory) flags.emplace_back("--host-memory");
  return flags;
}

std::string own_kernel_summary(const Evidence& e, const Standing& standing) {
  if (standing.share >= 1) return "That is as fast as a tuned kernel.";
  std::string text = fmt::format("A tuned kernel would reach about {}.", format_quantity(standing.explained, e.metric));
  if (standing.share < code_loses_below) {
    text += fmt::format(" So there is a factor of {:.1f} to gain, most likely in the kernel and not the board.",
                        1 / standing.share);
  }
  return text;
}

std::string summary_of(const Evidence& e, const Standing& standing, Verdict verdict) {
  const std::string explained = format_quantity(standing.explained, e.metric);
  const std::string least = format_quantity(standing.healthy_from, e.metric);
  if (!standing.got) {
    const auto amount = amount_of(e.work, e.metric);
    return fmt::format("Expect about {}{}. Give --got to have a result judged.", explained,
                       amount ? ", or " + format_seconds(*amount / standing.explained) : "");
  }
  if (verdict == Verdict::impossible) {
    return fmt::format("This board cannot pass {} in this work, so the timing, the counting or the metric is wrong.",
                       format_quantity(standing.most, e.metric));
  }
  if (standing.too_good) {
    return fmt::format(
        "This is more than {} should give, about {}. Check the timing, the counting and the facts given.",
        e.work.code == Code::program ? "even large multiplies alone" : "such work", explained);
  }
  const std::string lead = share_of_peak(e, *standing.got);
  if (e.before && *e.before <= standing.most) {
    return fmt::format("{} It is {:.0f}% of what the same code gave before, and {} or more would be healthy.", lead,
                       100 * *standing.got / *e.before, least);
  }
  if (e.work.code == Code::program) return program_summary(e, standing);
  if (e.work.code == Code::any && standing.share < code_loses_below)
    return program_summary(e, standing) + " If the count is of one multiply or kernel, give --shape or --bytes.";
  if (e.work.code == Code::own_kernel) return fmt::format("{} {}", lead, own_kernel_summary(e, standing));
  if (verdict == Verdict::healthy)
    return fmt::format("{} Nothing is wrong: healthy boards give about {} here, and at least {}.", lead, explained,
                       least);
  return fmt::format("{} The steps lead to about {}, and healthy boards give at least {} after them.", lead, explained,
                     least);
}

std::vector<std::string> next_steps(const Evidence& e, const Standing& standing, const Ledger& ledger) {
  std::vector<std::string> advice;
  if (ledger.verdict == Verdict::impossible) return advice;
  const bool capped =
      e.conditions.flagged(Reason::power_cap) || std::ranges::count(ledger.steps, Cause::power_cap, &Step::cause) > 0;
  if (const auto higher = rules::higher_limit_advice(e); higher && capped) advice.push_back(*higher);
  if (!is_pcie(e.metric) && e.conditions.link && e.board.pcie &&
      signalling_rate(*e.conditions.link) < signalling_rate(*e.board.pcie)) {
    advice.push_back(fmt::format("The {} link has no part in this: it only carries transfers to and from the host.",
                                 to_string(*e.conditions.link)));
  }
  if (is_memory(e.metric) && e.cached() && standing.got > peak(e.board, e.metric)) {
    advice.push_back(fmt::format("This measures the cache. To measure the memory, use buffers of {} or more.",
                                 format_bytes(4 * *e.board.l2_mb * mebibyte)));
  }
  if (e.metric == Metric::fp16 && peak(e.board, e.metric) < peak(e.board, Metric::fp32)) {
    advice.push_back(fmt::format("Compute in FP32, which is {:.0f} times as fast on this board.",
                                 *peak(e.board, Metric::fp32) / *peak(e.board, e.metric)));
  }
  if (standing.accused && can_be_measured(e.board)) {
    advice.push_back(fmt::format("`truepeak run {}` on that machine tells the board from the benchmark.", e.benchmark));
  }
  return advice;
}

}  // namespace

Remarks remarks_on_reported(const Evidence& e, const Standing& standing, const Ledger& ledger) {
  Remarks remarks{.opening = {summary_of(e, standing, ledger.verdict)}, .closing = next_steps(e, standing, ledger)};
  if (standing.got) remarks.candidates = guesses_for(e, standing, ledger.steps);
  const auto flags = missing_flags(e);
  if (!flags.empty() && remarks.candidates.empty() && ledger.candidates.empty() &&
      ledger.verdict != Verdict::impossible)
    remarks.closing.push_back(fmt::format("For a closer answer, give {}.", fmt::join(flags, " and ")));
  return remarks;
}

}  // namespace truepeak::core
