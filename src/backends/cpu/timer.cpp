#include "backends/cpu/timer.hpp"

#include <algorithm>
#include <cmath>

#include "measure/stopwatch.hpp"

namespace truepeak::cpu {
namespace {

// Virtual machines have no cycle counter, and the TSC is not the core's clock, but a dependent add of
// two registers takes one cycle everywhere. The quickest of a few tries is the one without an interrupt.
double measure_clock_mhz() {
  constexpr int adds_per_loop = 100;
  constexpr int loops = 500;
  double shortest = 1;
  for (int attempt = 0; attempt < 5; ++attempt) {
    std::uint64_t sum = 1;
    const measure::Stopwatch watch;
    for (int loop = 0; loop < loops; ++loop) {
#if defined(__x86_64__)
      asm volatile(".rept 100\n add %0, %0\n .endr" : "+r"(sum)::"cc");
#else
      asm volatile(".rept 100\n add %0, %0, %0\n .endr" : "+r"(sum));
#endif
    }
    shortest = std::min(shortest, watch.seconds());
  }
  return adds_per_loop * loops / shortest / 1e6;
}

// Spins, and returns the share of the time in which this thread was not switched out.
double spin(double seconds) {
  constexpr double longest_step = 100e-6;
  const measure::Stopwatch watch;
  double last = 0;
  double away = 0;
  while (last < seconds) {
    const double next = watch.seconds();
    if (next - last > longest_step) away += next - last;
    last = next;
  }
  return last > 0 ? 1 - away / last : 1;
}

}  // namespace

// The cores rest by spinning: one that sleeps drops its clock, and is slow to wake.
measure::Timing TeamTimer::once(const Work& work, double idle_seconds) {
  if (idle_seconds > 0) team_.average([&] { return spin(idle_seconds); });
  const measure::Stopwatch watch;
  work();
  const double seconds = watch.seconds();
  return {seconds, std::round(team_.average(measure_clock_mhz))};
}

double TeamTimer::time_share() {
  return team_.average([] { return spin(0.05); });
}

double TeamTimer::awake_clock_mhz() {
  return std::round(team_.average([] {
    spin(0.05);
    return measure_clock_mhz();
  }));
}

}  // namespace truepeak::cpu
