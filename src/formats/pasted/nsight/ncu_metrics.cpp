#include "formats/pasted/nsight/ncu_metrics.hpp"

#include <algorithm>
#include <cmath>

#include "core/base/text.hpp"
#include "formats/pasted/words.hpp"

namespace truepeak::formats::paste {
namespace {

using core::KernelProfile;

enum class Dimension { time, frequency, share, count };

struct KernelMetric {
  std::string_view label;  // on the details page
  std::string_view name;
  Dimension dimension;
  std::optional<double> KernelProfile::*value;
};

constexpr KernelMetric kernel_metrics[] = {
    {"duration", "gpu__time_duration.sum", Dimension::time, &KernelProfile::seconds},
    {"", "gpu__time_duration.avg", Dimension::time, &KernelProfile::seconds},
    {"sm frequency", "gpc__cycles_elapsed.avg.per_second", Dimension::frequency, &KernelProfile::sm_clock_mhz},
    {"", "sm__cycles_elapsed.avg.per_second", Dimension::frequency, &KernelProfile::sm_clock_mhz},
    {"dram frequency", "dram__cycles_elapsed.avg.per_second", Dimension::frequency, &KernelProfile::memory_clock_mhz},
    {"memory frequency", "", Dimension::frequency, &KernelProfile::memory_clock_mhz},
    {"compute (sm) throughput", "sm__throughput.avg.pct_of_peak_sustained_elapsed", Dimension::share,
     &KernelProfile::compute_share},
    {"compute (sm) [%]", "", Dimension::share, &KernelProfile::compute_share},
    {"sm [%]", "", Dimension::share, &KernelProfile::compute_share},
    {"memory throughput", "gpu__compute_memory_throughput.avg.pct_of_peak_sustained_elapsed", Dimension::share,
     &KernelProfile::memory_share},
    {"memory [%]", "", Dimension::share, &KernelProfile::memory_share},
    {"dram throughput", "gpu__dram_throughput.avg.pct_of_peak_sustained_elapsed", Dimension::share,
     &KernelProfile::dram_share},
    {"sol dram", "dram__throughput.avg.pct_of_peak_sustained_elapsed", Dimension::share, &KernelProfile::dram_share},
    {"sol fb", "", Dimension::share, &KernelProfile::dram_share},
    {"l2 cache throughput", "lts__throughput.avg.pct_of_peak_sustained_elapsed", Dimension::share,
     &KernelProfile::l2_share},
    {"sol l2", "", Dimension::share, &KernelProfile::l2_share},
    {"sol l2 cache", "", Dimension::share, &KernelProfile::l2_share},
    {"", "sm__pipe_tensor_cycles_active.avg.pct_of_peak_sustained_elapsed", Dimension::share,
     &KernelProfile::tensor_share},
    {"grid size", "launch__grid_size", Dimension::count, &KernelProfile::blocks},
    {"block size", "launch__block_size", Dimension::count, &KernelProfile::block_threads},
    {"achieved occupancy", "sm__warps_active.avg.pct_of_peak_sustained_active", Dimension::share,
     &KernelProfile::achieved_occupancy},
    {"theoretical occupancy", "sm__maximum_warps_per_active_cycle_pct", Dimension::share,
     &KernelProfile::possible_occupancy},
};

constexpr std::pair<std::string_view, std::optional<double> Launch::*> cycle_metrics[] = {
    {"elapsed cycles", &Launch::elapsed_cycles},
    {"gpc__cycles_elapsed.max", &Launch::elapsed_cycles},
    {"sm active cycles", &Launch::active_cycles},
    {"sm__cycles_active.avg", &Launch::active_cycles},
};

struct Attribute {
  Field field;
  double divisor = 1;
};

constexpr std::pair<std::string_view, Attribute> device_attributes[] = {
    {"# sms", {Field::sms}},
    {"device__attribute_multiprocessor_count", {Field::sms}},
    {"device__attribute_clock_rate", {Field::max_sm_clock, 1000}},
    {"device__attribute_memory_clock_rate", {Field::max_memory_clock, 1000}},
    {"device__attribute_global_memory_bus_width", {Field::bus}},
    {"device__attribute_l2_cache_size", {Field::l2}},
    {"device__attribute_total_memory", {Field::memory, 1 << 20}},
};

constexpr std::string_view display_name = "device__attribute_display_name";
constexpr std::string_view ecc_enabled = "device__attribute_ecc_enabled";

// How many of each unit make a second.
constexpr std::pair<std::string_view, double> time_units[] = {{"ns", 1e9},      {"nsecond", 1e9}, {"us", 1e6},
                                                              {"usecond", 1e6}, {"ms", 1e3},      {"msecond", 1e3},
                                                              {"s", 1},         {"second", 1}};
constexpr std::pair<std::string_view, double> hertz_units[] = {
    {"hz", 1},    {"cycle/second", 1},    {"khz", 1e3}, {"cycle/msecond", 1e3},
    {"mhz", 1e6}, {"cycle/usecond", 1e6}, {"ghz", 1e9}, {"cycle/nsecond", 1e9}};
constexpr std::pair<std::string_view, double> count_units[] = {
    {"", 1},       {"cycle", 1}, {"kcycle", 1e3}, {"mcycle", 1e6}, {"gcycle", 1e9}, {"block", 1},
    {"thread", 1}, {"sm", 1},    {"byte", 1},     {"kbyte", 1e3},  {"mbyte", 1e6},  {"gbyte", 1e9}};

const KernelMetric* kernel_metric(std::string_view name) {
  const auto* const found = std::ranges::find_if(
      kernel_metrics, [&](const KernelMetric& each) { return each.label == name || each.name == name; });
  return name.empty() || found == std::end(kernel_metrics) ? nullptr : found;
}

// In seconds, MHz, a share of 1 or a plain count. Nothing if the unit is of another dimension.
std::optional<double> in_own_unit(double value, std::string_view unit, Dimension dimension) {
  if (dimension == Dimension::share) return unit == "%" ? std::optional(value / 100) : std::nullopt;
  if (dimension == Dimension::time) {
    const auto per_second = look_up(time_units, unit);
    return per_second ? std::optional(value / *per_second) : std::nullopt;
  }
  const bool frequency = dimension == Dimension::frequency;
  const auto scale = frequency ? look_up(hertz_units, unit) : look_up(count_units, unit);
  if (!scale) return std::nullopt;
  // Whole hundredths of a hertz keep the printed digits, and no more.
  return frequency ? std::round(value * *scale * 100) / 1e8 : value * *scale;
}

constexpr double largest_of(Dimension dimension) {
  switch (dimension) {
    case Dimension::time: return 1e6;
    case Dimension::frequency: return 50'000;
    case Dimension::share: return 10;
    default: return 1e18;
  }
}

// Counters from different passes can put a share a little above 1. More than that is left for the rules to see.
constexpr double without_noise(double share) { return share > 1.05 ? share : std::min(share, 1.0); }

}  // namespace

KernelProfile Launch::profile() const {
  KernelProfile whole = kernel;
  if (active_cycles && elapsed_cycles && *elapsed_cycles > 0)
    whole.active_share = std::min(*active_cycles / *elapsed_cycles, 1.0);
  return whole;
}

void check_launch_count(std::size_t launches) {
  constexpr std::size_t most_launches = 500'000;
  require_at_most(launches, most_launches, "launches", "Profile fewer, with ncu's -c or -k.");
}

bool NcuMetrics::is_unit(std::string_view unit) {
  return unit == "%" || look_up(time_units, unit) || look_up(hertz_units, unit) || look_up(count_units, unit);
}

bool NcuMetrics::is_wanted(std::string_view name) {
  return kernel_metric(name) != nullptr || look_up(cycle_metrics, name) || look_up(device_attributes, name) ||
         name == display_name || name == ecc_enabled;
}

void NcuMetrics::read(std::string_view name, std::string_view unit, std::string_view value, const Line& line,
                      Launch& launch) {
  if (!is_wanted(name) || is_unknown(core::lower_case(value))) return;
  if (name == display_name) return launch.snapshot.read(Field::name, value, line);
  // The section on memory has a rate under the label of the share.
  if (name == "memory throughput" && contains(unit, "byte/s")) return;

  const KernelMetric* metric = kernel_metric(name);
  const Dimension dimension = metric != nullptr ? metric->dimension : Dimension::count;
  const std::optional<double> printed = number(value);
  const std::optional<double> amount = in_own_unit(printed.value_or(0), unit, dimension);
  if (!amount) line.refuse("the unit", unit, "does not fit " + std::string(name));
  if (!printed || *amount < 0 || *amount > largest_of(dimension))
    line.refuse("the value", value, "is not possible for " + std::string(name));
  if (metric != nullptr) {
    if (dimension == Dimension::share) {
      launch.kernel.*metric->value = without_noise(*amount);
    } else if (*amount > 0) {
      launch.kernel.*metric->value = amount;
    }
  } else if (const auto cycles = look_up(cycle_metrics, name)) {
    launch.** cycles = amount;
  } else if (name == ecc_enabled) {
    launch.snapshot.read(Field::ecc, *amount != 0 ? "on" : "off", line);
  } else if (const auto attribute = look_up(device_attributes, name)) {
    launch.snapshot.set(attribute->field, *amount / attribute->divisor, line);
  }
}

std::optional<double> NcuMetrics::number(std::string_view text) {
  const std::size_t last = text.find_last_of(".,");
  std::size_t point = npos;
  if (last != npos) {
    // It prints two decimals or none, so three digits are a group unless the file has shown otherwise.
    const bool three_digits = text.size() - last == 4 && is_whole_number(text.substr(last + 1));
    const bool other_mark_before = text.find(text[last] == '.' ? ',' : '.') != npos;
    const bool only_one = text.find(text[last]) == last;
    if (!three_digits || other_mark_before || text.starts_with('0') || (only_one && text[last] == decimal_mark_)) {
      point = last;
      decimal_mark_ = text[last];
    }
  }
  std::string plain;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const bool groups = at < point && at > 0 && is_any_of(text[at], "., '");
    if (groups && !is_whole_number(text.substr(at + 1, 2))) return std::nullopt;
    if (!groups) plain += at == point ? '.' : text[at];
  }
  return decimal(plain);
}

}  // namespace truepeak::formats::paste
