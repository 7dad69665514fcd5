// Stands in for the back end in a build without nvcc.

#include "backends/cuda/cuda_backend.hpp"

namespace truepeak::cuda {
namespace {

[[noreturn]] void refuse() {
  throw NoGpu("this truepeak was built without a CUDA toolkit", "build it with scripts/build, which installs one");
}

}  // namespace

std::vector<core::Device> list_gpus() { refuse(); }

std::unique_ptr<measure::Target> open_gpu(const core::Device& /*device*/, const std::vector<int>& /*near_processors*/) {
  refuse();
}

std::unique_ptr<measure::Probe> open_probe(const core::Device& /*device*/) { refuse(); }

std::vector<core::LibraryFile> library_files() { return {}; }

std::vector<std::filesystem::path> folders_with_cupti() { return {}; }

}  // namespace truepeak::cuda
