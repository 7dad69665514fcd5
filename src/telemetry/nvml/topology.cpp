#include <algorithm>
#include <array>
#include <map>

#include "telemetry/nvml.hpp"
#include "telemetry/nvml/library.hpp"

namespace truepeak::telemetry {
namespace {

// NVML_NVLINK_MAX_LINKS of the newest header. Older ones stop at 18, whatever the driver has.
constexpr unsigned most_nvlinks = 36;

// Domain, bus and device. The text of an address has several spellings.
using BusPlace = std::array<unsigned, 3>;

BusPlace place_of(const nvmlPciInfo_t& info) { return {info.domain, info.bus, info.device}; }

struct Wiring {
  core::PeerEnd end;
  std::map<BusPlace, int> links_to;
  std::optional<double> link_rate;
};

void add_active_link(nvmlDevice_t gpu, unsigned link, Wiring& wiring) {
  ++wiring.end.active_nvlinks;
  if (ask(TRUEPEAK_NVML(nvmlDeviceGetNvLinkRemoteDeviceType), gpu, link) == NVML_NVLINK_DEVICE_TYPE_SWITCH) {
    ++wiring.end.switch_nvlinks;
  } else if (const auto remote = ask(TRUEPEAK_NVML(nvmlDeviceGetNvLinkRemotePciInfo_v2), gpu, link)) {
    ++wiring.links_to[place_of(*remote)];
  }
  auto megabytes = read_field(gpu, NVML_FI_DEV_NVLINK_GET_SPEED, link);
  if (megabytes.value_or(0) <= 0) megabytes = read_field(gpu, NVML_FI_DEV_NVLINK_SPEED_MBPS_COMMON);
  if (megabytes && *megabytes > 0) wiring.link_rate = std::max(wiring.link_rate.value_or(0), *megabytes * core::mega);
}

Wiring wiring_of(nvmlDevice_t gpu, BoardSensor& sensor) {
  const core::Reading reading = sensor.read();
  // This process has a context on each GPU, and is one of those listed.
  Wiring wiring{.end = {.other_processes = std::max(reading.other_processes.value_or(0) - 1, 0),
                        .link = reading.link,
                        .max_link = sensor.settings().max_link}};
  // Numbers may be left out, so a refusal does not end the list.
  for (unsigned link = 0; link < most_nvlinks; ++link) {
    const auto state = ask(TRUEPEAK_NVML(nvmlDeviceGetNvLinkState), gpu, link);
    if (!state) continue;
    if (*state == NVML_FEATURE_ENABLED ||
        read_field(gpu, NVML_FI_DEV_NVLINK_GET_STATE, link) == NVML_NVLINK_STATE_SLEEP) {
      add_active_link(gpu, link, wiring);
    } else {
      ++wiring.end.inactive_nvlinks;
    }
  }
  return wiring;
}

}  // namespace

std::optional<core::PeerPath> path_between(const core::Device& source, const core::Device& peer) {
  const auto source_board = board_of(source);
  const auto peer_board = board_of(peer);
  const auto source_sensor = nvml_sensor(source);
  const auto peer_sensor = nvml_sensor(peer);
  if (!source_board || !peer_board || !source_sensor || !peer_sensor) return std::nullopt;
  Wiring from = wiring_of(*source_board, *source_sensor);
  const Wiring to = wiring_of(*peer_board, *peer_sensor);
  core::PeerPath path{
      .source = from.end, .peer = to.end, .nvlink_rate = from.link_rate ? from.link_rate : to.link_rate};
  if (const auto info = ask(TRUEPEAK_NVML(nvmlDeviceGetPciInfo_v3), *peer_board))
    path.pair_nvlinks = from.links_to[place_of(*info)];
  for (const auto& links_to : {from.links_to, to.links_to}) {
    for (const auto& [place, count] : links_to) path.widest_pair_nvlinks = std::max(path.widest_pair_nvlinks, count);
  }
  if (const auto level = ask(TRUEPEAK_NVML(nvmlDeviceGetTopologyCommonAncestor), *source_board, *peer_board))
    path.same_pcie_switch = *level < NVML_TOPOLOGY_HOSTBRIDGE;
  return path;
}

}  // namespace truepeak::telemetry
