#include "core/catalog/language/model_rows.hpp"

#include <algorithm>
#include <stdexcept>
#include <tuple>

#include "core/base/table.hpp"
#include "core/catalog/language/models.hpp"

extern "C" const char truepeak_models_tsv[];

namespace truepeak::core {
namespace {

constexpr std::string_view usual_ollama_quantization = "Q4_K_M";

int count_in(const Row& row, std::string_view column) { return static_cast<int>(row.maybe_number(column).value_or(0)); }

LanguageModel shape_in(const Row& row) {
  LanguageModel model;
  model.layers = count_in(row, "layers");
  model.hidden = count_in(row, "hidden");
  model.heads = count_in(row, "heads");
  model.kv_heads = count_in(row, "kv_heads");
  model.vocabulary = count_in(row, "vocabulary");
  model.tied_embeddings = count_in(row, "tied") != 0;
  model.learned_positions = count_in(row, "learned_positions") != 0;
  model.parameters = row.number("parameters");
  model.experts = {count_in(row, "experts"), count_in(row, "active_experts"), count_in(row, "expert_layers"),
                   row.maybe_number("expert_parameters").value_or(0)};
  model.latent = count_in(row, "latent") != 0;
  model.linear_layers = count_in(row, "linear_layers");
  model.state_values = model.linear_layers * row.maybe_number("linear_layer_state").value_or(0);

  // Attention in chunks is listed as a window of a chunk's length. It keeps as much, and reads no more.
  const int head_size = count_in(row, "head_size");
  model.sliding = grouped_attention(count_in(row, "sliding_layers"), model.heads, model.kv_heads, head_size);
  model.sliding_window = count_in(row, "sliding_window");

  const int full_layers = model.layers - model.sliding.layers - model.linear_layers;
  model.full = grouped_attention(full_layers, model.heads, model.kv_heads, head_size);
  // Latent attention does not follow from the heads, nor do full layers that have other heads than the sliding ones.
  if (const auto cached = row.maybe_number("full_layer_cached")) {
    model.full = {full_layers, full_layers * *cached, full_layers * row.number("full_layer_multiply_adds")};
  }
  return model;
}

const Row& row_of_model(const std::string& name, const std::vector<Row>& table) {
  const auto found = std::ranges::find(table, name, [](const Row& other) { return other.text("name"); });
  if (found == table.end()) throw std::logic_error("catalog: no model is named " + name);
  return *found;
}

std::vector<ModelRow> read_model_rows() {
  const std::vector<Row> table = read_table(truepeak_models_tsv);
  std::vector<ModelRow> rows;
  for (const Row& row : table) {
    const std::string original = row.text("shape_of");
    const Row& shape = original.empty() ? row : row_of_model(original, table);
    ModelRow read{.model = shape_in(shape),
                  .architecture = row.text("architecture"),
                  .borrows_shape = !original.empty(),
                  .only_experts_quantized = count_in(row, "only_experts_quantized") != 0,
                  .aliases = row.list("aliases"),
                  .ollama_tags = row.list("ollama_tags"),
                  .ollama_quantization = row.text("ollama_quantization"),
                  .note = row.text("note")};
    read.model.name = row.text("name");
    if (const int longest = count_in(row, "longest_context"); longest > 0) read.model.longest_context = longest;
    if (!row.text("published_as").empty()) read.published_as = row.text("published_as");
    if (read.architecture.empty()) read.architecture = shape.text("architecture");
    if (read.ollama_quantization.empty()) read.ollama_quantization = usual_ollama_quantization;
    rows.push_back(std::move(read));
  }
  return rows;
}

}  // namespace

const std::vector<ModelRow>& model_rows() {
  static const auto rows = read_model_rows();
  return rows;
}

const ModelRow* model_row(std::string_view name) {
  const auto found = std::ranges::find_if(model_rows(), [&](const ModelRow& row) { return row.model.name == name; });
  return found == model_rows().end() ? nullptr : &*found;
}

const std::vector<LanguageModel>& language_models() {
  static const auto models = [] {
    std::vector<LanguageModel> all;
    for (const ModelRow& row : model_rows()) all.push_back(row.model);
    return all;
  }();
  return models;
}

bool same_shape(const LanguageModel& one, const LanguageModel& other) {
  const auto shape = [](const LanguageModel& model) {
    return std::tuple(model.layers, model.hidden, model.parameters, model.active_parameters(), model.full.cached_values,
                      model.sliding.cached_values, model.sliding_window);
  };
  return shape(one) == shape(other);
}

AttentionLayers grouped_attention(int layers, int heads, int kv_heads, int head_size) {
  const double for_one_head = 2.0 * layers * head_size;
  return {layers, for_one_head * kv_heads, for_one_head * heads};
}

}  // namespace truepeak::core
