#include <gtest/gtest.h>

#include "backends/cpu/bench.hpp"
#include "backends/cpu/processor.hpp"
#include "backends/cpu/team.hpp"
#include "platform/processors.hpp"

namespace truepeak::cpu {
namespace {

void run_and_check(const Kernels& kernels, core::Metric metric) {
  Team team(platform::usable_cores());
  const Machine machine{kernels, team, 0};
  const auto workload = is_memory(metric) ? make_memory(machine, metric, core::Data::random, {})
                                          : make_fma(machine, metric, core::Data::random);
  workload->stage();
  workload->run(2);
  workload->check();
}

constexpr std::array own_metrics{core::Metric::fp64, core::Metric::fp32, core::Metric::memory_read,
                                 core::Metric::memory_write, core::Metric::memory_copy};

}  // namespace

TEST(CpuKernels, EveryInstructionSetOfThisProcessorPassesItsChecks) {
  for (Signature narrower = read_signature(); narrower.vector_bytes >= 16; narrower.vector_bytes /= 2) {
    for (const core::Metric metric : own_metrics) EXPECT_NO_THROW(run_and_check(widest_kernels(narrower), metric));
  }
}

TEST(CpuKernels, KernelsThatCutCornersFail) {
  Kernels lazy = baseline_kernels;
  lazy.fma_fp64 = [](double* x, double a, double b, std::size_t turns) {
    baseline_kernels.fma_fp64(x, a, b, turns - 1);
  };
  lazy.fma_fp32 = [](float* x, float a, float b, std::size_t turns) {
    baseline_kernels.fma_fp32(x, a, b, turns / 20 * 19);
  };
  lazy.sum = [](const std::uint64_t* from, std::size_t words) { return baseline_kernels.sum(from, words - 64); };
  lazy.copy = [](std::uint64_t* to, const std::uint64_t* from, std::size_t words) {
    baseline_kernels.copy(to, from, words - 64);
  };
  lazy.write = [](std::uint64_t* to, std::size_t words, std::uint64_t first, std::uint64_t step) {
    baseline_kernels.write(to, words - 64, first, step);
  };
  for (const core::Metric metric : own_metrics)
    EXPECT_THROW(run_and_check(lazy, metric), measure::WrongResult) << id_of(metric);
}

TEST(CpuKernels, NbodyIsRightInEveryInstructionSetAndFailsWithoutItsLastBodies) {
  Team team(platform::usable_cores());
  const auto step = [&](const Kernels& kernels, core::Metric metric) {
    const auto workload = make_nbody({kernels, team, 0}, {.metric = metric}, core::Data::random);
    workload->stage();
    workload->run(1);
    workload->check();
  };
  for (Signature narrower = read_signature(); narrower.vector_bytes >= 16; narrower.vector_bytes /= 2) {
    for (const auto metric : {core::Metric::fp32, core::Metric::fp64}) step(widest_kernels(narrower), metric);
  }
  Kernels lazy = baseline_kernels;
  lazy.attract_fp32 = [](const float* bodies, std::size_t count, std::size_t first, std::size_t end, float* sums) {
    baseline_kernels.attract_fp32(bodies, count, first, end - 32, sums);
  };
  EXPECT_THROW(step(lazy, core::Metric::fp32), measure::WrongResult);
}

TEST(CoreRate, GoesByTheModel) {
  EXPECT_EQ(core_rate({"AuthenticAMD", "Ryzen 7 1700", 0x17, 0x01, 32}).fp64_per_cycle, 8);
  EXPECT_EQ(core_rate({"AuthenticAMD", "EPYC 7763", 0x19, 0x01, 32}).fp64_per_cycle, 16);
  EXPECT_EQ(core_rate({"AuthenticAMD", "EPYC 9654", 0x19, 0x11, 64}).fp64_per_cycle, 16);
  EXPECT_EQ(core_rate({"GenuineIntel", "Xeon(R) Silver 4114", 6, 0x55, 64}).fp64_per_cycle, 16);
  EXPECT_EQ(core_rate({"GenuineIntel", "Xeon(R) Platinum 8480", 6, 0x8F, 64}).fp64_per_cycle, 32);
}

TEST(CoreRate, IsUnconfirmedInAVirtualMachineOrOnMixedCores) {
  Signature cpu{"GenuineIntel", "Core(TM) i9", 6, 0x9E, 32};
  EXPECT_TRUE(core_rate(cpu).confirmed);
  cpu.hybrid = true;
  EXPECT_FALSE(core_rate(cpu).confirmed);
  cpu.hybrid = false;
  cpu.virtual_machine = true;
  EXPECT_FALSE(core_rate(cpu).confirmed);
}

TEST(Processors, ListsHaveRangesAndGaps) {
  EXPECT_EQ(platform::parse_processor_list("0-2,8,10-11"), (std::vector{0, 1, 2, 8, 10, 11}));
  EXPECT_TRUE(platform::parse_processor_list("").empty());
}

TEST(Barrier, LetsNoThreadGoBeforeAllHaveArrived) {
  constexpr std::size_t threads = 5;
  constexpr std::size_t rounds = 2000;
  Barrier barrier(threads);
  std::atomic<std::size_t> arrivals = 0;
  std::atomic<std::size_t> early = 0;
  std::vector<std::jthread> team(threads);
  for (std::jthread& thread : team) {
    thread = std::jthread([&] {
      for (std::size_t round = 1; round <= rounds; ++round) {
        ++arrivals;
        barrier.arrive_and_wait();
        if (arrivals < round * threads) ++early;
      }
    });
  }
  team.clear();
  EXPECT_EQ(early, 0U);
}

}  // namespace truepeak::cpu
