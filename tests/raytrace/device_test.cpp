// Opening a device, and the three cases on the first one that traces rays.

#include <gmock/gmock.h>

#include <numeric>

#include "backends/vulkan/tracer.hpp"
#include "backends/vulkan/vulkan_backend.hpp"
#include "measure/harness.hpp"
#include "measure/stopwatch.hpp"
#include "platform/system.hpp"

namespace truepeak::vulkan {
namespace {

constexpr Scale small_scale{64, {96, 40}};

template <typename Error>
auto throws_with(const char* text) {
  return testing::ThrowsMessage<Error>(testing::HasSubstr(text));
}

TEST(Opening, SaysHowToInstallTheLoader) {
  const std::string before = platform::environment("TRUEPEAK_VULKAN").value_or("");
  platform::set_environment("TRUEPEAK_VULKAN", "absent-loader.so");
  EXPECT_THAT([] { open_gpu({.uuid = "GPU-1"}); }, throws_with<measure::CannotRun>("apt install libvulkan1"));
  platform::set_environment("TRUEPEAK_VULKAN", before);
}

TEST(Opening, RefusesAMigSlice) {
  EXPECT_THAT([] { open_gpu({.uuid = "MIG-1"}); }, throws_with<measure::CannotRun>("MIG off"));
}

TEST(Opening, TakesOnlyTheDeviceWithTheUuid) {
  const std::vector<Adapter> adapters{
      {.uuid = "GPU-1"}, {.uuid = "GPU-2", .traces_rays = true}, {.uuid = "GPU-3", .traces_rays = true}};
  EXPECT_EQ(choose_adapter(adapters, "GPU-3").uuid, "GPU-3");
  EXPECT_THAT([&] { choose_adapter(adapters, "GPU-1"); }, throws_with<measure::CannotRun>("no Vulkan ray-tracing"));
  EXPECT_THAT([&] { choose_adapter(adapters, "GPU-4"); },
              throws_with<measure::CannotRun>("NVIDIA_DRIVER_CAPABILITIES"));
}

TEST(Errors, OnlyALostDeviceIsAFault) {
  EXPECT_THROW(require_success(VK_ERROR_DEVICE_LOST, "vkQueueSubmit"), measure::DeviceFault);
  EXPECT_THROW(require_success(VK_ERROR_OUT_OF_DEVICE_MEMORY, "vkAllocateMemory"), measure::CannotRun);
}

class OnDevice : public testing::Test {
 protected:
  void SetUp() override {
    try {
      for (const Adapter& adapter : Instance().adapters()) {
        if (adapter.traces_rays && !device.uuid) device.uuid = adapter.uuid;
      }
    } catch (const measure::CannotRun& error) {
      GTEST_SKIP() << error.what();
    }
    if (!device.uuid) GTEST_SKIP() << "no Vulkan device has ray-tracing pipelines";
  }

  const std::vector<measure::Benchmark> cases = measure::cases_of(measure::benchmark_named("raytrace"));
  core::Device device;
};

TEST_F(OnDevice, MeasuresEveryCase) {
  const auto target = open_gpu(device, small_scale);
  EXPECT_THAT(target->libraries().at("vulkan"), testing::StartsWith("1."));
  EXPECT_THAT(device.uuid.value(), testing::MatchesRegex("GPU-[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"));
  measure::Harness harness(target->timer(), nullptr, [] { return false; });
  for (const measure::Benchmark& each : cases) {
    SCOPED_TRACE(each.chosen.variant);
    const auto workload = target->make(each, core::Data::random);
    const measure::Description description = workload->describe();
    EXPECT_EQ(std::get<std::string>(description.params.at("variant")), each.chosen.variant);
    EXPECT_EQ(description.work_per_unit, each.chosen.variant == "build" ? 1 : 96 * 40);
    const double pace = harness.pace(*workload);
    EXPECT_EQ(harness.bursts(*workload, pace).samples.size(), 3);
    EXPECT_TRUE(harness.sustain(*workload, pace, {.window_seconds = 0.1, .may_end_early = false}));
  }
}

TEST_F(OnDevice, TimesSeveralSubmissionsWithinTheWallClock) {
  const auto target = open_gpu(device, small_scale);
  const auto workload = target->make(cases.back(), core::Data::random);
  measure::prove(*workload);
  const measure::Stopwatch watch;
  const double seconds = target->timer().once([&] { workload->run(20); }, 0).seconds;
  EXPECT_THAT(seconds, testing::AllOf(testing::Gt(20 * 1e-6), testing::Lt(watch.seconds())));
  workload->check();
}

TEST_F(OnDevice, NoCasePassesOnEarlierWork) {
  const auto target = open_gpu(device, small_scale);
  for (const measure::Benchmark& each : cases) {
    const auto workload = target->make(each, core::Data::random);
    measure::prove(*workload);
    workload->stage();
    EXPECT_THROW(workload->check(), measure::WrongResult) << each.chosen.variant;
  }
}

TEST_F(OnDevice, OneSkippedBuildAmongManyFails) {
  const auto target = open_gpu(device, small_scale);
  const auto workload = target->make(cases.front(), core::Data::random);
  workload->stage();
  for (const std::uint64_t builds : {1U, 0U, 1U}) {
    workload->restore();
    workload->run(builds);
  }
  EXPECT_THAT([&] { workload->check(); }, throws_with<measure::WrongResult>("the same result"));
}

TEST_F(OnDevice, WrongHitsAndMissingWorkFail) {
  const Context context(device.uuid.value());
  Queue queue(context);
  Tracer tracer(queue, small_scale);
  const Frame frame = small_scale.frame;
  const auto rays = primary_rays(frame);
  const auto trace_and_check = [&](const std::vector<Ray>& traced, Frame launched, std::int64_t launches) {
    tracer.stage(traced);
    tracer.launch(launched);
    tracer.check(rays, launches);
  };
  tracer.structures().build();
  trace_and_check(rays, frame, 1);

  using measure::WrongResult;
  const auto other_rays = incoherent_rays(tracer.scene(), frame, tracer.random());
  EXPECT_THROW(trace_and_check(other_rays, frame, 1), WrongResult);
  EXPECT_THAT(
      [&] {
        trace_and_check(rays, {frame.width, frame.height - 1}, 1);
      },
      throws_with<WrongResult>("ray 3744 was not"));
  EXPECT_THAT([&] { trace_and_check(rays, frame, 2); }, throws_with<WrongResult>("all 2 launches"));
  tracer.structures().spoil();
  EXPECT_THAT([&] { trace_and_check(rays, frame, 1); }, throws_with<WrongResult>("passed through"));
}

TEST_F(OnDevice, CopiesMoreThanItStagesAtOnce) {
  const Context context(device.uuid.value());
  Queue queue(context);
  std::vector<std::uint32_t> sent(5'000'000);
  std::iota(sent.begin(), sent.end(), 0);
  std::vector<std::uint32_t> received(sent.size());
  const Buffer buffer = Buffer::on_device(context, sent.size() * sizeof sent[0], 0, 1U << 20U);
  EXPECT_EQ(buffer.address() % (1U << 20U), 0);
  queue.upload(buffer, std::as_bytes(std::span(sent)));
  queue.download(buffer, std::as_writable_bytes(std::span(received)));
  EXPECT_TRUE(sent == received);
}

}  // namespace
}  // namespace truepeak::vulkan
