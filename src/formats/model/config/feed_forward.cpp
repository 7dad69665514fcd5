// The sizes of each layer's feed-forward part, and which layers have experts.

#include <cmath>

#include "core/base/errors.hpp"
#include "formats/model/config/config.hpp"

namespace truepeak::formats::model {
namespace {

// LFM2 gives the width that a plain part would have, and its code narrows that for the third matrix.
double narrowed(const Settings& settings, double width) {
  const double multiple = settings.required({"block_multiple_of"});
  const double scaled = std::floor(2 * width / 3) * settings.real({"block_ffn_dim_multiplier"}).value_or(1);
  return std::ceil(std::floor(scaled) / multiple) * multiple;
}

double usual_width(const TextConfig& config, int layer) {
  const Settings& settings = config.settings;
  const Keys width_keys = {"intermediate_size", "n_inner",      "ffn_dim",
                           "ffn_hidden_size",   "block_ff_dim", "ffn_config/ffn_hidden_size"};
  if (const auto width = settings.in_layer(width_keys, layer)) {
    if (settings.flag({"block_auto_adjust_ff_dim"}).value_or(false)) return narrowed(settings, *width);
    // The first Qwen counts the gate's width and the other matrix's together.
    return settings.text({"model_type"}) == "qwen" ? *width / 2 : *width;
  }
  if (const auto ratio = settings.real({"expansion_ratio", "mlp_ratio"})) return std::floor(*ratio * config.hidden);
  if (!config.family.plain_feed_forward) settings.refuse_missing("intermediate_size");
  return 4.0 * config.hidden;
}

double dense_width(const TextConfig& config, int layer) {
  const auto width = config.settings.count({"intermediate_size_mlp", "dense_intermediate_size"});
  return width ? *width : usual_width(config, layer);
}

bool is_expert_layer(const Settings& settings, int layer) {
  if (settings.flag({"enable_moe_block"}) == false || settings.lists({"mlp_only_layers"}, layer)) return false;
  if (const auto kind = settings.text_in_layer({"mlp_layer_types"}, layer); !kind.empty()) return kind != "dense";
  if (settings.is_list({"moe_layers"})) return settings.lists({"moe_layers"}, layer);
  if (settings.is_list({"moe_layer_freq"})) return settings.in_layer({"moe_layer_freq"}, layer) == 1;
  if (layer < settings.count({"first_k_dense_replace", "num_dense_layers", "moe_layer_start_index"}).value_or(0))
    return false;
  if (const Keys period = {"expert_layer_period", "moe_layer_freq"}; settings.has(period))
    return layer % settings.required(period) == settings.count({"expert_layer_offset"}).value_or(0);
  const Keys step = {"interleave_moe_layer_step", "decoder_sparse_step", "moe_layer_interval"};
  return !settings.has(step) || (layer + 1) % settings.required(step) == 0;
}

double shared_width(const TextConfig& config, int layer, double expert_width) {
  const Settings& settings = config.settings;
  if (config.family.dense_beside_experts) return dense_width(config, layer);
  const Keys width_keys = {"shared_expert_intermediate_size", "moe_shared_expert_intermediate_size",
                           "shared_intermediate_size", "share_expert_dim"};
  if (const auto width = settings.count(width_keys)) return *width;
  // Llama 4, which is the one with a separate width for its dense layers, always has one shared expert.
  const Keys count_keys = {"n_shared_experts", "num_shared_experts", "moe_num_shared_experts", "num_shared_expert"};
  return expert_width * settings.in_layer(count_keys, layer).value_or(settings.has({"intermediate_size_mlp"}) ? 1 : 0);
}

}  // namespace

FeedForward feed_forward_of(const TextConfig& config, int layer, LayerKind kind) {
  const Settings& settings = config.settings;
  if (config.family.one_part_a_layer && kind != LayerKind::dense_only && kind != LayerKind::experts_only) return {};
  const Keys expert_count = {"num_local_experts", "num_experts", "n_routed_experts", "moe_num_experts",
                             "ffn_config/moe_num_experts"};
  const int experts = settings.in_layer(expert_count, layer).value_or(0);
  const bool has_experts = kind == LayerKind::experts_only ||
                           (kind != LayerKind::dense_only && experts > 1 && is_expert_layer(settings, layer));
  // Granite's hybrids without experts keep only the shared one.
  if (experts == 0 && settings.count({"shared_intermediate_size"}).value_or(0) > 0)
    return {.width = shared_width(config, layer, 0)};
  if (!has_experts) return {.width = dense_width(config, layer)};
  if (experts == 0) settings.refuse_missing("n_routed_experts");

  const auto active = settings.in_layer({"num_experts_per_tok", "num_experts_per_token", "experts_per_token",
                                         "top_k_experts", "moe_k", "moe_topk", "moe_top_k", "ffn_config/moe_top_k"},
                                        layer);
  if (!active) throw core::BadInput("it has experts, but no num_experts_per_tok to say how many a token uses");
  const auto own_width = settings.in_layer({"moe_intermediate_size", "expert_intermediate_size"}, layer);
  FeedForward part{.experts = experts, .active_experts = *active};
  part.expert_width = own_width ? *own_width : usual_width(config, layer);
  part.expert_input = settings.count({"moe_latent_size", "routed_expert_hidden_size"}).value_or(0);
  part.width = shared_width(config, layer, part.expert_width);
  return part;
}

}  // namespace truepeak::formats::model
