#include "formats/model/gguf/metadata.hpp"

#include <algorithm>
#include <limits>

#include "core/base/errors.hpp"

namespace truepeak::formats::model {
namespace {

class MetadataLayers {
 public:
  MetadataLayers(const Settings& settings, const Family& family, int hidden)
      : settings_(settings), family_(family), hidden_(hidden) {}

  [[nodiscard]] Layer layer_at(int index) const {
    const int heads = settings_.in_layer({"attention.head_count"}, index).value_or(0);
    const int kv_heads = settings_.in_layer({"attention.head_count_kv"}, index).value_or(heads);
    Layer layer{.feed_forward = feed_forward(index)};
    if (heads > 0 && kv_heads > 0 && !is_marked_recurrent(index)) layer.attention = attention(index, heads, kv_heads);
    const bool has_feed_forward = layer.feed_forward.width > 0 || layer.feed_forward.experts > 0;
    if (family_.state_beside_attention || (!layer.attention && !(family_.one_part_a_layer && has_feed_forward)))
      layer.recurrence = recurrence(heads);
    return layer;
  }

 private:
  [[nodiscard]] double size(Keys keys) const { return settings_.count(keys).value_or(0); }

  // Qwen's hybrids give every layer key-value heads, and have both a state and a gate on their attention.
  [[nodiscard]] bool is_delta_net() const { return family_.gated_attention && settings_.has({"ssm.state_size"}); }

  [[nodiscard]] bool is_marked_recurrent(int index) const {
    if (const auto marked = settings_.in_layer({"attention.recurrent_layers"}, index)) return *marked == 1;
    if (settings_.has({"full_attention_interval"}))
      return (index + 1) % settings_.required({"full_attention_interval"}) != 0;
    return is_delta_net() && (index + 1) % 4 != 0;
  }

  // Without a pattern in the header or in its code, llama.cpp ignores the window, as it does for Phi-3.
  [[nodiscard]] int window(int index) const {
    const Keys pattern = {"attention.sliding_window_pattern"};
    if (!settings_.has(pattern) && family_.sliding_period == 0) return 0;
    const bool slides = settings_.is_list(pattern)
                            ? settings_.in_layer(pattern, index) == 1
                            : slides_in_period(index, settings_.count(pattern).value_or(family_.sliding_period),
                                               family_.full_layer_first);
    if (!slides) return 0;
    return settings_.count({"attention.sliding_window"}, std::numeric_limits<int>::max()).value_or(family_.window);
  }

  [[nodiscard]] Attention attention(int index, int heads, int kv_heads) const {
    Attention part{.heads = heads, .kv_heads = kv_heads, .window = window(index)};
    const int usual = hidden_ / heads;
    part.key_size = settings_.count({"attention.key_length_mla", "attention.key_length"}).value_or(usual);
    part.value_size = settings_.count({"attention.value_length_mla", "attention.value_length"}).value_or(usual);
    if (part.window > 0 && settings_.has({"attention.key_length_swa"})) {
      part.key_size = size({"attention.key_length_swa"});
      part.value_size = size({"attention.value_length_swa", "attention.key_length_swa"});
    }
    part.query_rank = size({"attention.q_lora_rank"});
    part.output_rank = size({"attention.output_lora_rank"});
    if (part.output_rank > 0) part.output_groups = size({"attention.output_group_count"});
    // A file from before the _mla keys has the expanded matrices, so llama.cpp caches every head's keys and values.
    if (settings_.has({"attention.key_length_mla"})) {
      part.latent_rank = settings_.required({"attention.kv_lora_rank"});
      part.rotary_size = size({"rope.dimension_count"});
    }
    part.gated = family_.gated_attention;
    return part;
  }

  [[nodiscard]] std::optional<Recurrence> recurrence(int heads) const {
    if (const auto kernel = settings_.count({"shortconv.l_cache"})) return short_convolution(hidden_, *kernel);
    if (const auto head_size = settings_.count({"kda.head_dim"}))
      return kimi_delta_attention(hidden_, heads, *head_size, size({"ssm.conv_kernel"}));
    if (!settings_.has({"ssm.state_size"})) return std::nullopt;
    const StateSpace sizes{.inner = size({"ssm.inner_size"}),
                           .state = size({"ssm.state_size"}),
                           .groups = size({"ssm.group_count"}),
                           .heads = size({"ssm.time_step_rank"}),
                           .kernel = size({"ssm.conv_kernel"})};
    if (is_delta_net()) return gated_delta_net(hidden_, sizes);
    return sizes.groups > 0 ? mamba2(hidden_, sizes) : mamba(hidden_, sizes);
  }

  [[nodiscard]] FeedForward feed_forward(int index) const {
    const double width = settings_.in_layer({"feed_forward_length"}, index).value_or(0);
    const int experts = settings_.count({"expert_count"}).value_or(0);
    const int step = std::max(1, settings_.count({"interleave_moe_layer_step"}).value_or(1));
    const bool has_experts = experts > 1 && index >= size({"leading_dense_block_count"}) && (index + 1) % step == 0;
    if (!has_experts || (family_.one_part_a_layer && width == 0)) return {.width = width};
    FeedForward part{.experts = experts,
                     .active_experts = settings_.in_layer({"expert_used_count"}, index).value_or(0)};
    part.expert_width = settings_.in_layer({"expert_feed_forward_length"}, index).value_or(0);
    if (part.expert_width == 0) part.expert_width = width;
    part.expert_input = size({"moe_latent_size", "expert_latent_length"});
    // Llama 4, which is the one that interleaves, always has one shared expert.
    const int shared =
        settings_.count({"expert_shared_count"}).value_or(settings_.has({"interleave_moe_layer_step"}) ? 1 : 0);
    part.width = family_.dense_beside_experts ? width : size({"expert_shared_feed_forward_length"});
    if (part.width == 0) part.width = shared * part.expert_width;
    return part;
  }

  const Settings& settings_;
  const Family& family_;
  int hidden_;
};

}  // namespace

std::vector<Layer> layers_in_metadata(const Settings& settings, const Family& family, int hidden) {
  // The last blocks may be there to predict further tokens.
  const int count =
      settings.required({"block_count"}, most_layers) - settings.count({"nextn_predict_layers"}).value_or(0);
  const int own_caches = count - settings.count({"attention.shared_kv_layers"}).value_or(0);
  if (own_caches < 1) throw core::BadInput("its counts of layers contradict each other");
  if (!settings.has({"attention.head_count", "ssm.state_size"})) settings.refuse_missing("attention.head_count");
  const MetadataLayers reader(settings, family, hidden);
  std::vector<Layer> layers;
  for (int index = 0; index < count; ++index) {
    Layer& layer = layers.emplace_back(reader.layer_at(index));
    if (layer.attention) layer.attention->borrows_cache = index >= own_caches;
  }
  return layers;
}

}  // namespace truepeak::formats::model
