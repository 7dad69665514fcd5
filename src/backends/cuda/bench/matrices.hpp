#pragma once

#include "backends/cuda/context.hpp"
#include "backends/cuda/device/numbers.hpp"
#include "core/evidence/work.hpp"

namespace truepeak::cuda {

struct Geometry {
  core::Shape shape;
  std::uint64_t batch = 1;  // of matrices that follow one another without a gap
  core::Layout layout = core::Layout::nt;
};

// The operands and the output of C = A Bᵀ on the device, and the check of that product.
class Matrices {
 public:
  Matrices(Context& context, Geometry geometry, Element input, Element output, Fill fill, std::uint64_t copies = 1);

  // Fills every copy of A and B, poisons C, and returns `scratch_bytes` more of device memory.
  Address stage(std::uint64_t scratch_bytes);

  // The memory that evict() needs, which the caller takes from the scratch.
  static std::uint64_t eviction_bytes(const Context& context, Geometry geometry, Element output);
  void stage_eviction(Address room);
  // Empties L2 by writing zeros elsewhere, and then overwrites C with random values. A multiply that wrote the values
  // that C already holds would draw less power.
  void evict() const;

  // Freivalds' test: for a vector x of random signs, C x must equal A (Bᵀ x). It reads every element of
  // C at a sliver of the multiply's cost, and the first copy of A and B. Throws WrongResult; returns the largest
  // relative error.
  [[nodiscard]] double check(double tolerance) const;

  [[nodiscard]] std::uint64_t copies() const { return copies_; }
  [[nodiscard]] Address a(std::uint64_t copy) const { return a_ + copy * a_stride_; }
  [[nodiscard]] Address b(std::uint64_t copy) const { return b_ + copy * b_stride_; }
  [[nodiscard]] Address c() const { return c_; }

 private:
  void fill(Address to, std::uint64_t bytes, Element element, Fill values) const;

  Context& context_;
  Geometry geometry_;
  Element input_;
  Element output_;
  Fill fill_;
  std::uint64_t copies_;
  std::uint64_t a_stride_;
  std::uint64_t b_stride_;
  CUfunction fill_operands_;
  CUfunction by_rows_;
  CUfunction by_columns_;
  Address a_ = 0;
  Address b_ = 0;
  Address c_ = 0;
  Address zeros_ = 0;
  Address noise_ = 0;    // as large as C
  Address vectors_ = 0;  // double[n + batch (k + 2m)]
};

}  // namespace truepeak::cuda
