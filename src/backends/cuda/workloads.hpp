#pragma once

// The GPU's workloads, and how they choose their inputs. Making one throws CannotRun with the reason.

#include <random>

#include "backends/cuda/context.hpp"
#include "backends/cuda/cublaslt.hpp"
#include "backends/cuda/device/numbers.hpp"
#include "measure/multiply.hpp"

namespace truepeak::cuda {

// In bench/.
std::unique_ptr<measure::Workload> make_fma(Context& context, const measure::Benchmark& benchmark, core::Data data);
std::unique_ptr<measure::Workload> make_tensor(Context& context, const measure::Benchmark& benchmark, core::Data data);
std::unique_ptr<measure::Workload> make_memory(Context& context, const measure::Benchmark& benchmark, core::Data data);
std::unique_ptr<measure::Workload> make_pcie(Context& context, const measure::Benchmark& benchmark, core::Data data);
std::unique_ptr<measure::Workload> make_launch(Context& context, const measure::Benchmark& benchmark, core::Data data);
std::unique_ptr<measure::Workload> make_intensity(Context& context, core::Metric metric, core::Data data,
                                                  std::uint32_t fmas);
// Copies to the case's peer, which it opens on first use. It leaves `context` current.
std::unique_ptr<measure::Workload> make_peer_copy(Context& context, const measure::Benchmark& benchmark,
                                                  core::Data data);
std::unique_ptr<measure::Workload> make_gemm(Context& context, cublasLtHandle_t handle,
                                             const measure::Benchmark& benchmark, core::Data data);
std::unique_ptr<measure::Multiply> make_gemm(Context& context, cublasLtHandle_t handle, measure::Timer& timer,
                                             const measure::MultiplyJob& job);

// In suite/.
std::unique_ptr<measure::Workload> make_fft(Context& context, const measure::Benchmark& benchmark, core::Data data);
std::unique_ptr<measure::Workload> make_spmv(Context& context, const measure::Benchmark& benchmark, core::Data data);
std::unique_ptr<measure::Workload> make_nbody(Context& context, const measure::Benchmark& benchmark, core::Data data);
std::unique_ptr<measure::Workload> make_solver(Context& context, const measure::Benchmark& benchmark, core::Data data);
std::unique_ptr<measure::Workload> make_image(Context& context, const measure::Benchmark& benchmark, core::Data data);
std::unique_ptr<measure::Workload> make_cache(Context& context, const measure::Benchmark& benchmark, core::Data data);
std::unique_ptr<measure::Workload> make_chase(Context& context, const measure::Benchmark& benchmark, core::Data data);
std::unique_ptr<measure::Workload> make_triad(Context& context, const measure::Benchmark& benchmark, core::Data data);

inline Fill fill_for(core::Data data) {
  return data == core::Data::zeros ? Fill::zeros : data == core::Data::ones ? Fill::ones : Fill::random;
}

// New inputs every time, so that what an earlier run left in memory can never pass a check.
inline std::uint64_t fresh_seed() { return scramble(std::random_device{}()); }

// Of a `gemm` benchmark. Throws CannotRun if it does not fit into the memory.
core::Shape checkup_shape(const Context& context, const measure::Benchmark& benchmark);

// The size of each of so many buffers: many times L2, so that the cache cannot flatter us, and about 2 ms long, which
// hides a launch's ramp. Throws CannotRun.
std::uint64_t stream_bytes(const Context& context, std::uint64_t buffers);

// What the threads' sums of one launch add up to, on a buffer of so many elements that repeats `period`.
std::uint32_t intensity_sum(Element element, std::span<const std::uint64_t> period, std::uint64_t elements,
                            std::uint32_t fmas);

}  // namespace truepeak::cuda
