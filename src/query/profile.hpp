#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/evidence/trace.hpp"
#include "core/records/profile.hpp"
#include "core/subjects/step/reading/sample.hpp"

namespace truepeak::query {

struct ProfileRequest {
  std::optional<std::string> gpu;  // the board, where the traces do not name it
  std::vector<std::string> on;     // other boards to predict the step on
};

// Takes traces one at a time and keeps only a step of each, so that a folder of large ones needs the memory of one.
class Profiler {
 public:
  // Throws BadInput for a board that is unknown.
  explicit Profiler(const ProfileRequest& request);

  void add(core::Trace trace);
  [[nodiscard]] core::Profile finish() &&;

 private:
  std::optional<core::Board> named_;
  std::vector<core::Board> others_;
  std::vector<core::StepSample> samples_;
};

}  // namespace truepeak::query
