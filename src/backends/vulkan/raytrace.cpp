#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <functional>
#include <string>
#include <thread>
#include <utility>

#include "backends/vulkan/tracer.hpp"
#include "backends/vulkan/vulkan_backend.hpp"

namespace truepeak::vulkan {
namespace {

// Times recorded steps with Vulkan's timestamps. Those count no cycles, and cannot see other processes.
class TimestampTimer : public measure::Timer {
 public:
  explicit TimestampTimer(Queue& queue) : queue_(queue) {
    const Context& context = queue.context();
    stamps_ = context.make(
        context.api.vkCreateQueryPool, context.api.vkDestroyQueryPool,
        VkQueryPoolCreateInfo{
            .sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, .queryType = VK_QUERY_TYPE_TIMESTAMP, .queryCount = 2});
  }

  [[nodiscard]] double shortest_seconds() const override { return 0.006; }

  measure::Timing once(const Work& work, double idle_seconds) override {
    const Context& context = queue_.context();
    const Api& api = context.api;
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
    const std::uint64_t valid = ~std::uint64_t{0} >> (64 - context.family.timestamp_bits);
    const double tick_nanoseconds = context.adapter.properties.limits.timestampPeriod;
    return {.seconds = static_cast<double>((ticks[1] - ticks[0]) & valid) * tick_nanoseconds / 1e9};
  }

  double time_share() override { return 1; }

 private:
  Queue& queue_;
  Owned<VkQueryPool> stamps_;
};

// Setting a tracer up is slow, so a workload first asks for it in stage().
using TracerSource = std::function<Tracer&()>;

// One unit is one build of both levels. It counts as overwriting its input so that restore() can prove each build
// and then spoil it, outside the timing.
class BuildWorkload : public measure::Workload {
 public:
  BuildWorkload(const Scale& scale, TracerSource tracer)
      : triangles_(scale.triangles()),
        frame_{std::min(scale.frame.width, 64U), std::min(scale.frame.height, 64U)},
        tracer_(std::move(tracer)) {}

  [[nodiscard]] measure::Description describe() const override {
    return {.params = {{"variant", "build"}, {"triangles", triangles_}}, .work_per_unit = 1};
  }

  void stage() override {
    Tracer& tracer = tracer_();
    rays_ = probing_rays(tracer.scene(), frame_, tracer.random());
    tracer.structures().spoil();
    tracer.stage(rays_);
    launches_ = 0;
    built_ = false;
  }

  void run(std::uint64_t units) override {
    for (std::uint64_t unit = 0; unit < units; ++unit) tracer_().structures().build();
    built_ = true;
  }

  [[nodiscard]] bool overwrites_input() const override { return true; }

  void restore() override {
    if (!std::exchange(built_, false)) return;
    probe();
    tracer_().structures().spoil();
  }

  void check() override {
    if (built_ || launches_ == 0) probe();
    tracer_().check(rays_, launches_);
  }

 private:
  void probe() {
    tracer_().launch(frame_);
    ++launches_;
  }

  std::uint64_t triangles_;
  Frame frame_;
  TracerSource tracer_;
  std::vector<Ray> rays_;
  std::int64_t launches_ = 0;
  bool built_ = false;
};

// One unit is one launch of the whole frame.
class TraceWorkload : public measure::Workload {
 public:
  TraceWorkload(std::string_view variant, const Scale& scale, TracerSource tracer)
      : variant_(variant), scale_(scale), tracer_(std::move(tracer)) {}

  [[nodiscard]] measure::Description describe() const override {
    return {.params = {{"variant", variant_}, {"triangles", scale_.triangles()}, {"rays", scale_.frame.rays()}},
            .work_per_unit = static_cast<double>(scale_.frame.rays())};
  }

  void stage() override {
    Tracer& tracer = tracer_();
    if (rays_.empty()) {
      rays_ = variant_ == "primary" ? primary_rays(scale_.frame)
                                    : incoherent_rays(tracer.scene(), scale_.frame, tracer.random());
    }
    tracer.structures().build();
    tracer.stage(rays_);
    launches_ = 0;
  }

  void run(std::uint64_t units) override {
    for (std::uint64_t unit = 0; unit < units; ++unit) tracer_().launch(scale_.frame);
    launches_ += static_cast<std::int64_t>(units);
  }

  void check() override { tracer_().check(rays_, launches_); }

 private:
  std::string variant_;
  Scale scale_;
  TracerSource tracer_;
  std::vector<Ray> rays_;
  std::int64_t launches_ = 0;
};

class VulkanTarget : public measure::Target {
 public:
  VulkanTarget(const core::Device& device, const Scale& scale)
      : device_(device), scale_(scale), context_(device.uuid.value()), queue_(context_), timer_(queue_) {}

  [[nodiscard]] core::Device device() const override { return device_; }
  measure::Timer& timer() override { return timer_; }

  std::unique_ptr<measure::Workload> make(const measure::Benchmark& benchmark, core::Data /*data*/) override {
    if (benchmark.id != "raytrace") throw measure::CannotRun("Vulkan runs only raytrace");
    const TracerSource tracer = [this]() -> Tracer& { return tracer_ ? *tracer_ : tracer_.emplace(queue_, scale_); };
    const std::string_view variant = benchmark.chosen.variant;
    if (variant == "build") return std::make_unique<BuildWorkload>(scale_, tracer);
    if (variant == "primary" || variant == "incoherent")
      return std::make_unique<TraceWorkload>(variant, scale_, tracer);
    throw measure::CannotRun(fmt::format("raytrace has no variant '{}'", variant));
  }

  [[nodiscard]] core::Libraries libraries() const override {
    const std::uint32_t version = context_.adapter.properties.apiVersion;
    return {{"vulkan", fmt::format("{}.{}.{}", VK_API_VERSION_MAJOR(version), VK_API_VERSION_MINOR(version),
                                   VK_API_VERSION_PATCH(version))}};
  }

 private:
  core::Device device_;
  Scale scale_;
  Context context_;
  Queue queue_;
  TimestampTimer timer_;
  std::optional<Tracer> tracer_;
};

}  // namespace

std::unique_ptr<measure::Target> open_gpu(const core::Device& device, const Scale& scale) {
  if (!device.uuid) throw measure::CannotRun("ray tracing needs a GPU");
  if (device.uuid->starts_with("MIG-"))
    throw measure::CannotRun("a MIG slice has no Vulkan; use a whole GPU, with MIG off");
  return std::make_unique<VulkanTarget>(device, scale);
}

}  // namespace truepeak::vulkan
