#include "formats/trace/recorded_json.hpp"

#include <fmt/core.h>

#include "core/base/errors.hpp"
#include "core/base/text.hpp"

namespace truepeak::formats::trace {
namespace {

constexpr double largest_figure = 1e12;
constexpr double shortest_step_seconds = 1e-9;

// `part` says whether an optional struct is there, by one of its keys.
void visit_fields(core::Recorded& recorded, const auto& field, const auto& part) {
  field("clock_mhz", recorded.clock_mhz);
  field("power_w", recorded.conditions.power_w);
  field("power_limit_w", recorded.conditions.power_limit_w);
  field("temperature_c", recorded.conditions.temperature_c);
  field("thermal_margin_c", recorded.conditions.thermal_margin_c);
  field("reasons", recorded.conditions.reasons);
  field("max_clock_mhz", recorded.settings.max_clock_mhz);
  field("default_power_limit_w", recorded.settings.default_power_limit_w);
  field("max_power_limit_w", recorded.settings.max_power_limit_w);
  field("on_battery", recorded.settings.on_battery);
  field("smi_index", recorded.settings.smi_index);
  field("processes", recorded.turns.processes);
  field("strangers", recorded.turns.strangers);
  field("others_inside_kernels", recorded.turns.inside_kernels);
  field("others_between_kernels", recorded.turns.between_kernels);
  if (!part("steps", recorded.steps)) return;
  core::TimedSteps& steps = recorded.steps.value();
  field("anchor", steps.pattern.anchor);
  field("anchors", steps.pattern.anchors);
  field("events", steps.pattern.events);
  field("steps", steps.count);
  field("step_seconds", steps.seconds);
  field("idle_seconds", steps.idle_seconds);
  field("stall_seconds", steps.stall_seconds);
  field("left_out", steps.left_out);
  field("product_seconds", steps.work_seconds[0]);
  field("other_kernel_seconds", steps.work_seconds[1]);
  field("transfer_seconds", steps.work_seconds[2]);
  field("communication_seconds", steps.work_seconds[3]);
  field("same_work", steps.same_work);
  if (!part("mean_seconds", steps.uneven)) return;
  auto& uneven = steps.uneven.value();
  field("mean_seconds", uneven.mean_seconds);
  field("slow_steps", uneven.slow_steps);
  field("longest_seconds", uneven.longest_seconds);
  field("longest_is_idle", uneven.mostly_idle);
}

[[noreturn]] void refuse_recorded(std::string_view key) {
  throw core::BadInput(fmt::format("the value of {} in its {} is damaged", key, recorded_key), "Record it again.");
}

void put(FlatObject& object, const char* key, const std::string& text) { object[key] = text; }

template <typename Number>
void put(FlatObject& object, const char* key, const Number& number) {
  object[key] = fmt::format("{}", +number);
}

template <typename Value>
void put(FlatObject& object, const char* key, const std::optional<Value>& value) {
  if (value) put(object, key, *value);
}

void get(const std::string& text, std::string_view /*key*/, std::string& value) { value = text; }

// A thermal margin and a temperature may be below zero.
template <typename Number>
void get(const std::string& text, std::string_view key, Number& number) {
  const auto read = core::parse_number<double>(text);
  const double most = std::min(largest_figure, static_cast<double>(std::numeric_limits<Number>::max()));
  if (!read || !(*read >= (key.ends_with("_c") ? -most : 0) && *read <= most)) refuse_recorded(key);
  number = static_cast<Number>(*read);
}

template <typename Value>
void get(const std::string& text, std::string_view key, std::optional<Value>& value) {
  get(text, key, value.emplace());
}

}  // namespace

FlatObject flat_object_of(core::Recorded recorded) {
  FlatObject object;
  visit_fields(
      recorded, [&](const char* key, const auto& value) { put(object, key, value); },
      [](const char* /*key*/, const auto& part) { return part.has_value(); });
  return object;
}

core::Recorded recorded_from(const FlatObject& object) {
  core::Recorded recorded;
  visit_fields(
      recorded,
      [&](const char* key, auto& value) {
        if (const auto found = object.find(key); found != object.end()) get(found->second, key, value);
      },
      [&](const char* key, auto& part) {
        if (object.contains(key)) part.emplace();
        return part.has_value();
      });
  if (recorded.clock_mhz < 1 && recorded.clock_mhz) refuse_recorded("clock_mhz");
  if (recorded.turns.inside_kernels > 1) refuse_recorded("others_inside_kernels");
  if (const auto& steps = recorded.steps) {
    if (steps->seconds < std::max(shortest_step_seconds, steps->idle_seconds)) refuse_recorded("step_seconds");
    if (steps->stall_seconds >= steps->seconds) refuse_recorded("stall_seconds");
    if (steps->uneven && steps->uneven->mean_seconds < shortest_step_seconds) refuse_recorded("mean_seconds");
  }
  return recorded;
}

}  // namespace truepeak::formats::trace
