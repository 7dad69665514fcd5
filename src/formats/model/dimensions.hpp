#pragma once

// A model layer by layer, as both kinds of file describe it, and the sums that follow. Norms and biases are left out,
// because they are less than a thousandth of the parameters. Sizes are doubles, so that no product overflows.

#include <optional>
#include <vector>

#include "core/catalog/language/language_model.hpp"

namespace truepeak::formats::model {

struct Attention {
  int heads = 0;
  int kv_heads = 0;
  double key_size = 0;  // of one head
  double value_size = 0;
  int window = 0;          // 0 if it sees the whole context
  double query_rank = 0;   // of the narrow step before the queries, if there is one
  double output_rank = 0;  // of that after each group of heads
  double output_groups = 1;
  double latent_rank = 0;  // of the cache that all heads share, if there is one
  double rotary_size = 0;  // the part of a key that is cached beside that
  bool gated = false;      // a second matrix like the queries' scales the output
  bool keys_are_values = false;
  bool borrows_cache = false;  // it reads the keys and values of an earlier layer
};

// Mixes tokens through a state of fixed size, in place of attention or beside it.
struct Recurrence {
  double parameters = 0;
  double state_values = 0;
};

struct StateSpace {
  double inner = 0;  // the width of its values
  double state = 0;  // the size of a key
  double groups = 1;
  double heads = 0;  // in the first Mamba, the rank of its time step
  double kernel = 0;
};

Recurrence mamba(double hidden, const StateSpace& sizes);
Recurrence mamba2(double hidden, const StateSpace& sizes);
Recurrence gated_delta_net(double hidden, const StateSpace& sizes);
Recurrence kimi_delta_attention(double hidden, double heads, double head_size, double kernel);
Recurrence lightning_attention(double hidden, double heads, double head_size);
Recurrence short_convolution(double hidden, double kernel);

struct FeedForward {
  double width = 0;  // that every token passes through, shared experts included
  int experts = 0;
  int active_experts = 0;
  double expert_width = 0;
  double expert_input = 0;  // if the experts work on a narrower vector than the hidden one
};

struct Layer {
  std::optional<Attention> attention;
  std::optional<Recurrence> recurrence;
  FeedForward feed_forward;
};

struct Dimensions {
  int hidden = 0;
  int vocabulary = 0;
  int context = 0;  // 0 if it is not known
  bool tied_embeddings = false;
  bool learned_positions = false;
  bool gated = true;  // a feed-forward part has three matrices, and not two
  std::vector<Layer> layers;
};

// Throws BadInput if the dimensions contradict each other.
core::LanguageModel model_of(const Dimensions& dimensions);

// Throws BadInput if no model has such counts of parameters.
void require_possible_size(const core::LanguageModel& model);

}  // namespace truepeak::formats::model
