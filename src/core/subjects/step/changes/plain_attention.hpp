#pragma once

// Attention that is written out as two multiplies and a softmax, so that its scores go through memory.

#include "core/subjects/step/work/calls.hpp"

namespace truepeak::core {

// All the layers that have one shape.
struct PlainAttention {
  Attention attention;
  bool is_fallback = false;           // the program already calls PyTorch's attention
  std::vector<std::size_t> forward;   // each layer's first multiply
  std::vector<std::size_t> backward;  // each layer's backward softmax
  std::vector<std::size_t> calls;     // all that a fused kernel replaces
};

std::vector<PlainAttention> find_plain_attention(const Plan& plan);

}  // namespace truepeak::core
