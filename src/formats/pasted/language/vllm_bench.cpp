// `vllm bench serve`, its forerunner benchmark_serving.py, and SGLang's bench_serving, which was copied from that:
//   ============ Serving Benchmark Result ============
//   Successful requests:                     128
//   Benchmark duration (s):                  33.40

#include <fmt/core.h>

#include <utility>

#include "formats/pasted/known_formats.hpp"
#include "formats/pasted/language/command_line.hpp"
#include "formats/pasted/words.hpp"

namespace truepeak::formats::paste {
namespace {

// Each label, and the one that stands for it. The earliest version has its units after the values.
constexpr std::pair<std::string_view, std::string_view> serving_labels[] = {
    {"successful requests", "successful requests"},
    {"failed requests", "failed requests"},
    {"benchmark duration (s)", "benchmark duration"},
    {"benchmark duration", "benchmark duration"},
    {"total input tokens", "total input tokens"},
    {"total generated tokens", "total generated tokens"},
    {"output token throughput (tok/s)", "output token throughput"},
    {"output token throughput", "output token throughput"},
    {"mean tpot (ms)", "mean tpot"},
    {"mean tpot", "mean tpot"},
    {"maximum request concurrency", "concurrency"},
    {"max request concurrency", "concurrency"},
    {"max reqeuest concurrency", "concurrency"},  // SGLang's own spelling, for a time
    {"backend", "backend"},
};

// The label's part of a line that may have a log's prefix.
std::optional<std::string_view> serving_label(std::string_view head) {
  for (const auto& [ending, label] : serving_labels) {
    if (!head.ends_with(ending)) continue;
    const std::string_view prefix = head.substr(0, head.size() - ending.size());
    if (prefix.empty() || (prefix.ends_with(' ') && last_word(prefix) != "peak")) return label;
  }
  return std::nullopt;
}

// Nothing for "inf", "None", "not set" or a placeholder, nor for 0.
std::optional<double> serving_limit(const Entry& entry) {
  return starts_with_digit(entry.value) && entry.amount() > 0 ? std::optional(entry.amount()) : std::nullopt;
}

class VllmBenchReader : public Reader {
 public:
  bool read(const Line& line) override {
    const std::string_view text = line.text;
    if (contains(text, "benchmark result") && contains(text, "serving ")) {
      finish();
      return has_banner_ = true;
    }
    if (!values_.empty() && text.ends_with("==========")) {
      finish();
      return true;
    }
    if (contains(text, "=") && contains(text, "namespace(")) return read_arguments(line);
    if (read_command(line)) return false;
    const std::size_t colon = contains(text, ":") ? text.rfind(':') : npos;
    const auto label = colon == npos ? std::nullopt : serving_label(trimmed(text.substr(0, colon)));
    return label && read_value(*label, trimmed(text.substr(colon + 1)), line);
  }

 private:
  bool read_value(std::string_view label, std::string_view value, const Line& line) {
    // Other tools count requests and have back ends too.
    const bool is_setting = is_one_of(label, {"concurrency", "backend"});
    if (!has_banner_ && (label == "backend" || (!is_setting && !starts_with_digit(value)))) return false;
    const bool is_count = label.ends_with("requests") || label.ends_with("tokens");
    const bool padded = line.raw.ends_with(' ');
    if (value.empty() || (!line.ended && !padded && (is_count || is_setting || lacks_decimals(value))))
      throw CutOff(line);
    // The settings are printed before the run too, and then follow the last run's means.
    const bool starts_run =
        is_setting ? entry_of(values_, "benchmark duration") != nullptr : entry_of(values_, label) != nullptr;
    if (starts_run) finish();
    const bool has_unit = is_one_of(last_word(value), {"s", "ms", "tokens/s"});
    Entry entry(label, before(has_unit ? value.substr(0, value.rfind(' ')) : value, " <"), line.number);
    if (label == "concurrency") next_.most_concurrent = serving_limit(entry);
    if (label == "backend") read_backend(entry);
    if (!is_setting) values_.push_back(std::move(entry));
    return true;
  }

  // Only SGLang's script prints it, and it can drive other servers.
  void read_backend(const Entry& backend) {
    next_.settings.engine = backend.value.starts_with("sglang") ? "sglang" : "vllm";
    if (!backend.value.starts_with(next_.settings.engine))
      note(fmt::format("The server '{}' is taken to work as vLLM does.", backend.name()));
  }

  bool read_command(const Line& line) {
    Record options = command_.continuation(line);
    if (options.empty() && (contains(line.text, "serv"))) {
      auto started = command_.start(line, {"vllm bench serve", "benchmark_serving", "bench_serving", "vllm serve",
                                           "sglang serve", "launch_server", "api_server"});
      if (!started) return false;
      options = *std::move(started);
      const Entry& program = options.front();
      is_server_ = !contains(program.key, "bench");
      if (!values_.empty()) finish();
      if (is_server_) server_ = {};
      const bool names_model = program.key == "vllm serve" && (contains(program.value, "/") || options.size() > 1);
      if (names_model) read_option({"--model", program.value, line.number});
    }
    for (const Entry& option : options) read_option(option);
    return !options.empty();
  }

  // "Namespace(backend='vllm', model='Qwen/Qwen3-8B', max_concurrency=8, ...)"
  bool read_arguments(const Line& line) {
    if (!contains(line.text, "num_prompts=")) return false;
    if (!values_.empty()) finish();
    is_server_ = false;
    const auto read_argument = [&](std::string_view option, std::string_view mark, std::string_view ends) {
      const std::string_view rest = after(line.text, mark);
      read_option({option, line.as_printed(rest.substr(0, rest.find_first_of(ends))), line.number});
    };
    read_argument("--model", " model='", "'");
    read_argument("--max-concurrency", " max_concurrency=", ",)");
    return true;
  }

  void read_option(const Entry& option) {
    if (option.value.empty() || contains(option.value, "$")) return;
    if (is_one_of(option.key, {"--model", "--model-path"})) {
      // A benchmark may know the model only by the alias that the server gave it.
      if (is_server_ || !server_named_model_ || contains(option.value, "/")) model_ = option.name();
      server_named_model_ = server_named_model_ || is_server_;
    }
    if (is_server_) return read_server_option(option);
    if (option.key == "--max-concurrency" && decimal(option.value)) next_.most_concurrent = serving_limit(option);
  }

  void read_server_option(const Entry& option) {
    const auto gpus = [&] {
      if (option.count() < 1 || option.count() > static_cast<int>(most_gpus)) option.refuse("is not a count of GPUs");
      return option.count();
    };
    if (is_one_of(option.key, {"--tensor-parallel-size", "-tp", "--tp", "--tp-size"})) server_.tensor_parallel = gpus();
    if (is_one_of(option.key, {"--pipeline-parallel-size", "-pp", "--pp", "--pp-size"}))
      server_.pipeline_parallel = gpus();
    if (is_one_of(option.key, {"--quantization", "-q"})) server_.quantization = option.name();
    if (option.key == "--kv-cache-dtype" && option.value.starts_with("fp8"))
      server_.key_type = server_.value_type = "fp8";
  }

  void finish() override {
    if (values_.empty()) return;
    const Record values = std::exchange(values_, {});
    core::ServedRequests served = std::exchange(next_, {});
    const bool had_banner = std::exchange(has_banner_, false);
    const std::string backend = std::exchange(served.settings, server_).engine;
    served.settings.engine = backend.empty() ? "vllm" : backend;
    served.settings.model_name = model_;
    if (fill(values, served)) return store({}, std::move(served));
    if (had_banner || entry_of(values, "output token throughput") != nullptr) {
      note(fmt::format("The serving benchmark from line {} is left out: it lacks its requests, duration or tokens.",
                       values.front().line));
    }
  }

  static bool fill(const Record& values, core::ServedRequests& served) {
    for (const std::string_view label :
         {"successful requests", "benchmark duration", "total input tokens", "total generated tokens"}) {
      if (entry_of(values, label) == nullptr) return false;
    }
    const auto seconds = [&](std::string_view label) {
      const Entry* mean = entry_of(values, label);
      return mean == nullptr || is_no_rate(mean->value) ? std::nullopt : std::optional(mean->amount() / 1000);
    };
    served.requests = count_of(values, "successful requests");
    served.failed = count_of(values, "failed requests");
    served.prompt_tokens = count_of(values, "total input tokens");
    served.generated_tokens = count_of(values, "total generated tokens");
    if (served.requests == 0 || served.generated_tokens == 0) return false;
    const Entry& duration = *entry_of(values, "benchmark duration");
    served.seconds = duration.amount();
    if (served.seconds == 0) duration.refuse("is not possible");
    const Entry timed("output token throughput", fmt::format("{}", served.generated_tokens / served.seconds),
                      duration.line);
    const Entry* printed = entry_of(values, timed.key);
    served.generated_per_second = (printed != nullptr ? *printed : timed).token_rate();
    served.token_seconds = seconds("mean tpot");
    return true;
  }

  CommandLine command_;
  bool is_server_ = false;  // whose command that is
  bool server_named_model_ = false;
  std::optional<std::string> model_;
  core::EngineSettings server_;  // from its last command
  bool has_banner_ = false;
  core::ServedRequests next_;  // with the settings so far
  Record values_;
};

}  // namespace

std::unique_ptr<Reader> vllm_bench_reader() { return std::make_unique<VllmBenchReader>(); }

}  // namespace truepeak::formats::paste
