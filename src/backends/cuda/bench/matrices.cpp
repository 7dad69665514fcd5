#include "backends/cuda/bench/matrices.hpp"

#include <algorithm>

#include "backends/cuda/bench/inputs.hpp"
#include "backends/cuda/bench/matrices_kernel.hpp"
#include "measure/verify.hpp"

extern "C" const char truepeak_matrices_fatbin[];

namespace truepeak::cuda {
namespace {

std::uint64_t bytes_of(std::uint64_t elements, Element element) {
  return elements * static_cast<std::uint64_t>(bits_of(element)) / 8;
}

std::uint64_t blocks_for(std::uint64_t threads) { return (threads + matrix_threads - 1) / matrix_threads; }

}  // namespace

Matrices::Matrices(Context& context, core::Shape shape, Element input, Element output, Fill fill)
    : context_(context),
      shape_(shape),
      input_(input),
      output_(output),
      fill_(fill),
      fill_operands_(context.kernel(truepeak_matrices_fatbin, "fill_operands")),
      by_rows_(context.kernel(truepeak_matrices_fatbin, "by_rows")),
      by_columns_(context.kernel(truepeak_matrices_fatbin, "by_columns")) {}

Address Matrices::stage(std::uint64_t scratch_bytes) {
  const auto [m, n, k] = shape_;
  const std::uint64_t a_bytes = bytes_of(m * k, input_);
  const std::uint64_t b_bytes = bytes_of(n * k, input_);
  const std::uint64_t c_bytes = bytes_of(m * n, output_);
  const auto regions = context_.carve({a_bytes, b_bytes, c_bytes, (n + k + 2 * m) * sizeof(double), scratch_bytes});
  a_ = regions[0];
  b_ = regions[1];
  c_ = regions[2];
  vectors_ = regions[3];
  for (const auto& [operand, words] : {std::pair{a_, a_bytes / 8}, std::pair{b_, b_bytes / 8}}) {
    context_.launch(fill_operands_, blocks_for(words), matrix_threads,
                    FillArgs{operand, words, fresh_seed(), input_, fill_});
  }
  context_.set_bytes(c_, 0xFF, c_bytes);  // NaN in every float format
  return regions[4];
}

double Matrices::check(double tolerance) const {
  const auto [m, n, k] = shape_;
  // Constant operands would cancel under mixed signs and leave nothing to compare.
  std::vector<double> signs(n, 1);
  if (fill_ == Fill::random) {
    std::ranges::generate(signs, [state = fresh_seed()]() mutable { return scramble(++state) % 2 == 0 ? 1 : -1; });
  }
  const Address x = vectors_;
  const Address bx = x + n * sizeof(double);
  const Address abx = bx + k * sizeof(double);
  const Address cx = abx + m * sizeof(double);
  context_.upload<double>(x, signs);
  context_.set_bytes(bx, 0xFF, (k + 2 * m) * sizeof(double));
  context_.launch(by_columns_, blocks_for(k), matrix_threads, ProjectArgs{b_, x, bx, n, k, input_});
  context_.launch(by_rows_, m, matrix_threads, ProjectArgs{a_, bx, abx, m, k, input_});
  context_.launch(by_rows_, m, matrix_threads, ProjectArgs{c_, x, cx, m, n, output_});
  return measure::require_close(context_.download<double>(cx, m), context_.download<double>(abx, m), tolerance,
                                "the checksum of row");
}

}  // namespace truepeak::cuda
