#pragma once

// A step as a list of calls, which a change to the program edits and a replay times.

#include <vector>

#include "core/subjects/step/reading/sample.hpp"
#include "core/subjects/step/work/demand.hpp"

namespace truepeak::core {

// The kernels of one call of an operation, or one kernel whose operation is unknown.
struct Call {
  std::vector<std::size_t> activities;
  const Origin* origin = nullptr;
  const KernelName* kernel = nullptr;  // the main one
  OperationKind kind = OperationKind::other;
  std::optional<Family> family;
  bool carried_over = false;
  double traced_seconds = 0;

  // A change edits these.
  Demand demand;
  double seconds = 0;
  double relayout_seconds = 0;  // of those, in reordering channels
  double launches = 0;
  double host_share = 1;    // of the traced time that the host takes to launch it
  bool overlapped = false;  // a copy that runs beside the work of the step before
  bool relaid = false;      // its images have been put channels last
  bool changed = false;

  // PyTorch gives all collectives one name, so theirs is the kernel's.
  [[nodiscard]] const std::string& name() const {
    return origin != nullptr && kind != OperationKind::communication ? origin->name : kernel->brief;
  }
  [[nodiscard]] Phase phase() const { return origin != nullptr ? origin->phase : Phase::forward; }
  [[nodiscard]] bool is_product() const { return kind <= OperationKind::attention; }
  [[nodiscard]] bool exists() const { return launches > 0; }
  [[nodiscard]] bool called_by(std::initializer_list<std::string_view> parts) const {
    return origin != nullptr && has_any(origin->callers, parts);
  }
  [[nodiscard]] Place place() const {
    return {name(), demand.shape, origin != nullptr ? origin->module : "", origin != nullptr ? origin->source : ""};
  }
  void retime(double new_seconds) {
    seconds = new_seconds;
    changed = true;
  }
  void remove() { seconds = relayout_seconds = launches = host_share = 0; }
};

// A step, as traced or with changes.
struct Plan {
  std::vector<Call> calls;  // by start
  bool profiled = false;
  bool graphed = false;
  bool prefetched = false;
};

bool trains(const Plan& plan);

// The plan points into the sample.
Plan plan_of(const StepSample& sample);

}  // namespace truepeak::core
