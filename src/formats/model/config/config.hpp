#pragma once

// The steps from the bytes of a config.json to a model.

#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <vector>

#include "formats/model/dimensions.hpp"
#include "formats/model/families.hpp"
#include "formats/model/settings.hpp"

namespace truepeak::formats::model {

// The settings of the text model, and those of them that every layer needs.
struct TextConfig {
  Settings settings;
  Family family;
  int hidden = 0;
};

// What mixes the tokens in a layer. The last two mix none, and only hybrids with one part a layer have them.
enum class LayerKind { full, sliding, recurrent, dense_only, experts_only };

// Each of these throws BadInput.
nlohmann::json parse_config(std::string bytes);
std::vector<LayerKind> layer_kinds(const TextConfig& config);
std::vector<Layer> layers_of(const TextConfig& config);
FeedForward feed_forward_of(const TextConfig& config, int layer, LayerKind kind);
// Of a quantization_config. Nothing if it leaves the weights as they are.
std::optional<std::string> quantization_in(const Settings& settings);

}  // namespace truepeak::formats::model
