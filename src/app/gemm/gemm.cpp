#include "app/gemm/gemm.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "app/devices/failures.hpp"
#include "app/gemm/multiply_study.hpp"
#include "core/catalog/peaks.hpp"
#include "core/catalog/typical.hpp"
#include "core/evidence/asked_metric.hpp"
#include "core/models/multiply.hpp"
#include "core/subjects/device/device_verdict.hpp"

namespace truepeak::app {
namespace {

core::Result result_for(const MultiplyJob& job) {
  return {.id = job.benchmark,
          .params = {{"shape", to_string(job.shape)},
                     {"batch", job.batch},
                     {"layout", std::string(id_of(job.layout))},
                     {"format", job.benchmark.substr(job.benchmark.find('.') + 1)},
                     {"data", std::string(id_of(job.data))}},
          .metric = measure::benchmark_named(job.benchmark).metric};
}

class GemmSession {
 public:
  GemmSession(const OpenDevice& opened, const GemmRequest& request, const Observer& observer)
      : request_(request),
        observer_(observer),
        study_(opened, request.plan, observer),
        failures_(opened.sensor()),
        run_{{.device = opened.target().device()}} {}

  void measure_all() {
    const auto& jobs = request_.jobs.multiplies;
    for (std::size_t done = 0; done < jobs.size() && !observer_.interrupted(); ++done) {
      observer_.on_step(to_string(jobs[done].shape), done, jobs.size());
      measure({jobs[done]});
    }
  }

  void find(const MultiplyJob& kind) {
    core::Result failure = result_for(kind);
    failure.params.erase("shape");
    std::vector<std::pair<const char*, Contender>> winners;
    failures_.run_and_check(failure,
                            [&] { winners = request_.cold ? search_cold(kind, failure) : search(kind, failure); });
    if (failure.failed()) winners.clear();
    if (failure.failed() || failure.unavailable()) run_.results.push_back(failure);
    // A shape may have won by one lucky trial, so the winners are timed afresh.
    for (const auto& [goal, winner] : winners) measure(winner).params["fastest"] = goal;
  }

  core::DeviceRun finish() {
    run_.cut_short = failures_.device_failed() || observer_.interrupted();
    run_.health = failures_.health();
    run_.notes = study_.notes();
    return std::move(run_);
  }

 private:
  core::Result& measure(const Contender& contender) {
    core::Result& result = run_.results.emplace_back(result_for(contender.job));
    failures_.run_and_check(result, [&] {
      study_.measure(contender, result);
      if (request_.cold) std::get<core::Measured>(result.outcome).cold = study_.cold_calls(contender.job);
    });
    return result;
  }

  [[nodiscard]] std::vector<core::Shape> shapes_to_try(core::Metric metric, std::size_t count) const {
    const core::Board board = core::identify(run_.device);
    if (metric == core::Metric::fp64 && core::peak(board, core::Metric::tensor_fp64))
      metric = core::Metric::tensor_fp64;
    if (!core::peak(board, metric)) throw measure::CannotRun("this board has no known peak for this number format");
    const double bytes = static_cast<double>(run_.device.gpu.value().memory_bytes) / 4;
    auto shapes = (request_.cold ? core::promising_cold_shapes : core::promising_shapes)(board, metric, bytes, count);
    if (shapes.empty()) throw measure::CannotRun("too little device memory for any large shape");
    return shapes;
  }

  // Keeps the shape at hand in the parameters of `failure`.
  std::vector<std::pair<const char*, Contender>> search(MultiplyJob job, core::Result& failure) {
    constexpr double burst_seconds = 28;
    constexpr std::size_t finalists = 14;
    const measure::Stopwatch since;
    const auto shapes = shapes_to_try(failure.metric.value(), 64);
    const std::size_t steps = shapes.size() + (request_.plan.bursts_only ? 0 : finalists);
    std::vector<Contender> field;
    for (const core::Shape shape : shapes) {
      if (observer_.interrupted()) return {};
      if (!field.empty() && since.seconds() > burst_seconds) break;
      job.shape = shape;
      failure.params["shape"] = to_string(shape);
      observer_.on_step(to_string(shape) + ", burst", field.size(), steps);
      field.push_back(study_.fastest_proposal(job));
    }
    std::ranges::sort(field, std::greater<>{}, &Contender::rate);
    const Contender burst = field.front();
    if (request_.plan.bursts_only) return {{"burst", burst}};

    field.resize(std::min(field.size(), finalists));
    std::size_t done = shapes.size();
    for (Contender& contender : field) {
      if (observer_.interrupted()) return {};
      observer_.on_step(to_string(contender.job.shape) + ", sustained", done++, steps);
      failure.params["shape"] = to_string(contender.job.shape);
      contender.rate = study_.sustained_rate(contender);
    }
    const Contender& sustained = *std::ranges::max_element(field, {}, &Contender::rate);
    if (sustained.job.shape == burst.job.shape) return {{"burst and sustained", burst}};
    return {{"sustained", sustained}, {"burst", burst}};
  }

  // The first heat compares m and n in calls of one length. The next ones look for the length at which the leaders are
  // fastest, which depends on the power. Each gives a shape more time, because the clock's swings mar a short trial.
  std::vector<std::pair<const char*, Contender>> search_cold(MultiplyJob job, core::Result& failure) {
    struct Heat {
      std::size_t leaders;
      std::vector<double> depths;
      double seconds;
    };
    const Heat heats[] = {{64, {1}, 16}, {6, {0.5, 0.71, 1, 1.41, 2}, 14}, {4, {0.84, 1, 1.19}, 12}, {4, {1}, 9}};
    std::size_t steps = 0;
    for (const Heat& heat : heats) steps += heat.leaders * heat.depths.size();
    std::size_t done = 0;
    std::vector<core::Shape> ranking = shapes_to_try(failure.metric.value(), heats[0].leaders);
    for (const auto& [leaders, depths, seconds] : heats) {
      const auto field = core::at_depths(std::span(ranking).first(std::min(leaders, ranking.size())), depths);
      const double each = 0.9 * seconds / static_cast<double>(field.size());
      std::multimap<double, core::Shape, std::greater<>> by_rate;
      const measure::Stopwatch since;
      for (const core::Shape shape : field) {
        if (observer_.interrupted()) return {};
        // A round has a least length, so the last shapes may find no time.
        if (since.seconds() > seconds) break;
        job.shape = shape;
        failure.params["shape"] = to_string(shape);
        observer_.on_step(to_string(shape), done++, steps);
        by_rate.emplace(study_.cold_rate(job, each), shape);
      }
      ranking.clear();
      for (const auto& [rate, shape] : by_rate) ranking.push_back(shape);
      if (request_.plan.bursts_only) break;
    }
    job.shape = ranking.front();
    return {{"cold", {job}}};
  }

  const GemmRequest& request_;
  const Observer& observer_;
  MultiplyStudy study_;
  Failures failures_;
  core::DeviceRun run_;
};

}  // namespace

std::string multiply_benchmark(std::string_view metric) {
  const core::AskedMetric asked = core::read_metric(metric);
  if (is_sparse(asked.metric)) {
    throw core::BadInput("`gemm` times only dense multiplies",
                         fmt::format("`truepeak run {}` measures that peak", id_of(asked.metric)));
  }
  if (!is_compute(asked.metric))
    throw core::BadInput(fmt::format("{} is not a matrix multiply", id_of(asked.metric)),
                         "give a format such as bf16, fp8 or fp32");
  return asked.benchmark.value_or(core::multiply_id(asked.metric));
}

Outcome<core::GemmRun> gemm(const GemmRequest& request, const Observer& observer) {
  measure::Stopwatch since;
  const DeviceChoice choice = choose_devices(request.devices);
  if (choice.gpus.empty() || choice.cpu) {
    throw core::DeviceUnusable(
        "`truepeak gemm` needs an NVIDIA GPU",
        "`truepeak explain --gpu NAME --metric bf16 --shape MxNxK` says what to expect without one");
  }
  Outcome<core::GemmRun> outcome{{new_run_info(choice.notes)}};
  std::ranges::copy(request.jobs.notes, std::back_inserter(outcome.run.notes));
  on_each_gpu(choice, observer, since, outcome, [&](const OpenDevice& opened) {
    GemmSession session(opened, request, observer);
    request.find ? session.find(*request.find) : session.measure_all();
    core::DeviceRun device = session.finish();
    finish_device(opened, since, device, outcome.run);
    for (const core::Result& result : device.results) {
      if (!result.unavailable() || !outcome.unmet.empty()) continue;
      const auto shape = core::work_of(result).shape;
      outcome.unmet.push_back(
          unavailable_error(result.id + (shape ? " of " + to_string(*shape) : ""), result, device.device));
    }
    core::explain_results(outcome.run.devices.emplace_back(std::move(device)));
  });
  if (observer.interrupted()) outcome.run.complete = false;
  if (!outcome.run.complete) core::mark_cut_short(outcome.run.devices, false);
  return outcome;
}

}  // namespace truepeak::app
