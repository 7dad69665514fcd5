// The known mistakes and troubles that would account for what a language model's steps leave.

#include "core/advice/guesses.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/rules/host_advice.hpp"
#include "core/subjects/language/steps.hpp"

namespace truepeak::core::language {
namespace {

// Two busy programs take turns, and lose some time in switching. Two decodes on an H100 kept 39% each.
constexpr double kept_beside_another = 0.43;
// Even one layer on the CPU costs more than a healthy board's scatter.
constexpr double kept_by_any_spill = 0.85;
// From this share of its time in launching, the work feels a slow CPU.
constexpr double feels_the_host_from = 0.3;
// A guess must change the rate by this much to be one.
constexpr double least_change = 0.07;
// A draft model seldom has more of its tokens accepted in one pass.
constexpr double most_from_speculation = 4;
// Prefill differs this much between a short prompt and a long one.
constexpr double prefill_varies_by = 4;
constexpr double first_long_context = 2048;

class Guesser {
 public:
  Guesser(double got, const Standing& standing, const LanguageEvidence& e, const Setup& setup)
      : guesses_(got), standing_(standing), e_(e), setup_(setup), work_(setup.work) {}

  std::vector<Candidate> too_slow() {
    guess_spill();
    guess_long_context();
    guess_other_settings();
    guess_a_part_of_the_rate();
    guess_the_machine();
    return guesses_.likeliest_first();
  }

  std::vector<Candidate> too_fast() {
    guess_other_quantizations();
    guess_a_smaller_cache();
    if (work_.phase == TokenPhase::prefill) {
      guesses_.add(Cause::op_counting, very_common,
                   "a prompt that was cached already is counted but not read; time one that starts with other words");
    } else {
      guess_other_counts();
    }
    guesses_.add(Cause::summed_rate, setup_.placement.spilled ? likely : possible,
                 "if more GPUs worked on it, or this is the total of several, give --gpus");
    guesses_.add(Cause::wrong_board, uncommon, "check the names of the board and of the model, and the model's size");
    return guesses_.likeliest_first();
  }

 private:
  // Of the same work after this change, on the ledger's own scale. Nothing where it could not run.
  [[nodiscard]] std::optional<double> rate_of(const LanguageWork& changed) const {
    const auto other = setup_of(changed, setup_.gpus);
    if (!other) return std::nullopt;
    return other->rate() / setup_.rate() * standing_.explained;
  }

  void add_if_it_fits(const LanguageWork& changed, Cause cause, double likelihood, const std::string& check) {
    const auto rate = rate_of(changed);
    if (rate && std::abs(*rate / standing_.explained - 1) > least_change)
      guesses_.add_if_near(*rate, cause, likelihood, fmt::format(fmt::runtime(check), format_tokens(*rate)));
  }

  [[nodiscard]] LanguageWork in_other_phase() const {
    LanguageWork other = work_;
    other.phase = work_.phase == TokenPhase::decode ? TokenPhase::prefill : TokenPhase::decode;
    other.counts_prompt = false;
    other.prompt = other.phase == TokenPhase::prefill ? std::max(work_.prompt, LanguageWork::usual_prompt) : 0;
    other.generate = other.phase == TokenPhase::decode ? LanguageWork::usual_generate : 0;
    return other;
  }

  void guess_spill() {
    if (setup_.placement.on_host.any()) {
      guesses_.add(Cause::host_wait, very_common,
                   work_.phase == TokenPhase::prefill
                       ? "the slot may be slower than the board, or the host may be short of memory and read the model "
                         "from its disk; give --link, and watch the disk"
                       : "the host's memory may be slower than assumed, or too small for its part of the model; give "
                         "--host-bandwidth, and watch the disk");
    } else if (work_.engine.gguf && setup_.gpus.front().host_link > 0 && standing_.share < kept_by_any_spill) {
      guesses_.add(Cause::spilled_memory, work_.on_host ? possible : very_common - 1,
                   fmt::format("a part of the model may be in the host's memory; {}, and on Windows, Task Manager "
                               "should show next to no shared GPU memory",
                               placement_check(work_.engine)));
    }
  }

  void guess_long_context() {
    if (!e_.assumed.lengths) return;
    LanguageWork longer = work_;
    const double most = longest_context(work_, setup_.gpus);
    for (longer.context = first_long_context; longer.context <= most; longer.context *= 2) {
      add_if_it_fits(
          longer, Cause::context, likely,
          fmt::format("with {:.0f} tokens in the context, the model gives {{}}; give --context", longer.context));
    }
    if (work_.phase == TokenPhase::prefill)
      guesses_.add(Cause::launch_overhead, very_common, "a short prompt is read far more slowly; give --prompt");
  }

  void guess_a_smaller_cache() {
    LanguageWork other = work_;
    for (const double bytes : {eight_bit_cache_bytes, four_bit_cache_bytes}) {
      other.cache_value_bytes = bytes;
      if (e_.assumed.cache_type && setup_.placement.spilled && fits_whole(other, setup_.gpus)) {
        add_if_it_fits(other, Cause::precision, very_likely,
                       "with a quantized cache, the model fits and gives {}; give --cache-type");
      }
    }
    other = work_;
    other.context = 0;
    add_if_it_fits(other, Cause::context, very_likely + 1,
                   "a new conversation gives {}; --context takes the tokens that were in it, and not the most that "
                   "the engine allows");
  }

  void guess_other_quantizations() {
    if (!e_.assumed.quantization) return;
    for (const char* id : work_.engine.gguf ? std::vector{"F16", "Q8_0", "Q6_K", "Q3_K_M", "IQ2_M"}
                                            : std::vector{"BF16", "FP8", "AWQ"}) {
      add_if_it_fits(quantized_as(work_, find_quantization(id)), Cause::precision, likely,
                     fmt::format("as {}, the model gives {{}}; give --quant", id));
    }
  }

  void guess_other_settings() {
    guess_other_quantizations();
    LanguageWork other = work_;
    other.flash_attention = false;
    if (e_.assumed.flash_attention && work_.engine.gguf) {
      add_if_it_fits(other, Cause::unfused, likely,
                     fmt::format("without flash attention, the model gives {{}}; turn it on with {}",
                                 flash_attention_switch(work_.engine)));
    }
    for (const Engine& engine : engines()) {
      const bool could_be = engine.gguf == work_.engine.gguf && (e_.assumed.engine || (engine.gguf && !work_.on_host));
      if (engine.successor.empty() || !could_be) continue;
      other = work_;
      other.engine = engine;
      add_if_it_fits(other, Cause::old_engine, e_.assumed.engine ? very_common : common,
                     fmt::format("{} gives {{}}; check the engine and its version", engine.name));
    }
    guesses_.add(Cause::old_engine, possible - 1, "engines become faster from month to month; try the latest version");
  }

  void guess_a_part_of_the_rate() {
    const double sequences = setup_.placement.sequences;
    const auto gpus = static_cast<double>(setup_.gpus.size());
    if (sequences > 1) {
      guesses_.add_if_near(standing_.explained / sequences, Cause::summed_rate, very_likely,
                           "this may be one request's rate; give the total of all of them");
    }
    if (gpus > 1) {
      guesses_.add_if_near(standing_.explained / gpus, Cause::summed_rate, very_common,
                           "this may be the rate for each GPU; give the total of all of them");
    }
    if (work_.phase == TokenPhase::prefill) {
      add_if_it_fits(in_other_phase(), Cause::wrong_phase, almost_certain,
                     "generating tokens gives {}; if that is what was timed, give --metric decode");
    } else if (!work_.times_prompt() && e_.assumed.lengths) {
      guesses_.add(
          Cause::wrong_phase, possible,
          "the time may hold loading the model or reading the prompt; take the engine's own rate of generation");
    }
  }

  void guess_the_machine() {
    const Evidence& gpu = e_.gpu;
    const std::string sharing = fmt::format("another program may be using the GPU; {} should list only the engine",
                                            process_viewer(gpu.board, gpu.settings));
    guesses_.add_if_near(standing_.explained * kept_beside_another, Cause::shared_device, very_common + 2, sharing);
    guesses_.add(Cause::shared_device, gpu.may_be_shared() ? almost_certain : possible, sharing);
    if (!gpu.clock_mhz) {
      guesses_.add(
          Cause::power_cap, gpu.board.is_laptop() ? likely : common,
          fmt::format(
              "{} may hold the clock down; run `nvidia-smi -q > gpu.txt` while the model works, and add --from gpu.txt",
              gpu.conditions.power_limit_w ? "heat or a setting" : "a lowered power limit or heat"));
    }
    const PassTime time = setup_.time();
    if (time.fixed > feels_the_host_from * time.total()) {
      guesses_.add(Cause::launch_overhead, common + 2,
                   "a small model on a fast GPU waits for a slow or busy CPU, above all without CUDA graphs; see "
                   "whether one core is fully busy while the GPU is not");
    }
    if (!work_.engine.gguf) {
      guesses_.add(Cause::slow_kernel, common + 1,
                   "the server may lack tuned kernels for this model, quantization or board; look for warnings about "
                   "fallbacks in its log, and try its latest version");
    }
  }

  void guess_other_counts() {
    const double prefill = rate_of(in_other_phase()).value_or(0);
    if (guesses_.got() * prefill_varies_by > prefill && guesses_.got() < 2 * prefill) {
      guesses_.add(Cause::wrong_phase, standing_.share > most_from_speculation ? almost_certain : common,
                   fmt::format("reading a prompt gives about {}; if that is what was timed, give --metric prefill, and "
                               "if the rate counts both, give that of the generated tokens alone",
                               format_tokens(prefill)));
    }
    if (e_.assumed.batch) {
      guesses_.add(Cause::summed_rate, work_.engine.gguf ? very_common : very_likely,
                   "this may be the total of several requests or GPUs; give --batch or --gpus");
    }
    if (standing_.share < most_from_speculation) {
      guesses_.add(Cause::speculation, very_common + 1,
                   "a draft model, or the model's own further heads, can give several tokens in one pass; time it "
                   "without them");
    }
  }

  Guesses guesses_;
  const Standing& standing_;
  const LanguageEvidence& e_;
  const Setup& setup_;
  const LanguageWork& work_;
};

}  // namespace

std::vector<Candidate> guesses_at(double got, const Standing& standing, const LanguageEvidence& e, const Setup& setup) {
  Guesser guesser(got, standing, e, setup);
  if (standing.too_high || standing.too_good) return guesser.too_fast();
  return standing.low ? guesser.too_slow() : std::vector<Candidate>{};
}

}  // namespace truepeak::core::language
