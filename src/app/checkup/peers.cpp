#include "app/checkup/peers.hpp"

#include <algorithm>

#include "telemetry/nvml.hpp"
#include "telemetry/pci.hpp"

namespace truepeak::app {

DeviceChoice choose_devices_for(const DeviceRequest& request, std::span<const Selected> selected) {
  DeviceChoice choice = choose_devices(request);
  const bool pairs_wanted =
      std::ranges::any_of(selected, [](const Selected& each) { return each.by_id && each.benchmark.id == "p2p"; });
  if (!pairs_wanted || !request.names.empty() || choice.gpus.empty()) return choice;
  return {.gpus = visible_gpus()};
}

std::vector<measure::Benchmark> with_peers(std::span<const measure::Benchmark> cases, const core::Device& source,
                                           std::span<const core::Device> gpus) {
  std::vector<measure::Benchmark> all;
  for (const measure::Benchmark& each : cases) {
    if (each.id != "p2p" || !source.gpu || gpus.size() < 2) {
      all.push_back(each);
      continue;
    }
    for (const core::Device& peer : gpus) {
      if (peer.gpu->ordinal != source.gpu->ordinal) all.emplace_back(each).chosen.peer = peer;
    }
  }
  return all;
}

core::Details path_details(const core::Device& source, const core::Device& peer) {
  auto path = telemetry::path_between(source, peer);
  if (!path) return {};
  path->source.slot_lanes = source.settings.slot_lanes;
  if (const auto& address = peer.gpu->pci_address) path->peer.slot_lanes = telemetry::slot_lanes(*address);
  return core::details_of(*path);
}

}  // namespace truepeak::app
