#include "backends/cuda/context.hpp"

#include <fmt/core.h>

#include <utility>

#include "core/base/quantity.hpp"
#include "measure/host_memory.hpp"
#include "platform/processors.hpp"

namespace truepeak::cuda {
namespace {

// For the code and the scratch space of the libraries that load later.
constexpr std::uint64_t reserved_bytes = std::uint64_t{192} << 20U;
constexpr std::uint64_t region_alignment = 4096;

}  // namespace

Context::Primary::Primary(int ordinal) {
  CUcontext context = nullptr;
  driver().cuDeviceGet(&handle, ordinal);
  driver().cuDevicePrimaryCtxRetain(&context, handle);
  driver().cuCtxSetCurrent(context);
}

// NOLINTNEXTLINE(bugprone-exception-escape): the constructor has loaded the driver
Context::Primary::~Primary() { driver().cuDevicePrimaryCtxRelease.quietly(handle); }

Context::Context(core::Device device, std::vector<int> near_processors)
    : device_(std::move(device)),
      board_(core::identify(device_)),
      near_processors_(std::move(near_processors)),
      primary_(gpu().ordinal) {
  create(stream_, driver().cuStreamCreate, CU_STREAM_NON_BLOCKING);

  std::size_t free = 0;
  std::size_t total = 0;
  driver().cuMemGetInfo(&free, &total);
  free = measure::free_on_gpu(free, gpu().integrated, platform::available_memory_bytes());
  free_memory_ = free;
  const std::uint64_t share = gpu().integrated ? free / 2 : free / 5 * 4;
  memory_budget_ = share > 2 * reserved_bytes ? share - reserved_bytes : share / 2;
}

// NOLINTNEXTLINE(bugprone-exception-escape): the constructor has loaded the driver
Context::~Context() {
  if (buffer_ != 0) driver().cuMemFree.quietly(buffer_);
}

CUfunction Context::kernel(const char* image, const char* name) {
  Module& loaded = modules_[image];
  CUresult status = CUDA_SUCCESS;
  if (!loaded) {
    CUmodule handle = nullptr;
    status = driver().cuModuleLoadData.status(&handle, image);
    loaded.reset(handle);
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

std::vector<Address> Context::carve(std::initializer_list<std::uint64_t> sizes) {
  std::vector<Address> regions;
  std::uint64_t total = 0;
  for (const std::uint64_t size : sizes) {
    regions.push_back(total);
    total += (size + region_alignment - 1) / region_alignment * region_alignment;
  }
  if (total > buffer_bytes_) {
    synchronize();
    buffer_bytes_ = 0;
    if (buffer_ != 0) driver().cuMemFree(std::exchange(buffer_, 0));
    const CUresult status = driver().cuMemAlloc.status(&buffer_, total);
    if (status == CUDA_ERROR_OUT_OF_MEMORY && gpu().integrated) {
      throw measure::CannotRun(
          "Linux's file cache holds the memory; free it with `sync; echo 3 | sudo tee /proc/sys/vm/drop_caches`");
    }
    if (status != CUDA_SUCCESS) raise(Failure<CUresult>{"cuMemAlloc", status});
    buffer_bytes_ = total;
  }
  for (Address& region : regions) region += buffer_;
  return regions;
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
