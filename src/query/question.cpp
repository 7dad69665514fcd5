#include "query/question.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/catalog/peaks.hpp"
#include "core/models/usual_clock.hpp"
#include "core/subjects/benchmark/accounting.hpp"
#include "core/subjects/snapshot/state_ledger.hpp"

namespace truepeak::query {
namespace {

constexpr core::Link fastest_common_link{5, 16};
// The memory clock that nvidia-smi shows is half of the data rate.
constexpr double memory_mhz_per_gbps = 500;
// Multiples of the rated clock that no overclock passes.
constexpr double highest_sm_overclock = 1.8;
constexpr double highest_memory_overclock = 1.6;

// Tools print the memory's clock in three ways: as the driver does, as the data rate, or as the command clock.
double as_driver_clock(double typed_mhz, const core::Board& board, Notes& notes) {
  if (!board.gbps_per_pin) return typed_mhz;
  const std::string& type = board.memory_type;
  const double from_command_clock = type == "GDDR5"                       ? 2
                                    : type == "GDDR5X" || type == "GDDR6" ? 4
                                    : type == "GDDR6X" || type == "GDDR7" ? 8
                                                                          : 0.5;
  for (const double factor : {0.5, from_command_clock}) {
    const double share = typed_mhz * factor / (*board.gbps_per_pin * memory_mhz_per_gbps);
    if (share < 0.9 || share > 1.25) continue;
    notes.push_back(fmt::format("A memory clock of {:g} MHz was read as the {}, which nvidia-smi shows as {:g} MHz.",
                                typed_mhz, factor < 1 ? "data rate" : "command clock", typed_mhz * factor));
    return typed_mhz * factor;
  }
  return typed_mhz;
}

// A clock beyond any overclock would make an impossible result pass.
double plausible_clock(const char* flag, double mhz, double rated_mhz, double most_share, const core::Board& board) {
  // Servers since Volta run no faster than their rating.
  const bool fixed =
      board.segment == core::Segment::data_centre && board.rates.dense.contains(core::Metric::tensor_fp16);
  if (rated_mhz <= 0 || mhz <= rated_mhz * (fixed ? 1.1 : most_share)) return mhz;
  throw core::BadInput(
      fmt::format("{} cannot be {:g} MHz: the {} is rated for {:.0f} MHz", flag, mhz, board.name, rated_mhz),
      "give the clock that `nvidia-smi -q -d CLOCK` shows under load, and check the name given to --gpu");
}

double rate_of(const char* flag, const core::Typed& typed, const core::Evidence& e, Notes& notes) {
  const bool compute = is_compute(e.metric);
  if (typed.dimension == core::Dimension::time) {
    if (const auto amount = amount_of(e.work, e.metric)) return *amount / typed.value;
    throw core::BadInput(fmt::format("{} is a time, but nothing says how much work was done in it", flag),
                         compute ? "give --shape, or --flops and --bytes" : "give --size or --bytes");
  }
  if (compute != (typed.dimension == core::Dimension::operation_rate)) {
    throw core::BadInput(fmt::format("{} is a rate of {}, but {} counts {}", flag, compute ? "bytes" : "operations",
                                     id_of(e.lacking.value_or(e.metric)), compute ? "operations" : "bytes"),
                         compute ? "give a unit such as TFLOPS, or a metric such as memory.copy"
                                 : "give a unit such as GB/s, or a metric such as fp32");
  }
  if (!typed.may_be_bits) return typed.value;
  const bool bits = typed.value > 2.2 * core::peak(e.board, e.metric).value_or(typed.value) &&
                    (is_pcie(e.metric) || e.work.size.value_or(HUGE_VAL) > e.board.l2_mb.value_or(0) * core::mebibyte);
  const double rate = bits ? typed.value / 8 : typed.value;
  notes.push_back(fmt::format("The small b in {} was read as {}: {}.", flag,
                              bits ? "bits, since bytes would be impossibly fast" : "bytes, as is usually meant",
                              core::format_quantity(rate, e.metric)));
  return rate;
}

std::optional<double> result_of(const Question& question, const core::Evidence& e, Notes& notes) {
  if (question.got) return rate_of("--got", *question.got, e, notes);
  if (!question.has_result()) return std::nullopt;
  require_facts(e.board, e.metric);
  const auto peak = core::peak(e.board, e.metric);
  if (!is_compute(e.metric) || !peak)
    throw core::BadInput(
        fmt::format("an MFU is a share of an arithmetic peak, and this board has none for {}", id_of(e.metric)),
        "give a metric such as bf16");
  notes.push_back(fmt::format("The MFU was read as a share of the dense {} peak, which is {}.", id_of(e.metric),
                              core::format_quantity(*peak, e.metric)));
  return question.mfu.value() * *peak;
}

core::AskedMetric metric_of(const Question& question, const core::Board& board) {
  if (question.metric) return *question.metric;
  if (question.work.code == core::Code::program) return program_metric(board);
  const bool bytes = question.got && question.got->dimension == core::Dimension::byte_rate;
  throw core::BadInput("nothing says what kind of work this is",
                       bytes ? "give --metric memory.copy, memory.read, memory.write, pcie.h2d or pcie.d2h"
                             : "give --metric, such as fp32, bf16, fp8 or int8");
}

core::Params params_of(const core::Work& work) {
  core::Params params;
  if (work.shape) params["shape"] = to_string(*work.shape);
  if (work.batch > 1) params["batch"] = work.batch;
  if (work.size) params["size"] = static_cast<std::uint64_t>(*work.size);
  if (work.data) params["data"] = std::string(id_of(*work.data));
  if (work.host_memory) params["host_memory"] = std::string(id_of(*work.host_memory));
  return params;
}

}  // namespace

core::Evidence evidence_for(const Question& question, const core::Board& board, const core::GpuState& state,
                            Notes& notes) {
  core::Evidence e{.board = board};
  apply(state, e);
  core::Conditions& now = e.conditions;
  if (question.clock_mhz)
    e.clock_mhz = plausible_clock("--clock", *question.clock_mhz, board.boost_mhz, highest_sm_overclock, board);
  if (question.memory_clock_mhz) {
    now.memory_clock_mhz =
        plausible_clock("--memory-clock", as_driver_clock(*question.memory_clock_mhz, board, notes),
                        board.gbps_per_pin.value_or(0) * memory_mhz_per_gbps, highest_memory_overclock, board);
  }
  // The files' power belongs to their own limit and reasons.
  if (question.reasons ||
      (question.power_limit_w &&
       std::abs(*question.power_limit_w / now.power_limit_w.value_or(*question.power_limit_w) - 1) > 0.02))
    now.power_w.reset();
  if (question.power_limit_w) now.power_limit_w = question.power_limit_w;
  if (question.power_w) {
    now.power_w = question.power_w;
    set_aside_false_power(now, now.power_limit_w ? now.power_limit_w : core::full_power_limit_w(e));
  }
  if (question.temperature_c) {
    now.temperature_c = question.temperature_c;
    now.thermal_margin_c.reset();
  }
  if (question.clock_mhz || question.reasons) e.spells.clear();
  if (question.clock_mhz) e.fully_busy = true;
  if (question.ecc) e.ecc = question.ecc;
  if (question.reasons) now.reasons = e.reasons_seen = *question.reasons;
  if (question.reasons && now.flagged(core::Reason::idle)) e.fully_busy = false;
  if (question.link) now.link = question.link;
  if (!board.pcie && board.confidence == core::Confidence::reported) e.board.pcie = now.link;
  e.work = question.work;
  if (e.work.code == core::Code::tuned && e.work.flops && !e.work.bytes && !e.work.shape) e.work.code = core::Code::any;
  e.may_be_a_burst = !e.work.may_be_a_program();
  return e;
}

core::Ledger ledger_of(core::Account account, const Question& question, std::optional<double> got) {
  std::ranges::copy(question.concerns, std::back_inserter(account.concerns));
  std::ranges::copy(question.doubts, std::back_inserter(account.doubts));
  return build_ledger(account, got);
}

core::AskedMetric program_metric(const core::Board& board) {
  return {board.rates.dense.contains(core::Metric::tensor_bf16) ? core::Metric::tensor_bf16 : core::Metric::fp16};
}

void check_work(const core::Work& work, core::Metric metric) {
  const auto refuse = [&](bool given, const char* flag, const char* help) {
    if (given) throw core::BadInput(fmt::format("{} does not go with {}", flag, id_of(metric)), help);
  };
  refuse(!is_compute(metric) && (work.shape || work.flops), work.shape ? "--shape" : "--flops",
         "give --size for a transfer");
  refuse(is_sparse(metric) && (work.shape || work.flops || work.may_be_a_program()),
         work.shape   ? "--shape"
         : work.flops ? "--flops"
                      : "a program's speed",
         "truepeak has no model of a library's sparse multiply; give its rate, with the zeros counted, to `explain "
         "--got`");
  refuse(is_compute(metric) && work.size, "--size", "give --shape, or --flops and --bytes, for arithmetic");
  refuse(!is_pcie(metric) && work.host_memory, "--host-memory", "it describes pcie.h2d and pcie.d2h");
  if (is_compute(metric) && work.bytes && !work.flops)
    throw core::BadInput("--bytes needs --flops here", "for work without arithmetic, give --metric memory.copy");
  if (work.batch > 1 && !work.shape)
    throw core::BadInput("--batch needs --shape", "count the whole batch in --flops, --bytes or --size");
}

core::Reported answer_on_state(const Question& question, const core::Board& board, const core::GpuState& state,
                               Notes& notes) {
  return {
      .id = "state",
      .ledger = ledger_of(state_account(state, evidence_for(question, board, state, notes)), question, std::nullopt)};
}

core::Reported answer_on_change(const Question& question, const core::Board& board, const core::GpuState& state,
                                Notes& notes) {
  const core::Typed got = question.got.value();
  const core::Typed before = question.before.value();
  if (got.dimension != before.dimension)
    throw core::BadInput("--got and --before are of different kinds",
                         "give two times or two rates, or say what the work is with --metric and its size");
  const double share = got.dimension == core::Dimension::time ? before.value / got.value : got.value / before.value;
  return {.id = "change",
          .value = share,
          .ledger = ledger_of(change_account(state, evidence_for(question, board, state, notes)), question, share)};
}

core::Reported answer(const Question& question, const core::Board& board, const core::GpuState& state, Notes& notes) {
  core::Evidence e = evidence_for(question, board, state, notes);
  const core::AskedMetric asked = metric_of(question, board);
  check_work(e.work, asked.metric);
  // A transfer that fills the fastest common link is healthy on any board.
  const bool unnamed_link = is_pcie(asked.metric) && !e.board.pcie && board.name.empty() && !state.sources.empty();
  if (unnamed_link) e.board.pcie = fastest_common_link;
  core::Reported result{.id = settle_metric(asked, e, notes),
                        .params = params_of(e.work),
                        .metric = e.metric,
                        .peak = core::peak(e.board, e.metric)};
  if (question.expected) result.expected = e.expected = rate_of("--expected", *question.expected, e, notes);
  if (question.before) e.before = rate_of("--before", *question.before, e, notes);
  result.value = result_of(question, e, notes);
  if (is_compute(e.metric)) result.clock_mhz = e.clock_mhz;
  result.power_w = e.conditions.power_w;
  core::Account account = core::account_of(e);
  if (unnamed_link)
    account.doubts.insert(
        account.doubts.begin(),
        {"The board is not named, so a Gen5 x16 link was assumed, which it may not have. Give --gpu.", 0, HUGE_VAL});
  if (state.facts.mig.value_or(false) && !question.facts.any() && !is_pcie(e.metric))
    account.doubts.push_back({"MIG splits this GPU into slices. Give your slice's --sms and its share of --bus-bits."});
  result.ledger = ledger_of(std::move(account), question, result.value);
  if (board.confidence == core::Confidence::reported && board.rates.is_unconfirmed(e.metric)) {
    notes.emplace_back(
        "This rate differs between boards of this compute capability, and that of a professional board was assumed. If "
        "yours is a GeForce, put that word into --gpu.");
  }
  return result;
}

}  // namespace truepeak::query
