// That each workload's check passes on its real work, and fails once its inputs differ from what the check knows.

#include "backends/cuda/workloads.hpp"

#include <algorithm>
#include <numeric>

#include "backends/cuda/suite/cache_kernel.hpp"
#include "gpu/on_gpu.hpp"

extern "C" const char truepeak_cache_fatbin[];

namespace truepeak::cuda {
namespace {

struct Made {
  const char* id;
  std::unique_ptr<measure::Workload> (*make)(Context&, const measure::Benchmark&, core::Data);
  std::uint64_t spoilt_from;  // in the shared buffer
};

class Suite : public WithGpu, public testing::WithParamInterface<Made> {
 protected:
  void stage_and_run(measure::Workload& workload, bool spoilt) {
    constexpr std::uint64_t spoilt_bytes = 1024;
    workload.stage();
    const Address inputs = context->buffer(1) + GetParam().spoilt_from;
    if (spoilt) context->set_bytes(inputs, 0, spoilt_bytes);
    workload.restore();
    workload.run(1);
  }
};

TEST_P(Suite, PassesAndFailsOnSpoiltInputs) {
  const measure::Benchmark benchmark = measure::cases_of(measure::benchmark_named(GetParam().id)).front();
  std::unique_ptr<measure::Workload> workload;
  try {
    workload = GetParam().make(*context, benchmark, core::Data::random);
  } catch (const measure::CannotRun& error) {
    GTEST_SKIP() << error.what();
  }
  stage_and_run(*workload, false);
  workload->check();
  stage_and_run(*workload, true);
  EXPECT_THROW(workload->check(), measure::WrongResult);
}

// The sparse matrix's columns follow 5.4 MiB of row starts.
INSTANTIATE_TEST_SUITE_P(Workloads, Suite,
                         testing::Values(Made{"fft.2d", make_fft, 0}, Made{"spmv", make_spmv, 8U << 20U},
                                         Made{"nbody", make_nbody, 0}, Made{"solver.lu", make_solver, 0},
                                         Made{"solver.qr", make_solver, 0}, Made{"solver.cholesky", make_solver, 0},
                                         Made{"image.convolve", make_image, 0}, Made{"image.resize", make_image, 0},
                                         Made{"image.colour", make_image, 0}, Made{"image.histogram", make_image, 0},
                                         Made{"cache.l1", make_cache, 0}, Made{"cache.l2", make_cache, 0},
                                         Made{"cache.shared", make_cache, 0}),
                         [](const auto& each) {
                           std::string name = each.param.id;
                           std::ranges::replace(name, '.', '_');
                           return name;
                         });

// Unlike the benchmark's launches, these are short enough for compute-sanitizer to follow every access.
TEST_F(WithGpu, EachBlockReadsItsTileOnceInEveryStep) {
  constexpr std::uint32_t blocks = 200;
  std::vector<std::uint32_t> words(cache_tile_bytes / sizeof(std::uint32_t));
  std::iota(words.begin(), words.end(), 1);
  CacheArgs args{.tiles = 1, .steps = 3};
  context->carve({{args.from, cache_tile_bytes}, {args.sum, sizeof(std::uint64_t)}});
  context->upload<std::uint32_t>(args.from, words);
  for (const char* name : {"cache_l1", "cache_l2", "cache_shared"}) {
    context->set_bytes(args.sum, 0, sizeof(std::uint64_t));
    context->launch(context->kernel(truepeak_cache_fatbin, name), blocks, cache_threads, args);
    EXPECT_EQ(context->download<std::uint64_t>(args.sum, 1).front(),
              std::reduce(words.begin(), words.end(), std::uint64_t{0}) * blocks * args.steps)
        << name;
  }
}

TEST_F(WithGpu, TheTriadFindsOneWrongBit) {
  const auto triad = make_triad(*context, {.chosen = {.size = 1U << 20U}}, core::Data::random);
  triad->stage();
  triad->run(2);
  triad->check();
  flip_a_bit(context->buffer(1) + 12345);
  EXPECT_THROW(triad->check(), measure::WrongResult);
}

TEST_F(WithGpu, AChainThatIsCutShortEndsInTheWrongPlace) {
  const auto chase = make_chase(*context, {.chosen = {.size = 1U << 20U}}, core::Data::random);
  chase->stage();
  chase->run(1);
  chase->check();
  // Every line now leads to the first.
  const Address start = context->buffer(1);
  context->upload<Address>(start, std::vector<Address>((1U << 20U) / sizeof(Address) - 16, start));
  chase->run(1);
  EXPECT_THROW(chase->check(), measure::WrongResult);
}

}  // namespace
}  // namespace truepeak::cuda
