#include "core/models/kernels.hpp"

#include <algorithm>
#include <cmath>

#include "core/base/text.hpp"

namespace truepeak::core {
namespace {

// From each compute capability on.
constexpr std::pair<double, double> shared_kib_from[] = {{0, 16},   {2, 48},    {7, 96},   {7.5, 64}, {8, 163},
                                                         {8.6, 99}, {8.7, 163}, {8.8, 99}, {9, 227},  {12, 99}};
constexpr double fft_operations_a_point_and_stage = 5;

}  // namespace

double shared_memory_kib(const Board& board) {
  const double capability = parse_number<double>(board.rates.capability).value_or(0);
  double kib = shared_kib_from[0].second;
  for (const auto& [first_capability, size] : shared_kib_from) {
    if (capability >= first_capability) kib = size;
  }
  return kib;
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
  return {.flops = fft_operations_a_point_and_stage * length * std::log2(length) * batch,
          .bytes = passes * 2 * length * 2 * value * batch};
}

}  // namespace truepeak::core
