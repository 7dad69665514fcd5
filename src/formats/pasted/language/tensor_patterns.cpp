#include "formats/pasted/language/tensor_patterns.hpp"

#include <algorithm>
#include <bitset>
#include <optional>
#include <string>
#include <vector>

#include "core/base/text.hpp"
#include "formats/pasted/words.hpp"

namespace truepeak::formats::paste {
namespace {

// No model has more layers.
using LayerSet = std::bitset<128>;

// One place of a pattern for a number, such as "3", "[0-4]" or "\d+".
struct DigitPattern {
  std::bitset<10> digits;
  bool optional = false;
  bool repeats = false;
};

std::optional<std::bitset<10>> digit_class(std::string_view inside) {
  std::bitset<10> digits;
  for (std::size_t at = 0; at < inside.size(); ++at) {
    const char first = inside[at];
    if (at + 2 < inside.size() && inside[at + 1] == '-') at += 2;
    if (!is_digit(first) || !is_digit(inside[at])) return std::nullopt;
    for (char digit = first; digit <= inside[at]; ++digit) digits.set(static_cast<std::size_t>(digit - '0'));
  }
  return digits;
}

// The library's regular expressions are not used, since a pasted one could take them any length of time.
std::optional<std::vector<DigitPattern>> digit_patterns(std::string_view text) {
  std::vector<DigitPattern> places;
  while (!text.empty()) {
    std::size_t length = 1;
    if (is_any_of(text.front(), "?+*") && !places.empty()) {
      places.back().optional = text.front() != '+';
      places.back().repeats = text.front() != '?';
    } else {
      std::string_view inside = text.substr(0, 1);
      if (text.starts_with("\\d")) {
        inside = "0-9";
        length = 2;
      } else if (text.starts_with('[') && contains(text, "]")) {
        inside = before(text.substr(1), "]");
        length = inside.size() + 2;
      }
      const auto digits = digit_class(inside);
      if (!digits) return std::nullopt;
      places.push_back({*digits});
    }
    text.remove_prefix(length);
  }
  return places;
}

// Each bit of `reached` is a count of the number's digits that the places so far can have taken.
bool matches_number(const std::vector<DigitPattern>& places, const std::string& number, bool from_start) {
  unsigned reached = from_start ? 1U : (1U << number.size()) - 1;
  for (const DigitPattern& place : places) {
    unsigned next = place.optional ? reached : 0;
    for (std::size_t at = 0; at < number.size(); ++at) {
      const bool open = (((place.repeats ? reached | next : reached) >> at) & 1U) != 0;
      if (open && place.digits[static_cast<std::size_t>(number[at] - '0')]) next |= 2U << at;
    }
    reached = next;
  }
  return (reached >> number.size()) != 0;
}

// From what a pattern has before the name of its tensors: "blk.([0-9]|1[0-5]).". Nothing if it is not understood.
std::optional<LayerSet> layers_named(std::string_view text) {
  if (text.starts_with('^')) text.remove_prefix(1);
  if (text.starts_with("blk")) text.remove_prefix(3);
  if (text.find_first_not_of(".*+_") == npos) return LayerSet().set();
  const bool from_start = text.starts_with('.');
  if (text.ends_with(".*")) text.remove_suffix(2);
  if (!text.ends_with('.')) return std::nullopt;
  text = text.substr(0, text.size() - 1).substr(from_start ? 1 : 0);
  if (text.starts_with('(') && text.ends_with(')')) {
    text = text.substr(1, text.size() - 2).substr(text.starts_with("(?:") ? 2 : 0);
  } else if (contains(text, "|")) {
    return std::nullopt;
  }
  LayerSet layers;
  for (const std::string_view choice : core::split(text, '|')) {
    const auto places = digit_patterns(choice);
    if (!places) return std::nullopt;
    for (std::size_t layer = 0; layer < layers.size(); ++layer) {
      if (matches_number(*places, std::to_string(layer), from_start)) layers.set(layer);
    }
  }
  return layers;
}

// Whether the name takes in all three matrices of a layer's experts.
bool covers_experts(std::string_view name) {
  const int matrices = static_cast<int>(contains(name, "up")) + static_cast<int>(contains(name, "down")) +
                       static_cast<int>(contains(name, "gate"));
  return !name.empty() && !contains(name, "shexp") && (matrices == 0 || matrices == 3);
}

void keep_cpu_layers(const LayerSet& layers, core::EngineSettings& settings) {
  if (layers.none()) return;
  if ((layers >> layers.count()).none()) {
    const int first = layers.all() ? core::EngineSettings::every_layer : static_cast<int>(layers.count());
    settings.cpu_expert_layers = std::max(settings.cpu_expert_layers.value_or(0), first);
    return;
  }
  for (std::size_t layer = 0; layer < layers.size(); ++layer) {
    if (layers[layer]) settings.listed_cpu_expert_layers.push_back(static_cast<int>(layer));
  }
}

}  // namespace

void place_tensors(std::string_view rules, core::EngineSettings& settings) {
  constexpr std::size_t longest = 4000;
  if (rules.size() > longest) settings.other_tensors_placed = true;
  if (rules.size() > longest || rules == "none") return;
  LayerSet placed;  // The first rule that matches a tensor decides.
  LayerSet on_cpu;
  while (!rules.empty()) {
    const std::string_view pattern = before(rules, "=");
    rules = after(rules, "=");
    const std::string_view device = rules.substr(0, rules.find_first_of(";,"));
    rules.remove_prefix(std::min(device.size() + 1, rules.size()));
    const std::size_t name_at = std::min({pattern.find("ffn"), pattern.find("exps"), pattern.size()});
    const std::string_view name = pattern.substr(name_at);
    const auto layers = layers_named(pattern.substr(0, name_at));
    const bool to_cpu = device.starts_with("cpu") || device.ends_with("_host");
    if (!layers || device.empty() || !covers_experts(name) || (to_cpu && !contains(name, "exp"))) {
      settings.other_tensors_placed = true;
      continue;
    }
    if (to_cpu) on_cpu |= *layers & ~placed;
    placed |= *layers;
  }
  keep_cpu_layers(on_cpu, settings);
}

}  // namespace truepeak::formats::paste
