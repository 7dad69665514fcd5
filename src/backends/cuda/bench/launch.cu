#include "backends/cuda/bench/launch_kernel.hpp"

namespace truepeak::cuda {

// The least that a kernel can do and still prove that it ran.
extern "C" __global__ void add_term(AddArgs args) { atomicAdd(pointer<unsigned long long>(args.sum), args.term); }

}  // namespace truepeak::cuda
