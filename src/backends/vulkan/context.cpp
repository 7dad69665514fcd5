#include "backends/vulkan/context.hpp"

#include "measure/workload.hpp"

namespace truepeak::vulkan {
namespace {

QueueFamily choose_family(const Api& api, const Adapter& adapter) {
  const auto families = list_of<VkQueueFamilyProperties>(api.vkGetPhysicalDeviceQueueFamilyProperties, adapter.handle);
  for (std::uint32_t index = 0; index < families.size(); ++index) {
    const VkQueueFamilyProperties& family = families[index];
    if ((family.queueFlags & VK_QUEUE_COMPUTE_BIT) != 0 && family.timestampValidBits > 0) {
      return {index, family.timestampValidBits};
    }
  }
  throw measure::CannotRun("Vulkan has no compute queue with timestamps on this GPU");
}

Owned<VkDevice> create_device(const Api& api, const Adapter& adapter, QueueFamily family) {
  VkPhysicalDeviceRayTracingPipelineFeaturesKHR pipelines{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_TRACING_PIPELINE_FEATURES_KHR, .rayTracingPipeline = VK_TRUE};
  VkPhysicalDeviceAccelerationStructureFeaturesKHR structures{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ACCELERATION_STRUCTURE_FEATURES_KHR,
      .pNext = &pipelines,
      .accelerationStructure = VK_TRUE};
  const VkPhysicalDeviceVulkan12Features features{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
                                                  .pNext = &structures,
                                                  .bufferDeviceAddress = VK_TRUE};
  const float priority = 1;
  const VkDeviceQueueCreateInfo queue{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                      .queueFamilyIndex = family.index,
                                      .queueCount = 1,
                                      .pQueuePriorities = &priority};
  const VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                .pNext = &features,
                                .queueCreateInfoCount = 1,
                                .pQueueCreateInfos = &queue,
                                .enabledExtensionCount = ray_tracing_extensions.size(),
                                .ppEnabledExtensionNames = ray_tracing_extensions.data()};
  VkDevice handle = nullptr;
  api.vkCreateDevice(adapter.handle, &info, nullptr, &handle);
  return {handle, [destroy = api.vkDestroyDevice](VkDevice owned) { destroy(owned, nullptr); }};
}

}  // namespace

Context::Context(const std::string& uuid)
    : adapter(choose_adapter(instance.adapters(), uuid)),
      family(choose_family(api, adapter)),
      owned_device(create_device(api, adapter, family)) {}

}  // namespace truepeak::vulkan
