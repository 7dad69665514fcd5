#include <fmt/format.h>

#include <array>

#include "backends/cuda/cuda_backend.hpp"
#include "backends/cuda/driver.hpp"
#include "platform/system.hpp"

namespace truepeak::cuda {
namespace {

std::string uuid_of(const core::Device& device) {
  CUuuid uuid{};
  driver().cuDeviceGetUuid_v2(&uuid, handle_of(device.gpu.value().ordinal));
  std::string text = device.name.find(" MIG ") != std::string::npos ? "MIG" : "GPU";
  for (int i = 0; i < 16; ++i) {
    const bool new_group = i == 0 || i == 4 || i == 6 || i == 8 || i == 10;
    text += fmt::format("{}{:02x}", new_group ? "-" : "", static_cast<unsigned char>(uuid.bytes[i]));
  }
  return text;
}

core::Device device_at(int ordinal) {
  const CUdevice handle = handle_of(ordinal);
  const auto attribute = [&](CUdevice_attribute which) { return attribute_of(ordinal, which); };
  std::size_t memory = 0;
  device_queries().cuDeviceTotalMem(&memory, handle);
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
  if (device_queries().cuDeviceGetPCIBusId.status(text.data(), sizeof text - 1, handle) == CUDA_SUCCESS)
    gpu.pci_address = text.data();
  if (const auto model =
          gpu.integrated ? platform::first_line(platform::system_path("/proc/device-tree/model")) : std::nullopt)
    gpu.model = model->substr(0, model->find('\0'));
  device_queries().cuDeviceGetName(text.data(), sizeof text - 1, handle);
  return {.name = text.data(), .gpu = gpu};
}

std::vector<core::Device> named_gpus() {
  const CUresult started = device_queries().cuInit.status(0);
  if (started == CUDA_ERROR_NO_DEVICE) return {};
  if (started != CUDA_SUCCESS) raise(Failure<CUresult>{"cuInit", started});
  int count = 0;
  device_queries().cuDeviceGetCount(&count);
  std::vector<core::Device> devices(static_cast<std::size_t>(count));
  for (int ordinal = 0; core::Device & device : devices) device = device_at(ordinal++);
  return devices;
}

}  // namespace

std::vector<core::Device> list_gpus() {
  std::vector<core::Device> devices;
  try {
    devices = named_gpus();
    for (core::Device& device : devices) device.uuid = uuid_of(device);
  } catch (const core::DeviceUnusable& error) {
    if (devices.empty()) throw;
    throw OldDriver(error, devices);
  } catch (const std::runtime_error& error) {
    throw core::DeviceUnusable(fmt::format("NVIDIA's driver does not work: {}", error.what()),
                               "see what `nvidia-smi` says; after a driver update, reboot");
  }
  if (devices.empty()) throw NoGpu("NVIDIA's driver sees no GPU", "check `nvidia-smi` and CUDA_VISIBLE_DEVICES");
  return devices;
}

}  // namespace truepeak::cuda
