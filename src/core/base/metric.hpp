#pragma once

#include <algorithm>
#include <array>
#include <optional>

#include "core/base/ids.hpp"

namespace truepeak::core {

// A limit of the hardware. The arithmetic ones come first.
enum class Metric {
  fp64,
  fp32,
  fp16,
  tensor_fp64,
  tensor_tf32,
  tensor_bf16,
  tensor_fp16,
  tensor_fp16_acc16,
  tensor_fp8,
  tensor_fp8_acc16,
  tensor_int8,
  tensor_fp4,
  sparse_tf32,
  sparse_bf16,
  sparse_fp16,
  sparse_fp16_acc16,
  sparse_fp8,
  sparse_fp8_acc16,
  sparse_int8,
  sparse_fp4,
  memory_read,
  memory_write,
  memory_copy,
  pcie_h2d,
  pcie_d2h,
};

constexpr auto ids_of(Metric /*tag*/) {
  using enum Metric;
  return ids_by_value<Metric>({{fp64, "fp64"},
                               {fp32, "fp32"},
                               {fp16, "fp16"},
                               {tensor_fp64, "tensor.fp64"},
                               {tensor_tf32, "tensor.tf32"},
                               {tensor_bf16, "tensor.bf16"},
                               {tensor_fp16, "tensor.fp16"},
                               {tensor_fp16_acc16, "tensor.fp16.acc16"},
                               {tensor_fp8, "tensor.fp8"},
                               {tensor_fp8_acc16, "tensor.fp8.acc16"},
                               {tensor_int8, "tensor.int8"},
                               {tensor_fp4, "tensor.fp4"},
                               {sparse_tf32, "sparse.tf32"},
                               {sparse_bf16, "sparse.bf16"},
                               {sparse_fp16, "sparse.fp16"},
                               {sparse_fp16_acc16, "sparse.fp16.acc16"},
                               {sparse_fp8, "sparse.fp8"},
                               {sparse_fp8_acc16, "sparse.fp8.acc16"},
                               {sparse_int8, "sparse.int8"},
                               {sparse_fp4, "sparse.fp4"},
                               {memory_read, "memory.read"},
                               {memory_write, "memory.write"},
                               {memory_copy, "memory.copy"},
                               {pcie_h2d, "pcie.h2d"},
                               {pcie_d2h, "pcie.d2h"}});
}

// The arithmetic on dense matrices, which is what programs and libraries use.
inline constexpr std::array compute_metrics{Metric::fp64,        Metric::fp32,
                                            Metric::fp16,        Metric::tensor_fp64,
                                            Metric::tensor_tf32, Metric::tensor_bf16,
                                            Metric::tensor_fp16, Metric::tensor_fp16_acc16,
                                            Metric::tensor_fp8,  Metric::tensor_fp8_acc16,
                                            Metric::tensor_int8, Metric::tensor_fp4};

// The work on 2:4 sparse matrices that has a benchmark. Its zeros count as work, as they do on a data sheet.
inline constexpr std::array sparse_metrics{Metric::sparse_tf32, Metric::sparse_bf16, Metric::sparse_fp16,
                                           Metric::sparse_fp8, Metric::sparse_int8};

constexpr bool is_compute(Metric metric) { return metric <= Metric::sparse_fp4; }
constexpr bool is_sparse(Metric metric) { return in_group(id_of(metric), "sparse"); }
constexpr bool is_dense_arithmetic(Metric metric) { return is_compute(metric) && !is_sparse(metric); }
constexpr bool is_memory(Metric metric) { return in_group(id_of(metric), "memory"); }
constexpr bool is_pcie(Metric metric) { return in_group(id_of(metric), "pcie"); }

// FP64 on tensor cores is rated like plain arithmetic: at the boost clock, and never sparse.
constexpr bool has_tensor_rating(Metric metric) {
  return is_sparse(metric) || (in_group(id_of(metric), "tensor") && metric != Metric::tensor_fp64);
}

struct Twins {
  Metric dense;
  Metric sparse;
};

inline constexpr Twins twin_metrics[] = {
    {Metric::tensor_tf32, Metric::sparse_tf32}, {Metric::tensor_bf16, Metric::sparse_bf16},
    {Metric::tensor_fp16, Metric::sparse_fp16}, {Metric::tensor_fp16_acc16, Metric::sparse_fp16_acc16},
    {Metric::tensor_fp8, Metric::sparse_fp8},   {Metric::tensor_fp8_acc16, Metric::sparse_fp8_acc16},
    {Metric::tensor_int8, Metric::sparse_int8}, {Metric::tensor_fp4, Metric::sparse_fp4}};

// The same format on dense matrices.
constexpr Metric dense_twin(Metric metric) {
  const auto* twins = std::ranges::find(twin_metrics, metric, &Twins::sparse);
  return twins == std::end(twin_metrics) ? metric : twins->dense;
}

constexpr std::optional<Metric> sparse_twin(Metric dense) {
  const auto* twins = std::ranges::find(twin_metrics, dense, &Twins::dense);
  return twins == std::end(twin_metrics) ? std::nullopt : std::optional(twins->sparse);
}

// The same format with FP32 accumulation.
constexpr Metric with_fp32_accumulation(Metric metric) {
  if (metric == Metric::tensor_fp16_acc16) return Metric::tensor_fp16;
  return metric == Metric::tensor_fp8_acc16 ? Metric::tensor_fp8 : metric;
}

// "bf16" for "tensor.bf16" and "sparse.bf16".
constexpr std::string_view format_of(Metric metric) {
  metric = dense_twin(metric);
  return id_of(metric).substr(in_group(id_of(metric), "tensor") ? std::string_view("tensor.").size() : 0);
}

struct ElementBytes {
  double input;
  double output;
};

// Of a library's multiply in this arithmetic.
constexpr ElementBytes element_bytes(Metric metric) {
  using enum Metric;
  constexpr double half_a_byte = 0.5;
  metric = dense_twin(metric);
  if (metric == fp64 || metric == tensor_fp64) return {sizeof(double), sizeof(double)};
  if (metric == fp32 || metric == tensor_tf32) return {sizeof(float), sizeof(float)};
  if (metric == tensor_int8) return {1, 4};
  if (metric == tensor_fp4) return {half_a_byte, 2};
  return {with_fp32_accumulation(metric) == tensor_fp8 ? 1.0 : 2.0, 2};
}

}  // namespace truepeak::core
