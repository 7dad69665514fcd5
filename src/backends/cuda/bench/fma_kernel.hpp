#pragma once

// A round of the FMA kernels takes a few independent values through x = x * x + c, over and over. The
// map is chaotic but bounded, so the end depends on every instruction. It also reads just one register:
// Hopper runs half of its FP16 FMAs on the tensor pipe, and starves it with two (83% of the peak).
//
// A register holds one FP64 value, one FP32 value or two FP16 values. The operands are
// [fma_lanes][fma_chains] registers; thread t starts from row t % fma_lanes.

namespace truepeak::cuda {

constexpr int fma_lanes = 32;
constexpr int fma_chains = 8;
// The unrolled loop is 1536 instructions: its branch costs 0.2%, and it fits the instruction cache.
constexpr int fma_turns = 192;
constexpr double fma_term = -1.9;
// Of the starting values. The map diverges from beyond 1.96, which is more than six of these.
constexpr double fma_deviation = 0.25;

}  // namespace truepeak::cuda
