// The sizes of each layer's attention or state.

#include <fmt/core.h>

#include <cmath>
#include <limits>

#include "core/base/errors.hpp"
#include "formats/model/config/config.hpp"

namespace truepeak::formats::model {
namespace {

int query_heads(const Settings& settings) {
  return settings.required({"num_attention_heads", "n_head", "n_heads", "num_heads", "attention_heads"});
}

int key_value_heads(const Settings& settings, int layer, int heads) {
  // Falcon's first models have one, whatever num_kv_heads says.
  const bool has_one = settings.flag({"multi_query"}).value_or(false) &&
                       !settings.flag({"new_decoder_architecture"}).value_or(false) && !settings.has({"n_head_kv"});
  if (has_one || settings.text({"attn_config/attn_type"}) == "multiquery_attention") return 1;
  if (settings.flag({"multi_query_attention"}).value_or(false)) return settings.required({"multi_query_group_num"});
  return settings
      .in_layer({"num_key_value_heads", "num_kv_heads", "n_head_kv", "n_kv_heads", "num_attention_groups",
                 "attn_config/kv_n_heads"},
                layer)
      .value_or(heads);
}

// Transformers 5 lists the layers that differ from the rest, under numbers that it pads with zeros.
void read_own_sizes(const Settings& settings, int layer, Attention& attention) {
  const auto all = settings.section({"per_layer_config"});
  if (!all) return;
  const auto own = all->section({std::to_string(layer), fmt::format("{:02}", layer), fmt::format("{:03}", layer)});
  if (!own) return;
  attention.heads = own->count({"num_attention_heads"}).value_or(attention.heads);
  attention.kv_heads = own->count({"num_key_value_heads"}).value_or(attention.kv_heads);
  if (const auto size = own->count({"head_dim"})) attention.key_size = *size;
}

void read_latent_cache(const Settings& settings, Attention& attention) {
  attention.latent_rank = settings.count({"kv_lora_rank"}).value_or(0);
  if (attention.latent_rank == 0) return;
  attention.rotary_size = settings.count({"qk_rope_head_dim"}).value_or(0);
  attention.key_size = attention.rotary_size + settings.required({"qk_nope_head_dim"});
  attention.kv_heads = attention.heads;
}

Attention attention_of(const TextConfig& config, int layer, bool slides) {
  const Settings& settings = config.settings;
  Attention attention;
  attention.heads = query_heads(settings);
  attention.kv_heads = key_value_heads(settings, layer, attention.heads);
  attention.key_size =
      settings.count({"head_dim", "attention_head_dim", "kv_channels"}).value_or(config.hidden / attention.heads);
  if (slides) {
    const Keys window = {"sliding_window", "sliding_window_size", "attention_chunk_size", "window_size"};
    attention.window = settings.in_layer(window, layer, std::numeric_limits<int>::max()).value_or(0);
    attention.heads = settings.count({"swa_num_attention_heads"}).value_or(attention.heads);
    attention.kv_heads = settings.count({"swa_num_key_value_heads"}).value_or(attention.kv_heads);
  } else {
    attention.kv_heads = settings.count({"num_global_key_value_heads"}).value_or(attention.kv_heads);
    attention.keys_are_values = settings.flag({"attention_k_eq_v"}).value_or(false);
  }
  if (const auto size = settings.count({slides ? "swa_head_dim" : "global_head_dim"})) attention.key_size = *size;
  read_own_sizes(settings, layer, attention);
  read_latent_cache(settings, attention);
  const auto value_size = settings.count({slides ? "swa_v_head_dim" : "v_head_dim", "v_head_dim"}).value_or(0);
  attention.value_size = value_size > 0 ? value_size : attention.key_size;
  attention.query_rank = settings.count({"q_lora_rank"}).value_or(0);
  attention.output_rank = settings.count({"o_lora_rank"}).value_or(0);
  if (attention.output_rank > 0) attention.output_groups = settings.count({"o_groups"}).value_or(1);
  attention.gated = settings.flag({"attn_output_gate", "mla_use_output_gate"}).value_or(config.family.gated_attention);
  return attention;
}

// Some sizes may be "auto".
std::optional<int> count_unless_automatic(const Settings& settings, Keys keys) {
  return settings.text(keys) == "auto" ? std::nullopt : settings.count(keys);
}

Recurrence state_space_of(const Settings& settings, double hidden) {
  StateSpace sizes;
  sizes.state = settings.required({"mamba_d_state", "ssm_state_size", "state_size"});
  sizes.kernel = settings.count({"mamba_d_conv", "conv_kernel"}).value_or(4);
  sizes.groups = settings.count({"mamba_n_groups", "n_groups"}).value_or(1);
  sizes.inner = hidden * settings.real({"mamba_expand", "expand"}).value_or(2);
  sizes.heads = settings.count({"mamba_n_heads", "mamba_num_heads", "num_heads"}).value_or(0);
  if (sizes.heads > 0) {
    if (const auto size = count_unless_automatic(settings, {"mamba_d_head", "mamba_head_dim"}))
      sizes.inner = sizes.heads * *size;
    if (const auto inner = settings.count({"mamba_d_ssm"})) sizes.inner = *inner;
    return mamba2(hidden, sizes);
  }
  constexpr double hidden_for_each_rank = 16;
  const auto rank = count_unless_automatic(settings, {"mamba_dt_rank", "time_step_rank"});
  sizes.heads = rank ? *rank : std::ceil(hidden / hidden_for_each_rank);
  return mamba(hidden, sizes);
}

// The name of a layer's kind does not tell these apart, but their keys do.
Recurrence recurrence_of(const TextConfig& config, int layer) {
  const Settings& settings = config.settings;
  if (settings.has({"linear_num_value_heads"})) {
    const double heads = settings.required({"linear_num_value_heads"});
    return gated_delta_net(config.hidden, {.inner = heads * settings.required({"linear_value_head_dim"}),
                                           .state = 1.0 * settings.required({"linear_key_head_dim"}),
                                           .groups = 1.0 * settings.required({"linear_num_key_heads"}),
                                           .heads = heads,
                                           .kernel = 1.0 * settings.count({"linear_conv_kernel_dim"}).value_or(4)});
  }
  if (const Keys heads = {"linear_attn_config/num_heads", "linear_num_heads"}; settings.has(heads)) {
    return kimi_delta_attention(config.hidden, settings.required(heads),
                                settings.required({"linear_attn_config/head_dim", "linear_head_dim"}),
                                settings.count({"linear_attn_config/short_conv_kernel_size"}).value_or(4));
  }
  if (const auto kernel = settings.count({"conv_L_cache"})) return short_convolution(config.hidden, *kernel);
  if (settings.has({"mamba_d_state", "ssm_state_size", "state_size"}) || config.family.one_part_a_layer)
    return state_space_of(settings, config.hidden);
  const Attention sizes = attention_of(config, layer, false);
  return lightning_attention(config.hidden, sizes.heads, sizes.key_size);
}

// A model that a search has pruned describes each layer, and some have lost a part.
Layer pruned_layer(const TextConfig& config, const Settings& block, int index) {
  const auto is_kept = [&](const std::string& part) {
    return !block.flag({part + "/no_op"}).value_or(false) &&
           !block.flag({part + "/replace_with_linear"}).value_or(false);
  };
  Layer layer;
  if (is_kept("attention")) {
    Attention attention = attention_of(config, index, false);
    attention.kv_heads = attention.heads / block.required({"attention/n_heads_in_group"});
    layer.attention = attention;
  }
  if (is_kept("ffn")) {
    constexpr double multiple = 256;
    const double width = std::floor(2 * block.real({"ffn/ffn_mult"}).value_or(0) * config.hidden / 3);
    layer.feed_forward.width = std::ceil(width / multiple) * multiple;
  }
  return layer;
}

}  // namespace

std::vector<Layer> layers_of(const TextConfig& config) {
  const std::vector<LayerKind> kinds = layer_kinds(config);
  const std::vector<Settings> blocks = config.settings.sections({"block_configs"});
  const auto own_caches = std::ssize(kinds) - config.settings.count({"num_kv_shared_layers"}).value_or(0);
  if (own_caches < 1) throw core::BadInput("its num_kv_shared_layers leaves no layer with a cache");
  std::vector<Layer> layers;
  for (const LayerKind kind : kinds) {
    const int index = static_cast<int>(layers.size());
    if (blocks.size() == kinds.size()) {
      layers.push_back(pruned_layer(config, blocks[layers.size()], index));
      continue;
    }
    Layer& layer = layers.emplace_back();
    if (kind == LayerKind::full || kind == LayerKind::sliding) {
      layer.attention = attention_of(config, index, kind == LayerKind::sliding);
      layer.attention->borrows_cache = index >= own_caches;
    }
    if (kind == LayerKind::recurrent || config.family.state_beside_attention)
      layer.recurrence = recurrence_of(config, index);
    layer.feed_forward = feed_forward_of(config, index, kind);
    if (index >= own_caches && config.settings.flag({"use_double_wide_mlp"}).value_or(false))
      layer.feed_forward.width *= 2;
    // The small Gemmas pass an embedding of its own to each layer, through three matrices as well.
    layer.feed_forward.width += config.settings.count({"hidden_size_per_layer_input"}).value_or(0);
  }
  return layers;
}

}  // namespace truepeak::formats::model
