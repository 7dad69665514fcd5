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

core::DeviceRun finish_device(const OpenDevice& opened, Checked checked, core::RunInfo& run) {
  std::ranges::copy(opened.notes(), std::back_inserter(checked.run.notes));
  checked.run.cut_short = !checked.complete;
  run.complete = run.complete && checked.complete;
  run.libraries.merge(opened.libraries());
  return std::move(checked.run);
}

}  // namespace truepeak::app
