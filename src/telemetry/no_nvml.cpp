// Stands in for the folder nvml in a build without a CUDA toolkit, which opens no GPU.

#include "telemetry/nvml.hpp"

namespace truepeak::telemetry {

std::optional<std::string> driver_version() { return {}; }
std::unique_ptr<BoardSensor> nvml_sensor(const core::Device& /*device*/) { return {}; }
std::unique_ptr<Meter> nvml_meter(const core::Device& /*device*/, bool /*tell_new_processes*/) { return {}; }
std::optional<core::PeerPath> path_between(const core::Device& /*source*/, const core::Device& /*peer*/) { return {}; }
std::string nvml_problem() { return "this truepeak was built without a CUDA toolkit"; }

}  // namespace truepeak::telemetry
