#pragma once

#include <fmt/core.h>
#define VK_NO_PROTOTYPES
#include <vulkan/vulkan_core.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <type_traits>
#include <vector>

#include "measure/workload.hpp"

namespace truepeak::vulkan {

// Throws DeviceFault for a lost device, and CannotRun for any other error.
inline void require_success(VkResult status, const char* function) {
  if (status >= VK_SUCCESS) return;
  switch (status) {
    case VK_ERROR_DEVICE_LOST: throw measure::DeviceFault(fmt::format("Vulkan lost the device in {}", function));
    case VK_ERROR_OUT_OF_HOST_MEMORY: throw measure::CannotRun("too little host memory");
    case VK_ERROR_OUT_OF_DEVICE_MEMORY: throw measure::CannotRun("too little free memory on the device");
    default: throw measure::CannotRun(fmt::format("{} failed with VkResult {}", function, static_cast<int>(status)));
  }
}

template <typename Pointer>
struct Function;

// Calling it throws on an error.
template <typename Status, typename... Parameters>
struct Function<Status (*)(Parameters...)> {
  Function(PFN_vkGetInstanceProcAddr loader, VkInstance instance, const char* function_name)
      : name(function_name), unchecked(reinterpret_cast<decltype(unchecked)>(loader(instance, name))) {}

  auto operator()(Parameters... arguments) const {
    if (unchecked == nullptr) require_success(VK_ERROR_EXTENSION_NOT_PRESENT, name);
    if constexpr (std::is_same_v<Status, VkResult>) {
      require_success(unchecked(arguments...), name);
    } else {
      return unchecked(arguments...);
    }
  }

  const char* name;
  Status (*unchecked)(Parameters...);
};

// The move-only owner of a handle.
template <typename Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, std::function<void(Handle)>>;

// NOLINTNEXTLINE(bugprone-macro-parentheses): a name being declared takes none
#define TRUEPEAK_VULKAN_FUNCTION(name) Function<PFN_##name> name = {loader, instance, #name}

struct Api {
  PFN_vkGetInstanceProcAddr loader;
  VkInstance instance;

  TRUEPEAK_VULKAN_FUNCTION(vkAllocateCommandBuffers);
  TRUEPEAK_VULKAN_FUNCTION(vkAllocateDescriptorSets);
  TRUEPEAK_VULKAN_FUNCTION(vkAllocateMemory);
  TRUEPEAK_VULKAN_FUNCTION(vkBeginCommandBuffer);
  TRUEPEAK_VULKAN_FUNCTION(vkBindBufferMemory);
  TRUEPEAK_VULKAN_FUNCTION(vkCmdBindDescriptorSets);
  TRUEPEAK_VULKAN_FUNCTION(vkCmdBindPipeline);
  TRUEPEAK_VULKAN_FUNCTION(vkCmdBuildAccelerationStructuresKHR);
  TRUEPEAK_VULKAN_FUNCTION(vkCmdCopyBuffer);
  TRUEPEAK_VULKAN_FUNCTION(vkCmdFillBuffer);
  TRUEPEAK_VULKAN_FUNCTION(vkCmdPipelineBarrier);
  TRUEPEAK_VULKAN_FUNCTION(vkCmdResetQueryPool);
  TRUEPEAK_VULKAN_FUNCTION(vkCmdTraceRaysKHR);
  TRUEPEAK_VULKAN_FUNCTION(vkCmdWriteTimestamp);
  TRUEPEAK_VULKAN_FUNCTION(vkCreateAccelerationStructureKHR);
  TRUEPEAK_VULKAN_FUNCTION(vkCreateBuffer);
  TRUEPEAK_VULKAN_FUNCTION(vkCreateCommandPool);
  TRUEPEAK_VULKAN_FUNCTION(vkCreateDescriptorPool);
  TRUEPEAK_VULKAN_FUNCTION(vkCreateDescriptorSetLayout);
  TRUEPEAK_VULKAN_FUNCTION(vkCreateDevice);
  TRUEPEAK_VULKAN_FUNCTION(vkCreatePipelineLayout);
  TRUEPEAK_VULKAN_FUNCTION(vkCreateQueryPool);
  TRUEPEAK_VULKAN_FUNCTION(vkCreateRayTracingPipelinesKHR);
  TRUEPEAK_VULKAN_FUNCTION(vkCreateShaderModule);
  TRUEPEAK_VULKAN_FUNCTION(vkDestroyAccelerationStructureKHR);
  TRUEPEAK_VULKAN_FUNCTION(vkDestroyBuffer);
  TRUEPEAK_VULKAN_FUNCTION(vkDestroyCommandPool);
  TRUEPEAK_VULKAN_FUNCTION(vkDestroyDescriptorPool);
  TRUEPEAK_VULKAN_FUNCTION(vkDestroyDescriptorSetLayout);
  TRUEPEAK_VULKAN_FUNCTION(vkDestroyDevice);
  TRUEPEAK_VULKAN_FUNCTION(vkDestroyPipeline);
  TRUEPEAK_VULKAN_FUNCTION(vkDestroyPipelineLayout);
  TRUEPEAK_VULKAN_FUNCTION(vkDestroyQueryPool);
  TRUEPEAK_VULKAN_FUNCTION(vkDestroyShaderModule);
  TRUEPEAK_VULKAN_FUNCTION(vkEndCommandBuffer);
  TRUEPEAK_VULKAN_FUNCTION(vkEnumerateDeviceExtensionProperties);
  TRUEPEAK_VULKAN_FUNCTION(vkEnumeratePhysicalDevices);
  TRUEPEAK_VULKAN_FUNCTION(vkFreeCommandBuffers);
  TRUEPEAK_VULKAN_FUNCTION(vkFreeMemory);
  TRUEPEAK_VULKAN_FUNCTION(vkGetAccelerationStructureBuildSizesKHR);
  TRUEPEAK_VULKAN_FUNCTION(vkGetAccelerationStructureDeviceAddressKHR);
  TRUEPEAK_VULKAN_FUNCTION(vkGetBufferDeviceAddress);
  TRUEPEAK_VULKAN_FUNCTION(vkGetBufferMemoryRequirements);
  TRUEPEAK_VULKAN_FUNCTION(vkGetDeviceQueue);
  TRUEPEAK_VULKAN_FUNCTION(vkGetPhysicalDeviceMemoryProperties);
  TRUEPEAK_VULKAN_FUNCTION(vkGetPhysicalDeviceProperties);
  TRUEPEAK_VULKAN_FUNCTION(vkGetPhysicalDeviceProperties2);
  TRUEPEAK_VULKAN_FUNCTION(vkGetPhysicalDeviceQueueFamilyProperties);
  TRUEPEAK_VULKAN_FUNCTION(vkGetQueryPoolResults);
  TRUEPEAK_VULKAN_FUNCTION(vkGetRayTracingShaderGroupHandlesKHR);
  TRUEPEAK_VULKAN_FUNCTION(vkMapMemory);
  TRUEPEAK_VULKAN_FUNCTION(vkQueueSubmit);
  TRUEPEAK_VULKAN_FUNCTION(vkQueueWaitIdle);
  TRUEPEAK_VULKAN_FUNCTION(vkUpdateDescriptorSets);
};

// What one of Vulkan's enumerating functions gives: it is called once for the count, and once for the items.
template <typename Item, typename Enumerate, typename... Arguments>
std::vector<Item> list_of(const Enumerate& enumerate, Arguments... arguments) {
  std::uint32_t count = 0;
  enumerate(arguments..., &count, nullptr);
  std::vector<Item> items(count);
  enumerate(arguments..., &count, items.data());
  items.resize(count);
  return items;
}

}  // namespace truepeak::vulkan
