#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/base/link.hpp"
#include "core/base/metric.hpp"

namespace truepeak::core {

enum class Segment { data_centre, desktop, laptop, embedded, cpu };

constexpr auto ids_of(Segment /*tag*/) {
  using enum Segment;
  return ids_by_value<Segment>(
      {{data_centre, "data-centre"}, {desktop, "desktop"}, {laptop, "laptop"}, {embedded, "embedded"}, {cpu, "cpu"}});
}

// `sourced` and `recalled` boards are in the catalog; a `reported` one is built from what a live
// device says of itself. `recalled`: the SMs, the boost clock, the bus or the data rate was not read from a source.
enum class Confidence { sourced, recalled, reported };

constexpr auto ids_of(Confidence /*tag*/) {
  return ids_by_value<Confidence>(
      {{Confidence::sourced, "sourced"}, {Confidence::recalled, "recalled"}, {Confidence::reported, "reported"}});
}

// Operations per cycle of one SM (or one CPU core). A multiply-add counts as two.
struct RateClass {
  std::string name;
  std::string capability;
  std::map<Metric, double> dense;
  std::map<Metric, double> sparse;         // by the dense twin
  std::optional<double> block_scaled_fp8;  // where that instruction is faster than plain FP8
  std::set<Metric> unconfirmed;            // too doubtful to accuse a board with
  bool restricted = false;                 // a mining card's: its firmware may slow any of them thirtyfold
  std::string source;

  // Nothing where the SMs lack this arithmetic.
  [[nodiscard]] std::optional<double> of(Metric metric) const {
    const auto& rates = is_sparse(metric) ? sparse : dense;
    const auto rate = rates.find(dense_twin(metric));
    return rate == rates.end() ? std::nullopt : std::optional(rate->second);
  }
  [[nodiscard]] bool is_unconfirmed(Metric metric) const { return unconfirmed.contains(dense_twin(metric)); }
};

// A card with several GPUs (K80, M60, M10, A16) has a row for one of them. Where a third-party table and a driver's
// output disagree, the row follows the driver.
struct Board {
  std::string name;
  std::vector<std::string> driver_names;
  std::string variant_of;  // the board that people mean when they leave out what sets this one apart
  Segment segment = Segment::desktop;
  RateClass rates;
  int sms = 0;
  std::optional<double> base_mhz;
  double boost_mhz = 0;
  std::optional<double> tensor_boost_mhz;  // where the data sheet rates tensor work at another clock
  std::string memory_type;
  std::optional<double> bus_bits;
  std::optional<double> gbps_per_pin;
  std::optional<double> memory_gb;
  std::optional<double> l2_mb;
  std::optional<Link> pcie;
  std::optional<double> tdp_w;  // a laptop's leaves out Dynamic Boost
  Confidence confidence = Confidence::reported;
  std::string source;
  bool virtual_gpu = false;  // a hypervisor may give it only a share of the board's time
  bool mig_slice = false;    // its SMs and memory are a fixed part of the board's

  [[nodiscard]] bool is_laptop() const { return segment == Segment::laptop; }
};

}  // namespace truepeak::core
