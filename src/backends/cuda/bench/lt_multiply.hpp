#pragma once

#include <string_view>
#include <vector>

#include "backends/cuda/bench/matrices.hpp"
#include "backends/cuda/cublaslt.hpp"
#include "core/evidence/experiments.hpp"

namespace truepeak::cuda {

// The types of one kind of multiply.
struct GemmFormat {
  std::string_view name;  // the benchmark's id without "gemm."
  Element input;
  Element output;
  Element scalar;  // of alpha and beta
  cublasComputeType_t compute;
  double tolerance;
  bool fast_accumulation = false;
};

const GemmFormat& gemm_format(std::string_view name);

// One multiply as cuBLASLt wants it described, with the algorithms that the library proposes.
class LtMultiply {
 public:
  // Throws CannotRun if it proposes none. With a `kernel`, the library is not asked.
  LtMultiply(Context& context, cublasLtHandle_t handle, const GemmFormat& format, Geometry geometry,
             std::optional<cublasLtMatmulAlgo_t> kernel = {});

  // The most device memory that a multiply needs beside its matrices.
  static std::uint64_t scratch_bytes(const GemmFormat& format, core::Shape shape);
  void use_scratch(Address scratch);

  // In the library's order of preference.
  [[nodiscard]] std::size_t algorithms() const { return proposals_.size(); }
  [[nodiscard]] cublasLtMatmulAlgo_t kernel(std::size_t algorithm) const { return proposals_.at(algorithm).algo; }
  [[nodiscard]] std::optional<core::KernelTile> tile(std::size_t algorithm) const;
  // For the check of this algorithm's output.
  [[nodiscard]] double tolerance(std::size_t algorithm) const;
  [[nodiscard]] bool uses_fp64_tensor_cores(std::size_t algorithm) const;
  void run(std::size_t algorithm, const Matrices& matrices, std::uint64_t copy = 0) const;

 private:
  template <typename Value = std::uint32_t>
  [[nodiscard]] Value setting(std::size_t algorithm, cublasLtMatmulAlgoConfigAttributes_t attribute) const;
  [[nodiscard]] int splits(std::size_t algorithm) const;
  void set(cublasLtMatmulDescAttributes_t attribute, auto value) const;
  void set_scales(Address scales) const;
  void ask_for_proposals();

  Context& context_;
  cublasLtHandle_t handle_;
  GemmFormat format_;
  core::Shape shape_;
  LtOwned<cublasLtMatmulDesc_t, &CublasLt::cublasLtMatmulDescDestroy> description_;
  LtLayout a_;
  LtLayout b_;
  LtLayout c_;
  std::vector<cublasLtMatmulHeuristicResult_t> proposals_;
  Address workspace_ = 0;
};

}  // namespace truepeak::cuda
