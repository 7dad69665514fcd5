#pragma once

#include <string>

#include "backends/cpu/bench.hpp"
#include "platform/shared_library.hpp"

namespace truepeak::cpu {

struct OpenBlas {
  // cblas_?gemm: layout, two transpositions, m, n, k, alpha, A, lda, B, ldb, beta, C, ldc.
  template <typename Real>
  using Gemm = void(int, int, int, int, int, int, Real, const Real*, int, const Real*, int, Real, Real*, int);
  static constexpr int row_major = 101;
  static constexpr int as_stored = 111;
  static constexpr int transposed = 112;

  platform::SharedLibrary library;
  Gemm<double>* dgemm;
  Gemm<float>* sgemm;
  std::string version;  // with the kernels that it chose
  int threads;
};

// Loads the library on first use. Throws CannotRun, with the command that installs it.
const OpenBlas& openblas(const Machine& machine);

}  // namespace truepeak::cpu
