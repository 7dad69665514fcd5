// What torch.compile makes of a step. A trace does not say which tensor feeds which call, so calls that follow each
// other on tensors of one size are taken to be a chain.

#include "core/subjects/step/changes/fusion.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>

#include "core/models/multiply.hpp"
#include "core/subjects/step/changes/changes.hpp"

namespace truepeak::core {
namespace {

// Fitted to the programs of bench/profile/fitting.py.
constexpr double generated_share = 0.75;      // of the bandwidth, in the compiler's kernels
constexpr double second_input_share = 0.6;    // that the chain has not read already
constexpr double share_without_shapes = 0.5;  // of their time, that fused calls keep
constexpr double compiled_host_share = 0.6;   // of the host's time, once no module's Python runs before it
constexpr double reread_share = 0.7;          // of its input, for a gradient that is summed over all rows
constexpr double statistics_cost = 1.2;       // of a norm of two passes, which is partly redone for the gradient
constexpr double irregular_cost = 2.5;        // of pooling and gathers, over the time of their bytes

// An absorbed call stays in the plan with next to no launches, so that its bytes are still timed.
constexpr double absorbed_share = 0.01;
constexpr std::size_t most_open_chains = 16;
constexpr double fusion_error = 0.25;
constexpr double fusion_error_without_shapes = 0.5;

bool fuses(const Call& call) {
  return call.exists() && call.family && call.family != Family::lists && call.family != Family::generated &&
         call.phase() != Phase::optimizer && !call.called_by({"AccumulateGrad"});
}

// As Inductor's decide_layout_opt does: in training, it leaves the layout alone if any convolution would suffer.
bool changes_layout(const Plan& plan) {
  if (!trains(plan)) return true;
  return std::ranges::none_of(plan.calls, [](const Call& call) {
    const auto* convolution = call.demand.as<Convolution>();
    if (convolution == nullptr || convolution->is_depthwise()) return false;
    return convolution->groups > 1 || (2 * convolution->outputs <= convolution->inputs && convolution->taps > 1);
  });
}

bool is_irregular(const Call& call) { return call.family == Family::gather || call.family == Family::pooling; }

// As the gradient of a bias or of a norm's weights is.
bool sums_over_rows(const Call& call) {
  return call.phase() == Phase::backward &&
         (call.family == Family::row_norm ||
          (call.family == Family::reduction && call.called_by({"Addmm", "Convolution", "Linear"})));
}

struct Chain {
  double elements = 0;
  double width = 0;        // of its latest result
  std::size_t writer = 0;  // the call that writes that
  double written = 0;
  bool keeps_input = false;  // it has stored what it normalises
};

// A cast reads exactly what the chain wrote. Any other call may take half of it, or join two.
bool continues(const Chain& chain, const Traffic& traffic) {
  if (traffic.family == Family::cast)
    return chain.elements == traffic.elements && chain.width * chain.elements == traffic.read;
  return chain.elements <= 2 * traffic.elements && traffic.elements <= 2 * chain.elements;
}

double bytes_in_chain(const Call& call, const Traffic& traffic) {
  const double chained = traffic.family == Family::cast ? traffic.read : traffic.elements * traffic.width;
  return second_input_share * std::max(0.0, traffic.read - chained) + (traffic.passes - 1) * traffic.read +
         traffic.written + (sums_over_rows(call) ? reread_share * chained : 0);
}

// Of an SM. With fewer bytes to wait for, a kernel's arithmetic begins to show.
double cycles_an_element(const Call& call) {
  constexpr double for_a_slow_function = 0.3;
  constexpr double for_a_norm = 0.15;
  if (has_any(call.name(), {"gelu", "tanh", "dropout"})) return for_a_slow_function;
  return call.family == Family::row_norm || call.family == Family::softmax ? for_a_norm : 0;
}

void fuse_call(const CostModel& model, const std::optional<Fused>& fused, Call& call) {
  const auto cost = model.cost_of(call.demand);
  if (!fused || !cost) {
    const double share = is_irregular(call) ? 1 : share_without_shapes;
    call.retime(share * call.seconds);
    call.launches *= share;
    call.host_share *= share;
    return;
  }
  if (is_irregular(call)) return call.retime(std::min(call.seconds, cost->start + irregular_cost * cost->memory));
  // A statistic over many rows takes kernels of its own.
  const bool two_passes = call.demand.as<Traffic>()->passes > 1;
  const bool keeps_kernels = !fused->absorbed || two_passes || sums_over_rows(call);
  const double share = call.demand.bytes() > 0 ? fused->bytes / call.demand.bytes() : 0;
  const double moving = (two_passes ? statistics_cost : 1) * share * cost->memory / generated_share;
  const double computing =
      std::min(call.seconds, cycles_an_element(call) * call.demand.as<Traffic>()->elements / model.cycles_a_second());
  call.retime((moving + computing > 0 ? overlapped(computing, moving) : 0) +
              (keeps_kernels ? call.launches * cost->start : 0));
  if (!keeps_kernels) call.launches = call.host_share = absorbed_share;
}

}  // namespace

std::vector<std::optional<Fused>> fuse_chains(const Plan& plan) {
  std::vector<std::optional<Fused>> fused(plan.calls.size());
  std::deque<Chain> chains;  // the latest first
  for (std::size_t i = 0; i < plan.calls.size(); ++i) {
    const Call& call = plan.calls[i];
    const auto* traffic = call.demand.as<Traffic>();
    chains.resize(call.is_product() && call.exists() ? 0 : std::min(chains.size(), most_open_chains));
    if (!fuses(call) || traffic == nullptr) continue;
    fused[i] = Fused{call.demand.bytes()};
    if (is_irregular(call)) continue;
    Chain result{traffic->elements, traffic->written / std::max(1.0, traffic->elements), i, traffic->written};
    const auto chain = std::ranges::find_if(chains, [&](const Chain& each) { return continues(each, *traffic); });
    if (chain == chains.end()) {
      if (traffic->written > 0) chains.push_front(result);
      continue;
    }
    fused[i] = Fused{bytes_in_chain(call, *traffic), true};
    // What a norm takes is the residual sum, which later layers need too.
    const bool normalises = traffic->family == Family::row_norm || traffic->family == Family::reduction;
    if (normalises && !chain->keeps_input && call.phase() == Phase::forward &&
        plan.calls[chain->writer].family == Family::pointwise) {
      chain->keeps_input = true;
      chain->written = 0;
    }
    if (traffic->written == 0) continue;
    fused[chain->writer].value().bytes -= chain->written;
    result.keeps_input = chain->keeps_input;
    *chain = result;
  }
  return fused;
}

std::optional<Applied> compile_model(const Setting& setting, Plan& plan) {
  double eager = 0;
  double generated = 0;
  double without_shapes = 0;
  std::size_t kernels = 0;
  for (const Call& call : plan.calls) {
    if (call.family == Family::generated) generated += call.seconds;
    if (!fuses(call) || !has_any(call.kernel->full, {"at::native"})) continue;
    eager += call.seconds;
    without_shapes += call.demand.is_known() ? 0 : call.seconds;
    kernels += call.activities.size();
  }
  if (eager <= generated) return std::nullopt;
  // The compiler does these too.
  const Setting compiler{setting.sample, setting.model, true};
  const bool relays = changes_layout(plan) && put_channels_last(compiler, plan);
  const bool pads = pad_sizes(compiler, plan).has_value();
  const auto fused = fuse_chains(plan);
  const bool training = trains(plan);
  for (std::size_t i = 0; i < plan.calls.size(); ++i) {
    Call& call = plan.calls[i];
    if (call.kind == OperationKind::multiply || !training) call.host_share *= compiled_host_share;
    if (fuses(call)) fuse_call(*setting.model, fused[i], call);
  }
  std::string advice =
      "Each small operation reads its inputs from memory and writes its result back. The compiler joins them into "
      "fewer kernels";
  if (pads) advice += relays ? ", pads misaligned multiplies" : " and pads misaligned multiplies";
  if (relays) advice += " and puts the images' channels last";
  return Applied{
      .cause = Cause::unfused,
      .title = fmt::format("Compile the model ({})", counted(kernels, "kernel", "kernels") + " to fuse"),
      .advice = advice + (training ? ". Compile the loss together with the model" : "") +
                ". The first step then takes a minute or so.",
      .code = training ? "loss_of = torch.compile(loss_of)  # the model and its loss" : "model = torch.compile(model)",
      .error = 2 * without_shapes > eager ? fusion_error_without_shapes : fusion_error};
}

}  // namespace truepeak::core
