// Saved results that are damaged, or that a later version wrote.

#include <gmock/gmock.h>

#include <map>
#include <system_error>

#include "cli/input/input.hpp"
#include "core/records/result.hpp"
#include "formats/json/codec.hpp"
#include "formats/json/json.hpp"
#include "formats/json/saved_text.hpp"
#include "measure/benchmarks.hpp"
#include "report/page/page.hpp"
#include "report/tables/sheet.hpp"
#include "report/terminal/terminal.hpp"
#include "support/property.hpp"
#include "support/recording.hpp"

namespace truepeak::formats {
namespace {

using testing::HasSubstr;

// The first few results, since a test that parses hundreds of files must keep them small.
Json short_recording(const std::string& name) {
  static std::map<std::string, Json> known;
  const auto [entry, is_new] = known.try_emplace(name);
  if (!is_new) return entry->second;
  entry->second = Json::parse(recording(name));
  for (Json& device : entry->second["devices"]) {
    const auto shorten = [](Json& list) {
      list.erase(list.begin() + std::min<std::ptrdiff_t>(5, std::ssize(list)), list.end());
    };
    shorten(device["results"]);
    if (device.contains("sweep")) shorten(device["sweep"]["values"]);
  }
  return entry->second;
}

Json quick_run_with(const std::string& pointer, const Json& value) {
  Json document = short_recording("h100-quick");
  document[Json::json_pointer(pointer)] = value;
  return document;
}

std::string in_every_format(const Json& document) {
  const core::AnyRun run = run_from_json(document.dump());
  const std::vector sheets{report::sheet_of(run)};
  const std::vector pages{report::page_of(run)};
  return report::render(run, {}) + report::render(run, {.all_ledgers = true}) + report::to_csv(sheets) +
         report::to_prometheus(sheets) + report::to_html(pages) + report::to_markdown(pages);
}

std::string refusal_of(const std::string& bytes) try {
  run_from_json(bytes);
  return "accepted";
} catch (const core::BadInput& error) {
  return error.what();
}

// Walks down at random, so that the few keys near the top are met as often as the many samples.
void damage_somewhere(Json& document) {
  const auto below = [](std::size_t count) { return *rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, count)); };
  Json* parent = &document["devices"];
  auto child = parent->begin();
  while (child->is_structured() && !child->empty() && below(12) > 0) {
    parent = &*child;
    child = std::next(parent->begin(), static_cast<std::ptrdiff_t>(below(parent->size())));
    for (const char* read : {"results", "evidence"}) {
      if (parent->contains(read) && below(4) > 0) child = parent->find(read);
    }
  }
  static const Json wrong = Json::parse(R"([0, -1, 1e-300, 1e29, 1e300, 2147483646, 9223372036854775808, null, true,
                                            "", "\u001b[2J", [], [1], {}, {"a": 1}])");
  if (const std::size_t choice = below(wrong.size() + 2); choice < wrong.size()) {
    *child = wrong[choice];
  } else {
    parent->erase(child);
  }
}

}  // namespace

RC_GTEST_PROP(SavedResults, DamageIsRefusedOrReadAndNeverReachesTheTerminal, ()) {
  Json document = short_recording(
      *rc::gen::element<std::string>("h100-quick", "h100-gemm", "h100-workloads", "sweep/h100-read", "sweep/h100-gemm",
                                     "sweep/h100-roofline", "watch/h100-misaligned-shapes"));
  damage_somewhere(document);
  try {
    RC_ASSERT(in_every_format(document).find('\033') == std::string::npos);
  } catch (const core::BadInput& error) {
    RC_ASSERT(std::string(error.what()).find("json.exception") == std::string::npos);
  }
}

RC_GTEST_PROP(SavedResults, AnyStartOfAFileIsCutShortAndStillKnownAsARun, ()) {
  static const std::string whole = short_recording("h100-quick").dump();
  const std::string start = whole.substr(0, *rc::gen::inRange<std::size_t>(30, whole.size()));
  RC_ASSERT(refusal_of(start) == "it is cut short");
  RC_ASSERT(kind_of(start) == "run");
}

TEST(SavedResults, AFaultOfOursIsNotBlamedOnTheFile) {
  const auto read_and_throw = [](const auto& fault) {
    cli::read_saved(RECORDINGS "/h100-warm.json",
                    [&](const std::string& /*text*/) { std::rethrow_exception(std::make_exception_ptr(fault)); });
  };
  EXPECT_THROW(read_and_throw(std::bad_optional_access()), std::bad_optional_access);
  EXPECT_THROW(read_and_throw(std::bad_variant_access()), std::bad_variant_access);
  EXPECT_THROW(read_and_throw(std::out_of_range("map::at")), std::out_of_range);
  EXPECT_THROW(read_and_throw(std::system_error(std::error_code())), std::system_error);
  EXPECT_THAT([&] { read_and_throw(core::BadInput("why")); },
              testing::ThrowsMessage<core::BadInput>(HasSubstr("h100-warm.json': why")));
}

TEST(SavedResults, ARefusalNamesTheResultAndTheField) {
  const std::string samples = "/devices/0/results/1/evidence/burst/samples";
  const auto refusal = [](const std::string& pointer, const Json& value) {
    return refusal_of(quick_run_with(pointer, value).dump());
  };
  EXPECT_EQ(refusal(samples + "/seconds/0", 0), "in the result 'fp32', 'seconds' cannot be 0");
  EXPECT_THAT(refusal(samples + "/seconds/0", -2), HasSubstr("'seconds' cannot be -2"));
  EXPECT_THAT(refusal(samples + "/work/0", "many"), HasSubstr("'work' is not a number"));
  EXPECT_THAT(refusal(samples + "/work/-", 1), HasSubstr("'work' and 'seconds' differ in length"));
  EXPECT_THAT(refusal(samples, Json::object()), HasSubstr("'samples' is empty"));
  EXPECT_EQ(refusal("/devices/0/gpu/sms", 1e12), "'sms' is out of range");
  EXPECT_EQ(refusal("/host", Json::object()), "'name' is missing");
  EXPECT_EQ(refusal("/notes", 3), "'notes' has the wrong type");
}

TEST(SavedResults, ACountThatNoRunCouldSaveIsRefused) {
  const auto refusal = [](const std::string& name, const std::string& pointer, double value) {
    Json document = short_recording(name);
    document[Json::json_pointer("/devices/0" + pointer)] = value;
    return refusal_of(document.dump());
  };
  const std::string details = "/results/0/evidence/details/";
  EXPECT_THAT(refusal("h100-gemm", details + "deep.k", -1), HasSubstr("'deep.k' cannot be -1"));
  EXPECT_THAT(refusal("h100-gemm", details + "tile_m", 1e9), HasSubstr("'tile_m' cannot be"));
  EXPECT_THAT(refusal("h100-gemm", details + "splits", 0), HasSubstr("'splits' cannot be 0"));
  EXPECT_EQ(refusal("h100-gemm", details + "splits", 64), "accepted");
  EXPECT_THAT(refusal("h100-gemm", "/gpu/sms", 2e9), HasSubstr("'sms' cannot be"));
  EXPECT_THAT(refusal("h100-workloads", details + "call_bytes", 0), HasSubstr("'call_bytes' cannot be 0"));
  EXPECT_THAT(refusal("sweep/h100-gemm", "/sweep/values/4", 1e20), HasSubstr("'values' cannot be"));
  EXPECT_THAT(refusal("sweep/h100-block", "/sweep/values/4", 1e12), HasSubstr("'values' cannot be"));
  EXPECT_THAT(refusal("watch/h100-pageable", "/results/0/evidence/timeline/link_lanes/0", 1e29),
              HasSubstr("'link_lanes' cannot be"));
  EXPECT_THAT(refusal_of(quick_run_with("/devices/0/results/0/params/batch", 0U).dump()),
              HasSubstr("'batch' cannot be 0"));
}

TEST(SavedResults, AWatchedMultiplyThatCannotBePricedIsRefused) {
  for (const std::string key : {"batch", "alignment_bytes"}) {
    Json document = short_recording("watch/h100-misaligned-shapes");
    document["multiplies"][0][key] = 0;
    EXPECT_THAT(refusal_of(document.dump()), HasSubstr("'" + key + "' cannot be 0"));
  }
}

TEST(SavedResults, EachNumberOfAListMustFitItsType) {
  using Counts = std::vector<std::uint64_t>;
  const auto counts = [](const char* text) { return taken<Counts>(Json{{"bins", Json::parse(text)}}, "bins"); };
  EXPECT_EQ(counts("[3, 0, 7]"), (Counts{3, 0, 7}));
  for (const char* wrong : {"[1e29]", "[2, -1]", "[0.5]", "4"}) EXPECT_THROW(counts(wrong), core::BadInput) << wrong;
}

TEST(SavedResults, AZeroByteDoesNotHideWhatFollowsIt) {
  EXPECT_THAT(refusal_of(std::string("{}") + '\0' + "{}"), HasSubstr("zero"));
}

TEST(SavedResults, TheLimitsOfDepthAndWidthHold) {
  const auto nested = [](std::size_t depth) {
    return R"({"a":)" + std::string(depth - 1, '[') + std::string(depth - 1, ']') + "}";
  };
  EXPECT_EQ(parse_saved(nested(deepest_nesting)).dump(), nested(deepest_nesting));
  EXPECT_THAT(refusal_of(nested(deepest_nesting + 1)), HasSubstr("nested more than 64 deep"));
  std::string wide = "{";
  for (std::size_t key = 0; key <= most_keys; ++key) wide += '"' + std::to_string(key) + "\":0,";
  EXPECT_THAT(refusal_of(wide), HasSubstr("more than 1024 fields"));
  const std::string quoted = R"({"a": "\"}\\", "b": ")" + std::string(100, '[') + "\"}";
  EXPECT_EQ(parse_saved(quoted), Json::parse(quoted));
}

TEST(SavedResults, EveryBenchmarkOfThisVersionIsKnown) {
  for (const measure::Benchmark& benchmark : measure::all_benchmarks())
    EXPECT_TRUE(core::is_known_benchmark(benchmark.id)) << benchmark.id;
  EXPECT_FALSE(core::is_known_benchmark("gemm.bf16.sparse"));
}

TEST(SavedResults, WorkOfALaterVersionKeepsItsFiguresAndGetsNoVerdict) {
  const core::Result known =
      std::get<core::BenchmarkRun>(run_from_json(short_recording("h100-quick").dump())).devices[0].results[1];
  for (const char* key : {"id", "metric"}) {
    const Json document = quick_run_with(std::string("/devices/0/results/1/") + key, "stencil");
    const core::Result later = std::get<core::BenchmarkRun>(run_from_json(document.dump())).devices[0].results[1];
    EXPECT_EQ(later.unit(), core::Unit::operations_per_second);
    EXPECT_EQ(main_figure(*later.measured(), later.unit()).value, main_figure(*known.measured(), known.unit()).value);
    EXPECT_EQ(later.ledger.value().verdict, core::Verdict::unknown);
    EXPECT_THAT(in_every_format(document), HasSubstr("No verdict on " + later.id));
  }
}

TEST(SavedResults, AMultiplyInAFormatOfALaterVersionKeepsItsRow) {
  Json document = short_recording("h100-gemm");
  document["devices"][0]["results"][0].update({{"id", "gemm.fp6"}, {"metric", "tensor.fp6"}});
  EXPECT_THAT(in_every_format(document), testing::ContainsRegex("fp6 +nt +[0-9]"));
}

TEST(SavedResults, WhatCannotBeShownIsNamed) {
  const auto text_with = [](const char* pointer, const char* id) {
    return in_every_format(quick_run_with(pointer, id));
  };
  EXPECT_THAT(text_with("/devices/0/results/1/unit", "frame/s"), HasSubstr("does not know the unit 'frame/s'"));
  EXPECT_THAT(text_with("/devices/0/results/1/status", "queued"), HasSubstr("does not know the status 'queued'"));
  EXPECT_THAT(text_with("/devices/0/backend", "hip"), HasSubstr("A device is left out"));
  Json sweep = short_recording("sweep/h100-read");
  sweep["devices"][0]["sweep"]["axis"] = "stride";
  EXPECT_THAT(in_every_format(sweep), HasSubstr("does not know such a sweep"));
}

TEST(SavedResults, FieldsOfALaterVersionChangeNothing) {
  const std::string before = in_every_format(short_recording("h100-quick"));
  for (const char* place : {"", "/host", "/devices/0/gpu", "/devices/0/results/1",
                            "/devices/0/results/1/evidence/details", "/devices/0/results/1/evidence/burst/samples"}) {
    const Json document = quick_run_with(place + std::string("/later"), Json::parse(R"([{"a": 1e300}])"));
    EXPECT_EQ(in_every_format(document), before) << place;
    EXPECT_THAT(keys_lost(document.dump(), to_json(run_from_json(document.dump()))), testing::ElementsAre("later"));
  }
}

TEST(SavedResults, AVerdictThatHasChangedLosesNoField) {
  const std::string saved = quick_run_with("/devices/0/results/1/ledger/command", "truepeak run fp32").dump();
  const std::string rewritten = to_json(run_from_json(saved));
  EXPECT_THAT(rewritten, testing::Not(HasSubstr("truepeak run fp32")));
  EXPECT_THAT(keys_lost(saved, rewritten), testing::IsEmpty());
}

}  // namespace truepeak::formats
