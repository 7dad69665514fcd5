#include "backends/cuda/timer_kernel.hpp"

namespace truepeak::cuda {
namespace {

__device__ std::uint64_t now() {
  std::uint64_t nanoseconds;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(nanoseconds));
  return nanoseconds;
}

}  // namespace

extern "C" __global__ void stamp(StampArgs args) {
  unsigned sm;
  asm volatile("mov.u32 %0, %%smid;" : "=r"(sm));
  pointer<Stamp>(args.stamps)[blockIdx.x] = {static_cast<std::uint64_t>(clock64()), now(), sm};
}

// One thread watches the time. A jump far beyond the timer's step means that it was switched out.
extern "C" __global__ void rest(RestArgs args) {
  constexpr std::uint64_t longest_step = 100'000;
  const std::uint64_t start = now();
  std::uint64_t last = start;
  std::uint64_t away = 0;
  while (last - start < args.nanoseconds) {
    const std::uint64_t next = now();
    if (next - last > longest_step) away += next - last;
    last = next;
  }
  *pointer<Rest>(args.rest) = {last - start, away};
}

}  // namespace truepeak::cuda
