#pragma once

#include <array>
#include <optional>

#include "core/catalog/device.hpp"
#include "platform/shared_library.hpp"
#include "telemetry/nvml_abi.hpp"

namespace truepeak::telemetry {

// Every function is optional: NVML drops old ones, and old drivers lack new ones.
template <typename... Arguments>
nvml::Status call(const platform::SharedLibrary& library, const char* name, Arguments... arguments) {
  auto* function = library.find<nvml::Status(Arguments...)>(name);
  return function != nullptr ? function(arguments...) : -1;
}

// A GPU, or a MIG slice, to ask NVML about.
struct NvmlDevice {
  platform::SharedLibrary library;
  nvml::Handle handle = nullptr;

  template <typename Value, typename... Selectors>
  std::optional<Value> get(const char* function, Selectors... selectors) const {
    Value value{};
    if (call(library, function, handle, selectors..., &value) != nvml::success) return std::nullopt;
    return value;
  }

  [[nodiscard]] std::optional<double> field(unsigned id, unsigned scope = 0) const {
    nvml::FieldValue field{.id = id, .scope = scope};
    if (call(library, "nvmlDeviceGetFieldValues", handle, 1, &field) != nvml::success || field.status != nvml::success)
      return std::nullopt;
    if (field.type == nvml::unsigned_type) return static_cast<unsigned>(field.bits);
    if (field.type == nvml::long_long_type) return static_cast<double>(field.bits);
    return std::nullopt;
  }

  // Only Windows has one.
  [[nodiscard]] std::optional<core::DriverModel> driver_model() const {
    constexpr std::array by_number{core::DriverModel::wddm, core::DriverModel::tcc, core::DriverModel::mcdm};
    for (const char* function : {"nvmlDeviceGetDriverModel_v2", "nvmlDeviceGetDriverModel"}) {
      unsigned current = 0;
      if (get<unsigned>(function, &current) && current < by_number.size()) return by_number.at(current);
    }
    return std::nullopt;
  }

  // Of a function that lists processes.
  [[nodiscard]] std::optional<unsigned> count(const char* function) const {
    unsigned size = 0;
    const nvml::Status status = call(library, function, handle, &size, static_cast<void*>(nullptr));
    if (status != nvml::success && status != nvml::insufficient_size) return std::nullopt;
    return size;
  }
};

}  // namespace truepeak::telemetry
