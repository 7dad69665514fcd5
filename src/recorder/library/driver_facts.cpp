#include "recorder/library/driver_facts.hpp"

#include "platform/shared_library.hpp"

namespace truepeak::recorder {
namespace {

// A fact that the driver cannot give stays empty.
template <typename... Arguments>
void ask_driver(const char* name, Arguments... arguments) {
  std::string absent;
  const auto driver = platform::SharedLibrary::open("TRUEPEAK_CUDA_DRIVER", {"libcuda.so.1"}, absent);
  if (auto* function = driver ? driver->find<int(Arguments...)>(name) : nullptr) function(arguments...);
}

}  // namespace

int driver_version() {
  int version = 0;
  ask_driver("cuDriverGetVersion", &version);
  return version;
}

std::pair<Device, std::string> describe_device(int number) {
  enum Attribute { sms = 16, major = 75, minor = 76 };
  Device device{.number = number};
  std::array<char, 256> name{};
  ask_driver("cuDeviceGetName", name.data(), static_cast<int>(name.size() - 1), number);
  ask_driver("cuDeviceGetAttribute", &device.sms, sms, number);
  ask_driver("cuDeviceGetAttribute", &device.major, major, number);
  ask_driver("cuDeviceGetAttribute", &device.minor, minor, number);
  ask_driver("cuDeviceTotalMem_v2", &device.memory_bytes, number);
  ask_driver("cuDeviceGetUuid_v2", device.uuid.data(), number);
  ask_driver("cuDeviceGetPCIBusId", device.pci_address.data(), static_cast<int>(device.pci_address.size() - 1), number);
  return {device, name.data()};
}

}  // namespace truepeak::recorder
