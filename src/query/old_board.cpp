#include "query/old_board.hpp"

#include <fmt/format.h>

#include "core/base/quantity.hpp"
#include "core/base/text.hpp"
#include "core/catalog/peaks.hpp"

namespace truepeak::query {
namespace {

double capability_of(const core::Device& gpu) {
  return core::parse_number<double>(gpu.gpu.value().capability).value_or(0);
}

std::string peaks_text(const core::Board& board) {
  std::vector<std::string> peaks;
  for (const core::Metric metric : {core::Metric::fp32, core::Metric::fp64, core::Metric::memory_copy}) {
    if (const auto rate = core::peak(board, metric))
      peaks.push_back(
          fmt::format("{} {}", is_memory(metric) ? "memory" : id_of(metric), core::format_quantity(*rate, metric)));
  }
  return peaks.empty() ? "" : fmt::format(". Its peaks: {}", fmt::join(peaks, ", "));
}

// The flags that make `explain` see this board.
std::string flags_for(const core::Board& board) {
  if (board.confidence != core::Confidence::reported) return fmt::format("--gpu \"{}\"", board.name);
  std::string flags = fmt::format("--sms {} --boost-clock {:.0f}", board.sms, board.boost_mhz);
  if (!board.rates.dense.empty()) flags += " --capability " + board.rates.capability;
  if (board.bus_bits && board.gbps_per_pin)
    flags += fmt::format(" --bus-bits {} --memory-rate {:g}", *board.bus_bits, *board.gbps_per_pin);
  return flags;
}

std::string explain_help(const std::string& board_flags, bool has_memory_peak = true) {
  return fmt::format(
      "`truepeak explain {} --metric {}` says what to expect; add --got with a figure from another tool{}", board_flags,
      has_memory_peak ? "memory.copy" : "fp32", has_memory_peak ? ", or give bandwidthTest's output to --from" : "");
}

}  // namespace

bool is_beyond_an_update(const core::Device& gpu) { return gpu.gpu.value().integrated || capability_of(gpu) < 5; }

core::DeviceUnusable too_old(const core::Device& gpu) {
  const core::Board board = core::identify(gpu);
  // From Xavier on, JetPack has CUDA 12 or can be given it.
  const double capability = capability_of(gpu);
  const char* reason = capability < 7   ? "is too old for CUDA 12, and so for truepeak's kernels"
                       : capability < 8 ? "needs CUDA 12 for truepeak's kernels (JetPack 5 with cuda-compat)"
                                        : "needs CUDA 12 for truepeak's kernels (JetPack 6, or 5 with cuda-compat)";
  return core::DeviceUnusable(fmt::format("the {} {}{}", board.name, reason, peaks_text(board)),
                              explain_help(flags_for(board), board.bus_bits.has_value()));
}

core::DeviceUnusable too_old() {
  return core::DeviceUnusable(
      "this machine's NVIDIA GPU is a Kepler or older, too old for CUDA 12, and so for truepeak's kernels",
      "`truepeak spec NAME` gives its peaks, and " + explain_help("--gpu NAME"));
}

}  // namespace truepeak::query
