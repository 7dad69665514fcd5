#include "core/evidence/peer_path.hpp"
#include "core/subjects/device/device_verdict.hpp"
#include "core/subjects/link/peer_ledger.hpp"
#include "formats/json/json.hpp"
#include "support/property.hpp"

namespace truepeak::core {
namespace {

PeerEnd any_end() {
  const auto count = [] { return static_cast<int>(any_between(0, 18)); };
  return {.active_nvlinks = count(),
          .switch_nvlinks = *rc::gen::element(0, count()),
          .inactive_nvlinks = count(),
          .link = Link{*rc::gen::element(1, 4, 5), *rc::gen::element(4, 16)},
          .max_link = *rc::gen::element<std::optional<Link>>(std::nullopt, Link{5, 16})};
}

RC_GTEST_PROP(PeerCopies, GetAChainedLedgerThatSurvivesSaving, (bool direct)) {
  const Device gpu{.name = "NVIDIA H100 80GB HBM3",
                   .uuid = "GPU-1",
                   .gpu = GpuFacts{.capability = "9.0", .sms = 132, .memory_bytes = 80'000'000'000, .clock_mhz = 1980}};
  Measured measured{.burst = {.samples = {{.seconds = 1, .work = any_between(1, 500) * giga}}},
                    .details = details_of(PeerPath{.source = any_end(),
                                                   .peer = any_end(),
                                                   .pair_nvlinks = *rc::gen::element(0, 5, 6),
                                                   .widest_pair_nvlinks = 6,
                                                   .nvlink_rate = 26.562 * giga})};
  measured.details[peer_access_detail] = direct ? 1 : 0;
  Result result{.id = "p2p", .params = peer_params(gpu), .outcome = measured, .counted_in = Unit::bytes_per_second};
  explain(gpu, result);

  double rate = result.peak.value();
  for (const Step& step : result.ledger.value().steps) {
    RC_ASSERT(std::exchange(rate, step.to) == step.from);
    RC_ASSERT(rate > 0);
  }
  const std::string saved = formats::to_json(BenchmarkRun{{}, {DeviceRun{{.device = gpu}, {result}}}});
  RC_ASSERT(formats::to_json(formats::run_from_json(saved)) == saved);
}

TEST(PeerCopies, AreRatedWithoutTheLineCode) {
  const std::pair<double, double> rates[] = {{14.062, 14.062}, {20, 20}, {25, 25}, {25.781, 25}, {53.125, 50}};
  for (const auto& [signalled, rated] : rates) EXPECT_DOUBLE_EQ(rated_nvlink_rate(signalled * giga), rated * giga);
}

}  // namespace
}  // namespace truepeak::core
