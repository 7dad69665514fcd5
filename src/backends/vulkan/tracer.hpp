#pragma once

#include "backends/vulkan/reference.hpp"
#include "backends/vulkan/structures.hpp"

namespace truepeak::vulkan {

// The scene, the pipeline and the buffers that all cases share. The structures begin unbuilt.
class Tracer {
 public:
  Tracer(Queue& queue, const Scale& scale);
  Tracer(const Tracer&) = delete;
  Tracer& operator=(const Tracer&) = delete;

  [[nodiscard]] const Scene& scene() const { return scene_; }
  Random& random() { return random_; }
  Structures& structures() { return structures_; }

  // Uploads the rays, at most the scale's frame of them, and poisons the hits.
  void stage(std::span<const Ray> rays);
  void launch(Frame frame);
  // Throws WrongResult unless this many launches have traced these rays through the whole scene since stage().
  void check(std::span<const Ray> rays, std::int64_t launches);

 private:
  Queue& queue_;
  Random random_{std::random_device{}()};
  Scene scene_;
  Reference reference_;
  Structures structures_;
  Buffer rays_;
  Buffer hits_;
  Buffer tallies_;

  Owned<VkDescriptorSetLayout> set_layout_;
  Owned<VkDescriptorPool> pool_;
  VkDescriptorSet set_;  // the pool owns it
  Owned<VkPipelineLayout> layout_;
  Owned<VkPipeline> pipeline_;
  VkPhysicalDeviceRayTracingPipelinePropertiesKHR limits_;
  Buffer shader_table_;
};

}  // namespace truepeak::vulkan
