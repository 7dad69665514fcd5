#include "telemetry/nvml/library.hpp"

#include <array>

#include "platform/system.hpp"
#include "telemetry/nvml.hpp"

namespace truepeak::telemetry {
namespace {

struct LoadedNvml {
  std::optional<platform::SharedLibrary> library;
  std::string problem;
};

std::vector<std::string> library_names() {
  if (platform::on_windows)
    return {platform::system_library("nvml.dll"), R"(C:\Program Files\NVIDIA Corporation\NVSMI\nvml.dll)"};
  return {"libnvidia-ml.so.1", "/usr/lib/wsl/lib/libnvidia-ml.so.1"};
}

LoadedNvml load_nvml() {
  std::string error;
  const auto library = platform::SharedLibrary::open("TRUEPEAK_NVML", library_names(), error);
  if (!library) return {.problem = error};
  const nvmlReturn_t status = call(library->find<decltype(nvmlInit_v2)>("nvmlInit_v2"));
  if (status == NVML_SUCCESS) return {library, "it does not know this GPU"};
  auto* describe = library->find<decltype(nvmlErrorString)>("nvmlErrorString");
  return {.problem = describe != nullptr ? describe(status) : "it did not start"};
}

const LoadedNvml& loaded_nvml() {
  static const LoadedNvml loaded = load_nvml();
  return loaded;
}

}  // namespace

const std::optional<platform::SharedLibrary>& nvml_library() { return loaded_nvml().library; }

std::string nvml_problem() { return loaded_nvml().problem; }

// NVML's indices ignore CUDA's order. A MIG slice's PCI address leads to the whole card.
std::optional<nvmlDevice_t> board_of(const core::Device& device) {
  if (device.uuid && device.uuid->starts_with("GPU-")) {
    if (const auto board = ask(TRUEPEAK_NVML(nvmlDeviceGetHandleByUUID), device.uuid->c_str())) return board;
  }
  const auto& address = device.gpu.value().pci_address;
  return address ? ask(TRUEPEAK_NVML(nvmlDeviceGetHandleByPciBusId_v2), address->c_str()) : std::nullopt;
}

std::optional<nvmlDevice_t> slice_of(const core::Device& device) {
  if (!device.uuid || !device.uuid->starts_with("MIG-")) return board_of(device);
  return ask(TRUEPEAK_NVML(nvmlDeviceGetHandleByUUID), device.uuid->c_str());
}

std::optional<double> read_field(nvmlDevice_t device, unsigned id, unsigned scope) {
  nvmlFieldValue_t field{.fieldId = id, .scopeId = scope};
  const nvmlReturn_t status = call(TRUEPEAK_NVML(nvmlDeviceGetFieldValues), device, 1, &field);
  if (status != NVML_SUCCESS || field.nvmlReturn != NVML_SUCCESS) return std::nullopt;
  if (field.valueType == NVML_VALUE_TYPE_UNSIGNED_INT) return field.value.uiVal;
  if (field.valueType == NVML_VALUE_TYPE_UNSIGNED_LONG_LONG) return static_cast<double>(field.value.ullVal);
  return std::nullopt;
}

std::optional<core::DriverModel> driver_model_of(nvmlDevice_t device) {
  constexpr std::array by_number{core::DriverModel::wddm, core::DriverModel::tcc, core::DriverModel::mcdm};
  for (auto* function : {TRUEPEAK_NVML(nvmlDeviceGetDriverModel_v2), TRUEPEAK_NVML(nvmlDeviceGetDriverModel)}) {
    nvmlDriverModel_t current{};
    if (ask(function, device, &current) && current < by_number.size()) return by_number.at(current);
  }
  return std::nullopt;
}

}  // namespace truepeak::telemetry
