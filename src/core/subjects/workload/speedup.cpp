#include "core/subjects/workload/speedup.hpp"

#include <algorithm>

#include "core/records/workload_ids.hpp"

namespace truepeak::core {
namespace {

// The CPU gets fewer transforms or bodies and a smaller dense matrix, so those sizes do not count.
bool same_kind(const Result& one, const Result& other) {
  const auto param = [](const Result& result, const char* key) {
    return result.params.contains(key) ? std::optional(result.params.at(key)) : std::nullopt;
  };
  constexpr std::array keys{"format", "variant", "matrix", "rows", "nonzeros", "length"};
  return one.id == other.id && other.measured() != nullptr &&
         std::ranges::all_of(keys, [&](const char* key) { return param(one, key) == param(other, key); });
}

Speedup speedup_of(const Result& gpu, const Footprint& call, const Result& cpu) {
  const double rate = main_figure(*gpu.measured(), gpu.unit()).value;
  Speedup speedup{.cpu_value = main_figure(*cpu.measured(), cpu.unit()).value,
                  .threads = std::get<std::uint64_t>(cpu.params.at("threads")),
                  .library = text_in(cpu.params, "library")};
  if (cpu.params.contains("order")) speedup.cpu_order = std::get<std::uint64_t>(cpu.params.at("order"));
  speedup.without_transfers = rate / speedup.cpu_value;
  const double amount = call.amount(gpu.unit());
  if (call.transfer_seconds) speedup.with_transfers = amount / (amount / rate + *call.transfer_seconds) / speedup.cpu_value;
  return speedup;
}

}  // namespace

void compare_with_cpu(BenchmarkRun& run) {
  const auto cpu = std::ranges::find_if(run.devices, [](const DeviceRun& each) { return each.device.cpu.has_value(); });
  if (cpu == run.devices.end()) return;
  for (DeviceRun& gpu : run.devices) {
    for (Result& result : gpu.results) {
      if (&gpu == &*cpu || !is_workload(result.id) || result.measured() == nullptr) continue;
      const auto call = footprint_in(result.measured()->details);
      const auto twin = std::ranges::find_if(cpu->results, [&](const Result& each) { return same_kind(result, each); });
      if (call && twin != cpu->results.end()) result.speedup = speedup_of(result, *call, *twin);
    }
  }
}

}  // namespace truepeak::core
