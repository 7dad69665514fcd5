#include "app/checkup/outcome.hpp"

#include <fmt/chrono.h>

#include <algorithm>
#include <ctime>
#include <random>

#include "platform/system.hpp"

namespace truepeak::app {

core::RunInfo new_run_info(std::vector<std::string> notes) {
  std::random_device random;
  return {.id = fmt::format("{:08x}{:08x}", random(), random()),
          .time = fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", fmt::gmtime(std::time(nullptr))),
          .host = {platform::host_name(), platform::operating_system()},
          .notes = std::move(notes)};
}

void finish_device(const OpenDevice& opened, const measure::Stopwatch& since, core::DeviceRun& device,
                   core::RunInfo& run) {
  device.seconds = since.seconds();
  std::ranges::copy(opened.notes(), std::back_inserter(device.notes));
  run.complete = run.complete && !device.cut_short;
  run.libraries.merge(opened.libraries());
}

core::DeviceUnusable unavailable_error(std::string_view name, const core::Result& result, const core::Device& device) {
  return core::DeviceUnusable(fmt::format("{} is unavailable on {}: {}", name, device.name, result.reason()));
}

}  // namespace truepeak::app
