#include <gmock/gmock.h>

#include <sstream>

#include "formats/model/model_file.hpp"
#include "support/gguf_file.hpp"
#include "support/property.hpp"
#include "support/sane_model.hpp"

namespace truepeak::gguf_files {
namespace {

using testing::HasSubstr;

constexpr double table_values = 256 * 100;
constexpr double layer_values = 256 * (256 + 128 + 128 + 256) + 3 * 256 * 512;

GgufFile metadata_of(const std::string& architecture, int layers = 2) {
  GgufFile file(architecture);
  file.set(".block_count", layers).set(".embedding_length", 256).set(".feed_forward_length", 512);
  file.set(".attention.head_count", 4).set(".attention.head_count_kv", 2).set(".context_length", 32768);
  return file.set("tokenizer.ggml.tokens", tokens_value(100));
}

GgufFile with_tensors(GgufFile file, Format format = q4_k_format) {
  file.tensor("token_embd.weight", {256, 100}, q6_k_format);
  for (const std::string block : {"blk.0.", "blk.1."}) {
    file.tensor(block + "attn_qkv.weight", {256, 512}, format).tensor(block + "attn_output.weight", {256, 256}, format);
    file.tensor(block + "ffn_up.weight", {256, 1024}, format).tensor(block + "ffn_down.weight", {512, 256}, format);
  }
  return file;
}

GgufFile small_llama() { return with_tensors(metadata_of("llama")); }

core::DescribedModel described_by(const std::string& bytes) {
  std::istringstream file(bytes);
  return formats::read_gguf(file);
}

core::LanguageModel model_in(const GgufFile& file) { return described_by(file.header()).model; }

TEST(Gguf, CountsTheTensorsOfAWholeFile) {
  GgufFile file = small_llama().set("general.name", text_value("Small\x1B Llama")).set("general.file_type", 15);
  const core::DescribedModel tied = described_by(file.whole());
  EXPECT_EQ(tied.model.name, "Small? Llama");
  EXPECT_EQ(tied.quantization, "Q4_K_M");
  EXPECT_EQ(tied.note, "");
  EXPECT_TRUE(tied.gguf && tied.model.tied_embeddings);
  EXPECT_EQ(tied.model.parameters, table_values + 2 * layer_values);
  EXPECT_EQ(tied.model.full.cached_values, 2 * 256);
  EXPECT_EQ(tied.bytes.value().embedding, 0);
  EXPECT_EQ(tied.bytes.value().head, 100 * 210);
  EXPECT_EQ(tied.bytes.value().dense, 2 * layer_values * 144 / 256);

  const core::DescribedModel untied = described_by(file.tensor("output.weight", {256, 100}, f16_format).whole());
  EXPECT_FALSE(untied.model.tied_embeddings);
  EXPECT_EQ(untied.bytes.value().embedding, 100 * 210);
  EXPECT_EQ(untied.bytes.value().head, 2 * table_values);
}

TEST(Gguf, ReadsAHeaderWithoutItsWeights) {
  for (const unsigned version : {2U, 3U}) {
    const core::DescribedModel described = described_by(small_llama().header(version));
    EXPECT_EQ(described.bytes.value().total(), described_by(small_llama().whole()).bytes.value().total());
    EXPECT_EQ(described.quantization, "Q4_K");
    EXPECT_THAT(described.note, HasSubstr("ends before its weights"));
  }
}

TEST(Gguf, UsesTheDimensionsWhereTensorsAreMissing) {
  const GgufFile shard =
      metadata_of("llama").set("split.no", 0).set("split.count", 3).tensor("output.weight", {256, 100});
  for (const GgufFile& file : {metadata_of("llama"), shard}) {
    const core::DescribedModel described = described_by(file.header());
    EXPECT_EQ(described.model.parameters, 2 * table_values + 2 * layer_values);
    EXPECT_FALSE(described.bytes);
    EXPECT_THAT(described.note, HasSubstr("from its dimensions"));
  }
}

TEST(Gguf, TellsFromTheFirstShardThatEmbeddingsAreTied) {
  GgufFile shard = metadata_of("llama").set("split.count", 3);
  EXPECT_FALSE(model_in(shard).tied_embeddings);
  EXPECT_TRUE(model_in(shard.tensor("output_norm.weight", {256})).tied_embeddings);
}

TEST(Gguf, TakesNoCommitForAName) {
  EXPECT_EQ(model_in(small_llama().set("general.name", text_value(std::string(39, 'a') + "7"))).name, "");
}

TEST(Gguf, SeparatesExperts) {
  GgufFile file = small_llama().set(".expert_count", 8).set(".expert_used_count", 2);
  file.tensor("blk.1.ffn_gate_inp.weight", {256, 8}).tensor("blk.1.ffn_up_shexp.weight", {256, 64});
  const core::DescribedModel described = described_by(file.tensor("blk.1.ffn_up_exps.weight", {256, 64, 8}).header());
  EXPECT_EQ(described.model.experts.layers, 1);
  EXPECT_EQ(described.model.experts.active_share(), 0.25);
  EXPECT_EQ(described.model.experts.parameters, 256 * 64 * 8);
  EXPECT_EQ(described.bytes.value().experts, 144 * 64 * 8);
}

TEST(Gguf, LeavesOutTensorsThatAreNotRun) {
  GgufFile file = small_llama().set(".block_count", 3).set(".nextn_predict_layers", 1);
  for (const char* name : {"v.blk.0.attn_q.weight", "mm.0.weight", "blk.2.attn_q.weight", "mtp.fc.weight"})
    file.tensor(name, {256, 256});
  const core::DescribedModel described = described_by(file.header());
  EXPECT_EQ(described.model.layers, 2);
  EXPECT_EQ(described.model.parameters, model_in(small_llama()).parameters);
  EXPECT_EQ(described.bytes.value().dense, 2 * layer_values * 144 / 256);
}

TEST(Gguf, SizesAnUnknownTypeFromTheOffsets) {
  const core::DescribedModel described = described_by(with_tensors(metadata_of("llama"), {200, 0.75}).header());
  EXPECT_EQ(described.bytes.value().dense, 2 * layer_values * 0.75);
  EXPECT_FALSE(described.quantization);
}

TEST(Gguf, SlidesWhereLlamaCppDoes) {
  const auto windowed = [](const char* architecture) {
    return metadata_of(architecture, 12).set(".attention.sliding_window", 512);
  };
  const std::pair<const char*, int> layers[] = {
      {"gemma2", 6}, {"gemma3", 10}, {"gpt-oss", 6}, {"gptoss", 6}, {"phi3", 0}};
  for (const auto& [architecture, count] : layers)
    EXPECT_EQ(model_in(windowed(architecture)).sliding.layers, count) << architecture;
  EXPECT_EQ(model_in(windowed("gemma3").set(".attention.sliding_window_pattern", 3)).sliding.layers, 8);
  EXPECT_EQ(model_in(metadata_of("llama4", 12)).sliding_window, 8192);
}

TEST(Gguf, ReadsListsWithAValueForEachLayer) {
  GgufFile file = metadata_of("gemma4", 3).set(".attention.head_count_kv", numbers_value({2, 2, 1}));
  file.set(".attention.sliding_window", 512).set(".attention.sliding_window_pattern", list_start(7, 3) + "\1\1" + '\0');
  const core::LanguageModel model = model_in(file.set(".attention.key_length_swa", 16));
  EXPECT_EQ(model.sliding.cached_values, 2 * 2 * 32);
  EXPECT_EQ(model.full.cached_values, 128);
}

TEST(Gguf, HasALatentCacheOnlyWhereLlamaCppUsesOne) {
  GgufFile file = metadata_of("deepseek2").set(".attention.kv_lora_rank", 512).set(".rope.dimension_count", 64);
  EXPECT_FALSE(model_in(file).latent);
  file.set(".attention.key_length_mla", 192).set(".attention.value_length_mla", 128).set(".attention.head_count_kv", 1);
  const core::LanguageModel model = model_in(file);
  EXPECT_TRUE(model.latent);
  EXPECT_EQ(model.full.cached_values, 2 * 576);
  EXPECT_EQ(model.full.multiply_adds, 2 * 4 * (576 + 512));
}

TEST(Gguf, FindsTheLayersThatKeepAState) {
  const auto hybrid = [](const char* architecture) {
    GgufFile file = metadata_of(architecture, 4).set(".ssm.state_size", 16).set(".ssm.inner_size", 512);
    return file.set(".ssm.group_count", 2).set(".ssm.conv_kernel", 4);
  };
  EXPECT_EQ(model_in(hybrid("qwen3next")).state_values, 3 * (512 * 16 + 3 * (512 + 64)));
  const std::string attending = numbers_value({0, 0, 2, 0});
  EXPECT_EQ(model_in(hybrid("granitehybrid").set(".attention.head_count_kv", attending)).linear_layers, 3);
  GgufFile single_parts = hybrid("nemotron_h").set(".attention.head_count_kv", attending);
  EXPECT_EQ(model_in(single_parts.set(".feed_forward_length", numbers_value({0, 512, 0, 512}))).linear_layers, 1);
}

TEST(Gguf, SaysWhyItRefuses) {
  const auto with = [](const std::string& key, const std::string& value) {
    return small_llama().set(key, value).header();
  };
  const std::string start = "GGUF" + little_endian(3, 4);
  const std::uint64_t huge = std::uint64_t{1} << 62U;
  const std::pair<std::string, const char*> refusals[] = {
      {small_llama().set("split.no", 1).set("split.count", 3).header(), "-00001-of-00003.gguf"},
      {GgufFile("clip").header(), "mmproj"},
      {with("general.type", text_value("adapter")), "LoRA"},
      {metadata_of("nomic-bert").header(), "not a decoder"},
      {GgufFile("flux").header(), "no flux.embedding_length"},
      {small_llama().header(1), "version 1"},
      {small_llama().header(3U << 24U), "big-endian"},
      {"version https://git-lfs.github.com/spec/v1\n", "Git LFS"},
      {"\n<html>", "HTML"},
      {"", "empty"},
      {"GGML", "damaged"},
      {start + little_endian(huge), "tensors"},
      {start + little_endian(0) + little_endian(huge), "keys"},
      {with("a", little_endian(8, 4) + little_endian(huge)), "a text of"},
      {with("a", list_start(8, huge)), "entries in a list"},
      {with("a", list_start(8, 1) + little_endian(huge)), "128 MiB"},
      {with("a", list_start(9, 1)), "list of lists"},
      {with("a", little_endian(13, 4)), "unknown type"},
      {small_llama().tensor("a", {huge, huge}, {}).header(), "impossibly large"},
      {with(".block_count", number_value(1'000'000)), "llama.block_count is 1000000"},
      {with(".attention.head_count", numbers_value({4})), "fewer entries"},
      {with(".embedding_length", number_value(128)), "does not fit"}};
  for (const auto& [bytes, words] : refusals) EXPECT_THAT(refusal_in([&] { described_by(bytes); }), HasSubstr(words));
}

TEST(Gguf, SaysThatAnyPartOfAHeaderIsCutShort) {
  const std::string header = small_llama().header();
  for (std::size_t size = 4; size < header.size(); ++size)
    ASSERT_THAT(refusal_in([&] { described_by(header.substr(0, size)); }), HasSubstr("cut short")) << size;
}

RC_GTEST_PROP(Gguf, GivesASaneModelOrARefusalForAnyChangedBytes, ()) {
  GgufFile experts = small_llama().set(".expert_count", 8).set(".expert_used_count", 2);
  experts.tensor("blk.1.ffn_up_exps.weight", {256, 64, 8}).set("tokenizer.ggml.tokens", tokens_value(2));
  std::string header = *rc::gen::element(experts.header(), metadata_of("gemma2").header());
  for (int changes = *rc::gen::inRange(1, 4); changes > 0; --changes)
    header[*rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, header.size()))] = *rc::gen::arbitrary<char>();
  RC_ASSERT(is_sane_or_refused([&] { return described_by(header); }));
}

}  // namespace
}  // namespace truepeak::gguf_files
