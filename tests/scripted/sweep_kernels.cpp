#include <algorithm>

#include "backends/cuda/bench/intensity_kernel.hpp"
#include "backends/cuda/bench/walk_kernel.hpp"
#include "backends/cuda/workloads.hpp"
#include "scripted/machine.hpp"

namespace scripted {
namespace {

using truepeak::cuda::IntensityArgs;
using truepeak::cuda::WalkArgs;
using truepeak::cuda::WalkTally;

// L2 gives three times the pins' rate to what fits into the script's "l2_share" of it. Memory needs 1600 threads on
// each SM, and an odd block loses a tenth.
double walking_rate(const Gpu& device, double bytes, unsigned blocks, const WalkArgs& args) {
  const double cached = device.script.at("l2_mib").get<double>() * (1U << 20U) * device.script.value("l2_share", 0.6);
  if (bytes <= cached) return 3 * device.pins();
  const double resident = args.threads / device.script.at("sms").get<double>();
  return 0.93 * device.pins() * std::min(1.0, resident / 1600) * (args.threads / blocks % 2 == 0 ? 1 : 0.9);
}

void run_walk(const std::string& name, unsigned blocks, const WalkArgs& args) {
  Gpu& device = gpu();
  const Fault fault = device.begin(name);
  auto& tally = *at<WalkTally>(args.tally);
  if (fault != Fault::skip) ++tally.passes;
  if (name == "walk_read" && (!holds(args.from, args.pattern) || fault == Fault::wrong)) ++tally.mismatches;
  if (name == "walk_write" && fault == Fault::none) device.contents[args.to] = args.pattern;
  if (name == "walk_copy" && fault == Fault::none) device.contents[args.to] = device.contents[args.from];
  const auto bytes = static_cast<double>(args.elements * truepeak::core::access_bytes * (name == "walk_copy" ? 2 : 1));
  device.move(name, bytes, walking_rate(device, bytes, blocks, args) * device.time_share());
}

// Arithmetic and reading overlap perfectly.
void run_intensity(const std::string& name, unsigned blocks, const IntensityArgs& args) {
  using namespace truepeak::cuda;
  Gpu& device = gpu();
  const bool fp64 = name == "intensity_fp64";
  const std::uint64_t elements = std::uint64_t{blocks} * intensity_threads * intensity_loads * args.rounds;
  static std::map<std::uint64_t, std::uint32_t> sums;  // by the first random word
  const std::span period(at<const std::uint64_t>(args.from), 2 * intensity_period);
  const auto [sum, fresh] = sums.try_emplace(period.front() + args.fmas);
  if (fresh) sum->second = intensity_sum(fp64 ? Element::fp64 : Element::fp32, period, elements, args.fmas);
  *at<std::uint32_t>(args.sums) += sum->second + (device.begin(name) == Fault::none ? 0 : 1);

  const double start = device.now;
  const auto bytes = static_cast<double>(elements * truepeak::core::access_bytes);
  device.compute(name, fp64 ? truepeak::core::Metric::fp64 : truepeak::core::Metric::fp32,
                 bytes / (fp64 ? 8 : 4) * 2 * args.fmas);
  device.idle(std::max(0.0, bytes / (0.95 * device.pins()) - (device.now - start)));
}

}  // namespace

bool run_sweep_kernel(const std::string& name, unsigned blocks, void* args) {
  if (name.starts_with("intensity_")) run_intensity(name, blocks, *static_cast<IntensityArgs*>(args));
  if (!name.starts_with("walk_")) return name.starts_with("intensity_");
  const auto work = [name, blocks, copy = *static_cast<WalkArgs*>(args)] { run_walk(name, blocks, copy); };
  gpu().run_or_record(work);
  return true;
}

}  // namespace scripted
