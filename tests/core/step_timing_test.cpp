// What `profile -- COMMAND` makes of the kernels that it times while a program runs.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>

#include "core/subjects/step/timing/excerpts.hpp"
#include "core/subjects/step/timing/tracing_cost.hpp"
#include "core/subjects/step/timing/turns.hpp"
#include "support/property.hpp"
#include "support/traced_program.hpp"

namespace truepeak::core {
namespace {

// A program as the recorder's first window sees it. Times are in microseconds.
class TimedProgram {
 public:
  void run(const std::string& name, double length, double gap = 1, GpuEventKind kind = GpuEventKind::kernel) {
    const auto number = static_cast<TextId>(std::ranges::find(trace.texts, name) - trace.texts.begin());
    now_ += static_cast<Nanoseconds>(gap * 1000);
    if (number == trace.texts.size()) {
      trace.texts.push_back(name);
      last_new_ = now_;
    }
    const Nanoseconds start = std::exchange(now_, now_ + static_cast<Nanoseconds>(length * 1000));
    const std::uint32_t launch = kind == GpuEventKind::kernel ? ++launches : 0;
    if (is_traced)
      gpu.events.push_back(
          {.start = start, .end = now_, .name = number, .launch_number = launch, .grid = {1, 1, 1}, .kind = kind});
  }

  void layers(int count, double length, double gap = 1) {
    for (int i = 0; i < 8 * count; ++i) run("layer_kernel_" + std::to_string(i % 8), length, gap);
  }

  // 33 events.
  void step(double length, double gap = 1, double pause = 1) {
    run("upload", 1, pause, GpuEventKind::copy_to_device);
    layers(4, length, gap);
  }

  template <typename Body>
  void repeat_for(double seconds, Body body) {
    for (const Nanoseconds until = now_ + static_cast<Nanoseconds>(seconds * 1e9); now_ < until;) body();
  }

  [[nodiscard]] std::optional<SteadySteps> steady() const { return find_steady_steps({trace, gpu, last_new_}); }
  [[nodiscard]] Nanoseconds now() const { return now_; }

  Trace trace;
  TracedGpu gpu;
  bool is_traced = true;
  std::uint32_t launches = 0;

 private:
  Nanoseconds now_ = 1'000'000;
  Nanoseconds last_new_ = 0;
};

double microseconds_of(const std::optional<SteadySteps>& steady) { return 1e6 * steady.value().traced.seconds; }

TEST(Steadiness, NeedsTwoSecondsOfSteps) {
  TimedProgram program;
  program.repeat_for(1.8, [&] { program.step(299); });
  EXPECT_FALSE(program.steady());
  program.repeat_for(0.3, [&] { program.step(299); });
  EXPECT_NEAR(microseconds_of(program.steady()), 9602, 1);
  EXPECT_TRUE(program.steady().value().traced.same_work);
}

TEST(Steadiness, NeedsFourLongSteps) {
  TimedProgram program;
  for (int step = 0; step < 7; ++step) {
    EXPECT_TRUE(step > 3 || !program.steady());
    program.step(40'000);
  }
  EXPECT_NEAR(microseconds_of(program.steady()), 1'280'034, 1);
}

TEST(Steadiness, WaitsWhileTheStepsGetFaster) {
  TimedProgram program;
  program.repeat_for(1.1, [&] { program.step(400); });
  program.repeat_for(1, [&] { program.step(299); });
  EXPECT_FALSE(program.steady());
  program.repeat_for(1, [&] { program.step(299); });
  EXPECT_NEAR(microseconds_of(program.steady()), 9602, 1);
}

TEST(Steadiness, TheLayersOfALongPassAreNoSteps) {
  TimedProgram program;
  program.layers(80, 5000);
  EXPECT_FALSE(program.steady());
}

TEST(Steadiness, LoadingWeightsAndTuningAreNoSteps) {
  TimedProgram program;
  program.repeat_for(5, [&] {
    program.run("upload", 9000, 100, GpuEventKind::copy_to_device);
    program.run("direct_copy_kernel", 500);
  });
  EXPECT_FALSE(program.steady());
  // The variants of a tuned kernel have one name, and the recorder tells them apart by their registers.
  TimedProgram tuner;
  tuner.repeat_for(5, [&] { tuner.run("matmul", 1000); });
  EXPECT_TRUE(tuner.steady());
  EXPECT_FALSE(find_steady_steps({tuner.trace, tuner.gpu, tuner.now() - 500'000'000}));
}

TEST(Steadiness, TheStepOfGeneratedTextIsOneToken) {
  TimedProgram program;
  program.repeat_for(3, [&] {
    program.run("prefill", 3000);
    for (int token = 0; token < 20; ++token) {
      program.layers(4, 99);
      program.run("reduce_kernel<ArgMaxOps>", 9);
      program.run("download", 9, 1, GpuEventKind::copy_to_host);
    }
  });
  EXPECT_NEAR(microseconds_of(program.steady()), 3220, 1);
}

TEST(Steadiness, AStepIsOneBatchWhateverItsLengthOrItsKernels) {
  std::mt19937 random(1);
  for (const bool lengths_vary : {false, true}) {
    TimedProgram program;
    program.repeat_for(3, [&] {
      const std::string variant = std::to_string(random() % 6);
      program.run("upload", 9, 1, GpuEventKind::copy_to_device);
      for (auto layer = lengths_vary ? 10 + random() % 21 : 20; layer > 0; --layer) {
        for (const std::string& name :
             std::array<std::string, 4>{"norm", "gemm_up_" + variant, "gelu", "gemm_down_" + variant})
          program.run(name, 99);
      }
      program.run("multi_tensor_apply_kernel", 9);
    });
    EXPECT_NEAR(microseconds_of(program.steady()), 8020, lengths_vary ? 800 : 1);
  }
}

TEST(Steadiness, BatchesThatShareAnUpdateAreOneStep) {
  TimedProgram program;
  for (int update = 0; update < 12; ++update) {
    for (int batch = 0; batch < 16; ++batch) {
      program.step(299);
      if (update < 11) continue;
      EXPECT_NEAR(microseconds_of(program.steady()), 16 * 9602 + 50'000, 1) << batch;
    }
    program.run("multi_tensor_apply_kernel", 49'999);
  }
}

TEST(Steadiness, StallsThatRecurCountAndOneDoesNot) {
  for (const int workers : {2, 3, 8}) {
    TimedProgram program;
    program.repeat_for(7, [&] {
      for (int batch = 0; batch < workers; ++batch) program.step(299, 1, batch == 0 ? 1 + 5000 * workers : 1);
    });
    EXPECT_NEAR(microseconds_of(program.steady()), 14'602, 250) << workers;
    EXPECT_NEAR(program.steady().value().traced.stall_seconds, 5e-3, 0.25e-3);
  }
  TimedProgram program;
  program.repeat_for(2, [&] { program.step(299); });
  program.step(299, 1, 400'000);
  program.repeat_for(0.3, [&] { program.step(299); });
  EXPECT_NEAR(microseconds_of(program.steady()), 9602, 1);
}

RC_GTEST_PROP(TracingCost, TheLaunchNumbersGiveTheUntracedStepWhereverThePauseEnds, ()) {
  const double gap = any_between(1000, 2000);
  const double pause = any_between(1, 40'000);
  TimedProgram program;
  program.launches = *rc::gen::element<std::uint32_t>(0, 0xFFFFF000);
  program.repeat_for(7, [&] { program.step(300, gap + 10, pause); });
  const SteadySteps steady = program.steady().value();
  const Nanoseconds resumed = program.now() + 1;
  program.is_traced = false;
  program.repeat_for(3, [&] { program.step(300, gap, pause); });
  program.is_traced = true;
  const auto first = std::ssize(program.gpu.events);
  program.step(300, gap, pause);
  program.gpu.events.erase(program.gpu.events.begin() + first,
                           program.gpu.events.begin() + first + *rc::gen::inRange(0, 32));
  const double untraced = untraced_seconds(steady, program.gpu, resumed).value();
  RC_ASSERT(std::abs(1e6 * untraced / (32 * (300 + gap) + pause + 1) - 1) < 0.002);
  RC_ASSERT(!shows_another_pace(steady, untraced));
  RC_ASSERT(shows_another_pace(steady, untraced / 2) && shows_another_pace(steady, untraced * 2));
}

TEST(TracingCost, OnlyAStepThatWaitsForItsLaunchesNeedsAPause) {
  for (const double gap : {1, 20}) {
    TimedProgram program;
    program.repeat_for(2.1, [&] { program.step(100, gap); });
    EXPECT_EQ(needs_a_pause(program.steady().value()), gap > 1);
  }
}

TEST(Turns, AreSeenInTheOthersKernelsOrInOurOwn) {
  TimedProgram own;
  int count = 0;
  // One kernel in 25 waits for a slice of 2 ms.
  own.repeat_for(2.5, [&] {
    own.run("upload", 1, 1, GpuEventKind::copy_to_device);
    for (int i = 0; i < 32; ++i) own.run("kernel_" + std::to_string(i), ++count % 25 == 0 ? 2079 : 79);
  });
  const SteadySteps steady = own.steady().value();
  const GpuTrace gpu(own.trace, own.gpu);
  EXPECT_NEAR(with_strangers({}, 1, gpu, steady).inside_kernels, 0.5, 0.01);
  EXPECT_EQ(with_strangers({}, 0, gpu, steady).inside_kernels, 0);

  const TracedGpu first{.events = {{.start = 0, .end = 60}}};
  const TracedGpu second{.events = {{.start = 20, .end = 70}}};
  const Turns turns = turns_in(std::array{Period{0, 100}}, first, std::array{&second});
  EXPECT_EQ(turns.processes, 2U);
  EXPECT_DOUBLE_EQ(turns.inside_kernels, 0.2);
  EXPECT_DOUBLE_EQ(turns.between_kernels, 0.1);
}

TEST(Turns, AreTheSameWhileTheOtherProcessHasNotSentItsLastRecords) {
  for (const Nanoseconds count : {3, 4, 7, 100}) {
    std::vector<Period> steps;
    TracedGpu own;
    TracedGpu late;
    for (Nanoseconds step = 0; step < count; ++step) {
      steps.push_back({100 * step, 100 * (step + 1)});
      own.events.push_back({.start = 100 * step, .end = 100 * step + 60});
      if (step < count - std::max(Nanoseconds{1}, count / 4))
        late.events.push_back({.start = 100 * step + 20, .end = 100 * step + 70});
    }
    const Turns turns = turns_in(steps, own, std::array{&std::as_const(late)});
    EXPECT_NEAR(turns.inside_kernels, 0.2, 1e-9) << count;
    EXPECT_NEAR(turns.between_kernels, 0.1, 1e-9) << count;
  }
}

// A detailed trace of 40 multiplies a step, each of which its host takes 200 us to launch.
ProfiledStep retimed(double multiply, TimedSteps timed, Recorded recorded = {}, double loading = 0) {
  TracedProgram program;
  program.launch_cost = 200;
  program.steps(
      5,
      [&] {
        if (loading > 0) program.range("enumerate(DataLoader)", [&] { program.sleep(loading); });
        program.pointwise("aten::relu", 1024, 2);
        for (int i = 0; i < 39; ++i) program.multiply(2048, 2048, 4096, multiply);
      },
      false);
  timed.pattern = {"void at::native::vectorized_elementwise_kernel<4>(int)", 1, 40};
  timed.count = 99;
  recorded.steps = timed;
  program.trace().gpus[0].recorded = recorded;
  return step_of(program);
}

TEST(Retiming, TheLedgerEndsAtTheTimedStepAndBlamesTheHostOnlyForIdleTime) {
  for (const double seconds : {2.1e-3, 3e-3, 5e-3, 9e-3}) {
    const ProfiledStep step = retimed(
        60, {.seconds = seconds, .idle_seconds = seconds - 2e-3, .work_seconds = {2e-3, 2e-6}, .same_work = true});
    EXPECT_DOUBLE_EQ(step.seconds, seconds);
    EXPECT_NEAR(step.unprofiled_seconds, seconds, 1e-9);
    EXPECT_EQ(step.count, 99U);
    EXPECT_NEAR(step.operations.front().seconds, 2e-3, 0.05e-3);
    EXPECT_NEAR(lost_to(step, Cause::launch_overhead), 1e6 * (seconds - 2e-3), 160);
    EXPECT_EQ(lost_to(step, Cause::profiler), 0);
    const Fix* graph = fix_of(step, Change::cuda_graph);
    // Without the gaps, the multiplies are taken to run at a clock that is up to a fifth lower.
    EXPECT_NEAR(graph != nullptr ? graph->step_seconds : seconds, 2.3e-3, 0.35e-3) << seconds;
  }
}

TEST(Retiming, AStepFarLongerThanTheHostExplainsStaysUnexplained) {
  const ProfiledStep step =
      retimed(50, {.seconds = 40e-3, .idle_seconds = 38e-3, .work_seconds = {1.95e-3, 2e-6}, .same_work = true});
  EXPECT_GT(lost_to(step, Cause::unexplained), 30'000);
}

TEST(Retiming, KernelsOfStepsThatDifferKeepTheirOwnTimes) {
  const ProfiledStep step = retimed(50, {.seconds = 6e-3, .idle_seconds = 3e-3, .work_seconds = {3e-3, 2e-6}});
  EXPECT_NEAR(step.operations.front().seconds, 39 * 50e-6, 0.05e-3);
}

TEST(Retiming, StallsOfOtherStepsBecomeAWaitThatOnlyALoaderCanRemove) {
  const TimedSteps timed{.seconds = 24e-3,
                         .idle_seconds = 22e-3,
                         .stall_seconds = 20e-3,
                         .work_seconds = {1.95e-3, 2e-6},
                         .same_work = true};
  const ProfiledStep step = retimed(50, timed, {}, 100);
  EXPECT_NEAR(lost_to(step, Cause::host_wait), 20'000, 300);
  EXPECT_EQ(step.fixes.front().change, Change::prefetch);
  EXPECT_NEAR(step.fixes.front().step_seconds, 4e-3, 0.15e-3);

  const ProfiledStep server = retimed(50, timed);
  EXPECT_EQ(fix_of(server, Change::prefetch), nullptr);
  EXPECT_THAT(server.ledger.advice, testing::Contains(testing::HasSubstr("If the program waits for requests")));
}

TEST(Retiming, ALoweredPowerLimitIsAStepAndNotASlowBoard) {
  const TimedSteps timed{
      .seconds = 3.9e-3, .idle_seconds = 0.05e-3, .work_seconds = {3.85e-3, 2e-6}, .same_work = true};
  const ProfiledStep step =
      retimed(99, timed,
              {.clock_mhz = 810,
               .conditions = {.power_w = 299, .power_limit_w = 300, .reasons = bit_of(Reason::power_cap)},
               .settings = {.default_power_limit_w = 700}});
  // At the peak, the multiplies take 1355 us at 1830 MHz.
  EXPECT_NEAR(lost_to(step, Cause::power_cap), 1355 * (1830.0 / 810 - 1), 20);
  EXPECT_EQ(step.ledger.verdict, Verdict::limited);
  EXPECT_THAT(step.ledger.key_advice.at(0), testing::HasSubstr("700"));
  EXPECT_LT(std::abs(lost_to(step, Cause::unexplained)), 400);
  EXPECT_EQ(retimed(99, timed).ledger.verdict, Verdict::unknown);
}

}  // namespace
}  // namespace truepeak::core
