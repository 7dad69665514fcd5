#pragma once

// What a language model's engine or benchmark printed, transcribed and not yet interpreted.

#include <optional>
#include <string>
#include <vector>

namespace truepeak::core {

// What the output shows of how the model ran.
struct EngineSettings {
  std::string engine;  // "llama.cpp", "ollama", "vllm" or "sglang"
  std::optional<int> build;
  bool fork = false;                      // of llama.cpp, with build numbers and options of its own
  std::optional<std::string> backends;    // "CUDA,BLAS"
  std::vector<std::string> gpus;          // the names of all that it used
  std::optional<std::string> model_type;  // "qwen2 32B Q4_K - Medium"
  std::optional<std::string> model_name;  // a file's, a repository's or an Ollama tag
  std::optional<double> model_bytes;
  std::optional<double> parameters;
  std::optional<int> gpu_layers;         // nothing for all that fit
  std::optional<int> cpu_expert_layers;  // whose experts are on the CPU, or `every_layer`
  // More layers with their experts there, by number, where they are not the first ones. The model may lack some.
  std::vector<int> listed_cpu_expert_layers;
  bool other_tensors_placed = false;  // by a pattern that was not understood
  std::optional<double> cpu_share;    // of the model's memory, as `ollama ps` shows it
  bool cache_on_cpu = false;
  int tensor_parallel = 1;  // these two are a server's, and their product is its count of GPUs
  int pipeline_parallel = 1;
  std::optional<std::string> quantization;  // that a server was asked for
  bool split_by_rows = false;               // otherwise by layers
  std::optional<bool> flash_attention;
  std::optional<std::string> key_type;  // of the cache: "f16", "q8_0"
  std::optional<std::string> value_type;
  std::optional<int> micro_batch;
  std::optional<int> reserved_context;  // the tokens that the cache was made for

  static constexpr int every_layer = 1 << 20;
};

// What a rate counts: a prompt's tokens, generated ones, or both together over the time of both.
enum class Counted { prompt, generated, both };

// One rate of llama.cpp or Ollama.
struct TokenRate {
  std::string test;  // as the tool names it
  Counted counted = Counted::generated;
  double tokens_per_second = 0;  // of all sequences together
  double prompt = 0;             // these three are for each sequence
  double generated = 0;
  double context = 0;  // cached before the timing began, which for generated tokens holds their prompt
  int sequences = 1;
  bool benchmark = false;  // warmed up, and without sampling; otherwise a real request
  bool cold = false;       // a benchmark's first prompt, after a warm-up that was too short
  EngineSettings settings;
};

// A server's benchmark of many requests.
struct ServedRequests {
  static constexpr const char* test = "output token throughput";

  double requests = 0;  // that succeeded
  double failed = 0;
  double seconds = 0;
  double prompt_tokens = 0;  // these two are sums over the requests
  double generated_tokens = 0;
  double generated_per_second = 0;
  std::optional<double> most_concurrent;  // as it was set
  std::optional<double> token_seconds;    // the mean for a request
  EngineSettings settings;
};

}  // namespace truepeak::core
