#include <fmt/core.h>

#include "core/ledger/account.hpp"
#include "core/records/result.hpp"
#include "core/subjects/workload/workload_ledger.hpp"
#include "formats/json/fields.hpp"
#include "formats/json/run_parts.hpp"

namespace truepeak::formats {
namespace {

Json window_json(const core::Window& window) {
  Json json{{"samples", as_columns(window.samples)}, {"readings", as_columns(window.readings)}};
  put(json, "time_share", window.time_share);
  return json;
}

core::Window read_window(const Json& json) {
  core::Window window{from_columns<core::Sample>(field_of(json, "samples")),
                      from_columns<core::Reading>(field_of(json, "readings"))};
  take(json, "time_share", window.time_share);
  require_positive("time_share", window.time_share);
  if (window.samples.empty()) refuse_field("samples", "is empty");
  for (const core::Sample& sample : window.samples) {
    require_positive("seconds", sample.seconds);
    require_positive("work", sample.work);
    require_positive("clock_mhz", sample.clock_mhz);
  }
  return window;
}

core::Measured read_measured(const Json& evidence) {
  core::Measured measured{.burst = read_window(field_of(evidence, "burst"))};
  if (evidence.contains("sustained")) measured.sustained = read_window(evidence.at("sustained"));
  if (evidence.contains("cold")) measured.cold = read_window(evidence.at("cold"));
  for (const auto& detail : field_of(evidence, "details").items()) {
    if (detail.value().is_number()) read_into(detail.value(), detail.key().c_str(), measured.details[detail.key()]);
  }
  return measured;
}

decltype(core::Result::outcome) read_outcome(const Json& json) {
  const auto status = taken<std::string>(json, "status");
  if (status == "failed") return core::Failed{taken<std::string>(json, "reason")};
  if (status == "unavailable") return core::Unavailable{taken<std::string>(json, "reason")};
  if (status != "measured") return core::Unavailable{fmt::format("this version does not know the status '{}'", status)};
  if (const auto unit = taken<std::string>(json, "unit"); !core::from_id<core::Unit>(unit))
    return core::Unavailable{fmt::format("this version does not know the unit '{}'", unit)};
  return read_measured(field_of(json, "evidence"));
}

}  // namespace

Json result_json(const core::Result& result) {
  const core::Unit unit = result.unit();
  const core::Measured* measured = result.measured();
  Json json{{"id", result.id}, {"params", result.params}, {"status", result.status()}, {"unit", unit}};
  put(json, "metric", result.metric);
  put(json, "peak", result.peak);
  if (measured == nullptr) {
    json["reason"] = result.reason();
    if (result.failed()) json["verified"] = false;
    return json;
  }
  json["verified"] = true;
  json["burst"] = core::burst_figure(measured->burst, unit);
  if (measured->sustained) json["sustained"] = core::sustained_figure(*measured->sustained, unit);
  if (measured->cold) {
    const auto [fastest, median, mean, calls] = core::cold_figure(*measured->cold);
    json["cold"] = {{"fastest", fastest}, {"median", median}, {"mean", mean}, {"calls", calls}};
  }
  put(json, "interactions_per_second", core::interactions_per_second(result));
  put(json, "roofline", result.roofline);
  put(json, "speedup", result.speedup);
  put(json, "ledger", result.ledger);
  json["evidence"] = {{"details", measured->details}, {"burst", window_json(measured->burst)}};
  if (measured->sustained) json["evidence"]["sustained"] = window_json(*measured->sustained);
  if (measured->cold) json["evidence"]["cold"] = window_json(*measured->cold);
  return json;
}

core::Result read_result(const Json& json, const core::Device& device, core::RunKind kind) {
  core::Result result{.id = taken<std::string>(json, "id")};
  try {
    take(json, "params", result.params);
    take(json, "metric", result.metric);
    result.outcome = read_outcome(json);
    // The CPU's evidence may be in a file of its own.
    if (result.measured() != nullptr) take(json, "speedup", result.speedup);
    // Today's rules would hold other work to a peak that it was never meant to reach.
    const bool is_known = core::is_known_benchmark(result.id) && result.metric.has_value() == json.contains("metric");
    if (!is_known) result.metric.reset();
    const auto unit = taken<std::optional<core::Unit>>(json, "unit");
    if (unit != result.unit()) result.counted_in = unit;
    if (!is_known && result.measured() != nullptr)
      result.ledger = core::ledger_without_peak(result.unit(), "This version of truepeak does not know such work.");
    require_usable(result, device, kind);
    return result;
  } catch (const core::BadInput& error) {
    throw core::BadInput(fmt::format("in the result '{}', {}", result.id, error.what()));
  }
}

}  // namespace truepeak::formats
