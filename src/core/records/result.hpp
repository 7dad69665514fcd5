#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <variant>

#include "core/catalog/device.hpp"
#include "core/evidence/evidence.hpp"
#include "core/evidence/window.hpp"
#include "core/evidence/work.hpp"
#include "core/ledger/ledger.hpp"
#include "core/records/forecast.hpp"

namespace truepeak::core {

// Only work that passed its check is ever Measured.
struct Measured {
  Window burst;
  std::optional<Window> sustained;
  Details details;
  std::optional<Window> cold;  // single calls of a multiply, with the cache emptied before each

  // The one that the ledger explains.
  [[nodiscard]] const Window& main_window() const { return sustained ? *sustained : burst; }
};

struct Unavailable {
  std::string reason;
};

struct Failed {
  std::string reason;
};

// The place of a result on its board's roofline.
struct RooflinePoint {
  Bound bound = Bound::compute;
  double roof = 0;  // the lower of the rated arithmetic and what the memory allows, in the result's unit
  double bytes_per_second = 0;
  std::optional<double> intensity;  // operations a byte
};

// A GPU's result against the CPU's on the same kind of problem.
struct Speedup {
  double cpu_value = 0;
  std::uint64_t threads = 0;
  std::string library;
  std::optional<std::uint64_t> cpu_order;  // of a solver, which gets a smaller matrix
  double without_transfers = 0;
  std::optional<double> with_transfers;
};

struct Result {
  std::string id;
  Params params;
  std::optional<Metric> metric;  // the limit that this work runs against; a latency has none
  std::variant<Measured, Unavailable, Failed> outcome;
  std::optional<double> peak;
  std::optional<Ledger> ledger;
  std::optional<Unit> counted_in;  // where that is not the metric's unit
  std::optional<RooflinePoint> roofline;
  std::optional<Speedup> speedup;

  [[nodiscard]] const Measured* measured() const { return std::get_if<Measured>(&outcome); }
  [[nodiscard]] bool failed() const { return std::holds_alternative<Failed>(outcome); }
  [[nodiscard]] bool unavailable() const { return std::holds_alternative<Unavailable>(outcome); }
  [[nodiscard]] std::string_view status() const {
    if (failed()) return "failed";
    return unavailable() ? "unavailable" : "measured";
  }
  [[nodiscard]] Unit unit() const { return counted_in.value_or(unit_of(metric)); }
  [[nodiscard]] Scale scale(double magnitude) const {
    return counted_in ? scale_for(*counted_in, magnitude) : scale_for(metric, magnitude);
  }
  [[nodiscard]] std::string text_of(double value) const { return format_in(scale(value), value); }
  // Why it is unavailable or failed.
  [[nodiscard]] std::string reason() const;
};

// A window as one number.
struct Figure {
  double value = 0;
  double spread = 0;
  double seconds = 0;
  std::optional<double> clock_mhz;
  std::optional<double> power_w;
  std::optional<double> drift;
};

// Of single calls. The fastest is what mamf-finder's records quote.
struct ColdFigure {
  double fastest = 0;
  double median = 0;
  double mean = 0;  // all the work over all the time
  std::uint64_t calls = 0;
};

ColdFigure cold_figure(const Window& window);

// The median burst.
Figure burst_figure(const Window& window, Unit unit);
// All the work over all the time, slow samples included.
Figure sustained_figure(const Window& window, Unit unit);
// The sustained figure where there is one.
Figure main_figure(const Measured& measured, Unit unit);

// The multiply of a result of `gemm`. Other work is large enough to need no model.
Work work_of(const Result& result);

// A parameter that is text; empty if there is none.
std::string text_in(const Params& params, const std::string& key);
std::optional<std::uint64_t> count_in(const Params& params, const std::string& key);

// All that the rules may know of a measured result.
Evidence evidence_of(const Device& device, const Result& result, bool other_work_seen);

// Whether a probe met another process's work at any time. A neighbour that works now and then escapes most of them.
bool saw_other_work(std::span<const Result> results);

// Whether a benchmark is in the group `workloads`, and so not in the check-up.
bool is_workload(std::string_view id);

// Whether the rules were written for this benchmark. A saved run may hold one of a later version.
bool is_known_benchmark(std::string_view id);

}  // namespace truepeak::core
