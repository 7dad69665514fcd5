// The speeds of real requests: llama.cpp's timings, Ollama's, and the benchmarks of servers.

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "support/property.hpp"
#include "unit/pasted_tokens.hpp"

namespace truepeak::formats::samples {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

const std::string bare_llama_timings =
    "llama_print_timings: sample time = 10.00 ms / 41 runs (0.24 ms per token, 4100.00 tokens per second)\n"
    "llama_print_timings: prompt eval time = 50.00 ms / 20 tokens (2.50 ms per token, 400.00 tokens per second)\n"
    "llama_print_timings: eval time = 800.00 ms / 40 runs (20.00 ms per token, 50.00 tokens per second)\n";

const std::string bare_ollama_run = "eval count: 100 token(s)\neval duration: 2s\neval rate: 50.00 tokens/s\n";

std::string ollama_list(const std::string& name, const std::string& processor) {
  return fmt::format("NAME ID SIZE PROCESSOR UNTIL\n{} 0123456789ab 6.7 GB {} 4 minutes from now\n", name, processor);
}

}  // namespace

TEST(PastedLlamaTimings, TheServersLogGivesTheModelAndTheCachedContext) {
  const std::string pasted = text("llama-server.txt");
  const auto rates = ElementsAre("prompt 500: 200+0 after 1000 x1", "generated 12.5: 0+100 after 1200 x1");
  EXPECT_THAT(token_rates_in(pasted), rates);
  EXPECT_THAT(token_rates_in(pasted.substr(0, pasted.size() - 1)), rates);
  EXPECT_THAT(token_rates_in("slot update_slots: id 0 | task 7 | new prompt, n_keep = 0, task.n_tokens = 1200\n" +
                             replaced(pasted, "stop processing", "")),
              rates);
  EXPECT_EQ(described(settings_in(pasted)),
            "llama.cpp build=6900 backends=CUDA gpus=NVIDIA GeForce RTX 3080 type=qwen3 14B Q5_K - Medium "
            "name=Qwen3-14B-Q5_K_M.gguf bytes=10468982784 parameters=14770000000 layers=30 flash=true k=q8_0 v=q8_0 "
            "batch=512 reserved=16384");
  EXPECT_EQ(settings_in(replaced(pasted, "Qwen3-14B-Q5_K_M", "model")).model_name, "Qwen3 14B");
  EXPECT_FALSE(first_gpu(pasted).token_rates.at(0).benchmark);
}

TEST(PastedLlamaTimings, ADraftModelIsNotTakenForTheModel) {
  const std::string draft =
      "srv load_model: loading draft model 'small.gguf'\nllama_model_loader: loaded meta data with 9 "
      "tensors from small.gguf\nprint_info: model params = 0.60 B\nslot print_timing";
  const std::string pasted = text("llama-server.txt");
  EXPECT_EQ(described(settings_in(replaced(pasted, "slot print_timing", draft))), described(settings_in(pasted)));
}

TEST(PastedLlamaTimings, SamplingAndEmptyPhasesGiveNoRate) {
  const auto rates = ElementsAre("prompt 400: 20+0 after 0 x1", "generated 50: 0+40 after 20 x1");
  EXPECT_THAT(token_rates_in(bare_llama_timings), rates);
  EXPECT_THAT(token_rates_in(replaced(bare_llama_timings, ".", ",")), rates);
  for (const char* rate : {"inf", "-nan", "-nan(ind)", "1000000.00"}) {
    const std::string empty =
        fmt::format("eval time = 0.00 ms / 1 runs (0.00 ms per token, {} tokens per second)\n", rate);
    EXPECT_THAT(token_rates_in(bare_llama_timings + empty), rates);
    EXPECT_THAT(refusal(empty), HasSubstr("nothing was timed"));
  }
  EXPECT_THAT(refusal(replaced(bare_llama_timings, "50.00 tokens", "5O.00 tokens")), HasSubstr("line 3: the rate"));
}

TEST(PastedLlamaTimings, TheShortSummaryHasNoCounts) {
  const std::string pasted =
      "  - CUDA0 : NVIDIA L4 (22563 MiB, 22000 MiB free)\nbuild      : b7400-1a2b3c4\n"
      "model      : a-Q8_0.gguf\n[ Prompt: 123,5 t/s | Generation: 45,5 t/s ]\n";
  EXPECT_THAT(token_rates_in(pasted), ElementsAre("prompt 123.5: 0+0 after 0 x1", "generated 45.5: 0+0 after 0 x1"));
  EXPECT_EQ(described(settings_in(pasted)), "llama.cpp build=7400 backends=CUDA gpus=NVIDIA L4 name=a-Q8_0.gguf");
}

TEST(PastedOllama, ReadsARunWithItsCommandAndList) {
  const std::string pasted = text("ollama.txt");
  EXPECT_THAT(token_rates_in(pasted), ElementsAre("prompt 100: 50+0 after 0 x1", "generated 5: 0+410 after 50 x1"));
  EXPECT_EQ(described(settings_in(pasted)), "ollama name=gemma3:27b cpu=0.25 reserved=8192");
  EXPECT_THAT(
      token_rates_in("prompt eval count: 50 token(s)\nprompt eval cached: 40 token(s)\nprompt eval duration: 500µs\n" +
                     bare_ollama_run),
      ElementsAre("prompt 20000: 10+0 after 40 x1", "generated 50: 0+100 after 50 x1"));
}

TEST(PastedOllama, EachRunTakesItsOwnList) {
  const std::string first = ollama_list("a:latest", "100% GPU");
  const std::string second = ollama_list("b:7b", "100% CPU");
  for (const std::string& pasted : {fmt::format("{1}{0}{2}{0}", bare_ollama_run, first, second),
                                    fmt::format("{0}{1}{0}{2}", bare_ollama_run, first, second)}) {
    EXPECT_EQ(described(settings_in(pasted, 0)), "ollama name=a:latest cpu=0");
    EXPECT_EQ(described(settings_in(pasted, 1)), "ollama name=b:7b cpu=1");
  }
  const std::string both = first + second.substr(second.find('\n') + 1);
  EXPECT_EQ(described(settings_in(both + bare_ollama_run)), "ollama");
  EXPECT_EQ(described(settings_in(both + "ollama run a --verbose\n" + bare_ollama_run)), "ollama name=a cpu=0");
  EXPECT_THAT(refusal(first), HasSubstr("ollama run --verbose"));
  EXPECT_THAT(refusal(ollama_list("a", "40%/70% CPU/GPU")), HasSubstr("line 2: "));
}

TEST(PastedOllama, ReadsTheApisReply) {
  const auto reply = nlohmann::ordered_json::parse(
      R"({"model": "qwen3:8b", "created_at": "2025-01-01", "response": "Say \"hi\": {", "done": true, "context": [1, 2],)"
      R"("prompt_eval_count": 20, "prompt_eval_duration": 250000000, "eval_count": 100, "eval_duration": 2000000000})");
  for (const int indent : {-1, 2}) {
    const std::string pasted = reply.dump(indent);
    EXPECT_THAT(token_rates_in(pasted), ElementsAre("prompt 80: 20+0 after 0 x1", "generated 50: 0+100 after 20 x1"));
    EXPECT_EQ(settings_in(pasted).model_name, "qwen3:8b");
    EXPECT_THAT(read_pasted(pasted).at(0).notes, testing::IsEmpty());
  }
}

TEST(PastedOllama, ARateThatItsCountBeliesIsNoted) {
  EXPECT_THAT(read_pasted(replaced(bare_ollama_run, "50.00", "5000")).at(0).notes, ElementsAre(HasSubstr("duration")));
  EXPECT_THAT(refusal(replaced(bare_ollama_run, "2s", "2 weeks")), HasSubstr("line 2: "));
}

TEST(PastedServing, ReadsVllmsBlock) {
  const core::ServedRequests served = first_gpu(text("vllm-bench.txt")).served.at(0);
  EXPECT_EQ(described(served), "98 and 2 failed in 25 s: 100352+12544 at 501.76 most=16 each=0.025");
  EXPECT_EQ(described(served.settings), "vllm name=Qwen/Qwen3-8B");
  EXPECT_THAT(refusal(replaced(text("vllm-bench.txt"), "100352", "100,352")), HasSubstr("line 8: "));
}

TEST(PastedServing, SettingsBelongToTheirOwnRun) {
  const auto block = [](const char* settings) {
    return fmt::format(
        "== Serving Benchmark Result ==\n{}Successful requests: 10\nBenchmark duration (s): 2.00\nTotal input "
        "tokens: 500\nTotal generated tokens: 100\nTotal generated tokens (retokenized): 99\nPeak "
        "concurrent requests: 10\n",
        settings);
  };
  const std::vector<core::ServedRequests> served =
      first_gpu(block("Backend: sglang\nTraffic request rate: inf\nMax reqeuest concurrency: not set\n") +
                "Namespace(backend='vllm', model='org/Model', num_prompts=10, request_rate=inf)\n"
                "Traffic request rate: 2.5\nMaximum request concurrency: 4\n" +
                block("") + block(""))
          .served;
  ASSERT_EQ(served.size(), 3);
  EXPECT_EQ(described(served[0]) + ", " + described(served[0].settings),
            "10 and 0 failed in 2 s: 500+100 at 50, sglang");
  EXPECT_THAT(described(served[1]), testing::EndsWith("at 50 most=4"));
  EXPECT_EQ(described(served[1].settings), "vllm name=org/Model");
  EXPECT_THAT(described(served[2]), testing::EndsWith("at 50"));
}

RC_GTEST_PROP(PastedTokens, ACutChangesNoRate, ()) {
  const std::string whole =
      text(*rc::gen::element<std::string>("llama-bench.md", "llama-bench.csv", "llama-bench.json", "llama-bench.sql",
                                          "llama-batched-bench.txt", "llama-server.txt", "ollama.txt"));
  const std::string cut = whole.substr(0, static_cast<std::size_t>(any_between(0, static_cast<double>(whole.size()))));
  if (!refusal(cut).empty()) return;
  const std::vector<core::TokenRate> all = first_gpu(whole).token_rates;
  const std::vector<core::TokenRate> some = first_gpu(cut).token_rates;
  for (std::size_t i = 0; i < some.size(); ++i) RC_ASSERT(some[i].tokens_per_second == all.at(i).tokens_per_second);
}

TEST(PastedTokens, RealFilesGiveTheirIndexedRates) {
  const std::filesystem::path folder = PROJECT_ROOT "/../shared/files/benchmarks";
  if (!std::filesystem::exists(folder)) GTEST_SKIP() << "the third-party files are not at ../shared";
  for (const auto& entry : nlohmann::json::parse(bytes_of(folder / "index.json"))) {
    const std::string name = entry["file"];
    if (!name.starts_with("llama") && !name.starts_with("ollama") && !name.starts_with("vllm")) continue;
    SCOPED_TRACE(name);
    const nlohmann::json& facts = entry["expect"];
    std::vector<double> expected;
    for (const auto& row : facts.value("rows", nlohmann::json::array({facts}))) {
      for (const char* key :
           {"prompt_tokens_per_second", "tokens_per_second", "avg_ts", "Output token throughput (tok/s)"}) {
        if (row.contains(key)) expected.push_back(row[key]);
      }
    }
    const core::Pasted pasted = read_pasted(bytes_of(folder / name)).at(0);
    std::vector<double> rates;
    for (const auto& rate : pasted.gpus.at(0).token_rates) rates.push_back(rate.tokens_per_second);
    for (const auto& served : pasted.gpus.at(0).served) rates.push_back(served.generated_per_second);
    EXPECT_EQ(rates, expected);
    EXPECT_THAT(pasted.notes, testing::IsEmpty());
  }
}

}  // namespace truepeak::formats::samples
