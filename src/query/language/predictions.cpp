// `predict` for language models.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/base/text.hpp"
#include "core/catalog/language/training_runs.hpp"
#include "core/catalog/peaks.hpp"
#include "core/models/language/training.hpp"
#include "core/subjects/language/setup.hpp"
#include "query/language/answers.hpp"
#include "query/language/gpus.hpp"

namespace truepeak::query {
namespace {

using Boards = std::vector<core::Board>;
using core::TokenPhase;

// The compute capability of the first boards with tensor cores.
constexpr double oldest_for_servers = 7.0;

std::string name_of(const Boards& boards) {
  std::vector<std::string> names(boards.size());
  std::ranges::transform(boards, names.begin(), &core::Board::name);
  const bool alike = std::ranges::count(names, names.front()) == std::ssize(names);
  return alike ? names.front() : fmt::to_string(fmt::join(names, " + "));
}

core::Bound bound_of(const core::PassTime& time, TokenPhase phase) {
  const double nearer = time.at_peak + time.below_peak;
  const double arithmetic = time.unpacking + (phase == TokenPhase::prefill ? nearer : time.other_limit + time.prompts);
  const double memory = time.total() - arithmetic - time.fixed - time.between_gpus;
  if (time.fixed > std::max(arithmetic, memory)) return core::Bound::launch;
  return arithmetic > memory ? core::Bound::compute : core::Bound::memory;
}

std::string on_cpu_text(const core::LanguageWork& work, const core::Placement& placement) {
  return fmt::format("The rates are with {} on the CPU.", core::language::on_host_text(work.model, placement.on_host));
}

std::string why_it_does_not_fit(const core::LanguageWork& work, const std::vector<core::GpuRates>& gpus) {
  std::string text = core::language::need_and_room(work, gpus);
  const auto placement = place(work, gpus);
  if (placement && placement->on_host.any()) {
    text += " " + on_cpu_text(work, *placement);
  } else if (placement) {
    text += fmt::format(" The rates are with {:.0f} requests at a time.", placement->sequences);
  }
  const std::string way = core::language::way_to_fit(work, gpus);
  return way.empty() ? text : fmt::format("{} {}.", text, way);
}

// `works` has the phase that was asked for first.
core::LanguagePrediction predict_inference(std::span<const core::LanguageWork> works, const Boards& boards,
                                           Notes& notes) {
  const core::LanguageWork& asked = works.front();
  const auto gpus = core::language::rates_of(boards, {});
  const auto setup = core::language::setup_of(asked, gpus);
  const double sequences = std::isfinite(asked.batch) ? asked.batch : setup ? setup->placement.sequences : 1;
  core::LanguagePrediction prediction{
      .board = name_of(boards),
      .gpus = boards.size(),
      .fits = fits_whole(asked, gpus),
      .memory_bytes = memory_need(asked, gpus.size(), sequences).total(),
      .longest_context = longest_context(asked, gpus),
      .tokens = sequences * (asked.phase == TokenPhase::prefill ? asked.prompt : asked.generate)};
  if (!prediction.fits) notes.push_back(fmt::format("{}: {}", prediction.board, why_it_does_not_fit(asked, gpus)));
  if (!setup) return prediction;
  if (prediction.fits && setup->placement.on_host.any()) notes.push_back(on_cpu_text(asked, setup->placement));
  if (!asked.engine.gguf && gpus.front().capability < oldest_for_servers)
    notes.push_back(fmt::format("The {} is older than the boards that servers are built for, so {} may not run on it.",
                                boards.front().name, asked.engine.name));
  prediction.at_peak = 1 / setup->time().at_peak;
  prediction.bound = bound_of(setup->time(), asked.phase);
  for (const core::LanguageWork& work : works) {
    if (const auto placement = place(work, gpus))
      prediction.rates[work.phase] =
          token_range(work, gpus, *placement, core::language::slowest_healthy_clock(boards.front()));
  }
  return prediction;
}

core::LanguagePrediction predict_training(const LanguageFlags& flags, const core::LanguageModel& model,
                                          const Boards& boards, Notes& notes) {
  // The GPUs of a job wait for its slowest.
  core::Evidence e{
      .board = std::ranges::min(boards, {}, [](const auto& each) { return peak(each, core::Metric::fp32); }),
      .work = {.code = core::Code::program}};
  settle_metric(training_metric(flags, e.board), e, notes);
  const auto peak = core::peak(e.board, e.metric);
  if (!peak) throw core::BadInput(fmt::format("the {} has no {} peak", e.board.name, id_of(e.metric)));
  if (e.lacking)
    notes.push_back(
        fmt::format("The {} has no {}, so it trains in {}.", e.board.name, format_of(*e.lacking), format_of(e.metric)));
  const std::size_t gpus = boards.size() > 1 ? boards.size() : static_cast<std::size_t>(flags.gpus.value_or(1));
  const double at_peak = *peak * static_cast<double>(gpus) / training_count(model, flags.sequence).operations;
  core::TokenRange mfu{.low = 1};
  double runs = 0;
  for (const core::TrainingRuns& each : core::runs_like(e.board, e.metric, model.active_parameters())) {
    runs += each.runs;
    mfu = {mfu.usual + each.median_mfu * each.runs, std::min(mfu.low, each.lowest_mfu),
           std::max(mfu.high, each.highest_mfu)};
  }
  notes.push_back(published_training_text(e.board, e.metric, model.active_parameters()));
  const double state = core::training_state_bytes(model);
  return {.board = name_of(boards),
          .gpus = gpus,
          .fits = state / static_cast<double>(gpus) <=
                  core::memory_of(core::language::rates_of(boards, {})) / static_cast<double>(boards.size()),
          .memory_bytes = state,
          .rates = {{TokenPhase::train, {at_peak * mfu.usual / runs, at_peak * mfu.low, at_peak * mfu.high}}},
          .tokens = flags.sequence.value_or(1),
          .at_peak = at_peak,
          .bound = core::Bound::compute};
}

std::string in_words(const core::LanguageWork& decode, const core::LanguageWork& prefill) {
  const std::string batch = std::isinf(decode.batch) ? ", for as many requests at once as fit"
                            : decode.batch > 1       ? fmt::format(", for {:.0f} requests at once", decode.batch)
                                                     : "";
  const double before = decode.context + decode.prompt;
  return fmt::format(
      "{} as {} ({} GB) with {}{}. Decode generates {:.0f} tokens{}, and prefill reads a prompt of {:.0f}{}.",
      decode.model.name, decode.quantization.id, core::format_number(decode.bytes.total() / core::giga),
      decode.engine.name, batch, decode.generate, before > 0 ? fmt::format(" after {:.0f}", before) : "",
      prefill.prompt, prefill.context > 0 ? fmt::format(" after {:.0f}", prefill.context) : "");
}

bool agree(const core::LanguagePrediction& one, const core::LanguagePrediction& other, TokenPhase phase) {
  if (one.fits != other.fits || one.rates.contains(phase) != other.rates.contains(phase)) return false;
  return !one.rates.contains(phase) ||
         std::abs(one.rates.at(phase).usual / other.rates.at(phase).usual - 1) <= core::policy::advise_above;
}

}  // namespace

std::vector<Machine> machines_of(const PredictRequest& request) {
  PredictRequest firsts = request;
  for (std::string& name : firsts.gpus) name = board_names_in(name).front();
  std::vector<Machine> machines;
  for (const auto& [name, boards] : boards_asked(firsts)) {
    const auto names = machines.size() < request.gpus.size() ? board_names_in(request.gpus[machines.size()]) : Notes{};
    Machine& machine = machines.emplace_back(Machine{name});
    for (const core::Board& board : boards) {
      Boards all{board};
      for (std::size_t i = 1; i < names.size(); ++i) all.push_back(possible_boards(names[i], {}, {}).front());
      // A job may have very many GPUs, and its prediction needs only their number.
      const bool counted = request.language.trains() && all.size() == 1;
      machine.readings.push_back(all_gpus(all, counted ? std::nullopt : request.language.gpus));
    }
  }
  return machines;
}

core::LanguageForecast predict_language(const PredictRequest& request) {
  const LanguageFlags& flags = request.language;
  refuse_other_work(request.metric, request.work, request.nonzeros || request.fft_length);
  const core::DescribedModel model = typed_model(flags);
  const std::vector<Machine> machines = machines_of(request);
  core::LanguageForecast forecast{
      .phase = flags.trains() ? TokenPhase::train : flags.phase.value_or(TokenPhase::decode), .notes = request.notes};
  std::vector<core::LanguageWork> works;
  if (forecast.phase == TokenPhase::train) {
    forecast.work = fmt::format("Training {}, where a token counts as {}.", model.model.name,
                                core::training_count(model.model, flags.sequence).formula);
  } else {
    if (flags.sequence) throw core::BadInput("--sequence is for --metric train", "give --prompt or --context");
    const bool on_servers =
        std::ranges::all_of(machines, [](const Machine& each) { return is_for_servers(each.readings[0][0]); });
    for (const TokenPhase phase : {TokenPhase::decode, TokenPhase::prefill}) {
      LanguageFlags of_phase = flags;
      of_phase.phase = phase;
      if (phase != forecast.phase && phase == TokenPhase::prefill && flags.prompt <= 1) of_phase.prompt.reset();
      works.push_back(work_of(of_phase, model, on_servers, forecast.notes).work);
    }
    forecast.work = in_words(works.front(), works.back());
    if (forecast.phase == TokenPhase::prefill) std::ranges::reverse(works);
  }

  const auto predict_on = [&](const Boards& boards, Notes& notes) {
    return works.empty() ? predict_training(flags, model.model, boards, notes)
                         : predict_inference(works, boards, notes);
  };
  for (const auto& [name, readings] : machines) {
    const core::LanguagePrediction& first =
        forecast.predictions.emplace_back(predict_on(readings.front(), forecast.notes));
    Boards meant;
    for (const Boards& reading : readings) meant.push_back(reading.front());
    Notes unused;
    for (const Boards& other : readings) {
      if (!agree(first, predict_on(other, unused), forecast.phase)) throw differing_boards(name, meant);
    }
    const core::Board& board = meant.front();
    for (const core::Board& variant : with_other_memory(board, variants_of(board, name, request.facts)))
      forecast.notes.push_back(fmt::format("{} There is also a {}.", memory_assumed(board), variant.name));
    if (meant.size() > 1) forecast.notes.push_back(same_answer_note(name, meant));
  }
  core::remove_repeats(forecast.notes);
  return forecast;
}

}  // namespace truepeak::query
