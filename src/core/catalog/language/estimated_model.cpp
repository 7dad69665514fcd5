// Gives a model of which little is known the shape that the catalog's recent models have at its size.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/base/errors.hpp"
#include "core/base/quantity.hpp"
#include "core/catalog/language/model_rows.hpp"
#include "core/catalog/language/models.hpp"

namespace truepeak::core {
namespace {

constexpr double fewest_parameters = 1e6;
constexpr double most_parameters = 1e14;
constexpr int most_layers = 1024;
constexpr int most_hidden = 1 << 17;

// Depth grows with about the cube root of the size.
constexpr double reference_parameters = 8e9;
constexpr double reference_layers = 37;
constexpr double depth_exponent = 0.32;
// A model with experts is about as deep as a dense one that lies this far from its active size to its whole size.
constexpr double depth_toward_whole_size = 0.2;

// A layer's active parameters, in squares of the hidden size. Its attention alone takes the fewest.
constexpr double usual_squares_in_a_layer = 12.5;
constexpr double fewest_squares_in_a_layer = 2;

constexpr double usual_vocabulary = 131072;
constexpr double most_embedding_share = 0.35;  // of the active parameters
constexpr double largest_tied_model = 4.5e9;

constexpr int usual_head_size = 128;
constexpr int usual_kv_heads = 8;
constexpr int usual_heads_in_a_group = 3;

constexpr int usual_active_experts = 8;
constexpr double share_outside_experts = 0.45;  // of the active parameters
constexpr double least_active_share = 1e-3;

int at_least_one(double count) { return std::max(1, static_cast<int>(std::lround(count))); }

void check_count(std::optional<int> count, std::string_view flag, int most) {
  if (count && (*count < 1 || *count > most)) {
    throw BadInput(fmt::format("{} must be from 1 to {}, not {}", flag, most, *count));
  }
}

void check_parameter_count(std::optional<double> count, std::string_view flag) {
  if (count && !(*count >= fewest_parameters && *count <= most_parameters)) {
    throw BadInput(fmt::format("{} is {:g}, which no language model has", flag, *count),
                   "give the whole count, such as 8B or 8e9 for eight billion");
  }
}

void check_model_facts(const ModelFacts& facts) {
  check_parameter_count(facts.parameters, "--parameters");
  check_parameter_count(facts.active_parameters, "--active-parameters");
  check_count(facts.layers, "--layers", most_layers);
  check_count(facts.hidden, "--hidden", most_hidden);
  check_count(facts.heads, "--heads", facts.hidden.value_or(most_hidden));
  check_count(facts.kv_heads, "--kv-heads", facts.heads.value_or(facts.hidden.value_or(most_hidden)));
  if (facts.heads && facts.kv_heads && *facts.heads % *facts.kv_heads != 0) {
    throw BadInput(fmt::format("{} heads cannot share {} key-value heads evenly", *facts.heads, *facts.kv_heads),
                   "--heads must be a multiple of --kv-heads");
  }
  if (!facts.parameters && (facts.active_parameters || !facts.layers || !facts.hidden)) {
    throw BadInput("the model's size is missing", "give --parameters, such as 8B, or name the model with --model");
  }
  if (!facts.parameters || !facts.active_parameters) return;
  const double share = *facts.active_parameters / *facts.parameters;
  if (share > 1 || share < least_active_share) {
    throw BadInput(share > 1 ? "--active-parameters is more than --parameters"
                             : "--active-parameters is under a thousandth of --parameters",
                   "--parameters counts all of a model's weights, and --active-parameters those that one token uses");
  }
}

double embedding_matrices(double active) { return active <= largest_tied_model ? 1 : 2; }

double parameters_of_shape(int layers, int hidden) {
  const double in_layers = usual_squares_in_a_layer * layers * hidden * hidden;
  return in_layers + std::min(embedding_matrices(in_layers) * usual_vocabulary * hidden,
                              in_layers * most_embedding_share / (1 - most_embedding_share));
}

double embedding_parameters(double active, int hidden) {
  return std::min(embedding_matrices(active) * usual_vocabulary * hidden, most_embedding_share * active);
}

int usual_layers(const ModelFacts& facts, double parameters, double active) {
  if (facts.hidden && active == parameters) {
    const double in_layers = active - embedding_parameters(active, *facts.hidden);
    const double layers = in_layers / (usual_squares_in_a_layer * *facts.hidden * *facts.hidden);
    return at_least_one(std::min<double>(layers, most_layers));
  }
  const double size = active * std::pow(parameters / active, depth_toward_whole_size);
  return at_least_one(reference_layers * std::pow(size / reference_parameters, depth_exponent));
}

// The widest, in whole heads, that the parameters pay for.
int usual_hidden(int layers, double active) {
  int hidden = usual_head_size;
  while (hidden < most_hidden && parameters_of_shape(layers, hidden + usual_head_size / 2) < active) {
    hidden += usual_head_size;
  }
  return hidden;
}

void set_heads(LanguageModel& model, const ModelFacts& facts) {
  const int heads = facts.heads.value_or(at_least_one(static_cast<double>(model.hidden) / usual_head_size));
  model.kv_heads = facts.kv_heads.value_or(std::clamp(heads / usual_heads_in_a_group, 1, usual_kv_heads));
  while (facts.heads && heads % model.kv_heads != 0) --model.kv_heads;
  model.heads = at_least_one(static_cast<double>(heads) / model.kv_heads) * model.kv_heads;
  // A model with experts is narrow for its heads, which keep the usual size.
  const bool heads_divide_hidden = facts.heads && facts.hidden && model.experts.count == 0;
  const int head_size = heads_divide_hidden ? model.hidden / model.heads : usual_head_size;
  model.full = grouped_attention(model.layers, model.heads, model.kv_heads, head_size);
}

// Their parameters follow from their number, so that the active ones come out as given.
Experts usual_experts(int layers, double parameters, double active) {
  const double outside = share_outside_experts * active;
  const double share = (active - outside) / (parameters - outside);
  const int count = std::max(usual_active_experts + 1, static_cast<int>(std::ceil(usual_active_experts / share)));
  Experts experts{.count = count, .active = usual_active_experts, .layers = layers};
  experts.parameters = (parameters - active) / (1 - experts.active_share());
  return experts;
}

std::string size_in_a_name(double parameters) {
  return parameters < giga ? fmt::format("{:g}M", std::round(parameters / mega))
                           : fmt::format("{:.4g}B", parameters / giga);
}

}  // namespace

LanguageModel estimated_model(const ModelFacts& facts) {
  check_model_facts(facts);
  LanguageModel model;
  model.estimated = true;
  model.parameters =
      facts.parameters ? *facts.parameters : parameters_of_shape(facts.layers.value(), facts.hidden.value());
  const double active = facts.active_parameters.value_or(model.parameters);
  model.layers = facts.layers.value_or(usual_layers(facts, model.parameters, active));
  model.hidden = facts.hidden.value_or(usual_hidden(model.layers, active));
  if (fewest_squares_in_a_layer * model.layers * model.hidden * model.hidden > active) {
    throw BadInput(fmt::format("{} layers with a hidden size of {} need more than {} parameters", model.layers,
                               model.hidden, size_in_a_name(active)),
                   "check --parameters, --layers and --hidden against the model's config.json");
  }
  model.tied_embeddings = embedding_matrices(active) == 1;
  model.vocabulary =
      at_least_one(embedding_parameters(active, model.hidden) / embedding_matrices(active) / model.hidden);
  model.name = size_in_a_name(model.parameters);
  if (active < model.parameters) {
    model.experts = usual_experts(model.layers, model.parameters, active);
    model.name += "-A" + size_in_a_name(active);
  }
  model.name += " model";
  set_heads(model, facts);
  return model;
}

}  // namespace truepeak::core
