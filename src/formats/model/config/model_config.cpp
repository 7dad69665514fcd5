// Finds the text model in a config.json, and reads what holds for all its layers.

#include <algorithm>
#include <limits>
#include <nlohmann/json.hpp>

#include "core/base/errors.hpp"
#include "formats/model/config/config.hpp"
#include "formats/model/model_file.hpp"
#include "formats/model/words.hpp"

namespace truepeak::formats::model {
namespace {

// Transformers leaves out of a nested config whatever equals the default of its class.
struct ClassDefaults {
  const char* type = "";
  int hidden = 0;
  int layers = 0;
  int heads = 0;
  int kv_heads = 0;  // 0, here and below, if there is no fixed default
  int head_size = 0;
  int width = 0;
  int vocabulary = 0;
  int context = 0;
  int window = 0;
};

constexpr ClassDefaults class_defaults[] = {
    {"gemma", 3072, 28, 16, 16, 256, 24576, 256000, 8192, 0},
    {"gemma2", 2304, 26, 8, 4, 256, 9216, 256000, 8192, 4096},
    {"gemma3_text", 2304, 26, 8, 4, 256, 9216, 262208, 131072, 4096},
    {"llama", 4096, 32, 32, 0, 0, 11008, 32000, 2048, 0},
    {"mistral", 4096, 32, 32, 8, 0, 14336, 32000, 131072, 4096},
    {"qwen2", 4096, 32, 32, 32, 0, 22016, 151936, 32768, 0},
};

void add_class_defaults(nlohmann::json& config) {
  const std::string type = Settings(config).text({"model_type"});
  for (const ClassDefaults& row : class_defaults) {
    if (type != row.type) continue;
    const std::pair<const char*, int> values[] = {
        {"hidden_size", row.hidden},        {"num_hidden_layers", row.layers},
        {"num_attention_heads", row.heads}, {"num_key_value_heads", row.kv_heads},
        {"head_dim", row.head_size},        {"intermediate_size", row.width},
        {"vocab_size", row.vocabulary},     {"max_position_embeddings", row.context},
        {"sliding_window", row.window}};
    for (const auto& [key, value] : values) {
      if (value > 0 && !config.contains(key)) config[key] = value;
    }
  }
}

// A model that also takes images or sound nests its text model, sometimes twice.
const nlohmann::json& text_model_in(nlohmann::json& root) {
  nlohmann::json* config = &root;
  for (const char* key : {"thinker_config", "text_config", "language_config", "llm_config"}) {
    if (const auto inner = config->find(key); inner != config->end() && inner->is_object()) config = &*inner;
  }
  if (config != &root) add_class_defaults(*config);
  return *config;
}

void require_decoder(const Settings& settings) {
  if (settings.has({"peft_type"}))
    throw core::BadInput("it describes an adapter, and has no hidden_size",
                         "give the config.json of the model that its base_model_name_or_path names");
  require_text_generator(settings.text({"model_type"}));
  const auto fills_masks = [](const std::string& name) { return name.ends_with("ForMaskedLM"); };
  if (settings.flag({"is_encoder_decoder"}).value_or(false) ||
      std::ranges::any_of(settings.texts({"architectures"}), fills_masks))
    throw core::BadInput("it describes a model with an encoder, which is not a decoder language model",
                         give_a_model_file);
}

int context_of(const Settings& settings) {
  constexpr int longest = std::numeric_limits<int>::max();
  const Keys keys = {"max_position_embeddings", "n_positions", "max_seq_len", "seq_length", "n_ctx"};
  const int stated = settings.count(keys, longest).value_or(0);
  // People lengthen the context by adding YaRN, and leave the stated length as it was.
  const auto scaling = settings.section({"rope_scaling", "rope_parameters"});
  if (!scaling || scaling->text({"rope_type", "type"}) != "yarn") return stated;
  const double scaled =
      scaling->real({"factor"}).value_or(1) * scaling->count({"original_max_position_embeddings"}).value_or(0);
  return static_cast<int>(std::clamp<double>(scaled, stated, longest));
}

bool learns_positions(const TextConfig& config) {
  const Settings& settings = config.settings;
  if (settings.flag({"attn_config/alibi"}).value_or(false) || settings.flag({"attn_config/rope"}).value_or(false))
    return false;
  const bool is_mpt = settings.has({"expansion_ratio"});
  return settings.flag({"learned_pos_emb"}).value_or(is_mpt || config.family.learned_positions);
}

Family family_in(const Settings& text, const Settings& outer) {
  std::string type = text.text({"model_type"});
  if (type.empty()) type = outer.text({"model_type"});
  // Without a type, the spelling of the keys is the only sign of a model that is not like Llama.
  if (type.empty() && text.has({"n_embd"})) type = "gpt2";
  if (type.empty() && text.has({"expansion_ratio"})) type = "mpt";
  Family family = family_of(type);
  if (text.has({"hybrid_override_pattern"})) family.one_part_a_layer = true;
  if (const std::string kind = text.text({"ffn_config/ffn_type"}); contains(kind, "glu"))
    family.plain_feed_forward = false;
  return family;
}

Dimensions config_dimensions(const Settings& text, const Settings& outer) {
  const TextConfig config{text, family_in(text, outer), text.required({"hidden_size", "n_embd", "n_embed", "d_model"})};
  const Keys vocabulary = {"vocab_size", "padded_vocab_size"};
  const Keys tied = {"tie_word_embeddings", "tie_embedding"};
  return {.hidden = config.hidden,
          .vocabulary = (text.has(vocabulary) ? text : outer).required(vocabulary),
          .context = context_of(text),
          .tied_embeddings = (text.has(tied) ? text : outer).flag(tied).value_or(config.family.tied_embeddings),
          .learned_positions = learns_positions(config),
          .gated = !config.family.plain_feed_forward,
          .layers = layers_of(config)};
}

void read_weight_format(const Settings& text, const Settings& outer, core::DescribedModel& described) {
  for (const Settings& settings : {outer, text}) {
    const auto section = settings.section({"quantization_config", "compression_config", "quantization"});
    if (section && !described.quantization) described.quantization = quantization_in(*section);
  }
  // The experts are most of the weights.
  if (text.text({"expert_dtype"}) == "fp4" && described.quantization != "NVFP4") described.quantization = "MXFP4";
  if (described.quantization) return;
  const Keys keys = {"torch_dtype", "dtype"};
  const std::string type = (text.has(keys) ? text : outer).text(keys);
  if (type == "bfloat16") described.quantization = "BF16";
  if (type == "float16" || type == "float32") described.quantization = "F16";
  if (type.starts_with("float8")) described.quantization = "FP8";
  if (type == "float32") add_sentence(described.note, "Its 32-bit weights are taken to be served at 16 bits.");
}

}  // namespace
}  // namespace truepeak::formats::model

namespace truepeak::formats {

core::DescribedModel read_model_config(std::string bytes) {
  nlohmann::json root = model::parse_config(std::move(bytes));
  const model::Settings outer(root);
  const model::Settings text(model::text_model_in(root));
  model::require_decoder(outer);
  model::require_decoder(text);
  core::DescribedModel described{model::model_of(model::config_dimensions(text, outer))};
  described.model.name = model::model_name_in(outer.text({"_name_or_path"}));
  model::read_weight_format(text, outer, described);
  if (text.has({"index_topk", "sparse_attention_config", "compress_ratios"}))
    model::add_sentence(described.note, model::sparse_attention_note);
  if (text.count({"hidden_size_per_layer_input"}).value_or(0) > 0)
    model::add_sentence(described.note, "Its embeddings for each layer are left out of its size.");
  return described;
}

std::optional<std::string> read_modelopt_config(std::string bytes) {
  const nlohmann::json root = model::parse_config(std::move(bytes));
  const model::Settings settings(root);
  return model::quantization_in(settings.section({"quantization"}).value_or(settings));
}

}  // namespace truepeak::formats
