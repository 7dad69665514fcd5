// What to tell a user about each bottleneck.

#include <fmt/core.h>

#include "core/catalog/peaks.hpp"
#include "core/ledger/policy.hpp"
#include "core/rules/rules.hpp"
#include "core/subjects/watch/bottleneck.hpp"

namespace truepeak::core {
namespace {

// With kernels running for less of the time, the gain from ending the wait is not given.
constexpr double gain_known_from = 0.05;
// The link is asked whether it is full for at least this share of the time.
constexpr double least_wait = 0.1;
// The memory's activity over the SMs', and the share of the time for which NVML calls the memory busy.
constexpr double streaming_from = 0.75;
constexpr double memory_busy_from = 0.8;
// Smaller percentages would round to 0 or 1.
constexpr double decimals_below_percent = 0.95;

constexpr const char* list_the_shapes = "`truepeak watch --save-shapes shapes.csv -- COMMAND`";

std::string percent_of(const Interval& work, Signal signal) {
  const double percent = 100 * work.or_zero(signal);
  return fmt::format("{:.{}f}%", percent, percent > 0 && percent < decimals_below_percent ? 2 : 0);
}

std::string rate_text(double rate) { return format_quantity(rate, Metric::pcie_h2d); }

std::string copies_text(const LinkTraffic& traffic) {
  return fmt::format("{} are copied {} the GPU", rate_text(traffic.rate), traffic.to_gpu ? "to" : "from");
}

BottleneckText describe_host(const Interval& work, const Device& device) {
  BottleneckText text{
      .summary =
          fmt::format("It waits for the host: no kernel runs for {:.0f}% of the time.", 100 * (1 - work.running())),
      .advice = {"Look at what the host does between kernels, such as loading data, and overlap that with the GPU's "
                 "work (in PyTorch, raise `num_workers` and avoid `.item()` in the loop)."}};
  if (work.running() >= gain_known_from)
    text.advice.front() += fmt::format(" That can make it {}.", rules::gain_text(work.running()));
  if (const LinkTraffic traffic = traffic_in(work, device); traffic.is_more_than_launches()) {
    text.candidates.push_back({Cause::pageable, copies_text(traffic) +
                                                    ", which can take all of the waiting time if the host memory is "
                                                    "pageable (not pinned), above all if each copy uses a new buffer"});
  }
  if (!work.has_activity()) {
    text.candidates.push_back({Cause::launch_overhead,
                               "without GPM (GPU performance monitoring), kernels of a few microseconds look like "
                               "this too; a profile shows how long they run"});
  }
  return text;
}

BottleneckText describe_launches(const Interval& work) {
  return {.summary = fmt::format("It waits for the host to launch tiny kernels: they run for {} of the time, and keep "
                                 "only {} of the SMs busy.",
                                 percent_of(work, Signal::kernels), percent_of(work, Signal::sms)),
          .advice = {"Give each kernel more work (larger batches, or fused operations as from `torch.compile`), or "
                     "replay the launches from a CUDA graph."}};
}

BottleneckText describe_transfers(const Interval& work, const Device& device) {
  const LinkTraffic traffic = traffic_in(work, device);
  const std::string bound = fmt::format("It is bound by transfers: {} over PCIe", copies_text(traffic));
  if (traffic.fills_the_link(std::max(1 - work.running(), least_wait))) {
    return {.summary = bound + (traffic.fills_the_link(all_the_time) ? ", which fills the link."
                                                                     : ", and kernels wait for them."),
            .advice = {"Copy less data (keep it on the GPU, or send a smaller type), and copy on a separate stream "
                       "while kernels run."}};
  }
  return {.summary = bound + ", which is the pace of pageable (not pinned) host memory.",
          .candidates = {{Cause::pageable, "`truepeak run pcie` measures pinned and pageable copies on this host"}},
          .advice = {fmt::format(
              "Pin the host memory (`cudaMallocHost`, or `pin_memory=True` with `non_blocking=True` in PyTorch){}.",
              traffic.pinned_rate ? ": this link then carries about " + rate_text(*traffic.pinned_rate) : "")}};
}

BottleneckText describe_communication(const Interval& work) {
  return {
      .summary = fmt::format("It is bound by communication: NVLink carries {} in and {} out, and its kernels keep "
                             "only {} of the SMs busy.",
                             rate_text(work.or_zero(Signal::nvlink_in)), rate_text(work.or_zero(Signal::nvlink_out)),
                             percent_of(work, Signal::sms)),
      .advice = {"Check whether one GPU is slower, because the others wait for it in each collective operation. If "
                 "none is, exchange data less often (use a larger batch for each GPU), or overlap the exchange with "
                 "other kernels."}};
}

BottleneckText describe_small_kernels(const Interval& work) {
  return {.summary = fmt::format("Its kernels are too small for it: they run for {} of the time, but keep only {} of "
                                 "the SMs busy.",
                                 percent_of(work, Signal::kernels), percent_of(work, Signal::sms)),
          .candidates = {{Cause::communication,
                          "in a job on several GPUs, collective operations look like this too while "
                          "they wait, or when they use PCIe or the network"}},
          .advice = {"Give each kernel more blocks (larger batches), fuse small kernels, or run several at once on "
                     "separate streams."}};
}

BottleneckText describe_slow_multiplies(const Interval& work) {
  return {
      .summary = fmt::format("Its matrix multiplies are slow: the tensor cores work for only {} of the time, although "
                             "the memory is nearly idle ({}). The usual cause is a misaligned shape.",
                             percent_of(work, Signal::tensor), percent_of(work, Signal::dram)),
      .candidates = {{Cause::alignment, fmt::format("a matrix side that is not a multiple of 8 makes the library fall "
                                                    "back to slow kernels; {} lists the shapes",
                                                    list_the_shapes)},
                     {Cause::quantization,
                      "a small matrix or a small k leaves little work between a tile's start and its end"}},
      .advice = {"Pad the sides of the matrices to multiples of 64; `truepeak gemm MxNxK` measures the gain."}};
}

BottleneckText describe_fp32(const Interval& work, const Board& board) {
  BottleneckText text{fmt::format(
      "It is bound by plain FP32 arithmetic, which is busy for {} of the time, while the tensor cores are idle.",
      percent_of(work, Signal::fp32))};
  const auto plain = peak(board, Metric::fp32);
  const auto tf32 = peak(board, Metric::tensor_tf32);
  const auto bf16 = peak(board, Metric::tensor_bf16);
  if (!plain || !tf32 || !bf16) return text;
  text.candidates = {{Cause::precision, fmt::format("{} shows whether these are FP32 multiplies", list_the_shapes)}};
  text.advice = {fmt::format(
      "For multiplies and convolutions, allow TF32 (in PyTorch, `torch.set_float32_matmul_precision('high')`) or use "
      "BF16: their peaks are {:.1f} and {:.1f} times that of FP32.",
      *tf32 / *plain, *bf16 / *plain)};
  return text;
}

BottleneckText describe_memory(const Interval& work, const Board& board) {
  const double share = work.or_zero(Signal::dram);
  const auto bandwidth = peak(board, Metric::memory_read);
  BottleneckText text{
      .summary = fmt::format("It is bound by memory: it uses {:.0f}% of the peak memory bandwidth{}.", 100 * share,
                             bandwidth ? ", or about " + format_quantity(share * *bandwidth, Metric::memory_read) : ""),
      .advice = {"Only moving fewer bytes makes this faster: fuse kernels, use a smaller data type, or do more work "
                 "with each byte (a larger batch reuses the weights)."}};
  if (share < streaming_from * work.or_zero(Signal::sms)) {
    text.candidates = {{Cause::slow_kernel,
                        "kernels that go through memory in order reach about 90%; scattered accesses, or other kernels "
                        "in between, lower that"}};
  }
  return text;
}

BottleneckText describe_mixed(const Interval& work) {
  return {.summary = fmt::format(
              "No single unit limits it: the tensor cores work for {} of the time, memory for {} and "
              "plain FP32 for {}.",
              percent_of(work, Signal::tensor), percent_of(work, Signal::dram), percent_of(work, Signal::fp32)),
          .advice = {fmt::format("Either kernels of different kinds take turns, or they wait for data. A profile "
                                 "shows which kernels take the time, and {} lists the multiplies that lose most.",
                                 list_the_shapes)}};
}

BottleneckText describe_busy(const Interval& work) {
  const bool fully = work.running() >= policy::fully_busy_from;
  BottleneckText text{
      .summary = fmt::format("It is busy for {:.0f}% of the time, {}.", 100 * work.running(),
                             fully ? "so it is not the host that holds it back" : "and waits for the rest"),
      .advice = {
          fmt::format("Only GPM (GPU performance monitoring, on data-centre boards from Hopper on) can tell "
                      "whether tensor cores, plain arithmetic, memory or small kernels set the pace. Without "
                      "it, {} judges the multiplies, and `truepeak explain --from` reads Nsight Compute's output.",
                      list_the_shapes)}};
  if (work.or_zero(Signal::memory_busy) >= memory_busy_from) {
    text.candidates.push_back(
        {Cause::memory_bound,
         fmt::format("the memory is active for {} of the time, though that does not show the bandwidth used",
                     percent_of(work, Signal::memory_busy))});
  }
  if (uses_nvlink(work)) {
    text.candidates.push_back(
        {Cause::communication,
         fmt::format("{} arrive over NVLink, and a GPU counts as busy while it waits for other GPUs",
                     rate_text(work.or_zero(Signal::nvlink_in)))});
  }
  return text;
}

}  // namespace

BottleneckText describe(Bottleneck bottleneck, const Interval& work, const Device& device) {
  switch (bottleneck) {
    case Bottleneck::host: return describe_host(work, device);
    case Bottleneck::launches: return describe_launches(work);
    case Bottleneck::transfers: return describe_transfers(work, device);
    case Bottleneck::communication: return describe_communication(work);
    case Bottleneck::small_kernels: return describe_small_kernels(work);
    case Bottleneck::slow_multiplies: return describe_slow_multiplies(work);
    case Bottleneck::tensor:
      return {fmt::format("It is bound by the tensor cores, which work for {} of the time.",
                          percent_of(work, Signal::tensor))};
    case Bottleneck::fp32: return describe_fp32(work, identify(device));
    case Bottleneck::fp64:
      return {fmt::format("It is bound by FP64 arithmetic, which is busy for {} of the time.",
                          percent_of(work, Signal::fp64))};
    case Bottleneck::memory: return describe_memory(work, identify(device));
    case Bottleneck::mixed: return describe_mixed(work);
    default: return describe_busy(work);
  }
}

}  // namespace truepeak::core
