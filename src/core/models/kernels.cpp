#include "core/models/kernels.hpp"

#include <algorithm>
#include <cmath>

#include "core/base/text.hpp"

namespace truepeak::core {

double shared_memory_kib(const Board& board) {
  const double capability = parse_number<double>(board.rates.capability).value_or(0);
  if (capability < 2) return 16;
  if (capability < 7) return 48;
  if (capability < 8) return board.rates.capability == "7.5" ? 64 : 96;
  if (board.rates.capability == "8.0" || board.rates.capability == "8.7") return 163;
  return capability >= 9 && capability < 12 ? 227 : 99;
}

Work spmv_work(double rows, double nonzeros, Metric metric) {
  const double value = element_bytes(metric).input;
  const double index = nonzeros < std::exp2(31) ? 4 : 8;
  return {.flops = 2 * nonzeros, .bytes = nonzeros * (value + index) + (rows + 1) * index + 2 * rows * value};
}

Work fft_work(double length, double batch, Metric metric, const Board& board) {
  const double value = element_bytes(metric).input;
  // cuFFT works on three values a point.
  const double stages_a_pass = std::floor(std::log2(shared_memory_kib(board) * 1024 / (3 * value)));
  const double passes = std::max(1.0, std::ceil(std::log2(length) / stages_a_pass));
  return {.flops = 5 * length * std::log2(length) * batch, .bytes = passes * 2 * length * 2 * value * batch};
}

}  // namespace truepeak::core
