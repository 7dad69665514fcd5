// Stands in for the back end in a build without Vulkan's headers or glslang.

#include "backends/vulkan/vulkan_backend.hpp"

namespace truepeak::vulkan {

std::unique_ptr<measure::Target> open_gpu(const core::Device& /*device*/, const Scale& /*scale*/) {
  throw measure::CannotRun(
      "this truepeak was built without Vulkan's headers or glslang; build it with scripts/build, which installs them");
}

}  // namespace truepeak::vulkan
