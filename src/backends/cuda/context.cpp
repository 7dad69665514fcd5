#include "backends/cuda/context.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/base/quantity.hpp"
#include "measure/workload.hpp"
#include "platform/processors.hpp"
#include "platform/system.hpp"

namespace truepeak::cuda {
namespace {

// For the code and the scratch space of the libraries that load later.
constexpr std::uint64_t reserved_bytes = std::uint64_t{192} << 20U;

std::uint64_t in_whole_pages(std::uint64_t bytes) { return (bytes + 4095) / 4096 * 4096; }

}  // namespace

Context::Context(core::Device device, std::vector<int> near_processors)
    : device_(std::move(device)), board_(core::identify(device_)), near_processors_(std::move(near_processors)) {
  const CUdevice handle = handle_of(gpu().ordinal);
  CUcontext primary = nullptr;
  driver().cuDevicePrimaryCtxRetain(&primary, handle);
  primary_ = decltype(primary_)(handle);
  driver().cuCtxSetCurrent(primary);
  create(stream_, driver().cuStreamCreate, CU_STREAM_NON_BLOCKING);

  std::size_t free = 0;
  std::size_t total = 0;
  driver().cuMemGetInfo(&free, &total);
  free = measure::free_on_gpu(free, gpu().integrated, platform::available_memory_bytes());
  free_memory_ = free;
  const std::uint64_t share = gpu().integrated ? free / 2 : free / 5 * 4;
  memory_budget_ = share > 2 * reserved_bytes ? share - reserved_bytes : share / 2;
}

CUfunction Context::kernel(const char* image, const char* name) {
  Module& loaded = modules_[image];
  CUresult status = CUDA_SUCCESS;
  if (!loaded) {
    CUmodule handle = nullptr;
    status = driver().cuModuleLoadData.status(&handle, image);
    if (status == CUDA_SUCCESS) loaded = Module(handle);
  }
  CUfunction function = nullptr;
  if (status == CUDA_SUCCESS) status = driver().cuModuleGetFunction.status(&function, loaded.get(), name);
  if (status == CUDA_ERROR_NO_BINARY_FOR_GPU || status == CUDA_ERROR_UNSUPPORTED_PTX_VERSION ||
      status == CUDA_ERROR_NOT_FOUND) {
    throw measure::CannotRun(fmt::format("this build (CUDA {}) has no such kernel for compute capability {}",
                                         cuda_version_text(CUDA_VERSION), gpu().capability));
  }
  if (status != CUDA_SUCCESS) raise(Failure<CUresult>{"loading a kernel", status});
  return function;
}

void Context::require_memory(std::uint64_t bytes) const {
  if (bytes <= memory_budget_) return;
  throw measure::CannotRun(fmt::format(
      "too little device memory: of the {} that are free, {} can safely be used, and {} are needed",
      core::format_bytes(static_cast<double>(free_memory_)), core::format_bytes(static_cast<double>(memory_budget_)),
      core::format_bytes(static_cast<double>(bytes))));
}

DeviceMemory Context::allocate(std::uint64_t bytes) const {
  CUdeviceptr start = 0;
  const CUresult status = driver().cuMemAlloc.status(&start, bytes);
  if (status == CUDA_ERROR_OUT_OF_MEMORY && gpu().integrated) {
    throw measure::CannotRun(
        "Linux's file cache holds the memory; free it with `sync; echo 3 | sudo tee /proc/sys/vm/drop_caches`");
  }
  if (status != CUDA_SUCCESS) raise(Failure<CUresult>{"cuMemAlloc", status});
  return DeviceMemory(start);
}

Address Context::buffer(std::uint64_t bytes) {
  if (buffer_ && in_whole_pages(bytes) <= buffer_bytes_) return buffer_.get();
  synchronize();
  buffer_ = {};
  buffer_bytes_ = in_whole_pages(bytes);
  buffer_ = allocate(buffer_bytes_);
  return buffer_.get();
}

void Context::carve(std::initializer_list<std::pair<Address&, std::uint64_t>> regions) {
  // Within one allocation, compute-sanitizer cannot see a kernel run past the end of its region.
  static const bool apart = platform::environment("TRUEPEAK_SEPARATE_REGIONS").has_value();
  if (apart) {
    synchronize();
    separate_regions_.clear();
    for (const auto& [start, bytes] : regions)
      start = separate_regions_.emplace_back(allocate(std::max<std::uint64_t>(bytes, 1))).get();
    return;
  }
  std::uint64_t total = 0;
  for (const auto& [start, bytes] : regions) total += in_whole_pages(bytes);
  Address next = buffer(total);
  for (const auto& [start, bytes] : regions) start = std::exchange(next, next + in_whole_pages(bytes));
}

void* Context::pinned(std::size_t bytes) {
  if (bytes > pinned_bytes_) {
    // Linux takes pages from the node of the thread that first touches them.
    const platform::ThreadPin near_gpu(near_processors_);
    pinned_ = allocate_pinned(bytes);
    pinned_bytes_ = bytes;
  }
  return pinned_.get();
}

void Context::set_bytes(Address start, std::uint8_t value, std::uint64_t count) const {
  driver().cuMemsetD8Async(start, value, count, stream());
}

}  // namespace truepeak::cuda
