// The warp-level multiply of a 2:4 sparse matrix, mma.sp. Each wrapper adds a 16x8 product over 64 bytes of B's row.
// The positions say where A's values lie along k, so the operands are loaded in the PTX manual's order.

#include "backends/cuda/bench/tensor_kernel.hpp"
#include "backends/cuda/device/rounds.cuh"

// Data-centre Blackwell has a faster instruction. So has Hopper, where these kernels run only to be tested.
#if (__CUDA_ARCH__ >= 800 && __CUDA_ARCH__ < 1000) || __CUDA_ARCH__ >= 1200

namespace truepeak::cuda {
namespace {

using Word = std::uint32_t;

// Without `ordered_metadata`, GPUs after Hopper run this instruction far more slowly.
#define MMA_SPARSE(Name, shape_and_types)                                                                    \
  struct Name {                                                                                              \
    static __device__ void multiply(Word* d, const Word (&a)[4], const Word (&b)[4], Word positions) {       \
      asm volatile("mma.sp::ordered_metadata.sync.aligned." shape_and_types                                  \
                   " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9, %10, %11}, {%0, %1, %2, %3}, %12, 0;"      \
                   : "+r"(d[0]), "+r"(d[1]), "+r"(d[2]), "+r"(d[3])                                          \
                   : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]), "r"(b[2]), "r"(b[3]), \
                     "r"(positions));                                                                        \
    }                                                                                                        \
  }

MMA_SPARSE(Tf32, "m16n8k16.row.col.f32.tf32.tf32.f32");
MMA_SPARSE(Bf16, "m16n8k32.row.col.f32.bf16.bf16.f32");
MMA_SPARSE(Fp16, "m16n8k32.row.col.f32.f16.f16.f32");
MMA_SPARSE(Int8, "m16n8k64.row.col.s32.s8.s8.s32");
#if __CUDA_ARCH__ >= 890
MMA_SPARSE(Fp8, "m16n8k64.row.col.f32.e4m3.e4m3.f32");
#endif

template <typename Instruction>
__device__ __forceinline__ void multiply_tiles(const RoundArgs& args) {
  constexpr TensorTile tile = sparse_mma_tile;
  constexpr int groups = tile.columns / 8;
  constexpr int a_row_words = tile.a_row_bytes / 4;
  constexpr int b_row_words = tile.b_row_bytes / 4;
  const unsigned row = threadIdx.x % 32 / 4;
  const Word* own_a = pointer<Word>(args.operands) + (threadIdx.x / 32 * 16 + row) * a_row_words + threadIdx.x % 4;
  const Word* own_b = pointer<Word>(args.operands + tile.b_offset) + row * b_row_words + threadIdx.x % 4;
  Word a[tile.steps][4];
  Word b[tile.steps][groups][4];
  Word positions[tile.steps];
#pragma unroll
  for (int step = 0; step < tile.steps; ++step) {
    positions[step] = pointer<Word>(args.operands + tile.positions_offset)[step * round_threads + threadIdx.x];
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      a[step][i] = own_a[step * 8 + i % 2 * 8 * a_row_words + i / 2 * 4];
#pragma unroll
      for (int group = 0; group < groups; ++group)
        b[step][group][i] = own_b[group * 8 * b_row_words + step * 16 + i * 4];
    }
  }
  run_rounds<groups * 4>(args, [&](auto& d, Word zero) {
#pragma unroll
    for (Word& sum : d) sum = zero;
#pragma unroll 1
    for (Word pass = 0; pass < args.passes; ++pass) {
#pragma unroll
      for (int i = 0; i < tile.sweeps * tile.steps; ++i) {
        const int step = i % tile.steps;
#pragma unroll
        for (int group = 0; group < groups; ++group)
          Instruction::multiply(d + group * 4, a[step], b[step][group], positions[step]);
      }
    }
  });
}

}  // namespace

KERNEL(mma_sparse_tf32, Tf32)
KERNEL(mma_sparse_bf16, Bf16)
KERNEL(mma_sparse_fp16, Fp16)
KERNEL(mma_sparse_int8, Int8)
#if __CUDA_ARCH__ >= 890
KERNEL(mma_sparse_fp8, Fp8)
#endif

}  // namespace truepeak::cuda

#endif
