#pragma once

#include <string>

#include "backends/cpu/kernels.hpp"

namespace truepeak::cpu {

// What CPUID says of an x86 processor.
struct Signature {
  std::string vendor;
  std::string brand;
  unsigned family = 0;
  unsigned model = 0;
  std::size_t vector_bytes = 16;  // the widest that it and the operating system support
  bool hybrid = false;
  bool virtual_machine = false;
};

struct CoreRate {
  double fp64_per_cycle = 0;
  bool confirmed = false;
};

// CPUID does not give the number of FMA units, so this goes by the model. The rate is unconfirmed where
// cores differ, and in a virtual machine, whose "cores" may be two threads of one.
CoreRate core_rate(const Signature& signature);

Signature read_signature();
const Kernels& widest_kernels(const Signature& signature);

}  // namespace truepeak::cpu
