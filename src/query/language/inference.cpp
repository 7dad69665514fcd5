// `explain` for decode and prefill.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/base/text.hpp"
#include "core/catalog/board_names.hpp"
#include "core/catalog/peaks.hpp"
#include "core/subjects/language/setup.hpp"
#include "query/language/answers.hpp"

namespace truepeak::query {
namespace {

// A real request's time for fewer tokens than these is mostly that of starting up.
constexpr double least_judged_prompt = 256;
constexpr double least_judged_answer = 16;
// A longer time that was typed may be that of a whole answer, and not of one token.
constexpr double may_be_an_answers_seconds = 0.2;

// One rate to judge.
struct Case {
  LanguageFlags flags;
  std::optional<double> rate;
  std::string test;
  std::vector<core::Doubt> doubts;
  std::vector<core::Concern> concerns;
};

Case case_of(const core::TokenRate& rate, const LanguageFlags& typed) {
  Case made{over(typed, rate), rate.tokens_per_second, rate.test};
  const core::EngineSettings& settings = rate.settings;
  const std::string backends = core::lower_case(settings.backends.value_or("cuda"));
  if (backends.find("vulkan") != std::string::npos && backends.find("cuda") == std::string::npos)
    made.doubts.push_back(
        {"This is llama.cpp's Vulkan back end. Its CUDA one, which truepeak knows, is often faster."});
  if (settings.fork) made.doubts.push_back({"This fork of llama.cpp has kernels of its own.", 0, HUGE_VAL});
  if (settings.other_tensors_placed) made.doubts.push_back({"Some tensors were placed by hand, perhaps on the CPU."});
  if (rate.cold) made.doubts.push_back({"This tool's first prompt also warms the engine up. Go by its other rows."});
  if (!rate.benchmark && !made.flags.settings.gpu_layers && !settings.cpu_share) {
    made.doubts.push_back(
        {"The output does not show whether all the layers were on the GPU. Add the engine's log of loading the "
         "model, or the output of `ollama ps`."});
  }
  if (!rate.benchmark && rate.counted == core::Counted::prompt) {
    made.doubts.push_back(
        {"A first request also warms the engine up, and a later one may count tokens that were "
         "cached. llama-bench times prompts reliably.",
         0, HUGE_VAL});
  }
  return made;
}

Case case_of(const core::ServedRequests& served, const LanguageFlags& typed) {
  Case made{over(typed, served), served.generated_per_second, core::ServedRequests::test};
  if (served.failed > 0) {
    made.concerns.push_back({core::Verdict::healthy,
                             fmt::format("{:.0f} of the {:.0f} requests failed, and the server's log should say why.",
                                         served.failed, served.failed + served.requests)});
  }
  if (!made.flags.gpus && served.settings.gpus.empty()) {
    const char* one_gpu = "The output does not say how many GPUs served it, and one was assumed. Give --gpus.";
    made.doubts.push_back({one_gpu, 1, HUGE_VAL});
    made.concerns.push_back({core::Verdict::healthy, one_gpu});
  }
  return made;
}

bool counts_tokens(const std::optional<core::Typed>& typed) {
  return typed && typed->dimension == core::Dimension::token_rate;
}

bool is_too_short(const core::TokenRate& rate) {
  if (rate.benchmark) return false;
  // A prompt whose length is not shown is mostly one sentence, and an answer is longer.
  if (rate.counted == core::Counted::prompt) return rate.prompt < least_judged_prompt;
  return rate.generated > 0 && rate.generated < least_judged_answer;
}

std::string too_short_to_judge() {
  return fmt::format(
      "A prompt of fewer than {:g} tokens, or an answer of fewer than {:g}, is too short to say anything of the GPU.",
      least_judged_prompt, least_judged_answer);
}

std::vector<Case> cases_in(const core::GpuState& state, const LanguageFlags& typed, Notes& notes) {
  std::vector<Case> cases;
  std::vector<Case> short_ones;
  const auto is_asked = [&](const Case& each) { return !typed.phase || typed.phase == each.flags.phase; };
  for (const core::PastedGpu* gpu : state.sources) {
    for (const core::TokenRate& rate : gpu->token_rates) {
      if (Case each = case_of(rate, typed); is_asked(each))
        (is_too_short(rate) ? short_ones : cases).push_back(std::move(each));
    }
    for (const core::ServedRequests& served : gpu->served) {
      if (Case each = case_of(served, typed); is_asked(each)) cases.push_back(std::move(each));
    }
  }
  const std::string too_short = too_short_to_judge();
  if (cases.empty()) {
    for (Case& each : short_ones) each.concerns.push_back({core::Verdict::unknown, too_short});
    for (Case& each : short_ones) each.doubts.push_back({too_short, 0, HUGE_VAL});
    return short_ones;
  }
  if (!short_ones.empty()) notes.push_back(too_short + " Such rates are left out.");
  return cases;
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

// The other boards are the ones typed or, if the file names the first as well, the file's.
std::vector<core::Board> boards_for(const Question& question, const LanguageFlags& flags, const core::Board& first,
                                    Notes& notes) {
  std::vector<core::Board> boards{first};
  for (const std::string& name : question.further_gpus) boards.push_back(possible_boards(name, {}, {}).front());
  const auto& shown = flags.settings.gpus;
  if (boards.size() > 1 || flags.gpus) return all_gpus(boards, flags.gpus);
  for (std::size_t i = 1; i < shown.size(); ++i) {
    const bool alike = shown[i] == shown.front() || question.gpu;
    const bool known = !core::boards_named(shown[i]).empty();
    boards.push_back(alike || !known ? first : possible_boards(shown[i], {}, {}).front());
    if (!alike && !known)
      notes.push_back(fmt::format("The catalog lacks the {}, so it was taken for another {}.", shown[i], first.name));
  }
  return boards;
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

void allow_for_other_boards(const Question& question, const core::GpuState& state, const core::LanguageEvidence& e,
                            core::Account& account, Notes& notes) {
  const core::Board& first = e.boards.front();
  for (const core::Board& other : e.boards) {
    if (other.name != first.name)
      notes.push_back(
          fmt::format("The ledger counts the {} too, but quotes the figures of the {}.", other.name, first.name));
  }
  const auto fits_on = [&](const std::vector<core::Board>& boards) {
    return fits_whole(e.work, core::language::rates_of(boards, e.gpu.ecc));
  };
  for (const core::Board& variant : variants_of(first, question.gpu, question.facts, state)) {
    const bool fits_there = fits_on(std::vector(e.boards.size(), variant));
    if (variant.memory_gb == first.memory_gb || fits_there == fits_on(e.boards)) continue;
    const std::string why = fmt::format("{} If yours is the {}, the model {}; give that name to --gpu.",
                                        memory_assumed(first), variant.name, fits_there ? "fits" : "does not fit");
    account.concerns.push_back({core::Verdict::healthy, why});
    if (!fits_there) account.doubts.insert(account.doubts.begin(), {why});
  }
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

Case typed_case(const Question& question, const core::Board& board, const core::GpuState& state) {
  const LanguageFlags& flags = question.language;
  if (flags.phase && !question.got && std::ranges::any_of(state.sources, &core::PastedGpu::has_tokens))
    throw core::BadInput(fmt::format("the files hold no rate of {}", id_of(*flags.phase)), "leave out --metric");
  typed_model(flags);
  all_gpus({board}, {});
  Case made{flags};
  if (flags.phase == core::TokenPhase::prefill && flags.prompt.value_or(least_judged_prompt) < least_judged_prompt)
    made.doubts.push_back({too_short_to_judge()});
  return made;
}

}  // namespace

bool asks_about_language(const Question& question, const core::GpuState& state) {
  if (question.language.any() || counts_tokens(question.got) || counts_tokens(question.expected) ||
      counts_tokens(question.before))
    return true;
  return !question.has_result() && !question.metric && std::ranges::any_of(state.sources, &core::PastedGpu::has_tokens);
}

core::DescribedModel typed_model(const LanguageFlags& flags) {
  if (!flags.names_a_model()) {
    throw core::BadInput("nothing says which model this is",
                         "give --model, as in llama3.1:8b, Qwen3-32B, a config.json or a GGUF file; or --parameters");
  }
  return model_of(flags, true).value();
}

std::string memory_assumed(const core::Board& board) {
  return fmt::format("The {} was taken to have {:g} GB.", board.name, board.memory_gb.value_or(0));
}

std::vector<core::Board> all_gpus(std::vector<core::Board> named, std::optional<int> gpus) {
  for (const core::Board& board : named) {
    for (const core::Metric metric : {core::Metric::memory_read, core::Metric::fp32}) require_facts(board, metric);
  }
  const auto count = static_cast<std::size_t>(gpus.value_or(0));
  if (named.size() > 1 && gpus && count != named.size())
    throw core::BadInput(fmt::format("--gpu names {} boards, but --gpus says {}", named.size(), count),
                         "leave out --gpus");
  if (std::max(named.size(), count) > most_gpus_of_a_model) {
    throw core::BadInput(fmt::format("one copy of a model can run on at most {} GPUs", most_gpus_of_a_model),
                         "give the GPUs and the rate of one copy");
  }
  const auto shares_memory = [](const core::Board& board) { return board.segment == core::Segment::embedded; };
  if (const auto built_in = std::ranges::find_if(named, shares_memory);
      built_in != named.end() && !std::ranges::all_of(named, shares_memory))
    throw core::BadInput(
        fmt::format("the {} is built into its computer, and cannot share a model with a card", built_in->name),
        "give one kind of board");
  named.resize(std::max(named.size(), count), core::Board(named.front()));
  return named;
}

Results language_results(const Question& question, const core::Board& board, const core::GpuState& state,
                         Notes& notes) {
  const LanguageFlags& flags = question.language;
  if (flags.phase == core::TokenPhase::train || (flags.sequence && !flags.phase))
    return {answer_on_training(question, board, state, notes)};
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
