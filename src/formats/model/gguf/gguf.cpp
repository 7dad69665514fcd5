// Joins what a GGUF file's metadata says with what its tensors add up to.

#include <fmt/core.h>

#include <limits>

#include "core/base/errors.hpp"
#include "formats/model/gguf/header.hpp"
#include "formats/model/gguf/metadata.hpp"
#include "formats/model/gguf/tensors.hpp"
#include "formats/model/model_file.hpp"
#include "formats/model/words.hpp"

namespace truepeak::formats::model {
namespace {

void require_main_file(const Settings& general) {
  if (const int shard = general.count({"split.no"}).value_or(0); shard > 0) {
    const int shards = general.count({"split.count"}).value_or(0);
    throw core::BadInput(fmt::format("it is part {} of {}, and only the first describes the model", shard + 1, shards),
                         fmt::format("give the file whose name ends in -00001-of-{:05}.gguf", shards));
  }
  const std::string type = general.text({"general.type"});
  if (type == "mmproj" || type == "projector" || general.text({"general.architecture"}) == "clip")
    throw core::BadInput("it is a projector for images or sound (mmproj), and not a language model",
                         "give the larger GGUF file that came with it");
  if (type == "adapter" || general.has({"adapter.type"}))
    throw core::BadInput("it is a LoRA adapter, and not a whole model",
                         "give the GGUF file of the model that it adapts");
  if (general.text({"general.architecture"}).empty()) general.refuse_missing("general.architecture");
}

int vocabulary_of(const GgufHeader& header, const Settings& settings, int hidden) {
  if (const Tensor* table = find_tensor(header, "token_embd.weight")) {
    const double rows = table->values / hidden;
    if (table->row_length != hidden || rows < 1 || rows > largest_dimension)
      throw core::BadInput("its tensor token_embd.weight does not fit its embedding_length");
    return static_cast<int>(rows);
  }
  const int tokens = Settings(header.metadata).count({"tokenizer.ggml.tokens/length"}).value_or(0);
  return tokens > 0 && !settings.has({"vocab_size"}) ? tokens : settings.required({"vocab_size"});
}

// Jamba's metadata does not say which layers have experts.
void keep_listed_experts(const GgufHeader& header, std::vector<Layer>& layers) {
  const std::set<unsigned> routed = layers_with_router(header);
  if (routed.empty()) return;
  for (unsigned index = 0; index < layers.size(); ++index) {
    FeedForward& part = layers[index].feed_forward;
    if (part.experts > 0 && !routed.contains(index)) part = {.width = part.expert_width};
  }
}

core::DescribedModel describe(const GgufHeader& header) {
  const Settings general(header.metadata);
  require_main_file(general);
  const std::string architecture = general.text({"general.architecture"});
  require_text_generator(architecture);
  const Settings settings(header.metadata, architecture + ".");
  if (settings.flag({"attention.causal"}) == false)
    throw core::BadInput("it describes an encoder, which is not a decoder language model", give_a_model_file);

  const auto has_tensor = [&](std::string_view name) { return find_tensor(header, name) != nullptr; };
  const Family family = family_of(architecture);
  Dimensions dimensions;
  dimensions.hidden = settings.required({"embedding_length"});
  dimensions.layers = layers_in_metadata(settings, family, dimensions.hidden);
  dimensions.vocabulary = vocabulary_of(header, settings, dimensions.hidden);
  dimensions.context = settings.count({"context_length"}, std::numeric_limits<int>::max()).value_or(0);
  dimensions.gated = !family.plain_feed_forward;
  dimensions.learned_positions = family.learned_positions || has_tensor("position_embd.weight");

  const TensorSums sums = sum_tensors(header, static_cast<int>(dimensions.layers.size()));
  const bool is_split = general.count({"split.count"}).value_or(1) > 1;
  const bool is_whole = !is_split && sums.covers_the_layers && has_tensor("token_embd.weight");
  // A separate head is saved next to the last norm, so a shard that has that norm would have the head too.
  const bool would_list_head = is_whole || has_tensor("output_norm.weight");
  dimensions.tied_embeddings = !has_tensor("output.weight") && (would_list_head || family.tied_embeddings);
  if (is_whole) keep_listed_experts(header, dimensions.layers);

  core::DescribedModel described{.model = model_of(dimensions), .gguf = true};
  core::LanguageModel& model = described.model;
  model.name = model_name_in(general.text({"general.name"}));
  const auto file_type = general.count({"general.file_type"});
  described.quantization = file_type ? file_type_name(*file_type) : std::nullopt;
  if (!described.quantization) described.quantization = sums.commonest_type;
  if (is_whole) {
    if ((model.experts.count > 0) != (sums.expert_parameters > 0))
      throw core::BadInput("its metadata and its tensors disagree on whether it has experts");
    model.parameters = sums.parameters;
    model.experts.parameters = sums.expert_parameters;
    require_possible_size(model);
    described.bytes = sums.bytes;
    if (sums.weights_cut_off)
      described.note = "The file ends before its weights do, so their size is taken from its header.";
  } else {
    described.note =
        fmt::format("{}, so its size is worked out from its dimensions.",
                    is_split ? "The model is split over several files" : "The file does not list all tensors");
  }
  if (settings.has({"attention.indexer.top_k", "attention.compress_ratios"}))
    add_sentence(described.note, sparse_attention_note);
  return described;
}

}  // namespace
}  // namespace truepeak::formats::model

namespace truepeak::formats {

core::DescribedModel read_gguf(std::istream& file) { return model::describe(model::read_gguf_header(file)); }

}  // namespace truepeak::formats
