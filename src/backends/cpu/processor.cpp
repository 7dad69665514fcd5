#include "backends/cpu/processor.hpp"

#include <array>
#include <cstring>

#if defined(__x86_64__)
#include <cpuid.h>
#endif

namespace truepeak::cpu {
namespace {

constexpr double one_unit_of_128_bits = 4;

// Two units' worth where nothing else is known.
CoreRate x86_rate(const Signature& cpu) {
  const auto named = [&](const char* part) { return cpu.brand.find(part) != std::string::npos; };
  const double two_units = 2 * one_unit_of_128_bits * static_cast<double>(cpu.vector_bytes) / 16;
  if (cpu.vector_bytes == 16) return {one_unit_of_128_bits, false};  // an adder and a multiplier

  if (cpu.vendor == "AuthenticAMD") {
    const bool first_zen = cpu.family == 0x17 && cpu.model < 0x30;
    const bool zen_4 = cpu.family == 0x19 && cpu.vector_bytes == 64;
    const bool mobile_zen_5 =
        cpu.family == 0x1A && cpu.model >= 0x20 && (cpu.model & 0xF0U) != 0x40 && (cpu.model & 0xF0U) != 0x70;
    // These take two cycles over their widest vectors.
    const bool halved = cpu.family < 0x17 || first_zen || zen_4 || (mobile_zen_5 && cpu.vector_bytes == 64);
    return {halved ? two_units / 2 : two_units, cpu.family >= 0x17 && cpu.family <= 0x19};
  }
  if (cpu.vendor != "GenuineIntel") return {two_units, false};
  const bool only_efficiency_cores = cpu.model == 0xBE || cpu.model == 0xAF || cpu.model == 0xDD;
  if (only_efficiency_cores) return {two_units / 2, false};
  if (cpu.vector_bytes == 32) return {two_units, named("Core(TM)") || named("Xeon")};

  // Client cores with AVX-512 have one such unit, and so do the cheaper Xeons of Skylake's family.
  const bool client = cpu.model == 0x66 || cpu.model == 0x7D || cpu.model == 0x7E || cpu.model == 0x8C ||
                      cpu.model == 0x8D || cpu.model == 0xA7;
  const bool cheap_skylake = cpu.model == 0x55 && (named("Bronze") || named("Silver") ||
                                                   (named("Gold 5") && !named("5122") && !named("5222")));
  return {client || cheap_skylake ? two_units / 2 : two_units, client || named("Platinum") || named("Gold 6")};
}

#if defined(__x86_64__)
struct Leaf {
  unsigned eax = 0;
  unsigned ebx = 0;
  unsigned ecx = 0;
  unsigned edx = 0;
};

Leaf cpuid(unsigned number) {
  Leaf leaf;
  __get_cpuid_count(number, 0, &leaf.eax, &leaf.ebx, &leaf.ecx, &leaf.edx);
  return leaf;
}

template <typename Registers>
std::string text_in(const Registers& registers) {
  std::array<char, sizeof registers + 1> bytes{};
  std::memcpy(bytes.data(), &registers, sizeof registers);
  std::string text = bytes.data();
  text.erase(text.find_last_not_of(' ') + 1);
  return text.erase(0, text.find_first_not_of(' '));
}
#endif

}  // namespace

CoreRate core_rate(const Signature& signature) {
  // Arm cores have two or four 128-bit units.
  if (signature.vendor == "Arm") return {2 * one_unit_of_128_bits, false};
  const CoreRate rate = x86_rate(signature);
  return {rate.fp64_per_cycle, rate.confirmed && !signature.hybrid && !signature.virtual_machine};
}

#if defined(__x86_64__)
Signature read_signature() {
  const Leaf maker = cpuid(0);
  const Leaf version = cpuid(1);
  const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
  return {.vendor = text_in(std::array{maker.ebx, maker.edx, maker.ecx}),
          .brand = text_in(std::array{cpuid(0x80000002), cpuid(0x80000003), cpuid(0x80000004)}),
          .family = (version.eax >> 8U & 0xFU) + (version.eax >> 20U & 0xFFU),
          .model = (version.eax >> 4U & 0xFU) | (version.eax >> 12U & 0xF0U),
          .vector_bytes = __builtin_cpu_supports("avx512f") ? 64U
                          : avx2                            ? 32U
                                                            : 16U,
          .hybrid = (cpuid(7).edx >> 15U & 1U) != 0,
          .virtual_machine = version.ecx >> 31U != 0};
}

const Kernels& widest_kernels(const Signature& signature) {
  return signature.vector_bytes == 64 ? avx512_kernels : signature.vector_bytes == 32 ? avx2_kernels : baseline_kernels;
}
#else
Signature read_signature() { return {.vendor = "Arm", .brand = "Arm processor"}; }
const Kernels& widest_kernels(const Signature& /*signature*/) { return baseline_kernels; }
#endif

}  // namespace truepeak::cpu
