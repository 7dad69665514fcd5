#include "query/profile.hpp"

#include <algorithm>
#include <limits>

#include "core/catalog/board_names.hpp"

namespace truepeak::query {

Profiler::Profiler(const ProfileRequest& request) {
  if (request.gpu) named_ = core::find_board(*request.gpu);
  for (const std::string& name : request.on) others_.push_back(core::find_board(name));
}

void Profiler::add(core::Trace trace) {
  for (auto& [index, gpu] : trace.gpus) {
    core::ProfiledDevice device{.name = gpu.name.value_or("unknown GPU"),
                                .rank = trace.rank,
                                .world_size = trace.world_size,
                                .index = index,
                                .file = trace.file,
                                .format = trace.format};
    std::ranges::sort(gpu.events, {}, &core::GpuEvent::start);
    core::Nanoseconds busy_until = std::numeric_limits<core::Nanoseconds>::min();
    for (const core::GpuEvent& event : gpu.events) {
      const core::Nanoseconds from = std::max(busy_until, event.start);
      busy_until = std::max(busy_until, event.end);
      device.trace.busy_seconds += static_cast<double>(busy_until - from) / core::giga;
      if (event.kind != core::GpuEventKind::kernel) continue;
      ++device.trace.kernels;
      device.trace.kernel_seconds += static_cast<double>(event.end - event.start) / core::giga;
    }
    samples_.push_back({device});
  }
}

core::Profile Profiler::finish() && {
  core::Profile profile;
  for (core::StepSample& sample : samples_) profile.devices.push_back(std::move(sample.device));
  return profile;
}

}  // namespace truepeak::query
