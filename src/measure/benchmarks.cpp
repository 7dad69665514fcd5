#include "measure/benchmarks.hpp"

#include <stdexcept>
#include <string>

#include "core/records/result.hpp"

namespace truepeak::measure {

std::span<const Benchmark> all_benchmarks() {
  using enum core::Metric;
  constexpr bool cpu_too = true;
  constexpr bool gpu_only = false;
  using Unit = core::Unit;
  static const Benchmark list[] = {
      {"fp64", fp64, "FP64 multiply-add", cpu_too},
      {"fp32", fp32, "FP32 multiply-add", cpu_too},
      {"fp16", fp16, "FP16 multiply-add, without tensor instructions"},
      {"tensor.fp64", tensor_fp64, "tensor cores, FP64"},
      {"tensor.tf32", tensor_tf32, "tensor cores, TF32"},
      {"tensor.bf16", tensor_bf16, "tensor cores, BF16"},
      {"tensor.fp16", tensor_fp16, "tensor cores, FP16"},
      {"tensor.fp16.acc16", tensor_fp16_acc16, "tensor cores, FP16 with FP16 accumulation"},
      {"tensor.fp8", tensor_fp8, "tensor cores, FP8"},
      {"tensor.fp8.acc16", tensor_fp8_acc16, "tensor cores, FP8 with FP16 accumulation"},
      {"tensor.int8", tensor_int8, "tensor cores, INT8"},
      {"tensor.fp4", tensor_fp4, "tensor cores, block-scaled FP4"},
      {"gemm.fp64", fp64, "library multiply, FP64", cpu_too},
      {"gemm.fp32", fp32, "library multiply, FP32", cpu_too},
      {"gemm.tf32", tensor_tf32, "library multiply, TF32"},
      {"gemm.bf16", tensor_bf16, "library multiply, BF16"},
      {"gemm.fp16", tensor_fp16, "library multiply, FP16"},
      {"gemm.fp16.acc16", tensor_fp16_acc16, "library multiply, FP16 with FP16 accumulation"},
      {"gemm.fp8", tensor_fp8, "library multiply, FP8"},
      {"gemm.fp8.fast", tensor_fp8, "library multiply, FP8 with fast accumulation"},
      {"gemm.fp8.acc16", tensor_fp8_acc16, "library multiply, FP8 with FP16 accumulation"},
      {"gemm.int8", tensor_int8, "library multiply, INT8"},
      {"gemm.fp4", tensor_fp4, "library multiply, block-scaled FP4"},
      {"memory.read", memory_read, "reading memory", cpu_too},
      {"memory.write", memory_write, "writing memory", cpu_too},
      {"memory.copy", memory_copy, "copying memory, counting bytes read and written", cpu_too},
      {"memory.memcpy", memory_copy, "the driver's own copy, counting bytes read and written"},
      {"pcie.h2d", pcie_h2d, "host to device, from pinned memory"},
      {"pcie.d2h", pcie_d2h, "device to host, into pinned memory"},
      {"latency.launch", std::nullopt, "launching a tiny kernel and waiting for it"},
      {"fft.1d", fp32, "batched complex FFTs", cpu_too},
      {"fft.2d", fp32, "complex FFTs of images", cpu_too},
      {"spmv", fp32, "a sparse matrix times a vector, in CSR", cpu_too},
      {"nbody", fp32, "all-pairs gravity, at 20 operations per interaction", cpu_too},
      {"solver.lu", fp32, "dense LU with pivoting", cpu_too},
      {"solver.qr", fp32, "dense QR", cpu_too},
      {"solver.cholesky", fp32, "dense Cholesky", cpu_too},
      {"image.convolve", memory_copy, "a 5x5 filter on FP32 pixels", gpu_only, Unit::pixels_per_second},
      {"image.resize", memory_copy, "halving an RGBA image by averaging", gpu_only, Unit::pixels_per_second},
      {"image.colour", memory_copy, "RGB to YCbCr", gpu_only, Unit::pixels_per_second},
      {"image.histogram", memory_read, "a 256-bin histogram of 8-bit pixels", gpu_only, Unit::pixels_per_second},
      {"raytrace", std::nullopt, "Vulkan ray tracing: the build, primary and incoherent rays"},
      {"cache.l1", std::nullopt, "reading the L1 cache", gpu_only, Unit::bytes_per_second},
      {"cache.l2", std::nullopt, "reading the L2 cache", gpu_only, Unit::bytes_per_second},
      {"cache.shared", std::nullopt, "reading shared memory", gpu_only, Unit::bytes_per_second},
      {"latency.memory", std::nullopt, "the delay of one read from L1, L2 and memory"},
      {"memory.triad", memory_copy, "STREAM's a = b + s c, and the vector triad a = b + c d"},
      {"p2p", std::nullopt, "copying from GPU to GPU", gpu_only, Unit::bytes_per_second},
      {"sparse.tf32", sparse_tf32, "tensor cores, TF32 on 2:4 sparse matrices"},
      {"sparse.bf16", sparse_bf16, "tensor cores, BF16 on 2:4 sparse matrices"},
      {"sparse.fp16", sparse_fp16, "tensor cores, FP16 on 2:4 sparse matrices"},
      {"sparse.fp8", sparse_fp8, "tensor cores, FP8 on 2:4 sparse matrices"},
      {"sparse.int8", sparse_int8, "tensor cores, INT8 on 2:4 sparse matrices"},
  };
  return list;
}

const Benchmark& benchmark_named(std::string_view id) {
  for (const Benchmark& benchmark : all_benchmarks()) {
    if (benchmark.id == id) return benchmark;
  }
  throw std::logic_error("no benchmark " + std::string(id));
}

std::vector<Benchmark> cases_of(const Benchmark& benchmark,
                                std::span<const std::shared_ptr<const core::SparseMatrix>> matrices) {
  std::vector<Case> inputs{benchmark.chosen};
  if (benchmark.id == "spmv") inputs = {{"stencil"}, {"power-law"}, {"circuit"}};
  if (benchmark.id == "latency.memory") inputs = {{"l1"}, {"l2"}, {"memory"}};
  if (benchmark.id == "memory.triad") inputs = {{"stream"}, {"vector"}};
  if (benchmark.id == "raytrace") inputs = {{"build"}, {"primary"}, {"incoherent"}};
  if (benchmark.id == "spmv" && !matrices.empty()) {
    inputs.clear();
    for (const auto& matrix : matrices) inputs.push_back({.matrix = matrix});
  }

  std::vector<Benchmark> cases;
  for (const Case& input : inputs) {
    Benchmark each = benchmark;
    each.chosen = input;
    if (each.id == "raytrace" && input.variant != "build") each.unit = core::Unit::rays_per_second;
    cases.push_back(each);
    if (!core::is_workload(each.id) || each.metric != core::Metric::fp32) continue;
    each.metric = core::Metric::fp64;
    cases.push_back(each);
  }
  return cases;
}

}  // namespace truepeak::measure
