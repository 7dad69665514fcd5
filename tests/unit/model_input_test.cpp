#include <fmt/core.h>
#include <gmock/gmock.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "cli/input/input.hpp"
#include "support/gguf_file.hpp"
#include "support/sane_model.hpp"

namespace truepeak::cli::model_input_tests {
namespace {

using testing::HasSubstr;

const std::string tiny_config =
    R"({"hidden_size": 8, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 8, "vocab_size": 9})";

std::string tiny_gguf() {
  gguf_files::GgufFile file("gpt2");
  return file.set(".block_count", 2)
      .set(".embedding_length", 8)
      .set(".attention.head_count", 2)
      .set(".vocab_size", 9)
      .header();
}

class ModelInput : public testing::Test {
 protected:
  void TearDown() override { std::filesystem::remove_all(folder_); }

  [[nodiscard]] std::string path_of(const std::string& name) const { return (folder_ / name).string(); }

  void save(const std::string& name, const std::string& bytes) const {
    std::filesystem::create_directories((folder_ / name).parent_path());
    std::ofstream(folder_ / name, std::ios::binary) << bytes;
  }

  [[nodiscard]] core::DescribedModel described(const std::string& name) const {
    return read_model_file(path_of(name)).value();
  }

  [[nodiscard]] std::string refusal_of(const std::string& name) const {
    return refusal_in([&] { read_model_file(path_of(name)); });
  }

 private:
  std::filesystem::path folder_ = testing::TempDir() + fmt::format("truepeak-models-{}", getpid());
};

TEST_F(ModelInput, GivesNothingForANameThatIsNoFile) {
  EXPECT_FALSE(read_model_file(path_of("llama3.1:8b")));
  EXPECT_FALSE(read_model_file(""));
  EXPECT_FALSE(read_model_file(std::string(5000, 'a')));
}

TEST_F(ModelInput, NamesAModelAfterItsFolderOrFile) {
  for (const char* name : {"Tiny-0.1B/config.json", "mine.json", "models--owner--Cached/snapshots/0a1b/config.json"})
    save(name, tiny_config);
  for (const char* name : {"Tiny-0.1B", "Tiny-0.1B/", "Tiny-0.1B/./config.json"})
    EXPECT_EQ(described(name).model.name, "Tiny-0.1B");
  EXPECT_EQ(described("mine.json").model.name, "mine");
  EXPECT_EQ(described("models--owner--Cached/snapshots/0a1b").model.name, "Cached");
}

TEST_F(ModelInput, TellsGgufByItsStart) {
  save("sha256-0a1b", tiny_gguf());
  EXPECT_TRUE(described("sha256-0a1b").gguf);
  save("model.GGUF", tiny_config);
  EXPECT_THAT(refusal_of("model.GGUF"), HasSubstr("model.GGUF': it does not start as a GGUF file does"));
}

TEST_F(ModelInput, ReadsAPipe) {
  for (const std::string& bytes : {tiny_gguf(), tiny_config}) {
    int ends[2] = {};
    ASSERT_EQ(pipe(ends), 0);
    EXPECT_EQ(write(ends[1], bytes.data(), bytes.size()), std::ssize(bytes));
    close(ends[1]);
    EXPECT_EQ(read_model_file(fmt::format("/dev/fd/{}", ends[0])).value().model.layers, 2);
    close(ends[0]);
  }
}

TEST_F(ModelInput, TakesTheQuantizationThatModelOptSavedBesideTheConfig) {
  save("tiny/config.json", tiny_config);
  save("tiny/hf_quant_config.json", R"({"quantization": {"quant_algo": "NVFP4"}})");
  EXPECT_EQ(described("tiny").quantization, "NVFP4");
}

TEST_F(ModelInput, NamesTheFileInAnError) {
  save("tiny/weights.bin", "");
  EXPECT_THAT(refusal_of("tiny"), HasSubstr("tiny' has no config.json"));
  EXPECT_THAT(refusal_of("tiny/weights.bin"), HasSubstr("weights.bin': it is empty"));
  std::filesystem::create_symlink("gone", path_of("link"));
  EXPECT_THAT(refusal_of("link"), HasSubstr("link': No such file"));
  save("tiny/config.json", "{}");
  EXPECT_THAT(refusal_of("tiny"), HasSubstr("config.json': it has no hidden_size"));
}

}  // namespace
}  // namespace truepeak::cli::model_input_tests
