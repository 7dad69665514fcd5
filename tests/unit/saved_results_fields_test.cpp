// Each field of each kind of saved result is deleted or changed in turn. Whatever `report` and `compare` then throw
// must be BadInput from a reader; a rule or a view that throws has met something that the reader should have refused.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <random>
#include <regex>
#include <set>

#include "cli/output/output.hpp"
#include "core/compare/compare.hpp"
#include "formats/json/digest_json.hpp"
#include "formats/json/fields.hpp"
#include "formats/json/json.hpp"
#include "report/comparison/comparison_report.hpp"
#include "report/terminal/terminal.hpp"
#include "support/recording.hpp"

namespace truepeak::formats::each_field {
namespace {

void render(const auto& result) {
  for (const bool verbose : {false, true}) report::render(result, {.all_ledgers = verbose});
  for (const auto& [format, renderer] : cli::renderers_of(result)) renderer();
}

void render(const core::compare::Comparison& comparison) {
  for (const bool verbose : {false, true}) report::render(comparison, {.all_ledgers = verbose});
  to_json(comparison);
  report::to_html(std::vector{report::page_of(comparison)});
  report::to_markdown(std::vector{report::page_of(report::anonymous(comparison))});
  report::to_csv(comparison);
  report::to_prometheus(comparison);
}

// With the whole run, and then as one of a fleet.
void compare_with(const core::compare::Digest& whole, const core::compare::Digest& damaged) {
  for (const int others : {1, 9}) {
    core::compare::CompareRequest request;
    request.runs.add("damaged", damaged);
    for (int other = 0; other < others; ++other) {
      core::compare::Digest copy = whole;
      copy.id = std::to_string(other);
      for (core::compare::Subject& subject : copy.subjects) subject.origin.host = subject.origin.uuid = copy.id;
      request.runs.add(copy.id, copy);
    }
    render(core::compare::compare_runs(request));
  }
}

// Empty if `read` refuses the file, or `use` takes what was read.
std::string fault_of(const auto& read, const auto& use) try {
  std::optional<decltype(read())> result;
  try {
    result = read();
  } catch (const core::BadInput&) {
    return "";
  }
  use(*result);
  return "";
} catch (const std::exception& error) {
  return error.what();
}

// The places of all fields, and of the first element of a list of plain values.
// NOLINTNEXTLINE(misc-no-recursion): our own recordings are shallow
void list_places(const Json& node, const Json::json_pointer& place, std::vector<Json::json_pointer>& places) {
  for (const auto& [key, child] : node.items()) {
    places.push_back(place / key);
    if (child.is_structured()) list_places(child, place / key, places);
    if (node.is_array() && !child.is_structured()) return;
  }
}

// No recording has a CPU, whose results the GPU's are compared with.
Json as_a_cpu(Json device) {
  device.erase("gpu");
  device.update({{"name", "a CPU"}, {"backend", "cpu"}, {"cpu", core::CpuFacts{.cores = 8}}});
  for (Json& result : device["results"]) result["params"]["threads"] = 8;
  return device;
}

class Damager {
 public:
  explicit Damager(bool every_value) : every_value_(every_value) {}

  void damage_file(const std::string& name) {
    name_ = name;
    Json document = Json::parse(recording(name));
    if (!document.contains("devices") || !document["devices"].is_array()) return damage(document, name);
    if (name == "h100-workloads") document["devices"].push_back(as_a_cpu(document["devices"][0]));
    // As this version saves it, so that `compare` takes its figures as they are.
    document = Json::parse(to_json(run_from_json(document.dump())));
    if (document["kind"] == "sweep") {
      for (Json* list : {&document["devices"][0]["results"], &document["devices"][0]["sweep"]["values"]})
        list->erase(list->begin() + std::min<std::ptrdiff_t>(3, std::ssize(*list)), list->end());
    }
    if (document["kind"] == "sweep" || document["kind"] == "watch") return damage(document, name);
    // One result at a time, with its twin on the CPU, is many times quicker.
    for (const Json& result : document["devices"][0]["results"]) {
      Json one = document;
      for (Json& device : one["devices"]) {
        std::erase_if(device["results"].get_ref<Json::array_t&>(),
                      [&](const Json& each) { return each["id"] != result["id"]; });
      }
      one["devices"][0]["results"] = Json::array({result});
      const auto id = result["id"].get<std::string>();
      damage(one, document["kind"].get<std::string>() + id.substr(0, id.find('.')));
    }
  }

 private:
  // A result's parameters and details differ with its `family`; other fields need to be tried only once.
  void damage(const Json& document, const std::string& family) {
    static const std::regex of_a_family("/(params|details|metric|unit|id)");
    static const std::regex index("/[0-9]+");
    std::vector<Json::json_pointer> places;
    list_places(document, Json::json_pointer(), places);
    for (const Json::json_pointer& place : places) {
      const std::string path = place.to_string();
      const std::string owner = std::regex_search(path, of_a_family) ? family : document["kind"].get<std::string>();
      const bool on_cpu = path.starts_with("/devices/1");
      if (!tried_.emplace(owner + std::regex_replace(path, index, "/"), on_cpu).second) continue;
      check(document, document.patch(Json::array({{{"op", "remove"}, {"path", path}}})), path + " deleted");
      for (const Json& value : values_for(place.back())) {
        Json changed = document;
        changed[place] = value;
        check(document, changed, path + " = " + value.dump());
      }
    }
  }

  std::vector<Json> values_for(const std::string& key) {
    static const Json wrong = Json::parse(R"([0, -1, 1e-300, 1e29, 2147483646, null, true, "", "x", [], [1], {}])");
    static const Json ids = Json::parse(R"({
      "id": ["fp32", "gemm.bf16", "memory.read", "pcie.h2d", "fft.1d", "image.resize", "cache.l2", "cache.l9", "gemm.fp6", "p2p", "kernel"],
      "metric": ["fp32", "tensor.fp4", "memory.read", "pcie.h2d"], "unit": ["op/s", "B/s", "pixel/s", "s", "share"],
      "kind": ["run", "gemm", "sweep", "watch"], "axis": ["size", "block", "intensity"], "status": ["measured", "failed"]})");
    std::vector<Json> values(wrong.begin(), wrong.end());
    if (!every_value_) values = {values[random_() % values.size()]};
    for (const Json& id : ids.value(key, Json::array())) values.push_back(id);
    return values;
  }

  void check(const Json& whole, const Json& damaged, const std::string& change) {
    const std::string text = damaged.dump();
    const auto rendered = [](const auto& result) { render(result); };
    std::string fault;
    if (whole["kind"] == "compare") {
      fault = fault_of([&] { return comparison_from_json(text); }, rendered);
    } else if (whole["kind"] == "explain") {
      fault = fault_of([&] { return explanation_from_json(text); }, rendered);
    } else {
      fault = fault_of([&] { return run_from_json(text); }, rendered);
      // `compare` passes over the evidence.
      if (whole["kind"] != "watch" && change.find("/evidence/") == std::string::npos) {
        fault += fault_of([&] { return DigestReader().read(text); },
                          [&](const auto& digest) { compare_with(DigestReader().read(whole.dump()), digest); });
      }
    }
    EXPECT_EQ(fault, "") << name_ << ", " << whole.value("/devices/0/results/0/id"_json_pointer, "") << ": " << change;
  }

  bool every_value_;
  std::mt19937 random_{std::mt19937::default_seed};
  std::string name_;
  std::set<std::pair<std::string, bool>> tried_;
};

void damage_all(bool every_value) {
  Damager damager(every_value);
  for (const char* name : {"run", "run-workloads", "gemm", "sweep", "watch", "explain", "explain-pasted", "compare",
                           "compare-baseline", "compare-fleet"}) {
    damager.damage_file(std::string("../saved/schema-1/") + name);
  }
  for (const char* name :
       {"h100-quick", "h100-gemm", "h100-workloads", "sweep/h100-block", "sweep/h100-fft", "sweep/h100-gemm",
        "sweep/h100-h2d", "sweep/h100-roofline", "watch/h100-misaligned-shapes"}) {
    damager.damage_file(name);
  }
}

TEST(SavedResults, EachFieldDeletedOrChangedIsRefusedOrShown) { damage_all(false); }

// Run it with --gtest_also_run_disabled_tests after a change to a reader. It takes minutes.
TEST(SavedResults, DISABLED_EachFieldWithEveryWrongValue) { damage_all(true); }

}  // namespace
}  // namespace truepeak::formats::each_field
