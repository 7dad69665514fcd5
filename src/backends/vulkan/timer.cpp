#include "backends/vulkan/timer.hpp"

#include <chrono>
#include <thread>

namespace truepeak::vulkan {

TimestampTimer::TimestampTimer(Queue& queue) : queue_(queue) {
  const Context& context = queue.context();
  stamps_ = context.make(
      context.api().vkCreateQueryPool, context.api().vkDestroyQueryPool,
      VkQueryPoolCreateInfo{
          .sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, .queryType = VK_QUERY_TYPE_TIMESTAMP, .queryCount = 2});
}

measure::Timing TimestampTimer::once(const Work& work, double idle_seconds) {
  const Context& context = queue_.context();
  const Api& api = context.api();
  const auto stamp = [&](std::uint32_t slot) {
    queue_.record([&](VkCommandBuffer commands) {
      api.vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, stamps_.get(), slot);
    });
  };
  queue_.finish();
  std::this_thread::sleep_for(std::chrono::duration<double>(idle_seconds));
  queue_.record([&](VkCommandBuffer commands) { api.vkCmdResetQueryPool(commands, stamps_.get(), 0, 2); });
  stamp(0);
  work();
  stamp(1);
  queue_.finish();

  std::array<std::uint64_t, 2> ticks{};
  api.vkGetQueryPoolResults(context.device(), stamps_.get(), 0, 2, sizeof ticks, ticks.data(), sizeof ticks[0],
                            VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT);
  const std::uint64_t valid = ~std::uint64_t{0} >> (64 - context.timestamp_bits());
  const double tick_nanoseconds = context.adapter().properties.limits.timestampPeriod;
  return {.seconds = static_cast<double>((ticks[1] - ticks[0]) & valid) * tick_nanoseconds / 1e9};
}

}  // namespace truepeak::vulkan
