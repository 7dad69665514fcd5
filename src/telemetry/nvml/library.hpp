#pragma once

// Without this the header maps a plain name to the function's newest version, which an old driver lacks.
#define NVML_NO_UNVERSIONED_FUNC_DEFS
#include <nvml.h>

#include <optional>
#include <tuple>
#include <type_traits>

#include "core/catalog/device.hpp"
#include "platform/shared_library.hpp"

// The driver's function of this name. It may be null: NVML drops old functions, and old drivers lack new ones.
#define TRUEPEAK_NVML(name) find_in_nvml<decltype(name)>(#name)

namespace truepeak::telemetry {

// Nothing if it is missing or does not start.
const std::optional<platform::SharedLibrary>& nvml_library();

template <typename Function>
Function* find_in_nvml(const char* name) {
  const auto& library = nvml_library();
  return library ? library->find<Function>(name) : nullptr;
}

template <typename... Parameters>
nvmlReturn_t call(nvmlReturn_t (*function)(Parameters...), std::type_identity_t<Parameters>... arguments) {
  return function != nullptr ? function(arguments...) : NVML_ERROR_FUNCTION_NOT_FOUND;
}

// What a function writes to its last parameter.
template <typename... Parameters>
auto ask(nvmlReturn_t (*function)(Parameters...), auto... arguments) {
  using Last = std::tuple_element_t<sizeof...(Parameters) - 1, std::tuple<Parameters...>>;
  std::remove_pointer_t<Last> value{};
  return call(function, arguments..., &value) == NVML_SUCCESS ? std::optional(value) : std::nullopt;
}

// The same for a structure that must first say which version of it is meant.
template <typename Record>
std::optional<Record> ask_versioned(nvmlReturn_t (*function)(nvmlDevice_t, Record*), nvmlDevice_t device,
                                    unsigned version) {
  Record record{.version = version};
  return call(function, device, &record) == NVML_SUCCESS ? std::optional(record) : std::nullopt;
}

// The whole card, which is what has the sensors. For a MIG slice, slice_of() is the slice; otherwise it is the same.
std::optional<nvmlDevice_t> board_of(const core::Device& device);
std::optional<nvmlDevice_t> slice_of(const core::Device& device);

std::optional<double> read_field(nvmlDevice_t device, unsigned id, unsigned scope = 0);

// Only Windows has one.
std::optional<core::DriverModel> driver_model_of(nvmlDevice_t device);

}  // namespace truepeak::telemetry
