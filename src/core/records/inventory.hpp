#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/catalog/device.hpp"
#include "core/records/run.hpp"

namespace truepeak::core {

struct BenchmarkEntry {
  std::string id;
  std::string summary;
  std::optional<std::string> reason;  // why it is unavailable
};

struct DeviceEntry {
  Device device;
  std::vector<std::string> notes;
  std::optional<std::string> error;
  std::vector<BenchmarkEntry> benchmarks;
};

struct LibraryFile {
  std::string name;
  std::string file;
  std::string origin;  // pip, pytorch, conda, toolkit, system or variable
};

// What could be measured on this machine.
struct Inventory {
  Libraries libraries;
  std::vector<LibraryFile> library_files;
  std::vector<std::string> notes;
  std::vector<DeviceEntry> devices;
  std::vector<std::string> groups;  // of benchmarks
};

}  // namespace truepeak::core
