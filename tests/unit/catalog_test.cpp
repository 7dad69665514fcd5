#include "core/catalog/catalog.hpp"

#include <gmock/gmock.h>

#include "core/base/errors.hpp"
#include "core/base/table.hpp"
#include "core/catalog/board_names.hpp"
#include "core/catalog/device.hpp"
#include "core/catalog/peaks.hpp"
#include "core/catalog/typical.hpp"
#include "measure/benchmarks.hpp"
#include "support/property.hpp"

extern "C" const char truepeak_vgpus_tsv[];

namespace truepeak::core {
namespace {

std::string help_for(std::string_view name) {
  try {
    return "found " + find_board(name).name;
  } catch (const BadInput& error) {
    return error.help();
  }
}

Device device_of(const std::string& name, const std::string& capability, int sms, double gibibytes,
                 double clock_mhz = 1700) {
  return {.name = name,
          .gpu = GpuFacts{.capability = capability,
                          .sms = sms,
                          .memory_bytes = static_cast<std::uint64_t>(gibibytes * gibibyte),
                          .clock_mhz = clock_mhz,
                          .memory_clock_mhz = 9000,
                          .bus_bits = 128}};
}

Board live(const std::string& name, const std::string& capability, int sms, double gibibytes, double clock_mhz = 1700) {
  return identify(device_of(name, capability, sms, gibibytes, clock_mhz));
}

// As its driver would describe it.
Device device_of(const Board& board) {
  Device device = device_of(board.driver_names.front(), board.rates.capability, board.sms,
                            board.memory_gb.value() * 0.96, board.boost_mhz);
  device.gpu.value().memory_clock_mhz = board.gbps_per_pin.value() * 500;
  device.gpu.value().bus_bits = static_cast<int>(board.bus_bits.value());
  device.settings.default_power_limit_w = board.tdp_w;
  return device;
}

}  // namespace

TEST(Catalog, EveryBoardHasItsNameSourceAndPeaks) {
  for (const Board& board : boards()) {
    EXPECT_EQ(find_board(board.name).name, board.name);
    EXPECT_FALSE(board.source.empty() || board.rates.source.empty()) << board.name;
    EXPECT_TRUE(peak(board, Metric::fp32) && peak(board, Metric::memory_copy)) << board.name;
  }
}

TEST(Catalog, EveryBoardHasAnOrderedRangeForEachBenchmark) {
  for (const Board& board : boards()) {
    for (const measure::Benchmark& benchmark : measure::all_benchmarks()) {
      if (!benchmark.metric) continue;
      const Typical range = typical(board, benchmark.id).value();
      EXPECT_TRUE(range.suspect_below < range.healthy_from && range.healthy_from < range.usual && range.usual <= 1 &&
                  !range.source.empty())
          << board.name << benchmark.id;
    }
  }
}

TEST(Catalog, EveryBoardIsRecognisedLive) {
  for (const Board& board : boards()) {
    for (const std::string& name : board.driver_names) {
      Device device = device_of(board);
      device.name = name;
      const Board found = identify(device);
      EXPECT_EQ(found.name, board.name);
      EXPECT_EQ(peak(found, Metric::memory_read), peak(board, Metric::memory_read)) << board.name;
      EXPECT_FALSE(found.virtual_gpu || found.mig_slice) << board.name;
    }
  }
}

TEST(Catalog, NamesakesShareACapabilityAndVariantsASegment) {
  for (const Board& board : boards()) {
    EXPECT_EQ(plain_model_of(board).segment, board.segment) << board.name;
    for (const Board* other : boards_with_driver_name(board.driver_names.front()))
      EXPECT_EQ(other->rates.capability, board.rates.capability) << board.name;
  }
}

TEST(Catalog, EveryVgpuModelHasItsBoard) {
  for (const Row& row : read_table(truepeak_vgpus_tsv)) {
    EXPECT_EQ(find_board("GRID " + row.text("model") + "-4Q").name, row.text("board"));
    EXPECT_EQ(board_of_profile(row.text("model") + "-1-4C").has_value(),
              find_board(row.text("board")).memory_type.starts_with("HBM") || !row.text("slice_sms").empty());
  }
}

TEST(Catalog, NoRateOfAMiningCardIsConfirmed) {
  for (const char* name : {"CMP 30HX", "CMP 50HX", "CMP 90HX", "CMP 170HX"}) {
    const RateClass rates = find_board(name).rates;
    EXPECT_TRUE(rates.restricted && rates.unconfirmed.size() == rates.dense.size()) << name;
  }
}

TEST(Catalog, ARowOfTheWrongLengthIsRefused) { EXPECT_THROW(read_table("a\tb\n1\n"), std::logic_error); }

TEST(Peaks, HopperIsRatedAtTwoClocks) {
  const Board& board = find_board("H100 SXM");
  EXPECT_NEAR(peak(board, Metric::tensor_bf16).value() / tera, 989.4, 0.1);
  EXPECT_NEAR(peak(board, Metric::tensor_fp64).value() / tera, 66.9, 0.1);
  EXPECT_NEAR(peak(board, Metric::pcie_h2d).value() / giga, 63.0, 0.1);
  EXPECT_FALSE(peak(board, Metric::tensor_fp4));
}

TEST(Peaks, SparseFp4OfAB300IsNotTwiceDense) {
  const auto ratings = data_sheet(find_board("B300")).ratings;
  const Rating& fp4 = *std::ranges::find(ratings, Metric::tensor_fp4, &Rating::metric);
  EXPECT_NEAR(fp4.sparse.value() / fp4.dense, 4.0 / 3, 1e-9);
}

TEST(BoardNames, ExactThenDriverThenLoose) {
  EXPECT_EQ(find_board("GeForce RTX 3080").sms, 68);  // also a driver's name, for two boards
  EXPECT_EQ(find_board("nvidia h100 80gb hbm3").name, "H100 SXM");
  EXPECT_EQ(find_board("rtx4090").name, "GeForce RTX 4090");
  EXPECT_EQ(find_board("4090").name, "GeForce RTX 4090");
  EXPECT_EQ(find_board("A100 80GB PCIe").name, "A100 PCIe 80GB");
  EXPECT_EQ(find_board("t4").name, "Tesla T4");
  EXPECT_EQ(find_board("H100 SXM5 80GB").name, "H100 SXM");
  EXPECT_EQ(find_board("A100-SXM4-40GB").name, "A100 SXM4 40GB");
  EXPECT_EQ(find_board("rtx 4090 mobile").name, "GeForce RTX 4090 Laptop");
  EXPECT_EQ(find_board("nano").name, "Jetson Nano");
}

TEST(BoardNames, AVariantDoesNotStandInForAModelThatTheCatalogLacks) {
  EXPECT_TRUE(boards_named("GTX 750").empty());
  EXPECT_TRUE(boards_with_driver_name("GeForce GTX 750").empty());
}

TEST(BoardNames, AShortNameMeansThePlainBoardAndALongOneItsVariant) {
  const std::pair<const char*, const char*> names[] = {{"RTX 3060", "GeForce RTX 3060 12GB"},
                                                       {"3060 8GB", "GeForce RTX 3060 8GB"},
                                                       {"GTX 1060", "GeForce GTX 1060 6GB"},
                                                       {"3060 Ti GDDR6", "GeForce RTX 3060 Ti"},
                                                       {"3060 Ti GDDR6X", "GeForce RTX 3060 Ti GDDR6X"},
                                                       {"NVIDIA GeForce RTX 2060", "GeForce RTX 2060"},
                                                       {"RTX 2080 Super", "GeForce RTX 2080 SUPER"},
                                                       {"RTX 2070 Max-Q", "GeForce RTX 2070 Max-Q Laptop"},
                                                       {"RTX 4070 Max-Q", "GeForce RTX 4070 Laptop"},
                                                       {"RTX 4090M", "GeForce RTX 4090 Laptop"},
                                                       {"K40m", "Tesla K40"},
                                                       {"RTX 5090 24GB", "GeForce RTX 5090 Laptop"},
                                                       {"RTX 3050 Ti", "GeForce RTX 3050 Ti Laptop"},
                                                       {"RTX 500", "RTX 500 Ada Laptop"},
                                                       {"RTX PRO 6000 Max-Q", "RTX PRO 6000 Blackwell Max-Q"},
                                                       {"AGX Orin Developer Kit", "Jetson AGX Orin 64GB"},
                                                       {"Orin NX", "Jetson Orin NX 16GB"},
                                                       {"Orin NX Super", "Jetson Orin NX 16GB Super"},
                                                       {"Thor", "Jetson T5000"}};
  for (const auto& [typed, meant] : names) EXPECT_EQ(help_for(typed), std::string("found ") + meant);
}

TEST(BoardNames, ALaptopIsNeverSentToADesktopBoard) {
  for (const Board& board : boards()) {
    if (board.segment != Segment::desktop || board.name.starts_with("RTX PRO 6000")) continue;
    for (const char* kind : {" Mobile", " Max-Q"}) {
      const std::string help = help_for(board.name + kind);
      for (const Board& other : boards()) {
        const bool offered = help == "found " + other.name || help.find("'" + other.name + "'") != std::string::npos;
        EXPECT_TRUE(other.is_laptop() || !offered) << board.name << kind << ": " << help;
      }
    }
  }
}

TEST(BoardNames, NeverGuesses) {
  EXPECT_THAT(help_for("h100"), testing::AllOf(testing::HasSubstr("'H100 SXM'"), testing::HasSubstr("'H100 NVL'")));
  EXPECT_THAT(help_for("Orin"), testing::HasSubstr("'Jetson Orin NX 16GB'"));
  EXPECT_THAT(help_for("RTX 4095"), testing::StartsWith("did you mean 'GeForce RTX 4090'"));
  EXPECT_THAT(help_for("nvidia"), testing::HasSubstr("--boards"));
}

RC_GTEST_PROP(BoardNames, AnyTextGivesABoardOrHelp, (const std::string& text)) { RC_ASSERT(!help_for(text).empty()); }

TEST(Identify, GoesBySmCountAndMemory) {
  EXPECT_EQ(live("NVIDIA GeForce RTX 3080", "8.6", 70, 11.8).name, "GeForce RTX 3080 12GB");
  const Board larger = live("NVIDIA GeForce RTX 4060 Ti", "8.9", 34, 11.7);
  EXPECT_EQ(larger.confidence, Confidence::reported);
  EXPECT_EQ(larger.rates.name, "8.9-geforce");
  EXPECT_DOUBLE_EQ(peak(larger, Metric::memory_read).value(), 288 * giga);
}

TEST(Identify, AMigSliceHasItsCardsRatesAndItsOwnSms) {
  const Board slice = live("NVIDIA H20 MIG 1g.12gb", "9.0", 8, 11, 1980);
  EXPECT_EQ(slice.confidence, Confidence::reported);
  EXPECT_TRUE(slice.mig_slice && !slice.virtual_gpu);
  EXPECT_DOUBLE_EQ(peak(slice, Metric::tensor_bf16).value(), 8 * 1024 * 1830 * mega);
}

TEST(Identify, AnUnknownBoardIsSureOnlyOfWhatItsCapabilityFixes) {
  const Board workstation = live("NVIDIA RTX 4400 Ada Generation", "8.9", 60, 23);
  EXPECT_TRUE(workstation.rates.unconfirmed.contains(Metric::tensor_bf16));
  EXPECT_FALSE(workstation.rates.unconfirmed.contains(Metric::fp32));
  EXPECT_FALSE(peak(live("NVIDIA X1", "14.0", 200, 400), Metric::fp32));
}

TEST(Identify, OnlyTheLargerTuringChipsHaveTensorCores) {
  for (const char* name : {"NVIDIA T1000", "NVIDIA T900", "NVIDIA GeForce MX470", "Matrox D-Series D2450"}) {
    const Board board = live(name, "7.5", 14, 4);
    EXPECT_TRUE(!peak(board, Metric::tensor_fp16) && board.rates.unconfirmed.empty()) << name;
  }
  EXPECT_TRUE(peak(live("Tesla T10", "7.5", 56, 16), Metric::tensor_fp16));
}

TEST(Identify, TheDriversL2Wins) {
  for (const char* name : {"RTX 4060 Laptop", "RTX 5070"}) {
    Device device = device_of(find_board(name));
    device.gpu.value().l2_bytes = 20U << 20U;
    EXPECT_EQ(identify(device).l2_mb, 20);
  }
}

TEST(Identify, TheDriversMemoryWinsIfFasterOrInALaptop) {
  const auto rate_shown_as = [](const char* name, double mhz) {
    Device device = device_of(find_board(name));
    device.gpu.value().memory_clock_mhz = mhz;
    return identify(device).gbps_per_pin;
  };
  EXPECT_EQ(rate_shown_as("GTX 1080", 5500), 11);
  EXPECT_EQ(rate_shown_as("GTX 1060", 4500), 9);
  EXPECT_EQ(rate_shown_as("RTX 3070 Laptop", 6000), 12);
  EXPECT_EQ(rate_shown_as("RTX 3070", 6000), 14);
}

TEST(Identify, ACardWithTwiceTheMemoryIsStillThatCard) {
  Device device = device_of(find_board("RTX 2080 Ti"));
  device.gpu.value().memory_bytes *= 2;
  EXPECT_EQ(identify(device).name, "GeForce RTX 2080 Ti");
  EXPECT_EQ(identify(device).memory_gb, 22);
}

TEST(Identify, EachClueAloneTellsALaptopFromItsDesktopNamesake) {
  for (const char* name : {"RTX 2060", "RTX 2070"}) {
    Device unclear = device_of(find_board(name));
    unclear.gpu.value().clock_mhz = 0;
    unclear.settings.default_power_limit_w.reset();
    const auto is_laptop_with = [&](const auto& change) {
      Device device = unclear;
      change(device);
      return identify(device).is_laptop();
    };
    EXPECT_FALSE(identify(unclear).is_laptop());
    EXPECT_TRUE(is_laptop_with([](Device& device) { device.gpu.value().clock_mhz = 1200; }));
    EXPECT_TRUE(is_laptop_with([](Device& device) { device.gpu.value().memory_clock_mhz = 5501; }));
    EXPECT_TRUE(is_laptop_with([](Device& device) { device.settings.default_power_limit_w = 90; }));
    EXPECT_TRUE(is_laptop_with([](Device& device) { device.settings.on_battery = false; }));
    EXPECT_FALSE(is_laptop_with([](Device& device) {  // a UPS, or an enclosure
      device.settings.on_battery = false;
      device.settings.default_power_limit_w = 175;
    }));
  }
}

TEST(Identify, AVirtualGpuIsItsBoardWithTheProfilesMemory) {
  const Board shared = live("NVIDIA A10-4Q", "8.6", 72, 4);
  EXPECT_EQ(std::tuple(shared.name, shared.memory_gb, shared.virtual_gpu, shared.mig_slice),
            std::tuple("A10", 4, true, false));
  const Board slice = live("GRID A100D-1-10C MIG 1g.10gb", "8.0", 14, 10);
  EXPECT_EQ(std::tuple(slice.sms, slice.bus_bits, slice.virtual_gpu, slice.mig_slice), std::tuple(14, 640, true, true));
}

TEST(VirtualGpu, OnlyAProfilesNameIsOne) {
  for (const char* name : {"A100-40GB", "H20-3e", "A10-48Q", "A10-2-12Q", "A100-5-20C", "X9-4Q", "A10--4Q", "-4Q", "Q"})
    EXPECT_FALSE(board_of_profile(name)) << name;
}

}  // namespace truepeak::core
