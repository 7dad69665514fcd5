#pragma once

// A round of the FMA kernels rotates pairs of values, by three shears each, and changes the pairing
// at every turn. Rotations neither converge nor overflow, so the end depends on every instruction.
//
// A register holds one FP64 value, one FP32 value or two FP16 values. The operands are
// [fma_lanes][registers] registers; thread t starts from row t % fma_lanes.

#include "backends/cuda/device/portable.hpp"

namespace truepeak::cuda {

// The unrolled loop: about 1000 instructions, so that its branch costs 0.3% and it still fits the
// instruction cache.
struct FmaLoop {
  int registers;
  int turns;
};

constexpr FmaLoop fma_fp64_loop{8, 96};
constexpr FmaLoop fma_fp32_loop{4, 192};
// Hopper runs half of its FP16 FMAs on the tensor pipe. With this many chains ptxas alternates the two.
constexpr FmaLoop fma_fp16_loop{24, 36};

constexpr int fma_lanes = 32;
constexpr int shears_per_rotation = 3;
constexpr double outer_shear = -0.6;
constexpr double inner_shear = -2 * outer_shear / (1 + outer_shear * outer_shear);

// One turn of `point`; fma(factor, a, b) is factor * a + b in the format under test.
template <typename Register, typename Fma>
TRUEPEAK_PORTABLE void rotate_pairs(Register* point, int registers, int turn, Fma fma) {
  const int pairs = registers / 2;
  for (int shear = 0; shear < shears_per_rotation; ++shear) {
    for (int pair = 0; pair < pairs; ++pair) {
      Register& x = point[pair];
      Register& y = point[pairs + (pair + turn) % pairs];
      if (shear == 1) {
        y = fma(inner_shear, x, y);
      } else {
        x = fma(outer_shear, y, x);
      }
    }
  }
}

}  // namespace truepeak::cuda
