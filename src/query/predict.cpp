#include "query/predict.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/base/text.hpp"
#include "core/catalog/board_names.hpp"
#include "core/catalog/peaks.hpp"
#include "core/ledger/policy.hpp"
#include "core/models/kernels.hpp"
#include "core/rules/rules.hpp"
#include "core/subjects/benchmark/accounting.hpp"
#include "query/question.hpp"

namespace truepeak::query {
namespace {

core::Work work_on(const PredictRequest& request, core::Metric metric, const core::Board& board) {
  if (request.nonzeros) return core::spmv_work(request.rows.value(), *request.nonzeros, metric);
  if (request.fft_length)
    return core::fft_work(*request.fft_length, static_cast<double>(request.work.batch), metric, board);
  return request.work;
}

std::optional<double> resident_bytes_of(const PredictRequest& request, const core::Evidence& e) {
  if (request.nonzeros) return e.work.bytes;
  // A transform can be done in place, on two numbers for each point.
  if (request.fft_length)
    return *request.fft_length * static_cast<double>(request.work.batch) * 2 * element_bytes(e.metric).input;
  return resident_bytes(e.work, e.metric);
}

std::string in_words(const PredictRequest& request, core::Metric metric) {
  const core::Work& work = request.work;
  const std::string batch = work.batch > 1 ? fmt::format(", a batch of {}", work.batch) : "";
  if (request.nonzeros)
    return fmt::format("{} SpMV of {:.0f} rows and {:.0f} nonzeros", id_of(metric), request.rows.value(),
                       *request.nonzeros);
  if (request.fft_length) return fmt::format("{} FFT of length {:.0f}{}", id_of(metric), *request.fft_length, batch);
  if (work.shape) return fmt::format("{} multiply {}{}", format_of(metric), to_string(*work.shape), batch);
  const auto bytes = traffic_of(work, metric);
  if (!is_compute(metric)) return fmt::format("{} that moves {}", id_of(metric), core::format_bytes(bytes.value()));
  return fmt::format("{} kernel of {:.3g} operations{}", id_of(metric), work.flops.value(),
                     bytes ? " on " + core::format_bytes(*bytes) : "");
}

core::Prediction predict_on(const PredictRequest& request, const core::AskedMetric& asked, const core::Board& board,
                            Notes& notes) {
  core::Evidence e{.board = board, .reported = true, .work = work_on(request, asked.metric, board)};
  if (is_sparse(asked.metric))
    throw core::BadInput("truepeak has no model of a library's sparse multiply",
                         "`truepeak spec` gives the sparse peaks");
  check_work(e.work, asked.metric);
  if (!amount_of(e.work, asked.metric)) {
    throw core::BadInput("nothing says how much work there is",
                         is_compute(asked.metric) ? "give --shape, --flops and --bytes, --rows and --nonzeros, or --fft"
                                                  : "give --size");
  }
  settle_metric(asked, e, notes);
  e.ecc = board.segment == core::Segment::data_centre;
  require_facts(board, e.metric);
  if (traffic_of(e.work, e.metric)) require_facts(board, core::Metric::memory_read);
  const auto peak = core::peak(board, e.metric);
  if (!peak)
    throw core::BadInput(fmt::format("the {} has no {} peak", board.name, id_of(e.metric)),
                         "`truepeak spec` lists a board's peaks");
  if (e.lacking)
    notes.push_back(fmt::format("The {} has no tensor cores for {}, so the work runs as {}.", board.name,
                                format_of(*e.lacking), id_of(e.metric)));
  const core::Evidence timed = core::with_timing(e);
  if (core::rules::ecc(timed))
    notes.push_back(fmt::format("The {} is assumed to have ECC on, its default, which costs bandwidth.", board.name));
  const core::Timing time = timed.timing.value();
  if (time.cached && time.traffic_seconds > time.roofline_seconds)
    notes.push_back(fmt::format("The data is assumed to stay in the L2 cache of the {} between runs.", board.name));
  const auto needed = resident_bytes_of(request, e);
  if (needed && board.memory_gb && !fits(board, needed)) {
    notes.push_back(fmt::format("The work needs {}, and does not fit into the {:g} GB of the {}.",
                                core::format_bytes(*needed), *board.memory_gb, board.name));
  }
  const double amount = amount_of(e.work, e.metric).value();
  const double rate = core::healthy_range(e).usual;
  return {.board = board.name,
          .metric = e.metric,
          .seconds = amount / rate,
          .roofline_seconds = std::max(amount / *peak, time.traffic_seconds),
          .bound = time.total_seconds > 2 * time.with_misalignment_seconds ? core::Bound::launch
                   : time.roofline_seconds > time.arithmetic_seconds       ? core::Bound::memory
                                                                           : core::Bound::compute,
          .flops = is_compute(e.metric) ? std::optional(amount) : std::nullopt,
          .bytes = traffic_of(e.work, e.metric),
          .rate = rate,
          .memory_bytes = needed,
          .fits = fits(board, needed)};
}

}  // namespace

std::vector<std::pair<std::string, std::vector<core::Board>>> boards_asked(const PredictRequest& request) {
  std::vector<std::optional<std::string>> names(request.gpus.begin(), request.gpus.end());
  const auto is_described = [](const std::optional<std::string>& name) {
    return !name || core::boards_named(*name).empty();
  };
  if (names.empty() || (request.facts.any() && std::ranges::none_of(names, is_described))) names.emplace_back();
  const auto described = std::ranges::find_if(names, is_described);
  std::vector<std::pair<std::string, std::vector<core::Board>>> asked;
  for (auto name = names.begin(); name != names.end(); ++name)
    asked.emplace_back(name->value_or(""),
                       possible_boards(*name, name == described ? request.facts : BoardFacts{}, std::nullopt));
  return asked;
}

core::Forecast predict(const PredictRequest& request) {
  const bool known_kernel = request.nonzeros || request.fft_length;
  if (!request.metric && !known_kernel)
    throw core::BadInput("nothing says what kind of work this is",
                         "give --metric, such as fp32, bf16 or memory.copy, or --model");
  const core::AskedMetric asked = request.metric.value_or(core::AskedMetric{core::Metric::fp32});
  if (is_pcie(asked.metric) || (known_kernel && asked.metric > core::Metric::fp16)) {
    throw core::BadInput(fmt::format("this work cannot be predicted for {}", id_of(asked.metric)),
                         known_kernel ? "give --metric fp64, fp32 or fp16"
                                      : "`truepeak explain` without --got says what to expect of a transfer");
  }
  core::Forecast forecast{.notes = request.notes};
  for (const auto& [name, boards] : boards_asked(request)) {
    const core::Prediction first = predict_on(request, asked, boards.front(), forecast.notes);
    for (const core::Board& other : boards) {
      Notes unused;
      const core::Prediction theirs = predict_on(request, asked, other, unused);
      if (theirs.fits != first.fits || std::abs(theirs.seconds / first.seconds - 1) > core::policy::advise_above)
        throw differing_boards(name, boards);
    }
    if (boards.size() > 1) forecast.notes.push_back(same_answer_note(name, boards));
    forecast.predictions.push_back(first);
  }
  forecast.work = in_words(request, asked.metric);
  if (request.nonzeros)
    forecast.notes.emplace_back(
        "This assumes that the vector x is read once. A matrix with scattered columns takes longer.");
  core::remove_repeats(forecast.notes);
  return forecast;
}

}  // namespace truepeak::query
