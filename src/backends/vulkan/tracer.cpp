#include "backends/vulkan/tracer.hpp"

extern "C" const char truepeak_rgen_spirv[], truepeak_rmiss_spirv[], truepeak_rchit_spirv[];
extern "C" const std::uint32_t truepeak_rgen_spirv_size, truepeak_rmiss_spirv_size, truepeak_rchit_spirv_size;

namespace truepeak::vulkan {
namespace {

constexpr std::uint32_t bound_buffers = 3;
// Ray generation, miss and hit, each with one shader.
constexpr std::uint32_t shader_groups = 3;

Owned<VkDescriptorSetLayout> make_set_layout(const Context& context) {
  std::array<VkDescriptorSetLayoutBinding, 1 + bound_buffers> slots{};
  for (std::uint32_t slot = 0; slot < slots.size(); ++slot) {
    const auto type = slot == 0 ? VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR : VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
    slots[slot] = {
        .binding = slot, .descriptorType = type, .descriptorCount = 1, .stageFlags = VK_SHADER_STAGE_RAYGEN_BIT_KHR};
  }
  return context.make(context.api.vkCreateDescriptorSetLayout, context.api.vkDestroyDescriptorSetLayout,
                      VkDescriptorSetLayoutCreateInfo{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                                      .bindingCount = slots.size(),
                                                      .pBindings = slots.data()});
}

Owned<VkDescriptorPool> make_set_pool(const Context& context) {
  const std::array sizes{VkDescriptorPoolSize{VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR, 1},
                         VkDescriptorPoolSize{VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, bound_buffers}};
  return context.make(context.api.vkCreateDescriptorPool, context.api.vkDestroyDescriptorPool,
                      VkDescriptorPoolCreateInfo{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                                 .maxSets = 1,
                                                 .poolSizeCount = sizes.size(),
                                                 .pPoolSizes = sizes.data()});
}

// What shaders/trace.rgen works on, in the order of its bindings.
VkDescriptorSet make_set(const Context& context, VkDescriptorPool pool, VkDescriptorSetLayout layout,
                         VkAccelerationStructureKHR top, const std::array<const Buffer*, bound_buffers>& buffers) {
  const VkDescriptorSetAllocateInfo info{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                         .descriptorPool = pool,
                                         .descriptorSetCount = 1,
                                         .pSetLayouts = &layout};
  VkDescriptorSet set = nullptr;
  context.api.vkAllocateDescriptorSets(context.device(), &info, &set);

  VkWriteDescriptorSet write{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, .dstSet = set, .descriptorCount = 1};
  const VkWriteDescriptorSetAccelerationStructureKHR scene{
      .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET_ACCELERATION_STRUCTURE_KHR,
      .accelerationStructureCount = 1,
      .pAccelerationStructures = &top};
  write.pNext = &scene;
  write.descriptorType = VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR;
  context.api.vkUpdateDescriptorSets(context.device(), 1, &write, 0, nullptr);

  write.pNext = nullptr;
  write.descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
  for (const Buffer* buffer : buffers) {
    const VkDescriptorBufferInfo whole{.buffer = buffer->handle(), .range = VK_WHOLE_SIZE};
    ++write.dstBinding;
    write.pBufferInfo = &whole;
    context.api.vkUpdateDescriptorSets(context.device(), 1, &write, 0, nullptr);
  }
  return set;
}

Owned<VkPipelineLayout> make_pipeline_layout(const Context& context, VkDescriptorSetLayout set_layout) {
  return context.make(
      context.api.vkCreatePipelineLayout, context.api.vkDestroyPipelineLayout,
      VkPipelineLayoutCreateInfo{
          .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, .setLayoutCount = 1, .pSetLayouts = &set_layout});
}

Owned<VkPipeline> compile_pipeline(const Context& context, VkPipelineLayout layout) {
  const Api& api = context.api;
  std::vector<Owned<VkShaderModule>> modules;
  std::vector<VkPipelineShaderStageCreateInfo> stages;
  std::vector<VkRayTracingShaderGroupCreateInfoKHR> groups;
  const auto add_group = [&](VkShaderStageFlagBits stage, const char* spirv, std::uint32_t bytes) {
    const auto index = static_cast<std::uint32_t>(stages.size());
    const bool on_hit = stage == VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR;
    modules.push_back(context.make(api.vkCreateShaderModule, api.vkDestroyShaderModule,
                                   VkShaderModuleCreateInfo{.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                                            .codeSize = bytes,
                                                            .pCode = reinterpret_cast<const std::uint32_t*>(spirv)}));
    stages.push_back({.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                      .stage = stage,
                      .module = modules.back().get(),
                      .pName = "main"});
    groups.push_back({.sType = VK_STRUCTURE_TYPE_RAY_TRACING_SHADER_GROUP_CREATE_INFO_KHR,
                      .type = on_hit ? VK_RAY_TRACING_SHADER_GROUP_TYPE_TRIANGLES_HIT_GROUP_KHR
                                     : VK_RAY_TRACING_SHADER_GROUP_TYPE_GENERAL_KHR,
                      .generalShader = on_hit ? VK_SHADER_UNUSED_KHR : index,
                      .closestHitShader = on_hit ? index : VK_SHADER_UNUSED_KHR,
                      .anyHitShader = VK_SHADER_UNUSED_KHR,
                      .intersectionShader = VK_SHADER_UNUSED_KHR});
  };
  add_group(VK_SHADER_STAGE_RAYGEN_BIT_KHR, truepeak_rgen_spirv, truepeak_rgen_spirv_size);
  add_group(VK_SHADER_STAGE_MISS_BIT_KHR, truepeak_rmiss_spirv, truepeak_rmiss_spirv_size);
  add_group(VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR, truepeak_rchit_spirv, truepeak_rchit_spirv_size);

  const VkRayTracingPipelineCreateInfoKHR info{.sType = VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_KHR,
                                               .stageCount = shader_groups,
                                               .pStages = stages.data(),
                                               .groupCount = shader_groups,
                                               .pGroups = groups.data(),
                                               .maxPipelineRayRecursionDepth = 1,
                                               .layout = layout};
  VkPipeline handle = nullptr;
  api.vkCreateRayTracingPipelinesKHR(context.device(), nullptr, nullptr, 1, &info, nullptr, &handle);
  return context.own(handle, api.vkDestroyPipeline);
}

// Each group's record begins a region of its own.
VkDeviceSize region_bytes(const VkPhysicalDeviceRayTracingPipelinePropertiesKHR& limits) {
  return round_up(limits.shaderGroupHandleSize, limits.shaderGroupBaseAlignment);
}

Buffer make_shader_table(Queue& queue, VkPipeline pipeline,
                         const VkPhysicalDeviceRayTracingPipelinePropertiesKHR& limits) {
  const Context& context = queue.context();
  std::vector<std::byte> records(shader_groups * region_bytes(limits));
  for (std::uint32_t group = 0; group < shader_groups; ++group) {
    context.api.vkGetRayTracingShaderGroupHandlesKHR(context.device(), pipeline, group, 1, limits.shaderGroupHandleSize,
                                                     &records[group * region_bytes(limits)]);
  }
  Buffer table = Buffer::on_device(context, records.size(), VK_BUFFER_USAGE_SHADER_BINDING_TABLE_BIT_KHR,
                                   limits.shaderGroupBaseAlignment);
  queue.upload(table, records);
  return table;
}

template <typename Item>
Buffer one_for_each_ray(const Queue& queue, Frame frame) {
  return Buffer::on_device(queue.context(), frame.rays() * sizeof(Item), VK_BUFFER_USAGE_STORAGE_BUFFER_BIT);
}

template <typename Item>
std::vector<Item> downloaded(Queue& queue, const Buffer& buffer, std::size_t count) {
  std::vector<Item> items(count);
  queue.download(buffer, std::as_writable_bytes(std::span(items)));
  return items;
}

}  // namespace

Tracer::Tracer(Queue& queue, const Scale& scale)
    : queue_(queue),
      scene_(make_scene(scale, random_)),
      reference_(scene_),
      structures_(queue, scene_),
      rays_(one_for_each_ray<Ray>(queue, scale.frame)),
      hits_(one_for_each_ray<Hit>(queue, scale.frame)),
      tallies_(one_for_each_ray<std::int32_t>(queue, scale.frame)),
      set_layout_(make_set_layout(queue.context())),
      pool_(make_set_pool(queue.context())),
      set_(make_set(queue.context(), pool_.get(), set_layout_.get(), structures_.top(), {&rays_, &hits_, &tallies_})),
      layout_(make_pipeline_layout(queue.context(), set_layout_.get())),
      pipeline_(compile_pipeline(queue.context(), layout_.get())),
      limits_(queue.context().properties<VkPhysicalDeviceRayTracingPipelinePropertiesKHR>(
          VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_TRACING_PIPELINE_PROPERTIES_KHR)),
      shader_table_(make_shader_table(queue, pipeline_.get(), limits_)) {}

void Tracer::stage(std::span<const Ray> rays) {
  queue_.fill(hits_, poison_word);
  queue_.fill(tallies_, 0);
  queue_.upload(rays_, std::as_bytes(rays));
}

void Tracer::launch(Frame frame) {
  const auto region = [&](std::uint32_t group) {
    const VkDeviceSize record = round_up(limits_.shaderGroupHandleSize, limits_.shaderGroupHandleAlignment);
    return VkStridedDeviceAddressRegionKHR{shader_table_.address() + group * region_bytes(limits_), record, record};
  };
  const auto generation = region(0);
  const auto miss = region(1);
  const auto hit = region(2);
  const VkStridedDeviceAddressRegionKHR no_callables{};
  const Api& api = queue_.context().api;
  queue_.record([&](VkCommandBuffer commands) {
    api.vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR, pipeline_.get());
    api.vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR, layout_.get(), 0, 1, &set_, 0,
                                nullptr);
    api.vkCmdTraceRaysKHR(commands, &generation, &miss, &hit, &no_callables, frame.width, frame.height, 1);
  });
}

void Tracer::check(std::span<const Ray> rays, std::int64_t launches) {
  const auto hits = downloaded<Hit>(queue_, hits_, rays.size());
  const auto tallies = downloaded<std::int32_t>(queue_, tallies_, rays.size());
  reference_.verify(rays, hits, tallies, launches, random_);
}

}  // namespace truepeak::vulkan
