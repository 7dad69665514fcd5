#include "backends/vulkan/queue.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

namespace truepeak::vulkan {
namespace {

// A display watchdog allows a submission 2 s, which leaves each step 250 ms.
constexpr std::size_t steps_per_submission = 8;
constexpr std::size_t staging_bytes = std::size_t{16} << 20U;

void record_barrier(const Api& api, VkCommandBuffer commands, VkPipelineStageFlags next_stage,
                    VkAccessFlags next_access) {
  const VkMemoryBarrier barrier{.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                                .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                                .dstAccessMask = next_access};
  api.vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, next_stage, 0, 1, &barrier, 0, nullptr, 0,
                           nullptr);
}

}  // namespace

Queue::Queue(const Context& context)
    : context_(context),
      staging_(Buffer::on_host(context, staging_bytes)),
      pool_(context.make(context.api.vkCreateCommandPool, context.api.vkDestroyCommandPool,
                         VkCommandPoolCreateInfo{.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                                 .flags = VK_COMMAND_POOL_CREATE_TRANSIENT_BIT,
                                                 .queueFamilyIndex = context.family.index})) {
  context.api.vkGetDeviceQueue(context.device(), context.family.index, 0, &handle_);
}

void Queue::begin_submission() {
  const VkCommandBufferAllocateInfo info{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                         .commandPool = pool_.get(),
                                         .level = VK_COMMAND_BUFFER_LEVEL_PRIMARY,
                                         .commandBufferCount = 1};
  VkCommandBuffer handle = nullptr;
  context_.api.vkAllocateCommandBuffers(context_.device(), &info, &handle);
  Owned<VkCommandBuffer> commands(handle, [&context = context_, pool = pool_.get()](VkCommandBuffer owned) {
    context.api.vkFreeCommandBuffers(context.device(), pool, 1, &owned);
  });
  const VkCommandBufferBeginInfo begin{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                       .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
  context_.api.vkBeginCommandBuffer(handle, &begin);
  submissions_.push_back(std::move(commands));
}

void Queue::record(const std::function<void(VkCommandBuffer)>& step) {
  if (steps_ % steps_per_submission == 0) begin_submission();
  ++steps_;
  VkCommandBuffer commands = submissions_.back().get();
  step(commands);
  record_barrier(context_.api, commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                 VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT);
}

void Queue::fill(const Buffer& buffer, std::uint32_t word) {
  record([&](VkCommandBuffer commands) {
    context_.api.vkCmdFillBuffer(commands, buffer.handle(), 0, VK_WHOLE_SIZE, word);
  });
}

void Queue::finish() {
  const Api& api = context_.api;
  const auto submissions = std::exchange(submissions_, {});
  steps_ = 0;
  for (const auto& commands : submissions) api.vkEndCommandBuffer(commands.get());
  VkResult submitted = VK_SUCCESS;
  for (std::size_t i = 0; i < submissions.size() && submitted == VK_SUCCESS; ++i) {
    VkCommandBuffer commands = submissions[i].get();
    const VkSubmitInfo info{
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands};
    submitted = api.vkQueueSubmit.unchecked(handle_, 1, &info, nullptr);
  }
  // Before any throw, which would free commands that are still running.
  api.vkQueueWaitIdle(handle_);
  require_success(submitted, api.vkQueueSubmit.name);
}

void Queue::copy_now(const Buffer& from, const Buffer& to, const VkBufferCopy& region) {
  record([&](VkCommandBuffer commands) {
    context_.api.vkCmdCopyBuffer(commands, from.handle(), to.handle(), 1, &region);
    record_barrier(context_.api, commands, VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT);
  });
  finish();
}

void Queue::upload(const Buffer& buffer, std::span<const std::byte> bytes) {
  for (std::size_t done = 0; done < bytes.size(); done += staging_bytes) {
    const std::size_t size = std::min(staging_bytes, bytes.size() - done);
    std::memcpy(staging_.mapped().data(), &bytes[done], size);
    copy_now(staging_, buffer, {.dstOffset = buffer.offset() + done, .size = size});
  }
}

void Queue::download(const Buffer& buffer, std::span<std::byte> bytes) {
  for (std::size_t done = 0; done < bytes.size(); done += staging_bytes) {
    const std::size_t size = std::min(staging_bytes, bytes.size() - done);
    copy_now(buffer, staging_, {.srcOffset = buffer.offset() + done, .size = size});
    std::memcpy(&bytes[done], staging_.mapped().data(), size);
  }
}

}  // namespace truepeak::vulkan
