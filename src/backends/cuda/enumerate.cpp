#include <fmt/format.h>

#include <array>
#include <span>

#include "backends/cuda/cuda_backend.hpp"
#include "backends/cuda/driver.hpp"

namespace truepeak::cuda {
namespace {

std::string uuid_of(CUdevice handle, bool mig_slice) {
  CUuuid uuid{};
  driver().cuDeviceGetUuid_v2(&uuid, handle);
  std::string text = mig_slice ? "MIG" : "GPU";
  for (int i = 0; i < 16; ++i) {
    const bool new_group = i == 0 || i == 4 || i == 6 || i == 8 || i == 10;
    text += fmt::format("{}{:02x}", new_group ? "-" : "", static_cast<unsigned char>(uuid.bytes[i]));
  }
  return text;
}

core::Device device_at(int ordinal) {
  CUdevice handle = 0;
  driver().cuDeviceGet(&handle, ordinal);
  const auto attribute = [&](CUdevice_attribute which) {
    int value = 0;
    driver().cuDeviceGetAttribute(&value, which, handle);
    return value;
  };
  std::size_t memory = 0;
  driver().cuDeviceTotalMem(&memory, handle);
  core::GpuFacts gpu{.ordinal = ordinal,
                     .capability = fmt::format("{}.{}", attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR),
                                               attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)),
                     .sms = attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
                     .memory_bytes = memory,
                     .l2_bytes = static_cast<std::uint64_t>(attribute(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE)),
                     .clock_mhz = attribute(CU_DEVICE_ATTRIBUTE_CLOCK_RATE) / 1000.0,
                     .memory_clock_mhz = attribute(CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE) / 1000.0,
                     .bus_bits = attribute(CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH),
                     .integrated = attribute(CU_DEVICE_ATTRIBUTE_INTEGRATED) != 0,
                     .ecc = attribute(CU_DEVICE_ATTRIBUTE_ECC_ENABLED) != 0};
  std::array<char, 256> text{};
  if (driver().cuDeviceGetPCIBusId.status(text.data(), sizeof text - 1, handle) == CUDA_SUCCESS)
    gpu.pci_address = text.data();
  driver().cuDeviceGetName(text.data(), sizeof text - 1, handle);
  const std::string name = text.data();
  return {.name = name, .uuid = uuid_of(handle, name.find(" MIG ") != std::string::npos), .gpu = gpu};
}

}  // namespace

std::vector<core::Device> list_gpus() {
  const CUresult started = driver().cuInit.status(0);
  int count = 0;
  try {
    if (started != CUDA_SUCCESS && started != CUDA_ERROR_NO_DEVICE) raise(Failure<CUresult>{"cuInit", started});
    if (started == CUDA_SUCCESS) driver().cuDeviceGetCount(&count);
    std::vector<core::Device> devices(static_cast<std::size_t>(count));
    for (int ordinal = 0; core::Device & device : devices) device = device_at(ordinal++);
    if (count > 0) return devices;
  } catch (const std::runtime_error& error) {
    throw core::DeviceUnusable(fmt::format("NVIDIA's driver does not work: {}", error.what()),
                               "see what `nvidia-smi` says; after a driver update, reboot");
  }
  throw NoGpu("NVIDIA's driver sees no GPU", "check `nvidia-smi` and CUDA_VISIBLE_DEVICES");
}

}  // namespace truepeak::cuda
