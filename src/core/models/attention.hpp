#pragma once

// How long the fused kernels of attention take, such as FlashAttention's and cuDNN's.

#include "core/catalog/board.hpp"

namespace truepeak::core {

struct Attention {
  double heads = 0;  // over the whole batch
  double key_heads = 0;
  double queries = 0;
  double keys = 0;
  double width = 0;  // of a query and a key
  double value_width = 0;
  bool causal = false;
  bool backward = false;
  bool dropout = false;

  // As PyTorch counts them: in full, even where a mask halves the work.
  [[nodiscard]] double operations() const;
  [[nodiscard]] double elements_moved() const;
};

// Without the launch. `memory_seconds` is the time to stream its tensors once.
double attention_seconds(const Board& board, Metric metric, double clock_mhz, const Attention& attention,
                         double memory_seconds);

}  // namespace truepeak::core
