#pragma once

#include "backends/vulkan/queue.hpp"
#include "backends/vulkan/scene.hpp"

namespace truepeak::vulkan {

// A scene on the GPU: its triangles in one bottom-level structure, and one instance of that in a top-level one.
class Structures {
 public:
  Structures(Queue& queue, const Scene& scene);

  [[nodiscard]] VkAccelerationStructureKHR top() const { return top_.handle.get(); }

  // Builds both levels from scratch.
  void build() { build_with(bottom_.primitives); }
  // Leaves one triangle in them. Poison bytes would not do: tracing those could hang the GPU.
  void spoil() { build_with(1); }

 private:
  struct Level {
    VkAccelerationStructureTypeKHR type;
    VkAccelerationStructureGeometryKHR geometry;
    std::uint32_t primitives;
    Buffer storage;
    Buffer scratch;
    Owned<VkAccelerationStructureKHR> handle;
  };

  [[nodiscard]] Level make_level(VkAccelerationStructureTypeKHR type,
                                 const VkAccelerationStructureGeometryKHR& geometry, std::size_t primitives) const;
  void build_with(std::uint32_t triangles);

  Queue& queue_;
  Buffer vertices_;
  Buffer indices_;
  Level bottom_;
  Buffer instance_;
  Level top_;
};

}  // namespace truepeak::vulkan
