#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "core/base/link.hpp"
#include "core/catalog/board.hpp"

namespace truepeak::core {

enum class Backend { cuda, cpu };

constexpr auto ids_of(Backend /*tag*/) {
  return ids_by_value<Backend>({{Backend::cuda, "cuda"}, {Backend::cpu, "cpu"}});
}

// What the CUDA driver says of a GPU.
struct GpuFacts {
  int ordinal = 0;
  std::string capability;  // "9.0"
  int sms = 0;
  std::uint64_t memory_bytes = 0;
  std::uint64_t l2_bytes = 0;
  double clock_mhz = 0;  // nominal
  double memory_clock_mhz = 0;
  int bus_bits = 0;
  bool integrated = false;
  bool ecc = false;
  std::optional<std::string> pci_address;
  std::optional<std::string> model;  // of a Jetson, from its device tree: the driver calls every Orin "Orin"
};

struct CpuFacts {
  int cores = 0;  // physical cores that this process may use
  std::string instruction_set;
  double fp64_per_cycle = 0;  // of one core
  bool rate_confirmed = false;
  double clock_mhz = 0;  // measured, with all cores lightly loaded
};

// How Windows drives a GPU. Under WSL that is WDDM too, but its settings are on the Windows side.
enum class DriverModel { wddm, tcc, mcdm, wsl };

constexpr auto ids_of(DriverModel /*tag*/) {
  using enum DriverModel;
  return ids_by_value<DriverModel>({{wddm, "wddm"}, {tcc, "tcc"}, {mcdm, "mcdm"}, {wsl, "wsl"}});
}

// What NVML and the operating system add.
struct BoardSettings {
  std::optional<std::string> serial;
  std::optional<std::string> vbios;
  std::optional<double> max_clock_mhz;
  std::optional<double> default_power_limit_w;
  std::optional<double> max_power_limit_w;
  std::optional<Link> max_link;  // the best that NVML expects of this board in this machine
  std::optional<int> slot_lanes;
  std::optional<DriverModel> driver_model;  // nothing on Linux
  std::optional<bool> on_battery;           // nothing without a battery
  std::optional<int> smi_index;             // its number in nvidia-smi, where that shows several GPUs
  std::optional<std::string> power_mode;    // a Jetson's, or a laptop's power plan
  std::optional<bool> virtual_machine;      // whose host may have other guests
};

// A live device, as it describes itself.
struct Device {
  std::string name;
  Backend backend = Backend::cuda;
  std::optional<std::string> uuid;
  std::optional<GpuFacts> gpu;
  std::optional<CpuFacts> cpu;
  BoardSettings settings;
};

// The catalog's board that fits the device's name and facts, or else one built from those facts.
Board identify(const Device& device);

}  // namespace truepeak::core
