// A planted slowdown. Loaded with LD_PRELOAD, it keeps a tenth of the SMs to itself inside the program's own context.
// So the GPU is slow as a damaged one would be: no other process is on it, and no flag is raised.

#include <cuda_runtime.h>

#include <thread>

namespace {

__global__ void occupy(long long cycles) {
  const long long start = clock64();
  while (clock64() - start < cycles) __nanosleep(1000);
}

void keep_occupied() {
  constexpr long long cycles = 100'000'000;
  cudaDeviceProp gpu{};
  cudaGetDeviceProperties(&gpu, 0);
  const int shared_bytes = static_cast<int>(gpu.sharedMemPerBlockOptin);
  cudaFuncSetAttribute(occupy, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes);
  cudaStream_t stream = nullptr;
  cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, -1);
  while (cudaStreamSynchronize(stream) == cudaSuccess)
    occupy<<<gpu.multiProcessorCount / 10, 32, shared_bytes, stream>>>(cycles);
}

const bool started = [] {
  std::thread([] {
    // The runtime must have registered the kernel first.
    std::this_thread::sleep_for(std::chrono::milliseconds(200));
    keep_occupied();
  }).detach();
  return true;
}();

}  // namespace
