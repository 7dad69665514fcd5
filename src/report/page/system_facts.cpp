#include <fmt/format.h>

#include <algorithm>

#include "report/page/composing.hpp"
#include "report/summary/run_summary.hpp"

namespace truepeak::report {
namespace {

std::string hardware_text(const core::Device& device) {
  std::vector<std::string> parts{device_title(device, false)};
  if (device.cpu) parts.push_back(fmt::format("{:.0f} MHz", device.cpu->clock_mhz));
  // A GPU that the driver could not open has no facts.
  if (device.gpu && device.gpu->sms > 0) {
    parts.push_back(fmt::format("{} SMs, capability {}, {}, ECC {}", device.gpu->sms, device.gpu->capability,
                                core::format_bytes(static_cast<double>(device.gpu->memory_bytes)),
                                device.gpu->ecc ? "on" : "off"));
  }
  const core::BoardSettings& settings = device.settings;
  if (settings.max_clock_mhz) parts.push_back(fmt::format("up to {:.0f} MHz", *settings.max_clock_mhz));
  if (settings.default_power_limit_w)
    parts.push_back(fmt::format("{:.0f} W by default", *settings.default_power_limit_w));
  if (settings.max_link) parts.push_back("PCIe up to " + to_string(*settings.max_link));
  if (settings.vbios) parts.push_back("VBIOS " + *settings.vbios);
  return fmt::format("{}", fmt::join(parts, ", "));
}

}  // namespace

Facts system_facts(const core::AnyRun& run) {
  Facts facts;
  for (const core::DeviceUse* each : devices_of(run)) {
    const std::string text = hardware_text(each->device);
    const std::string ordinal =
        each->device.gpu && has_several_gpus(run) ? fmt::format(" {}", each->device.gpu->ordinal) : "";
    if (const auto alike = std::ranges::find(facts, text, &Fact::text); alike != facts.end()) {
      alike->name += "," + ordinal;
    } else {
      facts.push_back({(each->device.cpu ? "CPU" : "GPU") + ordinal, text});
    }
  }
  std::vector<std::string> software{info_of(run).host.system};
  for (const auto& [name, version] : info_of(run).libraries) software.push_back(fmt::format("{} {}", name, version));
  facts.push_back({"Software", fmt::format("{}", fmt::join(software, ", "))});
  facts.push_back({"Time", info_of(run).time});
  return facts;
}

Facts identifiers_of(const core::AnyRun& run) {
  Facts facts{{"Host", info_of(run).host.name}};
  for (const core::DeviceUse* each : devices_of(run)) {
    const std::string owner = each->device.gpu ? fmt::format(" of GPU {}", each->device.gpu->ordinal) : "";
    if (each->device.uuid) facts.push_back({"UUID" + owner, *each->device.uuid});
    if (each->device.settings.serial) facts.push_back({"Serial number" + owner, *each->device.settings.serial});
  }
  return facts;
}

}  // namespace truepeak::report
