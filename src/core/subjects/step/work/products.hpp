#pragma once

// Reads multiplies, convolutions and attention from the arguments of PyTorch's operations.

#include "core/subjects/step/reading/origins.hpp"
#include "core/subjects/step/work/demand.hpp"
#include "core/subjects/step/work/tensors.hpp"

namespace truepeak::core {

bool is_product_operation(std::string_view name);
std::optional<OperationKind> product_kind(std::string_view name);

// `kernel` is the call's main one. Older traces do not give a convolution's stride, so it is read from the sizes of the
// tensors that are used `next`.
Demand product_demand(const Origin& origin, const KernelName& kernel, std::span<const Sizes> next);

}  // namespace truepeak::core
