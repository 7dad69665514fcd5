#include <gmock/gmock.h>

#include <set>

#include "core/base/errors.hpp"
#include "core/catalog/language/model_rows.hpp"
#include "core/catalog/language/models.hpp"
#include "core/catalog/language/quantization.hpp"
#include "support/language_figures.hpp"
#include "support/property.hpp"

namespace truepeak::core {
namespace {

using testing::AllOf;
using testing::HasSubstr;

TEST(LanguageModels, AreConsistent) {
  std::set<std::string> names;
  for (const ModelRow& row : model_rows()) {
    const LanguageModel& model = row.model;
    SCOPED_TRACE(model.name);
    EXPECT_TRUE(names.insert(model.name).second);
    EXPECT_GT(model.dense_parameters(), 0);
    EXPECT_EQ(model.heads % model.kv_heads, 0);
    EXPECT_GE(model.full.layers, 0);
    EXPECT_EQ(model.sliding.layers > 0, model.sliding_window > 0);
    EXPECT_LT(model.sliding_window, model.longest_context.value_or(1));
    EXPECT_EQ(model.linear_layers > 0, model.state_values > 0);
    EXPECT_EQ(model.experts.count > 0, model.experts.parameters > 0);
    EXPECT_TRUE(find_quantization(row.ollama_quantization).in_gguf);
    EXPECT_TRUE(find_quantization(row.published_as.value_or("BF16")).in_safetensors);
  }
}

TEST(LanguageModels, HaveThePublishedDimensions) {
  const auto rows = language_figures("models.csv");
  if (rows.empty()) GTEST_SKIP() << "the third-party files are not at ../shared";
  for (const Figures& row : rows) {
    SCOPED_TRACE(row.at("model"));
    const LanguageModel model = find_model(row.at("model")).model;
    const auto figure = [&](const char* column) { return std::stod(row.at(column)); };
    EXPECT_EQ(model.name, row.at("model"));
    EXPECT_EQ(model.layers, figure("layers"));
    EXPECT_EQ(model.parameters, figure("parameters"));
    EXPECT_NEAR(model.active_parameters(), figure("active_parameters"), 1);
    EXPECT_EQ(model.full.cached_values + model.sliding.cached_values,
              figure("kv_values_full") + figure("kv_values_sliding"));
    EXPECT_EQ(model.full.multiply_adds + model.sliding.multiply_adds,
              figure("attention_macs_full") + figure("attention_macs_sliding"));
  }
}

TEST(LanguageModels, IncludeThoseOfPublishedTrainingRuns) {
  const auto rows = language_figures("training.csv");
  if (rows.empty()) GTEST_SKIP() << "the third-party files are not at ../shared";
  for (const Figures& row : rows) {
    // Megatron's models exist only in its benchmark.
    if (row.at("model").starts_with("GPT ")) continue;
    const LanguageModel model = find_model(row.at("model")).model;
    if (!model.learned_positions) continue;
    EXPECT_EQ(model.parameters + model.hidden * std::stod(row.at("sequence_length")), std::stod(row.at("parameters")))
        << model.name;
  }
}

TEST(ModelNames, EachNameAliasAndTagLeadsToItsRow) {
  for (const ModelRow& row : model_rows()) {
    std::vector<std::string> names = row.aliases;
    names.push_back(row.model.name);
    names.insert(names.end(), row.ollama_tags.begin(), row.ollama_tags.end());
    for (const std::string& name : names) EXPECT_EQ(find_model(name).model.name, row.model.name) << name;
  }
}

// The model, its quantization, and what runs it.
std::string reading_of(const std::optional<DescribedModel>& found) {
  if (!found) return "nothing";
  return found->model.name + (found->quantization ? " " + *found->quantization : "") +
         (found->ollama_tag ? " ollama" : (found->gguf ? " gguf" : ""));
}

TEST(ModelNames, AreReadAsPeopleSpellThem) {
  const std::pair<const char*, const char*> cases[] = {
      {"llama 3.1 8b", "Llama-3.1-8B"},
      {"llama3.1-8B", "Llama-3.1-8B"},
      {"meta-llama/Meta-Llama-3.1-8B-Instruct", "Llama-3.1-8B"},
      {"llama 8b", "Llama-3.1-8B"},
      {"qwen2_5-1_5b", "Qwen2.5-1.5B"},
      {"qwen25 7b", "Qwen2.5-7B"},
      {"code llama 34b", "CodeLlama-34B"},
      {"gptoss 20b", "gpt-oss-20b MXFP4"},
      {"mixtral 8x7b", "Mixtral-8x7B"},
      {"mistral 7b", "Mistral-7B-v0.3"},
      {"Mistral-7B-Instruct-v0.1", "Mistral-7B-v0.1"},
      {"Mistral-Small-Instruct-2409", "Mistral-Small-22B"},
      {"Llama-4-Scout-17B-16E-Instruct", "Llama-4-Scout"},
      {"phi4", "Phi-4"},
      {"gemma 2b", "Gemma-2B"},
      {"DeepSeek-R1", "DeepSeek-R1 FP8"},
      {"unsloth/DeepSeek-R1-GGUF", "DeepSeek-R1 gguf"},
      {"Kimi-K2-Thinking", "Kimi-K2-Thinking INT4"},
      {"Qwen2.5-72B-Instruct-AWQ", "Qwen2.5-72B AWQ"},
      {"nvidia/Llama-3.3-70B-Instruct-FP8", "Llama-3.3-70B FP8"},
      {"unsloth/Qwen3-8B-unsloth-bnb-4bit", "Qwen3-8B NF4"},
      {"unsloth/Qwen3-30B-A3B-Instruct-2507-GGUF:Q4_K_M", "Qwen3-30B-A3B-2507 Q4_K_M gguf"},
      {"models/Qwen2.5-7B-Instruct-Q4_K_M.gguf", "Qwen2.5-7B Q4_K_M gguf"},
      {R"(C:\models\Qwen_Qwen3-235B-A22B-UD-Q2_K_XL-00001-of-00003.gguf)", "Qwen3-235B-A22B UD-Q2_K_XL gguf"},
      {"models/llama-2-7b/ggml-model-q4_0.gguf", "Llama-2-7B Q4_0 gguf"},
      {"hub/models--Qwen--Qwen3-8B/snapshots/0123456789abcdef0123456789abcdef01234567/", "Qwen3-8B"},
      {"llama3.1", "Llama-3.1-8B Q4_K_M ollama"},
      {"llama3.2:latest", "Llama-3.2-3B Q4_K_M ollama"},
      {"llama3.1:8b-instruct-q8_0", "Llama-3.1-8B Q8_0 ollama"},
      {"gemma2:27b", "Gemma-2-27B Q4_0 ollama"},
      {"gemma3:27b-it-qat", "Gemma-3-27B Q4_0 ollama"},
      {"gpt-oss:120b", "gpt-oss-120b MXFP4 ollama"},
      {"qwen2.5-coder:32b", "Qwen2.5-Coder-32B Q4_K_M ollama"},
      {"deepseek-r1:70b", "DeepSeek-R1-Distill-Llama-70B Q4_K_M ollama"},
      {"deepseek-r1:671b", "DeepSeek-R1 Q4_K_M ollama"},
      {"hf.co/bartowski/Llama-3.2-1B-Instruct-GGUF:IQ3_M", "Llama-3.2-1B IQ3_M ollama"}};
  for (const auto& [name, reading] : cases) EXPECT_EQ(reading_of(model_named(name)), reading) << name;
}

TEST(ModelNames, NeverLeadToAnotherModel) {
  for (const char* name : {"",
                           "/",
                           ":",
                           "8b",
                           "llama",
                           "llama 3.1 9b",
                           "qwen4-8b",
                           "qwen3-30b-a6b",
                           "qwen3-17b",
                           "qwen 7b",
                           "llama 70b",
                           "Llama-3-1B",
                           "deepseek 7b",
                           "DeepSeek-V4",
                           "qwen:0.5b",
                           "Phi-3.5-MoE",
                           "llama3.2-vision",
                           "kimi",
                           "Mistral-Large-2512",
                           "Devstral-2512",
                           "EAGLE-Llama-3.1-8B",
                           "Llama-3.1-8B/other-model.gguf",
                           "gemma3n:e4b"}) {
    EXPECT_EQ(reading_of(model_named(name)), "nothing") << name;
  }
}

TEST(ModelNames, SayWhatWasAssumed) {
  EXPECT_EQ(find_model("Llama-3.1-8B").note, "");
  EXPECT_THAT(find_model("qwen2.5").note, HasSubstr("Qwen2.5-7B"));
  EXPECT_THAT(find_model("deepseek-r1:8b").note, AllOf(HasSubstr("Qwen3-8B"), HasSubstr("Llama-3.1-8B")));
  EXPECT_THAT(find_model("deepseek-r1").note, HasSubstr("deepseek-r1:latest"));
  EXPECT_EQ(find_model("Qwen2.5-7B-Instruct-1M").model.longest_context, 1 << 20);
}

TEST(ModelNames, ErrorsOfferNamesAndOtherWays) {
  EXPECT_THAT(complaint_of([] { find_model("qwen 7b"); }),
              AllOf(HasSubstr("several"), HasSubstr("Qwen1.5-7B"), HasSubstr("Qwen2.5-7B")));
  EXPECT_THAT(complaint_of([] { find_model("llama 3.1 9b"); }),
              AllOf(HasSubstr("Llama-3.1-8B"), HasSubstr("config.json"), HasSubstr("--parameters")));
  EXPECT_THAT(complaint_of([] { find_model("lama 3.1 8b"); }), HasSubstr("Llama-3.1-8B"));
  EXPECT_THAT(complaint_of([] { find_model(std::string(100000, '4')); }), HasSubstr("unknown model"));
}

RC_GTEST_PROP(ModelNames, IgnoreCaseSeparatorsAndWrapping, ()) {
  const LanguageModel& model =
      language_models().at(*rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, language_models().size())));
  const std::string quantization = *rc::gen::elementOf(quantization_ids());
  std::string name = *rc::gen::element<std::string>("", "owner/", "D:\\my models\\");
  for (const char letter : model.name) {
    const char upper = static_cast<char>(std::toupper(letter));
    name += letter == '-' ? *rc::gen::element('-', '_', ' ') : *rc::gen::element(letter, upper);
  }
  const DescribedModel found = find_model(name + "-" + quantization);
  RC_ASSERT(found.model.name == model.name);
  RC_ASSERT(found.quantization.value_or("") == quantization);
}

RC_GTEST_PROP(ModelNames, AnyTextIsFoundOrRefused, ()) {
  const auto piece = rc::gen::element<std::string>("llama", "qwen", "3", ".", "1", "8b", "-", ":", "/", "q4", "_k",
                                                   "bpw", "-of-", ".gguf", "models--", "9999m", "x", " ", "\xff");
  std::string name;
  for (const std::string& part : *rc::gen::resize(8, rc::gen::container<std::vector<std::string>>(piece))) name += part;
  RC_ASSERT(model_named(name).has_value() == complaint_of([&] { find_model(name); }).empty());
}

TEST(ModelTypes, AreToldApartByArchitectureAndCount) {
  const std::tuple<const char*, double, const char*> cases[] = {
      {"llama 7B mostly Q4_0", 6738415616, "Llama-2-7B Q4_0 gguf"},
      {"llama 7B Q2_K - Medium", 7.24e9, "Mistral-7B-v0.2 Q2_K gguf"},
      {"llama 7B IQ3_S mix - 3.66 bpw", 7.25e9, "Mistral-7B-v0.3 IQ3_M gguf"},
      {"llama 8B Q4_K - Medium", 8.03e9, "Llama-3.1-8B Q4_K_M gguf"},
      {"llama ?B Q8_0", 3.61e9, "Llama-3.2-3B Q8_0 gguf"},
      {"llama 13B all F32 (guessed)", 23.57e9, "Mistral-Small-24B F32 gguf"},
      {"llama 8x7B unknown, may not work", 46.70e9, "Mixtral-8x7B gguf"},
      {"llama4 17Bx16E (Scout) Q4_K - Small", 107.77e9, "Llama-4-Scout Q4_K_S gguf"},
      {"qwen2 32B Q6_K", 32.76e9, "Qwen2.5-32B Q6_K gguf"},
      {"qwen3 32B Q6_K", 32.76e9, "Qwen3-32B Q6_K gguf"},
      {"qwen3moe 30B.A3B IQ4_XS - 4.25 bpw", 30.53e9, "Qwen3-30B-A3B IQ4_XS gguf"},
      {"gpt-oss 20B MXFP4 MoE", 20.91e9, "gpt-oss-20b MXFP4 gguf"},
      {"deepseek2 671B IQ2_K_R4 - 2.375 bpw", 672.05e9, "DeepSeek-V3 IQ2_K_R4-2.375bpw gguf"},
      {"glm4moe 106B.A12B Q8_0", 110.47e9, "GLM-4.5-Air Q8_0 gguf"},
      {"exaone 8B Q8_0", 7.82e9, "7.82B model Q8_0 gguf"},
      {"lfm2moe 8B.A1B Q8_0", 8.34e9, "8.34B-A1B model Q8_0 gguf"},
      {"olmoe ?B Q8_0", 6.92e9, "nothing"},
      {"llama 7B Q8_0", 24.15e9, "nothing"},
      {"llama 7B Q8_0", 0, "nothing"},
      {"", 8.03e9, "nothing"}};
  for (const auto& [type, count, reading] : cases) EXPECT_EQ(reading_of(model_of_type(type, count)), reading) << type;
}

TEST(EstimatedModels, AreNearTheCatalogs) {
  std::vector<double> layers;
  std::vector<double> hidden;
  std::vector<double> cache;
  for (const ModelRow& row : model_rows()) {
    const LanguageModel& real = row.model;
    if (row.borrows_shape || real.kv_heads == real.heads || real.full.layers != real.layers) continue;
    const LanguageModel usual = estimated_model({real.parameters, real.active_parameters()});
    layers.push_back(std::abs(1.0 * usual.layers / real.layers - 1));
    hidden.push_back(std::abs(1.0 * usual.hidden / real.hidden - 1));
    cache.push_back(std::abs(usual.full.cached_values / real.full.cached_values - 1));
  }
  EXPECT_LT(median_of_errors(layers), 0.2);
  EXPECT_LT(median_of_errors(hidden), 0.15);
  EXPECT_LT(median_of_errors(cache), 0.3);
}

TEST(EstimatedModels, KeepWhatIsKnown) {
  const LanguageModel model = estimated_model({.parameters = 8.03e9, .layers = 32, .hidden = 4096, .heads = 32});
  EXPECT_TRUE(model.estimated);
  EXPECT_EQ(model.full.cached_values, find_model("Llama-3.1-8B").model.full.cached_values);
  EXPECT_NEAR(estimated_model({.layers = 80, .hidden = 8192}).parameters, 70e9, 3e9);
  EXPECT_EQ(estimated_model({.parameters = 7e9, .kv_heads = 32}).kv_heads, 32);
}

TEST(EstimatedModels, RefuseImpossibleFacts) {
  const std::pair<ModelFacts, const char*> cases[] = {
      {{.layers = 32}, "size is missing"},
      {{.parameters = 7}, "8B"},
      {{.parameters = std::nan("")}, "--parameters"},
      {{.parameters = 8e9, .active_parameters = 9e9}, "more than --parameters"},
      {{.parameters = 8e9, .layers = 0}, "--layers"},
      {{.parameters = 8e9, .heads = 8, .kv_heads = 16}, "--kv-heads"},
      {{.parameters = 8e9, .heads = 32, .kv_heads = 5}, "evenly"},
      {{.parameters = 1e9, .layers = 80, .hidden = 8192}, "need more than 1B"}};
  for (const auto& refused : cases) {
    EXPECT_THAT(complaint_of([&] { estimated_model(refused.first); }), HasSubstr(refused.second));
  }
}

RC_GTEST_PROP(EstimatedModels, AddUpAtAnySize, ()) {
  const double active = std::pow(10, any_between(6, 12));
  const double parameters = active * (*rc::gen::arbitrary<bool>() ? any_between(1, 50) : 1);
  const LanguageModel model = estimated_model({parameters, active});
  RC_ASSERT(std::abs(model.active_parameters() / active - 1) < 1e-9);
  RC_ASSERT(model.dense_parameters() > 0);
  RC_ASSERT(model.heads % model.kv_heads == 0);
}

}  // namespace
}  // namespace truepeak::core
