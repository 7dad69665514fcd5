#include "core/subjects/step/forecast.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/base/text.hpp"
#include "core/catalog/peaks.hpp"
#include "core/subjects/step/board_state.hpp"
#include "core/subjects/step/changes/changes.hpp"
#include "core/subjects/step/replay.hpp"

namespace truepeak::core {
namespace {

constexpr double step_error = 0.03;   // between two runs of one program
constexpr double graph_error = 0.12;  // the profiler blurs kernels of a microsecond or two
constexpr double host_error = 0.35;   // in the host's time without the profiler
// Joins the time that a kernel needs for its bytes and the time that it needs for its instructions.
constexpr double limits_overlap = 3;

struct Rule {
  Change change;
  ChangeRule apply;
  bool changes_the_work;  // with a setting of PyTorch's, by a model of the board
};

// In the order in which they are made together.
constexpr auto change_rules = std::to_array<Rule>({
    {Change::fused_attention, fuse_attention, true},
    {Change::bf16, use_autocast, true},
    {Change::tf32, allow_tf32, true},
    {Change::pad, pad_sizes, true},
    {Change::channels_last, put_channels_last, true},
    {Change::fused_optimizer, fuse_optimizer, true},
    {Change::compile, compile_model, true},
    {Change::prefetch, prefetch_data, false},
    {Change::overlap_copies, overlap_copies, false},
    {Change::cuda_graph, capture_graph, false},
});

// The compiler also pads and reorders, but those have fixes and places of their own.
Place place_of_largest_gain(const Plan& before, const Plan& after, Change change) {
  std::map<std::pair<std::string, std::string>, double> gains;
  std::pair<double, const Call*> best{-HUGE_VAL, nullptr};
  for (std::size_t i = 0; i < before.calls.size(); ++i) {
    const Call& call = before.calls[i];
    if (change == Change::compile && call.is_product()) continue;
    const double gain = gains[{call.name(), call.demand.shape}] +=
        change == Change::cuda_graph ? call.launches : call.seconds - after.calls[i].seconds;
    if (gain > best.first) best = {gain, &call};
  }
  return best.second != nullptr ? best.second->place() : Place{};
}

// A kernel that is slower than its bytes explain is limited by its instructions, which follow the SMs.
double seconds_on(const CostModel& here, const CostModel& there, const Call& call) {
  const auto cost = here.cost_of(call.demand);
  const auto other = there.cost_of(call.demand);
  const double by_memory = here.bandwidth() / there.bandwidth();
  const double by_instructions = here.cycles_a_second() / there.cycles_a_second();
  if (call.is_product()) {
    const double own = call.seconds - call.relayout_seconds;
    const Metric metric = call.demand.arithmetic.value_or(Metric::tensor_fp16);
    const double by_rate = here.multiply_rate(arithmetic_on(here.board(), metric)) /
                           there.multiply_rate(arithmetic_on(there.board(), metric));
    if (!cost || !other) return own * by_rate + call.relayout_seconds * by_memory;
    const double modelled = std::min(own, cost->total());
    return modelled * other->total() / cost->total() + (own - modelled) * by_instructions +
           call.relayout_seconds * by_memory;
  }
  const double start = std::min(call.seconds, call.launches * here.cost_of({Traffic{}}).value().start);
  const double running = call.seconds - start;
  if (!cost || !other || cost->memory == 0)
    return start +
           running * (call.family ? std::pow(by_memory, 2.0 / 3) * std::cbrt(by_instructions) : by_instructions);
  const double moving = std::min(running, cost->memory);
  const double computing =
      std::pow(std::pow(running, limits_overlap) - std::pow(moving, limits_overlap), 1 / limits_overlap);
  return start + std::pow(std::pow(moving * other->memory / cost->memory, limits_overlap) +
                              std::pow(computing * by_instructions, limits_overlap),
                          1 / limits_overlap);
}

}  // namespace

Forecaster::Forecaster(const StepSample& sample, const Plan& traced, const CostModel* model)
    : sample_(sample),
      own_(traced),
      model_(model),
      board_ratio_(model != nullptr ? ratio_of_multiplies(traced, *model).value_or(1) : 1),
      replayed_(replay(sample, traced)) {
  Plan profiled = traced;
  profiled.profiled = true;
  const double seconds = sample.device.step.seconds;
  unprofiled_ = seconds - std::max(0.0, std::min(seconds, replay(sample, profiled)) - replayed_);
  for (Call& call : own_.calls)
    for (const std::size_t index : call.activities) call.seconds -= sample.activities[index].waits_for_ranks;
}

bool Forecaster::can_change_the_work() const { return model_ != nullptr && sample_.is_pytorchs(); }

double Forecaster::step_of(const Plan& plan) const {
  return with_remainder(replay(sample_, plan), replayed_, unprofiled_);
}

StepEstimate Forecaster::estimate(Plan plan, double error) const {
  if (model_ != nullptr) {
    // A step that has become denser in multiplies runs them at a lower clock.
    const CostModel after(model_->board(), plan, step_of(plan), clock_read_in(sample_));
    const double slower = model_->clock_mhz(Metric::tensor_bf16) / after.clock_mhz(Metric::tensor_bf16);
    for (Call& call : plan.calls) {
      const auto cost = model_->cost_of(call.demand);
      if (!cost || !has_tensor_rating(call.demand.arithmetic.value_or(Metric::fp32))) continue;
      // A changed call has the time of a healthy board, and any other has already lost what this board lost.
      const double factor = call.changed ? std::max(slower, board_ratio_ > slow_board_above ? board_ratio_ : 0)
                                         : std::max(std::min(slower, 1.0), slower / std::max(1.0, board_ratio_));
      call.seconds *= std::lerp(factor, 1.0, (cost->memory + cost->start) / cost->total());
    }
  }
  const auto at_edge = [&](double sign) {
    Plan edge = plan;
    for (Call& call : edge.calls) {
      if (call.changed) call.seconds *= 1 + sign * error;
      call.host_share *= 1 + sign * host_error;
    }
    return step_of(edge) * (1 + sign * (plan.graphed ? graph_error : step_error));
  };
  // Quicker calls do not always replay as a quicker step, and the range must hold the estimate even then.
  const double step = step_of(plan);
  return {step, std::min(at_edge(-1), step * (1 - step_error)), std::max(at_edge(1), step * (1 + step_error))};
}

std::vector<Fix> Forecaster::fixes() const {
  std::vector<Fix> fixes;
  if (takes_turns(sample_) || (sample_.recorded && !sample_.recorded->steps)) return fixes;
  for (const Rule& rule : change_rules) {
    if (rule.changes_the_work && !can_change_the_work()) continue;
    Plan plan = own_;
    auto applied = rule.apply({sample_, model_}, plan);
    if (!applied) continue;
    Place place = applied->place ? *applied->place : place_of_largest_gain(own_, plan, rule.change);
    fixes.push_back({estimate(std::move(plan), applied->error), applied->cause, rule.change, applied->title,
                     applied->advice, sample_.is_pytorchs() ? applied->code : "", std::move(place)});
    // The compiler recognises some ways of writing attention, and fuses them.
    if (rule.change == Change::compile && fixes.front().change == Change::fused_attention)
      fixes.back().low = std::min(fixes.back().low, all_of(std::array{Change::fused_attention, Change::compile}).low);
  }
  return fixes;
}

Combination Forecaster::all_of(std::span<const Change> changes) const {
  Plan plan = own_;
  std::vector<Change> made;
  double error = 0;
  for (const Rule& rule : change_rules) {
    if (std::ranges::count(changes, rule.change) == 0 || (rule.changes_the_work && !can_change_the_work())) continue;
    // After autocast, TF32 finds nothing left to change.
    const auto applied = rule.apply({sample_, model_}, plan);
    if (!applied) continue;
    made.push_back(rule.change);
    error = std::max(error, applied->error);
  }
  return {estimate(std::move(plan), error), made};
}

BoardPrediction Forecaster::on(const Board& board) const {
  BoardPrediction prediction{board.name, own_seconds()};
  const double left_out = sample_.device.step.seconds - prediction.seconds;
  Plan plan = own_;
  const auto from = peak(model_->board(), Metric::pcie_h2d);
  const auto to = peak(board, Metric::pcie_h2d);
  // The clock there depends on the step's length, and the reverse.
  for (int round = 0; round < 3; ++round) {
    const CostModel there(board, plan, prediction.seconds + left_out);
    for (std::size_t i = 0; i < plan.calls.size(); ++i) {
      const Call& call = own_.calls[i];
      const Activity& first = sample_.activities[call.activities[0]];
      if (call.kind == OperationKind::transfer && !first.pageable && from && to)
        plan.calls[i].seconds = call.seconds * *from / *to;
      if (call.kind != OperationKind::transfer && call.kind != OperationKind::communication)
        plan.calls[i].seconds = seconds_on(*model_, there, call);
    }
    prediction.seconds = step_of(plan);
  }
  for (const Call& call : own_.calls) {
    if (call.kind == OperationKind::communication)
      prediction.notes.emplace_back("Communication is taken to last as long as in the trace.");
    const auto metric = call.demand.arithmetic;
    if (metric && format_of(arithmetic_on(board, *metric)) != format_of(*metric))
      prediction.notes.push_back(fmt::format("The {} has no tensor cores for {}, so that work is taken to run in {}.",
                                             board.name, format_of(*metric), format_of(arithmetic_on(board, *metric))));
  }
  if (board.memory_gb < model_->board().memory_gb)
    prediction.notes.push_back(
        fmt::format("The {} has less memory, {:g} GB, and the trace does not say whether the program fits.", board.name,
                    board.memory_gb.value_or(0)));
  remove_repeats(prediction.notes);
  return prediction;
}

}  // namespace truepeak::core
