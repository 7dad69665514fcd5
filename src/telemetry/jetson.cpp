#include "telemetry/jetson.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <sstream>

#include "core/base/quantity.hpp"
#include "core/base/text.hpp"
#include "platform/system.hpp"

namespace truepeak::telemetry {
namespace {

using Path = std::filesystem::path;
using platform::first_line;
using platform::system_path;

std::optional<double> number_in(const std::optional<Path>& file, double unit) {
  const auto number = file ? core::parse_number<double>(first_line(*file).value_or("")) : std::nullopt;
  return number ? std::optional(*number / unit) : std::nullopt;
}

// It is named as in 17000000.gpu, or after the chip. Thor has gpu-gpc-0 for its SMs, and another for video.
std::optional<Path> gpu_clock_folder() {
  for (const Path& folder : platform::system_folder("/sys/class/devfreq")) {
    for (const char* ending : {".gpu", ".gv11b", ".ga10b", "gpu-gpc-0"}) {
      if (folder.string().ends_with(ending)) return folder;
    }
  }
  return std::nullopt;
}

std::optional<Path> gpu_thermal_zone() {
  for (const Path& zone : platform::system_folder("/sys/class/thermal")) {
    if (zone.filename().string().starts_with("thermal_zone") &&
        core::lower_case(first_line(zone / "type").value_or("")).starts_with("gpu"))
      return zone;
  }
  return std::nullopt;
}

// The kernel lowers the clock at a passive trip point. Lower ones only warn of a hot surface.
std::optional<double> throttling_temperature(const Path& zone) {
  std::optional<double> highest;
  for (int point = 0; const auto type = first_line(zone / fmt::format("trip_point_{}_type", point)); ++point) {
    if (type == "passive")
      highest = std::max(highest, number_in(zone / fmt::format("trip_point_{}_temp", point), 1000));
  }
  return highest;
}

// Before Thor, only root can read it.
std::optional<Path> memory_clock_file() {
  for (const char* file : {"/sys/class/devfreq/bwmgr/cur_freq", "/sys/kernel/debug/bpmp/debug/clk/emc/rate"}) {
    if (first_line(system_path(file))) return system_path(file);
  }
  return std::nullopt;
}

// The status is as in "pmode:0002 fmode:quiet", and the mode's heading as in "< POWER_MODEL ID=2 NAME=MAXN >".
std::optional<std::string> power_mode() {
  std::istringstream status(first_line(system_path("/var/lib/nvpmodel/status")).value_or(""));
  int mode = 0;
  if (std::string key; !std::getline(status, key, ':') || key != "pmode" || !(status >> mode)) return std::nullopt;
  const std::string heading = fmt::format("< POWER_MODEL ID={} NAME=", mode);
  std::ifstream modes(system_path("/etc/nvpmodel.conf"));
  for (std::string line; std::getline(modes, line);) {
    if (line.starts_with(heading))
      return line.substr(heading.size(), line.find_first_of(" >", heading.size()) - heading.size());
  }
  return std::to_string(mode);
}

class Jetson : public BoardSensor, public Meter {
 public:
  [[nodiscard]] bool found() const { return clocks_ || zone_; }

  core::Reading read() override {
    core::Reading reading{.clock_mhz = clock_figure("cur_freq", core::mega),
                          .memory_clock_mhz = number_in(memory_clock_, core::mega),
                          .temperature_c = zone_ ? number_in(*zone_ / "temp", 1000) : std::nullopt};
    // A GPU that is powered down gives -256.
    if (reading.temperature_c < -100) reading.temperature_c.reset();
    if (reading.temperature_c && throttles_at_c_) {
      // The kernel then holds the temperature about there, and now and then just below.
      constexpr double swing_c = 2;
      reading.thermal_margin_c = *throttles_at_c_ - *reading.temperature_c;
      reading.reasons =
          reading.thermal_margin_c <= swing_c ? static_cast<std::uint64_t>(core::Reason::software_thermal) : 0;
    }
    return reading;
  }

  void read(core::Interval& interval, bool holds_context) override {
    record(read(), interval);
    interval[core::Signal::busy] = clock_figure("device/load", 1000);
    if (!nvml_) return;
    core::Interval more{.start = interval.start, .seconds = interval.seconds};
    nvml_->read(more, holds_context);
    for (std::size_t index = 0; index < more.values.size(); ++index) {
      if (!interval.values.at(index)) interval.values.at(index) = more.values.at(index);
    }
  }

  [[nodiscard]] std::optional<double> busy_before() const override {
    return nvml_ ? nvml_->busy_before() : std::nullopt;
  }

  void fill_in_from(std::unique_ptr<Meter> nvml) { nvml_ = std::move(nvml); }

  core::ErrorCounts error_counts() override { return {}; }

  [[nodiscard]] core::BoardSettings settings() const override {
    return {.max_clock_mhz = clock_figure("max_freq", core::mega), .power_mode = power_mode()};
  }

 private:
  [[nodiscard]] std::optional<double> clock_figure(const char* file, double unit) const {
    return clocks_ ? number_in(*clocks_ / file, unit) : std::nullopt;
  }

  std::unique_ptr<Meter> nvml_;
  std::optional<Path> clocks_ = gpu_clock_folder();
  std::optional<Path> zone_ = gpu_thermal_zone();
  std::optional<Path> memory_clock_ = memory_clock_file();
  std::optional<double> throttles_at_c_ = zone_ ? throttling_temperature(*zone_) : std::nullopt;
};

std::unique_ptr<Jetson> open_jetson() {
  auto jetson = std::make_unique<Jetson>();
  return jetson->found() ? std::move(jetson) : nullptr;
}

}  // namespace

std::unique_ptr<BoardSensor> jetson_sensor() { return open_jetson(); }
std::unique_ptr<Meter> jetson_meter(std::unique_ptr<Meter> nvml) {
  auto jetson = open_jetson();
  if (!jetson) return nvml;
  jetson->fill_in_from(std::move(nvml));
  return jetson;
}

}  // namespace truepeak::telemetry
