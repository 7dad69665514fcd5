// What torch.compile makes of a step. A trace does not say which tensor feeds which call, so calls that follow each
// other on tensors of one size are taken to be a chain.

#include "core/subjects/step/changes/fusion.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/subjects/step/changes/changes.hpp"

namespace truepeak::core {
namespace {

// Fitted to the programs of bench/profile/fitting.py.
constexpr double generated_share = 0.85;      // of the bandwidth, in the compiler's kernels
constexpr double second_input_share = 0.6;    // that the chain has not read already
constexpr double share_without_shapes = 0.5;  // of their time, that fused calls keep
constexpr double compiled_host_share = 0.6;   // of the host's time for a launch
constexpr double fusion_error = 0.25;
constexpr double fusion_error_without_shapes = 0.5;

bool fuses(const Call& call) {
  return call.exists() && call.family && call.family != Family::lists && call.family != Family::generated && call.phase() != Phase::optimizer &&
         !call.called_by({"AccumulateGrad"});
}

struct Chain {
  double elements = 0;
  double width = 0;           // of its latest result
  std::size_t writer = 0;     // the call that writes that
  double written = 0;
  bool keeps_input = false;  // it has stored what it normalises
};

}  // namespace

std::vector<std::optional<double>> fused_bytes(const Plan& plan) {
  std::vector<std::optional<double>> bytes(plan.calls.size());
  std::vector<Chain> chains;
  for (std::size_t i = 0; i < plan.calls.size(); ++i) {
    const Call& call = plan.calls[i];
    const auto* traffic = call.demand.as<Traffic>();
    if (call.is_product() && call.exists()) chains.clear();
    if (!fuses(call) || traffic == nullptr) continue;
    if (traffic->family == Family::gather || traffic->family == Family::pooling) {
      bytes[i] = call.demand.bytes();
      continue;
    }
    const auto chain = std::find_if(chains.rbegin(), chains.rend(), [&](const Chain& each) {
      if (traffic->family == Family::cast) return each.elements == traffic->elements && each.width * each.elements == traffic->read;
      return each.elements <= 2 * traffic->elements && traffic->elements <= 2 * each.elements;
    });
    const double width = traffic->elements > 0 ? traffic->written / traffic->elements : 0;
    if (chain == chains.rend()) {
      bytes[i] = call.demand.bytes();
      if (traffic->written > 0) chains.push_back({traffic->elements, width, i, traffic->written});
      continue;
    }
    const double own = traffic->family == Family::cast ? traffic->read : traffic->elements * traffic->width;
    bytes[i] = second_input_share * std::max(0.0, traffic->read - own) + (traffic->passes - 1) * traffic->read;
    const bool normalises = traffic->family == Family::row_norm || traffic->family == Family::reduction;
    if (normalises && !chain->keeps_input && call.phase() == Phase::forward && chain->width > 0 && plan.calls[chain->writer].family == Family::pointwise) {
      chain->keeps_input = true;
      chain->written = 0;
    }
    if (traffic->written == 0) continue;
    bytes[chain->writer] = bytes[chain->writer].value() - chain->written;
    bytes[i] = bytes[i].value() + traffic->written;
    *chain = {traffic->elements, width, i, traffic->written, chain->keeps_input};
  }
  return bytes;
}

std::optional<Applied> compile_model(const Setting& setting, Plan& plan) {
  const CostModel& model = *setting.model;
  double eager = 0;
  double generated = 0;
  for (const Call& call : plan.calls) {
    if (fuses(call) && call.kernel->role == KernelRole::eager) eager += call.seconds;
    if (call.family == Family::generated) generated += call.seconds;
  }
  if (eager <= generated) return std::nullopt;
  // The compiler does these too.
  put_channels_last(setting, plan);
  pad_sizes(setting, plan);
  const auto bytes = fused_bytes(plan);
  std::size_t kernels = 0;
  double without_shapes = 0;
  for (std::size_t i = 0; i < plan.calls.size(); ++i) {
    Call& call = plan.calls[i];
    if (call.phase() != Phase::optimizer) call.host_share *= compiled_host_share;
    if (!fuses(call)) continue;
    kernels += call.activities.size();
    const auto cost = model.cost_of(call.demand);
    const auto fused = bytes[i];
    const double share = fused && call.demand.bytes() > 0 ? std::min(1.0, *fused / call.demand.bytes()) : share_without_shapes;
    if (!fused) without_shapes += call.seconds;
    call.retime(fused && cost ? share * (cost->start + cost->memory / generated_share) : share * call.seconds);
    call.launches = std::max(share, 1e-3);
    call.host_share *= share;
  }
  return Applied{.cause = Cause::unfused,
                 .title = fmt::format("Compile the model ({})", counted(kernels, "kernel", "kernels") + " to fuse"),
                 .advice = "Each small operation reads its inputs from memory and writes its result back. The compiler joins them into fewer kernels. Compile the loss together with the model. The first step then takes a minute or so.",
                 .code = "loss_of = torch.compile(loss_of)  # the model and its loss",
                 .error = 2 * without_shapes > eager ? fusion_error_without_shapes : fusion_error};
}

}  // namespace truepeak::core
