#include "backends/vulkan/instance.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <string_view>

#include "measure/workload.hpp"
#include "platform/shared_library.hpp"
#include "platform/system.hpp"

namespace truepeak::vulkan {
namespace {

PFN_vkGetInstanceProcAddr open_loader() {
  std::string error;
  const auto library = platform::SharedLibrary::open("TRUEPEAK_VULKAN",
                                                     {platform::on_windows ? "vulkan-1.dll" : "libvulkan.so.1"}, error);
  if (library) {
    if (auto* entry = library->find<std::remove_pointer_t<PFN_vkGetInstanceProcAddr>>("vkGetInstanceProcAddr")) {
      return entry;
    }
    error = "the library lacks vkGetInstanceProcAddr";
  }
  const char* remedy = platform::on_windows ? "install NVIDIA's display driver again"
                                            : "run `apt install libvulkan1` or `dnf install vulkan-loader`";
  throw measure::CannotRun(
      fmt::format("no Vulkan loader ({}); {}, or name its file in TRUEPEAK_VULKAN", error, remedy));
}

[[noreturn]] void refuse_for_driver(std::string_view reason) {
  const char* remedy =
      platform::on_windows
          ? "install NVIDIA's display driver; a GPU in TCC mode may have no Vulkan"
          : "a container needs `graphics` in NVIDIA_DRIVER_CAPABILITIES, and libXext; a host needs the "
            "driver's graphics libraries, which headless packages leave out; WSL has no NVIDIA Vulkan";
  throw measure::CannotRun(fmt::format("{}: {}", reason, remedy));
}

Owned<VkInstance> create_instance(PFN_vkGetInstanceProcAddr loader) {
  const VkApplicationInfo application{
      .sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .pApplicationName = "truepeak", .apiVersion = VK_API_VERSION_1_2};
  const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &application};
  const Function<PFN_vkCreateInstance> create(loader, nullptr, "vkCreateInstance");
  VkInstance handle = nullptr;
  try {
    create(&info, nullptr, &handle);
  } catch (const measure::CannotRun& error) {
    refuse_for_driver(fmt::format("Vulkan finds no driver ({})", error.what()));
  }
  const Function<PFN_vkDestroyInstance> destroy(loader, handle, "vkDestroyInstance");
  return {handle, [destroy](VkInstance owned) { destroy(owned, nullptr); }};
}

std::string uuid_of(const Api& api, VkPhysicalDevice handle) {
  VkPhysicalDeviceIDProperties ids{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES};
  VkPhysicalDeviceProperties2 all{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, .pNext = &ids};
  api.vkGetPhysicalDeviceProperties2(handle, &all);
  const auto hex = [&](std::size_t first, std::size_t count) {
    return fmt::format("{:02x}", fmt::join(std::span(ids.deviceUUID).subspan(first, count), ""));
  };
  return fmt::format("GPU-{}-{}-{}-{}-{}", hex(0, 4), hex(4, 2), hex(6, 2), hex(8, 2), hex(10, 6));
}

// Each of them obliges the driver to have the feature that we use.
bool has_ray_tracing_extensions(const Api& api, VkPhysicalDevice handle) {
  const auto offered = list_of<VkExtensionProperties>(api.vkEnumerateDeviceExtensionProperties, handle, nullptr);
  return std::ranges::all_of(ray_tracing_extensions, [&](std::string_view name) {
    return std::ranges::any_of(offered, [&](const VkExtensionProperties& each) { return name == each.extensionName; });
  });
}

}  // namespace

Instance::Instance() : loader_(open_loader()), handle_(create_instance(loader_)), api_{loader_, handle_.get()} {}

std::vector<Adapter> Instance::adapters() const {
  std::vector<VkPhysicalDevice> handles;
  try {
    handles = list_of<VkPhysicalDevice>(api_.vkEnumeratePhysicalDevices, handle_.get());
  } catch (const measure::CannotRun& error) {
    refuse_for_driver(fmt::format("Vulkan finds no device ({})", error.what()));
  }
  std::vector<Adapter> found;
  for (VkPhysicalDevice handle : handles) {
    Adapter adapter{.handle = handle};
    api_.vkGetPhysicalDeviceProperties(handle, &adapter.properties);
    const std::uint32_t version = adapter.properties.apiVersion;
    if (version >= VK_API_VERSION_1_1) adapter.uuid = uuid_of(api_, handle);
    adapter.traces_rays = version >= VK_API_VERSION_1_2 && has_ray_tracing_extensions(api_, handle);
    found.push_back(adapter);
  }
  return found;
}

Adapter choose_adapter(const std::vector<Adapter>& adapters, const std::string& uuid) {
  std::vector<std::string> others;
  for (const Adapter& adapter : adapters) {
    if (adapter.uuid == uuid && adapter.traces_rays) return adapter;
    if (adapter.uuid == uuid) {
      throw measure::CannotRun(
          "the driver offers no Vulkan ray-tracing pipelines on this GPU; update it, unless the GPU is too old for "
          "them");
    }
    others.emplace_back(adapter.properties.deviceName);
  }
  refuse_for_driver(others.empty() ? "Vulkan finds no device"
                                   : fmt::format("Vulkan does not list this GPU, only {}", fmt::join(others, ", ")));
}

}  // namespace truepeak::vulkan
