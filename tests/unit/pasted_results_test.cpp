#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "formats/pasted/known_formats.hpp"
#include "unit/pasted_samples.hpp"

namespace truepeak::formats::samples {

TEST(PastedDeviceQuery, GivesTheBoardsFacts) {
  const core::PastedGpu gpu = first_gpu(text("device-query.txt"));
  EXPECT_EQ(gpu.name, "NVIDIA A100-PCIE-40GB");
  EXPECT_EQ(gpu.facts.capability, "8.0");
  EXPECT_EQ(gpu.facts.sms, 108);
  EXPECT_EQ(gpu.facts.bus_bits, 5120);
  EXPECT_EQ(gpu.facts.l2_bytes, 40 << 20);
  EXPECT_EQ(gpu.samples.at(0).max_sm_clock_mhz, 1410);
}

TEST(PastedDeviceQuery, SaysWhetherTheGpuSharesTheHostsMemory) {
  const std::string line = "Integrated GPU sharing Host Memory: ";
  EXPECT_EQ(first_gpu("Device 0: \"Orin\"\nMemory Bus Width: 128-bit\n" + line + "Yes\n").facts.integrated, true);
  EXPECT_EQ(first_gpu(text("device-query.txt") + line + "No\n").facts.integrated, false);
  EXPECT_EQ(first_gpu(text("device-query.txt")).facts.integrated, std::nullopt);
}

TEST(PastedDeviceQuery, ReadsTheEarliestLabels) {
  const core::PastedGpu gpu = first_gpu(
      "Device 0: \"Tesla C1060\"\nCUDA Capability Major revision number: 1\nCUDA Capability Minor revision number: 3\n"
      "Total amount of global memory: 4294967296 bytes\nNumber of multiprocessors: 30\nClock rate: 1.30 GHz\n");
  EXPECT_EQ(gpu.facts.capability, "1.3");
  EXPECT_EQ(gpu.facts.memory_bytes, 0x1p32);
  EXPECT_EQ(gpu.facts.sms, 30);
  EXPECT_EQ(gpu.samples.at(0).max_sm_clock_mhz, 1300);
}

TEST(PastedBandwidthTest, ACopyWithinTheDeviceIsAlreadyDoubled) {
  const auto transfers = first_gpu(text("bandwidth-test.txt")).transfers;
  ASSERT_EQ(transfers.size(), 3);
  EXPECT_EQ(transfers[1].metric, core::Metric::pcie_d2h);
  EXPECT_EQ(transfers[1].host_memory, core::HostMemory::pinned);
  EXPECT_DOUBLE_EQ(transfers[2].bytes_per_second, 1150.3e9);
  EXPECT_FALSE(transfers[2].counted_once);
  EXPECT_EQ(transfers[2].host_memory, std::nullopt);
}

TEST(PastedBandwidthTest, AMegabyteDependsOnTheVersion) {
  const std::string table = "Transfer Size (Bytes) Bandwidth(MB/s)\n33554432 1000.0\n";
  const core::Transfer early = first_gpu("Host to Device Bandwidth for Pageable memory\n" + table).transfers.at(0);
  EXPECT_EQ(early.bytes_per_second, 1000.0 * (1 << 20));
  EXPECT_EQ(early.host_memory, core::HostMemory::pageable);
  const core::Transfer later =
      first_gpu("Host to Device Bandwidth, 1 Device(s)\nPINNED Memory Transfers\n" + table).transfers.at(0);
  EXPECT_EQ(later.bytes_per_second, 1.024e9);
  EXPECT_THAT(refusal(table), testing::HasSubstr("direction"));
}

TEST(PastedBandwidthTest, ASumOverDevicesGivesEachTheMean) {
  const auto gpus = read_pasted(
                        "Device 0: Tesla T4\nDevice 1: Tesla T4\nbandwidthTest-D2H-Paged, Bandwidth = 12.0 GB/s, "
                        "Time = 0.1 s, Size = 1000 bytes, NumDevsUsed = 2\n")
                        .at(0)
                        .gpus;
  const core::Transfer transfer = gpus.at(1).transfers.at(0);
  EXPECT_EQ(transfer.bytes_per_second, 6e9);
  EXPECT_EQ(transfer.devices_summed, 2);
  EXPECT_EQ(transfer.size, 1000);
  EXPECT_EQ(transfer.host_memory, core::HostMemory::pageable);
}

TEST(PastedNvbandwidth, KeepsRatesAndNamesOnlyPlainCopies) {
  const core::PastedGpu gpu = read_pasted(text("nvbandwidth.txt")).at(0).gpus.at(1);
  EXPECT_EQ(gpu.name, "NVIDIA L40S");
  ASSERT_EQ(gpu.transfers.size(), 3);
  EXPECT_EQ(gpu.transfers[0].metric, core::Metric::pcie_h2d);
  EXPECT_DOUBLE_EQ(gpu.transfers[0].bytes_per_second, 12.55e9);
  EXPECT_EQ(gpu.transfers[1].metric, std::nullopt);
  EXPECT_FALSE(gpu.transfers[1].by_copy_engine);
  EXPECT_TRUE(gpu.transfers[2].counted_once);
}

TEST(PastedNvbandwidth, IgnoresAnotherToolsListOfDevices) {
  const std::string whole = text("nvbandwidth.txt");
  EXPECT_EQ(read_pasted(text("device-query.txt") + whole.substr(whole.find("Running"))).at(1).gpus.size(), 2);
}

namespace {

std::vector<std::string> transfers_in(const std::string& pasted) {
  std::vector<std::string> all;
  const auto gpus = read_pasted(pasted).at(0).gpus;
  for (const core::PastedGpu& gpu : gpus) {
    for (const core::Transfer& each : gpu.transfers) {
      all.push_back(fmt::format("{} {} {} {} {} {} {} {}", gpu.index.value(), gpu.name.value_or(""), each.test,
                                each.metric ? core::id_of(*each.metric) : "", each.bytes_per_second,
                                each.host_memory.has_value(), each.counted_once, each.by_copy_engine));
    }
  }
  return all;
}

}  // namespace

TEST(PastedNvbandwidth, JsonGivesWhatTheTextGives) {
  const std::string json = text("nvbandwidth.json");
  const auto expected = transfers_in(text("nvbandwidth.txt"));
  EXPECT_EQ(read_pasted(json).at(0).format, "nvbandwidth-json");
  EXPECT_EQ(transfers_in(json), expected);
  EXPECT_EQ(transfers_in(replaced(json, ": (node1)", "")), expected);
  EXPECT_EQ(transfers_in("I get " + nlohmann::json::parse(json).dump() + " {sadly}\n"), expected);
  EXPECT_EQ(transfers_in(json + json).size(), 2 * expected.size());
}

TEST(PastedNvbandwidth, JsonHasThreeMatricesInOneForBothDirections) {
  std::string printed = "Running device_to_device_bidirectional_memcpy_write_ce.\n";
  for (const auto& [part, rate] : {std::pair{"Write1", 260}, {"Write2", 250}, {"Total", 510}}) {
    printed += fmt::format("memcpy CE GPU(row) <-> GPU(column) {0} bandwidth (GB/s)\n0 1\n0 N/A {1}.00\n1 {1}.00 N/A\n",
                           part, rate);
  }
  EXPECT_EQ(transfers_in(R"json({"nvbandwidth": {"testcases": [{
      "bandwidth_description": "memcpy CE GPU(row) <-> GPU(column) Total bandwidth (GB/s)",
      "bandwidth_matrix": [["N/A", "260"], ["260", "N/A"], ["N/A", "250"], ["250", "N/A"], ["N/A", "510"], ["510", "N/A"]],
      "name": "device_to_device_bidirectional_memcpy_write_ce"}]}})json"),
            transfers_in(printed));
}

TEST(PastedNvbandwidth, DamagedJsonKeepsItsWholeTestsOrIsRefused) {
  using testing::HasSubstr;
  const std::string json = text("nvbandwidth.json");
  const core::Pasted cut = read_pasted(json.substr(0, json.find("11.25"))).at(0);
  EXPECT_EQ(cut.gpus.at(0).transfers.size(), 1);
  EXPECT_THAT(cut.notes, testing::ElementsAre(HasSubstr("stops short")));
  EXPECT_THAT(refusal(replaced(json, "\"25.1\",", "\"25.1\"")), HasSubstr("line 2: nvbandwidth's JSON is damaged"));
  EXPECT_THAT(refusal(replaced(json, "25.1", "-nan")), HasSubstr("not a possible rate"));
  EXPECT_THAT(refusal(json.substr(json.find("testcases"))), HasSubstr("lost its start"));
  EXPECT_THAT(refusal(R"({"nvbandwidth": {"error": "no CUDA device"}})"), HasSubstr("no CUDA device"));
  EXPECT_THAT(refusal("\"nvbandwidth\": " + std::string(40, '[')), HasSubstr("nested more than 32"));
}

TEST(PastedTegrastats, APoweredDownGpuHasNoClockOrTemperature) {
  EXPECT_THAT(
      json_of(read_pasted(text("tegrastats.txt"))),
      testing::HasSubstr(R"({"sm_clock_mhz": 1300, "memory_clock_mhz": 3199, "temperature_c": 52.5, "busy_percent": 99},
{"memory_clock_mhz": 665, "busy_percent": 0}])"));
}

TEST(PastedNcu, BothPagesGiveTheSameLaunch) {
  for (const char* name : {"ncu-details.csv", "ncu-raw.csv"}) {
    const core::PastedGpu gpu = first_gpu(text(name));
    ASSERT_EQ(gpu.kernels.size(), 2);
    const core::KernelProfile& kernel = gpu.kernels[1];
    EXPECT_EQ(kernel.id, "2");
    EXPECT_NEAR(kernel.seconds.value(), 175e-6, 1e-6);
    EXPECT_NEAR(kernel.memory_clock_mhz.value(), 2619, 1);
    EXPECT_NEAR(kernel.dram_share.value(), 0.92, 0.01);
    EXPECT_NEAR(kernel.active_share.value(), 0.885, 0.01);
    EXPECT_EQ(kernel.blocks, 128);
    EXPECT_EQ(gpu.facts.sms, 132);
  }
  EXPECT_EQ(first_gpu(text("ncu-raw.csv")).name, "NVIDIA H100 80GB HBM3");
}

TEST(PastedNcu, ReadsScaledUnitsInAnyLocale) {
  const auto file = [](std::string_view metric, std::string_view unit, std::string_view value) {
    return fmt::format("ID,Kernel Name,Metric Name,Metric Unit,Metric Value\n0,k,{},{},\"{}\"\n", metric, unit, value);
  };
  for (const char* value : {"1,412.5", "1.412,50", "1 412,50", "1'412.50", "1412,5"}) {
    EXPECT_DOUBLE_EQ(first_gpu(file("Duration", "usecond", value)).kernels.at(0).seconds.value(), 1412.5e-6) << value;
  }
  EXPECT_DOUBLE_EQ(first_gpu(file("Duration", "ns", "1.412")).kernels.at(0).seconds.value(), 1412e-9);
  for (const char* unit : {"Ghz", "cycle/nsecond"}) {
    EXPECT_EQ(first_gpu(file("SM Frequency", unit, "1,41")).kernels.at(0).sm_clock_mhz, 1410);
  }
  EXPECT_EQ(first_gpu(file("Memory Throughput", "Gbyte/s", "812.5")).kernels.at(0).memory_share, std::nullopt);
  EXPECT_THAT(refusal(file("Duration", "Kbyte", "1")), testing::HasSubstr("'kbyte'"));
  EXPECT_THAT(refusal(file("Duration", "ns", "-1")), testing::HasSubstr("'-1'"));
}

TEST(PastedNcu, TheTextPageGivesWhatTheCsvGives) {
  using Kernel = core::KernelProfile;
  const core::PastedGpu csv = first_gpu(text("ncu-details.csv"));
  const core::PastedGpu page = first_gpu(text("ncu-text.txt"));
  ASSERT_EQ(page.kernels.size(), 2);
  for (std::size_t i = 0; i < 2; ++i) {
    EXPECT_EQ(page.kernels[i].name, csv.kernels[i].name);
    for (const auto value :
         {&Kernel::seconds, &Kernel::sm_clock_mhz, &Kernel::memory_clock_mhz, &Kernel::compute_share,
          &Kernel::memory_share, &Kernel::dram_share, &Kernel::l2_share, &Kernel::active_share, &Kernel::blocks,
          &Kernel::block_threads, &Kernel::achieved_occupancy, &Kernel::possible_occupancy}) {
      EXPECT_EQ((page.kernels[i].*value).value(), csv.kernels[i].*value);
    }
  }
  EXPECT_EQ(page.index, 0);
  EXPECT_EQ(page.facts.capability, "9.0");
  EXPECT_EQ(page.facts.sms, 132);
}

TEST(PastedNcu, ReadsTheOldTextPage) {
  const core::KernelProfile kernel =
      first_gpu(
          "  scale(int, float*), 2020-Oct-28 10:36:31, Context 1, Stream 7\n    Section: GPU Speed Of Light\n    "
          "--------- ------\n"
          "    SM Frequency cycle/usecond 765.50\n    Elapsed Cycles cycle 20 000\n    SOL DRAM % 42.50  <-- why so "
          "low\n"
          "    Duration usecond 26.10\n    SM Active Cycles cycle 15,000.00\n    SM [%] % 15.25\n"
          "    Memory Throughput Gbyte/second 550.10\n")
          .kernels.at(0);
  EXPECT_EQ(kernel.name, "scale(int, float*)");
  EXPECT_EQ(kernel.sm_clock_mhz, 765.5);
  EXPECT_EQ(kernel.dram_share, 0.425);
  EXPECT_EQ(kernel.compute_share, 0.1525);
  EXPECT_EQ(kernel.active_share, 0.75);
  EXPECT_EQ(kernel.memory_share, std::nullopt);
}

TEST(PastedNcu, AHeadingMayWrapAtAnySpaceAfterItsFirstBracket) {
  const std::string heading =
      "void mix<float, 4>(const T1 *, int) (64, 2, 1)x(16, 16, 1), Context 1, Stream 7, Device 1, CC 7.5";
  for (std::size_t at = heading.find(" 4>"); at != std::string::npos; at = heading.find(' ', at + 1)) {
    const std::string wrapped = std::string(heading).replace(at, 1, "\n   ");
    SCOPED_TRACE(wrapped);
    const core::PastedGpu gpu =
        first_gpu("Here it is\n" + wrapped + "\nSection: GPU Speed Of Light\nDuration ms 2.50\n");
    EXPECT_EQ(gpu.kernels.at(0).name, "void mix<float, 4>(const T1 *, int)");
    EXPECT_EQ(gpu.kernels.at(0).blocks, 128);
    EXPECT_EQ(gpu.kernels.at(0).block_threads, 256);
    EXPECT_EQ(gpu.index, 1);
    EXPECT_EQ(gpu.facts.capability, "7.5");
  }
}

TEST(PastedNcu, AHeadingMayEndAfterItsBlock) {
  const auto kernels =
      first_gpu("add(float *) (9, 1, 1)x(64, 1, 1)\nSection: Occupancy\nAchieved Occupancy % 40\n").kernels;
  EXPECT_EQ(kernels.at(0).name, "add(float *)");
  EXPECT_EQ(kernels.at(0).block_threads, 64);
}

TEST(PastedNcu, WithoutHeadingsWhatComesAgainIsTheNextLaunch) {
  for (const std::string top : {"", "Section: GPU Speed Of Light Throughput\n"}) {
    const auto kernels =
        first_gpu(fmt::format("{0}Duration us 10.50\nDRAM Throughput % 50\n{0}Duration us 20.50\n", top)).kernels;
    ASSERT_EQ(kernels.size(), 2);
    EXPECT_EQ(kernels[0].dram_share, 0.5);
    EXPECT_EQ(kernels[1].id, "1");
  }
  EXPECT_THAT(refusal("Duration 5\nBlock size 32\n"), testing::HasSubstr("no known format"));
}

TEST(PastedNcu, ASummaryGivesItsAverages) {
  const core::Pasted pasted =
      read_pasted(
          "copy (8, 1, 1)x(32, 1, 1), Device 0, CC 8.9, Invocations 30\nSection: GPU Speed Of Light Throughput\n"
          "Metric Name Metric Unit Minimum Maximum Average\nDRAM Throughput % 40.00 70.00 50.00\n")
          .at(0);
  EXPECT_EQ(pasted.gpus.at(0).kernels.at(0).name, "copy");
  EXPECT_EQ(pasted.gpus.at(0).kernels.at(0).dram_share, 0.5);
  EXPECT_THAT(pasted.notes, testing::ElementsAre(testing::HasSubstr("average")));
}

TEST(PastedNcu, OnlyALittleAboveThePeakIsNoise) {
  EXPECT_EQ(first_gpu("DRAM Throughput % 102.00\n").kernels.at(0).dram_share, 1);
  EXPECT_EQ(first_gpu("DRAM Throughput % 140.00\n").kernels.at(0).dram_share, 1.4);
}

TEST(PastedCublaslt, GivesShapesAndAlignment) {
  const auto multiplies = first_gpu(text("cublaslt.txt")).multiplies;
  ASSERT_EQ(multiplies.size(), 3);
  EXPECT_EQ(multiplies[1].alignment_bytes, 2);
  EXPECT_EQ(core::to_string(multiplies[2].shape), "16x16384x16384");
  EXPECT_EQ(multiplies[2].metric, core::Metric::tensor_bf16);
}

TEST(PastedCublaslt, CountsEachMultiplyOnce) {
  const std::string call =
      "[cublasLtMatmul] A=0X100 Adesc=[type=R_32F rows=64 cols=8 ld=68 batchCount=5] B=0X200\n"
      "Ddesc=[type=R_32F rows=8 cols=16 ld=8 batchCount=5] computeDesc=[computeType=COMPUTE_32F_FAST_TF32 "
      "transa=OP_T]\n";
  const std::string logged = "[cublasLt][7][Api]" + call + "[cublasLt][7][Trace]" + call;
  const auto multiplies = first_gpu(logged + logged).multiplies;
  ASSERT_EQ(multiplies.size(), 1);
  EXPECT_EQ(multiplies[0].calls, 2);
  EXPECT_EQ(core::to_string(multiplies[0].shape), "16x8x64");
  EXPECT_EQ(multiplies[0].batch, 5);
  EXPECT_EQ(multiplies[0].metric, core::Metric::tensor_tf32);
  EXPECT_EQ(multiplies[0].alignment_bytes, 16);
  EXPECT_THAT(refusal("[cublasLt][7][Api]" + call), testing::HasSubstr("CUBLASLT_LOG_LEVEL=2"));
}

TEST(PastedFiles, GiveTheValuesOfTheirIndex) {
  const std::filesystem::path folder = PROJECT_ROOT "/../shared/files/tools";
  if (!std::filesystem::exists(folder)) GTEST_SKIP() << "the third-party files are not at " << folder;
  for (const nlohmann::json& entry : nlohmann::json::parse(bytes_of(folder / "index.json"))) {
    SCOPED_TRACE(entry["file"].dump());
    const auto readings =
        nlohmann::json::parse(json_of(read_pasted(bytes_of(folder / entry["file"].get<std::string>()))));
    ASSERT_EQ(readings.size(), 1);
    EXPECT_EQ(readings[0]["format"], entry["format"]);
    EXPECT_EQ(readings[0]["gpus"].size(), entry["gpus"]);
    const nlohmann::json& gpu = readings[0]["gpus"][0];
    nlohmann::json first = gpu["samples"][0];
    if (gpu.contains("name")) first["name"] = gpu["name"];
    for (const char* key : {"thermal_margin_c", "busy_percent", "memory_temperature_c", "performance_state"})
      first.erase(key);
    EXPECT_EQ(first.dump(), entry["first"].dump());
  }
}

TEST(PastedFormats, EachIsInTheManualAndInTheErrorForUnknownText) {
  std::string manual;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(PROJECT_ROOT "/docs")) {
    if (entry.path().extension() == ".md") manual += bytes_of(entry.path());
  }
  for (const paste::KnownFormat& format : paste::known_formats) {
    EXPECT_TRUE(manual.find(fmt::format("`{}`", format.id)) != std::string::npos) << format.id;
    EXPECT_NE(refusal("my GPU is slow\n").find(format.label), std::string::npos) << format.label;
  }
}

}  // namespace truepeak::formats::samples
