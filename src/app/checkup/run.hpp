#pragma once

#include <string>
#include <vector>

#include "app/checkup/outcome.hpp"
#include "core/catalog/board.hpp"
#include "core/records/inventory.hpp"
#include "core/records/run.hpp"

namespace truepeak::app {

struct RunRequest {
  std::vector<std::string> benchmarks;  // ids and groups; none for the check-up
  DeviceRequest devices;
  bool with_cpu = false;
  bool together = false;                                            // load the GPUs at the same time
  std::vector<std::shared_ptr<const core::SparseMatrix>> matrices;  // for `spmv`, in place of its own
  Plan plan;
};

using RunOutcome = Outcome<core::BenchmarkRun>;

// Throws BadInput or DeviceUnusable, but only before it measures anything.
RunOutcome run(const RunRequest& request, const Observer& observer);

// Opens each device and asks which benchmarks it can run. What is broken goes into the answer.
core::Inventory take_inventory();

// The first GPU's board. Throws BadInput on a machine without one.
core::Board local_board();

}  // namespace truepeak::app
