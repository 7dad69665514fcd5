// Chooses what `explain` answers for on one GPU, and turns each result in a file into a question.

#include <fmt/format.h>

#include <algorithm>

#include "core/catalog/typical.hpp"
#include "core/evidence/statistics.hpp"
#include "core/rules/faults.hpp"
#include "core/subjects/kernel/kernel_ledger.hpp"
#include "query/language/answers.hpp"
#include "query/question.hpp"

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
  const core::Metric metric = transfer.metric.value();
  const bool driver_copy = metric == core::Metric::memory_copy && transfer.by_copy_engine;
  question.metric = {metric, driver_copy ? std::optional<std::string>("memory.memcpy") : std::nullopt};
  if (!question.got) question.got = {transfer.bytes_per_second, core::Dimension::byte_rate};
  if (!question.work.size) question.work.size = transfer.size;
  if (!question.work.host_memory) question.work.host_memory = transfer.host_memory;
  if (!is_pcie(metric)) question.work.host_memory.reset();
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
  if (rate.wrong_results > 0) {
    question.concerns.push_back(
        {core::Verdict::suspect,
         "The test found wrong results, or broke off. Undo any overclock and run it again; if it "
         "fails again, tell the vendor."});
  }
  const auto& series = rate.operations_per_second;
  if (series.empty()) return question;

  // A stress test is judged by its last third, when the board has warmed up.
  const auto third = (std::ssize(series) + 2) / 3;
  const double settled = core::median({series.end() - third, series.end()});
  if (settled > 0) question.got = {settled, core::Dimension::operation_rate};
  const double fall = 1 - settled / core::median({series.begin(), series.begin() + third});
  if (fall > core::policy::limited_above && heat_of(state.conditions) >= core::Heat::at_its_limit) {
    question.concerns.push_back(
        {core::Verdict::limited,
         fmt::format("The rate fell by {:.0f}% during the test, while the board was hot.", 100 * fall),
         core::Candidate{core::Cause::thermal, "see whether better cooling keeps the rate from falling"}});
  }
  return question;
}

// Of a sweep over sizes, the largest says most about the hardware.
std::vector<const core::Transfer*> largest_transfers(const core::GpuState& state, Notes& notes) {
  std::vector<const core::Transfer*> largest;
  for (const core::Transfer* transfer : entries_of(state, &core::PastedGpu::transfers)) {
    if (!transfer->metric) {
      notes.emplace_back("Tests that copy both ways, between GPUs, or on several GPUs at once are not judged.");
      continue;
    }
    const auto same = std::ranges::find_if(largest, [&](const core::Transfer* other) {
      return other->test == transfer->test && other->host_memory == transfer->host_memory;
    });
    if (same == largest.end()) {
      largest.push_back(transfer);
    } else {
      notes.emplace_back("Where a test has several results, the one of the largest size is judged.");
      if (transfer->size > (*same)->size) *same = transfer;
    }
  }
  return largest;
}

bool is_asked(const Question& question, std::optional<core::Metric> metric) {
  return !question.metric || question.metric->metric == metric;
}

Results results_in_files(const Question& question, const core::Board& board, const core::GpuState& state,
                         Notes& notes) {
  Results results;
  for (const core::Transfer* transfer : largest_transfers(state, notes)) {
    if (!is_asked(question, transfer->metric)) continue;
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
  if (question.is_only_a_change() && !state.has_tokens()) return {answer_on_change(question, board, state, notes)};
  if (asks_about_language(question, state)) return language_results(question, board, state, notes);
  if (question.has_result() || question.work.shape || question.work.flops)
    return {answer(with_logged_multiply(question, state), board, state, notes)};
  Results results = results_in_files(question, board, state, notes);
  const auto of_another_kind = [&](const core::Reported& result) {
    const core::Metric first = results.front().metric.value();
    const core::Metric metric = result.metric.value();
    return is_compute(metric) || is_compute(first) ? metric != first : is_pcie(metric) != is_pcie(first);
  };
  if ((question.expected || question.before) && std::ranges::any_of(results, of_another_kind)) {
    throw core::BadInput(fmt::format("the files hold several kinds of result, and {} is for one",
                                     question.expected ? "--expected" : "--before"),
                         "give --metric too");
  }
  if (question.has_subject() && entries_of(state, &core::PastedGpu::kernels).empty())
    return results.empty() ? Results{answer(question, board, state, notes)} : results;
  if (question.has_subject())
    notes.emplace_back("A profile holds no rates, so the flags that describe the work are ignored without --got.");

  for (const core::KernelProfile* kernel : entries_of(state, &core::PastedGpu::kernels)) {
    core::Reported& result =
        results.emplace_back(core::Reported{.id = "kernel",
                                            .params = {{"kernel", kernel->name}, {"launch", kernel->id}},
                                            .clock_mhz = kernel->sm_clock_mhz,
                                            .ledger = kernel_ledger(*kernel, board)});
    if (!result.ledger.steps.empty()) result.value = result.ledger.steps.back().to;
  }
  if (results.empty() && state.snapshots == 0 && !question.has_state()) {
    return {{.id = "state",
             .ledger = core::ledger_without_peak(
                 core::Unit::share,
                 "The file describes the GPU, but shows neither its state nor a result. Give --metric and --got.",
                 core::Decider{"nvidia-smi -q", "under full load, and give its output to --from"})}};
  }
  // A stress test's own temperatures are a part of its result.
  const bool shows_a_state = state.snapshots_under_load > 0 && (state.clock_mhz || state.busy_percent ||
                                                                state.conditions.power_w || state.conditions.reasons);
  const bool has_only_kernels = std::ranges::all_of(results, [](const core::Reported& each) { return !each.metric; });
  if (shows_a_state || (has_only_kernels && (results.empty() || question.has_state())))
    results.insert(results.begin(), answer_on_state(question, board, state, notes));
  return results;
}

}  // namespace truepeak::query
