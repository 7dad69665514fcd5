// Which layers attend to everything, which to a window, and which keep a state. Most families say it in their own way.

#include <fmt/core.h>

#include <algorithm>

#include "core/base/errors.hpp"
#include "formats/model/config/config.hpp"
#include "formats/model/words.hpp"

namespace truepeak::formats::model {
namespace {

LayerKind kind_named(std::string_view name) {
  if (name == "M" || name == "conv" || contains(name, "mamba") || contains(name, "linear")) return LayerKind::recurrent;
  if (name == "-" || name == "mlp") return LayerKind::dense_only;
  if (name == "E" || name == "moe") return LayerKind::experts_only;
  if (name == "local" || contains(name, "sliding") || contains(name, "chunked") || contains(name, "compressed"))
    return LayerKind::sliding;
  if (name == "*" || name == "global" || contains(name, "attention")) return LayerKind::full;
  throw core::BadInput(fmt::format("it has layers of the kind '{}', which truepeak does not know", plain_text(name)));
}

std::vector<std::string> listed_kinds(const TextConfig& config) {
  if (config.family.state_beside_attention) return {};
  std::vector<std::string> names =
      config.settings.texts({"layer_types", "layers_block_type", "block_types", "attention_layers"});
  if (!names.empty()) return names;
  for (const char letter : config.settings.text({"hybrid_override_pattern"})) names.emplace_back(1, letter);
  return names;
}

bool keeps_state(const TextConfig& config, int layer) {
  const Settings& settings = config.settings;
  if (config.family.one_part_a_layer) return true;
  if (settings.has({"full_attention_interval"}))
    return (layer + 1) % settings.required({"full_attention_interval"}) != 0;
  if (settings.has({"attn_layer_period"}))
    return layer % settings.required({"attn_layer_period"}) != settings.count({"attn_layer_offset"}).value_or(0);
  if (const Keys attending = {"attn_layer_indices", "full_attn_idxs"}; settings.has(attending))
    return !settings.lists(attending, layer);
  if (settings.has({"attn_type_list"})) return settings.in_layer({"attn_type_list"}, layer) == 0;
  if (settings.has({"mamba_d_state"})) return !config.family.state_beside_attention;
  return settings.lists({"linear_attn_config/kda_layers"}, layer + 1);  // which counts from 1
}

bool has_window(const TextConfig& config, int layer) {
  const Settings& settings = config.settings;
  // Llama 4 attends in chunks where it has rotary positions, which this list marks with 1 despite its name.
  if (settings.has({"attention_chunk_size"}) && settings.lists({"no_rope_layers"}, 1))
    return settings.in_layer({"no_rope_layers"}, layer) == 1;
  if (settings.has({"hybrid_layer_pattern"})) return settings.in_layer({"hybrid_layer_pattern"}, layer) == 1;
  // Qwen's configs name a window that is unused unless they ask for it.
  if (const auto first = settings.count({"max_window_layers"}))
    return settings.flag({"use_sliding_window"}).value_or(false) && layer >= *first;
  const Keys pattern = {"sliding_window_pattern", "_sliding_window_pattern"};
  if (const std::string letters = settings.text(pattern); !letters.empty())
    return letters[static_cast<std::size_t>(layer) % letters.size()] == 'L';
  if (settings.is_list(pattern)) return settings.in_layer(pattern, layer) == 1;
  return slides_in_period(layer, settings.count(pattern).value_or(config.family.sliding_period),
                          config.family.full_layer_first);
}

}  // namespace

std::vector<LayerKind> layer_kinds(const TextConfig& config) {
  const std::vector<std::string> names = listed_kinds(config);
  const Keys layer_count = {"num_hidden_layers", "n_layer", "n_layers", "num_layers"};
  const bool list_tells_count = !names.empty() && names.size() <= most_layers && !config.settings.has(layer_count);
  const int layers =
      list_tells_count ? static_cast<int>(names.size()) : config.settings.required(layer_count, most_layers);
  if (!names.empty() && std::ssize(names) < layers)
    throw core::BadInput(fmt::format("it has {} layers, but gives the kinds of only {}", layers, names.size()));
  std::vector<LayerKind> kinds;
  for (int layer = 0; layer < layers; ++layer) {
    if (!names.empty()) {
      kinds.push_back(kind_named(names[kinds.size()]));
    } else if (keeps_state(config, layer)) {
      kinds.push_back(LayerKind::recurrent);
    } else {
      kinds.push_back(has_window(config, layer) ? LayerKind::sliding : LayerKind::full);
    }
  }
  if (config.settings.flag({"use_sliding_window"}) == false)
    std::ranges::replace(kinds, LayerKind::sliding, LayerKind::full);
  return kinds;
}

}  // namespace truepeak::formats::model
