#include "query/language/cases.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/base/text.hpp"
#include "query/language/answers.hpp"
#include "query/language/gpus.hpp"

namespace truepeak::query {
namespace {

// A real request's time for fewer tokens than these is mostly that of starting up.
constexpr double least_judged_prompt = 256;
constexpr double least_judged_answer = 16;

Case case_of(const core::TokenRate& rate, const LanguageFlags& typed) {
  Case made{over(typed, rate), rate.tokens_per_second, rate.test};
  const core::EngineSettings& settings = rate.settings;
  const std::string backends = core::lower_case(settings.backends.value_or("cuda"));
  if (core::contains(backends, "vulkan") && !core::contains(backends, "cuda"))
    made.doubts.push_back(
        {"This is llama.cpp's Vulkan back end. Its CUDA one, which truepeak knows, is often faster."});
  if (settings.fork) made.doubts.push_back({"This fork of llama.cpp has kernels of its own.", 0, HUGE_VAL});
  if (settings.other_tensors_placed) made.doubts.push_back({"Some tensors were placed by hand, perhaps on the CPU."});
  if (rate.cold) made.doubts.push_back({"This tool's first prompt also warms the engine up. Go by its other rows."});
  if (!rate.benchmark && !made.flags.settings.gpu_layers && !settings.cpu_share) {
    made.doubts.push_back(
        {"The output does not show whether all the layers were on the GPU. Add the engine's log of loading the "
         "model, or the output of `ollama ps`."});
  }
  if (!rate.benchmark && rate.counted == core::Counted::prompt) {
    made.doubts.push_back(
        {"A first request also warms the engine up, and a later one may count tokens that were "
         "cached. llama-bench times prompts reliably.",
         0, HUGE_VAL});
  }
  return made;
}

Case case_of(const core::ServedRequests& served, const LanguageFlags& typed) {
  Case made{over(typed, served), served.generated_per_second, core::ServedRequests::test};
  if (served.failed > 0) {
    made.concerns.push_back({core::Verdict::healthy,
                             fmt::format("{:.0f} of the {:.0f} requests failed, and the server's log should say why.",
                                         served.failed, served.failed + served.requests)});
  }
  if (!made.flags.gpus) {
    const char* one_gpu = "The output does not say how many GPUs served it, and one was assumed. Give --gpus.";
    made.doubts.push_back({one_gpu, 1, HUGE_VAL});
    made.concerns.push_back({core::Verdict::healthy, one_gpu});
  }
  return made;
}

bool is_too_short(const core::TokenRate& rate) {
  if (rate.benchmark) return false;
  // A prompt whose length is not shown is mostly one sentence, and an answer is longer.
  if (rate.counted == core::Counted::prompt) return rate.prompt < least_judged_prompt;
  return rate.generated > 0 && rate.generated < least_judged_answer;
}

std::string too_short_to_judge() {
  return fmt::format(
      "A prompt of fewer than {:g} tokens, or an answer of fewer than {:g}, is too short to say anything of the GPU.",
      least_judged_prompt, least_judged_answer);
}

}  // namespace

std::vector<Case> cases_in(const core::GpuState& state, const LanguageFlags& typed, Notes& notes) {
  std::vector<Case> cases;
  std::vector<Case> short_ones;
  const auto is_asked = [&](const Case& each) { return !typed.phase || typed.phase == each.flags.phase; };
  for (const core::PastedGpu* gpu : state.sources) {
    for (const core::TokenRate& rate : gpu->token_rates) {
      if (Case each = case_of(rate, typed); is_asked(each))
        (is_too_short(rate) ? short_ones : cases).push_back(std::move(each));
    }
    for (const core::ServedRequests& served : gpu->served) {
      if (Case each = case_of(served, typed); is_asked(each)) cases.push_back(std::move(each));
    }
  }
  const std::string too_short = too_short_to_judge();
  if (cases.empty()) {
    for (Case& each : short_ones) each.concerns.push_back({core::Verdict::unknown, too_short});
    for (Case& each : short_ones) each.doubts.push_back({too_short, 0, HUGE_VAL});
    return short_ones;
  }
  if (!short_ones.empty()) notes.push_back(too_short + " Such rates are left out.");
  return cases;
}

Case typed_case(const Question& question, const core::Board& board, const core::GpuState& state) {
  const LanguageFlags& flags = question.language;
  if (flags.phase && !question.got && state.has_tokens())
    throw core::BadInput(fmt::format("the files hold no rate of {}", id_of(*flags.phase)), "leave out --metric");
  typed_model(flags);
  all_gpus({board}, {});
  Case made{flags};
  if (flags.phase == core::TokenPhase::prefill && flags.prompt.value_or(least_judged_prompt) < least_judged_prompt)
    made.doubts.push_back({too_short_to_judge()});
  return made;
}

}  // namespace truepeak::query
