#pragma once

// Marks a function that both nvcc (for kernels) and the host compiler (for references) build.
#ifdef __CUDACC__
#define TRUEPEAK_PORTABLE __host__ __device__ inline
#else
#define TRUEPEAK_PORTABLE inline
#endif

#include <cstdint>

namespace truepeak::cuda {

// A device address as the driver API hands it out.
using Address = std::uint64_t;

#ifdef __CUDACC__
template <typename T>
__device__ inline T* pointer(Address address) {
  return static_cast<T*>(__cvta_global_to_generic(address));
}
#endif

}  // namespace truepeak::cuda
