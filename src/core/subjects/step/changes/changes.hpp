#pragma once

// The changes that `profile` can offer. Each edits a plan's calls as the change would, and says what it did. It gives
// nothing, and leaves the plan alone, where it does not apply.

#include <optional>

#include "core/subjects/step/work/costs.hpp"

namespace truepeak::core {

struct Setting {
  const StepSample& sample;
  const CostModel* model;  // nothing for an unknown board
  bool compiling = false;  // the compiler makes the change, and not the programmer
};

struct Applied {
  Cause cause;
  std::string title;
  std::string advice;
  std::string code;
  double error = 0;            // how far the changed calls may be from their predicted time, as a share of it
  std::optional<Place> place;  // where that is not the call which gains most
};

using ChangeRule = std::optional<Applied> (*)(const Setting&, Plan&);

// These need the model.
std::optional<Applied> allow_tf32(const Setting& setting, Plan& plan);
std::optional<Applied> use_autocast(const Setting& setting, Plan& plan);
std::optional<Applied> pad_sizes(const Setting& setting, Plan& plan);
std::optional<Applied> put_channels_last(const Setting& setting, Plan& plan);
std::optional<Applied> fuse_attention(const Setting& setting, Plan& plan);
std::optional<Applied> fuse_optimizer(const Setting& setting, Plan& plan);
std::optional<Applied> compile_model(const Setting& setting, Plan& plan);

// A server's pauses are irregular, and nothing can be prepared in them.
bool may_wait_for_requests(const StepSample& sample, const Plan& plan);

std::optional<Applied> prefetch_data(const Setting& setting, Plan& plan);
std::optional<Applied> overlap_copies(const Setting& setting, Plan& plan);
std::optional<Applied> capture_graph(const Setting& setting, Plan& plan);

// PyTorch's attention falls back to plain multiplies where it has no fused kernel for FP32, and 16 bits mend that.
void fuse_fallback_attention(const CostModel& model, Plan& plan);

bool has_channels_first(const Call& call);

// What the call's time would be in the layout that suits it, if its layout costs it time.
std::optional<double> seconds_with_channels_last(const CostModel& model, const Call& call);

// The reordering that a convolution needs when its images have their channels first.
double relayout_seconds_for(const CostModel& model, const Call& call);

std::string counted(std::size_t count, std::string_view one, std::string_view several);

}  // namespace truepeak::core
