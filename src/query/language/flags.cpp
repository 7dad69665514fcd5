// Fills in what the flags leave out from a tool's output.

#include "query/language/flags.hpp"

#include <algorithm>
#include <cmath>

#include "core/base/text.hpp"

namespace truepeak::query {
namespace {

template <typename Value>
void fill_in(std::optional<Value>& given, const std::optional<Value>& shown) {
  if (!given) given = shown;
}

std::optional<double> if_counted(double tokens) { return tokens > 0 ? std::optional(tokens) : std::nullopt; }

core::EngineSettings over(const LanguageFlags& flags, core::EngineSettings shown) {
  using Settings = core::EngineSettings;
  const Settings& given = flags.settings;
  const auto prefer = [&](auto... members) {
    ((shown.*members = given.*members ? given.*members : shown.*members), ...);
  };
  prefer(&Settings::model_name, &Settings::model_bytes, &Settings::gpu_layers, &Settings::cpu_expert_layers,
         &Settings::flash_attention, &Settings::key_type, &Settings::value_type, &Settings::micro_batch);
  if (given.gpu_layers) shown.cpu_share.reset();
  if (flags.facts.parameters && !given.model_name) shown.model_name.reset();
  if (!given.engine.empty() && given.engine != shown.engine) {
    shown.engine = given.engine;
    shown.build.reset();
  }
  return shown;
}

}  // namespace

std::optional<std::string> LanguageFlags::inference_flag() const {
  const std::pair<bool, const char*> flags[] = {{!settings.engine.empty(), "--engine"},
                                                {prompt.has_value(), "--prompt"},
                                                {generate.has_value(), "--generate"},
                                                {context.has_value(), "--context"},
                                                {settings.flash_attention.has_value(), "--flash-attention"},
                                                {settings.model_bytes.has_value(), "--weights"},
                                                {settings.key_type.has_value(), "--cache-type"},
                                                {settings.micro_batch.has_value(), "--micro-batch"},
                                                {settings.gpu_layers.has_value(), "--gpu-layers"},
                                                {settings.cpu_expert_layers.has_value(), "--cpu-experts"},
                                                {host_bandwidth.has_value(), "--host-bandwidth"},
                                                {split.has_value(), "--split"}};
  for (const auto& [given, flag] : flags) {
    if (given) return flag;
  }
  return std::nullopt;
}

LanguageFlags over(LanguageFlags flags, const core::TokenRate& rate) {
  flags.settings = over(flags, rate.settings);
  flags.phase = rate.counted == core::Counted::prompt ? core::TokenPhase::prefill : core::TokenPhase::decode;
  flags.counts_prompt = rate.counted == core::Counted::both;
  flags.shows_placement = rate.benchmark;
  // The context of generated tokens holds their prompt already.
  if (rate.counted == core::Counted::generated && rate.context > 0) flags.prompt.reset();
  fill_in(flags.prompt, if_counted(rate.prompt));
  fill_in(flags.generate, if_counted(rate.generated));
  fill_in(flags.context, rate.benchmark ? rate.context : if_counted(rate.context));
  if (rate.benchmark || rate.sequences > 1) fill_in(flags.batch, std::optional<double>(rate.sequences));
  if (rate.settings.split_by_rows) fill_in(flags.split, std::optional(core::Split::tensors));
  return flags;
}

LanguageFlags over(LanguageFlags flags, const core::ServedRequests& served) {
  flags.settings = over(flags, served.settings);
  flags.phase = core::TokenPhase::decode;
  const core::EngineSettings& server = served.settings;
  if (const int gpus = server.tensor_parallel * server.pipeline_parallel; gpus > 1)
    fill_in(flags.gpus, std::optional(gpus));
  if (server.pipeline_parallel > server.tensor_parallel) fill_in(flags.split, std::optional(core::Split::layers));
  fill_in(flags.prompt, if_counted(std::round(served.prompt_tokens / served.requests)));
  fill_in(flags.generate, if_counted(std::round(served.generated_tokens / served.requests)));
  // By Little's law, which holds whether the requests came slowly, had to wait, or ended unevenly.
  const double at_once = served.token_seconds ? served.generated_per_second * *served.token_seconds
                                              : served.most_concurrent.value_or(served.requests);
  fill_in(flags.batch, std::optional(std::clamp(std::round(at_once), 1.0, std::max(served.requests, 1.0))));
  return flags;
}

std::vector<std::string> board_names_in(const std::string& typed) {
  std::vector<std::string> names;
  for (std::string_view name : core::split(typed, '+')) {
    name = core::trimmed(name);
    const std::size_t times = name.find_first_of("xX");
    const auto count = core::parse_number<std::size_t>(core::trimmed(name.substr(0, times)));
    const bool counted = count > 0U && count <= most_gpus_of_a_model && times < name.size() - 1;
    if (!name.empty())
      names.insert(names.end(), counted ? count.value() : 1,
                   std::string(counted ? core::trimmed(name.substr(times + 1)) : name));
  }
  return names.empty() ? std::vector{typed} : names;
}

}  // namespace truepeak::query
