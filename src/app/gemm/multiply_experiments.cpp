#include "app/gemm/multiply_experiments.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "backends/cuda/nvtx.hpp"
#include "core/catalog/peaks.hpp"
#include "core/catalog/typical.hpp"
#include "core/evidence/statistics.hpp"
#include "core/models/multiply.hpp"
#include "measure/harness.hpp"
#include "measure/stopwatch.hpp"

namespace truepeak::app {
namespace {

using measure::units_for;

constexpr double graph_seconds = 0.001;
constexpr double most_calls_in_a_graph = 200;
constexpr double trial_seconds = 0.003;
// Each proposal costs several calls, which a long multiply cannot afford.
constexpr double longest_proposal_seconds = 0.02;

}  // namespace

GraphPace put_into_graph(measure::Multiply& multiply, measure::Timer& timer, std::uint64_t copies) {
  multiply.use_graph(0);
  multiply.stage();
  multiply.run(1);  // loads the kernel, untimed
  const double seconds = timer.once([&] { multiply.run(1); }, 0).seconds;
  const double call_seconds = std::max(seconds, graph_seconds / most_calls_in_a_graph);
  const std::uint64_t calls = copies * units_for(graph_seconds, static_cast<double>(copies) * call_seconds);
  multiply.use_graph(calls);
  if (calls == 1) return {seconds, calls};
  multiply.run(1);
  return {timer.once([&] { multiply.run(1); }, 0).seconds, calls};
}

// FP4's scales come in blocks of 128 rows.
std::uint64_t smallest_side(std::optional<core::Metric> metric) {
  return metric == core::Metric::tensor_fp4 ? 128 : 64;
}

Experimenter::Experimenter(measure::Target& target)
    : target_(target), timer_(target.timer()), device_(target.device()), board_(core::identify(device_)) {}

// The median of a few short runs, after `load_seconds` in which the clock finds its level.
core::Trial Experimenter::trial(measure::Multiply& multiply, core::Shape shape, double load_seconds,
                                std::uint64_t copies) {
  const GraphPace pace = put_into_graph(multiply, timer_, copies);
  const std::uint64_t units = units_for(trial_seconds, pace.seconds);
  if (load_seconds > 0) multiply.run(units_for(load_seconds, pace.seconds));
  std::vector<core::Sample> samples;
  const std::size_t runs = pace.seconds > 4 * trial_seconds ? 1 : 3;
  while (samples.size() < runs) {
    const measure::Timing timing = timer_.once([&] { multiply.run(units); }, 0);
    samples.push_back({timing.seconds, static_cast<double>(units * pace.calls), timing.clock_mhz});
  }
  multiply.check();
  const core::Sample middle = core::median_sample(samples);
  return {shape, 1 / rate_of(middle), middle.clock_mhz, multiply.tile()};
}

Experimenter::MaybeTrial Experimenter::if_possible(std::string_view name, const std::function<core::Trial()>& run) try {
  const cuda::NvtxRange range(name);
  return run();
} catch (const measure::CannotRun& error) {
  left_out_.push_back(fmt::format("`{}` ({})", name, error.what()));
  return std::nullopt;
}

// Half the depth less and more, in whole cache lines, so that the rows are aligned as before.
void Experimenter::vary_depth(const measure::MultiplyJob& job, const measure::Multiply& multiply, core::Metric metric,
                              core::Experiments& runs) {
  const auto at_depth = [&](std::string_view name, std::uint64_t depth) {
    const core::Shape shape{job.shape.m, job.shape.n, depth};
    return if_possible(name, [&] { return trial(*multiply.at_shape(shape), shape); });
  };
  const std::uint64_t k = job.shape.k;
  const auto line = static_cast<std::uint64_t>(core::Alignment::whole_line / element_bytes(metric).input);
  const std::uint64_t step = std::max(line, k / 2 / line * line);
  runs.shallow = at_depth("shallow", k > step ? k - step : k + 2 * step);
  runs.deep = at_depth("deep", k + step);
  if (runs.deep || step < 2 * line) return;
  const std::uint64_t nearer = k - step / 2 / line * line;
  const std::size_t refused = left_out_.size() - 1;
  runs.deep = at_depth("deep", nearer);
  if (runs.deep) left_out_[refused] += fmt::format(", so k = {} was used instead", nearer);
}

void Experimenter::try_other_proposals(measure::Multiply& multiply, core::Shape shape, core::Experiments& runs) {
  constexpr double most_seconds = 0.16;
  const cuda::NvtxRange range("best");
  const measure::Stopwatch since;
  MaybeTrial first;
  for (std::size_t proposal = 0; proposal < multiply.proposals() && since.seconds() < most_seconds; ++proposal) {
    multiply.choose(proposal);
    core::Trial timed;
    try {
      timed = trial(multiply, shape);
    } catch (const measure::CannotRun&) {
      return;  // the library withdrew a proposal of its own
    }
    if (first) {
      runs.other_proposals_timed = static_cast<int>(proposal);
      const core::Trial rival = runs.best.value_or(*first);
      if (measure::is_clear_gain({timed.seconds, timed.clock_mhz}, {rival.seconds, rival.clock_mhz})) runs.best = timed;
    } else {
      first = timed;
    }
    if (timed.seconds > longest_proposal_seconds) return;
  }
}

core::Trial Experimenter::call_by_call(measure::Multiply& multiply, core::Shape shape) {
  constexpr std::uint64_t calls = 500;
  multiply.use_graph(0);
  multiply.stage();
  const measure::Timing timing = timer_.once([&] { multiply.run(calls); }, 0);
  multiply.check();
  return {shape, timing.seconds / calls, timing.clock_mhz};
}

// Reading other copies evicts the operands. Flushing L2 with writes would leave dirty lines, whose eviction the
// multiply would pay for.
Experimenter::MaybeTrial Experimenter::out_of_l2(const measure::MultiplyJob& job, const measure::Multiply& multiply,
                                                 core::Metric metric) {
  constexpr double times_l2 = 3;
  // Each copy is a node of the graph, which takes time to record.
  constexpr double most_copies = 1024;
  const auto l2_bytes = static_cast<double>(device_.gpu.value().l2_bytes);
  const double operand_bytes = static_cast<double>(job.batch) * static_cast<double>(job.shape.m + job.shape.n) *
                               static_cast<double>(job.shape.k) * element_bytes(metric).input;
  const double copies = std::ceil(times_l2 * l2_bytes / operand_bytes);
  if (core::traffic_of({.shape = job.shape, .batch = job.batch}, metric) > l2_bytes || copies > most_copies)
    return std::nullopt;
  const auto count = static_cast<std::uint64_t>(copies);
  return if_possible("cold", [&] { return trial(*multiply.on_copies(count), job.shape, 0, count); });
}

Experimenter::MaybeTrial Experimenter::once_for_the_format(
    std::string_view name, const measure::MultiplyJob& job, const std::function<core::Shape()>& shape_of,
    const std::function<core::Trial(measure::Multiply&, core::Shape)>& run) {
  core::Shape shape;
  try {
    shape = shape_of();
  } catch (const measure::CannotRun& error) {
    left_out_.push_back(fmt::format("`{}` ({})", name, error.what()));
    return std::nullopt;
  }
  // No experiment may be the measured run under another name.
  if (shape == job.shape) shape.k = shape.k >= 256 ? shape.k / 4 * 3 : 2 * shape.k;
  const std::string key = job.benchmark + " " + to_string(shape);
  if (shared_trials_.contains(key)) return shared_trials_.at(key);
  auto timed = if_possible(name, [&] {
    core::Trial result = run(*target_.make_multiply({job.benchmark, shape}), shape);
    result.time_share = timer_.time_share();
    return result;
  });
  if (timed) shared_trials_[key] = *timed;
  return timed;
}

Experimenter::MaybeTrial Experimenter::control(const measure::MultiplyJob& job, core::Metric metric) {
  if (!core::peak(board_, metric)) return std::nullopt;
  const auto shape_of = [&] { return target_.checkup_shape(measure::benchmark_named(job.benchmark)); };
  return once_for_the_format("control", job, shape_of, [&](measure::Multiply& multiply, core::Shape shape) {
    const auto share = [&](const core::Trial& each) {
      return each.clock_mhz ? share_of_peak(each, board_, metric) : 1;
    };
    const double healthy = core::typical(board_, job.benchmark).value().suspect_below;
    core::Trial best = trial(multiply, shape);
    // Neither a poor first pick nor a passing disturbance may condemn the board.
    for (std::size_t retry = 1; retry <= multiply.proposals() && share(best) < healthy; ++retry) {
      multiply.choose(retry % multiply.proposals());
      if (const core::Trial other = trial(multiply, shape); share(other) > share(best)) best = other;
    }
    return best;
  });
}

Experimenter::MaybeTrial Experimenter::minimal(const measure::MultiplyJob& job, core::Metric metric) {
  const std::uint64_t side = smallest_side(metric);
  const core::Shape smallest{side, side, 64};
  return once_for_the_format(
      "minimal", job, [&] { return smallest; },
      [&](measure::Multiply& multiply, core::Shape shape) { return trial(multiply, shape); });
}

core::Experiments Experimenter::run(const measure::MultiplyJob& job, measure::Multiply& multiply, std::size_t proposal,
                                    core::Metric metric) {
  const auto reshaped = [&](std::string_view name, core::Shape shape, double load_seconds) {
    measure::MultiplyJob other = job;
    other.shape = shape;
    return if_possible(name, [&] { return trial(*target_.make_multiply(other), shape, load_seconds); });
  };
  left_out_.clear();
  core::Experiments runs{.tile = multiply.tile(), .other_proposals_timed = 0};
  vary_depth(job, multiply, metric, runs);
  runs.cold = out_of_l2(job, multiply, metric);
  const core::Work work{.shape = job.shape, .batch = job.batch, .layout = job.layout};
  const bool narrow = needs_narrow_loads(metric, alignment_of(work, metric));
  if (runs.tile && !narrow) {
    const core::Shape filled =
        filled_shape(job.shape, tiling_of(*runs.tile, job.shape, job.batch), device_.gpu.value().sms);
    if (filled.operations() > 1.05 * job.shape.operations()) runs.fuller = reshaped("fuller", filled, 0);
  }
  if (runs.deep && runs.deep->seconds < graph_seconds / 10)
    runs.eager = if_possible("eager", [&] { return call_by_call(multiply, job.shape); });
  // With narrow loads the time is better spent on the padded multiply, which gains far more.
  const double longest = (narrow ? 0.25 : 0.6) * longest_proposal_seconds;
  const bool too_long = runs.shallow && runs.shallow->shape.k < job.shape.k && runs.shallow->seconds > longest;
  if (proposal == 0 && !too_long) try_other_proposals(multiply, job.shape, runs);
  // Narrow loads leave power to spare, so the padded multiply needs time to reach its own clock.
  if (const core::Shape padded = padded_shape(work, metric); padded != job.shape)
    runs.padded = reshaped("padded", padded, narrow ? 1.5 * measure::handover_seconds : 0);
  // Last, so that the runs above follow the measured one while its clock still holds.
  runs.control = control(job, metric);
  runs.minimal = minimal(job, metric);
  if (!left_out_.empty()) {
    notes_.push_back(fmt::format("These experiments could not be run for {}, {}: {}.", job.benchmark,
                                 to_string(job.shape), fmt::join(left_out_, "; ")));
  }
  return runs;
}

}  // namespace truepeak::app
