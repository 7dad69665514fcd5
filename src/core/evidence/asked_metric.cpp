#include "core/evidence/asked_metric.hpp"

#include <fmt/format.h>

#include "core/base/errors.hpp"
#include "core/base/text.hpp"
#include "core/catalog/typical.hpp"

namespace truepeak::core {
namespace {

// Each format, and then the other names that frameworks give it.
const std::vector<std::string_view> format_names[] = {
    {"fp64", "float64", "double", "f64"},
    {"fp32", "float32", "float", "f32"},
    {"fp16", "float16", "half", "f16"},
    {"bf16", "bfloat16"},
    {"tf32", "tensorfloat32"},
    {"fp8", "float8", "float8_e4m3fn", "fp8_e4m3", "e4m3", "float8_e5m2", "fp8_e5m2", "e5m2"},
    {"int8", "i8"},
    {"fp4", "float4_e2m1fn_x2", "nvfp4"},
};

// The next arithmetic that a library turns to.
std::optional<Metric> fallback_of(Metric metric) {
  using enum Metric;
  switch (metric) {
    case tensor_fp64: return fp64;
    case tensor_fp4: return tensor_fp8;
    case tensor_fp8:
    case tensor_fp8_acc16: return tensor_fp16;
    case tensor_fp16:
    case tensor_fp16_acc16: return fp16;
    case fp16:
    case tensor_tf32:
    case tensor_bf16: return fp32;
    default: return std::nullopt;
  }
}

Metric runnable(Metric metric, const RateClass& rates) {
  // Some boards have FP16 only so that programs run at all, and libraries avoid it there.
  const auto usable = [&](Metric each) {
    return rates.dense.contains(each) &&
           (each == metric || each != Metric::fp16 || rates.dense.at(each) >= rates.dense.at(Metric::fp32));
  };
  for (std::optional<Metric> each = metric; each; each = fallback_of(*each)) {
    if (usable(*each)) return *each;
  }
  return metric;
}

}  // namespace

std::string_view as_format(std::string_view dtype) {
  for (const std::string_view library : {"torch.", "numpy.", "np.", "jnp.", "tf."}) {
    if (dtype.starts_with(library)) dtype.remove_prefix(library.size());
  }
  for (const auto& names : format_names) {
    if (std::ranges::count(names, dtype) > 0) return names.front();
  }
  return dtype;
}

AskedMetric read_metric(std::string_view text) {
  const std::string id = lower_case(text);
  if (id == "memory.memcpy") return {Metric::memory_copy, id};
  if (id == "gemm.fp8.fast") return {Metric::tensor_fp8, id};
  if (id == "memory") return {Metric::memory_copy};
  const bool multiply = id.starts_with("gemm.");
  const bool has_group = multiply || id.starts_with("tensor.") || id.starts_with("sparse.");
  const std::size_t format_at = has_group ? id.find('.') + 1 : 0;
  const std::string rest =
      (multiply ? "" : id.substr(0, format_at)) + std::string(as_format(std::string_view(id).substr(format_at)));
  for (const char* group : {"", "tensor.", "memory.", "pcie."}) {
    const auto metric = from_id<Metric>(group + rest);
    if (metric && (!multiply || is_dense_arithmetic(*metric)))
      return {*metric, multiply ? std::optional(multiply_id(*metric)) : std::nullopt};
  }
  const auto ids = ids_of(Metric{});
  const std::vector<std::string> names(ids.begin(), ids.end());
  const auto nearest = nearest_names(id, names);
  throw BadInput(fmt::format("unknown metric '{}'", text),
                 nearest.empty() ? fmt::format("the metrics are {}; gemm.bf16 and the like name a library's multiply",
                                               fmt::join(names, ", "))
                                 : fmt::format("did you mean '{}'?", fmt::join(nearest, "' or '")));
}

std::string settle_metric(const AskedMetric& asked, Evidence& e, std::vector<std::string>& notes) {
  const RateClass& rates = e.board.rates;
  const bool multiply = is_compute(asked.metric) && (asked.benchmark || e.work.shape || e.work.may_be_a_program());
  Metric metric = asked.metric;
  if (multiply && (metric == Metric::fp16 || metric == Metric::fp64)) {
    const Metric tensor = metric == Metric::fp16 ? Metric::tensor_fp16 : Metric::tensor_fp64;
    if (rates.dense.contains(tensor)) {
      if (!asked.benchmark)
        notes.push_back(
            fmt::format("A multiply in {} belongs on this board's tensor cores, so the metric was read as {}.",
                        id_of(metric), id_of(tensor)));
      metric = tensor;
    }
  }
  e.metric = is_compute(metric) && !rates.dense.empty() ? runnable(metric, rates) : metric;
  if (e.metric != metric) e.lacking = metric;
  // A tensor rate is most often that of a library's multiply.
  const bool library = multiply || in_group(id_of(metric), "tensor");
  e.benchmark = asked.benchmark && !e.lacking ? *asked.benchmark
                : library                     ? multiply_id(e.metric)
                                              : std::string(id_of(e.metric));
  return asked.benchmark.value_or(std::string(id_of(metric)));
}

}  // namespace truepeak::core
