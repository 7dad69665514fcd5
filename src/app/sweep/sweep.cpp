#include "app/sweep/sweep.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "app/devices/failures.hpp"
#include "app/gemm/multiply_experiments.hpp"
#include "backends/cuda/nvtx.hpp"
#include "core/base/text.hpp"
#include "core/catalog/granules.hpp"
#include "core/evidence/statistics.hpp"
#include "core/models/kernels.hpp"
#include "core/subjects/sweep/swept.hpp"
#include "measure/harness.hpp"
#include "platform/processors.hpp"

namespace truepeak::app {
namespace {

using core::Subject;

// A thousand block sizes must fit into half a minute. Moving data stays far from the power limit at this duty.
constexpr measure::BurstPlan brief_bursts{.rest_seconds = 0.001, .seconds = 0.0015};

core::Shape cube_of(double value) {
  const auto side = static_cast<std::uint64_t>(value);
  return {side, side, side};
}

// Measures the points of a sweep on one device. Its functions throw what a workload throws.
class PointMeter {
 public:
  // A burst is over before the sensors have seen it, so the harness gets none.
  PointMeter(measure::Target& target, const SweepRequest& request, const Observer& observer)
      : target_(target),
        request_(request),
        topic_(request.topic),
        on_gpu_(target.device().gpu.has_value()),
        harness_(target.timer(), nullptr, observer.interrupted) {}

  // Not yet measured.
  [[nodiscard]] core::Result result_at(double value) const {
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

  // Fills in the result, and returns the value that was really used: a benchmark may round a size.
  // One that the benchmark rounds to the `previous` value is not measured again.
  double measure(double value, double previous, core::Result& result) {
    const auto workload = make(value, request_.data);
    const double used = counts_bytes(topic_.subject)
                            ? static_cast<double>(std::get<std::uint64_t>(workload->describe().params.at("size")))
                            : value;
    if (used <= previous) return used;
    if (request_.data != core::Data::random) measure::prove(*make(value, core::Data::random));
    core::Measured measured;
    double pace = 0;
    auto* multiply = dynamic_cast<measure::Multiply*>(workload.get());
    if (multiply != nullptr) {
      // The library's first pick, which is what a program gets.
      pace = put_into_graph(*multiply, target_.timer()).seconds;
    } else {
      // A transfer would compare itself with pageable memory, which takes ten times as long.
      if (topic_.subject != Subject::transfer) measured.details = workload->prepare(target_.timer());
      pace = harness_.pace(*workload);
    }
    measured.burst =
        harness_.bursts(*workload, pace, topic_.subject == Subject::blocks ? brief_bursts : measure::BurstPlan{});
    if (multiply != nullptr)
      measured.details =
          core::details_of({.whole = on_whole_tiles(*multiply, cube_of(value)), .tile = multiply->tile()});
    result.outcome = std::move(measured);

    const measure::Description description = workload->describe();
    if (description.metric) result.metric = description.metric;
    for (const auto& [key, param] : description.params) result.params[key] = param;
    return used;
  }

  // Of one call with next to no work, where a call has a fixed cost.
  std::optional<double> floor_seconds() try {
    const auto side = static_cast<double>(smallest_side(topic_.metric));
    const double least = topic_.subject == Subject::multiply ? side : core::access_bytes;
    if (!on_gpu_ || !core::call_work(topic_.id, topic_.subject, least)) return std::nullopt;
    core::Result result = result_at(least);
    const double used = measure(least, 0, result);
    if (used > 65536) return std::nullopt;  // rounded up to real work
    return core::call_work(topic_.id, topic_.subject, used).value() /
           rate_of(median_sample(result.measured()->burst.samples));
  } catch (const measure::CannotRun&) {
    return std::nullopt;
  }

 private:
  // A tile that overhangs the matrix can take longer than a whole one.
  std::optional<core::Trial> on_whole_tiles(const measure::Multiply& multiply, core::Shape shape) try {
    const auto tile = multiply.tile();
    if (!tile || in_whole_tiles(shape, *tile) == shape) return std::nullopt;
    const core::Shape grown = in_whole_tiles(shape, *tile);
    const auto other = multiply.at_shape(grown);
    const GraphPace pace = put_into_graph(*other, target_.timer());
    const core::Sample middle = median_sample(harness_.bursts(*other, pace.seconds).samples);
    return core::Trial{grown, grown.operations() / rate_of(middle), middle.clock_mhz};
  } catch (const measure::CannotRun&) {
    return std::nullopt;
  }

  [[nodiscard]] std::unique_ptr<measure::Workload> make(double value, core::Data data) const {
    const auto whole = static_cast<std::uint64_t>(value);
    if (on_gpu_ && topic_.subject == Subject::multiply)
      return target_.make_multiply({.benchmark = topic_.id, .shape = cube_of(value), .data = data});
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

  measure::Target& target_;
  const SweepRequest& request_;
  const core::SweepTopic& topic_;
  bool on_gpu_;
  measure::Harness harness_;
};

std::vector<core::Cache> caches_for(Subject subject, const core::Device& device) {
  std::vector<core::Cache> caches;
  if (!device.gpu) {
    for (const auto& [level, bytes] : platform::data_cache_bytes(platform::usable_cores()))
      caches.push_back({fmt::format("L{}", level), bytes});
    return caches;
  }
  // The driver does not give L1's size. From Volta on it is the memory that shared memory comes from.
  if (subject == Subject::latency && core::parse_number<double>(device.gpu->capability) >= 7)
    caches.push_back({"L1", static_cast<std::uint64_t>(core::shared_memory_kib(core::identify(device)) * 1024)});
  if (subject != Subject::transfer && device.gpu->l2_bytes > 0) caches.push_back({"L2", device.gpu->l2_bytes});
  return caches;
}

core::SweptDevice measure_points(const OpenDevice& opened, const SweepRequest& request, const Observer& observer) {
  const core::SweepTopic& topic = request.topic;
  core::DeviceRun run{{.device = opened.target().device()}};
  core::Sweep sweep{.axis = request.axis,
                    .parameter = std::string(core::parameter_of(topic.subject)),
                    .caches = caches_for(topic.subject, run.device)};
  const auto values = core::sweep_values(topic, request.range, run.device, sweep.caches);
  PointMeter meter(opened.target(), request, observer);
  Failures failures(opened.sensor());
  const cuda::NvtxRange benchmark(topic.id);
  for (std::size_t done = 0; done < values.size() && !failures.device_failed() && !observer.interrupted(); ++done) {
    double value = values[done];
    const std::string label = core::value_text(topic.subject, value);
    observer.on_step(fmt::format("{}, {}", topic.id, label), done, values.size());
    const cuda::NvtxRange point(label);
    core::Result result = meter.result_at(value);
    failures.run(result, [&] {
      if (done == 0) sweep.floor_seconds = meter.floor_seconds();
      value = meter.measure(value, sweep.values.empty() ? 0 : sweep.values.back(), result);
    });
    // Reading the counters takes as long as a short point, and they keep their counts.
    if (done % 32 == 0 || done + 1 == values.size() || observer.interrupted()) failures.check_counters(result);
    if (sweep.values.empty() || value > sweep.values.back()) {
      sweep.values.push_back(value);
      run.results.push_back(std::move(result));
    } else if (result.failed()) {
      run.results.back().outcome = result.outcome;  // by the error counters
    }
  }
  run.cut_short = failures.device_failed() || observer.interrupted();
  run.health = failures.health();
  core::explain_sweep(run, sweep);
  return {std::move(run), std::move(sweep)};
}

}  // namespace

Outcome<core::SweepRun> sweep(const SweepRequest& request, const Observer& observer) {
  measure::Stopwatch since;
  core::check_range(request.topic, request.range);
  const DeviceChoice choice = choose_devices(request.devices);
  Outcome<core::SweepRun> outcome{{new_run_info(choice.notes)}};
  const auto sweep_on = [&](const OpenDevice& opened) {
    core::SweptDevice device = measure_points(opened, request, observer);
    finish_device(opened, since, device, outcome.run);
    if (!device.results.empty() && std::ranges::all_of(device.results, &core::Result::unavailable))
      outcome.unmet.push_back(unavailable_error(request.topic.id, device.results.front(), device.device));
    outcome.run.devices.push_back(std::move(device));
  };
  on_each_gpu(choice, observer, since, outcome, sweep_on);
  if (choice.cpu && !observer.interrupted()) sweep_on(OpenDevice::for_cpu());
  if (observer.interrupted()) outcome.run.complete = false;
  return outcome;
}

}  // namespace truepeak::app
