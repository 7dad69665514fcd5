#pragma once

#include "app/checkup/outcome.hpp"
#include "core/subjects/sweep/plan.hpp"

namespace truepeak::app {

struct SweepRequest {
  core::SweepTopic topic;
  core::Axis axis = core::Axis::size;
  core::SweepRange range;
  DeviceRequest devices;
  core::Data data = core::Data::random;
};

// The ids that can be swept.
std::vector<std::string> sweep_names();

// The sweep that someone means by an id, --over and --metric, with the rest left open. Throws BadInput.
SweepRequest sweep_named(std::string_view name, std::optional<core::Axis> axis,
                         const std::optional<std::string>& format);

// Throws BadInput or DeviceUnusable, but only before it measures anything.
Outcome<core::SweepRun> sweep(const SweepRequest& request, const Observer& observer);

}  // namespace truepeak::app
