#include <gmock/gmock.h>

#include <regex>
#include <tuple>

#include "support/property.hpp"
#include "unit/pasted_tokens.hpp"

namespace truepeak::formats::samples {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// A table of one row, with more columns such as "fa | " and their cells.
std::string bench_table(const std::string& columns = "", const std::string& cells = "",
                        const std::string& result = "tg128 | 50.25 ± 0.10") {
  return fmt::format(
      "| model | size | params | backend | {}test | t/s |\n"
      "| llama 7B Q4_0 | 3.50 GiB | 6.74 B | CUDA | {}{} |\n",
      columns, cells, result);
}

const std::string three_cuda_devices =
    "Device 0: NVIDIA L4, compute capability 8.9, VMM: yes\nDevice 1: NVIDIA A10, compute capability 8.6, VMM: yes\n"
    "Device 2: Tesla T4, compute capability 7.5\n";

}  // namespace

TEST(PastedLlamaBench, ReadsTheTableWithWhatSurroundsIt) {
  const std::string pasted = text("llama-bench.md");
  EXPECT_THAT(token_rates_in(pasted),
              ElementsAre("prompt 3520.25: 512+0 after 0 x1", "generated 71.5: 0+128 after 4096 x1",
                          "both 610.75: 512+64 after 0 x1"));
  EXPECT_EQ(described(settings_in(pasted)),
            fmt::format("llama.cpp build=8500 backends=CUDA gpus=NVIDIA GeForce RTX 4070 type=qwen3 8B Q4_K - Medium "
                        "name=Qwen3-8B-Q4_K_M.gguf bytes={} parameters={} layers=99 flash=false",
                        5025111736, 8190000000));
  const core::PastedGpu gpu = first_gpu(pasted);
  EXPECT_EQ(gpu.name, "NVIDIA GeForce RTX 4070");
  EXPECT_EQ(gpu.facts.memory_bytes, 11876.0 * (1 << 20));
  EXPECT_TRUE(gpu.token_rates.at(0).benchmark);
}

TEST(PastedLlamaBench, AllFormatsForProgramsSayTheSame) {
  const std::string json = text("llama-bench.json");
  const std::string lines = replaced(replaced(replaced(json, ",\n    ", ", "), "{\n    ", "{"), "\n  }", "}");
  for (const std::string& pasted :
       {text("llama-bench.csv"), text("llama-bench.sql"), json, lines, replaced(json, "\n", ""),
        replaced(replaced(lines, "1800.25", "1800,250000"), "41.5", "41,500000")}) {
    EXPECT_THAT(token_rates_in(pasted),
                ElementsAre("prompt 1800.25: 512+0 after 0 x1", "generated 41.5: 0+128 after 1024 x1"));
    EXPECT_EQ(
        described(settings_in(pasted, 1)),
        "llama.cpp build=6500 backends=CUDA gpus=NVIDIA L4+NVIDIA A10 type=qwen3 8B Q4_K - Medium "
        "name=Qwen3-8B-Q4_K_M.gguf bytes=5021827072 parameters=8190735360 layers=30 flash=true k=q8_0 v=f16 batch=256");
    EXPECT_THAT(read_pasted(pasted).at(0).notes, testing::IsEmpty());
  }
}

TEST(PastedLlamaBench, AStatementWithoutItsColumnsIsRefused) {
  EXPECT_THAT(refusal("INSERT INTO llama_bench n_gen, avg_ts\n"), testing::HasSubstr("names no columns"));
}

TEST(PastedLlamaBench, ASpreadsheetsTotalIsNoResult) {
  const std::string total = "Total,13000,,,,,,,,4096,512,,,60,,0,0,2,0,,512,128,1024,1841.75,1\n";
  EXPECT_EQ(token_rates_in(text("llama-bench.csv") + total).size(), 2);
}

TEST(PastedLlamaBench, ARenderedTableIsReadLikeItsSource) {
  const std::string source = text("llama-bench.md");
  for (const char* gap : {"\t", " "}) {
    const std::string rendered = std::regex_replace(source, std::regex(" *\\| *"), gap);
    EXPECT_EQ(token_rates_in(rendered), token_rates_in(source));
    EXPECT_EQ(described(settings_in(rendered)), described(settings_in(source)));
  }
}

RC_GTEST_PROP(PastedLlamaBench, AnyRateSurvivesItsSignAndItsLocale, ()) {
  const std::string mean = fmt::format("{:.2f}", any_between(0.01, 90000));
  const auto sign =
      *rc::gen::element<std::string>(" ± ", "±", " +/- ", " +- ", " Â± ", " ┬▒ ", " ? ", " \xB1 ", " &plusmn; ");
  const std::string cell = replaced(mean + sign + "123.45", ".", *rc::gen::element(".", ","));
  const core::PastedGpu gpu = first_gpu(bench_table("", "", "pp 512 | " + cell));
  RC_ASSERT(gpu.token_rates.at(0).tokens_per_second == std::stod(mean));
}

TEST(PastedLlamaBench, FlashAttentionIsOffOnlyWhereThatWasTheDefault) {
  const auto flash = [](const std::string& pasted) { return settings_in(pasted).flash_attention; };
  EXPECT_EQ(flash(bench_table() + "build: 1234567 (4400)\n"), false);
  EXPECT_EQ(flash(bench_table("", "", "tg 128 | 50.25")), false);
  for (const char* below : {"", "build: 1a2b3c4 (9900)\n", "build: 1a2b3c4 (1)\n"})
    EXPECT_EQ(flash(bench_table() + below), std::nullopt) << below;
  const std::pair<const char*, std::optional<bool>> cells[] = {{"1", true},    {"on", true}, {"0", false},
                                                               {"off", false}, {"-1", {}},   {"auto", {}}};
  for (const auto& [cell, meant] : cells)
    EXPECT_EQ(flash(bench_table("fa | ", std::string(cell) + " | ") + "build: 1a2b3c4 (4400)\n"), meant) << cell;
}

TEST(PastedLlamaBench, OnlyTheGpusThatRanAreKept) {
  const std::tuple<const char*, const char*, const char*, int> cases[] = {
      {"", "", "NVIDIA L4+NVIDIA A10+Tesla T4", 0},
      {"sm | ", "none | ", "NVIDIA L4", 0},
      {"main_gpu | sm | ", "2 | none | ", "Tesla T4", 2},
      {"ts | ", "0.00/1.00/3.00 | ", "NVIDIA A10+Tesla T4", 1},
      {"ts | ", "1.00 | ", "NVIDIA L4", 0},
      {"dev | ", "CUDA2/CUDA0 | ", "Tesla T4+NVIDIA L4", 2},
      {"dev | ", "none | ", "", 0}};
  for (const auto& [columns, cells, used, index] : cases) {
    const std::vector<core::PastedGpu> gpus = read_pasted(three_cuda_devices + bench_table(columns, cells)).at(0).gpus;
    ASSERT_EQ(gpus.size(), 1);
    EXPECT_EQ(gpus[0].index, index) << cells;
    EXPECT_EQ(fmt::format("{}", fmt::join(gpus[0].token_rates.at(0).settings.gpus, "+")), used);
  }
  const std::string vulkan =
      "ggml_vulkan: 0 = Intel(R) Graphics (Mesa) | uma: 1 | fp16: 1\n"
      "ggml_vulkan: 1 = NVIDIA L4 (NVIDIA) | uma: 0 | fp16: 1\n";
  EXPECT_THAT(settings_in(vulkan + replaced(bench_table(), "CUDA", "Vulkan")).gpus, ElementsAre("NVIDIA L4"));
  EXPECT_EQ(first_gpu(bench_table()).name, std::nullopt);
}

TEST(PastedLlamaBench, EachTableHasItsOwnCommandDevicesAndBuild) {
  const std::vector<core::PastedGpu> gpus =
      read_pasted(text("llama-bench.md") + three_cuda_devices + bench_table() + "build: 1a2b3c4 (4400)\n").at(0).gpus;
  ASSERT_EQ(gpus.size(), 2);
  EXPECT_EQ(gpus[0].token_rates.back().settings.build, 8500);
  EXPECT_EQ(gpus[1].token_rates.at(0).settings.build, 4400);
  EXPECT_EQ(gpus[1].token_rates.at(0).settings.model_name, std::nullopt);
}

TEST(PastedLlamaBench, PatternsSayWhichExpertsAreOnTheCpu) {
  const std::string every = fmt::format("experts={}", core::EngineSettings::every_layer);
  const std::pair<const char*, std::string> cases[] = {
      {"exps=CPU", every},
      {R"(\.ffn_(up|down|gate)_exps\.=CPU)", every},
      {R"(blk\.\d+\.ffn_.*_exps\.=CPU)", every},
      {R"(blk\.([0-9]|1[0-5])\.ffn_.*_exps\.=CPU)", "experts=16"},
      {R"(blk\.(2[0-2]|31)\.ffn_.*_exps=CPU)", "listed=20+21+22+31"},
      {R"(blk\.[0-7]\.ffn.*=CUDA0;blk\.[0-9]\..*exps=CPU)", "listed=8+9"},
      {"ffn_up_exps=CPU", "others"},
      {"attn=CPU", "others"}};
  for (const auto& [rules, placed] : cases) {
    EXPECT_THAT(described(settings_in(bench_table("ot | ", std::string(rules) + " | "))),
                testing::EndsWith("0 " + placed))
        << rules;
    const std::string command = fmt::format("llama-bench -m a.gguf \\\n  -ot \"{}\"\n", rules);
    EXPECT_THAT(described(settings_in(command + bench_table())), testing::EndsWith("0 " + placed)) << rules;
  }
  EXPECT_THAT(
      described(settings_in(bench_table("ngl | n_cpu_moe | sm | nkvo | n_batch | ", "-1 | 12 | row | 1 | 128 | "))),
      testing::EndsWith("0 experts=12 cache-on-cpu by-rows batch=128"));
}

TEST(PastedLlamaBench, TheForkShowsInItsColumnsAndTests) {
  const std::string pasted = bench_table("", "", "tg64@pp512 | 10.25 ± 0.00");
  EXPECT_THAT(token_rates_in(pasted), ElementsAre("generated 10.25: 0+64 after 512 x1"));
  EXPECT_TRUE(settings_in(pasted).fork);
  EXPECT_TRUE(settings_in(bench_table("fmoe | ", "1 | ")).fork);
}

TEST(PastedLlamaBench, DamageIsRefusedWithItsLine) {
  for (const char* result :
       {"tg128 | 1,234 ± 1", "tg128 | 1 234.50 ± 1.00", "tg128 | -5.00 ± 1.00", "tg128 | nan ± nan",
        "tg128 | 0.00 ± 0.00", "tg128 | 9e99", "tg12x | 5.00 ± 1.00", "1 | tg128 | 5.00 ± 1.00"}) {
    EXPECT_THAT(refusal(bench_table("", "", result)), HasSubstr("line 2: ")) << result;
  }
  EXPECT_THAT(refusal(bench_table("fa | ", "maybe | ")), HasSubstr("neither on nor off"));
  EXPECT_THAT(refusal("| llama 7B Q4_0 | 3.50 GiB | 6.74 B | CUDA | 99 | 1 | tg128 | 5.00 |\n"), HasSubstr("headings"));
}

TEST(PastedLlamaBench, ACutRowIsLeftOutWithANote) {
  const std::string pasted = bench_table() + "| llama 7B Q4_0 | 3.50 GiB | 6.74 B | CUDA | pp512 | 12";
  EXPECT_EQ(token_rates_in(pasted).size(), 1);
  EXPECT_THAT(read_pasted(pasted).at(0).notes, ElementsAre(HasSubstr("Line 3 stops short")));
}

TEST(PastedLlamaBatchedBench, EachRowGivesTwoRates) {
  const std::string pasted = text("llama-batched-bench.txt");
  const std::vector<std::string> rates{"prompt 3200: 512+0 after 0 x1", "generated 64: 0+128 after 512 x1",
                                       "prompt 3276.8: 512+0 after 0 x4", "generated 204.8: 0+128 after 512 x4"};
  EXPECT_EQ(token_rates_in(pasted), rates);
  EXPECT_EQ(token_rates_in(std::regex_replace(pasted, std::regex(" *\\| *"), "\t")), rates);
  EXPECT_EQ(described(settings_in(pasted)),
            "llama.cpp backends=CUDA gpus=NVIDIA GeForce RTX 3060 name=gemma-3-4b-it-Q8_0.gguf "
            "layers=99 flash=true batch=512 reserved=8192");
  EXPECT_EQ(token_rates_in(pasted + "\nllama_perf_context_print: prompt eval time = 900.00 ms / 3088 tokens (0.29 ms "
                                    "per token, 3431.11 tokens per second)\n"),
            rates);
}

TEST(PastedLlamaBatchedBench, ASharedPromptIsProcessedOnce) {
  EXPECT_THAT(token_rates_in(R"({"n_kv_max": 2048, "is_pp_shared": 1, "pp": 128, "tg": 64, "pl": 2, "n_kv": 384, )"
                             R"("speed_pp": 900.500000, "speed_tg": 80.250000})"),
              ElementsAre("prompt 900.5: 128+0 after 0 x1", "generated 80.25: 0+64 after 128 x2"));
}

TEST(PastedLlamaBatchedBench, ASweepIsTimedAtItsDepth) {
  EXPECT_THAT(token_rates_in("| PP | TG | N_KV | T_PP s | S_PP t/s | T_TG s | S_TG t/s |\n"
                             "| 512 | 128 | 1024 | 0.500 | 1024.00 | 4.000 | 32.00 |\n"),
              ElementsAre("prompt 1024: 512+0 after 1024 x1", "generated 32: 0+128 after 1024 x1"));
}

}  // namespace truepeak::formats::samples
