// What the user's engine and its settings cost.

#include <fmt/core.h>

#include <functional>

#include "core/rules/rules.hpp"
#include "core/subjects/language/steps.hpp"

namespace truepeak::core::language {
namespace {

struct Drawback {
  Cause cause;
  std::string evidence;
  std::string remedy;
  std::function<void(Setup&)> undo;
};

std::optional<Drawback> old_engine(const Setup& setup) {
  const Engine& engine = setup.work.engine;
  if (engine.successor.empty()) return std::nullopt;
  const Engine& better = engine_with_id(engine.successor);
  return Drawback{Cause::old_engine, fmt::format("the engine is {}, and not today's {}", engine.name, better.name),
                  fmt::format("Run the model with a recent version of {}, and its default settings", better.name),
                  [&better](Setup& other) { other.work.engine = better; }};
}

std::optional<Drawback> plain_attention(const Setup& setup) {
  if (setup.work.flash_attention) return std::nullopt;
  return Drawback{Cause::unfused, "flash attention is off, so attention's scores go through memory",
                  fmt::format("Turn flash attention on, with {}", flash_attention_switch(setup.work.engine)),
                  [](Setup& other) { other.work.flash_attention = true; }};
}

std::optional<Drawback> small_micro_batch(const Setup& setup) {
  constexpr int usual = LanguageWork::usual_micro_batch;
  if (setup.work.micro_batch >= usual) return std::nullopt;
  return Drawback{Cause::quantization, fmt::format("a pass takes only {} tokens of the prompt", setup.work.micro_batch),
                  fmt::format("Raise the micro-batch, with `-ub {}`", usual),
                  [](Setup& other) { other.work.micro_batch = usual; }};
}

std::string remedy_for_host(const Setup& setup) {
  const LanguageWork& work = setup.work;
  if (work.without_gpu) {
    return fmt::format(
        "{} does not use the GPU at all. {}", work.engine.name,
        work.engine.id == "ollama"
            ? "Look in its log for why it found none, check that `nvidia-smi` works, and give a container `--gpus all`"
            : "Use a build with CUDA, and `-ngl 99`");
  }
  if (fits_whole(work, setup.gpus)) {
    return fmt::format(
        "A part of the model is on the CPU, although all of it should fit on the GPU. {}",
        work.engine.id == "ollama"
            ? "Shorten the context (`num_ctx`), and stop other programs that hold the GPU's memory"
            : "Use a build of llama.cpp with CUDA, with `-ngl 99` and no option that keeps tensors on the CPU");
  }
  const std::string way = way_to_fit(work, setup.gpus);
  return fmt::format("{} So a part of it runs on the CPU. {}", need_and_room(work, setup.gpus),
                     way.empty() ? "A GPU that holds all of it would be faster" : way);
}

std::optional<Drawback> on_the_host(const Setup& setup) {
  const OnHost& on_host = setup.placement.on_host;
  if (!on_host.any()) return std::nullopt;
  const LanguageWork& work = setup.work;
  const bool streamed = streams_weights(usual_pass(work, setup.placement), work);
  const std::string how = streamed
                              ? "and cross the PCIe link in each pass"
                              : fmt::format("which the CPU reads at {}{:.0f} GB/s", work.host_bandwidth ? "" : "about ",
                                            work.host_bandwidth.value_or(usual_host_bandwidth) / giga);
  return Drawback{Cause::spilled_memory,
                  fmt::format("{} {} in the host's memory, {}", on_host_text(work.model, on_host),
                              setup.placement.spilled ? "do not fit and are" : "are", how),
                  remedy_for_host(setup), [](Setup& other) { other.placement.on_host = {}; }};
}

}  // namespace

const char* placement_check(const Engine& engine) {
  return engine.id == "ollama" ? "`ollama ps` should say 100% GPU" : "the log should say that it offloaded all layers";
}

const char* flash_attention_switch(const Engine& engine) {
  if (engine.id == "ollama") return "`OLLAMA_FLASH_ATTENTION=1`";
  return engine.gguf ? "`-fa 1`" : "the engine's default attention back end";
}

Settings settings_of(const Setup& actual) {
  std::vector<Drawback> drawbacks;
  for (const auto rule : {old_engine, plain_attention, small_micro_batch, on_the_host}) {
    if (auto drawback = rule(actual)) drawbacks.push_back(*std::move(drawback));
  }
  const auto without = [&](std::span<const Drawback> undone) {
    Setup setup = actual;
    for (const Drawback& drawback : undone) drawback.undo(setup);
    return setup;
  };
  Settings settings{.best = without(drawbacks)};
  for (std::span<const Drawback> rest = drawbacks; !rest.empty(); rest = rest.subspan(1)) {
    const Drawback& drawback = rest.front();
    Finding finding{drawback.cause, without(rest.subspan(1)).rate() / without(rest).rate(), Basis::model,
                    drawback.evidence};
    // The gain is that of this change alone, with the other drawbacks still there.
    Setup remedied = without(rest.first(1));
    if (drawback.cause == Cause::old_engine) remedied.work.flash_attention = true;
    if (const double kept = actual.rate() / remedied.rate(); kept < 1)
      rules::offer_remedy(finding, drawback.remedy, kept);
    if (finding.kept != 1) settings.findings.push_back(std::move(finding));
  }
  return settings;
}

}  // namespace truepeak::core::language
