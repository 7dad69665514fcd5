#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/base/metric.hpp"

namespace truepeak::core {

// A `share` is of a limit whose size the evidence does not give.
enum class Unit {
  operations_per_second,
  bytes_per_second,
  seconds,
  share,
  pixels_per_second,
  rays_per_second,
  tokens_per_second
};

constexpr auto ids_of(Unit /*tag*/) {
  using enum Unit;
  return ids_by_value<Unit>({{operations_per_second, "op/s"},
                             {bytes_per_second, "B/s"},
                             {seconds, "s"},
                             {share, "share"},
                             {pixels_per_second, "pixel/s"},
                             {rays_per_second, "ray/s"},
                             {tokens_per_second, "token/s"}});
}

// Work without a metric is timed, not rated.
constexpr Unit unit_of(std::optional<Metric> metric) {
  if (!metric) return Unit::seconds;
  return is_compute(*metric) ? Unit::operations_per_second : Unit::bytes_per_second;
}

constexpr double mega = 1e6;
constexpr double giga = 1e9;
constexpr double tera = 1e12;
constexpr double mebibyte = 1024.0 * 1024.0;
constexpr double gibibyte = 1024.0 * mebibyte;

// The multiple that people quote a metric in.
struct Scale {
  double factor;
  std::string_view name;
};

// `magnitude` is a typical value, so that related figures can share one scale.
Scale scale_for(std::optional<Metric> metric, double magnitude);
Scale scale_for(Unit unit, double magnitude);

// Three significant digits, and never an exponent: "1979", "66.9", "0.472".
std::string format_number(double value);
std::string format_quantity(double value, std::optional<Metric> metric);
std::string format_in(Scale scale, double value);
std::string format_bytes(double bytes);
std::string format_count(double count);  // "8.03 billion"
std::string format_tokens(double tokens_per_second);
std::string format_seconds(double seconds);

}  // namespace truepeak::core
