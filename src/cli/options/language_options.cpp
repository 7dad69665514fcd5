// The flags of `explain` and `predict` that describe a language model's work.

#include <fmt/core.h>

#include <cmath>

#include "cli/options/subcommand.hpp"
#include "core/base/text.hpp"

namespace truepeak::cli {
namespace {

// Beyond the longest context of any model.
constexpr double most_tokens = 1e8;

// For a context, 32k is 32768.
double read_tokens(const char* flag, const std::string& typed, double least, Words& notes) {
  const bool thousands = core::lower_case(typed).ends_with('k');
  const double tokens =
      typed == "0" ? 0
                   : core::read_quantity(flag, thousands ? typed + "i" : typed, {core::Dimension::count}, notes).value;
  if (tokens < least || tokens > most_tokens || tokens != std::floor(tokens)) {
    throw core::BadInput(fmt::format("{} cannot be '{}'", flag, typed),
                         fmt::format("give a number of tokens from {:g} to 100000000, as in 4096 or 32k", least));
  }
  return tokens;
}

void add_model(const Subcommand& command, query::LanguageFlags& flags) {
  core::EngineSettings& settings = flags.settings;
  auto* model = command.option(
      "--model", "NAME", "A name such as llama3.1:8b or Qwen3-32B, a config.json, or a GGUF file", settings.model_name);
  command.option("--quant", "NAME", "Its quantization, such as Q4_K_M, FP8, AWQ or BF16", flags.quantization);
  command.quantity({"--weights", core::Dimension::size, 1e3, 1e14, "give the size of its file, as in 4.9GB"}, "SIZE",
                   "The size of its file, for a quantization that truepeak does not know", settings.model_bytes);
  const auto count = [&](const char* flag, const char* description, std::optional<double>& value) {
    command
        .quantity({flag, core::Dimension::count, 1e3, 1e15, "give the count, as in 7B or 124M"}, "N", description,
                  value)
        ->excludes(model);
  };
  count("--parameters", "For a model that truepeak does not know, its parameters, such as 7B", flags.facts.parameters);
  count("--active-parameters", "Those that one token uses, if it has experts", flags.facts.active_parameters);
  command.integer("--layers", 1, 4096, "Its layers", flags.facts.layers)->excludes(model);
  command.integer("--hidden", 1, 1 << 20, "Its hidden size", flags.facts.hidden)->excludes(model);
  command.integer("--heads", 1, 4096, "Its attention heads", flags.facts.heads)->excludes(model);
  command.integer("--kv-heads", 1, 4096, "Its heads of keys and values", flags.facts.kv_heads)->excludes(model);
}

void add_engine(const Subcommand& command, query::LanguageFlags& flags) {
  core::EngineSettings& settings = flags.settings;
  command.text("--engine", "NAME", "What runs it, such as llama.cpp, ollama, vllm, sglang or trtllm",
               [&settings](const std::string& typed) { settings.engine = core::find_engine(typed).id; });
  // llama.cpp's own default, which turns it on wherever it can.
  offer(command
            .option("--flash-attention", "on|off", "Whether the engine uses flash attention", settings.flash_attention)
            ->transform([](const std::string& typed) { return core::lower_case(typed) == "auto" ? "on" : typed; }),
        {"on", "off"});
  offer(command.text("--cache-type", "TYPE", "The type of its cache of keys and values, such as f16, q8_0 or fp8",
                     [&settings](const std::string& typed) { settings.key_type = settings.value_type = typed; }),
        {"f16", "q8_0", "q4_0", "fp8"});
  command.integer("--micro-batch", 1, 1 << 20, "The tokens of a prompt that llama.cpp takes at once (its -ub)",
                  settings.micro_batch);
  command.integer("--gpus", 1, 1 << 16, "The GPUs that share the work; rates are those of all together", flags.gpus);
  command.choice<core::Split>("--split", "How they share a model: by layers or by tensors", flags.split);
  command.integer("--gpu-layers", -1, 1 << 20,
                  "The layers on the GPU, with the head as one more, as for llama.cpp's -ngl", settings.gpu_layers);
  command.text("--cpu-experts", "N|all", "The layers whose experts are on the CPU (llama.cpp's --n-cpu-moe)",
               [&settings](const std::string& typed) {
                 const bool all = core::lower_case(typed) == "all";
                 settings.cpu_expert_layers = all ? core::EngineSettings::every_layer : core::parse_number<int>(typed);
                 if (!(settings.cpu_expert_layers >= 0))
                   throw core::BadInput(fmt::format("--cpu-experts cannot be '{}'", typed),
                                        "give a number of layers, or all");
               });
  command.quantity({"--host-bandwidth", core::Dimension::byte_rate, 1e9, 1e13, "give from 1 to 10000 GB/s"}, "RATE",
                   "What the CPU reads of its memory, such as 60GB/s", flags.host_bandwidth);
}

}  // namespace

void add_language_model(const Subcommand& command, query::LanguageFlags& flags, Words& notes) {
  command.heading("A language model");
  add_model(command, flags);
  const auto tokens = [&](const char* flag, double least, const char* description, std::optional<double>& value) {
    command.text(flag, "N", description, [flag, least, &value, &notes](const std::string& typed) {
      value = read_tokens(flag, typed, least, notes);
    });
  };
  tokens("--prompt", 0, "The tokens of a prompt; default: 512 in prefill, and none before decode", flags.prompt);
  tokens("--generate", 1, "The tokens that it generates; default: 128", flags.generate);
  tokens("--context", 0, "The tokens that are already in the cache; default: none", flags.context);
  tokens("--sequence", 1, "In training, the length of a sequence", flags.sequence);
  add_engine(command, flags);
}

}  // namespace truepeak::cli
