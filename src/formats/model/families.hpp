#pragma once

// What a family's code fixes, and its files therefore need not say.

#include <string_view>

namespace truepeak::formats::model {

struct Family {
  bool tied_embeddings = false;  // unless the file says otherwise
  bool plain_feed_forward = false;
  bool learned_positions = false;
  bool gated_attention = false;
  bool dense_beside_experts = false;  // a layer with experts also has the ordinary feed-forward part
  bool state_beside_attention = false;
  bool one_part_a_layer = false;  // attention, a state or a feed-forward part
  int sliding_period = 0;         // one layer in so many sees the whole context
  bool full_layer_first = false;  // and it is the first of them, not the last
  int window = 0;
};

// For a config's model_type or a GGUF file's architecture. An unknown family is taken to be like Llama.
Family family_of(std::string_view type);

bool slides_in_period(int layer, int period, bool full_layer_first);

// Throws BadInput for an encoder, or a model of sound or images.
void require_text_generator(std::string_view type);

}  // namespace truepeak::formats::model
