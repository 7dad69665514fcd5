#include "core/subjects/step/work/demand.hpp"

namespace truepeak::core {

double Demand::flops() const {
  if (const auto* product = as<MatrixProduct>())
    return static_cast<double>(product->batch) * product->shape.operations();
  if (const auto* convolution = as<Convolution>()) return convolution->operations();
  const auto* attention = as<Attention>();
  return attention != nullptr ? attention->operations() : 0;
}

double Demand::bytes() const {
  if (const auto* traffic = as<Traffic>()) return traffic->passes * traffic->read + traffic->written;
  if (!arithmetic) return 0;
  if (const auto* product = as<MatrixProduct>())
    return traffic_of({.shape = product->shape, .batch = product->batch}, *arithmetic).value();
  if (const auto* convolution = as<Convolution>())
    return convolution->elements_moved() * element_bytes(*arithmetic).input;
  const auto* attention = as<Attention>();
  return attention != nullptr ? attention->elements_moved() * element_bytes(*arithmetic).input : 0;
}

}  // namespace truepeak::core
