#include "core/base/quantity.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace truepeak::core {
namespace {

constexpr Scale nanoseconds{1e-9, "ns"};
constexpr Scale microseconds{1e-6, "us"};
constexpr Scale milliseconds{1e-3, "ms"};
constexpr Scale percent{0.01, "%"};
constexpr double nanoseconds_below = 0.9e-6;
constexpr double kilo = 1e3;
constexpr double kibibyte = 1024;
constexpr double plain_bytes_below = 10 * kibibyte;
constexpr int most_decimals = 6;

}  // namespace

Scale scale_for(Unit unit, double magnitude) {
  switch (unit) {
    case Unit::operations_per_second: return magnitude < tera ? Scale{giga, "GFLOPS"} : Scale{tera, "TFLOPS"};
    case Unit::bytes_per_second: return {giga, "GB/s"};
    case Unit::seconds:
      return magnitude < nanoseconds_below ? nanoseconds : magnitude < 1 / kilo ? microseconds : milliseconds;
    case Unit::pixels_per_second: return {giga, "Gpixel/s"};
    case Unit::rays_per_second: return {mega, "Mray/s"};
    case Unit::tokens_per_second: return {1, "tokens/s"};
    case Unit::share: break;
  }
  return percent;
}

Scale scale_for(std::optional<Metric> metric, double magnitude) {
  if (metric && dense_twin(*metric) == Metric::tensor_int8)
    return magnitude < tera ? Scale{giga, "GOPS"} : Scale{tera, "TOPS"};
  return scale_for(unit_of(metric), magnitude);
}

std::string format_number(double value) {
  if (value == 0) return "0";
  if (!std::isfinite(value)) return "?";
  // The nudge moves 99.96, which rounds to 100, into the next decade.
  const int decade = static_cast<int>(std::floor(std::log10(std::abs(value) * 1.0005)));
  return fmt::format("{:.{}f}", value, std::clamp(2 - decade, 0, most_decimals));
}

std::string format_quantity(double value, std::optional<Metric> metric) {
  return format_in(scale_for(metric, value), value);
}

std::string format_in(Scale scale, double value) {
  return fmt::format("{} {}", format_number(value / scale.factor), scale.name);
}

std::string format_bytes(double bytes) {
  if (bytes < plain_bytes_below) return fmt::format("{:.0f} B", bytes);
  if (bytes < mebibyte) return fmt::format("{:.0f} KiB", bytes / kibibyte);
  if (bytes < gibibyte) return fmt::format("{:.0f} MiB", bytes / mebibyte);
  return fmt::format("{:.1f} GiB", bytes / gibibyte);
}

std::string format_count(double count) {
  return count < giga ? format_number(count / mega) + " million" : format_number(count / giga) + " billion";
}

std::string format_tokens(double tokens_per_second) {
  return format_in(scale_for(Unit::tokens_per_second, tokens_per_second), tokens_per_second);
}

std::string format_seconds(double seconds) {
  if (seconds < 1 / kilo) return format_number(seconds * mega) + " us";
  return seconds < 1 ? format_number(seconds * kilo) + " ms" : format_number(seconds) + " s";
}

}  // namespace truepeak::core
