#pragma once

#include "backends/cuda/context.hpp"
#include "measure/workload.hpp"

namespace truepeak::cuda {

std::unique_ptr<measure::Workload> make_pcie(Context& context, const measure::Benchmark& benchmark, core::Data data);

}  // namespace truepeak::cuda
