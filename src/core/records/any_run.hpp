#pragma once

#include <variant>
#include <vector>

#include "core/records/run.hpp"
#include "core/records/sweep.hpp"
#include "core/records/watched.hpp"

namespace truepeak::core {

// For code that saves or shows the record of whichever command.
using AnyRun = std::variant<BenchmarkRun, GemmRun, SweepRun, WatchRun>;

inline const RunInfo& info_of(const AnyRun& any) {
  return *std::visit([](const RunInfo& info) { return &info; }, any);
}

inline RunKind kind_of(const AnyRun& any) {
  return std::visit([](const auto& run) { return run.kind; }, any);
}

// Those whose record is a `Part`. With DeviceRun, that is those that ran benchmarks.
template <typename Part = DeviceUse>
std::vector<const Part*> devices_of(const AnyRun& any) {
  std::vector<const Part*> devices;
  const auto collect = [&](const auto& run) {
    if constexpr (std::is_convertible_v<decltype(run.devices.data()), const Part*>) {
      for (const Part& device : run.devices) devices.push_back(&device);
    }
  };
  std::visit(collect, any);
  return devices;
}

}  // namespace truepeak::core
