// The steps that every healthy board takes with a good engine.

#include <fmt/core.h>

#include "core/rules/rules.hpp"
#include "core/subjects/language/steps.hpp"

namespace truepeak::core::language {
namespace {

std::string ceiling_text(const Setup& setup, const Pass& pass) {
  const GpuRates& gpu = setup.gpus.front();
  if (pass.reads_prompts()) {
    const double peak = peak_operations(setup.work, gpu);
    return fmt::format("a token takes {:.3g} billion operations, and no multiply reaches the peak of {}",
                       weight_operations(setup.work.model, pass) / pass.tokens / giga,
                       format_quantity(peak, arithmetic_of(setup.work, gpu)));
  }
  return fmt::format("{} {} GB of weights, and tuned code gets {} of the {} GB/s",
                     pass.tokens > 1 ? fmt::format("a pass for {:.0f} sequences reads", pass.tokens) : "a token reads",
                     format_number(weight_bytes_read(setup.work, pass.tokens) / giga),
                     format_number(gpu.bandwidth / giga), format_number(gpu.peak_bandwidth / giga));
}

std::string context_text(const Setup& setup, const Pass& pass) {
  const std::string attends = fmt::format("a token attends to {:.0f} earlier ones, on average", pass.context);
  return pass.reads_prompts()
             ? attends
             : fmt::format("{}, whose cache has {}", attends, format_bytes(cache_bytes(setup.work, pass.context)));
}

std::string between_gpus_text(const Setup& setup, const Pass& pass) {
  if (setup.work.split == Split::tensors)
    return fmt::format("the {} GPUs add up their results twice in each layer, over {}", setup.gpus.size(),
                       setup.gpus.front().nvlink ? "NVLink" : "PCIe");
  return fmt::format("the layers are split, so the {} GPUs {}take turns", setup.gpus.size(),
                     pass.reads_prompts() ? "mostly " : "");
}

}  // namespace

std::vector<Finding> costs_of(const Setup& best, const Evidence& gpu) {
  const PassTime time = best.time();
  const Pass pass = usual_pass(best.work, best.placement);
  const bool prefill = pass.reads_prompts();
  std::vector<Finding> findings;
  double shown = time.at_peak;
  double so_far = shown;
  // A part that is too small for a step of its own goes into the next.
  const auto add = [&](Cause cause, double seconds, std::string evidence) {
    so_far += seconds;
    if (rules::negligible(shown / so_far) && !findings.empty()) return;
    findings.push_back({cause, shown / so_far, Basis::model, std::move(evidence)});
    shown = so_far;
  };

  Evidence memory = gpu;
  memory.metric = Metric::memory_read;
  const auto ecc = prefill ? std::nullopt : rules::ecc(memory);
  const double by_ecc = ecc ? time.at_peak * (1 / ecc->kept - 1) : 0;
  if (ecc) add(Cause::ecc, by_ecc, ecc->evidence);
  add(Cause::practical_ceiling, time.below_peak - by_ecc, ceiling_text(best, pass));
  add(Cause::unpacking, time.unpacking,
      fmt::format("the SMs unpack and scale each weight of {}", best.work.quantization.id));
  add(prefill ? Cause::memory_bound : Cause::arithmetic, time.other_limit,
      prefill ? fmt::format("the weights and activations go through memory for every {:.0f} tokens", pass.tokens)
              : "the multiplies do not hide wholly behind the reading");
  add(Cause::context, time.attention, context_text(best, pass));
  // The step has only each GPU's own share of the layers, and the next one has its wait for the others.
  const double taking_turns = best.work.split == Split::layers ? static_cast<double>(best.gpus.size()) : 1;
  add(Cause::launch_overhead, time.fixed,
      fmt::format("starting and finishing the kernels of {} layers takes {} in each pass", best.work.model.layers,
                  format_seconds(time.fixed * pass.tokens * taking_turns)));
  add(Cause::communication, time.between_gpus, between_gpus_text(best, pass));
  add(Cause::prompts, time.prompts,
      fmt::format("a prompt of {:.0f} tokens is read for every {:.0f} that are generated", best.work.prompt,
                  best.work.generate));
  findings.back().kept *= shown / so_far;
  return findings;
}

}  // namespace truepeak::core::language
