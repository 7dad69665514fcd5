#pragma once

// Hopper's warpgroup multiply, m64n256, with A in registers and B in shared memory.

#include "backends/cuda/bench/tensor_kernel.hpp"
#include "backends/cuda/device/rounds.cuh"

// clang-format off
#define FIRST_64 \
  "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, " \
  "%16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31, " \
  "%32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47, " \
  "%48, %49, %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63"
#define NEXT_64 \
  "%64, %65, %66, %67, %68, %69, %70, %71, %72, %73, %74, %75, %76, %77, %78, %79, " \
  "%80, %81, %82, %83, %84, %85, %86, %87, %88, %89, %90, %91, %92, %93, %94, %95, " \
  "%96, %97, %98, %99, %100, %101, %102, %103, %104, %105, %106, %107, %108, %109, %110, %111, " \
  "%112, %113, %114, %115, %116, %117, %118, %119, %120, %121, %122, %123, %124, %125, %126, %127"
#define BIND_4(d, i) "+r"(d[i]), "+r"(d[i + 1]), "+r"(d[i + 2]), "+r"(d[i + 3])
#define BIND_16(d, i) BIND_4(d, i), BIND_4(d, i + 4), BIND_4(d, i + 8), BIND_4(d, i + 12)
#define BIND_64(d, i) BIND_16(d, i), BIND_16(d, i + 16), BIND_16(d, i + 32), BIND_16(d, i + 48)
#define INPUTS "r"(a.values[0]), "r"(a.values[1]), "r"(a.values[2]), "r"(a.values[3]), "l"(b), "r"(keep)

// clang-format on

namespace truepeak::cuda {

using Word = std::uint32_t;
using Descriptor = std::uint64_t;

// A thread's part of A, for one instruction.
struct Slice {
  Word values[4];
  Word positions;
};

constexpr int row_bytes = 128;  // of B: the descriptor below asks for the 128-byte swizzle

// Copies B into shared memory, with each row's 16-byte chunks permuted as the swizzle expects.
static __device__ Descriptor stage_b(Address b) {
  constexpr int chunks = wgmma_tile.columns * 8;
  __shared__ alignas(1024) uint4 tile[chunks];
#pragma unroll 4
  for (int chunk = threadIdx.x; chunk < chunks; chunk += round_threads) {
    tile[chunk ^ (chunk / 8 % 8)] = pointer<uint4>(b)[chunk];
  }
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
  __syncthreads();
  constexpr Descriptor eight_row_stride = Descriptor{8 * row_bytes / 16} << 32;
  constexpr Descriptor swizzle_128 = Descriptor{1} << 62;
  return (__cvta_generic_to_shared(tile) & 0x3FFFF) / 16 | eight_row_stride | swizzle_128;
}

// Keeps the compiler from moving reads of the accumulators across the asynchronous multiplies.
template <int Words>
__device__ void pin(Word (&d)[Words]) {
#pragma unroll
  for (int word = 0; word < Words; ++word) asm volatile("" : "+r"(d[word])::"memory");
}

template <typename Instruction>
__device__ __forceinline__ void multiply_tiles(const RoundArgs& args) {
  constexpr TensorTile tile = Instruction::tile;
  static_assert(tile.b_row_bytes == row_bytes && tile.columns == wgmma_tile.columns);
  const Descriptor b = stage_b(args.operands + tile.b_offset);
  const unsigned row = threadIdx.x / 32 * 16 + threadIdx.x % 32 / 4;
  const Word* own = pointer<Word>(args.operands + row * tile.a_row_bytes) + threadIdx.x % 4;
  const Word* positions = pointer<Word>(args.operands + tile.positions_offset) + threadIdx.x;
  Slice a[tile.steps];
#pragma unroll
  for (int step = 0; step < tile.steps; ++step) {
#pragma unroll
    for (int i = 0; i < 4; ++i) a[step].values[i] = own[step * 8 + i % 2 * (8 * tile.a_row_bytes / 4) + i / 2 * 4];
    if constexpr (tile.sparse) a[step].positions = positions[step * round_threads];
  }
  run_rounds<Instruction::words>(args, [&](auto& d, Word) {
    pin(d);
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
#pragma unroll
    for (int i = 0; i < tile.sweeps * tile.steps; ++i) {
      const int step = i % tile.steps;
      Instruction::multiply(d, a[step], b + step * tile.b_step_bytes / 16, i != 0);
    }
    asm volatile("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;" ::: "memory");
    pin(d);
  });
}

}  // namespace truepeak::cuda
