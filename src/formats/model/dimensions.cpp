#include "formats/model/dimensions.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/errors.hpp"
#include "formats/model/words.hpp"

namespace truepeak::formats::model {
namespace {

// A convolution keeps all but the newest of its inputs.
double convolution_state(double channels, double kernel) { return channels * std::max(kernel - 1, 0.0); }

double through(double inputs, double rank, double outputs) {
  return rank > 0 ? rank * (inputs + outputs) : inputs * outputs;
}

double parameters_of(const Attention& attention, double hidden) {
  const double all_values = attention.heads * attention.value_size;
  const double queries = through(hidden, attention.query_rank, attention.heads * attention.key_size);
  const double gate = attention.gated ? hidden * all_values : 0;
  const double output = through(all_values, attention.output_rank, hidden * attention.output_groups);
  double keys_and_values = 0;
  if (attention.latent_rank > 0) {
    const double expanded = attention.heads * (attention.key_size - attention.rotary_size) + all_values;
    keys_and_values = through(hidden, attention.latent_rank, expanded) + hidden * attention.rotary_size;
  } else if (!attention.borrows_cache) {
    keys_and_values =
        hidden * attention.kv_heads * (attention.key_size + (attention.keys_are_values ? 0 : attention.value_size));
  }
  return queries + gate + keys_and_values + output;
}

void require_consistent(const Attention& attention) {
  if (attention.kv_heads < 1 || attention.kv_heads > attention.heads)
    throw core::BadInput(fmt::format("it has {} key-value heads for {} attention heads, which cannot be",
                                     attention.kv_heads, attention.heads));
  if (attention.key_size < 1 || attention.value_size < 1 || attention.rotary_size > attention.key_size)
    throw core::BadInput("the size of its attention heads is impossible");
}

void add_attention(core::LanguageModel& model, const Attention& attention) {
  require_consistent(attention);
  const bool slides = attention.window > 0 && (!model.longest_context || attention.window < *model.longest_context);
  core::AttentionLayers& sums = slides ? model.sliding : model.full;
  ++sums.layers;
  if (slides) model.sliding_window = std::max(model.sliding_window, attention.window);
  const bool is_latent = attention.latent_rank > 0;
  // Engines attend to the compressed cache directly: the scores read all of it, and the output all but the rotary part.
  const double key = is_latent ? attention.latent_rank + attention.rotary_size : attention.key_size;
  const double value = is_latent ? attention.latent_rank : attention.value_size;
  if (!attention.borrows_cache) sums.cached_values += is_latent ? key : attention.kv_heads * (key + value);
  sums.multiply_adds += attention.heads * (key + value);
  model.latent = model.latent || is_latent;
  model.heads = std::max(model.heads, attention.heads);
  model.kv_heads = std::max(model.kv_heads, is_latent ? attention.heads : attention.kv_heads);
  model.parameters += parameters_of(attention, model.hidden);
}

void add_feed_forward(core::LanguageModel& model, const FeedForward& part, bool gated) {
  const double matrices = gated ? 3 : 2;
  const double hidden = model.hidden;
  model.parameters += matrices * hidden * part.width;
  if (part.experts == 0) return;
  if (part.active_experts < 1 || part.active_experts > part.experts)
    throw core::BadInput(
        fmt::format("a token uses {} of its {} experts, which cannot be", part.active_experts, part.experts));
  if (part.expert_width < 1) throw core::BadInput("its experts have no size");
  const double experts =
      matrices * part.experts * part.expert_width * (part.expert_input > 0 ? part.expert_input : hidden);
  const double router = hidden * part.experts;
  model.parameters += experts + router + 2 * hidden * part.expert_input;
  model.experts.parameters += experts;
  model.experts.count = std::max(model.experts.count, part.experts);
  model.experts.active = std::max(model.experts.active, part.active_experts);
  ++model.experts.layers;
}

}  // namespace

Recurrence mamba(double hidden, const StateSpace& sizes) {
  return {sizes.inner * (3 * hidden + 2 * sizes.heads + 3 * sizes.state + sizes.kernel),
          sizes.inner * sizes.state + convolution_state(sizes.inner, sizes.kernel)};
}

Recurrence mamba2(double hidden, const StateSpace& sizes) {
  const double convolved = sizes.inner + 2 * sizes.groups * sizes.state;
  return {hidden * (convolved + 2 * sizes.inner + sizes.heads) + convolved * sizes.kernel,
          sizes.inner * sizes.state + convolution_state(convolved, sizes.kernel)};
}

// It has the matrices of Mamba 2, with a second gate for each head.
Recurrence gated_delta_net(double hidden, const StateSpace& sizes) {
  Recurrence recurrence = mamba2(hidden, sizes);
  recurrence.parameters += hidden * sizes.heads;
  return recurrence;
}

Recurrence kimi_delta_attention(double hidden, double heads, double head_size, double kernel) {
  const double inner = heads * head_size;
  const double gates = 2 * through(hidden, head_size, inner) + hidden * heads;
  return {4 * hidden * inner + gates + 3 * inner * kernel, inner * head_size + convolution_state(3 * inner, kernel)};
}

Recurrence lightning_attention(double hidden, double heads, double head_size) {
  constexpr double matrices = 5;  // for queries, keys, values, a gate and the output
  return {matrices * hidden * heads * head_size, heads * head_size * head_size};
}

Recurrence short_convolution(double hidden, double kernel) {
  return {hidden * (4 * hidden + kernel), convolution_state(hidden, kernel)};
}

core::LanguageModel model_of(const Dimensions& dimensions) {
  core::LanguageModel model;
  model.layers = static_cast<int>(dimensions.layers.size());
  model.hidden = dimensions.hidden;
  model.heads = model.kv_heads = 1;  // also without attention, so that nobody divides by zero
  model.vocabulary = dimensions.vocabulary;
  model.tied_embeddings = dimensions.tied_embeddings;
  model.learned_positions = dimensions.learned_positions;
  if (dimensions.context > 0) model.longest_context = dimensions.context;
  model.parameters = model.head_parameters() * (model.tied_embeddings ? 1 : 2);
  for (const Layer& layer : dimensions.layers) {
    if (layer.attention) add_attention(model, *layer.attention);
    if (layer.recurrence) {
      ++model.linear_layers;
      model.parameters += layer.recurrence->parameters;
      model.state_values += layer.recurrence->state_values;
    }
    add_feed_forward(model, layer.feed_forward, dimensions.gated);
  }
  if (model.full.layers + model.sliding.layers + model.linear_layers == 0)
    throw core::BadInput("none of its layers has attention or a state of a known kind", give_a_model_file);
  require_possible_size(model);
  return model;
}

void require_possible_size(const core::LanguageModel& model) {
  constexpr double most_parameters = 1e14;
  if (model.parameters > most_parameters)
    throw core::BadInput(fmt::format("it describes {:.1e} parameters, far more than any model has", model.parameters));
  if (model.dense_parameters() <= 0) throw core::BadInput("its sizes leave no parameters for its layers");
}

}  // namespace truepeak::formats::model
