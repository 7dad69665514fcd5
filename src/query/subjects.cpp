#include "query/subjects.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/base/text.hpp"
#include "core/catalog/typical.hpp"
#include "core/subjects/benchmark/burn_in.hpp"
#include "core/subjects/kernel/kernel_ledger.hpp"
#include "core/subjects/snapshot/state_ledger.hpp"

namespace truepeak::query {

namespace {

template <typename Entry>
std::vector<const Entry*> entries_of(const core::GpuState& state, std::vector<Entry> core::PastedGpu::*list) {
  std::vector<const Entry*> entries;
  for (const core::PastedGpu* gpu : state.sources) {
    for (const Entry& entry : gpu->*list) entries.push_back(&entry);
  }
  return entries;
}

Question about(const core::LoggedMultiply& multiply, Question question) {
  if (!question.metric) question.metric = {multiply.metric, core::multiply_id(multiply.metric)};
  question.work.shape = multiply.shape;
  question.work.layout = multiply.layout;
  if (question.work.batch == 1) question.work.batch = multiply.batch;
  question.work.alignment_bytes = multiply.alignment_bytes;
  return question;
}

Question about(const core::Transfer& transfer, Question question) {
  const bool driver_copy = transfer.metric == core::Metric::memory_copy && transfer.by_copy_engine;
  question.metric = {transfer.metric.value(), driver_copy ? std::optional<std::string>("memory.memcpy") : std::nullopt};
  if (!question.got) question.got = {transfer.bytes_per_second, core::Dimension::byte_rate};
  if (!question.work.size) question.work.size = transfer.size;
  question.work.host_memory = !is_pcie(*transfer.metric)  ? std::nullopt
                              : question.work.host_memory ? question.work.host_memory
                                                          : transfer.host_memory;
  question.work.by_kernel = !transfer.by_copy_engine;
  question.work.counted_once = transfer.counted_once;
  if (transfer.devices_summed > 1)
    question.doubts.push_back(
        {"The tool gave one figure for several GPUs, and this is their mean. Test one at a time."});
  return question;
}

Question about(const core::ComputeRate& rate, const core::GpuState& state, Question question) {
  question.metric = {rate.metric, rate.by_library ? std::optional(core::multiply_id(rate.metric)) : std::nullopt};
  question.work.shape = rate.shape;
  question.work.converts_inputs = rate.by_library && has_tensor_rating(rate.metric);
  const core::BurnIn run = core::burn_in_of(rate, state.conditions);
  if (run.settled_rate > 0) question.got = {run.settled_rate, core::Dimension::operation_rate};
  std::ranges::copy(run.concerns, std::back_inserter(question.concerns));
  return question;
}

// Of a sweep over sizes, the largest says most about the hardware.
std::vector<const core::Transfer*> telling_transfers(const core::GpuState& state, Notes& notes) {
  std::vector<const core::Transfer*> telling;
  for (const core::Transfer* transfer : entries_of(state, &core::PastedGpu::transfers)) {
    if (!transfer->metric) {
      notes.emplace_back("Tests of both directions, of peers, or of several GPUs at once are not judged.");
      continue;
    }
    const auto same = std::ranges::find_if(telling, [&](const core::Transfer* other) {
      return other->test == transfer->test && other->host_memory == transfer->host_memory;
    });
    if (same == telling.end()) {
      telling.push_back(transfer);
    } else {
      notes.emplace_back("Where a test has several results, the one of the largest size is judged.");
      if (transfer->size > (*same)->size) *same = transfer;
    }
  }
  return telling;
}

bool is_asked(const Question& question, core::Metric metric) {
  return !question.metric || question.metric->metric == metric;
}

Results results_in_files(const Question& question, const core::Board& board, const core::GpuState& state,
                         Notes& notes) {
  Results results;
  for (const core::Transfer* transfer : telling_transfers(state, notes)) {
    if (!is_asked(question, *transfer->metric)) continue;
    results.push_back(answer(about(*transfer, question), board, state, notes));
    results.back().params["test"] = transfer->test;
  }
  for (const core::ComputeRate* rate : entries_of(state, &core::PastedGpu::rates)) {
    if (!is_asked(question, rate->metric)) continue;
    results.push_back(answer(about(*rate, state, question), board, state, notes));
    results.back().params["test"] = rate->test;
  }
  for (const core::LoggedMultiply* multiply : entries_of(state, &core::PastedGpu::multiplies)) {
    if (question.metric && !is_compute(question.metric->metric)) break;
    results.push_back(answer(about(*multiply, question), board, state, notes));
    results.back().params["calls"] = multiply->calls;
  }
  return results;
}

// A log says what was timed, if it holds one multiply or one of the shape given.
Question with_logged_multiply(const Question& question, const core::GpuState& state) {
  if (question.work.flops || question.work.code == core::Code::program ||
      (question.metric && !is_compute(question.metric->metric)))
    return question;
  auto logged = entries_of(state, &core::PastedGpu::multiplies);
  std::erase_if(logged, [&](const core::LoggedMultiply* multiply) {
    return question.work.shape.value_or(multiply->shape) != multiply->shape;
  });
  if (logged.size() == 1) return about(*logged.front(), question);
  if (logged.size() > 1 && !question.metric) {
    throw core::BadInput(fmt::format("the log holds {} multiplies that the result could be of", logged.size()),
                         "give --shape, and --metric if that leaves several");
  }
  return question;
}

}  // namespace

Results results_for(const Question& question, const core::Board& board, const core::GpuState& state, Notes& notes) {
  if (question.is_only_a_change()) return {answer_on_change(question, board, state, notes)};
  if (question.has_result() || question.work.shape || question.work.flops)
    return {answer(with_logged_multiply(question, state), board, state, notes)};
  Results results = results_in_files(question, board, state, notes);
  const auto of_another_kind = [&](const core::Reported& result) {
    return is_compute(*result.metric)
               ? result.metric != results.front().metric
               : is_pcie(*result.metric) != is_pcie(*results.front().metric) || is_compute(*results.front().metric);
  };
  if ((question.expected || question.before) && std::ranges::any_of(results, of_another_kind)) {
    throw core::BadInput(fmt::format("the files hold several kinds of result, and {} is for one",
                                     question.expected ? "--expected" : "--before"),
                         "give --metric too");
  }
  if (question.has_subject() && entries_of(state, &core::PastedGpu::kernels).empty())
    return results.empty() ? Results{answer(question, board, state, notes)} : results;
  if (question.has_subject())
    notes.emplace_back("A profile has no rates, so the flags about the work count only with --got.");

  for (const core::KernelProfile* kernel : entries_of(state, &core::PastedGpu::kernels)) {
    core::Reported& result =
        results.emplace_back(core::Reported{.id = "kernel",
                                            .params = {{"kernel", kernel->name}, {"launch", kernel->id}},
                                            .clock_mhz = kernel->sm_clock_mhz,
                                            .ledger = kernel_ledger(*kernel, board)});
    if (!result.ledger.steps.empty()) result.value = result.ledger.steps.back().to;
  }
  if (results.empty() && state.looks == 0 && !question.has_state()) {
    return {{.id = "state",
             .ledger = core::ledger_without_peak(
                 core::Unit::share,
                 "This describes the GPU, but shows neither its state nor a result. Give --metric and --got.",
                 core::Decider{"nvidia-smi -q", "under full load, and give its output to --from"})}};
  }
  // A stress test's own temperatures are a part of its result.
  const bool shows_a_state = state.loaded_looks > 0 && (state.clock_mhz || state.busy_percent ||
                                                        state.conditions.power_w || state.conditions.reasons);
  const bool has_only_kernels = std::ranges::all_of(results, [](const core::Reported& each) { return !each.metric; });
  if (shows_a_state || (has_only_kernels && (results.empty() || question.has_state())))
    results.insert(results.begin(), answer_on_state(question, board, state, notes));
  return results;
}

}  // namespace truepeak::query
