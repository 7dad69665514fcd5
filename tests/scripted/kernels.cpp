#include <algorithm>
#include <cstring>
#include <limits>
#include <numeric>

#include "backends/cuda/bench/launch_kernel.hpp"
#include "backends/cuda/bench/matrices_kernel.hpp"
#include "backends/cuda/bench/round_workload.hpp"
#include "backends/cuda/timer_kernel.hpp"
#include "scripted/machine.hpp"

namespace scripted {
namespace {

using namespace truepeak;
using namespace truepeak::cuda;

std::optional<std::pair<core::Metric, RoundKernel>> round_kernel(const std::string& name, std::uint32_t passes) {
  for (const auto& [metric, element] : {std::pair{core::Metric::fp64, Element::fp64},
                                        {core::Metric::fp32, Element::fp32},
                                        {core::Metric::fp16, Element::fp16}}) {
    if (const auto kernel = fma_kernel(element, passes); kernel.name == name) return std::pair{metric, kernel};
  }
  for (const core::Metric metric : tensor_kernel_metrics()) {
    for (const auto instruction : {TensorInstruction::mma, TensorInstruction::wgmma}) {
      if (const auto kernel = tensor_kernel(metric, instruction, passes); kernel.name == name)
        return std::pair{metric, kernel};
    }
  }
  return std::nullopt;
}

const std::vector<std::uint32_t>& right_results(const RoundKernel& kernel, Address address) {
  static std::map<std::pair<std::string, std::uint64_t>, std::vector<std::uint32_t>> known;
  const std::span operands(at<const std::uint64_t>(address), kernel.operand_bytes / 8);
  auto& words = known[{kernel.name, operands.front()}];
  if (!words.empty()) return words;
  const auto values = kernel.reference(operands);
  const auto bytes = static_cast<std::size_t>(bits_of(kernel.result)) / 8;
  words.resize(values.size() * bytes / 4);
  for (std::size_t i = 0; i < values.size(); ++i) {
    const std::uint64_t bits = encode(kernel.result, values[i]);
    std::memcpy(reinterpret_cast<char*>(words.data()) + i * bytes, &bits, bytes);
  }
  return words;
}

void run_rounds(const std::string& name, unsigned blocks, const RoundArgs& args, Fault fault) {
  const auto [metric, kernel] = round_kernel(name, args.passes).value();
  gpu().compute(name, metric, kernel.operations_per_round * args.rounds);
  const auto& results = right_results(kernel, args.operands);
  std::ranges::copy(results, at<std::uint32_t>(args.results));
  const auto words = std::ssize(results) / round_threads;
  const std::uint32_t rounds = args.rounds / blocks;
  for (unsigned thread = 0; thread < round_threads; ++thread) {
    const auto first = results.begin() + thread * words;
    const std::uint32_t sum = rounds * std::accumulate(first, first + words, 0U);
    for (unsigned block = 0; block < blocks; ++block)
      at<std::uint32_t>(args.checksums)[block * round_threads + thread] += sum;
  }
  for (unsigned block = 0; block < blocks; ++block) at<std::uint32_t>(args.rounds_done)[block] += rounds;
  // One bit, in one round, in the last block.
  if (fault == Fault::wrong) at<std::uint32_t>(args.checksums)[blocks * round_threads - 1] += 1;
}

void run_memory_kernel(const std::string& name, unsigned blocks, void* args, Fault fault) {
  Gpu& device = gpu();
  const double pins = device.pins() * device.time_share();
  if (name == "memory_write") {
    const auto& write = *static_cast<WriteArgs*>(args);
    device.contents[write.to] = write.pattern;
    device.move(name, static_cast<double>(blocks * block_bytes), 0.98 * pins);
  } else if (name == "memory_read") {
    const auto& read = *static_cast<ReadArgs*>(args);
    at<ReadTally>(read.tally)->granules += blocks * read_block_bytes / memory_granule;
    if (!holds(read.from, read.pattern) || fault == Fault::wrong) ++at<ReadTally>(read.tally)->mismatches;
    device.move(name, static_cast<double>(blocks * read_block_bytes), 0.96 * pins);
  } else {
    const auto& copy = *static_cast<CopyArgs*>(args);
    at<ReadTally>(copy.tally)->granules += blocks * block_bytes / memory_granule;
    device.contents[copy.to] = device.contents[copy.from];
    device.move(name, static_cast<double>(2 * block_bytes * blocks), 0.915 * pins);
  }
}

}  // namespace

bool holds(Address buffer, Pattern pattern) {
  const auto found = gpu().contents.find(buffer);
  return found != gpu().contents.end() && found->second.keep == pattern.keep && found->second.set == pattern.set &&
         (pattern.keep == 0 || found->second.seed == pattern.seed);
}

bool has_kernel(const std::string& name) {
  // These are checked on their real output, which would take too long to work out here.
  for (const char* suite : {"nbody", "cache", "chase", "triad"}) {
    if (name.starts_with(suite)) return false;
  }
  const std::string capability = gpu().script.at("capability");
  return !(name == "fma_fp16" && capability == "5.2") && (!name.starts_with("wgmma") || capability == "9.0");
}

void run_kernel(const std::string& name, unsigned blocks, void* args) {
  if (run_sweep_kernel(name, blocks, args)) return;
  Gpu& device = gpu();
  const Fault fault = device.begin(name);
  if (name == "stamp") {
    for (std::uint64_t sm = 0; sm < blocks; ++sm) {
      // Each SM's counter has an origin of its own.
      at<Stamp>(static_cast<StampArgs*>(args)->stamps)[sm] = {
          static_cast<std::uint64_t>(device.cycles) + sm * 1'000'000, static_cast<std::uint64_t>(device.now * 1e9), sm};
    }
  } else if (name == "rest") {
    const auto& rest = *static_cast<RestArgs*>(args);
    const auto nanoseconds = static_cast<double>(rest.nanoseconds);
    *at<Rest>(rest.rest) = {rest.nanoseconds, static_cast<std::uint64_t>(nanoseconds * (1 - device.time_share()))};
    device.idle(nanoseconds / 1e9);
  } else if (name == "hold") {  // this and the next are the Python package's
    device.idle(static_cast<double>(*static_cast<std::uint64_t*>(args)) / 1e9);
    device.busy = true;
  } else if (name == "evict") {
    device.move(name, static_cast<double>(device.allocations.at(*static_cast<Address*>(args))), device.pins());
  } else if (fault == Fault::skip) {
    device.idle(0.001);
  } else if (name == "add_term") {
    *at<std::uint64_t>(static_cast<AddArgs*>(args)->sum) += static_cast<AddArgs*>(args)->term;
    device.move(name, 1, 1 / 6e-6);
  } else if (name == "fill_operands") {
    device.contents[static_cast<FillArgs*>(args)->to] = valid_matrix;
  } else if (name == "by_rows" || name == "by_columns") {
    const auto& project = *static_cast<ProjectArgs*>(args);
    std::fill_n(at<double>(project.product), project.batch * (name == "by_rows" ? project.rows : project.columns),
                holds(project.matrix, valid_matrix) ? 1 : std::numeric_limits<double>::quiet_NaN());
  } else if (name.starts_with("memory_")) {
    run_memory_kernel(name, blocks, args, fault);
  } else {
    run_rounds(name, blocks, *static_cast<RoundArgs*>(args), fault);
  }
}

}  // namespace scripted
