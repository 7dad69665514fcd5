#pragma once

#include "backends/vulkan/instance.hpp"

namespace truepeak::vulkan {

struct QueueFamily {
  std::uint32_t index;
  std::uint32_t timestamp_bits;
};

// A logical device with ray tracing switched on, and one queue.
struct Context {
  explicit Context(const std::string& uuid);

  [[nodiscard]] VkDevice device() const { return owned_device.get(); }

  // An extension's properties.
  template <typename Properties>
  [[nodiscard]] Properties properties(VkStructureType type) const {
    Properties wanted{.sType = type};
    VkPhysicalDeviceProperties2 all{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, .pNext = &wanted};
    api.vkGetPhysicalDeviceProperties2(adapter.handle, &all);
    return wanted;
  }

  template <typename Handle>
  using Destroy = Function<void (*)(VkDevice, Handle, const VkAllocationCallbacks*)>;

  template <typename Handle>
  [[nodiscard]] Owned<Handle> own(Handle handle, const Destroy<Handle>& destroy) const {
    return {handle, [owner = device(), destroy](Handle owned) { destroy(owner, owned, nullptr); }};
  }

  template <typename Create, typename Handle, typename Info>
  [[nodiscard]] Owned<Handle> make(const Create& create, const Destroy<Handle>& destroy, const Info& info) const {
    Handle handle = nullptr;
    create(device(), &info, nullptr, &handle);
    return own(handle, destroy);
  }

  const Instance instance;
  const Api& api = instance.api();
  const Adapter adapter;
  const QueueFamily family;
  const Owned<VkDevice> owned_device;
};

}  // namespace truepeak::vulkan
