#include "app/sweep/sweep_point.hpp"

#include <fmt/core.h>

#include "app/gemm/multiply_experiments.hpp"
#include "core/catalog/granules.hpp"
#include "core/evidence/statistics.hpp"

namespace truepeak::app {
namespace {

using core::Subject;

// A thousand block sizes must fit into half a minute. Moving data stays far from the power limit at this duty.
constexpr measure::BurstPlan brief_bursts{.rest_seconds = 0.001, .seconds = 0.0015};

}  // namespace

// A burst is over before the sensors have seen it, so the harness gets none.
PointMeter::PointMeter(measure::Target& target, const SweepRequest& request, const Observer& observer)
    : target_(target),
      request_(request),
      topic_(request.topic),
      on_gpu_(target.device().gpu.has_value()),
      harness_(target.timer(), nullptr, observer.interrupted) {}

core::Result PointMeter::result_at(double value) const {
  core::Result result{.id = topic_.id, .metric = topic_.metric};
  auto& swept = result.params[std::string(core::parameter_of(topic_.subject))];
  if (topic_.subject == Subject::roofline) {
    swept = fmt::format("{}", value);
  } else {
    swept = static_cast<std::uint64_t>(value);
  }
  if (topic_.metric) result.params["data"] = std::string(id_of(request_.data));
  return result;
}

std::unique_ptr<measure::Workload> PointMeter::make(double value, core::Data data) const {
  const auto whole = static_cast<std::uint64_t>(value);
  if (on_gpu_ && topic_.subject == Subject::multiply)
    return target_.make_multiply({.benchmark = topic_.id, .shape = {whole, whole, whole}, .data = data});
  if (!on_gpu_ && request_.axis != core::Axis::size) throw measure::CannotRun("this sweep needs an NVIDIA GPU");
  measure::Benchmark benchmark = measure::benchmark_named(topic_.id);
  benchmark.metric = topic_.metric;
  if (topic_.subject == Subject::blocks) {
    benchmark.chosen.block = static_cast<int>(value);
  } else if (topic_.subject == Subject::roofline) {
    benchmark.chosen.fmas = static_cast<std::uint32_t>(value / core::least_intensity(topic_.metric.value()));
  } else {
    benchmark.chosen.size = whole;
  }
  return target_.make(benchmark, data);
}

double PointMeter::measure(double value, double previous, core::Result& result) {
  const auto workload = make(value, request_.data);
  const double used = counts_bytes(topic_.subject)
                          ? static_cast<double>(std::get<std::uint64_t>(workload->describe().params.at("size")))
                          : value;
  if (used <= previous) return used;
  if (request_.data != core::Data::random) measure::prove(*make(value, core::Data::random));
  core::Measured measured;
  double pace = 0;
  if (auto* multiply = dynamic_cast<measure::Multiply*>(workload.get())) {
    // The library's first pick, which is what a program gets.
    pace = put_into_graph(*multiply, target_.timer()).seconds;
    measured.details = core::details_of({.tile = multiply->tile()});
  } else {
    // A transfer would compare itself with pageable memory, which takes ten times as long.
    if (topic_.subject != Subject::transfer) measured.details = workload->prepare(target_.timer());
    pace = harness_.pace(*workload);
  }
  measured.burst =
      harness_.bursts(*workload, pace, topic_.subject == Subject::blocks ? brief_bursts : measure::BurstPlan{});
  result.outcome = std::move(measured);

  const measure::Description description = workload->describe();
  if (description.metric) result.metric = description.metric;
  for (const auto& [key, param] : description.params) result.params[key] = param;
  return used;
}

std::optional<double> PointMeter::floor_seconds() try {
  // FP4's scales come in blocks of 128 rows.
  const double side = topic_.metric == core::Metric::tensor_fp4 ? 128 : 64;
  const double least = topic_.subject == Subject::multiply ? side : core::access_bytes;
  if (!on_gpu_ || !core::call_work(topic_.id, topic_.subject, least)) return std::nullopt;
  core::Result result = result_at(least);
  const double used = measure(least, 0, result);
  if (used > 65536) return std::nullopt;  // rounded up to real work
  return *core::call_work(topic_.id, topic_.subject, used) / rate_of(median_sample(result.measured()->burst.samples));
} catch (const measure::CannotRun&) {
  return std::nullopt;
}

}  // namespace truepeak::app
