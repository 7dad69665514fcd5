#pragma once

#include "backends/vulkan/queue.hpp"
#include "measure/workload.hpp"

namespace truepeak::vulkan {

// Times recorded steps with Vulkan's timestamps. Those count no cycles, and cannot see other processes.
class TimestampTimer : public measure::Timer {
 public:
  explicit TimestampTimer(Queue& queue);

  [[nodiscard]] double shortest_seconds() const override { return 0.006; }
  measure::Timing once(const Work& work, double idle_seconds) override;
  double time_share() override { return 1; }

 private:
  Queue& queue_;
  Owned<VkQueryPool> stamps_;
};

}  // namespace truepeak::vulkan
