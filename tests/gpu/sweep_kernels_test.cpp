#include "backends/cuda/bench/fma_kernel.hpp"
#include "backends/cuda/bench/intensity_kernel.hpp"
#include "backends/cuda/bench/walker.hpp"
#include "backends/cuda/workloads.hpp"
#include "gpu/on_gpu.hpp"

namespace truepeak::cuda {
namespace {

// No multiple of any grid, and more than one turn of the largest.
constexpr std::uint64_t walked_bytes = 1'000'003 * core::access_bytes;

class Walking : public WithGpu, public testing::WithParamInterface<int> {
 protected:
  // The source holds the pattern, and the destination something else.
  Walker staged() {
    Walker walker(*context, walked_bytes);
    context->carve({{from, walked_bytes}, {to, walked_bytes}, {tally, Walker::tally_bytes}});
    walker.start_tally(tally);
    walker.write(from, pattern);
    walker.poison(to);
    return walker;
  }

  void pass(Walker& walker, core::Metric access) {
    walker.queue(walker.plan(access, GetParam()), from, to, pattern);
    walker.expect(1);
  }

  Pattern pattern = fresh_pattern(core::Data::random);
  Address from = 0;
  Address to = 0;
  Address tally = 0;
};

TEST_P(Walking, ReadingFindsOneWrongBitAnywhere) {
  for (const std::uint64_t offset : {std::uint64_t{0}, walked_bytes / 2 + 5, walked_bytes - 1}) {
    Walker walker = staged();
    pass(walker, core::Metric::memory_read);
    walker.check_tally();
    flip_a_bit(from + offset);
    pass(walker, core::Metric::memory_read);
    EXPECT_THROW(walker.check_tally(), measure::WrongResult) << offset;
  }
}

TEST_P(Walking, WritingAndCopyingFailOneElementShort) {
  for (const core::Metric access : {core::Metric::memory_write, core::Metric::memory_copy}) {
    Walker walker = staged();
    pass(walker, access);
    walker.read(to, pattern);
    walker.check_tally();

    walker.poison(to);
    Walker shorter(*context, walked_bytes - core::access_bytes);
    shorter.start_tally(tally);
    pass(shorter, access);
    walker.start_tally(tally);
    walker.read(to, pattern);
    EXPECT_THROW(walker.check_tally(), measure::WrongResult) << id_of(access);
  }
}

TEST_P(Walking, APassThatNeverRanIsMissed) {
  Walker walker = staged();
  pass(walker, core::Metric::memory_read);
  walker.expect(1);
  EXPECT_THROW(walker.check_tally(), measure::WrongResult);
}

INSTANTIATE_TEST_SUITE_P(Blocks, Walking, testing::Values(1, 33, 256, 1023));

TEST_F(WithGpu, IntensityPassesAndFailsOnASpoiltInput) {
  for (const core::Metric metric : {core::Metric::fp32, core::Metric::fp64}) {
    const auto workload = make_intensity(*context, metric, core::Data::random, 37);
    workload->stage();
    workload->run(3);
    workload->check();
    context->set_bytes(context->buffer(1), 0, core::access_bytes);
    workload->run(1);
    EXPECT_THROW(workload->check(), measure::WrongResult) << id_of(metric);
  }
}

TEST(IntensitySum, ChangesWithOneFmaOrOneElementMissing) {
  constexpr std::uint64_t elements = 1'000'003;
  for (const Element element : {Element::fp32, Element::fp64}) {
    std::vector<std::uint64_t> period(intensity_period * core::access_bytes / sizeof(std::uint64_t));
    for (std::uint64_t word = 0; word < period.size(); ++word)
      period[word] = operand_word(element, Fill::random, fma_deviation, 1, word);
    const std::uint32_t right = intensity_sum(element, period, elements, 37);
    EXPECT_NE(intensity_sum(element, period, elements, 36), right);
    EXPECT_NE(intensity_sum(element, period, elements - 1, 37), right);
  }
}

}  // namespace
}  // namespace truepeak::cuda
