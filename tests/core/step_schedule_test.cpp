// Finding a trace's step, and what the GPU waits for in it.

#include <cmath>
#include <random>

#include "support/property.hpp"
#include "support/traced_program.hpp"

namespace truepeak::core {
namespace {

// About what an H200 takes for it.
constexpr double large_multiply = 1600;

void compute(TracedProgram& program, int multiplies = 5) {
  for (int i = 0; i < multiplies; ++i) program.multiply(8192, 8192, 8192, large_multiply);
}

double fixed_microseconds(const ProfiledStep& step, Change change) {
  const Fix* fix = fix_of(step, change);
  return fix != nullptr ? fix->step_seconds * 1e6 : -1;
}

TEST(StepFinding, TheStepIsTheGpusPeriodAndNotTheHostsMark) {
  TracedProgram program;
  const ProfiledStep step = step_of(program.steps(3, [&] { compute(program); }));
  EXPECT_NEAR(step.seconds * 1e6, 5 * large_multiply, 10);
  EXPECT_EQ(step.count, 3U);
  EXPECT_EQ(step.flops, 5 * 2 * std::pow(8192, 3));
  EXPECT_NEAR(step.mfu.value(), 0.69, 0.01);
  EXPECT_EQ(step.ledger.verdict, Verdict::healthy);
  EXPECT_TRUE(step.fixes.empty());
}

TEST(StepFinding, ASlowStepDoesNotMoveTheMedian) {
  TracedProgram program;
  int number = 0;
  program.steps(5, [&] {
    program.sleep(number++ == 0 ? 900'000 : 0);
    compute(program);
  });
  EXPECT_NEAR(step_of(program).seconds * 1e6, 5 * large_multiply, 10);
}

TEST(StepFinding, StallsInFewStepsAreNotHiddenByTheMedian) {
  TracedProgram program;
  int number = 0;
  const ProfiledStep step = step_of(program.steps(9, [&] {
    program.sleep(++number % 4 == 0 ? 100'000 : 0);
    compute(program);
    program.synchronize();
  }));
  EXPECT_NEAR(step.mean_seconds.value() - step.seconds, 0.025, 1e-4);
  EXPECT_EQ(step.ledger.verdict, Verdict::limited);
}

void run_layers(TracedProgram& program, int layers) {
  program.launch("aten::embedding", {}, "gather", 50);
  for (int layer = 0; layer < layers; ++layer) {
    program.multiply(4096, 4096, 4096, 200);
    program.pointwise("aten::gelu", 1 << 24, 20);
  }
  program.launch("aten::argmax", {}, "choose", 50);
}

RC_GTEST_PROP(StepFinding, UnmarkedStepsAreFoundAfterAnySetUp, ()) {
  TracedProgram program;
  const int layers = static_cast<int>(any_between(2, 12));
  for (int i = static_cast<int>(any_between(0, 6)); i > 0; --i) program.launch("aten::normal_", {}, "random", 500);
  const auto generate = [&] {
    run_layers(program, layers);
    program.synchronize();
  };
  const ProfiledStep step = step_of(program.steps(static_cast<int>(any_between(3, 9)), generate, false));
  RC_ASSERT(step.source == StepSource::repeating);
  RC_ASSERT(step.flops.value() == layers * 2 * std::pow(4096, 3));
}

TEST(StepFinding, KernelsInNoOrderAreNotSteps) {
  TracedProgram program;
  std::minstd_rand next;
  for (int i = 0; i < 5000; ++i)
    program.launch("my::kernel", {}, i % 1000 == 0 ? "rare" : std::to_string(next() % 60), 20);
  EXPECT_EQ(step_of(program).source, StepSource::whole);
}

TEST(StepFinding, TheLayersOfOnePassAreNotSteps) {
  TracedProgram program;
  run_layers(program, 30);
  const ProfiledStep step = step_of(program);
  EXPECT_EQ(step.source, StepSource::whole);
  EXPECT_EQ(step.flops, 30 * 2 * std::pow(4096, 3));
  EXPECT_FALSE(step.unjudged.empty());
}

ProfiledStep with_loader(double loading, bool waits_for_the_result) {
  TracedProgram program;
  return step_of(program.steps(5, [&] {
    program.range("enumerate(DataLoader)#_SingleProcessDataLoaderIter.__next__", [&] { program.sleep(loading); });
    compute(program);
    if (waits_for_the_result) program.synchronize();
  }));
}

TEST(StepReplay, ALoaderCostsOnlyWhatTheGpusWorkDoesNotHide) {
  EXPECT_NEAR(lost_to(with_loader(20'000, true), Cause::host_wait), 20'000, 100);
  const ProfiledStep overlapped = with_loader(20'000, false);
  EXPECT_NEAR(lost_to(overlapped, Cause::host_wait), 12'000, 100);
  EXPECT_NEAR(fixed_microseconds(overlapped, Change::prefetch), 8000, 100);
  EXPECT_EQ(overlapped.ledger.verdict, Verdict::limited);
  EXPECT_EQ(fix_of(overlapped, Change::cuda_graph), nullptr);
  EXPECT_TRUE(with_loader(6000, false).fixes.empty());
}

TEST(StepReplay, AStallInsideTheModelIsNotMendedByALoader) {
  TracedProgram program;
  const ProfiledStep step = step_of(program.steps(3, [&] {
    program.range("forward", [&] {
      compute(program, 1);
      program.sleep(30'000);
      compute(program, 1);
    });
  }));
  EXPECT_GT(lost_to(step, Cause::host_wait), 25'000);
  EXPECT_TRUE(step.fixes.empty());
  EXPECT_EQ(step.ledger.verdict, Verdict::limited);
}

ProfiledStep with_small_kernels(double length) {
  TracedProgram program;
  program.launch_cost = 40;
  return step_of(program.steps(3, [&] {
    for (int i = 0; i < 100; ++i) program.launch("my::kernel", {tensor_of({64})}, "mine", length);
  }));
}

TEST(StepReplay, AGraphHelpsOnlyWhereTheHostIsTheLimit) {
  const ProfiledStep step = with_small_kernels(4);
  EXPECT_NEAR(fixed_microseconds(step, Change::cuda_graph), 415, 15);
  EXPECT_NEAR(lost_to(step, Cause::profiler), (step.seconds - step.unprofiled_seconds) * 1e6, 1e-3);
  EXPECT_GT(lost_to(step, Cause::profiler), 1000);
  EXPECT_GT(lost_to(step, Cause::launch_overhead), 1000);
  EXPECT_EQ(fix_of(with_small_kernels(60), Change::cuda_graph), nullptr);
  // Here it is the profiler that makes the host the limit.
  EXPECT_EQ(fix_of(with_small_kernels(32), Change::cuda_graph), nullptr);
}

TEST(StepReplay, AnOverlappedUploadStillNeedsTheLink) {
  const auto with_upload = [](std::uint64_t bytes, double length) {
    TracedProgram program;
    return step_of(program.steps(3, [&] {
      program.upload(bytes, length);
      compute(program);
    }));
  };
  const ProfiledStep step = with_upload(60'000'000, 10'000);
  EXPECT_NEAR(lost_to(step, Cause::transfers), 10'000, 10);
  EXPECT_NEAR(fixed_microseconds(step, Change::overlap_copies), 8000, 800);
  EXPECT_NEAR(fixed_microseconds(with_upload(6'000'000'000, 1e6), Change::overlap_copies), 112'000, 5000);
}

// The ranks compute for `own` and `slowest`, and then reduce for 2 ms.
Trace rank_of(int rank, int own, int slowest) {
  TracedProgram program;
  program.steps(3, [&] {
    compute(program, own);
    program.make_wait(20, TracedProgram::main_stream);
    program.launch("record_param_comms", {}, "multimem_all_reduce_kernel", 2000 + (slowest - own) * large_multiply, 20);
    program.make_wait(TracedProgram::main_stream, 20);
    program.pointwise("aten::add_", 1024, 2);
  });
  program.trace().rank = rank;
  program.trace().world_size = 2;
  return program.trace();
}

TEST(StepRanks, TheWaitForTheSlowestRankIsToldFromCommunication) {
  const Profile profile = profile_of({rank_of(1, 8, 8), rank_of(0, 5, 8)});
  ASSERT_EQ(profile.devices.at(0).rank, 0);
  EXPECT_NEAR(lost_to(profile.devices[0].step, Cause::slowest_rank), 3 * large_multiply, 5);
  EXPECT_NEAR(lost_to(profile.devices[0].step, Cause::communication), 2000, 5);
  EXPECT_EQ(lost_to(profile.devices.at(1).step, Cause::slowest_rank), 0);

  const ProfiledStep alone = profile_of({rank_of(0, 5, 8)}).devices.at(0).step;
  EXPECT_NEAR(lost_to(alone, Cause::communication), 2000 + 3 * large_multiply, 5);
  EXPECT_EQ(alone.unjudged.size(), 1U);
}

// Each rank loads, computes and then reduces on a second stream, which is the last thing in its step.
ProfiledStep beside_a_rank_that_computes(int multiplies) {
  const auto rank = [&](int number, double loading, int own) {
    TracedProgram program;
    program.steps(4, [&] {
      program.range("enumerate(DataLoader)", [&] { program.sleep(loading); });
      compute(program, own);
      program.make_wait(20, TracedProgram::main_stream);
      program.launch("record_param_comms", {}, "ncclKernel", 2000 + (10 - own) * large_multiply - loading, 20);
      program.synchronize();
    });
    program.trace().rank = number;
    return program.trace();
  };
  return profile_of({rank(0, 5 * large_multiply, 5), rank(1, 0, multiplies)}).devices.at(0).step;
}

TEST(StepRanks, AFixGainsOnlyWhatTheOtherRanksAllow) {
  EXPECT_NEAR(fixed_microseconds(beside_a_rank_that_computes(5), Change::prefetch), 2000 + 5 * large_multiply, 300);
  EXPECT_NEAR(fixed_microseconds(beside_a_rank_that_computes(8), Change::prefetch), 2000 + 8 * large_multiply, 300);
  EXPECT_TRUE(beside_a_rank_that_computes(10).fixes.empty());
}

TEST(StepRanks, ASecondTraceOfEachRankIsASecondJob) {
  const Profile profile = profile_of({rank_of(0, 5, 8), rank_of(0, 5, 8), rank_of(1, 8, 8), rank_of(1, 8, 8)});
  EXPECT_NEAR(lost_to(profile.devices.at(2).step, Cause::slowest_rank), 3 * large_multiply, 5);
}

TEST(StepRanks, CommunicationBesideComputingCostsNothing) {
  TracedProgram program;
  const auto overlapped = [&] {
    program.make_wait(20, TracedProgram::main_stream);
    program.launch("record_param_comms", {}, "ncclDevKernel_AllReduce", 5000, 20);
    compute(program);
  };
  const ProfiledDevice device = profile_of({program.steps(3, overlapped).trace()}).devices.at(0);
  EXPECT_EQ(lost_to(device.step, Cause::communication), 0);
  EXPECT_NEAR(device.trace.communication_seconds, 0.015, 1e-6);
}

void do_anything(TracedProgram& program) {
  const auto size = [] { return static_cast<std::int64_t>(std::exp(any_between(0, 10))); };
  const double length = std::exp(any_between(-8, 8));
  const auto stream = static_cast<std::uint32_t>(any_between(6, 8.9));
  const double choice = any_between(0, 10);
  if (choice < 2) return program.multiply(size(), size(), size(), length);
  if (choice < 3) return program.pointwise("aten::relu", size(), length);
  if (choice < 4)
    return program.launch("aten::mm", {tensor_of({size()}, "float"), tensor_of({-size(), size()})}, "sgemm", length,
                          stream);
  if (choice < 5) return program.launch("comms", {}, "ncclKernel", length, stream);
  if (choice < 6) return program.upload(static_cast<std::uint64_t>(size() * size()), length);
  if (choice < 7) return program.replay_graph({{"sgemm", length}, {"triton_poi_0", 0}});
  if (choice < 8) return program.make_wait(stream, TracedProgram::main_stream);
  return choice < 9 ? program.sleep(10 * length) : program.synchronize();
}

RC_GTEST_PROP(StepLedger, AddsUpForAnyProgram, ()) {
  TracedProgram program(any_between(0, 1) < 0.2 ? "Unheard-of" : "NVIDIA H200");
  const auto anything = [&] {
    program.multiply(64, 64, 64, 3);
    for (int i = static_cast<int>(any_between(0, 8)); i > 0; --i) do_anything(program);
  };
  const ProfiledStep step =
      step_of(program.steps(static_cast<int>(any_between(1, 4)), anything, any_between(0, 1) < 0.7));
  const std::vector<Step>& steps = step.ledger.steps;
  RC_ASSERT(steps.back().cause == Cause::unexplained && steps.back().to == step.seconds);
  for (std::size_t i = 1; i < steps.size(); ++i)
    RC_ASSERT(steps[i].from == steps[i - 1].to && std::isfinite(steps[i].from));
  RC_ASSERT(step.unprofiled_seconds > 0 && step.unprofiled_seconds <= step.seconds);
  RC_ASSERT(std::ranges::is_sorted(step.fixes, {}, &Fix::step_seconds));
  for (const Fix& fix : step.fixes) {
    RC_ASSERT(0 < fix.low && fix.low <= fix.step_seconds && fix.step_seconds <= fix.high);
    RC_ASSERT(fix.step_seconds < step.unprofiled_seconds);
  }
  for (const Stretch& stretch : step.timeline)
    RC_ASSERT(stretch.start >= 0 && stretch.start + stretch.seconds <= 1.001 * step.seconds);
}

}  // namespace
}  // namespace truepeak::core
