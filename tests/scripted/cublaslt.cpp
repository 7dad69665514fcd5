// cuBLASLt, with the rules on types and layouts that its manual states.

#include <cublasLt.h>

#include <cstring>

#include "scripted/machine.hpp"

namespace {

using truepeak::core::Metric;

struct Description {
  cublasComputeType_t compute;
  std::map<cublasLtMatmulDescAttributes_t, std::size_t> sizes_set;
  bool a_transposed = false;
  bool b_transposed = false;
};

struct Layout {
  cudaDataType type;
  std::uint64_t rows;
  std::uint64_t columns;
  std::int32_t batch = 1;
};

const Description& described(cublasLtMatmulDesc_t handle) { return *reinterpret_cast<Description*>(handle); }
const Layout& laid_out(cublasLtMatrixLayout_t handle) { return *reinterpret_cast<Layout*>(handle); }

std::optional<Metric> metric_of(const Description& description, cudaDataType type) {
  const bool short_sums = description.compute == CUBLAS_COMPUTE_16F;
  switch (type) {
    case CUDA_R_64F: return scripted::gpu().script.at("capability") == "9.0" ? Metric::tensor_fp64 : Metric::fp64;
    case CUDA_R_32F: return description.compute == CUBLAS_COMPUTE_32F ? Metric::fp32 : Metric::tensor_tf32;
    case CUDA_R_16BF: return Metric::tensor_bf16;
    case CUDA_R_16F: return short_sums ? Metric::tensor_fp16_acc16 : Metric::tensor_fp16;
    case CUDA_R_8F_E4M3: return short_sums ? std::nullopt : std::optional(Metric::tensor_fp8);
    case CUDA_R_8I: return Metric::tensor_int8;
    default: break;
  }
  const bool scaled = description.sizes_set.contains(CUBLASLT_MATMUL_DESC_A_SCALE_MODE) &&
                      description.sizes_set.contains(CUBLASLT_MATMUL_DESC_B_SCALE_POINTER);
  return scaled ? std::optional(Metric::tensor_fp4) : std::nullopt;
}

// The script may pair the tiles down the output.
std::uint64_t cluster_rows() { return scripted::gpu().script.value("paired_tiles", false) ? 2 : 1; }

// Whole waves of 128x256 tiles, and a quarter of the speed where rows are not 16-byte aligned.
double paid_operations(const Layout& a, const Layout& b, const Layout& d, std::uint64_t k, Metric metric) {
  const auto sms = scripted::gpu().script.at("sms").get<std::uint64_t>();
  const std::uint64_t down = (d.columns + 128 * cluster_rows() - 1) / (128 * cluster_rows()) * cluster_rows();
  const std::uint64_t tiles = (d.rows + 255) / 256 * down * static_cast<std::uint64_t>(d.batch);
  const auto width = static_cast<std::uint64_t>(16 / element_bytes(metric).input);
  const bool aligned = a.rows % width == 0 && b.rows % width == 0 && d.rows % 8 == 0;
  const double ragged = d.columns % 128 == 0 ? 1 : scripted::gpu().script.value("ragged_slowdown", 1.0);
  const std::uint64_t places = (tiles + sms - 1) / sms * sms;
  return static_cast<double>(places * 128 * 256 * 2 * k) * (aligned ? 1 : 4) * ragged;
}

// Whether more than an L2's worth of other operands was read since this one was.
bool was_evicted(const void* operand, double bytes) {
  thread_local double read = 0;  // each GPU has a thread
  thread_local std::map<const void*, double> read_at;
  const auto place = read_at.try_emplace(operand, read).first;
  const bool evicted = read - place->second > scripted::gpu().script.at("l2_mib").get<double>() * (1U << 20U);
  read += bytes;
  place->second = read;
  return evicted;
}

template <typename Handle, typename Object>
cublasStatus_t create(Handle* handle, Object object) {
  static std::deque<Object> objects;
  *handle = reinterpret_cast<Handle>(&objects.emplace_back(std::move(object)));
  return CUBLAS_STATUS_SUCCESS;
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name,readability-named-parameter)
std::size_t cublasLtGetVersion() { return 130100; }
cublasStatus_t cublasLtCreate(cublasLtHandle_t* handle) { return create(handle, 0); }
cublasStatus_t cublasLtMatmulPreferenceCreate(cublasLtMatmulPreference_t* handle) { return create(handle, 0); }
cublasStatus_t cublasLtMatmulDescCreate(cublasLtMatmulDesc_t* handle, cublasComputeType_t compute, cudaDataType_t) {
  return create(handle, Description{compute});
}
cublasStatus_t cublasLtMatrixLayoutCreate(cublasLtMatrixLayout_t* handle, cudaDataType type, std::uint64_t rows,
                                          std::uint64_t columns, std::int64_t leading) {
  return leading < static_cast<std::int64_t>(rows) ? CUBLAS_STATUS_INVALID_VALUE
                                                   : create(handle, Layout{type, rows, columns});
}
cublasStatus_t cublasLtMatmulDescSetAttribute(cublasLtMatmulDesc_t handle, cublasLtMatmulDescAttributes_t attribute,
                                              const void* value, std::size_t size) {
  auto& description = *reinterpret_cast<Description*>(handle);
  description.sizes_set[attribute] = size;
  const auto transposes = [&] { return *static_cast<const std::int32_t*>(value) == CUBLAS_OP_T; };
  if (attribute == CUBLASLT_MATMUL_DESC_TRANSA) description.a_transposed = transposes();
  if (attribute == CUBLASLT_MATMUL_DESC_TRANSB) description.b_transposed = transposes();
  return attribute == CUBLASLT_MATMUL_DESC_FAST_ACCUM && size != 1 ? CUBLAS_STATUS_INVALID_VALUE
                                                                   : CUBLAS_STATUS_SUCCESS;
}
cublasStatus_t cublasLtMatmulAlgoGetHeuristic(cublasLtHandle_t, cublasLtMatmulDesc_t description,
                                              cublasLtMatrixLayout_t a, cublasLtMatrixLayout_t b,
                                              cublasLtMatrixLayout_t c, cublasLtMatrixLayout_t,
                                              cublasLtMatmulPreference_t, int,
                                              cublasLtMatmulHeuristicResult_t results[], int* count) {
  const auto operated = [](const Layout& layout, bool transposed) {
    return transposed ? std::pair{layout.columns, layout.rows} : std::pair{layout.rows, layout.columns};
  };
  const auto [a_rows, a_columns] = operated(laid_out(a), described(description).a_transposed);
  const auto [b_rows, b_columns] = operated(laid_out(b), described(description).b_transposed);
  const bool fits = a_columns == b_rows && laid_out(c).rows == a_rows && laid_out(c).columns == b_columns;
  if (!fits) return CUBLAS_STATUS_INVALID_VALUE;
  const auto metric = metric_of(described(description), laid_out(a).type);
  const bool tn = described(description).a_transposed && !described(description).b_transposed;
  if (!metric || (metric == Metric::tensor_fp8 && !tn)) return CUBLAS_STATUS_NOT_SUPPORTED;
  *count = 3;
  for (int rank = 0; rank < *count; ++rank) {
    results[rank] = {.algo = {{static_cast<std::uint64_t>(rank), static_cast<std::uint64_t>(*metric)}}};
  }
  return CUBLAS_STATUS_SUCCESS;
}
cublasStatus_t cublasLtMatmulAlgoCapGetAttribute(const cublasLtMatmulAlgo_t* algorithm,
                                                 cublasLtMatmulAlgoCapAttributes_t, void* buffer, std::size_t size,
                                                 std::size_t*) {
  const std::uint64_t flags =
      static_cast<Metric>(algorithm->data[1]) == Metric::tensor_fp64 ? CUBLASLT_NUMERICAL_IMPL_FLAGS_DMMA : 0;
  std::memcpy(buffer, &flags, size);
  return CUBLAS_STATUS_SUCCESS;
}
cublasStatus_t cublasLtMatmulAlgoConfigGetAttribute(const cublasLtMatmulAlgo_t*,
                                                    cublasLtMatmulAlgoConfigAttributes_t attribute, void* buffer,
                                                    std::size_t size, std::size_t*) {
  std::uint32_t value = 1;
  if (attribute == CUBLASLT_ALGO_CONFIG_TILE_ID) value = CUBLASLT_MATMUL_TILE_256x128;
  if (attribute == CUBLASLT_ALGO_CONFIG_CLUSTER_SHAPE_ID) {
    if (size != sizeof(std::uint16_t)) return CUBLAS_STATUS_INVALID_VALUE;
    value = cluster_rows() == 2 ? CUBLASLT_CLUSTER_SHAPE_1x2x1 : CUBLASLT_CLUSTER_SHAPE_AUTO;
  }
  std::memcpy(buffer, &value, size);
  return CUBLAS_STATUS_SUCCESS;
}
cublasStatus_t cublasLtMatrixLayoutSetAttribute(cublasLtMatrixLayout_t handle,
                                                cublasLtMatrixLayoutAttribute_t attribute, const void* value,
                                                std::size_t size) {
  if (attribute == CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT)
    std::memcpy(&reinterpret_cast<Layout*>(handle)->batch, value, size);
  return CUBLAS_STATUS_SUCCESS;
}
cublasStatus_t cublasLtMatmul(cublasLtHandle_t, cublasLtMatmulDesc_t description, const void*, const void* a_data,
                              cublasLtMatrixLayout_t a, const void*, cublasLtMatrixLayout_t b, const void*, const void*,
                              cublasLtMatrixLayout_t, void* d, cublasLtMatrixLayout_t d_layout,
                              const cublasLtMatmulAlgo_t* algorithm, void*, std::size_t, cudaStream_t) {
  scripted::Gpu& device = scripted::gpu();
  if (device.error != CUDA_SUCCESS) return CUBLAS_STATUS_EXECUTION_FAILED;
  const auto metric = static_cast<Metric>(algorithm->data[1]);
  const std::uint64_t k = described(description).a_transposed ? laid_out(a).rows : laid_out(a).columns;
  // The library's first pick is not its best.
  const double operations = paid_operations(laid_out(a), laid_out(b), laid_out(d_layout), k, metric) *
                            std::array{1.1, 1.0, 1.3}.at(algorithm->data[0]);
  // The script may make the kernels of one output slow, and those whose operands come from memory.
  const double poor = device.script.value("poor_n", 0U) == laid_out(d_layout).rows ? 2 : 1;
  const double cold = device.script.value("cold_slowdown", 1.0);
  const double bytes =
      static_cast<double>((laid_out(d_layout).rows + laid_out(d_layout).columns) * k) * element_bytes(metric).input;
  const auto work = [=, &device] {
    if (device.begin("matmul") == scripted::Fault::none)
      device.contents[std::bit_cast<scripted::Address>(d)] = scripted::valid_matrix;
    device.compute("matmul", metric, operations * poor * (was_evicted(a_data, bytes) ? cold : 1));
  };
  device.run_or_record(work);
  return CUBLAS_STATUS_SUCCESS;
}
cublasStatus_t cublasLtMatmulPreferenceSetAttribute(cublasLtMatmulPreference_t, cublasLtMatmulPreferenceAttributes_t,
                                                    const void*, std::size_t) {
  return CUBLAS_STATUS_SUCCESS;
}
cublasStatus_t cublasLtDestroy(cublasLtHandle_t) { return CUBLAS_STATUS_SUCCESS; }
cublasStatus_t cublasLtMatmulDescDestroy(cublasLtMatmulDesc_t) { return CUBLAS_STATUS_SUCCESS; }
cublasStatus_t cublasLtMatrixLayoutDestroy(cublasLtMatrixLayout_t) { return CUBLAS_STATUS_SUCCESS; }
cublasStatus_t cublasLtMatmulPreferenceDestroy(cublasLtMatmulPreference_t) { return CUBLAS_STATUS_SUCCESS; }
// NOLINTEND(readability-inconsistent-declaration-parameter-name,readability-named-parameter)
