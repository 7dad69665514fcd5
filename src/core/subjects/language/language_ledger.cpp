#include "core/subjects/language/language_ledger.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/rules/doubts.hpp"
#include "core/rules/faults.hpp"
#include "core/rules/host_advice.hpp"
#include "core/rules/limits.hpp"
#include "core/subjects/language/steps.hpp"

namespace truepeak::core {
namespace {

using language::Setup;

// Of the lowest healthy result. Between the two, a result proves nothing.
constexpr double suspect_below_healthy = 0.9;
// A result this far above the steps is of other work, however narrow the range.
constexpr double least_too_good = 1.35;
// What an overclock can add to the memory's bandwidth, and to the SMs' clock.
constexpr double most_memory_overclock = 1.2;
constexpr double most_sm_overclock = 1.4;
// The L2 cache may hold a tiny model, but is not endlessly fast.
constexpr double least_share_from_memory = 0.2;
// The need for memory is known to about this share.
constexpr double memory_error = 0.04;
// Above this share of the memory, a desktop's other programs or a longer reserved context make a model spill.
constexpr double tight_memory_from = 0.85;
// Ollama and llama.cpp set aside at least so many tokens.
constexpr double least_reserved_context = 4096;
// What the model's largest quantization gives, as a share of the usual one, and the reverse.
constexpr double quantizations_differ_by = 4;
// The lowest mode of a laptop keeps this share of the speed.
constexpr double slowest_laptop_mode = 0.5;

// A model that misses by less than the error of its need is taken to fit, and its memory then counts as tight.
std::optional<Setup> likely_setup(const LanguageWork& work, const std::vector<GpuRates>& gpus) {
  auto setup = language::setup_of(work, gpus);
  if (setup && !setup->placement.spilled) return setup;
  std::vector<GpuRates> roomy = gpus;
  for (GpuRates& gpu : roomy) gpu.memory_bytes *= 1 + memory_error;
  const auto placement = place(work, roomy);
  return placement && !placement->spilled ? Setup{work, gpus, *placement} : setup;
}

double physical_limit_of(const Setup& setup) {
  const LanguageWork& work = setup.work;
  double bandwidth = 0;
  double operations = 0;
  double cached = 0;
  for (const GpuRates& gpu : setup.gpus) {
    const double fastest = std::ranges::max_element(gpu.per_cycle, {}, [](auto& rate) { return rate.second; })->second;
    bandwidth += gpu.peak_bandwidth * most_memory_overclock;
    operations += std::max(peak_operations(work, gpu), fastest * gpu.sms * gpu.rated_hz) * most_sm_overclock;
    cached += gpu.l2_bytes;
  }
  const Pass pass = usual_pass(work, setup.placement);
  const double by_arithmetic = operations / weight_operations(work.model, pass) * pass.tokens;
  if (work.phase == TokenPhase::prefill || work.counts_prompt || std::isinf(work.batch)) return by_arithmetic;
  const double bytes = weight_bytes_read(work, 1);
  return std::min(by_arithmetic, work.batch * bandwidth / std::max(bytes - cached, least_share_from_memory * bytes));
}

void allow_for_tight_memory(const Setup& setup, Account& account) {
  if (!setup.work.engine.gguf || setup.placement.on_host.any() || setup.gpus.front().host_link == 0) return;
  LanguageWork work = setup.work;
  if (!work.reserved_context && !work.on_host) work.reserved_context = least_reserved_context;
  if (memory_need(work, setup.gpus.size(), setup.placement.sequences).total() <
      tight_memory_from * memory_of(setup.gpus))
    return;
  const std::string why = fmt::format(
      "{} With so little to spare, a part has probably moved to the host. Shorten the context, close other "
      "programs that use the GPU, or take a smaller quantization.",
      language::need_and_room(work, setup.gpus));
  account.concerns.push_back({Verdict::limited, why, {}, account.edges.suspect_below});
  account.doubts.push_back({why});
}

void allow_for_assumptions(const LanguageEvidence& e, const Setup& setup, Account& account) {
  const LanguageWork& work = setup.work;
  std::vector<Doubt>& doubts = account.doubts;
  if (setup.placement.on_host.any())
    doubts.push_back({"The host's speed decides this result, and hosts differ much.", 0, HUGE_VAL});
  if (setup.gpus.size() > 1 && work.engine.gguf) {
    doubts.push_back(
        {"Some hosts, above all those with Windows, hand work from one GPU to the next slowly. Time a model that fits "
         "on one GPU."});
  }
  if (!work.engine.successor.empty())
    doubts.push_back({"This engine is far slower on some hosts and boards than on others."});
  if (e.assumed.phase)
    doubts.push_back(
        {"The figure was taken for generated tokens. Say what it counts with --metric and --batch.", 1, HUGE_VAL});
  if (e.assumed.quantization) {
    doubts.push_back({fmt::format("The model was assumed to be quantized as {}. Give --quant.", work.quantization.id),
                      account.edges.healthy_from / quantizations_differ_by, quantizations_differ_by});
  }
  if (e.assumed.lengths) {
    Setup slowest = setup;
    slowest.work.context = longest_context(work, setup.gpus);
    doubts.push_back(
        {"The speed depends on how long the prompt and the conversation are. Give --prompt or --context.",
         work.phase == TokenPhase::prefill ? 0 : account.edges.healthy_from * slowest.rate() / setup.rate()});
  }
  if (e.assumed.flash_attention && work.engine.gguf) {
    Setup plain = setup;
    plain.work.flash_attention = false;
    doubts.push_back({"Flash attention was assumed to be on. Give --flash-attention.",
                      account.edges.healthy_from * plain.rate() / setup.rate()});
  }
  if (e.gpu.board.is_laptop() && !e.gpu.clock_mhz && !e.gpu.conditions.power_limit_w) {
    doubts.push_back({"A laptop's speed depends on its power mode, and nothing shows the clock or the power limit.",
                      account.edges.healthy_from * slowest_laptop_mode});
  }
}

std::string range_text(const TokenRange& range, const Standing& standing, Verdict verdict) {
  return fmt::format("{} about {}. Nine in ten healthy results lie from {} to {}, and hardly any below {}.",
                     !standing.got                 ? "Expect"
                     : verdict == Verdict::healthy ? "Healthy boards give"
                                                   : "Under these conditions, healthy boards give",
                     format_tokens(range.usual), format_number(range.low), format_number(range.high),
                     format_number(range.healthy_from));
}

Remarks remarks_on(const LanguageEvidence& e, const Setup& setup, const TokenRange& range, const Standing& standing,
                   const Ledger& ledger) {
  Remarks remarks{.opening = {range_text(range, standing, ledger.verdict)}};
  if (format_number(standing.healthy_from) != format_number(range.healthy_from) && e.gpu.before) {
    remarks.opening.push_back(
        fmt::format("Against the earlier figure, a result is healthy from {}.", format_tokens(standing.healthy_from)));
  }
  if (standing.too_high) {
    remarks.opening.insert(
        remarks.opening.begin(),
        fmt::format("This work, as it was described, cannot exceed {} here.", format_tokens(standing.most)));
  }
  if (const double sequences = setup.placement.sequences; sequences < setup.work.batch) {
    remarks.opening.push_back(fmt::format("The memory holds the cache of {:.0f} such requests at once{}.", sequences,
                                          std::isinf(setup.work.batch) ? "" : ", so the others wait"));
  }
  if (!standing.got) {
    remarks.closing.emplace_back("To have your own result judged, give it to --got.");
    return remarks;
  }
  remarks.candidates = language::guesses_at(*standing.got, standing, e, setup);
  if (standing.accused && can_be_measured(e.gpu.board))
    remarks.closing.emplace_back("Run `truepeak` on that machine to see whether the board or the engine is slow.");
  return remarks;
}

// The range around what the steps explain, with the doubt about those whose size is only a usual one.
TokenRange range_after(const Account& account, const TokenRange& modelled) {
  double doubt = 0;
  for (const Finding& finding : account.findings) {
    if (finding.edges) doubt = std::hypot(doubt, std::log(finding.edges->healthy_from / finding.kept));
  }
  const double usual = account.start.value() * kept_by(account.findings);
  const auto widened = [&](double edge) {
    return usual * std::exp(-std::hypot(std::log(edge / modelled.usual), doubt));
  };
  return {usual, widened(modelled.low), usual * modelled.high / modelled.usual, widened(modelled.healthy_from)};
}

void set_range(const Setup& setup, const TokenRange& range, Account& account) {
  const double healthy_from = range.healthy_from / range.usual;
  account.edges = {healthy_from, healthy_from * suspect_below_healthy};
  // A server has so many settings and kernels that its speed proves nothing against the board.
  if (!setup.work.engine.gguf) account.limited_below = std::exchange(account.edges.suspect_below, 0);
  account.too_good_above = std::max(least_too_good, std::pow(range.high / range.usual, 2));
  account.physical_limit = physical_limit_of(setup);
}

}  // namespace

Account language_account(const LanguageEvidence& e) {
  Account account{.unit = Unit::tokens_per_second, .basis = Basis::reported};
  std::vector<GpuRates> gpus = language::rates_of(e.boards, e.gpu.ecc);
  if (const auto link = e.gpu.conditions.link; link && gpus.front().host_link > 0 && signalling_rate(*link))
    gpus.front().host_link = signalling_rate(*link).value() * typical_transfer(e.gpu.board, *link).usual;
  const auto actual = likely_setup(e.work, gpus);
  if (!actual) {
    account.concerns.push_back(
        {Verdict::unknown, language::need_and_room(e.work, gpus) +
                               " So it cannot have run as described. Give --gpus, --quant or --cache-type."});
    return account;
  }

  const auto [best, settings] = language::settings_of(*actual);
  Setup setup = *actual;
  account.start = 1 / best.time().at_peak;
  for (const auto& group : {language::costs_of(best, e.gpu), settings, language::state_of(e.gpu, setup)})
    account.findings.insert(account.findings.end(), group.begin(), group.end());

  const bool clock_is_known = e.gpu.clock_mhz || e.gpu.conditions.power_limit_w;
  const double slowest_clock = clock_is_known ? 1 : language::slowest_healthy_clock(e.gpu.board);
  const TokenRange range = range_after(account, token_range(setup.work, setup.gpus, setup.placement, slowest_clock));
  set_range(setup, range, account);
  account.concerns = hardware_concerns(e.gpu, account.findings);
  allow_for_tight_memory(setup, account);
  add_doubts_about_any_work(e.gpu, account);
  if (e.gpu.before) hold_to_before(e.gpu, actual->rate(), account);
  // What was assumed of the work holds for an earlier figure too, unless that had to be left out.
  if (!e.gpu.before || e.gpu.before > account.physical_limit) allow_for_assumptions(e, setup, account);
  if (const auto expected = e.gpu.expected) {
    account.findings.insert(
        account.findings.begin(),
        {Cause::reference, *account.start / *expected, Basis::specification,
         e.work.phase == TokenPhase::prefill ? "this is the board's peak over a token's operations"
                                             : "this is the board's bandwidth over the weights' bytes"});
    account.start = expected;
  }
  account.decider = can_be_measured(e.gpu.board)
                        ? Decider{"truepeak", "on that machine, to see whether the board is healthy"}
                        : Decider{"nvidia-smi -q", "while the model works, and give its output to --from"};
  account.remarks = [e, setup, range](const Standing& standing, const Ledger& ledger) {
    return remarks_on(e, setup, range, standing, ledger);
  };
  return account;
}

}  // namespace truepeak::core
