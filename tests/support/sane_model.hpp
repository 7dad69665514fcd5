#pragma once

// What the readers of model files promise about whatever they accept.

#include <algorithm>
#include <cmath>
#include <string>

#include "core/base/errors.hpp"
#include "core/catalog/language/language_model.hpp"

namespace truepeak {

inline bool is_plain_ascii(const std::string& text) {
  return std::ranges::all_of(text, [](char letter) { return letter >= ' ' && letter <= '~'; });
}

inline bool is_sane(const core::DescribedModel& described) {
  const core::LanguageModel& model = described.model;
  const auto is_size = [](double value) { return std::isfinite(value) && value >= 0; };
  const auto has_sizes = [&](const core::AttentionLayers& part) {
    return is_size(part.cached_values) && is_size(part.multiply_adds) && (part.layers > 0) == (part.multiply_adds > 0);
  };
  const core::Experts& experts = model.experts;
  return model.layers > 0 && model.hidden > 0 && model.vocabulary > 0 && model.kv_heads > 0 &&
         model.kv_heads <= model.heads && model.full.layers + model.sliding.layers <= model.layers &&
         has_sizes(model.full) && has_sizes(model.sliding) &&
         (model.sliding.layers > 0) == (model.sliding_window > 0) && is_size(model.state_values) &&
         is_size(model.parameters) && model.dense_parameters() > 0 && experts.active <= experts.count &&
         (experts.active > 0) == (experts.parameters > 0) && model.longest_context.value_or(1) > 0 &&
         model.name.size() <= 80 && is_plain_ascii(model.name) && is_plain_ascii(described.quantization.value_or("")) &&
         (!described.bytes || (is_size(described.bytes->total()) && described.bytes->head > 0));
}

// The message and its help. Empty if nothing is refused.
template <typename Read>
std::string refusal_in(const Read& read) try {
  read();
  return "";
} catch (const core::BadInput& error) {
  return error.what() + (". " + error.help());
}

template <typename Read>
bool is_sane_or_refused(const Read& read) try {
  return is_sane(read());
} catch (const core::BadInput& error) {
  const std::string message = error.what();
  return !message.empty() && message.size() < 300 && is_plain_ascii(message);
}

}  // namespace truepeak
