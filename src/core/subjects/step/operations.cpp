#include "core/subjects/step/operations.hpp"

#include <algorithm>
#include <numeric>

namespace truepeak::core {
namespace {

// A smaller loss does not colour an operation.
constexpr double worth_naming_from = 0.25;
// The timeline is drawn about this many points wide, so shorter stretches are joined.
constexpr double finest_stretches = 1500;
constexpr std::size_t most_operations = 5000;

std::optional<Cause> main_cause(const std::map<Cause, double>& losses, double seconds) {
  std::optional<Cause> largest;
  double most = worth_naming_from * seconds;
  for (const auto& [cause, lost] : losses) {
    if (cause == Cause::clock || cause == Cause::practical_ceiling || cause == Cause::unexplained || lost <= most)
      continue;
    largest = cause;
    most = lost;
  }
  return largest;
}

void add(std::optional<double>& sum, double value) { sum = sum.value_or(0) + value; }

void add_call(ProfiledOperation& operation, const Call& call, std::optional<double> attainable) {
  ++operation.calls;
  operation.seconds += call.seconds;
  if (attainable) add(operation.attainable_seconds, *attainable);
  if (call.is_product() && call.demand.is_known()) add(operation.flops, call.demand.flops());
  if (call.demand.is_known() && (attainable || call.is_product())) add(operation.bytes, call.demand.bytes());
}

// What the places of several calls have in common.
void narrow_module(std::string& module, const std::string& other) {
  const auto [mine, theirs] = std::ranges::mismatch(module, other);
  if (mine == module.end() && (theirs == other.end() || *theirs == '/')) return;
  const auto slash = module.rfind('/', static_cast<std::size_t>(mine - module.begin()));
  module.resize(slash == std::string::npos ? 0 : slash);
}

std::vector<Stretch> stretches_of(const StepSample& sample, const Plan& plan, const std::vector<CallLosses>& losses,
                                  const Exposure& exposure,
                                  const std::vector<std::optional<std::uint32_t>>& rank_of_call) {
  std::vector<Stretch> stretches;
  for (std::size_t i = 0; i < plan.calls.size(); ++i) {
    const auto cause = main_cause(losses[i].seconds, plan.calls[i].seconds);
    for (const std::size_t index : plan.calls[i].activities) {
      const Activity& activity = sample.activities[index];
      const auto row = rank_of_call[i];
      const double wait = activity.waits_for_ranks;
      if (wait > 0) stretches.push_back({activity.start, wait, activity.stream, Cause::slowest_rank, row});
      stretches.push_back({activity.start + wait, activity.seconds - wait, activity.stream,
                           sample.name_of(activity).role == KernelRole::relayout ? Cause::layout : cause, row});
    }
  }
  for (const Idle& idle : exposure.idle)
    stretches.push_back({.start = idle.start, .seconds = idle.seconds, .cause = idle.cause});
  std::ranges::stable_sort(stretches, {}, &Stretch::start);
  return stretches;
}

// Fills each slot of time with the cause that has most of it, so that a step of any length draws quickly.
std::vector<Stretch> joined(std::vector<Stretch> stretches, double step_seconds) {
  const double finest = step_seconds / finest_stretches;
  std::ranges::stable_sort(stretches, {}, &Stretch::stream);
  std::vector<Stretch> result;
  double longest = 0;
  for (const Stretch& stretch : stretches) {
    Stretch* last = result.empty() ? nullptr : &result.back();
    const bool is_idle = !stretch.stream;
    const bool joins = last != nullptr && last->stream == stretch.stream && stretch.start - last->start < finest &&
                       stretch.seconds < finest;
    if (!joins) {
      result.push_back(stretch);
      longest = stretch.seconds;
      continue;
    }
    // Idle time keeps its sum, since the work runs between its pieces.
    last->seconds = is_idle ? last->seconds + stretch.seconds
                            : std::max(last->seconds, stretch.start + stretch.seconds - last->start);
    if (stretch.seconds > longest) *last = {last->start, last->seconds, last->stream, stretch.cause, stretch.operation};
    longest = std::max(longest, stretch.seconds);
  }
  std::ranges::stable_sort(result, {}, &Stretch::start);
  return result;
}

}  // namespace

void list_operations(const StepSample& sample, const Plan& plan, const std::vector<CallLosses>& losses,
                     const Exposure& exposure, ProfiledStep& step) {
  std::map<std::tuple<std::string_view, std::string_view, std::string_view, OperationKind, bool>, std::size_t> by_name;
  std::vector<ProfiledOperation> operations;
  std::vector<std::map<Cause, double>> lost;
  std::vector<std::size_t> row_of_call;
  for (std::size_t i = 0; i < plan.calls.size(); ++i) {
    const Call& call = plan.calls[i];
    const auto attainable = losses[i].attainable;
    const Place place = call.place();
    const auto [row, is_new] = by_name.try_emplace(
        {call.name(), call.demand.shape, call.demand.format, call.kind, attainable.has_value()}, operations.size());
    if (is_new) {
      operations.push_back({call.name(), call.kind, call.demand.shape, call.demand.format, place.module, place.source});
      lost.emplace_back();
    }
    row_of_call.push_back(row->second);
    ProfiledOperation& operation = operations[row->second];
    narrow_module(operation.module, place.module);
    add_call(operation, call, attainable);
    for (const auto& [cause, seconds] : losses[i].seconds) lost[row->second][cause] += seconds;
  }
  std::vector<std::size_t> order(operations.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater{}, [&](std::size_t i) { return operations[i].seconds; });
  order.resize(std::min(order.size(), most_operations));
  std::vector<std::optional<std::uint32_t>> rank_of_row(operations.size());
  for (const std::size_t row : order) {
    rank_of_row[row] = static_cast<std::uint32_t>(step.operations.size());
    operations[row].cause = main_cause(lost[row], operations[row].seconds);
    step.operations.push_back(operations[row]);
  }

  std::vector<std::optional<std::uint32_t>> rank_of_call;
  for (const std::size_t row : row_of_call) rank_of_call.push_back(rank_of_row[row]);
  step.timeline = joined(stretches_of(sample, plan, losses, exposure, rank_of_call), step.seconds);
}

}  // namespace truepeak::core
