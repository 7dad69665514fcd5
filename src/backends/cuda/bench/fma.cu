#include "backends/cuda/bench/fma_kernel.hpp"
#include "backends/cuda/device/numbers.hpp"
#include "backends/cuda/device/rounds.cuh"

namespace truepeak::cuda {
namespace {

template <typename Register, typename Map>
__device__ __forceinline__ void iterate(const RoundArgs& args, Map map) {
  const Register* start = pointer<Register>(args.operands) + threadIdx.x % fma_lanes * fma_chains;
  run_rounds<fma_chains * sizeof(Register) / 4>(args, [&](auto& result, std::uint32_t zero) {
    Register chains[fma_chains];
#pragma unroll
    for (int i = 0; i < fma_chains; ++i) chains[i] = (start + zero)[i];
#pragma unroll 1
    for (std::uint32_t left = args.passes; left != 0; --left) {
#pragma unroll
      for (int turn = 0; turn < fma_turns; ++turn) {
#pragma unroll
        for (Register& x : chains) x = map(x);
      }
    }
    memcpy(result, chains, sizeof chains);
  });
}

}  // namespace

extern "C" __global__ void __launch_bounds__(round_threads) fma_fp64(RoundArgs args) {
  iterate<double>(args, [](double x) { return __fma_rn(x, x, fma_term); });
}

extern "C" __global__ void __launch_bounds__(round_threads) fma_fp32(RoundArgs args) {
  iterate<float>(args, [](float x) { return __fmaf_rn(x, x, static_cast<float>(fma_term)); });
}

#if __CUDA_ARCH__ >= 530
extern "C" __global__ void __launch_bounds__(round_threads) fma_fp16(RoundArgs args) {
  iterate<std::uint32_t>(args, [](std::uint32_t x) {
    const auto terms = static_cast<std::uint32_t>(encode(Element::fp16, fma_term)) * 0x10001U;
    asm("fma.rn.f16x2 %0, %0, %0, %1;" : "+r"(x) : "r"(terms));
    return x;
  });
}
#endif

}  // namespace truepeak::cuda
