#include "backends/vulkan/buffer.hpp"

#include "measure/workload.hpp"

namespace truepeak::vulkan {
namespace {

std::uint32_t memory_type(const Context& context, std::uint32_t allowed,
                          std::span<const VkMemoryPropertyFlags> choices) {
  VkPhysicalDeviceMemoryProperties memory{};
  context.api.vkGetPhysicalDeviceMemoryProperties(context.adapter.handle, &memory);
  for (const VkMemoryPropertyFlags wanted : choices) {
    for (std::uint32_t type = 0; type < memory.memoryTypeCount; ++type) {
      if ((allowed >> type & 1U) != 0 && (memory.memoryTypes[type].propertyFlags & wanted) == wanted) return type;
    }
  }
  throw measure::CannotRun("Vulkan offers no suitable memory on this GPU");
}

}  // namespace

Buffer::Buffer(const Context& context, VkDeviceSize bytes, VkBufferUsageFlags usage,
               std::span<const VkMemoryPropertyFlags> choices) {
  const Api& api = context.api;
  handle_ = context.make(
      api.vkCreateBuffer, api.vkDestroyBuffer,
      VkBufferCreateInfo{.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                         .size = bytes,
                         .usage = usage | VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT});
  VkMemoryRequirements needs{};
  api.vkGetBufferMemoryRequirements(context.device(), handle(), &needs);
  const VkMemoryAllocateFlagsInfo addressable{.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                              .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
  const bool has_address = (usage & VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT) != 0;
  memory_ = context.make(api.vkAllocateMemory, api.vkFreeMemory,
                         VkMemoryAllocateInfo{.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                              .pNext = has_address ? &addressable : nullptr,
                                              .allocationSize = needs.size,
                                              .memoryTypeIndex = memory_type(context, needs.memoryTypeBits, choices)});
  api.vkBindBufferMemory(context.device(), handle(), memory_.get(), 0);
}

Buffer Buffer::on_device(const Context& context, VkDeviceSize bytes, VkBufferUsageFlags usage, VkDeviceSize alignment) {
  constexpr VkMemoryPropertyFlags local[] = {VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT};
  Buffer buffer(context, bytes + alignment - 1, usage | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT, local);
  const VkBufferDeviceAddressInfo info{.sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
                                       .buffer = buffer.handle()};
  const VkDeviceAddress start = context.api.vkGetBufferDeviceAddress(context.device(), &info);
  buffer.address_ = round_up(start, alignment);
  buffer.offset_ = buffer.address_ - start;
  return buffer;
}

Buffer Buffer::on_host(const Context& context, VkDeviceSize bytes) {
  constexpr VkMemoryPropertyFlags visible = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
  // The CPU reads uncached memory very slowly.
  constexpr VkMemoryPropertyFlags choices[] = {visible | VK_MEMORY_PROPERTY_HOST_CACHED_BIT, visible};
  Buffer buffer(context, bytes, 0, choices);
  void* start = nullptr;
  context.api.vkMapMemory(context.device(), buffer.memory_.get(), 0, VK_WHOLE_SIZE, 0, &start);
  buffer.mapped_ = {static_cast<std::byte*>(start), bytes};
  return buffer;
}

}  // namespace truepeak::vulkan
