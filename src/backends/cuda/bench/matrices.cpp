#include "backends/cuda/bench/matrices.hpp"

#include <algorithm>
#include <cmath>

#include "backends/cuda/bench/matrices_kernel.hpp"
#include "backends/cuda/workloads.hpp"
#include "core/models/multiply.hpp"
#include "measure/workload.hpp"

extern "C" const char truepeak_matrices_fatbin[];

namespace truepeak::cuda {
namespace {

// In whole words.
std::uint64_t bytes_of(std::uint64_t elements, Element element) {
  return (elements * static_cast<std::uint64_t>(bits_of(element)) + 63) / 64 * 8;
}

// From one copy to the next. The library picks its kernel for addresses that are multiples of 256.
std::uint64_t stride_of(std::uint64_t elements, Element element) {
  return (bytes_of(elements, element) + 255) / 256 * 256;
}

std::uint64_t output_bytes(const Geometry& geometry, Element output) {
  return bytes_of(geometry.batch * geometry.shape.m * geometry.shape.n, output);
}

std::uint64_t zero_bytes(const Context& context) {
  return std::max(core::cache_emptying_bytes, 2 * context.gpu().l2_bytes);
}

std::uint64_t blocks_for(std::uint64_t threads) { return (threads + matrix_threads - 1) / matrix_threads; }

}  // namespace

Matrices::Matrices(Context& context, Geometry geometry, Element input, Element output, Fill fill, std::uint64_t copies)
    : context_(context),
      geometry_(geometry),
      input_(input),
      output_(output),
      fill_(fill),
      copies_(copies),
      a_stride_(stride_of(geometry.batch * geometry.shape.m * geometry.shape.k, input)),
      b_stride_(stride_of(geometry.batch * geometry.shape.n * geometry.shape.k, input)),
      fill_operands_(context.kernel(truepeak_matrices_fatbin, "fill_operands")),
      by_rows_(context.kernel(truepeak_matrices_fatbin, "by_rows")),
      by_columns_(context.kernel(truepeak_matrices_fatbin, "by_columns")) {}

Address Matrices::stage(std::uint64_t scratch_bytes) {
  const auto [m, n, k] = geometry_.shape;
  const std::uint64_t batch = geometry_.batch;
  const std::uint64_t a_bytes = copies_ * a_stride_;
  const std::uint64_t b_bytes = copies_ * b_stride_;
  const std::uint64_t c_bytes = output_bytes(geometry_, output_);
  const std::uint64_t vector_bytes = (n + batch * (k + 2 * m)) * sizeof(double);
  Address scratch = 0;
  context_.carve({{a_, a_bytes}, {b_, b_bytes}, {c_, c_bytes}, {vectors_, vector_bytes}, {scratch, scratch_bytes}});
  fill(a_, a_bytes, input_, fill_);
  fill(b_, b_bytes, input_, fill_);
  context_.set_bytes(c_, 0xFF, c_bytes);  // NaN in every float format
  return scratch;
}

void Matrices::fill(Address to, std::uint64_t bytes, Element element, Fill values) const {
  context_.launch(fill_operands_, blocks_for(bytes / 8), matrix_threads,
                  FillArgs{to, bytes / 8, fresh_seed(), element, values});
}

std::uint64_t Matrices::eviction_bytes(const Context& context, Geometry geometry, Element output) {
  return zero_bytes(context) + output_bytes(geometry, output);
}

void Matrices::stage_eviction(Address room) {
  zeros_ = room;
  noise_ = room + zero_bytes(context_);
  fill(noise_, output_bytes(geometry_, output_), output_, Fill::random);
}

void Matrices::evict() const {
  context_.set_bytes(zeros_, 0, zero_bytes(context_));
  driver().cuMemcpyDtoDAsync(c_, noise_, output_bytes(geometry_, output_), context_.stream());
}

double Matrices::check(double tolerance) const {
  const auto [m, n, k] = geometry_.shape;
  const std::uint64_t batch = geometry_.batch;
  // Constant operands would cancel under mixed signs and leave nothing to compare.
  std::vector<double> signs(n, 1);
  if (fill_ == Fill::random) {
    std::ranges::generate(signs, [state = fresh_seed()]() mutable { return scramble(++state) % 2 == 0 ? 1 : -1; });
  }
  const Address x = vectors_;
  const Address bx = x + n * sizeof(double);
  const Address abx = bx + batch * k * sizeof(double);
  const Address cx = abx + batch * m * sizeof(double);
  context_.upload<double>(x, signs);
  context_.set_bytes(bx, 0xFF, batch * (k + 2 * m) * sizeof(double));
  // Sums each matrix over `length`, whether that runs along its rows or down its columns.
  const auto project = [&](Address matrix, Element element, bool along_rows, std::uint64_t length, std::uint64_t sums,
                           Address vector, Address product) {
    const ProjectArgs args{matrix,
                           vector,
                           product,
                           along_rows ? sums : length,
                           along_rows ? length : sums,
                           batch,
                           vector == x ? 0 : length,
                           element};
    context_.launch(along_rows ? by_rows_ : by_columns_, along_rows ? batch * sums : blocks_for(batch * sums),
                    matrix_threads, args);
  };
  project(b_, input_, !b_rows_along_k(geometry_.layout), n, k, x, bx);
  project(a_, input_, a_rows_along_k(geometry_.layout), k, m, bx, abx);
  project(c_, output_, true, n, m, x, cx);
  // A few sums can all be near 0 by chance, and their errors are not.
  const double usual_sum =
      fill_ == Fill::random ? std::pow(usual_deviation(input_), 2) * std::sqrt(static_cast<double>(n * k)) : 0;
  return measure::require_close(context_.download<double>(cx, batch * m), context_.download<double>(abx, batch * m),
                                tolerance, "the checksum of row", batch * m < 64 ? usual_sum : 0);
}

}  // namespace truepeak::cuda
