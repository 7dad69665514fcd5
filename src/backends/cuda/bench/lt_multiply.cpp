#include "backends/cuda/bench/lt_multiply.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace truepeak::cuda {
namespace {

constexpr std::uint64_t workspace_bytes = std::uint64_t{32} << 20U;
constexpr int most_proposals = 6;

// The tolerances are for a checksum over a row. They are set by the rounding of the output, or by a
// short accumulator.
constexpr GemmFormat gemm_formats[] = {
    {"fp64", Element::fp64, Element::fp64, Element::fp64, CUBLAS_COMPUTE_64F, 1e-11},
    {"fp32", Element::fp32, Element::fp32, Element::fp32, CUBLAS_COMPUTE_32F, 1e-4},
    {"tf32", Element::tf32, Element::fp32, Element::fp32, CUBLAS_COMPUTE_32F_FAST_TF32, 3e-3},
    {"bf16", Element::bf16, Element::bf16, Element::fp32, CUBLAS_COMPUTE_32F, 0.02},
    {"fp16", Element::fp16, Element::fp16, Element::fp32, CUBLAS_COMPUTE_32F, 5e-3},
    {"fp16.acc16", Element::fp16, Element::fp16, Element::fp16, CUBLAS_COMPUTE_16F, 0.1},
    {"fp8", Element::fp8, Element::bf16, Element::fp32, CUBLAS_COMPUTE_32F, 0.02},
    {"fp8.fast", Element::fp8, Element::bf16, Element::fp32, CUBLAS_COMPUTE_32F, 0.1, true},
    {"fp8.acc16", Element::fp8, Element::fp16, Element::fp16, CUBLAS_COMPUTE_16F, 0.2},
    {"int8", Element::int8, Element::int32, Element::int32, CUBLAS_COMPUTE_32I, 0},
    {"fp4", Element::fp4, Element::bf16, Element::fp32, CUBLAS_COMPUTE_32F, 0.02},
};

cudaDataType_t type_of(Element element) {
  switch (element) {
    case Element::fp64: return CUDA_R_64F;
    case Element::bf16: return CUDA_R_16BF;
    case Element::fp16: return CUDA_R_16F;
    case Element::fp8: return CUDA_R_8F_E4M3;
    case Element::fp4: return CUDA_R_4F_E2M1;
    case Element::int8: return CUDA_R_8I;
    case Element::int32: return CUDA_R_32I;
    default: return CUDA_R_32F;
  }
}

void* as_pointer(Address address) { return same_bits<void*>(address); }

// FP4 takes one scale for each 16 elements. All of ours are 1, so A and B share them, and their tiled
// layout does not matter.
std::uint64_t scale_bytes(const GemmFormat& format, core::Shape shape) {
  return format.input == Element::fp4 ? std::max(shape.m, shape.n) * shape.k / 16 : 0;
}

// What the library's manual asks of the formats of a byte or less, and this multiply lacks.
std::string way_forward(const GemmFormat& format, const Geometry& geometry) {
  if (bits_of(format.input) > 8) return {};
  const auto [m, n, k] = geometry.shape;
  const auto rounded = [](std::uint64_t side) { return (side + 15) / 16 * 16; };
  const core::Shape padded{rounded(m), rounded(n), rounded(k)};
  std::string way;
  if (geometry.layout != core::Layout::nt) way += "; in this format use `--layout nt`, which is cuBLAS's TN";
  if (padded != geometry.shape) way += fmt::format("; pad the sides to multiples of 16, as in {}", to_string(padded));
  return way;
}

LtLayout matrix_layout(Element element, std::uint64_t rows, std::uint64_t row_length, std::uint64_t batch) {
  LtLayout owned;
  create(owned, cublaslt().cublasLtMatrixLayoutCreate, type_of(element), row_length, rows,
         static_cast<std::int64_t>(row_length));
  if (batch == 1) return owned;
  const auto count = static_cast<std::int32_t>(batch);
  const auto stride = static_cast<std::int64_t>(rows * row_length);
  cublaslt().cublasLtMatrixLayoutSetAttribute(owned.get(), CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, &count, sizeof count);
  cublaslt().cublasLtMatrixLayoutSetAttribute(owned.get(), CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, &stride,
                                              sizeof stride);
  return owned;
}

// Of an operand that has `side` values for each k.
LtLayout operand_layout(Element element, std::uint64_t side, bool rows_along_k, const Geometry& geometry) {
  const std::uint64_t k = geometry.shape.k;
  return matrix_layout(element, rows_along_k ? side : k, rows_along_k ? k : side, geometry.batch);
}

}  // namespace

const GemmFormat& gemm_format(std::string_view name) {
  const auto* found = std::ranges::find(gemm_formats, name, &GemmFormat::name);
  if (found == std::end(gemm_formats)) throw std::logic_error(fmt::format("no multiply in {}", name));
  return *found;
}

// cuBLASLt is column-major, so it computes Cᵀ = B Aᵀ: its first operand is our B. Our `nt` is
// its "TN" form, the only one that FP8 and INT8 have on tensor cores.
LtMultiply::LtMultiply(Context& context, cublasLtHandle_t handle, const GemmFormat& format, Geometry geometry,
                       std::optional<cublasLtMatmulAlgo_t> kernel)
    : context_(context),
      handle_(handle),
      format_(format),
      shape_(geometry.shape),
      a_(operand_layout(format.input, shape_.m, a_rows_along_k(geometry.layout), geometry)),
      b_(operand_layout(format.input, shape_.n, b_rows_along_k(geometry.layout), geometry)),
      c_(matrix_layout(format.output, shape_.m, shape_.n, geometry.batch)) {
  create(description_, cublaslt().cublasLtMatmulDescCreate, format.compute, type_of(format.scalar));
  set<std::int32_t>(CUBLASLT_MATMUL_DESC_TRANSA, b_rows_along_k(geometry.layout) ? CUBLAS_OP_T : CUBLAS_OP_N);
  set<std::int32_t>(CUBLASLT_MATMUL_DESC_TRANSB, a_rows_along_k(geometry.layout) ? CUBLAS_OP_N : CUBLAS_OP_T);
  if (format.fast_accumulation) set<std::int8_t>(CUBLASLT_MATMUL_DESC_FAST_ACCUM, 1);
  if (format.input == Element::fp4) {
    set<std::int32_t>(CUBLASLT_MATMUL_DESC_A_SCALE_MODE, CUBLASLT_MATMUL_MATRIX_SCALE_VEC16_UE4M3);
    set<std::int32_t>(CUBLASLT_MATMUL_DESC_B_SCALE_MODE, CUBLASLT_MATMUL_MATRIX_SCALE_VEC16_UE4M3);
    if (geometry.batch > 1 || shape_.m % 128 != 0 || shape_.n % 128 != 0 || shape_.k % 64 != 0) {
      throw measure::CannotRun("FP4 needs a batch of 1, with m and n multiples of 128 and k a multiple of 64");
    }
    set_scales(context.buffer(scale_bytes(format, shape_)));
  }
  if (kernel) {
    proposals_.push_back({.algo = *kernel});
  } else {
    ask_for_proposals();
  }
  if (proposals_.empty()) throw measure::CannotRun("cuBLASLt offers no such multiply" + way_forward(format, geometry));
}

void LtMultiply::set(cublasLtMatmulDescAttributes_t attribute, auto value) const {
  cublaslt().cublasLtMatmulDescSetAttribute(description_.get(), attribute, &value, sizeof value);
}

void LtMultiply::set_scales(Address scales) const {
  set(CUBLASLT_MATMUL_DESC_A_SCALE_POINTER, scales);
  set(CUBLASLT_MATMUL_DESC_B_SCALE_POINTER, scales);
}

void LtMultiply::ask_for_proposals() {
  LtOwned<cublasLtMatmulPreference_t, &CublasLt::cublasLtMatmulPreferenceDestroy> wishes;
  create(wishes, cublaslt().cublasLtMatmulPreferenceCreate);
  cublaslt().cublasLtMatmulPreferenceSetAttribute(wishes.get(), CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES,
                                                  &workspace_bytes, sizeof workspace_bytes);
  proposals_.resize(most_proposals);
  int count = 0;
  const cublasStatus_t status = cublaslt().cublasLtMatmulAlgoGetHeuristic.status(
      handle_, description_.get(), b_.get(), a_.get(), c_.get(), c_.get(), wishes.get(), most_proposals,
      proposals_.data(), &count);
  const bool unsupported = status == CUBLAS_STATUS_NOT_SUPPORTED || status == CUBLAS_STATUS_ARCH_MISMATCH ||
                           status == CUBLAS_STATUS_INVALID_VALUE;
  if (status != CUBLAS_STATUS_SUCCESS && !unsupported)
    raise(Failure<cublasStatus_t>{"cublasLtMatmulAlgoGetHeuristic", status});
  proposals_.resize(unsupported ? 0 : static_cast<std::size_t>(count));
  std::erase_if(proposals_, [](const auto& proposal) { return proposal.state != CUBLAS_STATUS_SUCCESS; });
}

std::uint64_t LtMultiply::scratch_bytes(const GemmFormat& format, core::Shape shape) {
  return workspace_bytes + scale_bytes(format, shape);
}

void LtMultiply::use_scratch(Address scratch) {
  workspace_ = scratch;
  if (format_.input != Element::fp4) return;
  context_.set_bytes(scratch + workspace_bytes, static_cast<std::uint8_t>(encode(Element::fp8, 1)),
                     scale_bytes(format_, shape_));
  set_scales(scratch + workspace_bytes);
}

template <typename Value>
Value LtMultiply::setting(std::size_t algorithm, cublasLtMatmulAlgoConfigAttributes_t attribute) const {
  Value value = 0;
  std::size_t written = 0;
  cublaslt().cublasLtMatmulAlgoConfigGetAttribute(&proposals_.at(algorithm).algo, attribute, &value, sizeof value,
                                                  &written);
  return value;
}

int LtMultiply::splits(std::size_t algorithm) const {
  return std::max(1, static_cast<int>(setting(algorithm, CUBLASLT_ALGO_CONFIG_SPLITK_NUM)));
}

// A kernel that splits k may add its parts up in the output, which rounds every partial sum.
double LtMultiply::tolerance(std::size_t algorithm) const {
  const bool adds_exactly =
      setting(algorithm, CUBLASLT_ALGO_CONFIG_REDUCTION_SCHEME) == CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE;
  return format_.tolerance * (adds_exactly ? 1 : std::sqrt((splits(algorithm) + 1) / 2.0));
}

std::optional<core::KernelTile> LtMultiply::tile(std::size_t algorithm) const {
  struct Named {
    std::uint32_t id;
    int rows;
    int columns;
  };
  static constexpr Named tiles[] = {
#include <lt_tiles.inc>
  };
  static constexpr Named clusters[] = {
#include <lt_clusters.inc>
  };
  const Named* named = std::ranges::find(tiles, setting(algorithm, CUBLASLT_ALGO_CONFIG_TILE_ID), &Named::id);
  if (named == std::end(tiles)) return std::nullopt;
  // The library's rows are our columns.
  core::KernelTile tile{named->columns, named->rows, splits(algorithm)};
  const auto cluster_id = setting<std::uint16_t>(algorithm, CUBLASLT_ALGO_CONFIG_CLUSTER_SHAPE_ID);
  if (const Named* cluster = std::ranges::find(clusters, cluster_id, &Named::id); cluster != std::end(clusters)) {
    tile.cluster_rows = cluster->columns;
    tile.cluster_columns = cluster->rows;
  }
  return tile;
}

bool LtMultiply::uses_fp64_tensor_cores(std::size_t algorithm) const {
  std::uint64_t flags = 0;
  std::size_t written = 0;
  cublaslt().cublasLtMatmulAlgoCapGetAttribute(&proposals_.at(algorithm).algo, CUBLASLT_ALGO_CAP_NUMERICAL_IMPL_FLAGS,
                                               &flags, sizeof flags, &written);
  return (flags & CUBLASLT_NUMERICAL_IMPL_FLAGS_DMMA) != 0;
}

void LtMultiply::run(std::size_t algorithm, const Matrices& matrices, std::uint64_t copy) const {
  const std::uint64_t one = encode(format_.scalar, 1);
  const std::uint64_t zero = 0;
  void* c = as_pointer(matrices.c());
  cublaslt().cublasLtMatmul(handle_, description_.get(), &one, as_pointer(matrices.b(copy)), b_.get(),
                            as_pointer(matrices.a(copy)), a_.get(), &zero, c, c_.get(), c, c_.get(),
                            &proposals_.at(algorithm).algo, as_pointer(workspace_), workspace_bytes, context_.stream());
}

}  // namespace truepeak::cuda
