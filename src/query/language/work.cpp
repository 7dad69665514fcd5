// Turns what is said of a language model's work into all that its speed depends on.

#include <fmt/format.h>

#include <algorithm>
#include <climits>
#include <cmath>

#include "core/base/errors.hpp"
#include "core/base/quantity.hpp"
#include "core/base/text.hpp"
#include "query/language/flags.hpp"

namespace truepeak::query {
namespace {

using Notes = std::vector<std::string>;

// A model's file and llama-bench count the same parameters to within this, tied embeddings aside.
constexpr double same_parameters_within = 0.02;
// No quantization has fewer bits for a weight, or more.
constexpr double least_bits = 1;
constexpr double most_bits = 36;

bool has_this_size(const core::LanguageModel& model, double parameters) {
  const double twice_stored = model.tied_embeddings ? model.head_parameters() : 0;
  return parameters > model.parameters * (1 - same_parameters_within) &&
         parameters < (model.parameters + twice_stored) * (1 + same_parameters_within);
}

// A file's name tells models of one size apart. But anyone can rename a file, so llama.cpp's own words come first.
std::optional<core::DescribedModel> model_in_file(const core::EngineSettings& shown) {
  auto named = shown.model_name ? core::model_named(*shown.model_name) : std::nullopt;
  if (!shown.parameters) return named;
  auto typed = core::model_of_type(shown.model_type.value_or(""), *shown.parameters);
  if (!named || !has_this_size(named->model, *shown.parameters)) return typed;
  if (typed && typed->quantization) named->quantization = typed->quantization;
  return named;
}

std::optional<std::string> stated_quantization(const LanguageFlags& flags, const core::DescribedModel& model) {
  if (flags.quantization) return flags.quantization;
  const core::EngineSettings& shown = flags.settings;
  // A server's other words, such as "compressed-tensors", name only the kind of its file.
  if (shown.quantization && core::quantization_named(*shown.quantization, false)) return shown.quantization;
  const auto typed = shown.model_type ? core::model_of_type(*shown.model_type, model.model.parameters) : std::nullopt;
  return typed && typed->quantization ? typed->quantization : model.quantization;
}

const core::Engine& engine_of(const LanguageFlags& flags, const core::DescribedModel& model, bool on_servers) {
  const core::EngineSettings& settings = flags.settings;
  if (settings.engine == "llama.cpp") return core::llama_cpp(settings.fork ? std::nullopt : settings.build);
  if (!settings.engine.empty()) return core::find_engine(settings.engine);
  if (model.ollama_tag) return core::engine_with_id("ollama");
  const auto name = stated_quantization(flags, model);
  const auto runs_as = [&](bool gguf) {
    const auto known = name ? core::quantization_named(*name, gguf) : std::nullopt;
    return !name || (known && known->is_in(gguf));
  };
  const bool offloads = settings.gpu_layers || settings.cpu_expert_layers || settings.micro_batch;
  const bool checkpoint = flags.model_file && !flags.quantization;
  // A typed "int4" is loosely meant, but in a model's name it stands for a server's format.
  const auto in_its_name = name && !flags.quantization ? core::quantization_named(*name, false) : std::nullopt;
  const bool for_a_server = on_servers || checkpoint || (in_its_name && !in_its_name->in_gguf);
  const bool gguf = model.gguf || offloads || !runs_as(false) || (runs_as(true) && !for_a_server);
  return core::engine_with_id(gguf ? "llama.cpp" : "vllm");
}

// Nothing where nobody named one that this engine runs.
std::optional<core::Quantization> quantization_of(const LanguageFlags& flags, const core::DescribedModel& model,
                                                  const core::Engine& engine) {
  const auto name = stated_quantization(flags, model);
  auto known = name ? core::quantization_named(*name, engine.gguf) : std::nullopt;
  if (known && known->is_in(engine.gguf)) return known;
  if (flags.quantization && (known || !flags.settings.model_bytes)) {
    const std::string id = core::find_quantization(*flags.quantization).id;
    throw core::BadInput(fmt::format("{} is not a quantization of {}", id, engine.name),
                         engine.gguf ? "give one of GGUF's, such as Q4_K_M, or --engine vllm"
                                     : "give one such as BF16, FP8 or AWQ, or --engine llama.cpp");
  }
  return std::nullopt;
}

void settle_weights(const LanguageFlags& flags, const core::DescribedModel& model, DescribedWork& described) {
  core::LanguageWork& work = described.work;
  const bool gguf = work.engine.gguf;
  const auto stated = quantization_of(flags, model, work.engine);
  const bool as_in_its_file = model.bytes && gguf && !flags.quantization;
  const auto total = as_in_its_file && !flags.settings.model_bytes ? model.bytes->total() : flags.settings.model_bytes;
  const double bits = total.value_or(0) * CHAR_BIT / work.model.parameters;
  if (total && (bits < least_bits || bits > most_bits)) {
    throw core::BadInput(
        fmt::format("weights of {} cannot be those of {}, which has {} parameters", core::format_bytes(*total),
                    work.model.name, core::format_count(work.model.parameters)),
        "check --model and --weights");
  }
  described.assumed.quantization = !stated && !total;
  work.quantization = stated  ? *stated
                      : total ? core::quantization_near(bits, gguf)
                              : core::find_quantization(gguf ? "Q4_K_M" : "BF16");
  work.bytes = !total ? weight_bytes(work.model, work.quantization, gguf)
               : as_in_its_file && *total == model.bytes->total()
                   ? *model.bytes
                   : weight_bytes(work.model, work.quantization, gguf, *total);
}

double cache_value_bytes(const std::string& type) {
  // The quantized ones have a scale for every 32 values.
  constexpr std::pair<std::string_view, double> bits_of[] = {
      {"f32", 32},   {"f16", 16},   {"fp16", 16},  {"bf16", 16},  {"q8_0", 8.5},  {"fp8", 8},
      {"q5_1", 6.0}, {"q5_0", 5.5}, {"q4_1", 5.0}, {"q4_0", 4.5}, {"iq4_nl", 4.5}};
  std::vector<std::string_view> names;
  for (const auto& [name, bits] : bits_of) {
    if (name == core::lower_case(type)) return bits / CHAR_BIT;
    names.push_back(name);
  }
  throw core::BadInput(fmt::format("the cache's type cannot be '{}'", type),
                       fmt::format("give --cache-type one of {}", fmt::join(names, ", ")));
}

double cache_value_bytes(const core::EngineSettings& settings, const core::LanguageWork& work) {
  // NVIDIA's own checkpoints of 8 and 4 bits ask for a cache of 8 bits, and TensorRT-LLM runs those.
  const core::Metric arithmetic = work.quantization.arithmetic;
  const bool fp8 = !work.engine.gguf && (arithmetic == core::Metric::tensor_fp4 ||
                                         (arithmetic == core::Metric::tensor_fp8 && work.engine.id == "trtllm"));
  const std::string usual = fp8 ? "fp8" : "f16";
  return (cache_value_bytes(settings.key_type.value_or(usual)) +
          cache_value_bytes(settings.value_type.value_or(usual))) /
         2;
}

bool runs_without_gpu(const core::EngineSettings& settings) {
  const std::string backends = core::lower_case(settings.backends.value_or(""));
  const auto is_a_cpus = [](std::string_view name) { return name == "cpu" || name.ends_with("blas"); };
  return settings.cpu_share == 1.0 || (!backends.empty() && std::ranges::all_of(core::split(backends, ','), is_a_cpus));
}

std::optional<core::OnHost> on_host_of(const LanguageFlags& flags, const core::LanguageModel& model) {
  const core::EngineSettings& settings = flags.settings;
  const bool without_gpu = runs_without_gpu(settings);
  const auto listed = std::ranges::count_if(settings.listed_cpu_expert_layers, [&](int layer) {
    return layer >= settings.cpu_expert_layers.value_or(0) && layer < model.layers;
  });
  const double expert_layers = settings.cpu_expert_layers.value_or(0) + static_cast<double>(listed);
  if (!flags.shows_placement && !without_gpu && !settings.gpu_layers && !settings.cpu_share && expert_layers == 0 &&
      !settings.cache_on_cpu)
    return std::nullopt;
  // llama.cpp counts the head as one more layer.
  const int asked = settings.gpu_layers.value_or(-1);
  const int on_gpu = asked < 0 ? model.layers : std::max(asked - 1, 0);
  const double layers =
      without_gpu ? 1 : std::max(settings.cpu_share.value_or(0), 1 - static_cast<double>(on_gpu) / model.layers);
  const double experts = model.experts.count > 0 ? std::min(1.0, expert_layers / model.layers) : 0;
  return core::OnHost{layers, std::max(layers, experts), settings.cache_on_cpu ? 1 : layers};
}

core::Split split_of(const LanguageFlags& flags, const core::LanguageWork& work, Notes& notes) {
  if (work.engine.gguf || work.engine.id == "transformers") return flags.split.value_or(core::Split::layers);
  const int gpus = flags.gpus.value_or(1);
  if (work.model.estimated || work.model.heads % gpus == 0 || flags.split == core::Split::layers)
    return flags.split.value_or(core::Split::tensors);
  notes.push_back(
      fmt::format("A server cannot divide the model's {} attention heads among {} GPUs, so {}.", work.model.heads, gpus,
                  flags.split ? "it should refuse to split the tensors" : "the layers were taken to be split"));
  return flags.split.value_or(core::Split::layers);
}

// Where a name is also that of another model in Ollama, as "deepseek-r1" is.
std::optional<core::DescribedModel> model_meant_by_ollama(const core::EngineSettings& settings) {
  if (settings.engine != "ollama" || !settings.model_name) return std::nullopt;
  const auto plain = core::model_named(*settings.model_name);
  return !plain || plain->ollama_tag ? std::nullopt : core::model_named(*settings.model_name + ":latest");
}

void note_assumptions(const DescribedWork& described, Notes& notes) {
  const core::LanguageWork& work = described.work;
  if (described.assumed.engine)
    notes.push_back(fmt::format("The engine was assumed to be {}; --engine names another.", work.engine.name));
  if (described.assumed.quantization)
    notes.push_back(fmt::format("The weights were assumed to be {}; --quant names others.", work.quantization.id));
  if (work.model.estimated) {
    notes.push_back(
        fmt::format("The model's shape is an estimate: {} layers with a hidden size of {}. Give its "
                    "config.json or GGUF file to --model for an exact answer.",
                    work.model.layers, work.model.hidden));
  }
  if (const auto longest = work.model.longest_context; longest && work.longest_sequence() > *longest) {
    notes.push_back(
        fmt::format("{} was made for at most {} tokens, unless its context is extended.", work.model.name, *longest));
  }
}

}  // namespace

std::optional<core::DescribedModel> model_of(const LanguageFlags& flags, bool typed) {
  if (flags.model_file) return flags.model_file;
  if (auto tagged = model_meant_by_ollama(flags.settings); tagged && !tagged->note.empty()) return tagged;
  if (typed && flags.settings.model_name) return core::find_model(*flags.settings.model_name);
  if (!flags.facts.any()) return model_in_file(flags.settings);
  core::ModelFacts facts = flags.facts;
  if (!facts.parameters) facts.parameters = flags.settings.parameters;
  return core::DescribedModel{.model = core::estimated_model(facts)};
}

bool is_for_servers(const core::Board& board) {
  return board.memory_type.starts_with("HBM") && board.rates.dense.contains(core::Metric::tensor_bf16);
}

DescribedWork work_of(const LanguageFlags& flags, const core::DescribedModel& model, bool on_servers, Notes& notes) {
  const core::EngineSettings& settings = flags.settings;
  const core::TokenPhase phase = flags.phase.value_or(core::TokenPhase::decode);
  const bool prefill = phase == core::TokenPhase::prefill;
  DescribedWork described{
      .work = {.phase = phase,
               .model = model.model,
               .engine = engine_of(flags, model, on_servers),
               .context = flags.context.value_or(0),
               .prompt = prefill && !(flags.prompt > 0) ? core::LanguageWork::usual_prompt : flags.prompt.value_or(0),
               .generate = prefill ? 0 : flags.generate.value_or(core::LanguageWork::usual_generate),
               .batch = flags.batch.value_or(1),
               .counts_prompt = flags.counts_prompt,
               .reserved_context = settings.reserved_context,
               .micro_batch = settings.micro_batch.value_or(core::LanguageWork::usual_micro_batch),
               .on_host = on_host_of(flags, model.model),
               .without_gpu = runs_without_gpu(settings),
               .host_bandwidth = flags.host_bandwidth},
      .assumed = {.phase = !flags.phase,
                  .engine = settings.engine.empty() && !model.ollama_tag,
                  .lengths = !flags.prompt && !flags.context && (prefill || !flags.generate),
                  .batch = !flags.batch,
                  .flash_attention = !settings.flash_attention,
                  .cache_type = !settings.key_type && !flags.shows_placement}};
  core::LanguageWork& work = described.work;
  settle_weights(flags, model, described);
  // llama.cpp has turned it on by default since August 2025.
  work.flash_attention = settings.flash_attention.value_or(!work.engine.gguf || work.engine.successor.empty());
  work.cache_value_bytes = cache_value_bytes(settings, work);
  work.split = split_of(flags, work, notes);
  if (!work.engine.gguf && work.on_host.value_or(core::OnHost{}).any()) {
    throw core::BadInput(fmt::format("truepeak has no model of {} with layers on the CPU", work.engine.name),
                         "give --engine llama.cpp, or leave out --gpu-layers and --cpu-experts");
  }
  if (!model.note.empty()) notes.push_back(model.note);
  note_assumptions(described, notes);
  return described;
}

}  // namespace truepeak::query
