// What joins the GPUs. A GPU's "peers" gives, by ordinal, the "access" to it and the "gbps" of a copy to it. Its
// "nvlinks" says where each leads: an ordinal, "switch", "asleep" (to a switch), "hidden" or "down".

#include <nvml.h>

#include <cstddef>
#include <cstdlib>
#include <set>

#include "scripted/machine.hpp"

namespace {

std::set<std::pair<const scripted::Gpu*, const scripted::Gpu*>> enabled_peers;

unsigned ordinal_of(const scripted::Gpu& gpu) {
  unsigned ordinal = 0;
  while (&scripted::machine().gpus.at(ordinal) != &gpu) ++ordinal;
  return ordinal;
}

nlohmann::json route_to(const scripted::Gpu& peer) {
  const auto nothing = nlohmann::json::object();
  return scripted::gpu().script.value("peers", nothing).value(std::to_string(ordinal_of(peer)), nothing);
}

// Null where the GPU has no such link.
nlohmann::json far_end(void* device, unsigned link) {
  const auto links = scripted::gpu_of(device).script.value("nvlinks", nlohmann::json::array());
  return link < links.size() ? links[link] : nlohmann::json();
}

nvmlReturn_t give_place(unsigned ordinal, nvmlPciInfo_t* info) {
  *info = {.bus = 0xA0 + ordinal};
  return NVML_SUCCESS;
}

}  // namespace

bool scripted::answer_nvlink_field(void* device, void* field_value) {
  auto& field = *static_cast<nvmlFieldValue_t*>(field_value);
  const nlohmann::json& script = gpu_of(device).script;
  const bool per_link = script.value("speed_per_link", true);
  if (field.fieldId == NVML_FI_DEV_NVLINK_GET_STATE && far_end(device, field.scopeId) == "asleep") {
    field.value.uiVal = NVML_NVLINK_STATE_SLEEP;
  } else if (field.fieldId == (per_link ? NVML_FI_DEV_NVLINK_GET_SPEED : NVML_FI_DEV_NVLINK_SPEED_MBPS_COMMON)) {
    field.value.uiVal = script.value("nvlink_mbps", 0U);
  } else {
    return false;
  }
  field.valueType = NVML_VALUE_TYPE_UNSIGNED_INT;
  field.nvmlReturn = NVML_SUCCESS;
  return true;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name,readability-named-parameter)
CUresult cuCtxGetCurrent(CUcontext* context) {
  *context = reinterpret_cast<CUcontext>(scripted::Machine::current);
  return CUDA_SUCCESS;
}
CUresult cuCtxEnablePeerAccess(CUcontext context, unsigned) {
  const scripted::Gpu& peer = scripted::gpu_of(context);
  if (&peer == &scripted::gpu() || peer.context_holders == 0) std::abort();
  if (!route_to(peer).value("access", false)) return CUDA_ERROR_PEER_ACCESS_UNSUPPORTED;
  return enabled_peers.emplace(&scripted::gpu(), &peer).second ? CUDA_SUCCESS : CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED;
}
CUresult cuCtxDisablePeerAccess(CUcontext context) {
  if (enabled_peers.erase({&scripted::gpu(), &scripted::gpu_of(context)}) == 0) std::abort();
  return CUDA_SUCCESS;
}
CUresult cuMemcpyPeerAsync(CUdeviceptr to, CUcontext receiver, CUdeviceptr from, CUcontext sender, std::size_t bytes,
                           CUstream stream) {
  scripted::Gpu& source = scripted::gpu();
  scripted::Gpu& peer = scripted::gpu_of(receiver);
  if (&scripted::gpu_of(sender) != &source || &scripted::gpu_of(stream) != &source) return CUDA_ERROR_INVALID_CONTEXT;
  if (source.begin("p2p") == scripted::Fault::none) peer.contents[to] = source.contents.at(from);
  source.link_awake = peer.link_awake = true;
  source.move("p2p", static_cast<double>(bytes), route_to(peer).value("gbps", 37.0) * 1e9);
  return source.error;
}

nvmlReturn_t nvmlDeviceGetPciInfo_v3(nvmlDevice_t device, nvmlPciInfo_t* info) {
  return give_place(ordinal_of(scripted::gpu_of(device)), info);
}
nvmlReturn_t nvmlDeviceGetNvLinkState(nvmlDevice_t device, unsigned link, nvmlEnableState_t* state) {
  const nlohmann::json end = far_end(device, link);
  if (end.is_null()) return NVML_ERROR_NOT_SUPPORTED;
  *state = end == "down" || end == "asleep" ? NVML_FEATURE_DISABLED : NVML_FEATURE_ENABLED;
  return NVML_SUCCESS;
}
nvmlReturn_t nvmlDeviceGetNvLinkRemoteDeviceType(nvmlDevice_t device, unsigned link, nvmlIntNvLinkDeviceType_t* type) {
  const nlohmann::json end = far_end(device, link);
  *type = end == "switch" || end == "asleep" ? NVML_NVLINK_DEVICE_TYPE_SWITCH : NVML_NVLINK_DEVICE_TYPE_GPU;
  return NVML_SUCCESS;
}
nvmlReturn_t nvmlDeviceGetNvLinkRemotePciInfo_v2(nvmlDevice_t device, unsigned link, nvmlPciInfo_t* info) {
  const nlohmann::json end = far_end(device, link);
  return end.is_number() ? give_place(end.get<unsigned>(), info) : NVML_ERROR_NOT_SUPPORTED;
}
nvmlReturn_t nvmlDeviceGetTopologyCommonAncestor(nvmlDevice_t, nvmlDevice_t, nvmlGpuTopologyLevel_t* level) {
  *level = scripted::machine().script.value("pcie_switch", false) ? NVML_TOPOLOGY_SINGLE : NVML_TOPOLOGY_SYSTEM;
  return NVML_SUCCESS;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name,readability-named-parameter)
