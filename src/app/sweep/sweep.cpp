#include "app/sweep/sweep.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "app/devices/attempt.hpp"
#include "app/devices/error_counters.hpp"
#include "app/sweep/sweep_point.hpp"
#include "backends/cuda/nvtx.hpp"
#include "core/base/text.hpp"
#include "core/models/kernels.hpp"
#include "core/subjects/sweep/swept.hpp"
#include "platform/processors.hpp"

namespace truepeak::app {
namespace {

std::vector<core::Cache> caches_for(core::Subject subject, const core::Device& device) {
  std::vector<core::Cache> caches;
  if (!device.gpu) {
    for (const auto& [level, bytes] : platform::data_cache_bytes(platform::usable_cores()))
      caches.push_back({fmt::format("L{}", level), bytes});
    return caches;
  }
  // The driver does not give L1's size. From Volta on it is the memory that shared memory comes from.
  if (subject == core::Subject::latency && core::parse_number<double>(device.gpu->capability) >= 7)
    caches.push_back({"L1", static_cast<std::uint64_t>(core::shared_memory_kib(core::identify(device)) * 1024)});
  if (subject != core::Subject::transfer && device.gpu->l2_bytes > 0) caches.push_back({"L2", device.gpu->l2_bytes});
  return caches;
}

std::pair<Checked, core::Sweep> measure_points(const OpenDevice& opened, const SweepRequest& request,
                                               const Observer& observer) {
  const core::SweepTopic& topic = request.topic;
  Checked checked{.run = {{.device = opened.target().device()}}};
  core::Sweep sweep{.axis = request.axis,
                    .parameter = std::string(core::parameter_of(topic.subject)),
                    .caches = caches_for(topic.subject, checked.run.device)};
  const auto values = core::sweep_values(topic, request.range, checked.run.device, sweep.caches);
  PointMeter meter(opened.target(), request, observer);
  ErrorCounters errors(opened.sensor());
  const cuda::NvtxRange benchmark(topic.id);
  for (std::size_t done = 0; done < values.size() && checked.complete && !observer.interrupted(); ++done) {
    double value = values[done];
    const std::string label = core::value_text(topic.subject, value);
    observer.on_step(fmt::format("{}, {}", topic.id, label), done, values.size());
    const cuda::NvtxRange point(label);
    core::Result result = meter.result_at(value);
    checked.complete = attempt(result, [&] {
      if (done == 0) sweep.floor_seconds = meter.floor_seconds();
      value = meter.measure(value, sweep.values.empty() ? 0 : sweep.values.back(), result);
    });
    // Reading the counters takes as long as a short point, and they keep their counts.
    if (done % 32 == 0 || done + 1 == values.size() || observer.interrupted()) errors.check(result);
    if (sweep.values.empty() || value > sweep.values.back()) {
      sweep.values.push_back(value);
      checked.run.results.push_back(std::move(result));
    } else if (result.failed()) {
      checked.run.results.back().outcome = result.outcome;  // by the error counters
    }
  }
  checked.complete = checked.complete && !observer.interrupted();
  checked.run.health = errors.health();
  core::explain_sweep(checked.run, sweep);
  return {std::move(checked), std::move(sweep)};
}

}  // namespace

Outcome<core::SweepRun> sweep(const SweepRequest& request, const Observer& observer) {
  measure::Stopwatch since;
  core::check_range(request.topic, request.range);
  const DeviceChoice choice = choose_devices(request.devices);
  Outcome<core::SweepRun> outcome{{new_run_info(choice.notes)}};
  const auto sweep_on = [&](const OpenDevice& opened) {
    auto [checked, curve] = measure_points(opened, request, observer);
    checked.run.seconds = since.seconds();
    const auto& results = checked.run.results;
    if (!results.empty() && std::ranges::all_of(results, &core::Result::unavailable)) {
      outcome.unmet.emplace_back(fmt::format("{} is unavailable on {}: {}", request.topic.id, checked.run.device.name,
                                             results.front().reason()));
    }
    outcome.run.devices.push_back({finish_device(opened, std::move(checked), outcome.run), std::move(curve)});
  };
  on_each_gpu(choice, observer, since, outcome, sweep_on);
  if (choice.cpu && !observer.interrupted()) sweep_on(OpenDevice::for_cpu());
  if (observer.interrupted()) outcome.run.complete = false;
  return outcome;
}

}  // namespace truepeak::app
