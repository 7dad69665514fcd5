#include "core/subjects/step/board_state.hpp"

#include "core/rules/faults.hpp"
#include "core/rules/rules.hpp"
#include "core/subjects/step/exposure.hpp"

namespace truepeak::core {
namespace {

constexpr double others_blur_from = 0.05;

bool is_fully_busy(const TimedSteps& steps) {
  return steps.idle_seconds < (1 - policy::fully_busy_from) * steps.seconds;
}

}  // namespace

std::optional<double> clock_read_in(const StepSample& sample) {
  return sample.recorded && sample.recorded->steps ? sample.recorded->clock_mhz : std::nullopt;
}

bool takes_turns(const StepSample& sample) {
  const Turns turns = sample.recorded ? sample.recorded->turns : Turns{};
  if (turns.processes + turns.strangers <= 1) return false;
  const double between = exposure_of(sample).unaccounted_seconds() / sample.device.step.seconds;
  return turns.inside_kernels > others_blur_from || std::min(turns.between_kernels, between) > policy::limited_above;
}

Throttling throttling_in(const StepSample& sample, Metric arithmetic) {
  if (!clock_read_in(sample) || !sample.board) return {};
  const Recorded& recorded = sample.recorded.value();
  const Evidence evidence{
      .board = *sample.board,
      .settings = recorded.settings,
      .benchmark = has_tensor_rating(arithmetic) ? multiply_id(arithmetic) : std::string(id_of(arithmetic)),
      .metric = arithmetic,
      .sustained = true,
      .clock_mhz = recorded.clock_mhz,
      .clock_measured = false,
      .any_work = true,
      .fully_busy = is_fully_busy(recorded.steps.value()),
      .conditions = recorded.conditions};
  Throttling throttling{rules::clock_cause(evidence)};
  // A board slows down by design when it has little to do.
  if (throttling.cause &&
      (throttling.cause->kept > 1 || (throttling.cause->cause == Cause::clock && !evidence.fully_busy)))
    throttling.cause.reset();
  throttling.concerns =
      hardware_concerns(evidence, throttling.cause ? std::span(&*throttling.cause, 1) : std::span<Finding>());
  return throttling;
}

}  // namespace truepeak::core
