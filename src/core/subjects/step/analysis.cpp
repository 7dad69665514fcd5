#include "core/subjects/step/analysis.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <set>

#include "core/catalog/peaks.hpp"
#include "core/ledger/policy.hpp"
#include "core/subjects/step/board_state.hpp"
#include "core/subjects/step/changes/changes.hpp"
#include "core/subjects/step/offers.hpp"
#include "core/subjects/step/operations.hpp"
#include "core/subjects/step/step_ledger.hpp"

namespace truepeak::core {
namespace {

// A count that lacks more of the multiplies' time than this is not given.
constexpr double most_uncounted = 0.02;
// Kernels of unknown kinds may be multiplies too.
constexpr double most_of_unknown_kinds = 0.1;

bool has_shapes(const Plan& plan) {
  return std::ranges::any_of(
      plan.calls, [](const Call& call) { return call.origin != nullptr && !call.origin->arguments.empty(); });
}

void count_operations(const Plan& plan, const CostModel* model, ProfiledStep& step) {
  double flops = 0;
  double counted_seconds = 0;
  double uncounted_seconds = 0;
  double unknown_seconds = 0;
  std::set<Metric> formats;
  for (const Call& call : plan.calls) {
    if (call.kind == OperationKind::other && !call.name().starts_with("aten::")) unknown_seconds += call.seconds;
    if (!call.is_product() || call.carried_over) continue;
    flops += call.demand.flops();
    (call.demand.is_known() ? counted_seconds : uncounted_seconds) += call.seconds;
    if (call.demand.arithmetic && model != nullptr)
      formats.insert(arithmetic_on(model->board(), *call.demand.arithmetic));
  }
  if (has_shapes(plan) && uncounted_seconds <= most_uncounted * counted_seconds &&
      unknown_seconds <= most_of_unknown_kinds * counted_seconds)
    step.flops = flops;
  if (model == nullptr) return;
  const Board& board = model->board();
  const auto roof = [&](Metric metric) { return Roof{std::string(id_of(metric)), peak(board, metric).value()}; };
  step.mfu_peak = roof(mfu_metric(board));
  if (step.flops) step.mfu = flops / step.seconds / step.mfu_peak->peak;
  formats.insert(mfu_metric(board));
  for (const Metric metric : formats) step.roofs.push_back(roof(metric));
  step.roofs.push_back({"memory", peak(board, Metric::memory_read).value()});
}

// Why a call has no model.
enum class Lack : std::uint8_t { board, whole_graph, graph, shapes, model };

Lack lack_of(const StepSample& sample, const Call& call, bool has_model, bool shapes) {
  if (!has_model) return Lack::board;
  if (call.kernel->full == whole_graph_name) return Lack::whole_graph;
  if (call.origin == nullptr && sample.activities[call.activities[0]].in_graph && sample.is_pytorchs())
    return Lack::graph;
  return shapes ? Lack::model : Lack::shapes;
}

Unjudged describe_lack(Lack lack, const StepSample& sample, const std::string& longest) {
  switch (lack) {
    case Lack::board:
      return {.what = "The board is unknown, so no kernel can be held to it.", .remedy = "Name it with `--gpu`."};
    case Lack::whole_graph:
      return {.what = "The trace shows each CUDA graph as one block.",
              .remedy = "Record it with `nsys profile --cuda-graph-trace=node`."};
    case Lack::graph:
      return {.what = "The kernels of a CUDA graph have no shapes.",
              .remedy = sample.recorded ? "Profile the program once without the graph to have them judged."
                                        : "Also record a step without the graph, and give both traces."};
    case Lack::shapes:
      if (sample.recorded && sample.is_pytorchs()) return {.what = "The kernels were recorded without their shapes."};
      if (sample.recorded)
        return {.what = "The sizes of the kernels' work are unknown, because only PyTorch's profiler records them.",
                .remedy = "In Python, `truepeak.measure` judges one kernel from the sizes that you give it."};
      return {.what = "The trace has no shapes.",
              .remedy = sample.device.format == TraceFormat::pytorch
                            ? "Record it with `torch.profiler.profile(record_shapes=True)`."
                            : "In PyTorch, record it with `torch.profiler.profile(record_shapes=True)` instead."};
    default:
      return {.what = fmt::format("Some kernels have no model, or the trace lacks their sizes. The longest is {}.",
                                  longest),
              .remedy =
                  "In Python, `truepeak.measure` judges one from the sizes that you give it. `truepeak explain --from` "
                  "reads what Nsight Compute says of it."};
  }
}

// What a program does besides the step that was timed.
void add_other_work(const TimedSteps& timed, const Plan& plan, double seconds, std::vector<Unjudged>& list) {
  if (std::abs(seconds / timed.seconds - 1) > policy::advise_above)
    list.push_back(
        {.what = fmt::format("The steps differ in their work, and this is one of them. Their median takes {}.",
                             format_seconds(timed.seconds))});
  if (timed.left_out > policy::advise_above)
    list.push_back({.what = fmt::format("Between these steps, other work takes {:.0f}% of the program's time.",
                                        100 * timed.left_out)});
  const auto has = [&](Phase phase) { return std::ranges::count(plan.calls, phase, &Call::phase) > 0; };
  if (has(Phase::backward) && !has(Phase::optimizer))
    list.push_back({.what = "No optimizer runs in this step. If the program sums the gradients of several batches, "
                            "this is one of them, and the update is left out."});
}

std::vector<Unjudged> list_unjudged(const StepSample& sample, const Plan& plan, const std::vector<CallLosses>& losses,
                                    const Exposure& exposure, bool has_model, std::size_t ranks) {
  const bool shapes = has_shapes(plan) || (sample.recorded && sample.device.format == TraceFormat::pytorch);
  std::map<Lack, std::map<std::string, double>> lacking;
  for (std::size_t i = 0; i < plan.calls.size(); ++i) {
    const auto& seconds = losses[i].seconds;
    if (const auto found = seconds.find(Cause::unjudged); found != seconds.end())
      lacking[lack_of(sample, plan.calls[i], has_model, shapes)][plan.calls[i].name()] += found->second;
  }
  std::vector<Unjudged> list;
  for (const auto& [lack, calls] : lacking) {
    Unjudged part = describe_lack(
        lack, sample, std::ranges::max_element(calls, {}, [](const auto& each) { return each.second; })->first);
    double seconds = 0;
    for (const auto& [name, own] : calls) seconds += own;
    part.seconds = seconds;
    if (seconds > policy::smallest_step / 2 * sample.device.step.seconds || lack == Lack::board)
      list.push_back(std::move(part));
  }
  if (sample.device.step.source == StepSource::whole &&
      (!sample.recorded || sample.activities.size() >= most_events_a_step))
    list.push_back({.what = sample.activities.size() < most_events_a_step
                                ? "No repeating step was found, so the whole trace is taken as one."
                                : fmt::format("No repeating step was found, so the last {} kernels are taken as one.",
                                              most_events_a_step),
                    .remedy = "Record at least three steps, after the program has warmed up."});
  if (sample.recorded && sample.recorded->steps)
    add_other_work(*sample.recorded->steps, plan, sample.device.step.seconds, list);
  if (takes_turns(sample))
    list.push_back({.what = "A kernel's time includes the turns of the other processes, so no fix can be predicted.",
                    .remedy = "Profile the program while each process has a GPU to itself."});
  else if (exposure.unaccounted_seconds() > policy::advise_above * sample.device.step.seconds)
    list.push_back(
        {"The GPU seems idle although its next kernel had been launched. Either the profiler lost kernels, or another "
         "process used the GPU.",
         exposure.unaccounted_seconds(),
         fmt::format("{} for other processes with `truepeak watch`.",
                     sample.recorded ? "Check" : "Record fewer steps, and check")});
  if (!sample.has_launches && !sample.recorded)
    list.push_back({.what = "The trace has no launches, so it does not show why the GPU is idle.",
                    .remedy = "Record the calls of CUDA's API too."});
  if (ranks == 1 && !sample.collectives.empty())
    list.push_back({.what = "One rank's trace cannot tell communication from waiting for a slower rank.",
                    .remedy = sample.recorded ? "Save each rank's trace with `--save-trace`, and give their folder."
                                              : "Give the folder with the traces of all ranks."});
  return list;
}

}  // namespace

std::vector<ProfiledDevice> analyse_steps(std::span<const StepSample> samples, std::span<const Board> other_boards) {
  std::vector<ProfiledDevice> devices;
  std::vector<Plan> plans;
  std::vector<std::unique_ptr<CostModel>> models;
  std::vector<Forecaster> forecasters;
  for (const StepSample& sample : samples) {
    const Plan& plan = plans.emplace_back(plan_of(sample));
    models.push_back(sample.board ? std::make_unique<CostModel>(*sample.board, plan, sample.device.step.seconds,
                                                                clock_read_in(sample))
                                  : nullptr);
    devices.emplace_back(sample.device).step.unprofiled_seconds =
        forecasters.emplace_back(sample, plan, models.back().get()).unprofiled_seconds();
  }
  offer_fixes(forecasters, other_boards, devices);
  for (std::size_t i = 0; i < samples.size(); ++i) {
    const StepSample& sample = samples[i];
    const CostModel* model = models[i].get();
    ProfiledStep& step = devices[i].step;
    const std::vector<CallLosses> losses = losses_of(sample, plans[i], model);
    const Exposure exposure = exposure_of(sample);
    if (sample.uneven) step.mean_seconds = sample.uneven->mean_seconds;
    count_operations(plans[i], model, step);
    list_operations(sample, plans[i], losses, exposure, step);
    step.unjudged = list_unjudged(sample, plans[i], losses, exposure, model != nullptr, samples.size());
    step.ledger = step_ledger(sample, plans[i], model, losses, exposure, step);
  }
  return devices;
}

}  // namespace truepeak::core
