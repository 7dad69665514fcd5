#include "formats/json/run_parts.hpp"

#include "core/base/typed.hpp"
#include "core/evidence/experiments.hpp"
#include "core/evidence/work.hpp"
#include "core/records/result.hpp"
#include "formats/json/codec.hpp"

namespace truepeak::formats {
namespace {

void require_detail(const core::Details& details, const std::string& key) {
  if (!details.contains(key)) refuse_field(key.c_str(), "is missing");
}

// The details of an experiment have its name and a dot in front.
void check_details(const core::Details& details) {
  // They are saved as real numbers, and the rules count with these.
  constexpr std::pair<std::string_view, double> most_of[] = {
      {"m", 1e10},     {"n", 1e10},         {"k", 1e10},         {"tile_m", 32768},   {"tile_n", 32768},
      {"splits", 1e9}, {"cluster_m", 1024}, {"cluster_n", 1024}, {"call_bytes", 1e18}};
  constexpr std::pair<std::string_view, const char*> comes_with[] = {{"tile_m", "tile_n"},
                                                                     {"tile_m", "splits"},
                                                                     {"seconds", "m"},
                                                                     {"seconds", "n"},
                                                                     {"seconds", "k"},
                                                                     {"gathered_bytes", "gathered_span_bytes"},
                                                                     {"call_interactions", "call_operations"}};
  for (const auto& [key, value] : details) {
    const std::string prefix = key.substr(0, key.rfind('.') + 1);
    const std::string name = key.substr(prefix.size());
    for (const auto& [counted, most] : most_of) {
      if (name == counted) require_within(key.c_str(), value, 1, most);
    }
    if (name == "seconds" || name == "clock_mhz" || name == "time_share") require_positive(key.c_str(), value);
    for (const auto& [one, other] : comes_with) {
      if (name == one) require_detail(details, prefix + other);
    }
  }
}

void check_multiply(const core::Params& params) {
  for (const char* key : {"shape", "layout", "data"}) require_param<std::string>(params, key);
  require_param<std::uint64_t>(params, "batch");
  core::read_shape("'shape'", core::text_in(params, "shape"));
  if (!core::from_id<core::Layout>(core::text_in(params, "layout"))) refuse_field("layout", "is not nt, nn, tn or tt");
}

void check_call(const core::Result& result, const core::Details& details) {
  if (result.unit() == core::Unit::pixels_per_second) require_detail(details, "call_pixels");
  const bool moves_data =
      result.unit() == core::Unit::pixels_per_second || result.unit() == core::Unit::bytes_per_second;
  if (!moves_data || (result.metric && is_compute(*result.metric))) require_detail(details, "call_operations");
}

// A metric's own benchmark runs against that metric, and a multiply against a limit of arithmetic.
bool fits_its_metric(std::string_view id, core::Metric metric) {
  if (core::in_group(id, "gemm")) return is_dense_arithmetic(metric);
  if (is_sparse(metric)) return id == id_of(metric);
  return core::from_id<core::Metric>(id).value_or(metric) == metric;
}

}  // namespace

void require_usable(const core::Result& result, const core::Device& device, core::RunKind kind) {
  const core::Params& params = result.params;
  if (params.contains("batch") && params.at("batch") == core::Params::mapped_type(0U))
    refuse_field("batch", "cannot be 0");
  if (result.metric && !fits_its_metric(result.id, *result.metric)) refuse_field("metric", "does not fit the id");
  const core::Measured* measured = result.measured();
  const bool is_multiply = kind == core::RunKind::gemm || (params.contains("shape") && params.contains("layout"));
  if (is_multiply) check_multiply(params);
  if (is_multiply && result.metric && is_sparse(*result.metric)) refuse_field("metric", "does not fit a multiply");
  if (core::in_group(result.id, "gemm") && params.contains("shape"))
    core::read_shape("'shape'", core::text_in(params, "shape"));
  if (measured == nullptr) return;
  const core::Details& details = measured->details;
  check_details(details);
  if (is_multiply && result.metric && core::experiments_in(details)) require_detail(details, "algorithm_rank");
  if (!core::is_workload(result.id)) return;
  if (core::footprint_in(details)) check_call(result, details);
  if (device.cpu) require_param<std::uint64_t>(params, "threads");
  if (params.contains("order")) require_param<std::uint64_t>(params, "order");
}

}  // namespace truepeak::formats
