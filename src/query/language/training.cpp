// `explain` for training. Its ledger is that of any program, counted in tokens.

#include "core/models/language/training.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/base/text.hpp"
#include "core/catalog/language/training_runs.hpp"
#include "core/catalog/peaks.hpp"
#include "core/catalog/typical.hpp"
#include "core/ledger/policy.hpp"
#include "core/subjects/language/setup.hpp"
#include "query/language/answers.hpp"
#include "query/language/gpus.hpp"

namespace truepeak::query {
namespace {

constexpr const char* profile_advice =
    "To see where a step's time goes, and what would speed it up, run `truepeak profile -- python train.py`.";
// Inference takes a third of training's operations, and FP4's peak is four times that of 16 bits.
constexpr double most_inference_over_training = 12;
// Frozen weights need no gradients of their own.
constexpr double left_for_adapters = 2.0 / 3;

std::string range_of(const core::TrainingRuns& runs) {
  const std::string highest = fmt::format("{:.0f}%", 100 * runs.highest_mfu);
  return fmt::format("{} for {} with {}",
                     runs.runs > 1 ? fmt::format("{:.0f}% to {}", 100 * runs.lowest_mfu, highest) : highest, runs.model,
                     runs.framework);
}

void count_in_tokens(core::Reported& result, double tokens_per_operation) {
  const auto convert = [&](std::optional<double>& rate) {
    if (rate) *rate *= tokens_per_operation;
  };
  for (auto* rate : {&result.value, &result.peak, &result.expected, &result.ledger.healthy_from}) convert(*rate);
  for (core::Step& step : result.ledger.steps) {
    step.from *= tokens_per_operation;
    step.to *= tokens_per_operation;
  }
  result.ledger.unit = core::Unit::tokens_per_second;
  result.metric.reset();
  result.id = id_of(core::TokenPhase::train);
}

// The first thing to ask about an MFU that is far too high or too low.
void guess_summed_rate(core::Reported& result, const core::Typical& usual, int gpus) {
  const double mfu = result.mfu.value();
  const bool may_be_a_total = result.value > result.ledger.steps.back().from;
  const bool may_be_of_one =
      gpus > 1 && mfu < usual.suspect_below && mfu * gpus > usual.suspect_below && mfu * gpus < 1;
  if (!may_be_a_total && !may_be_of_one) return;
  auto& candidates = result.ledger.candidates;
  candidates.insert(
      candidates.begin(),
      {core::Cause::summed_rate,
       may_be_a_total
           ? "if this is the total of several GPUs, divide it, or give its tokens a second to --got with --gpus"
           : fmt::format("if this is one GPU's rate, the MFU is {:.1f}%; leave out --gpus", 100 * mfu * gpus)});
  candidates.resize(std::min(candidates.size(), core::policy::most_candidates));
}

// The question as one about a program's operations on one GPU.
Question in_operations(Question question, double operations_per_token, int gpus) {
  for (auto* typed : {&question.got, &question.expected, &question.before}) {
    if (!*typed || (*typed)->dimension == core::Dimension::operation_rate) continue;
    if ((*typed)->dimension != core::Dimension::token_rate)
      throw core::BadInput("training is judged by a rate of tokens", "give one as in '9500 tokens/s'");
    *typed = {(*typed)->value * operations_per_token / gpus, core::Dimension::operation_rate};
  }
  question.work = {.code = core::Code::program};
  return question;
}

int gpus_counted(const Question& question) { return question.got_by_one_gpu ? 1 : question.language.gpus.value_or(1); }

core::Reported training_in_operations(const Question& question, const core::LanguageModel& model,
                                      const core::Board& board, const core::GpuState& state, Notes& notes) {
  const LanguageFlags& flags = question.language;
  refuse_other_work({}, question.work, false);
  if (!std::ranges::all_of(question.further_gpus, [&](const std::string& name) { return name == question.gpu; }))
    throw core::BadInput("an MFU is that of one kind of board",
                         "give the slowest board to --gpu, and their number to --gpus");
  const core::TrainingCount count = core::training_count(model, flags.sequence);
  const int gpus = gpus_counted(question);
  Question of_a_program = in_operations(question, count.operations, gpus);
  if (!question.metric) of_a_program.metric = training_metric(flags, board);
  core::Reported result = answer(of_a_program, board, state, notes);
  const core::Metric arithmetic = result.metric.value();
  require_facts(board, arithmetic);
  if (!result.peak) throw core::BadInput(fmt::format("the {} has no {} peak", board.name, id_of(arithmetic)));

  std::vector<std::string> opening{
      fmt::format("A token counts as {} operations: {}.", core::format_count(count.operations), count.formula),
      published_training_text(board, arithmetic, model.active_parameters())};
  const core::Typical usual = core::typical_mfu(board, arithmetic);
  auto& advice = result.ledger.advice;
  if (result.value) {
    result.mfu = *result.value / *result.peak;
    opening.insert(opening.begin(),
                   fmt::format("The MFU is {:.1f}%: {} does {} of its dense {} peak of {}.", 100 * *result.mfu,
                               gpus > 1 ? fmt::format("each of the {} GPUs", gpus) : "the GPU",
                               core::format_quantity(*result.value, arithmetic), format_of(arithmetic),
                               core::format_quantity(*result.peak, arithmetic)));
    if (result.ledger.verdict == core::Verdict::healthy) result.ledger.candidates.clear();
    guess_summed_rate(result, usual, gpus);
  } else {
    advice = {fmt::format("Well-tuned training gives about {}. To have yours judged, give it to --got.",
                          core::format_tokens(usual.usual * *result.peak * gpus / count.operations))};
  }
  advice.insert(advice.begin(), opening.begin(), opening.end());
  advice.emplace_back(profile_advice);
  if (result.mfu && core::training_state_bytes(model) >
                        board.memory_gb.value_or(HUGE_VAL) * core::gibibyte * flags.gpus.value_or(1)) {
    notes.push_back(fmt::format(
        "Training all of this model takes about {} of memory. If the run trains only adapters, as LoRA does, a token "
        "counts as about 4N, and the MFU is about {:.0f}%.",
        core::format_bytes(core::training_state_bytes(model)), 100 * *result.mfu * left_for_adapters));
  }
  if (!flags.sequence) notes.emplace_back("Give --sequence to count attention too, as most published MFUs do.");
  if (flags.sequence && model.estimated && !(flags.facts.layers && flags.facts.hidden))
    notes.emplace_back("The model's shape is an estimate. Give --model, or --layers and --hidden, for an exact MFU.");
  return result;
}

}  // namespace

core::AskedMetric training_metric(const LanguageFlags& flags, const core::Board& board) {
  if (const auto flag = flags.inference_flag())
    throw core::BadInput(fmt::format("{} does not go with --metric train", *flag), "give --model and --sequence");
  if (!flags.quantization) return program_metric(board);
  if (const auto known = core::quantization_named(*flags.quantization); known && known->packing != core::Packing::plain)
    throw core::BadInput(fmt::format("no arithmetic is done in {}", known->id),
                         "QLoRA unpacks its weights to 16 bits, so leave out --quant");
  const core::AskedMetric asked = core::read_metric(*flags.quantization);
  if (!is_dense_arithmetic(asked.metric))
    throw core::BadInput(fmt::format("training cannot be in '{}'", *flags.quantization), "give --quant bf16 or fp8");
  return asked;
}

std::string published_training_text(const core::Board& board, core::Metric arithmetic, double parameters) {
  const auto runs = core::runs_like(board, arithmetic, parameters);
  std::vector<std::string> ranges;
  for (const core::TrainingRuns& each : runs) {
    if (each.chip == runs.front().chip) ranges.push_back(range_of(each));
  }
  return fmt::format("Published runs on the {} in {} reach an MFU of {}.", runs.front().chip,
                     format_of(runs.front().arithmetic), fmt::join(ranges, "; "));
}

core::Reported answer_on_training(const Question& question, const core::Board& board, const core::GpuState& state,
                                  Notes& notes) {
  const LanguageFlags& flags = question.language;
  if (question.mfu && !flags.names_a_model()) {
    Question of_a_program = question;
    of_a_program.metric = training_metric(flags, board);
    return answer(of_a_program, board, state, notes);
  }
  const core::LanguageModel model = typed_model(flags).model;
  core::Reported result = training_in_operations(question, model, board, state, notes);
  const int gpus = gpus_counted(question);
  count_in_tokens(result, gpus / core::training_count(model, flags.sequence).operations);
  result.params = {{"model", model.name}, {"gpus", static_cast<std::uint64_t>(gpus)}};
  if (flags.sequence) result.params["sequence"] = static_cast<std::uint64_t>(*flags.sequence);
  return result;
}

core::Reported answer_on_bare_tokens(const Question& question, const core::Board& board, const core::GpuState& state,
                                     Notes& notes) {
  const core::DescribedModel model = typed_model(question.language);
  Notes of_training;
  core::Reported training = training_in_operations(question, model.model, board, state, of_training);
  const double mfu = training.mfu.value();
  if (training.ledger.verdict == core::Verdict::healthy || mfu > most_inference_over_training) {
    notes.emplace_back("The rate was taken for one of training. If it is not, give --metric decode or prefill.");
    notes.insert(notes.end(), of_training.begin(), of_training.end());
    return training;
  }
  Notes unused;
  const auto work = work_of(question.language, model, is_for_servers(board), unused).work;
  std::string generation;
  if (const auto setup = core::language::setup_of(work, core::language::rates_of(all_gpus({board}, {}), {}))) {
    generation = fmt::format(" One user's generation gives about {}, with {} and {}.",
                             core::format_tokens(setup->rate()), work.engine.name, work.quantization.id);
  }
  return {.id = "tokens",
          .value = question.got.value().value,
          .ledger = core::ledger_without_peak(
              core::Unit::tokens_per_second,
              fmt::format("The rate does not say what work it is of. Give --metric decode, prefill or train.{} {}",
                          generation,
                          mfu < 1 ? fmt::format("As training, this would be an MFU of {:.1f}%.", 100 * mfu)
                                  : "It is too fast for one GPU's training."))};
}

}  // namespace truepeak::query
