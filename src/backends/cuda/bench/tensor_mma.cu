// The warp-level multiply, mma.sync. Each wrapper adds a 16x8 product over 32 bytes of a row.
//
// A lane takes the same eight bytes of A's and of B's slice. That is not the order of k in the PTX
// manual, but a dot product does not mind, and it makes the loads the same for every format.

#include "backends/cuda/bench/tensor_kernel.hpp"
#include "backends/cuda/device/rounds.cuh"

namespace truepeak::cuda {
namespace {

using Word = std::uint32_t;

// `upper` is from row lane / 4 of A, and `lower` from the row eight further down.
#define MMA_32(Name, shape_and_types)                                                             \
  struct Name {                                                                                   \
    using Sum = Word;                                                                             \
    static constexpr int sums = 4;                                                                \
    static __device__ void multiply(Sum* d, uint2 upper, uint2 lower, uint2 b) {                  \
      asm volatile("mma.sync.aligned." shape_and_types                                            \
                   " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"             \
                   : "+r"(d[0]), "+r"(d[1]), "+r"(d[2]), "+r"(d[3])                               \
                   : "r"(upper.x), "r"(lower.x), "r"(upper.y), "r"(lower.y), "r"(b.x), "r"(b.y)); \
    }                                                                                             \
  }
#define MMA_16(Name, shape_and_types)                                                                     \
  struct Name {                                                                                           \
    using Sum = Word;                                                                                     \
    static constexpr int sums = 2;                                                                        \
    static __device__ void multiply(Sum* d, uint2 upper, uint2 lower, uint2 b) {                          \
      asm volatile("mma.sync.aligned." shape_and_types " {%0, %1}, {%2, %3, %4, %5}, {%6, %7}, {%0, %1};" \
                   : "+r"(d[0]), "+r"(d[1])                                                               \
                   : "r"(upper.x), "r"(lower.x), "r"(upper.y), "r"(lower.y), "r"(b.x), "r"(b.y));         \
    }                                                                                                     \
  }

#if __CUDA_ARCH__ >= 890
MMA_32(Fp8, "m16n8k32.row.col.f32.e4m3.e4m3.f32");
MMA_16(Fp8Acc16, "m16n8k32.row.col.f16.e4m3.e4m3.f16");
#endif

#if __CUDA_ARCH__ >= 800
MMA_32(Tf32, "m16n8k8.row.col.f32.tf32.tf32.f32");
MMA_32(Bf16, "m16n8k16.row.col.f32.bf16.bf16.f32");
MMA_32(Fp16, "m16n8k16.row.col.f32.f16.f16.f32");
MMA_16(Fp16Acc16, "m16n8k16.row.col.f16.f16.f16.f16");
MMA_32(Int8, "m16n8k32.row.col.s32.s8.s8.s32");

struct Fp64 {
  using Sum = double;
  static constexpr int sums = 4;
  static __device__ double value(uint2 bits) { return __hiloint2double(bits.y, bits.x); }
  static __device__ void multiply(Sum* d, uint2 upper, uint2 lower, uint2 b) {
#if __CUDA_ARCH__ >= 900
    asm volatile("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
                 : "+d"(d[0]), "+d"(d[1]), "+d"(d[2]), "+d"(d[3])
                 : "d"(value(upper)), "d"(value(lower)), "d"(value(b)));
#else
    m8n8k4(d, upper, b);
    m8n8k4(d + 2, lower, b);
  }
  static __device__ void m8n8k4(Sum* d, uint2 a, uint2 b) {
    asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
                 : "+d"(d[0]), "+d"(d[1])
                 : "d"(value(a)), "d"(value(b)));
#endif
  }
};

#elif __CUDA_ARCH__ == 750
// Turing's instructions are a half or a quarter of that size.
struct Fp16 {
  using Sum = Word;
  static constexpr int sums = 4;
  static __device__ void m16n8k8(Sum* d, Word upper, Word lower, Word b) {
    asm volatile("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
                 : "+r"(d[0]), "+r"(d[1]), "+r"(d[2]), "+r"(d[3])
                 : "r"(upper), "r"(lower), "r"(b));
  }
  static __device__ void multiply(Sum* d, uint2 upper, uint2 lower, uint2 b) {
    m16n8k8(d, upper.x, lower.x, b.x);
    m16n8k8(d, upper.y, lower.y, b.y);
  }
};

struct Fp16Acc16 {
  using Sum = Word;
  static constexpr int sums = 2;
  static __device__ void m16n8k8(Sum* d, Word upper, Word lower, Word b) {
    asm volatile("mma.sync.aligned.m16n8k8.row.col.f16.f16.f16.f16 {%0, %1}, {%2, %3}, {%4}, {%0, %1};"
                 : "+r"(d[0]), "+r"(d[1])
                 : "r"(upper), "r"(lower), "r"(b));
  }
  static __device__ void multiply(Sum* d, uint2 upper, uint2 lower, uint2 b) {
    m16n8k8(d, upper.x, lower.x, b.x);
    m16n8k8(d, upper.y, lower.y, b.y);
  }
};

struct Int8 {
  using Sum = Word;
  static constexpr int sums = 4;
  static __device__ void m8n8k16(Sum* d, Word a, Word b) {
    asm volatile("mma.sync.aligned.m8n8k16.row.col.s32.s8.s8.s32 {%0, %1}, {%2}, {%3}, {%0, %1};"
                 : "+r"(d[0]), "+r"(d[1])
                 : "r"(a), "r"(b));
  }
  static __device__ void multiply(Sum* d, uint2 upper, uint2 lower, uint2 b) {
    m8n8k16(d, upper.x, b.x);
    m8n8k16(d + 2, lower.x, b.x);
    m8n8k16(d, upper.y, b.y);
    m8n8k16(d + 2, lower.y, b.y);
  }
};
#endif

template <typename Instruction>
__device__ __forceinline__ void multiply_tiles(const RoundArgs& args) {
  using Sum = typename Instruction::Sum;
  constexpr int groups = mma_tile.columns / 8;
  constexpr int row_pairs = mma_tile.steps * 4;  // a row's length in uint2
  const uint2* own = pointer<uint2>(args.operands) + threadIdx.x % 32 / 4 * row_pairs + threadIdx.x % 4;
  uint2 a[mma_tile.steps][2];
  uint2 b[mma_tile.steps][groups];
#pragma unroll
  for (int step = 0; step < mma_tile.steps; ++step) {
#pragma unroll
    for (int half = 0; half < 2; ++half) a[step][half] = own[(threadIdx.x / 32 * 16 + half * 8) * row_pairs + step * 4];
#pragma unroll
    for (int group = 0; group < groups; ++group) b[step][group] = own[(tensor_rows + group * 8) * row_pairs + step * 4];
  }
  run_rounds<groups * Instruction::sums * sizeof(Sum) / 4>(args, [&](auto& result, Word zero) {
    Sum d[groups * Instruction::sums];
#pragma unroll
    for (Sum& sum : d) sum = zero;
#pragma unroll 1
    for (Word pass = 0; pass < args.passes; ++pass) {
#pragma unroll
      for (int i = 0; i < mma_tile.sweeps * mma_tile.steps; ++i) {
        const int step = i % mma_tile.steps;
#pragma unroll
        for (int group = 0; group < groups; ++group) {
          Instruction::multiply(d + group * Instruction::sums, a[step][0], a[step][1], b[step][group]);
        }
      }
    }
    memcpy(result, d, sizeof d);
  });
}

}  // namespace

#if __CUDA_ARCH__ >= 750
KERNEL(mma_fp16, Fp16)
KERNEL(mma_fp16_acc16, Fp16Acc16)
KERNEL(mma_int8, Int8)
#endif
#if __CUDA_ARCH__ >= 800
KERNEL(mma_fp64, Fp64)
KERNEL(mma_tf32, Tf32)
KERNEL(mma_bf16, Bf16)
#endif
#if __CUDA_ARCH__ >= 890
KERNEL(mma_fp8, Fp8)
KERNEL(mma_fp8_acc16, Fp8Acc16)
#endif

}  // namespace truepeak::cuda
