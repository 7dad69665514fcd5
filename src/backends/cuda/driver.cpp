#include "backends/cuda/driver.hpp"

#include <fmt/core.h>

#include "backends/cuda/cuda_backend.hpp"
#include "core/base/text.hpp"
#include "platform/system.hpp"

namespace truepeak::cuda {
namespace {

// Device code runs on any driver of its toolkit's major version.
constexpr int needed_version = CUDA_VERSION / 1000 * 1000;

std::string upgrade_help() {
  return needed_version >= 13000
             ? "install driver 580 or later, or build with `TRUEPEAK_OWN_TOOLKIT=1 scripts/build` for drivers from 525"
             : "install driver 525 or later";
}

core::DeviceUnusable incomplete(const measure::CannotRun& missing) {
  return core::DeviceUnusable(fmt::format("the driver cannot be used: {}", missing.what()), upgrade_help());
}

DeviceQueries load_queries() try {
  std::string error;
  const auto library = platform::SharedLibrary::open(
      "TRUEPEAK_CUDA_DRIVER", {platform::system_library(platform::on_windows ? "nvcuda.dll" : "libcuda.so.1")}, error);
  if (!library) {
    throw NoGpu(fmt::format("NVIDIA's driver is not installed ({})", error),
                "install the driver; a container also needs `--gpus all`");
  }
  int version = 0;
  auto* get_version = library->find<decltype(::cuDriverGetVersion)>("cuDriverGetVersion");
  if (get_version == nullptr || get_version(&version) != CUDA_SUCCESS) {
    throw NoGpu("the CUDA library that was found is a stub, not the driver's",
                "take the toolkit's `stubs` folder out of the library path");
  }
  return {*library, version};
} catch (const measure::CannotRun& missing) {
  throw incomplete(missing);
}

Driver load_driver() try {
  if (const int version = device_queries().version; version < needed_version) {
    throw core::DeviceUnusable(fmt::format("the driver is too old: it supports CUDA {}, and this build needs {}",
                                           cuda_version_text(version), cuda_version_text(needed_version)),
                               upgrade_help());
  }
  return {device_queries()};
} catch (const measure::CannotRun& missing) {
  throw incomplete(missing);
}

}  // namespace

const DeviceQueries& device_queries() {
  static const DeviceQueries loaded = load_queries();
  return loaded;
}

const Driver& driver() {
  static const Driver loaded = load_driver();
  return loaded;
}

std::string describe(CUresult status) {
  const char* name = nullptr;
  const char* text = nullptr;
  device_queries().cuGetErrorName.quietly(status, &name);
  device_queries().cuGetErrorString.quietly(status, &text);
  if (name == nullptr || text == nullptr) return fmt::format("CUDA error {}", static_cast<int>(status));
  return fmt::format("{} ({})", text, name);
}

std::string cuda_version_text(int version) { return fmt::format("{}.{}", version / 1000, version % 1000 / 10); }

CUdevice handle_of(int ordinal) {
  CUdevice handle = 0;
  device_queries().cuDeviceGet(&handle, ordinal);
  return handle;
}

int attribute_of(int ordinal, CUdevice_attribute attribute) {
  int value = 0;
  device_queries().cuDeviceGetAttribute(&value, attribute, handle_of(ordinal));
  return value;
}

int blocks_on_an_sm(CUfunction kernel, int threads) {
  int blocks = 0;
  driver().cuOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, threads, 0);
  return blocks;
}

bool needs_cuda_12(const core::Device& device) {
  return core::parse_number<double>(device.gpu.value().capability) < 7.5;
}

void raise(Failure<CUresult> failure) {
  const std::string message = fmt::format("{}: {}", failure.function, describe(failure.status));
  if (failure.status == CUDA_ERROR_OUT_OF_MEMORY) throw measure::CannotRun("too little memory; " + message);
  if (failure.status == CUDA_ERROR_LAUNCH_TIMEOUT)
    throw measure::DeviceFault("the display's watchdog ended a kernel that took too long; " + message);
  throw measure::DeviceFault(message);
}

PinnedMemory allocate_pinned(std::size_t bytes) {
  PinnedMemory memory;
  create(memory, driver().cuMemHostAlloc, bytes, CU_MEMHOSTALLOC_DEVICEMAP);
  return memory;
}

}  // namespace truepeak::cuda
