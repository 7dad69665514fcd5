#include "formats/pasted/language/llama_log.hpp"

#include <fmt/core.h>

#include <utility>

#include "core/base/text.hpp"
#include "formats/pasted/words.hpp"

namespace truepeak::formats::paste {
namespace {

// An option, and the key that LlamaSetup knows it by.
constexpr std::pair<std::string_view, std::string_view> llama_options[] = {
    {"-m", "model_filename"},
    {"--model", "model_filename"},
    {"-hf", "repository"},
    {"--hf-repo", "repository"},
    {"-ngl", "ngl"},
    {"--n-gpu-layers", "ngl"},
    {"--gpu-layers", "ngl"},
    {"-ncmoe", "ncmoe"},
    {"--n-cpu-moe", "ncmoe"},
    {"-cmoe", "-cmoe"},
    {"--cpu-moe", "-cmoe"},
    {"-ot", "ot"},
    {"--override-tensor", "ot"},
    {"-nkvo", "-nkvo"},
    {"--no-kv-offload", "-nkvo"},
    {"-sm", "sm"},
    {"--split-mode", "sm"},
    {"-mg", "mg"},
    {"--main-gpu", "mg"},
    {"-ts", "ts"},
    {"--tensor-split", "ts"},
    {"-dev", "dev"},
    {"--device", "dev"},
    {"-fa", "-fa"},
    {"--flash-attn", "-fa"},
    {"-ctk", "type_k"},
    {"--cache-type-k", "type_k"},
    {"-ctv", "type_v"},
    {"--cache-type-v", "type_v"},
    {"-b", "n_batch"},
    {"--batch-size", "n_batch"},
    {"-ub", "n_ubatch"},
    {"--ubatch-size", "n_ubatch"},
    {"-c", "n_ctx"},
    {"--ctx-size", "n_ctx"},
    {"-pps", "-pps"},
    {"-tgs", "-tgs"},
    {"-mla", "mla"},
    {"-fmoe", "fmoe"},
    {"-rtr", "rtr"},
    {"-amb", "amb"},
};

// The same for the labels of the log.
constexpr std::pair<std::string_view, std::string_view> llama_labels[] = {
    {"model size", "size"}, {"file size", "size"},  {"model params", "params"},
    {"n_ctx", "n_ctx"},     {"n_batch", "n_batch"}, {"n_ubatch", "n_ubatch"},
    {"flash_attn", "fa"},   {"mla_attn", "mla"},    {"fused_moe", "fmoe"},
};

LlamaProgram program_named(std::string_view name) {
  if (name == "llama-bench") return LlamaProgram::bench;
  return name.ends_with("-bench") ? LlamaProgram::batched_bench : LlamaProgram::other;
}

// Each line of interest has a function's name, an option, a list or a build. Single letters are quick to find, which
// keeps this from slowing the long logs of other tools.
bool may_be_llamas(std::string_view text) {
  return contains(text, "_") || contains(text, "-") || contains(text, ",") || contains(text, "|") ||
         contains(text, "build") || text.ends_with(".gguf");
}

// The names that converters and Ollama give to any model.
bool is_anonymous_file(std::string_view file) {
  const std::string name = core::lower_case(file);
  return name.starts_with("ggml-model") || name.starts_with("model") || name.starts_with("sha256");
}

}  // namespace

// "build: 4400 (6e1531a)", "build: 6e1531a (4400)", "build = 4400 (...)", "build: b4400-6e1531a" or "build=4400
// commit".
std::optional<int> stated_build(std::string_view text) {
  if (!contains(text, "build")) return std::nullopt;
  const std::size_t at = text.rfind("build");
  // A hash has at least seven digits.
  const auto number = [](std::string_view word) {
    return is_whole_number(word) && word.size() < 7 ? core::parse_number<int>(word) : std::nullopt;
  };
  std::string_view rest = text.substr(at + std::string_view("build").size());
  if (rest.starts_with("_info")) rest = after(rest, "_info");
  rest.remove_prefix(std::min(rest.find_first_not_of(" :="), rest.size()));
  const std::string_view first = before(rest, " ");
  const std::string_view second = first_word(after(rest, " "));
  if (second.starts_with('(') && contains(second, ")"))
    return number(first) ? number(first) : number(before(second.substr(1), ")"));
  if (second.starts_with("commit=")) return number(first);
  return first.starts_with('b') && contains(first, "-") ? number(before(first.substr(1), "-")) : std::nullopt;
}

void LlamaLog::read(const Line& line) {
  // No result can follow a last line, and it may be cut short.
  if (!line.ended || !may_be_llamas(line.text) || read_command(line)) return;
  devices_.read(line);
  if (contains(line.text, "_fancy_simd")) setup_.settings.fork = true;
  // llama-bench states its own settings, and a log above it is another program's.
  if (program_ == LlamaProgram::bench) return;
  read_build(line);
  if (!contains(line.text, "_") && !line.text.ends_with(".gguf")) return;
  read_model_file(line);
  if (in_draft_model_) return;
  read_sentence(line);
  read_assignment(line);
}

bool LlamaLog::read_command(const Line& line) {
  Record options = command_.continuation(line);
  if (options.empty() && contains(line.text, "-") && contains(line.text, " -")) {
    auto started = command_.start(line, {"llama-bench", "batched-bench", "sweep-bench", "llama-cli", "llama-server",
                                         "llama-completion", "/main", "\\main", "/server", "\\server"});
    if (!started || started->size() == 1) return false;
    options = *std::move(started);
    forget();
    of_other_program_ = program_named(options.front().key) != program_;
  }
  if (!of_other_program_) {
    for (const Entry& option : options) read_option(option);
  }
  return !options.empty();
}

void LlamaLog::read_option(const Entry& option) try {
  const auto key = look_up(llama_options, option.key);
  // llama-bench tries each value of a list, and its table then has the column.
  const bool listed = program_ == LlamaProgram::bench && contains(option.value, ",");
  if (!key || contains(option.value, "$") || (listed && key != "ot")) return;
  if (key == "ot") {
    setup_.tensor_rules += core::lower_case(option.value) + ";";
    // Rules of more than this length are not followed anyway.
    setup_.tensor_rules.resize(std::min(setup_.tensor_rules.size(), std::size_t{1} << 12));
  } else if (key == "model_filename" && ++models_named_ > 1) {
    setup_.settings.model_name.reset();
  } else {
    setup_.set({*key, option.value, option.line});
  }
} catch (const core::BadInput&) {
  // A command is typed, and may have a placeholder or a range where its value would be.
  return;
}

void LlamaLog::read_build(const Line& line) {
  const std::optional<int> number = stated_build(line.text);
  // The build that ends llama-bench's table has its number last.
  if (!number || contains(line.text, fmt::format("({})", *number))) return;
  end_run();
  setup_.settings.build = llama_build(*number);
}

void LlamaLog::read_model_file(const Line& line) {
  const std::string_view text = line.text;
  if (contains(text, "loading draft model")) in_draft_model_ = true;
  std::string_view path = before(after(text, " tensors from "), " (version");
  if (path.empty()) path = before(after(text, "loading model '"), "'");
  // The banner of llama-cli.
  if (path.empty() && text.ends_with(".gguf")) path = after(text, "model : ");
  if (path.empty() || (in_draft_model_ && !used_)) return;
  const std::string file = Entry("model's file", line.as_printed(file_name_of(path)), line.number).name();
  if (used_ || (!model_.file.empty() && model_.file != file)) forget();
  model_.file = file;
}

void LlamaLog::read_sentence(const Line& line) {
  const std::string_view text = line.text;
  const auto set = [&](std::string_view key, std::string_view value) { setup_.set({key, value, line.number}); };
  if (contains(text, " layers to gpu") && contains(text, ": offloaded "))
    set("ngl", before(after(text, ": offloaded "), "/"));
  if (contains(text, "flash attention was auto, set to ")) set("fa", last_word(text));
  if (contains(text, "mib, k (") || contains(text, "), k (")) {
    set("type_k", before(after(text, ", k ("), ")"));
    set("type_v", before(after(text, ", v ("), ")"));
  }
  // What llama.cpp says of tensors that a rule, or its own fitting, leaves with the CPU.
  if (contains(text, "buffer type overrid") && (text.ends_with("cpu") || text.ends_with("_host"))) overridden_ = true;
  if (contains(text, " overflowing)") && !contains(text, " 0 overflowing") && !contains(text, "(0 overflowing"))
    overridden_ = true;
  if (program_ == LlamaProgram::batched_bench && contains(text, ": n_kv_max = ")) {
    for (const std::string_view part : core::split(text.substr(text.find("n_kv_max = ")), ','))
      set(first_word(part), after(part, " = "));
  }
}

// "print_info: model params = 8.03 B"
void LlamaLog::read_assignment(const Line& line) {
  const std::string_view head = before(line.text, " = ");
  const std::size_t colon = head.rfind(": ");
  if (colon == npos || head.size() == line.text.size()) return;
  const std::string_view label = head.substr(colon + 2);
  const Entry entry(label, line.as_printed(after(line.text, " = ")), line.number);
  if (label == "general.name" || label == "general.name str") model_.general_name = entry.name();
  const std::string_view source = last_word(head.substr(0, colon));
  if (!source.starts_with("llama_") && !source.starts_with("llm_") && source != "print_info") return;
  if (label == "arch") model_.architecture = entry.name();
  if (label == "model type") model_.size_class = entry.name();
  if (label == "model ftype" || label == "file type") model_.file_type = entry.name();
  auto key = look_up(llama_labels, label);
  if (!key) return;
  // People write remarks after a value and its unit.
  const std::string_view number = first_word(entry.value);
  const std::string_view unit = key == "size" || key == "params" ? first_word(after(entry.value, " ")) : "";
  // The earliest builds give the parameters as the size.
  if (key == "size" && unit.size() <= 1) key = "params";
  setup_.set({*key, fmt::format("{} {}", number, unit), line.number});
}

LlamaSetup LlamaLog::setup() {
  used_ = true;
  if (of_other_program_) return {};
  LlamaSetup setup = setup_;
  core::EngineSettings& settings = setup.settings;
  if (!model_.file.empty()) settings.model_name = model_.file;
  const bool anonymous = !settings.model_name || is_anonymous_file(*settings.model_name);
  if (anonymous && !model_.general_name.empty() && model_.general_name != "n/a" &&
      !is_anonymous_file(model_.general_name))
    settings.model_name = model_.general_name;
  if (!model_.architecture.empty() && !model_.size_class.empty())
    settings.model_type = trimmed(fmt::format("{} {} {}", model_.architecture, model_.size_class, model_.file_type));
  if (overridden_ && !settings.cpu_expert_layers && setup.tensor_rules.empty()) settings.other_tensors_placed = true;
  return setup;
}

LlamaRun LlamaLog::run_of(const LlamaSetup& setup) const {
  LlamaRun run = setup.run_on(devices_.listed(setup.settings.backends));
  if (!run.settings.backends) run.settings.backends = devices_.backend();
  return run;
}

void LlamaLog::end_run() {
  if (used_) forget();
}

void LlamaLog::forget() {
  setup_ = {};
  model_ = {};
  models_named_ = 0;
  of_other_program_ = in_draft_model_ = overridden_ = used_ = false;
}

}  // namespace truepeak::formats::paste
