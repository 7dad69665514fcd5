// Holds every kind of ledger to the same invariants, on random evidence.

#include <algorithm>
#include <cmath>
#include <functional>

#include "core/catalog/catalog.hpp"
#include "core/catalog/language/models.hpp"
#include "core/catalog/peaks.hpp"
#include "core/evidence/peer_path.hpp"
#include "core/subjects/benchmark/accounting.hpp"
#include "core/subjects/collective/collective_ledger.hpp"
#include "core/subjects/device/device_verdict.hpp"
#include "core/subjects/kernel/kernel_ledger.hpp"
#include "core/subjects/language/language_ledger.hpp"
#include "core/subjects/link/peer_ledger.hpp"
#include "core/subjects/snapshot/state_ledger.hpp"
#include "core/subjects/watch/diagnosis.hpp"
#include "core/subjects/workload/workload_ledger.hpp"
#include "formats/json/json.hpp"
#include "support/property.hpp"
#include "support/recording.hpp"

namespace truepeak::core {
namespace {

// One piece of evidence, and the ledger that it gives to any result.
struct Subject {
  std::function<Ledger(double)> ledger_at;
  double lowest = 0;  // of the results to try
  double highest = 0;
};

bool by_chance(double probability) { return any_between(0, 1) < probability; }

std::optional<double> maybe_between(double low, double high) {
  return by_chance(0.6) ? std::optional(any_between(low, high)) : std::nullopt;
}

double spread_between(double low, double high) { return std::exp(any_between(std::log(low), std::log(high))); }

Link any_link() { return {static_cast<int>(any_between(1, 6.9)), 1 << static_cast<int>(any_between(0, 4.9))}; }

Conditions any_conditions(const Board& board) {
  const double limit = board.tdp_w.value_or(300);
  Conditions state{
      .memory_clock_mhz = maybe_between(board.gbps_per_pin.value() * 200, board.gbps_per_pin.value() * 550),
      .power_w = maybe_between(0.2 * limit, 1.3 * limit),
      .power_limit_w = maybe_between(0.4 * limit, 1.1 * limit),
      .temperature_c = maybe_between(40, 95)};
  if (by_chance(0.7)) state.reasons = by_chance(0.3) ? 0 : std::uint64_t{1} << static_cast<int>(any_between(0, 10.9));
  if (by_chance(0.2)) state.other_processes = 1;
  if (by_chance(0.6)) state.link = any_link();
  return state;
}

Evidence any_board_at_work() {
  Evidence e{.board = *rc::gen::elementOf(boards()), .sustained = by_chance(0.8)};
  e.clock_mhz = maybe_between(0.1 * e.board.boost_mhz, 1.2 * e.board.boost_mhz);
  e.conditions = any_conditions(e.board);
  e.settings = {.default_power_limit_w = e.board.tdp_w, .virtual_machine = by_chance(0.3)};
  if (by_chance(0.2)) e.settings.driver_model = DriverModel::wddm;
  e.ecc = by_chance(0.5);
  return e;
}

Subject subject_of_evidence(const Evidence& e) {
  const double top = peak(e.board, e.metric).value();
  return {[e](double got) { return account_for(e, got); }, top / 1000, 3 * top};
}

Evidence any_work_with_a_peak() {
  Evidence e = any_board_at_work();
  e.metric = from_id<Metric>(*rc::gen::elementOf(ids_of(Metric{}))).value();
  if (!peak(e.board, e.metric)) e.metric = Metric::fp32;
  e.benchmark = is_dense_arithmetic(e.metric) && by_chance(0.5) ? multiply_id(e.metric) : std::string(id_of(e.metric));
  return e;
}

Subject any_benchmark() {
  Evidence e = any_work_with_a_peak();
  e.time_share = std::min(1.0, any_between(0.2, 3));
  return subject_of_evidence(e);
}

Evidence as_reported(Evidence e) {
  e.reported = e.sustained = true;
  e.clock_measured = false;
  if (e.clock_mhz && by_chance(0.2))
    e.spells = {{any_between(0.05, 0.6), *e.clock_mhz * any_between(0.1, 0.9), any_conditions(e.board)}};
  return e;
}

Subject any_typed_number() {
  Evidence e = as_reported(any_work_with_a_peak());
  const auto side = [] { return static_cast<std::uint64_t>(spread_between(16, 16384)); };
  e.may_be_a_burst = true;
  if (!is_compute(e.metric)) {
    if (by_chance(0.6)) e.work.size = spread_between(1e3, 1e11);
  } else if (!is_sparse(e.metric) && by_chance(0.6)) {
    e.benchmark = multiply_id(e.metric);
    e.work.shape = Shape{side(), side(), side()};
  }
  if (is_dense_arithmetic(e.metric) && by_chance(0.4))
    e.work.code = *rc::gen::element(Code::own_kernel, Code::program, Code::any);
  if (by_chance(0.3)) e.before = peak(e.board, e.metric).value() * spread_between(0.05, 1.5);
  if (by_chance(0.3)) e.expected = peak(e.board, e.metric).value() * *rc::gen::element(0.7, 1.0, 2.0);
  return subject_of_evidence(e);
}

// Its links are known, because a result that only another wiring explains is `unknown` between two that are `suspect`.
Subject any_collective() {
  const auto with_nvlink = boards_where([](const Board& board) { return nvlink_of(board).has_value(); });
  const Board board = by_chance(0.7) ? **rc::gen::elementOf(with_nvlink) : catalog_board("L40S");
  CollectiveFlags flags{.collective = from_id<Collective>(*rc::gen::elementOf(ids_of(Collective{}))),
                        .nodes = by_chance(0.5) ? 1 : static_cast<int>(spread_between(2, 600)),
                        .nvlinks = nvlink_of(board).value_or(Nvlink{}).links / *rc::gen::element(1, 1, 3, 99)};
  flags.ranks = std::max(2, flags.nodes.value() * *rc::gen::element(1, 2, 4, 8));
  if (by_chance(0.7)) flags.network = Network{*rc::gen::element(1, 4, 8, 32), spread_between(1e9, 1e11)};
  if (by_chance(0.3)) flags.peer_access = by_chance(0.5);
  std::vector<std::string> notes;
  CollectiveJob job = typed_job({board}, flags, spread_between(1e3, 1e11), notes);
  RC_PRE(job.links.wiring != Wiring::rack || job.nodes == 1);  // trays may be in different racks
  if (by_chance(0.2)) job.transports = {.sockets = by_chance(0.5), .gpudirect = false};
  const BusRates given{.expected = maybe_between(1e10, 2e12),
                       .before = by_chance(0.2) ? maybe_between(1e9, 5e11) : std::nullopt};
  return {[=](double got) { return explain_collective(job, {got, given.expected, given.before}).ledger; }, 1e5, 1e13};
}

Subject any_change() {
  const Account account = change_account({}, as_reported(any_board_at_work()));
  return {[account](double got) { return build_ledger(account, got); }, 0.01, 2};
}

Subject any_cache() {
  Evidence e = any_board_at_work();
  e.benchmark = by_chance(0.5) ? "cache.l2" : "cache.shared";
  e.clock_mhz = e.board.boost_mhz * any_between(0.1, 1.2);
  e.time_share = std::min(1.0, any_between(0.2, 3));
  const double top = e.board.sms * 128 * e.board.boost_mhz * mega;
  return {[e](double got) {
            Result result{.id = e.benchmark};
            explain_cache(e, got, result);
            return result.ledger.value();
          },
          top / 1000, 2 * top};
}

Subject any_peer_copy() {
  Evidence e = any_board_at_work();
  RC_PRE(e.board.pcie.has_value());
  const int nvlinks = by_chance(0.5) ? static_cast<int>(any_between(1, 18.9)) : 0;
  const auto end = [&] {
    return PeerEnd{.active_nvlinks = nvlinks,
                   .inactive_nvlinks = by_chance(0.2) ? 2 : 0,
                   .other_processes = by_chance(0.2) ? 1 : 0,
                   .link = any_link(),
                   .max_link = e.board.pcie};
  };
  Details details = details_of(PeerPath{end(), end(), nvlinks, nvlinks, 26.562 * giga, by_chance(0.5)});
  details[peer_access_detail] = by_chance(0.7) ? 1 : 0;
  const Result copy{.id = "p2p", .params = {{"peer_board", e.board.name}}, .outcome = Measured{.details = details}};
  return {[e, copy](double got) {
            Result result = copy;
            explain_peer_copy({}, e, got, result);
            return result.ledger.value();
          },
          0.01 * giga, 1000 * giga};
}

// The result is the busier of the SMs and the memory, so the lead passes from one to the other as it moves.
Subject any_kernel() {
  const Board board = *rc::gen::elementOf(boards());
  const double other = any_between(0.01, 0.7);
  const bool by_memory = by_chance(0.5);
  const KernelProfile kernel{.seconds = spread_between(1e-6, 1e-2),
                             .active_share = maybe_between(0.05, 1),
                             .blocks = std::ceil(spread_between(1, 1e4))};
  return {[=](double got) {
            KernelProfile profiled = kernel;
            profiled.compute_share = by_memory ? other : got;
            profiled.dram_share = by_memory ? got : other;
            return kernel_ledger(profiled, board);
          },
          other, 1.5};
}

// A real workload, with its samples stretched.
Subject any_recorded_result() {
  static const std::array runs{recorded("h100-workloads").devices.at(0),
                               recorded<core::GemmRun>("h100-gemm").devices.at(0),
                               recorded("h200-capped").devices.at(0)};
  const DeviceRun& run = runs.at(*rc::gen::inRange<std::size_t>(0, runs.size()));
  const Result& recorded =
      run.results.at(*rc::gen::resize(rc::kNominalSize, rc::gen::inRange<std::size_t>(0, run.results.size())));
  const std::vector<Step> steps = recorded.ledger.value_or(Ledger{}).steps;
  RC_PRE(!steps.empty());
  const double value = steps.back().to;
  return {[&run, &recorded, value](double got) {
            Result result = recorded;
            auto& measured = std::get<Measured>(result.outcome);
            for (Sample& sample : (measured.sustained ? *measured.sustained : measured.burst).samples)
              sample.seconds *= value / got;
            explain(run.device, result);
            return result.ledger.value();
          },
          value / 20, 3 * value};
}

// The result is the tensor cores' activity, scaled by the steps about the clock.
Subject any_watched_program() {
  static const Device device = recorded("h100").devices.at(0).device;
  // With less, it is another kind of program, and not a worse result of this kind.
  constexpr double least_of_tensor_work = 0.08;
  Interval interval{.seconds = 0.25};
  const double sms = any_between(0.3, 1);
  const double dram = any_between(0, 0.2) * sms;
  interval[Signal::kernels] = any_between(sms, 1);
  interval[Signal::sms] = sms;
  interval[Signal::dram] = dram;
  interval[Signal::occupancy] = any_between(0.1, 0.6);
  interval[Signal::reported_clock_mhz] = any_between(345, 1980);
  interval[Signal::power_w] = any_between(200, 700);
  interval[Signal::power_limit_w] = 700;
  interval[*rc::gen::element(Signal::power_cap, Signal::thermal, Signal::power_brake, Signal::clock_setting)] = 1;
  const double lost = any_between(0.05, 0.4);
  const auto misalignment =
      by_chance(0.3) ? std::optional(Misalignment{
                           lost, 1.2 * lost, 2 * lost, {{.shape = {4097, 4097, 4097}, .metric = Metric::tensor_bf16}}})
                     : std::nullopt;
  return {[=](double got) {
            WatchedGpu gpu{{.device = device}, std::vector(8, interval)};
            for (Interval& each : gpu.timeline) each[Signal::tensor] = got;
            return diagnose(gpu, misalignment).ledger;
          },
          std::max(dram + 0.02, least_of_tensor_work * sms), sms};
}

Subject any_language_model() {
  LanguageEvidence e{as_reported(any_board_at_work())};
  e.boards.assign(*rc::gen::element(1U, 1U, 2U, 8U), e.gpu.board);
  LanguageWork& work = e.work;
  work.model = *rc::gen::elementOf(language_models());
  work.engine = *rc::gen::elementOf(engines());
  work.quantization = find_quantization(*rc::gen::elementOf(quantization_ids()));
  work.bytes = weight_bytes(work.model, work.quantization, work.engine.gguf);
  work.phase = by_chance(0.5) ? TokenPhase::decode : TokenPhase::prefill;
  work.prompt = std::round(spread_between(1, 30000));
  work.generate = work.phase == TokenPhase::decode ? std::round(spread_between(1, 4000)) : 0;
  work.context = std::round(maybe_between(0, 50000).value_or(0));
  work.batch = by_chance(0.6) ? 1 : std::round(spread_between(1, 300));
  work.flash_attention = by_chance(0.7);
  work.micro_batch = 1 << static_cast<int>(any_between(0, 12));
  work.split = by_chance(0.5) ? Split::layers : Split::tensors;
  if (const auto share = maybe_between(0, 1); share && work.engine.gguf) work.on_host = {*share, *share, *share};
  e.assumed = {by_chance(0.3), by_chance(0.3), by_chance(0.3), by_chance(0.3),
               by_chance(0.3), by_chance(0.3), by_chance(0.3)};
  const Account account = language_account(e);
  const double start = account.start.value_or(1);
  return {[account](double got) { return build_ledger(account, got); }, start * kept_by(account.findings) / 30,
          5 * start};
}

// From best to worst.
int rank_of(Verdict verdict) {
  constexpr std::array order{Verdict::healthy, Verdict::unknown, Verdict::limited, Verdict::suspect};
  return static_cast<int>(std::ranges::find(order, verdict) - order.begin());
}

void check_form(const Ledger& ledger) {
  for (std::size_t i = 0; i < ledger.steps.size(); ++i) {
    const Step& step = ledger.steps[i];
    RC_ASSERT(std::isfinite(step.to) && step.to > 0);
    if (i > 0) RC_ASSERT(step.from == ledger.steps[i - 1].to);
    RC_ASSERT((step.cause == Cause::unexplained) == (i + 1 == ledger.steps.size()));
    RC_ASSERT(!step.evidence.empty());
  }
  RC_ASSERT(ledger.candidates.size() <= 3U);
  RC_ASSERT(ledger.verdict == Verdict::healthy || !ledger.advice.empty());
  RC_ASSERT(ledger.steps.empty() || (ledger.verdict == Verdict::unknown) == ledger.command.has_value());
}

void check_invariants(const Subject& subject) {
  constexpr int tries = 24;
  std::optional<Ledger> better;
  const double offset = any_between(0, 1);
  for (int i = 0; i < tries; ++i) {
    const Ledger ledger =
        subject.ledger_at(subject.highest * std::pow(subject.lowest / subject.highest, (i + offset) / tries));
    check_form(ledger);
    RC_PRE(!ledger.steps.empty());
    const Step& rest = ledger.steps.back();
    RC_LOG() << rest.to << ": " << id_of(ledger.verdict) << "\n";
    if (ledger.verdict == Verdict::healthy) RC_ASSERT(rest.to >= ledger.healthy_from.value_or(0));
    if (better) {
      RC_ASSERT(rest.to < better->steps.back().to);
      RC_ASSERT(std::ranges::equal(ledger.steps, better->steps, [](const Step& a, const Step& b) {
        return a.cause == b.cause && std::abs(a.from / b.from - 1) < 1e-9 && a.evidence == b.evidence;
      }));
      // A result above its steps can be too good to believe, and a lower one then does better.
      const bool was_believed = better->verdict != Verdict::impossible &&
                                (better->verdict != Verdict::unknown || better->steps.back().change() <= 0);
      if (was_believed)
        RC_ASSERT(ledger.verdict != Verdict::impossible && rank_of(ledger.verdict) >= rank_of(better->verdict));
    }
    better = ledger;
  }
}

}  // namespace

RC_GTEST_PROP(LedgerInvariants, OfABenchmark, ()) { check_invariants(any_benchmark()); }
RC_GTEST_PROP(LedgerInvariants, OfATypedNumber, ()) { check_invariants(any_typed_number()); }
RC_GTEST_PROP(LedgerInvariants, OfAChange, ()) { check_invariants(any_change()); }
RC_GTEST_PROP(LedgerInvariants, OfACache, ()) { check_invariants(any_cache()); }
RC_GTEST_PROP(LedgerInvariants, OfACopyBetweenGpus, ()) { check_invariants(any_peer_copy()); }
RC_GTEST_PROP(LedgerInvariants, OfACollective, ()) { check_invariants(any_collective()); }
RC_GTEST_PROP(LedgerInvariants, OfAProfiledKernel, ()) { check_invariants(any_kernel()); }
RC_GTEST_PROP(LedgerInvariants, OfAWorkloadOrAMultiplyByExperiment, ()) { check_invariants(any_recorded_result()); }
RC_GTEST_PROP(LedgerInvariants, OfALanguageModel, ()) { check_invariants(any_language_model()); }
RC_GTEST_PROP(LedgerInvariants, OfAWatchedProgram, ()) { check_invariants(any_watched_program()); }

// A state has no result, so it is its clock that gets worse.
RC_GTEST_PROP(LedgerInvariants, OfAState, ()) {
  Evidence e = as_reported(any_board_at_work());
  e.spells.clear();
  int rank = 0;
  for (int percent = 115; percent >= 10; percent -= 5) {
    e.clock_mhz = e.board.boost_mhz * percent / 100;
    const Ledger ledger = build_ledger(state_account({}, e), std::nullopt);
    check_form(ledger);
    RC_LOG() << e.board.name << " " << percent << "%: " << id_of(ledger.verdict) << " "
             << id_of(ledger.steps.front().cause) << "\n";
    RC_ASSERT(rank_of(ledger.verdict) >= std::exchange(rank, rank_of(ledger.verdict)));
  }
}

RC_GTEST_PROP(LedgerInvariants, AQuarterOfWhatTheStepsExplainIsNeverHealthy, ()) {
  const Subject subject = any_benchmark();
  RC_ASSERT(subject.ledger_at(subject.ledger_at(1).steps.back().from / 4).verdict != Verdict::healthy);
}

}  // namespace truepeak::core
