#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/base/text.hpp"
#include "core/base/typed.hpp"
#include "core/subjects/watch/diagnosis.hpp"
#include "formats/json/fields.hpp"
#include "formats/json/run_parts.hpp"

namespace truepeak::formats {
namespace {

constexpr auto signal_ids = ids_of(core::Signal{});

// No sensor gives more, and a long timeline would be mostly noise digits.
Json to_five_digits(double value) {
  const double rounded = core::parse_number<double>(fmt::format("{:.5g}", value)).value_or(value);
  return rounded == std::floor(rounded) ? Json(std::llround(rounded)) : Json(rounded);
}

double to_milliseconds(double seconds) { return std::round(seconds * 1000) / 1000; }

Json interval_json(const core::Interval& interval) {
  Json json{{"start", to_milliseconds(interval.start)}, {"seconds", to_milliseconds(interval.seconds)}};
  for (std::size_t index = 0; index < signal_ids.size(); ++index) {
    if (const auto value = interval.values.at(index)) json[std::string(signal_ids.at(index))] = to_five_digits(*value);
  }
  return json;
}

std::vector<core::Interval> read_timeline(const Json& columns) {
  std::vector<core::Interval> timeline(count_rows(columns));
  take_column(columns, "start", timeline, &core::Interval::start);
  take_column(columns, "seconds", timeline, &core::Interval::seconds);
  for (std::size_t index = 0; index < signal_ids.size(); ++index) {
    take_column(
        columns, std::string(signal_ids.at(index)).c_str(),
        timeline, [&](core::Interval & each) -> auto& { return each.values.at(index); });
  }
  if (std::ranges::any_of(timeline, [](const core::Interval& each) { return each.seconds < 0; }))
    refuse_field("seconds", "cannot be negative");
  for (const core::Interval& each : timeline) {
    require_within("link_generation", each[core::Signal::link_generation], 0, 1e6);
    require_within("link_lanes", each[core::Signal::link_lanes], 0, 1e6);
  }
  return timeline;
}

Json multiply_json(const core::MultiplyCost& cost) {
  const core::LoggedMultiply& multiply = cost.multiply;
  Json json{{"shape", to_string(multiply.shape)},
            {"batch", multiply.batch},
            {"layout", multiply.layout},
            {"metric", multiply.metric},
            {"alignment_bytes", multiply.alignment_bytes},
            {"calls", multiply.calls}};
  if (cost.seconds > 0) json.update({{"seconds", cost.seconds}, {"lost_seconds", cost.lost_seconds}});
  put(json, "cause", cost.cause);
  return json;
}

core::MultiplyCost read_multiply(const Json& json) {
  core::LoggedMultiply multiply{core::read_shape("a multiply's shape", taken<std::string>(json, "shape"))};
  take(json, "batch", multiply.batch);
  take(json, "layout", multiply.layout);
  take(json, "metric", multiply.metric);
  take(json, "alignment_bytes", multiply.alignment_bytes);
  take(json, "calls", multiply.calls);
  if (!is_dense_arithmetic(multiply.metric)) refuse_field("metric", "does not fit a multiply");
  require_positive("batch", static_cast<double>(multiply.batch));
  require_positive("alignment_bytes", multiply.alignment_bytes);
  return {multiply};
}

}  // namespace

Json watched_json(const core::WatchedGpu& gpu) {
  const core::Diagnosis& diagnosis = gpu.diagnosis;
  Json json{{"id", "watch"},
            {"params", Json::object()},
            {"status", "measured"},
            {"unit", core::Unit::share},
            {"finding", {{"id", diagnosis.bottleneck}, {"summary", diagnosis.summary}}}};
  put(json["finding"], "busiest", diagnosis.busiest);
  if (diagnosis.working.seconds > 0) json["working"] = interval_json(diagnosis.working);
  json["throttling"] = Json::array();
  for (const core::Throttling& each : diagnosis.throttling)
    json["throttling"].push_back({{"reason", each.reason}, {"seconds", each.seconds}, {"speed_lost", each.speed_lost}});
  json["ledger"] = diagnosis.ledger;
  Json rows = Json::array();
  for (const core::Interval& interval : gpu.timeline) rows.push_back(interval_json(interval));
  json["evidence"] = {{"timeline", as_columns(rows)}};
  put(json["evidence"], "busy_before", gpu.busy_before);
  return json;
}

void take_watched(const Json& result, core::WatchedGpu& gpu) {
  const Json& evidence = field_of(result, "evidence");
  gpu.timeline = read_timeline(field_of(evidence, "timeline"));
  take(evidence, "busy_before", gpu.busy_before);
}

void put_watch(Json& document, const core::WatchRun& run) {
  if (run.straggler)
    document["straggler"] = {{"ordinal", run.straggler->ordinal}, {"evidence", run.straggler->evidence}};
  if (!run.command) return;
  document["command"] = {{"words", run.command->words}, {"status", run.command->status}};
  if (run.command->shortened) document["command"]["shortened"] = true;
  if (!run.command->multiplies) return;
  document["multiplies"] = Json::array();
  for (const core::MultiplyCost& cost : *run.command->multiplies) document["multiplies"].push_back(multiply_json(cost));
}

void take_watch(const Json& document, core::WatchRun& run) {
  if (document.contains("command")) {
    run.command.emplace();
    take(document.at("command"), "words", run.command->words);
    take(document.at("command"), "status", run.command->status);
    run.command->shortened = taken_or(document.at("command"), "shortened", false);
  }
  if (run.command && document.contains("multiplies")) {
    run.command->multiplies.emplace();
    for (const Json& multiply : list_of(document, "multiplies")) {
      try {
        run.command->multiplies->push_back(read_multiply(multiply));
      } catch (const UnknownId& unknown) {
        run.notes.push_back(fmt::format("Multiplies are left out: {}.", unknown.what()));
      }
    }
    core::remove_repeats(run.notes);
  }
  core::explain_watch(run);
}

}  // namespace truepeak::formats
