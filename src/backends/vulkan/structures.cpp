#include "backends/vulkan/structures.hpp"

namespace truepeak::vulkan {
namespace {

template <typename Item>
Buffer build_input(Queue& queue, const std::vector<Item>& items) {
  constexpr VkDeviceSize instance_alignment = 16;  // which is more than vertices and indices need
  const auto bytes = std::as_bytes(std::span(items));
  Buffer buffer =
      Buffer::on_device(queue.context(), bytes.size(),
                        VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_BUILD_INPUT_READ_ONLY_BIT_KHR, instance_alignment);
  queue.upload(buffer, bytes);
  return buffer;
}

VkAccelerationStructureGeometryKHR triangle_geometry(const Scene& scene, const Buffer& vertices,
                                                     const Buffer& indices) {
  const VkAccelerationStructureGeometryTrianglesDataKHR triangles{
      .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_TRIANGLES_DATA_KHR,
      .vertexFormat = VK_FORMAT_R32G32B32_SFLOAT,
      .vertexData = {vertices.address()},
      .vertexStride = sizeof(Packed),
      .maxVertex = static_cast<std::uint32_t>(scene.vertices.size() - 1),
      .indexType = VK_INDEX_TYPE_UINT32,
      .indexData = {indices.address()}};
  return {.sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_KHR,
          .geometryType = VK_GEOMETRY_TYPE_TRIANGLES_KHR,
          .geometry = {.triangles = triangles},
          .flags = VK_GEOMETRY_OPAQUE_BIT_KHR};
}

VkAccelerationStructureInstanceKHR instance_of(const Context& context, VkAccelerationStructureKHR bottom) {
  const VkAccelerationStructureDeviceAddressInfoKHR info{
      .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_DEVICE_ADDRESS_INFO_KHR, .accelerationStructure = bottom};
  return {.transform = {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}},
          .mask = 0xff,
          .accelerationStructureReference =
              context.api.vkGetAccelerationStructureDeviceAddressKHR(context.device(), &info)};
}

VkAccelerationStructureGeometryKHR instance_geometry(const Buffer& instance) {
  const VkAccelerationStructureGeometryInstancesDataKHR instances{
      .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_INSTANCES_DATA_KHR, .data = {instance.address()}};
  return {.sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_KHR,
          .geometryType = VK_GEOMETRY_TYPE_INSTANCES_KHR,
          .geometry = {.instances = instances}};
}

VkAccelerationStructureBuildGeometryInfoKHR build_info(VkAccelerationStructureTypeKHR type,
                                                       const VkAccelerationStructureGeometryKHR& geometry) {
  return {.sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_GEOMETRY_INFO_KHR,
          .type = type,
          .flags = VK_BUILD_ACCELERATION_STRUCTURE_PREFER_FAST_TRACE_BIT_KHR,
          .mode = VK_BUILD_ACCELERATION_STRUCTURE_MODE_BUILD_KHR,
          .geometryCount = 1,
          .pGeometries = &geometry};
}

}  // namespace

Structures::Structures(Queue& queue, const Scene& scene)
    : queue_(queue),
      vertices_(build_input(queue, scene.vertices)),
      indices_(build_input(queue, scene.triangles)),
      bottom_(make_level(VK_ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL_KHR, triangle_geometry(scene, vertices_, indices_),
                         scene.triangles.size())),
      instance_(build_input(queue, std::vector{instance_of(queue.context(), bottom_.handle.get())})),
      top_(make_level(VK_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL_KHR, instance_geometry(instance_), 1)) {}

Structures::Level Structures::make_level(VkAccelerationStructureTypeKHR type,
                                         const VkAccelerationStructureGeometryKHR& geometry,
                                         std::size_t primitives) const {
  const Context& context = queue_.context();
  const Api& api = context.api;
  const auto count = static_cast<std::uint32_t>(primitives);
  const auto info = build_info(type, geometry);
  VkAccelerationStructureBuildSizesInfoKHR sizes{.sType =
                                                     VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_SIZES_INFO_KHR};
  api.vkGetAccelerationStructureBuildSizesKHR(context.device(), VK_ACCELERATION_STRUCTURE_BUILD_TYPE_DEVICE_KHR, &info,
                                              &count, &sizes);
  const auto limits = context.properties<VkPhysicalDeviceAccelerationStructurePropertiesKHR>(
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ACCELERATION_STRUCTURE_PROPERTIES_KHR);

  Level level{.type = type,
              .geometry = geometry,
              .primitives = count,
              .storage = Buffer::on_device(context, sizes.accelerationStructureSize,
                                           VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_STORAGE_BIT_KHR),
              .scratch = Buffer::on_device(context, sizes.buildScratchSize, VK_BUFFER_USAGE_STORAGE_BUFFER_BIT,
                                           limits.minAccelerationStructureScratchOffsetAlignment)};
  level.handle = context.make(
      api.vkCreateAccelerationStructureKHR, api.vkDestroyAccelerationStructureKHR,
      VkAccelerationStructureCreateInfoKHR{.sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_CREATE_INFO_KHR,
                                           .buffer = level.storage.handle(),
                                           .size = sizes.accelerationStructureSize,
                                           .type = type});
  return level;
}

void Structures::build_with(std::uint32_t triangles) {
  for (const Level* level : {&bottom_, &top_}) {
    auto info = build_info(level->type, level->geometry);
    info.dstAccelerationStructure = level->handle.get();
    info.scratchData.deviceAddress = level->scratch.address();
    const VkAccelerationStructureBuildRangeInfoKHR range{.primitiveCount = level == &bottom_ ? triangles : 1};
    const auto* ranges = &range;
    queue_.record([&](VkCommandBuffer commands) {
      queue_.context().api.vkCmdBuildAccelerationStructuresKHR(commands, 1, &info, &ranges);
    });
  }
}

}  // namespace truepeak::vulkan
