#include "formats/model/families.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <string>

#include "core/base/errors.hpp"
#include "core/base/text.hpp"
#include "formats/model/words.hpp"

namespace truepeak::formats::model {
namespace {

// Transformers, llama.cpp and Ollama differ in punctuation, as in gpt_oss, gpt-oss and gptoss.
std::string bare_type(std::string_view type) {
  if (type.ends_with("_text")) type.remove_suffix(std::string_view("_text").size());
  std::string bare = core::lower_case(type);
  std::erase_if(bare, [](char letter) { return letter == '_' || letter == '-'; });
  return bare;
}

// A name that ends in a star stands for all that start so.
bool is_among(std::string_view type, std::string_view names) {
  return std::ranges::any_of(core::split(names, ' '), [&](std::string_view name) {
    return name.ends_with('*') ? type.starts_with(name.substr(0, name.size() - 1)) : type == name;
  });
}

struct SlidingFamily {
  std::string_view names;
  int period = 0;
  int window = 0;
  bool full_layer_first = false;
};

constexpr SlidingFamily sliding_families[] = {
    {"gemma2 vaultgemma", 2, 4096},
    {"gemma3 gemma4", 6},
    {"gemma3n", 5},
    {"gptoss", 2},
    {"gptneo", 2, 0, true},
    {"llama4", 4, 8192},
    {"afmoe cohere2 exaone4 exaonemoe mellum olmo2 olmo3", 4},
    {"cohere2moe laguna smallthinker", 4, 0, true},
    {"plamo3", 8},
};

}  // namespace

Family family_of(std::string_view type) {
  const std::string bare = bare_type(type);
  Family family;
  family.tied_embeddings = is_among(
      bare,
      "biogpt bloom cohere* commandr ernie45* falcon falconmamba gemma* gpt2 gptbigcode gptneo lfm2* mamba mpt "
      "opt refinedweb* smollm3 starcoder* vaultgemma xglm");
  family.plain_feed_forward =
      is_among(bare,
               "apertus arcee biogpt bloom codegen falcon gpt2 gptbigcode gptj gptneo gptneox jais2 mpt nemotron "
               "nemotronh* opt persimmon phi phi2 phimsft refinedweb* starcoder* xglm");
  family.learned_positions = is_among(bare, "biogpt gpt2 gptbigcode gptneo opt starcoder");
  family.gated_attention = is_among(bare, "afmoe qwen35* qwen3next");
  family.dense_beside_experts = is_among(bare, "arctic gemma4");
  family.state_beside_attention = is_among(bare, "falconh1");
  family.one_part_a_layer = is_among(bare, "falconmamba mamba mamba2 nemotronh*");
  for (const SlidingFamily& sliding : sliding_families) {
    if (!is_among(bare, sliding.names)) continue;
    family.sliding_period = sliding.period;
    family.window = sliding.window;
    family.full_layer_first = sliding.full_layer_first;
  }
  return family;
}

bool slides_in_period(int layer, int period, bool full_layer_first) {
  return period == 0 || layer % period != (full_layer_first ? 0 : period - 1);
}

void require_text_generator(std::string_view type) {
  const std::string bare = bare_type(type);
  if (contains(bare, "bert") ||
      is_among(bare,
               "bart clap clip* electra esm gemmaembedding* mpnet mt5 siglip* t5* umt5 vit wav2vec* whisper xlnet"))
    throw core::BadInput(
        fmt::format("it describes a {} model, which is not a decoder language model", plain_text(type)),
        give_a_model_file);
}

}  // namespace truepeak::formats::model
