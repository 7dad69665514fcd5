#pragma once

#include "app/checkup/outcome.hpp"
#include "measure/multiply.hpp"

namespace truepeak::app {

using measure::MultiplyJob;

struct JobList {
  std::vector<MultiplyJob> multiplies;
  std::vector<std::string> notes;  // on how they were read
};

struct GemmRequest {
  JobList jobs;
  std::optional<measure::MultiplyJob> find;  // instead: search for the fastest shape of this kind
  bool cold = false;                         // also time single calls by mamf-finder's method, and search by those
  DeviceRequest devices;
  Plan plan;
};

// The benchmark's id for what someone means by --metric. Throws BadInput.
std::string multiply_benchmark(std::string_view metric);

// Throws BadInput or DeviceUnusable, but only before it measures anything.
Outcome<core::GemmRun> gemm(const GemmRequest& request, const Observer& observer);

}  // namespace truepeak::app
