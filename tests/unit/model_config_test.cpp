#include <fmt/core.h>
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "formats/model/model_file.hpp"
#include "support/property.hpp"
#include "support/sane_model.hpp"

namespace truepeak::formats::config_tests {
namespace {

using testing::HasSubstr;

const std::string llama_8b = R"({"hidden_size": 4096, "num_hidden_layers": 32, "num_attention_heads": 32,
  "num_key_value_heads": 8, "intermediate_size": 14336, "vocab_size": 128256})";

const std::string deepseek_v3 = R"({"hidden_size": 7168, "num_hidden_layers": 61, "num_attention_heads": 128,
  "intermediate_size": 18432, "vocab_size": 129280, "q_lora_rank": 1536, "kv_lora_rank": 512, "qk_nope_head_dim": 128,
  "qk_rope_head_dim": 64, "v_head_dim": 128, "n_routed_experts": 256, "num_experts_per_tok": 8, "n_shared_experts": 1,
  "moe_intermediate_size": 2048, "first_k_dense_replace": 3, "moe_layer_freq": 1})";

const std::string qwen3_next = R"({"model_type": "qwen3_next", "hidden_size": 2048, "num_hidden_layers": 48,
  "num_attention_heads": 16, "num_key_value_heads": 2, "head_dim": 256, "vocab_size": 151936, "num_experts": 512,
  "num_experts_per_tok": 10, "moe_intermediate_size": 512, "shared_expert_intermediate_size": 512,
  "full_attention_interval": 4, "linear_num_key_heads": 16, "linear_num_value_heads": 32, "linear_key_head_dim": 128,
  "linear_value_head_dim": 128})";

const std::string gemma3_4b =
    R"({"model_type": "gemma3", "torch_dtype": "bfloat16", "vision_config": {"hidden_size": 1152},
  "text_config": {"model_type": "gemma3_text", "hidden_size": 2560, "intermediate_size": 10240,
  "num_hidden_layers": 34, "sliding_window": 1024}})";

// A null removes a key.
std::string llama_with(const std::string& changes) {
  auto config = nlohmann::json::parse(llama_8b);
  config.merge_patch(nlohmann::json::parse("{" + changes + "}"));
  return config.dump();
}

core::LanguageModel model_in(const std::string& config) { return read_model_config(config).model; }

std::string refusal_of(const std::string& config) {
  return refusal_in([&] { read_model_config(config); });
}

auto within_a_thousandth_of(double count) { return testing::DoubleNear(count, count / 1000); }

TEST(ModelConfig, TakesAConfigWithoutATypeForLlama) {
  const core::DescribedModel described = read_model_config(llama_8b);
  const core::LanguageModel& model = described.model;
  EXPECT_EQ(model.parameters, 8029995008);
  EXPECT_EQ(model.full.layers, 32);
  EXPECT_EQ(model.full.cached_values, 65536);
  EXPECT_EQ(model.full.multiply_adds, 262144);
  EXPECT_FALSE(model.tied_embeddings || model.learned_positions || model.longest_context || described.quantization);
  EXPECT_EQ(model_in(llama_with(R"("tie_word_embeddings": true)")).parameters, 8029995008 - 128256 * 4096);
  EXPECT_EQ(model_in(llama_with(R"("head_dim": 64)")).full.cached_values, 32768);
}

TEST(ModelConfig, KnowsTheKeysOfOlderFamilies) {
  const std::pair<const char*, double> published[] = {
      {R"({"model_type": "gpt2", "n_embd": 768, "n_layer": 12, "n_head": 12, "n_inner": null, "vocab_size": 50257})",
       123.53e6},
      {R"({"model_type": "mpt", "d_model": 4096, "n_layers": 32, "n_heads": 32, "expansion_ratio": 4, "vocab_size": 50432})",
       6.649e9},
      {R"({"model_type": "falcon", "hidden_size": 4544, "num_hidden_layers": 32, "num_attention_heads": 71,
           "multi_query": true, "num_kv_heads": 71, "vocab_size": 65024})",
       6.922e9},
      {R"({"model_type": "bloom", "n_embed": 1024, "n_layer": 24, "n_head": 16, "vocab_size": 250880})", 559.2e6},
      {R"({"model_type": "opt", "hidden_size": 4096, "num_hidden_layers": 32, "num_attention_heads": 32,
           "ffn_dim": 16384, "vocab_size": 50272})",
       6.648e9},
      {R"({"model_type": "phi", "hidden_size": 2560, "num_hidden_layers": 32, "num_attention_heads": 32,
           "intermediate_size": 10240, "vocab_size": 51200})",
       2.780e9},
      {R"({"model_type": "chatglm", "hidden_size": 4096, "num_layers": 28, "num_attention_heads": 32, "kv_channels": 128,
           "multi_query_attention": true, "multi_query_group_num": 2, "ffn_hidden_size": 13696,
           "padded_vocab_size": 65024})",
       6.244e9}};
  for (const auto& [config, count] : published)
    EXPECT_THAT(model_in(config).parameters, within_a_thousandth_of(count)) << config;
}

TEST(ModelConfig, LearnsPositionsUnlessAnotherWayIsNamed) {
  EXPECT_TRUE(model_in(llama_with(R"("model_type": "gpt2")")).learned_positions);
  EXPECT_TRUE(model_in(llama_with(R"("expansion_ratio": 4)")).learned_positions);
  EXPECT_FALSE(model_in(llama_with(R"("expansion_ratio": 4, "learned_pos_emb": true, "attn_config": {"alibi": true})"))
                   .learned_positions);
}

TEST(ModelConfig, CountsALatentCacheAndSharedExperts) {
  const core::LanguageModel model = model_in(deepseek_v3);
  EXPECT_TRUE(model.latent);
  EXPECT_EQ(model.parameters, 671025397760);
  EXPECT_EQ(model.active_parameters(), 37551276032);
  EXPECT_EQ(model.experts.layers, 58);
  EXPECT_EQ(model.full.cached_values, 35136);
  EXPECT_EQ(model.full.multiply_adds, 8495104);
}

TEST(ModelConfig, FindsTheLayersWithExperts) {
  const std::pair<std::string, int> layers[] = {{R"("decoder_sparse_step": 1)", 32},
                                                {R"("interleave_moe_layer_step": 2)", 16},
                                                {R"("mlp_only_layers": [0, 5])", 30},
                                                {R"("moe_layers": [1, 2, 3])", 3},
                                                {R"("mlp_layer_types": ["dense", "sparse"])", 31},
                                                {R"("expert_layer_period": 4, "expert_layer_offset": 1)", 8}};
  for (const auto& [keys, count] : layers) {
    const core::Experts experts =
        model_in(llama_with(R"("num_experts": 8, "num_experts_per_tok": 2, )" + keys)).experts;
    EXPECT_EQ(experts.layers, count) << keys;
    EXPECT_EQ(experts.parameters, count * 8.0 * 3 * 4096 * 14336) << keys;
  }
}

TEST(ModelConfig, FillsInWhatANestedConfigLeavesOut) {
  const core::DescribedModel described = read_model_config(gemma3_4b);
  EXPECT_THAT(described.model.parameters, within_a_thousandth_of(3879731200));
  EXPECT_TRUE(described.model.tied_embeddings);
  EXPECT_EQ(described.model.full.cached_values, 10240);
  EXPECT_EQ(described.model.sliding.cached_values, 59392);
  EXPECT_EQ(described.quantization, "BF16");
  for (const char* key : {"language_config", "llm_config"})
    EXPECT_EQ(model_in(fmt::format(R"({{"hidden_size": 8, "{}": {}}})", key, llama_8b)).parameters, 8029995008);
}

TEST(ModelConfig, FindsTheLayersThatSlide) {
  const std::pair<const char*, int> layers[] = {
      {R"("sliding_window": 4096)", 32},
      {R"("sliding_window": 4096, "max_position_embeddings": 4096)", 0},
      {R"("sliding_window": 4096, "use_sliding_window": false)", 0},
      {R"("sliding_window": 4096, "use_sliding_window": true, "max_window_layers": 28)", 4},
      {R"("sliding_window": 4096, "model_type": "gemma2")", 16},
      {R"("sliding_window": 4096, "sliding_window_pattern": 8)", 28},
      {R"("sliding_window": 4096, "sliding_window_pattern": "LLLG")", 24},
      {R"("sliding_window": 128, "num_hidden_layers": 2, "layer_types": ["sliding_attention", "full_attention"])", 1},
      {R"("attention_chunk_size": 8192, "model_type": "llama4_text", "no_rope_layers": [])", 24}};
  for (const auto& [keys, count] : layers) {
    const core::LanguageModel model = model_in(llama_with(keys));
    EXPECT_EQ(model.sliding.layers, count) << keys;
    EXPECT_EQ(model.full.layers, model.layers - count) << keys;
  }
}

TEST(ModelConfig, GivesSomeLayersOtherHeadsOrNoCache) {
  EXPECT_EQ(model_in(llama_with(R"("per_layer_config": {"05": {"head_dim": 256}})")).full.cached_values, 33 * 2048);
  const core::AttentionLayers sharing = model_in(llama_with(R"("num_kv_shared_layers": 12)")).full;
  EXPECT_EQ(sharing.cached_values, 20 * 2048);
  EXPECT_EQ(sharing.multiply_adds, 262144);
}

TEST(ModelConfig, CountsLinearAttention) {
  const core::LanguageModel model = model_in(qwen3_next);
  EXPECT_THAT(model.parameters, within_a_thousandth_of(79672901632));
  EXPECT_EQ(model.linear_layers, 36);
  EXPECT_EQ(model.full.cached_values, 12288);
  EXPECT_EQ(model.state_values, 36 * (32 * 128 * 128 + 3 * 8192));
}

TEST(ModelConfig, CountsMambaHybrids) {
  const core::LanguageModel jamba =
      model_in(llama_with(R"("vocab_size": 65536, "num_experts": 16, "num_experts_per_tok": 2,
      "attn_layer_period": 8, "attn_layer_offset": 4, "expert_layer_period": 2, "expert_layer_offset": 1,
      "mamba_d_state": 16, "mamba_dt_rank": "auto")"));
  EXPECT_THAT(jamba.parameters, within_a_thousandth_of(51.57e9));
  EXPECT_EQ(jamba.linear_layers, 28);
  const core::LanguageModel single = model_in(llama_with(R"("num_hidden_layers": 5, "hybrid_override_pattern": "M-M*E",
      "ssm_state_size": 128, "mamba_num_heads": 64, "n_routed_experts": 4, "num_experts_per_tok": 1)"));
  EXPECT_EQ(std::tuple(single.linear_layers, single.full.layers, single.experts.layers), std::tuple(2, 1, 1));
}

TEST(ModelConfig, NamesTheQuantization) {
  const auto group = [](const char* weights, const char* inputs = "null") {
    return fmt::format(R"("config_groups": {{"g": {{"weights": {{{}}}, "input_activations": {}}}}})", weights, inputs);
  };
  const std::pair<std::string, const char*> names[] = {
      {R"("quant_method": "fp8")", "FP8"},
      {R"("quant_method": "awq", "bits": 4)", "AWQ"},
      {R"("quant_method": "gptq", "bits": 8)", "GPTQ-Int8"},
      {R"("quant_method": "mxfp4")", "MXFP4"},
      {R"("quant_method": "bitsandbytes", "load_in_4bit": true, "load_in_8bit": false)", "NF4"},
      {R"("quantized_layers": {"a": {"quant_algo": "FP8"}, "b": {"quant_algo": "W4A16_NVFP4"}})", "NVFP4"},
      {group(R"("num_bits": 4, "type": "int")"), "W4A16"},
      {group(R"("num_bits": 8, "type": "int")", R"({"num_bits": 8})"), "W8A8"},
      {group(R"("num_bits": 4, "type": "float", "group_size": 16)"), "NVFP4"},
      {R"("quant_method": "compressed-tensors", "kv_cache_scheme": {"num_bits": 8})", "BF16"}};
  for (const auto& [keys, name] : names) {
    const std::string config = llama_with(R"("dtype": "bfloat16", "quantization_config": {)" + keys + "}");
    EXPECT_EQ(read_model_config(config).quantization, name) << keys;
  }
  const core::DescribedModel wide = read_model_config(llama_with(R"("torch_dtype": "float32")"));
  EXPECT_EQ(wide.quantization, "F16");
  EXPECT_THAT(wide.note, HasSubstr("16 bits"));
}

TEST(ModelConfig, TakesAPlainNameFromThePath) {
  EXPECT_EQ(model_in(llama_with(R"("_name_or_path": "owner/Tiny-1B/")")).name, "Tiny-1B");
  EXPECT_EQ(model_in(llama_with(R"("_name_or_path": "C:\\hub\\models--owner--Tiny\\snapshots\\0a1b")")).name, "Tiny");
  EXPECT_EQ(model_in(llama_with(R"("_name_or_path": "a\u001b[2J\n\u202eb")")).name, "a?[2J ?b");
  EXPECT_EQ(model_in(llama_with(R"("_name_or_path": "./")")).name, "");
}

TEST(ModelConfig, ReadsFilesAsPeopleSaveThem) {
  const std::string python =
      "{\"limit\": [NaN, -Infinity],\r\n\"_name_or_path\": \"\\\"NaN\",\r\n" + llama_8b.substr(1);
  std::string utf16 = "\xFF\xFE";
  for (const char letter : python) utf16 += {letter, '\0'};
  for (const std::string& bytes : {python, "\xEF\xBB\xBF" + python, utf16}) EXPECT_EQ(model_in(bytes).name, "\"NaN");
}

TEST(ModelConfig, SaysWhyItRefuses) {
  const std::pair<std::string, const char*> refusals[] = {
      {llama_with(R"("model_type": "xlm-roberta")"), "not a decoder"},
      {llama_with(R"("is_encoder_decoder": true)"), "not a decoder"},
      {llama_with(R"("vocab_size": null)"), "no vocab_size"},
      {R"({"temperature": 0.6})", "no hidden_size"},
      {R"({"peft_type": "LORA"})", "adapter"},
      {llama_with(R"("hidden_size": -4096)"), "hidden_size is -4096"},
      {llama_with(R"("hidden_size": "4096")"), "hidden_size is text"},
      {llama_with(R"("num_hidden_layers": 1e9)"), "from 1 to 4096"},
      {llama_with(R"("num_key_value_heads": 64)"), "64 key-value heads"},
      {llama_with(R"("num_experts": 8)"), "num_experts_per_tok"},
      {llama_with(R"("num_experts": 8, "num_experts_per_tok": 9)"), "9 of its 8"},
      {llama_with(R"("hidden_size": 1e7, "intermediate_size": 1e7)"), "far more than any model"},
      {llama_with(R"("layer_types": ["full_attention"])"), "only 1"},
      {R"({"a": 1e999})", "too large"},
      {"{\n\"a\": 1,\n}", "line 3"},
      {" \n", "empty"},
      {"[1]", "neither"},
      {"<!DOCTYPE html>", "HTML"},
      {"{\"a\":" + std::string(100, '['), "nested"},
      {"{" + std::string(1'000'001, ','), "values"},
      {std::string(largest_model_config + 1, '{'), "16 MiB"}};
  for (const auto& [config, words] : refusals) EXPECT_THAT(refusal_of(config), HasSubstr(words));
}

std::string any_config() { return *rc::gen::element(llama_8b, deepseek_v3, qwen3_next, gemma3_4b); }

std::size_t any_place_in(const std::string& text, std::size_t first = 0) {
  return *rc::gen::resize(100, rc::gen::inRange(first, text.size()));
}

RC_GTEST_PROP(ModelConfig, SaysThatAnyPartIsCutShort, ()) {
  const std::string config = any_config();
  RC_ASSERT(refusal_of(config.substr(0, any_place_in(config, 1))).starts_with("it is cut short"));
}

RC_GTEST_PROP(ModelConfig, GivesASaneModelOrARefusalForAnyChangedByte, ()) {
  std::string config = any_config();
  config[any_place_in(config)] = *rc::gen::oneOf(rc::gen::arbitrary<char>(), rc::gen::elementOf(std::string("019-e.")));
  RC_ASSERT(is_sane_or_refused([&] { return read_model_config(config); }));
}

RC_GTEST_PROP(ModelConfig, GivesASaneModelOrARefusalForAnyChangedValue, ()) {
  auto config = nlohmann::json::parse(any_config());
  const char* value =
      *rc::gen::element<const char*>("0", "1", "-1", "0.5", "16777216", "null", "true", "[]", "[0]", "{}");
  *std::next(config.begin(), *rc::gen::resize(100, rc::gen::inRange(0, static_cast<int>(config.size())))) =
      nlohmann::json::parse(value);
  RC_ASSERT(is_sane_or_refused([&] { return read_model_config(config.dump()); }));
}

}  // namespace
}  // namespace truepeak::formats::config_tests
