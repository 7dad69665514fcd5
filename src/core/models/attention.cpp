#include "core/models/attention.hpp"

#include <algorithm>
#include <cmath>

#include "core/base/quantity.hpp"
#include "core/models/multiply.hpp"

namespace truepeak::core {
namespace {

constexpr double scores_tile = 128;
// Fitted to cuDNN's and PyTorch's own kernels in the programs of bench/profile/fitting.py.
constexpr double forward_share = 0.85;  // of the tensor rate, in the products
constexpr double backward_share = 0.45;
constexpr double cycles_a_score = 0.035;  // for the exponential, which no tensor core does
constexpr double dropout_cycles = 0.13;   // for each score's random number
constexpr double tiles_to_start = 1.5;    // loading the queries and storing the result take as long as these
// Without 16-bit inputs, PyTorch's kernel splits each number in two and makes three TF32 products of one.
constexpr double fp32_share_of_tf32 = 0.10;
constexpr double fp32_share = 0.55;
constexpr double width_step = 32;

double rounded_up(double size, double step) { return std::ceil(size / step) * step; }

double operations_a_cycle(const Board& board, Metric metric, bool backward) {
  const auto& rates = board.rates.dense;
  if (element_bytes(metric).input <= 2) return rates.at(metric) * (backward ? backward_share : forward_share);
  const auto tf32 = rates.find(Metric::tensor_tf32);
  return std::max(rates.at(Metric::fp32) * fp32_share, tf32 == rates.end() ? 0 : tf32->second * fp32_share_of_tf32);
}

}  // namespace

double Attention::operations() const {
  return 2 * heads * queries * keys * (backward ? 3 * width + 2 * value_width : width + value_width);
}

double Attention::elements_moved() const {
  return (heads * queries + key_heads * keys) * (width + value_width) * (backward ? 2 : 1);
}

double attention_seconds(const Board& board, Metric metric, double clock_mhz, const Attention& attention,
                         double memory_seconds) {
  constexpr double fewest_rows = 16;
  const double rows = attention.queries < scores_tile / 2 ? rounded_up(attention.queries, fewest_rows)
                                                          : rounded_up(attention.queries, scores_tile / 2);
  double columns = rounded_up(attention.keys, scores_tile / 2);
  if (attention.causal) columns = std::min(columns, (std::min(rows, columns) + scores_tile) / 2);
  const Attention one_score{1,
                            1,
                            1,
                            1,
                            rounded_up(attention.width, width_step),
                            rounded_up(attention.value_width, width_step),
                            false,
                            attention.backward};
  const double cycles_each = one_score.operations() / operations_a_cycle(board, metric, attention.backward) +
                             cycles_a_score + (attention.dropout ? dropout_cycles : 0);
  const double cycles = attention.heads * rows * (columns + tiles_to_start * scores_tile) * cycles_each;
  return overlapped(cycles / board.sms / (clock_mhz * mega), memory_seconds);
}

}  // namespace truepeak::core
