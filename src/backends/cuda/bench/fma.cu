#include "backends/cuda/bench/fma_kernel.hpp"
#include "backends/cuda/device/numbers.hpp"
#include "backends/cuda/device/rounds.cuh"

namespace truepeak::cuda {
namespace {

template <typename Register, int Registers, int Turns, typename Fma>
__device__ __forceinline__ void rotate(const RoundArgs& args, Fma fma) {
  const Register* start = pointer<Register>(args.operands) + threadIdx.x % fma_lanes * Registers;
  run_rounds<Registers * sizeof(Register) / 4>(args, [&](auto& result, std::uint32_t zero) {
    Register point[Registers];
#pragma unroll
    for (int i = 0; i < Registers; ++i) point[i] = start[zero + i];
#pragma unroll 1
    for (std::uint32_t pass = 0; pass < args.passes; ++pass) {
#pragma unroll
      for (int turn = 0; turn < Turns; ++turn) rotate_pairs(point, Registers, turn, fma);
    }
    memcpy(result, point, sizeof point);
  });
}

}  // namespace

extern "C" __global__ void __launch_bounds__(round_threads) fma_fp64(RoundArgs args) {
  rotate<double, fma_fp64_loop.registers, fma_fp64_loop.turns>(
      args, [](double factor, double a, double b) { return __fma_rn(factor, a, b); });
}

extern "C" __global__ void __launch_bounds__(round_threads) fma_fp32(RoundArgs args) {
  rotate<float, fma_fp32_loop.registers, fma_fp32_loop.turns>(
      args, [](double factor, float a, float b) { return __fmaf_rn(static_cast<float>(factor), a, b); });
}

#if __CUDA_ARCH__ >= 530
extern "C" __global__ void __launch_bounds__(round_threads) fma_fp16(RoundArgs args) {
  rotate<std::uint32_t, fma_fp16_loop.registers, fma_fp16_loop.turns>(
      args, [](double factor, std::uint32_t a, std::uint32_t b) {
        const auto twice = static_cast<std::uint32_t>(encode(Element::fp16, factor)) * 0x10001U;
        std::uint32_t sum;
        asm("fma.rn.f16x2 %0, %1, %2, %3;" : "=r"(sum) : "r"(a), "r"(twice), "r"(b));
        return sum;
      });
}
#endif

}  // namespace truepeak::cuda
