// Hopper's warpgroup multiply on a 2:4 sparse A. It is a module of its own, so that no sparse instruction is loaded
// while the dense kernels are measured.

#if defined(__CUDA_ARCH_FEAT_SM90_ALL) || !defined(__CUDA_ARCH__)

#include "backends/cuda/bench/warpgroup.cuh"

// clang-format off
// D = A B + (keep ? D : 0).
#define WGMMA_SPARSE(Name, types, options)                                                      \
  struct Name {                                                                                 \
    static constexpr int words = 128;                                                           \
    static constexpr TensorTile tile = sparse_wgmma_tile;                                       \
    static __device__ void multiply(Word (&d)[words], const Slice& a, Descriptor b, Word keep) { \
      asm volatile("{ .reg .pred keep; setp.ne.b32 keep, %133, 0;"                              \
                   "wgmma.mma_async.sp.sync.aligned.m64n256" types " {" FIRST_64 ", " NEXT_64 "}," \
                   "{%128, %129, %130, %131}, %132, %134, 0, keep" options "; }"                \
                   : BIND_64(d, 0), BIND_64(d, 64) : INPUTS, "r"(a.positions));                 \
    }                                                                                           \
  }
// clang-format on

namespace truepeak::cuda {
namespace {

WGMMA_SPARSE(SparseTf32, "k16.f32.tf32.tf32", ", 1, 1");
WGMMA_SPARSE(SparseBf16, "k32.f32.bf16.bf16", ", 1, 1, 0");
WGMMA_SPARSE(SparseFp16, "k32.f32.f16.f16", ", 1, 1, 0");
WGMMA_SPARSE(SparseFp8, "k64.f32.e4m3.e4m3", ", 1, 1");
WGMMA_SPARSE(SparseInt8, "k64.s32.s8.s8", "");

}  // namespace

KERNEL(wgmma_sparse_tf32, SparseTf32)
KERNEL(wgmma_sparse_bf16, SparseBf16)
KERNEL(wgmma_sparse_fp16, SparseFp16)
KERNEL(wgmma_sparse_fp8, SparseFp8)
KERNEL(wgmma_sparse_int8, SparseInt8)

}  // namespace truepeak::cuda

#endif
