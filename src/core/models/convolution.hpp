#pragma once

// How long a library's convolution takes on images with their channels last. It runs as a multiply.

#include "core/catalog/board.hpp"

namespace truepeak::core {

// A transposed convolution is described as the plain one whose input gradient it is.
struct Convolution {
  double images = 0;
  double inputs = 0;  // channels
  double outputs = 0;
  double groups = 1;
  double input_pixels = 0;
  double output_pixels = 0;
  double taps = 0;  // the pixels of a filter
  int passes = 1;   // the backward one may make the gradients of both the input and the weights

  [[nodiscard]] double operations() const { return 2 * passes * images * output_pixels * weights(); }
  [[nodiscard]] double weights() const { return outputs * inputs / groups * taps; }
  [[nodiscard]] double input_elements() const { return images * inputs * input_pixels; }
  [[nodiscard]] double output_elements() const { return images * outputs * output_pixels; }
  [[nodiscard]] double elements_moved() const { return passes * (input_elements() + output_elements() + weights()); }
  [[nodiscard]] bool is_depthwise() const { return groups > 1 && groups == inputs; }
};

// Without the launch. `memory_seconds` is the time to stream its tensors once.
double convolution_seconds(const Board& board, Metric metric, double clock_mhz, const Convolution& convolution,
                           double memory_seconds);

}  // namespace truepeak::core
