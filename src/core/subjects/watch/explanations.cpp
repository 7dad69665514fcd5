#include "core/subjects/watch/explanations.hpp"

#include <fmt/core.h>

#include "core/catalog/peaks.hpp"
#include "core/rules/rules.hpp"

namespace truepeak::core {
namespace {

constexpr const char* list_the_shapes = "`truepeak watch --save-shapes shapes.csv -- COMMAND`";

std::string percent_of(const Interval& work, Signal signal) {
  const double percent = 100 * work.or_zero(signal);
  return fmt::format("{:.{}f}%", percent, percent > 0 && percent < 0.95 ? 2 : 0);
}

std::string rate_text(double rate) { return format_quantity(rate, Metric::pcie_h2d); }

std::string gain_without_waiting(const Interval& work) {
  return work.running() < 0.05 ? "" : ": " + rules::gain_text(work.running());
}

Telling tell_of_host(const Interval& work, const Device& device) {
  Telling telling{
      .summary =
          fmt::format("It waits for the host: no kernel runs for {:.0f}% of the time.", 100 * (1 - work.running())),
      .advice = {fmt::format("Look at what the host does between kernels, such as loading data, and overlap that with "
                             "the GPU's work (in PyTorch, more `num_workers`, and no `.item()` in the loop){}.",
                             gain_without_waiting(work))}};
  if (const Traffic traffic = traffic_in(work, device); traffic.is_more_than_launches()) {
    telling.candidates.push_back(
        {Cause::pageable,
         fmt::format(
             "{} go {} the GPU, which can take all that time in pageable memory, above all in a new buffer each time",
             rate_text(traffic.rate), traffic.to_gpu ? "to" : "from")});
  }
  if (!work.has_activity()) {
    telling.candidates.push_back(
        {Cause::launch_overhead,
         "kernels of a few microseconds look the same without GPM; Nsight Systems shows their length"});
  }
  return telling;
}

Telling tell_of_launches(const Interval& work) {
  return {.summary = fmt::format("It waits for the host to launch tiny kernels: they run for {} of the time, and keep "
                                 "only {} of the SMs busy.",
                                 percent_of(work, Signal::kernels), percent_of(work, Signal::sms)),
          .advice = {"Give each kernel more work (larger batches, or fused operations as from `torch.compile`), or "
                     "replay the launches from a CUDA graph."}};
}

Telling tell_of_transfers(const Interval& work, const Device& device) {
  const Traffic traffic = traffic_in(work, device);
  Telling telling{.summary = fmt::format("It is bound by transfers: {} go {} the GPU over PCIe",
                                         rate_text(traffic.rate), traffic.to_gpu ? "to" : "from")};
  if (traffic.fills_the_link(std::max(1 - work.running(), 0.1))) {
    telling.summary +=
        traffic.fills_the_link(all_the_time) ? ", which fills the link." : ", and kernels wait for them.";
    telling.advice = {
        "Move less (keep the data on the GPU, or send a smaller type), and copy on a stream of its own while kernels "
        "run."};
    return telling;
  }
  telling.summary += ", at the pace of pageable host memory.";
  telling.candidates = {{Cause::pageable, "`truepeak run pcie` measures pinned and pageable copies on this host"}};
  telling.advice = {
      fmt::format("Pin the host memory (`cudaMallocHost`, or `pin_memory=True` with `non_blocking=True` in PyTorch){}.",
                  traffic.pinned_rate ? ": this link then carries about " + rate_text(*traffic.pinned_rate) : "")};
  return telling;
}

Telling tell_of_communication(const Interval& work) {
  return {
      .summary = fmt::format("It is bound by communication: NVLink carries {} in and {} out, and its kernels keep "
                             "only {} of the SMs busy.",
                             rate_text(work.or_zero(Signal::nvlink_in)), rate_text(work.or_zero(Signal::nvlink_out)),
                             percent_of(work, Signal::sms)),
      .advice = {"A collective also runs while it waits for the slowest GPU. If none is slower, exchange less often "
                 "(a larger batch for each GPU), or overlap the exchange with other kernels."}};
}

Telling tell_of_small_kernels(const Interval& work) {
  return {
      .summary = fmt::format("Its kernels are too small for it: they run for {} of the time, but keep only {} of "
                             "the SMs busy.",
                             percent_of(work, Signal::kernels), percent_of(work, Signal::sms)),
      .candidates =
          {{Cause::communication,
            "in a job on several GPUs, collectives that wait, or go over PCIe or the network, look the same"}},
      .advice = {
          "Give each kernel more blocks (larger batches), fuse small ones, or run several on streams side by side."}};
}

Telling tell_of_slow_multiplies(const Interval& work) {
  return {
      .summary = fmt::format("Its multiplies starve the tensor cores, which work for only {} of the time although "
                             "memory is idle ({}). The usual cause is a misaligned shape.",
                             percent_of(work, Signal::tensor), percent_of(work, Signal::dram)),
      .candidates = {{Cause::alignment, fmt::format("a side that is no multiple of 8 makes the library fall back to "
                                                    "slow kernels; {} lists the shapes",
                                                    list_the_shapes)},
                     {Cause::quantization, "small or shallow multiplies spend their time starting and ending tiles"}},
      .advice = {"Pad the sides of the matrices to multiples of 64; `truepeak gemm MxNxK` measures the gain."}};
}

Telling tell_of_fp32(const Interval& work, const Board& board) {
  Telling telling{.summary =
                      fmt::format("It is bound by plain FP32 arithmetic, which is busy for {} of the time, while "
                                  "the tensor cores are idle.",
                                  percent_of(work, Signal::fp32))};
  const auto plain = peak(board, Metric::fp32);
  const auto tf32 = peak(board, Metric::tensor_tf32);
  const auto bf16 = peak(board, Metric::tensor_bf16);
  if (!plain || !tf32 || !bf16) return telling;
  telling.candidates = {{Cause::precision, fmt::format("{} shows whether these are FP32 multiplies", list_the_shapes)}};
  telling.advice = {fmt::format(
      "For multiplies and convolutions, allow TF32 (in PyTorch, `torch.set_float32_matmul_precision('high')`) or use "
      "BF16: their peaks are {:.1f} and {:.1f} times that of FP32.",
      *tf32 / *plain, *bf16 / *plain)};
  return telling;
}

Telling tell_of_memory(const Interval& work, const Board& board) {
  const double share = work.or_zero(Signal::dram);
  const auto pins = peak(board, Metric::memory_read);
  Telling telling{
      .summary = fmt::format("It is bound by memory: it moves {:.0f}% of what the pins can{}.", 100 * share,
                             pins ? ", about " + format_quantity(share * *pins, Metric::memory_read) : ""),
      .advice = {"Only moving fewer bytes makes this faster: fuse kernels, use a smaller type, or do more with each "
                 "byte, as a larger batch does with weights."}};
  if (share < 0.75 * work.or_zero(Signal::sms)) {
    telling.candidates = {{Cause::slow_kernel,
                           "streaming kernels reach about 90%; scattered accesses, or other kernels "
                           "in between, give less"}};
  }
  return telling;
}

Telling tell_of_mixed(const Interval& work) {
  return {
      .summary =
          fmt::format("No single unit limits it: the tensor cores work for {} of the time, memory for {} and "
                      "plain FP32 for {}.",
                      percent_of(work, Signal::tensor), percent_of(work, Signal::dram), percent_of(work, Signal::fp32)),
      .advice = {fmt::format("Kernels of different kinds take turns, or wait on latency. Nsight Systems shows which "
                             "take the time, and {} lists the multiplies that lose most.",
                             list_the_shapes)}};
}

Telling tell_of_busy(const Interval& work) {
  Telling telling{.summary = fmt::format("It is busy for {:.0f}% of the time{}.", 100 * work.running(),
                                         work.running() >= 0.9 ? ", so it is not the host that holds it back"
                                                               : ", and waits for the rest"),
                  .advice = {fmt::format(
                      "Without GPM, which only data-centre boards from Hopper on have, it cannot be known whether "
                      "tensor cores, plain arithmetic, memory or small kernels set the pace. {} judges the "
                      "multiplies, and `truepeak explain --from` reads Nsight Compute's output.",
                      list_the_shapes)}};
  if (work.or_zero(Signal::memory_busy) >= 0.8) {
    telling.candidates.push_back({Cause::memory_bound, fmt::format("memory is active for {} of the time, which says "
                                                                   "nothing certain of its rate",
                                                                   percent_of(work, Signal::memory_busy))});
  }
  if (uses_nvlink(work)) {
    telling.candidates.push_back({Cause::communication, fmt::format("NVLink carries {} in, and a GPU that waits in a "
                                                                    "collective counts as busy",
                                                                    rate_text(work.or_zero(Signal::nvlink_in)))});
  }
  return telling;
}

}  // namespace

Telling tell(Bottleneck bottleneck, const Interval& work, const Device& device) {
  switch (bottleneck) {
    case Bottleneck::host: return tell_of_host(work, device);
    case Bottleneck::launches: return tell_of_launches(work);
    case Bottleneck::transfers: return tell_of_transfers(work, device);
    case Bottleneck::communication: return tell_of_communication(work);
    case Bottleneck::small_kernels: return tell_of_small_kernels(work);
    case Bottleneck::slow_multiplies: return tell_of_slow_multiplies(work);
    case Bottleneck::tensor:
      return {fmt::format("It is bound by the tensor cores, which work for {} of the time.",
                          percent_of(work, Signal::tensor))};
    case Bottleneck::fp32: return tell_of_fp32(work, identify(device));
    case Bottleneck::fp64:
      return {fmt::format("It is bound by FP64 arithmetic, which is busy for {} of the time.",
                          percent_of(work, Signal::fp64))};
    case Bottleneck::memory: return tell_of_memory(work, identify(device));
    case Bottleneck::mixed: return tell_of_mixed(work);
    default: return tell_of_busy(work);
  }
}

}  // namespace truepeak::core
