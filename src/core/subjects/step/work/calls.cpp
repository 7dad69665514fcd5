#include "core/subjects/step/work/calls.hpp"

#include <algorithm>
#include <map>
#include <unordered_map>

#include "core/subjects/step/work/products.hpp"
#include "core/subjects/step/work/traffic.hpp"

namespace truepeak::core {
namespace {

std::vector<Call> grouped(const StepSample& sample) {
  std::vector<Call> calls;
  std::unordered_map<const Origin*, std::size_t> by_origin;
  for (std::size_t i = 0; i < sample.activities.size(); ++i) {
    const Activity& activity = sample.activities[i];
    const Origin* origin = activity.origin.get();
    // An operation of unknown insides, such as a library's own, is taken kernel by kernel.
    const bool joins =
        origin != nullptr && (is_product_operation(origin->name) ||
                              (origin->name.starts_with("aten::") && !activity.is_transfer() &&
                               !sample.communicates(activity) && !does_products(sample.name_of(activity).role)));
    const std::size_t index = joins ? by_origin.try_emplace(origin, calls.size()).first->second : calls.size();
    if (index == calls.size()) calls.push_back({.origin = origin, .carried_over = activity.carried_over});
    calls[index].activities.push_back(i);
  }
  return calls;
}

bool only_serves(KernelRole role) {
  return role == KernelRole::helper || role == KernelRole::relayout || role == KernelRole::copy;
}

OperationKind kind_of(const StepSample& sample, const Call& call) {
  using enum OperationKind;
  const Activity& first = sample.activities[call.activities[0]];
  if (first.is_transfer()) return transfer;
  if (sample.communicates(first)) return communication;
  const KernelRole role = call.kernel->role;
  const auto kind = call.origin != nullptr ? product_kind(call.origin->name) : std::nullopt;
  // Such a call has lost its main kernel, and must not be counted in full.
  if (kind && !only_serves(role)) return *kind;
  if (does_products(role))
    return role == KernelRole::multiply ? multiply : role == KernelRole::convolution ? convolution : attention;
  return call.family ? memory : other;
}

std::vector<Sizes> sizes_used_after(const std::vector<Call>& calls, std::size_t index) {
  std::vector<Sizes> sizes;
  for (std::size_t i = index + 1; i < std::min(calls.size(), index + 4); ++i) {
    if (calls[i].origin != nullptr && !calls[i].origin->arguments.empty())
      sizes.emplace_back(calls[i].origin->arguments[0].sizes);
  }
  return sizes;
}

}  // namespace

bool trains(const Plan& plan) {
  return std::ranges::any_of(
      plan.calls, [](const Call& call) { return call.phase() != Phase::forward || call.family == Family::lists; });
}

Plan plan_of(const StepSample& sample) {
  std::vector<Call> calls = grouped(sample);
  std::map<std::pair<std::string_view, const KernelName*>, std::optional<Family>> families;
  for (std::size_t i = 0; i < calls.size(); ++i) {
    Call& call = calls[i];
    double blocks = 0;
    double bytes = 0;
    std::tuple<bool, bool, double> heaviest{false, false, -1};
    for (const std::size_t index : call.activities) {
      const Activity& activity = sample.activities[index];
      const KernelName& kernel = sample.name_of(activity);
      call.seconds += activity.seconds;
      if (kernel.role == KernelRole::relayout) call.relayout_seconds += activity.seconds;
      blocks += static_cast<double>(activity.blocks);
      bytes += static_cast<double>(activity.bytes);
      const std::tuple weight{does_products(kernel.role), !only_serves(kernel.role), activity.seconds};
      if (weight > heaviest) call.kernel = &kernel;
      heaviest = std::max(heaviest, weight);
    }
    call.traced_seconds = call.seconds;
    call.launches = static_cast<double>(call.activities.size());
    const auto [known, is_new] = families.try_emplace({call.name(), call.kernel});
    if (is_new) known->second = family_of(call.origin, *call.kernel);
    call.family = known->second;
    call.kind = kind_of(sample, call);
    if (call.kind != OperationKind::memory) call.family.reset();
    if (call.is_product()) {
      call.demand = call.origin != nullptr ? product_demand(*call.origin, *call.kernel, sizes_used_after(calls, i))
                                           : Demand{.arithmetic = call.kernel->arithmetic};
      if (call.demand.arithmetic) call.demand.format = format_of(*call.demand.arithmetic);
    } else if (const auto family = call.family) {
      call.demand = traffic_demand(*family, call.origin, *call.kernel, blocks, bytes);
      if (const auto* traffic = call.demand.as<Traffic>()) call.family = traffic->family;
    } else if (call.kind == OperationKind::transfer) {
      call.demand.shape = format_bytes(bytes);
    }
  }
  return {.calls = std::move(calls)};
}

}  // namespace truepeak::core
