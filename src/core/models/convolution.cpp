#include "core/models/convolution.hpp"

#include <algorithm>
#include <cmath>

#include "core/base/quantity.hpp"
#include "core/catalog/typical.hpp"
#include "core/models/multiply.hpp"

namespace truepeak::core {
namespace {

// Fitted to cuDNN's kernels in the programs of bench/profile/fitting.py.
constexpr double share_of_a_multiply = 1.05;  // with very many channels; neighbouring pixels share their loads
constexpr double half_rate_channels = 60;     // a tile of few channels cannot be fed at the full rate
constexpr double gradients_share = 0.9;
// Hopper's fast TF32 instruction takes only one of the layouts, and the gradients need the others.
constexpr double tf32_backward_share = 0.6;
constexpr double output_step = 32;
constexpr double bytes_a_step = 32;  // of the input channels, which a tensor kernel takes at a time
// Tensor cores have too little to sum over in these two, whose shares are of the FP32 rate.
constexpr double depthwise_share = 0.2;
constexpr double depthwise_backward_cost = 1.7;
constexpr double first_layer_share = 0.55;
constexpr double first_layer_channels = 4;

double filled(double size, double step) { return size / (std::ceil(size / step) * step); }

double convolution_rate(const Board& board, Metric metric, const Convolution& convolution) {
  const double plain = board.rates.dense.at(Metric::fp32);
  const double outputs = convolution.outputs / convolution.groups;
  if (convolution.is_depthwise()) return plain * depthwise_share;
  if (convolution.inputs <= first_layer_channels) return plain * first_layer_share * filled(outputs, 2 * output_step);
  const double rate = board.rates.dense.at(metric) * typical(board, multiply_id(metric)).value().usual;
  if (!has_tensor_rating(metric)) return rate;
  const bool slow_layouts = metric == Metric::tensor_tf32 && has_tile_loader(board, metric);
  return rate * share_of_a_multiply * filled(outputs, output_step) * outputs / (outputs + half_rate_channels) *
         filled(convolution.inputs / convolution.groups, bytes_a_step / element_bytes(metric).input) *
         (convolution.passes == 1 ? 1
          : slow_layouts          ? tf32_backward_share
                                  : gradients_share);
}

}  // namespace

double convolution_seconds(const Board& board, Metric metric, double clock_mhz, const Convolution& convolution,
                           double memory_seconds) {
  const double cycles = convolution.operations() / convolution_rate(board, metric, convolution);
  const double seconds = overlapped(cycles / (board.sms * clock_mhz * mega), memory_seconds);
  return convolution.is_depthwise() && convolution.passes > 1 ? depthwise_backward_cost * seconds : seconds;
}

}  // namespace truepeak::core
