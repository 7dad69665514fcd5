// Hopper's warpgroup multiply on dense matrices.

#if defined(__CUDA_ARCH_FEAT_SM90_ALL) || !defined(__CUDA_ARCH__)

#include "backends/cuda/bench/warpgroup.cuh"

// clang-format off
// D = A B + (keep ? D : 0), for 32-bit accumulators and for pairs of 16-bit ones.
#define WGMMA_32(Name, types, options)                                                          \
  struct Name {                                                                                 \
    static constexpr int words = 128;                                                           \
    static constexpr TensorTile tile = wgmma_tile;                                              \
    static __device__ void multiply(Word (&d)[words], const Slice& a, Descriptor b, Word keep) { \
      asm volatile("{ .reg .pred keep; setp.ne.b32 keep, %133, 0;"                              \
                   "wgmma.mma_async.sync.aligned.m64n256" types " {" FIRST_64 ", " NEXT_64 "}," \
                   "{%128, %129, %130, %131}, %132, keep" options "; }"                         \
                   : BIND_64(d, 0), BIND_64(d, 64) : INPUTS);                                   \
    }                                                                                           \
  }
#define WGMMA_16(Name, types, options)                                                          \
  struct Name {                                                                                 \
    static constexpr int words = 64;                                                            \
    static constexpr TensorTile tile = wgmma_tile;                                              \
    static __device__ void multiply(Word (&d)[words], const Slice& a, Descriptor b, Word keep) { \
      asm volatile("{ .reg .pred keep; setp.ne.b32 keep, %69, 0;"                               \
                   "wgmma.mma_async.sync.aligned.m64n256" types " {" FIRST_64 "},"              \
                   "{%64, %65, %66, %67}, %68, keep" options "; }"                              \
                   : BIND_64(d, 0) : INPUTS);                                                   \
    }                                                                                           \
  }
// clang-format on

namespace truepeak::cuda {
namespace {

WGMMA_32(Tf32, "k8.f32.tf32.tf32", ", 1, 1");
WGMMA_32(Bf16, "k16.f32.bf16.bf16", ", 1, 1, 0");
WGMMA_32(Fp16, "k16.f32.f16.f16", ", 1, 1, 0");
WGMMA_16(Fp16Acc16, "k16.f16.f16.f16", ", 1, 1, 0");
WGMMA_32(Fp8, "k32.f32.e4m3.e4m3", ", 1, 1");
WGMMA_16(Fp8Acc16, "k32.f16.e4m3.e4m3", ", 1, 1");
WGMMA_32(Int8, "k32.s32.s8.s8", "");

}  // namespace

KERNEL(wgmma_tf32, Tf32)
KERNEL(wgmma_bf16, Bf16)
KERNEL(wgmma_fp16, Fp16)
KERNEL(wgmma_fp16_acc16, Fp16Acc16)
KERNEL(wgmma_fp8, Fp8)
KERNEL(wgmma_fp8_acc16, Fp8Acc16)
KERNEL(wgmma_int8, Int8)

}  // namespace truepeak::cuda

#endif
