// Names the format of the weights, from what each quantizing tool writes into a config.

#include <fmt/core.h>

#include <algorithm>

#include "core/base/text.hpp"
#include "formats/model/config/config.hpp"
#include "formats/model/words.hpp"

namespace truepeak::formats::model {
namespace {

constexpr int widest_weight = 64;
constexpr int unquantized_bits = 16;

// Of ModelOpt's names, such as W4A16_NVFP4 and FP8_PB_WO. Where a model mixes them, the narrowest is that of its
// feed-forward parts, which are most of it.
std::optional<std::string> of_algorithms(const Settings& settings) {
  std::string names = settings.text({"quant_algo"}) + " " + settings.text({"moe_quant_algo"});
  for (const Settings& layer : settings.sections({"quantized_layers"})) names += " " + layer.text({"quant_algo"});
  constexpr std::pair<const char*, const char*> narrowest_first[] = {
      {"NVFP4", "NVFP4"}, {"MXFP4", "MXFP4"}, {"W4A8", "W4A8"}, {"AWQ", "AWQ"},  {"W4A16", "W4A16"},
      {"FP8", "FP8"},     {"W8A16", "W8A16"}, {"W8A8", "W8A8"}, {"INT8", "W8A8"}};
  for (const auto& [part, name] : narrowest_first) {
    if (contains(names, part)) return name;
  }
  return std::nullopt;
}

// As compressed-tensors describes them.
std::optional<std::string> of_groups(const Settings& settings) {
  const auto bits_of = [](const Settings& group) {
    return group.count({"weights/num_bits"}, widest_weight).value_or(unquantized_bits);
  };
  const std::vector<Settings> groups = settings.sections({"config_groups"});
  const auto group = std::ranges::min_element(groups, {}, bits_of);
  if (group == groups.end() || bits_of(*group) >= unquantized_bits) return std::nullopt;
  const int bits = bits_of(*group);
  if (group->text({"weights/type"}) != "float")
    return fmt::format("W{}A{}", bits, group->count({"input_activations/num_bits"}).value_or(unquantized_bits));
  if (bits != 4) return fmt::format("FP{}", bits);
  constexpr int microscaling_block = 32;
  return group->count({"weights/group_size"}) == microscaling_block ? "MXFP4" : "NVFP4";
}

}  // namespace

std::optional<std::string> quantization_in(const Settings& settings) {
  if (auto name = of_algorithms(settings)) return name;
  if (auto name = of_groups(settings)) return name;
  if (settings.flag({"load_in_4bit", "_load_in_4bit"}).value_or(false)) return "NF4";
  if (settings.flag({"load_in_8bit", "_load_in_8bit"}).value_or(false)) return "W8A8";
  const std::string method = core::lower_case(settings.text({"quant_method"}));
  if (method == "awq") return "AWQ";
  if (method == "mxfp4") return "MXFP4";
  if (contains(method, "fp8")) return "FP8";
  const auto bits = settings.real({"bits", "w_bit"});
  if (method == "gptq") return fmt::format("GPTQ-Int{}", bits.value_or(4));
  if (bits) return fmt::format("W{}A16", *bits);
  // These may compress only the cache, or only leave out zeros.
  if (method.empty() || method == "compressed-tensors" || method == "modelopt") return std::nullopt;
  return plain_text(method);
}

}  // namespace truepeak::formats::model
