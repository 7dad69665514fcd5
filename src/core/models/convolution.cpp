#include "core/models/convolution.hpp"

#include <algorithm>
#include <cmath>

#include "core/base/quantity.hpp"
#include "core/catalog/typical.hpp"
#include "core/models/multiply.hpp"

namespace truepeak::core {
namespace {

// Fitted to cuDNN's kernels in the programs of bench/profile/fitting.py.
constexpr double share_of_a_multiply = 0.85;
constexpr double depthwise_share = 0.2;  // of the FP32 rate; tensor cores have nothing to sum over
// A tile of few channels cannot be fed at the full rate.
constexpr double half_rate_channels = 30;
constexpr double output_step = 32;
constexpr double bytes_a_step = 32;  // of the input channels, which a tensor kernel takes at a time

}  // namespace

double convolution_seconds(const Board& board, Metric metric, double clock_mhz, const Convolution& convolution, double memory_seconds) {
  const double cycles_a_second = board.sms * clock_mhz * mega;
  if (convolution.is_depthwise())
    return overlapped(convolution.operations() / (board.rates.dense.at(Metric::fp32) * depthwise_share) / cycles_a_second, memory_seconds);
  double rate = board.rates.dense.at(metric) * typical(board, multiply_id(metric)).value().usual;
  if (has_tensor_rating(metric)) {
    const auto filled = [](double size, double step) { return size / (std::ceil(size / step) * step); };
    const double outputs = convolution.outputs / convolution.groups;
    rate *= share_of_a_multiply * filled(outputs, output_step) * outputs / (outputs + half_rate_channels) *
            filled(convolution.inputs / convolution.groups, bytes_a_step / element_bytes(metric).input);
  }
  return overlapped(convolution.operations() / rate / cycles_a_second, memory_seconds);
}

}  // namespace truepeak::core
