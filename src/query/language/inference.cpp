// `explain` for decode and prefill.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/catalog/peaks.hpp"
#include "query/language/answers.hpp"
#include "query/language/cases.hpp"
#include "query/language/gpus.hpp"

namespace truepeak::query {
namespace {

// A longer time that was typed may be that of a whole answer, and not of one token.
constexpr double may_be_an_answers_seconds = 0.2;

bool counts_tokens(const std::optional<core::Typed>& typed) {
  return typed && typed->dimension == core::Dimension::token_rate;
}

double tokens_per_second(const char* flag, const core::Typed& typed, const LanguageFlags& flags) {
  if (typed.dimension == core::Dimension::token_rate) return typed.value;
  const double batch = flags.batch.value_or(1);
  if (typed.dimension == core::Dimension::time && std::isfinite(batch)) {
    // People give the time to the first token, and the time for each further one.
    const bool prefill = flags.phase == core::TokenPhase::prefill;
    if (typed.for_a_token) return (prefill ? 1 : batch) / typed.value;
    if (prefill && flags.prompt > 0) return batch * flags.prompt.value() / typed.value;
    const bool may_be_a_prompts = prefill || (!flags.phase && flags.prompt);
    if (!may_be_a_prompts && typed.value < may_be_an_answers_seconds) return batch / typed.value;
    throw core::BadInput(
        fmt::format("nothing says how many tokens the time of {} is for", flag),
        "give a rate as in '45 tokens/s' or '22 ms/token', or a prompt's time with --metric prefill and --prompt");
  }
  throw core::BadInput(fmt::format("{} is not a rate of tokens", flag), "give one as in '45 tokens/s'");
}

core::Params params_of(const core::LanguageWork& work, std::size_t gpus) {
  const auto whole = [](double number) { return static_cast<std::uint64_t>(number); };
  core::Params params{{"model", work.model.name},
                      {"quant", work.quantization.id},
                      {"engine", work.engine.id},
                      {"flash_attention", work.flash_attention ? "on" : "off"},
                      {"gpus", gpus},
                      {"prompt", whole(work.prompt)},
                      {"generate", whole(work.generate)},
                      {"context", whole(work.context)}};
  if (std::isfinite(work.batch)) params["batch"] = whole(work.batch);
  return params;
}

std::string what_is_missing(const LanguageFlags& flags, bool has_model, bool has_board) {
  const auto name = flags.settings.model_name ? flags.settings.model_name : flags.settings.model_type;
  const std::string model = name ? fmt::format(
                                       "The catalog lacks the model '{}'. Give its config.json or GGUF file to "
                                       "--model, or give --parameters and --active-parameters.",
                                       *name)
                                 : "The output does not name the model. Give --model, and --quant if you know it.";
  const char* board = "Nothing shows which NVIDIA board this is. Give --gpu.";
  return has_model ? board : has_board ? model : fmt::format("{} {}", model, board);
}

core::Reported answer_on(const Case& asked, const Question& question, const core::Board& board,
                         const core::GpuState& state, Notes& notes) {
  const LanguageFlags& flags = asked.flags;
  core::Reported result{.id = std::string(id_of(flags.phase.value_or(core::TokenPhase::decode))), .value = asked.rate};
  const auto model = model_of(flags, question.language.settings.model_name.has_value());
  const bool has_board = core::peak(board, core::Metric::memory_read) && core::peak(board, core::Metric::fp32);
  if (model && has_board) {
    core::LanguageEvidence e{evidence_for(question, board, state, notes), boards_for(question, flags, board, notes)};
    // The engine is one of them.
    if (const int listed = state.facts.compute_processes.value_or(0); listed > 1)
      e.gpu.conditions.other_processes = listed - 1;
    auto [work, assumed] = work_of(flags, *model, is_for_servers(board), notes);
    e.work = std::move(work);
    e.assumed = assumed;
    if (question.before) e.gpu.before = tokens_per_second("--before", *question.before, flags);
    if (question.expected)
      result.expected = e.gpu.expected = tokens_per_second("--expected", *question.expected, flags);
    core::Account account = core::language_account(e);
    std::ranges::copy(asked.concerns, std::back_inserter(account.concerns));
    std::ranges::copy(asked.doubts, std::back_inserter(account.doubts));
    allow_for_other_boards(question, state, e, account, notes);
    result.ledger = ledger_of(std::move(account), question, result.value);
    result.params = params_of(e.work, e.boards.size());
    result.clock_mhz = e.gpu.clock_mhz;
    result.power_w = e.gpu.conditions.power_w;
    const auto& steps = result.ledger.steps;
    if (!steps.empty()) result.peak = result.expected ? steps.front().to : steps.front().from;
  } else {
    result.ledger =
        core::ledger_without_peak(core::Unit::tokens_per_second, what_is_missing(flags, model.has_value(), has_board));
  }
  if (!asked.test.empty()) result.params["test"] = asked.test;
  return result;
}

}  // namespace

bool asks_about_language(const Question& question, const core::GpuState& state) {
  if (question.language.any() || counts_tokens(question.got) || counts_tokens(question.expected) ||
      counts_tokens(question.before))
    return true;
  return !question.has_result() && !question.metric && state.has_tokens();
}

core::DescribedModel typed_model(const LanguageFlags& flags) {
  if (!flags.names_a_model()) {
    throw core::BadInput("nothing says which model this is",
                         "give --model, as in llama3.1:8b, Qwen3-32B, a config.json or a GGUF file; or --parameters");
  }
  return model_of(flags, true).value();
}

Results language_results(const Question& question, const core::Board& board, const core::GpuState& state,
                         Notes& notes) {
  const LanguageFlags& flags = question.language;
  if (flags.trains()) return {answer_on_training(question, board, state, notes)};
  if (flags.sequence) throw core::BadInput("--sequence is for --metric train", "give --prompt or --context");
  std::vector<Case> cases = cases_in(state, flags, notes);
  const bool only_a_count = cases.empty() && flags.facts.parameters && !flags.phase && !flags.inference_flag() &&
                            !flags.quantization && !flags.batch && counts_tokens(question.got);
  if (only_a_count) return {answer_on_bare_tokens(question, board, state, notes)};
  refuse_other_work(question.metric, question.work, question.mfu.has_value());
  if (cases.empty()) cases.push_back(typed_case(question, board, state));
  if (question.got) {
    if (cases.size() > 1)
      throw core::BadInput("the files hold several rates, and --got is for one", "leave out --got, or give --metric");
    cases.front().rate = tokens_per_second("--got", *question.got, cases.front().flags);
  }
  const auto other_phase = [&](const Case& each) { return each.flags.phase != cases.front().flags.phase; };
  if ((question.expected || question.before) && std::ranges::any_of(cases, other_phase)) {
    throw core::BadInput(fmt::format("the files hold rates of decode and of prefill, and {} is for one",
                                     question.expected ? "--expected" : "--before"),
                         "give --metric too");
  }
  Results results;
  for (const Case& each : cases) results.push_back(answer_on(each, question, board, state, notes));
  return results;
}

void refuse_other_work(const std::optional<core::AskedMetric>& metric, const core::Work& work, bool more) {
  if (metric) {
    throw core::BadInput(fmt::format("a language model does not go with --metric {}", id_of(metric->metric)),
                         "give --metric decode, prefill or train, and its number format to --quant");
  }
  if (work.shape || work.flops || work.bytes || work.size || work.code == core::Code::own_kernel || more) {
    throw core::BadInput("the flags describe both a language model and other work",
                         "give only --model and the flags that `--help` lists with it");
  }
}

}  // namespace truepeak::query
