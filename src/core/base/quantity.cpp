#include "core/base/quantity.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace truepeak::core {

Scale scale_for(Unit unit, double magnitude) {
  switch (unit) {
    case Unit::operations_per_second: return magnitude < tera ? Scale{giga, "GFLOPS"} : Scale{tera, "TFLOPS"};
    case Unit::bytes_per_second: return {giga, "GB/s"};
    case Unit::seconds:
      return magnitude < 0.9e-6 ? Scale{1e-9, "ns"} : magnitude < 1e-3 ? Scale{1e-6, "us"} : Scale{1e-3, "ms"};
    case Unit::pixels_per_second: return {giga, "Gpixel/s"};
    case Unit::rays_per_second: return {mega, "Mray/s"};
    case Unit::share: break;
  }
  return {0.01, "%"};
}

Scale scale_for(std::optional<Metric> metric, double magnitude) {
  if (metric == Metric::tensor_int8) return magnitude < tera ? Scale{giga, "GOPS"} : Scale{tera, "TOPS"};
  return scale_for(unit_of(metric), magnitude);
}

std::string format_number(double value) {
  if (value == 0) return "0";
  if (!std::isfinite(value)) return "?";
  // The nudge moves 99.96, which rounds to 100, into the next decade.
  const int decade = static_cast<int>(std::floor(std::log10(std::abs(value) * 1.0005)));
  return fmt::format("{:.{}f}", value, std::clamp(2 - decade, 0, 6));
}

std::string format_quantity(double value, std::optional<Metric> metric) {
  return format_in(scale_for(metric, value), value);
}

std::string format_in(Scale scale, double value) {
  return fmt::format("{} {}", format_number(value / scale.factor), scale.name);
}

std::string format_bytes(double bytes) {
  if (bytes < 10 * 1024) return fmt::format("{:.0f} B", bytes);
  if (bytes < mebibyte) return fmt::format("{:.0f} KiB", bytes / 1024);
  if (bytes < gibibyte) return fmt::format("{:.0f} MiB", bytes / mebibyte);
  return fmt::format("{:.1f} GiB", bytes / gibibyte);
}

std::string format_seconds(double seconds) {
  if (seconds < 1e-3) return format_number(seconds * 1e6) + " us";
  return seconds < 1 ? format_number(seconds * 1e3) + " ms" : format_number(seconds) + " s";
}

}  // namespace truepeak::core
