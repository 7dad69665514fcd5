// A program without Python or any library. It prints when each step ends, until it is told to stop.

#include <chrono>
#include <csignal>
#include <cstdio>
#include <vector>

namespace {

constexpr int side = 2048;
volatile std::sig_atomic_t stopped = 0;

__global__ void diffuse(const float* from, float* to) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y + 1;
  const int at = y * side + x;
  if (x > 0 && x < side - 1) to[at] = (from[at - 1] + from[at + 1] + from[at - side] + from[at + side]) / 4;
}

}  // namespace

int main() {
  std::signal(SIGTERM, [](int) { stopped = 1; });
  std::vector<float> field(side * side, 1);
  const std::size_t bytes = field.size() * sizeof(float);
  float* one = nullptr;
  float* other = nullptr;
  cudaMalloc(&one, bytes);
  cudaMalloc(&other, bytes);
  cudaMemcpy(one, field.data(), bytes, cudaMemcpyHostToDevice);
  std::vector<double> ends;
  while (stopped == 0) {
    for (int sweep = 0; sweep < 50; ++sweep) {
      diffuse<<<dim3(side / 256, side - 2), 256>>>(one, other);
      std::swap(one, other);
    }
    if (cudaMemcpy(field.data(), one, bytes, cudaMemcpyDeviceToHost) != cudaSuccess) return 1;
    ends.push_back(std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count());
  }
  for (const double end : ends) std::printf("%.6f\n", end);
}
