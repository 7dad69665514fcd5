#include <fmt/core.h>

#include "core/advice/ranking.hpp"
#include "core/catalog/peaks.hpp"
#include "core/models/multiply.hpp"
#include "core/models/usual_clock.hpp"
#include "core/rules/host_advice.hpp"

namespace truepeak::core {
namespace {

constexpr const char* profile_it =
    "profile it with `ncu --csv --page raw --set basic --clock-control none -c 20 ./program > k.csv`, then run "
    "`truepeak explain --from k.csv`";

constexpr const char* partly_spilled =
    "even a small part of the data in the host's memory costs this much, and Windows, WSL and managed memory move it "
    "there when the GPU's is full; time it with less data";

void guess_slow_calls(const Evidence& e, Guesses& guesses) {
  const auto amount = amount_of(e.work, e.metric);
  if (!amount) {
    guesses.open(Cause::launch_overhead, 1.7,
                 fmt::format("small work is slow; give {}", is_compute(e.metric) ? "--shape or --flops" : "--size"));
  } else if (*amount / guesses.got() - e.timing->total_seconds < slowest_call_seconds &&
             slowest_call_seconds > policy::limited_above * e.timing->total_seconds) {
    guesses.open(
        Cause::launch_overhead, 0,
        fmt::format(
            "one run took only {}, and a call from Python or with a wait costs 10 to 30 us; time many in a CUDA graph",
            format_seconds(*amount / guesses.got())));
  }
}

void guess_slow_arithmetic(const Evidence& e, double explained, Guesses& guesses) {
  const bool tensor = has_tensor_rating(e.metric);
  guess_other_formats(e, true, guesses);
  guesses.fitting(
      Cause::op_counting, 0.3, explained / 2,
      "it is about half of what the steps give; count a multiply-add as two operations, 2mnk for a multiply");
  if (!e.work.shape && !tensor) {
    guesses.fitting(Cause::instruction, 0.6, explained / 2,
                    e.metric == Metric::fp16 ? "the peak needs paired `half2` multiply-adds"
                                             : "the peak needs fused multiply-adds; plain adds or multiplies get half");
    if (!e.by_library()) {
      guesses.fitting(Cause::practical_ceiling, 0.5, usual_multiply(e.board, e.metric),
                      fmt::format("a library's multiply reaches only about {}; if this is one, give --shape",
                                  format_quantity(usual_multiply(e.board, e.metric), e.metric)));
    }
  }
  if (tensor && has_tile_loader(e.board, e.metric)) {
    guesses.fitting(
        Cause::instruction, 0.9, 0.62 * explained,
        "kernels written for older boards (`mma.sync`, WMMA) get about 60% here; see the kernel's name in a profile");
  }
  if (!e.clock_mhz) {
    const bool jetson = is_jetson(e.board);
    guesses.open(Cause::clock, jetson ? 0 : 1.2,
                 jetson ? "the power mode sets the clock; give `tegrastats`, taken under load, to --from"
                        : "give --clock, or `nvidia-smi -q` taken under load to --from");
    if (jetson) {
      guesses.open(Cause::thermal, 1.9, "see the GPU's temperature in `tegrastats` under load");
    } else if (!e.conditions.reasons) {
      guesses.open(Cause::power_cap, e.board.segment == Segment::laptop ? 0.8 : 1.8,
                   "see `nvidia-smi -q -d POWER,PERFORMANCE` under load");
      guesses.open(Cause::thermal, 1.9, "see `nvidia-smi -q -d TEMPERATURE,PERFORMANCE` under load");
    }
  }
  if (clock_is_doubtful(e)) {
    guesses.open(Cause::clock, -0.5,
                 fmt::format("boards hold about {:.0f} MHz in such work, so the clock given may be the idle or the "
                             "highest one; read it after seconds of load",
                             usual_clock(e).on_this_data));
  }
  if (!traffic_of(e.work, e.metric)) {
    guesses.open(Cause::memory_bound, 1.3, "the work may wait for memory; give --shape, or --flops and --bytes");
    if (tensor)
      guesses.fitting(Cause::alignment, 1.2, explained / 4, "see whether n and k are multiples of 8; give --shape");
  }
  if (e.work.shape && e.work.code == Code::tuned)
    guesses.open(Cause::quantization, 1.6, "the library may have picked worse tiles; time nearby shapes");
}

void guess_slow_memory(const Evidence& e, double explained, Guesses& guesses) {
  if (e.metric == Metric::memory_copy) {
    if (!e.work.counted_once)
      guesses.fitting(Cause::counted_once, 0, explained / 2,
                      "a copy reads and writes each byte; if the rate is size over time, double it");
    guesses.open(Cause::copy_path, 0.3,
                 fmt::format("the driver's copy can be slow on a healthy board; {}",
                             can_be_measured(e.board) ? "`truepeak run memory` sets a copy kernel beside it"
                                                      : "time a copy kernel beside it"));
  }
  if (const auto cost = typical(e.board, "ecc"); cost && cost->usual < 1 && !e.ecc) {
    guesses.fitting(Cause::ecc, e.board.segment == Segment::data_centre ? 0.3 : 1.5, explained * cost->usual,
                    "see `nvidia-smi -q -d ECC`, and give --ecc");
  }
  if (!e.conditions.memory_clock_mhz) {
    guesses.open(Cause::memory_clock, 1.4,
                 fmt::format("read {} under load, and give --memory-clock",
                             is_jetson(e.board) ? "EMC_FREQ in `sudo tegrastats`" : "it in `nvidia-smi -q -d CLOCK`"));
  }
  const auto link = peak(e.board, Metric::pcie_h2d);
  if (pages_memory(e.settings) && guesses.got() < explained / 2) {
    guesses.open(Cause::spilled_memory, 0.4, std::string(spill_check));
  } else if (link && guesses.got() < *link && guesses.got() < explained / 4) {
    guesses.open(Cause::link, 0.5, "this is PCIe's speed; see whether a buffer is in host or managed memory");
  } else if (link && guesses.got() < explained / 3) {
    guesses.open(Cause::spilled_memory, 0.6, partly_spilled);
  }
}

void guess_slow_link(const Evidence& e, double explained, Guesses& guesses) {
  if (!e.conditions.link) {
    const std::string check = "read the link in `nvidia-smi -q` during a transfer, and give --link";
    for (const int part : {2, 4, 8, 16}) {
      guesses.fitting(Cause::link, 0.2, explained / part,
                      fmt::format("it would fit a link of 1/{} the board's lanes or speed; {}", part, check));
    }
    guesses.open(Cause::link, 1.3, check);
  }
  if (!e.work.host_memory) {
    const Typical share = rules::pageable_share(e.board, explained);
    const bool fits = guesses.got() > share.suspect_below * explained && guesses.got() < 0.65 * explained;
    guesses.open(Cause::pageable, fits ? 0.1 : 1.5, "ordinary host memory is this slow; pin it, or give --host-memory");
  }
  if (!e.settings.driver_model)
    guesses.open(Cause::numa, 1, "run under `numactl --cpunodebind=N --membind=N`, with N from `nvidia-smi topo -m`");
}

}  // namespace

void guess_shortfall(const Evidence& e, double explained, Guesses& guesses) {
  if (is_pcie(e.metric)) {
    guess_slow_link(e, explained, guesses);
  } else {
    if (is_memory(e.metric) || e.limited_by_memory()) guess_slow_memory(e, explained, guesses);
    if (is_compute(e.metric) && !e.limited_by_memory()) guess_slow_arithmetic(e, explained, guesses);
    guesses.open(Cause::slow_kernel, e.work.code == Code::own_kernel ? -2 : 1.5,
                 e.work.code == Code::own_kernel ? profile_it : "if the kernel is home-made, give --own-kernel");
    guess_other_boards(e, explained, guesses);
    if (e.cached() && (e.memory_bound() || is_memory(e.metric)))
      guesses.open(Cause::memory_bound, 0.4, "data that is new to each call comes from memory, not from L2");
  }
  guess_slow_calls(e, guesses);
  const std::string sharing = fmt::format(
      "see whether {} shows another process{}", process_viewer(e.board, e.settings),
      e.board.segment == Segment::data_centre && e.board.rates.dense.contains(Metric::tensor_bf16) ? ", or a MIG slice"
                                                                                                   : "");
  guesses.fitting(Cause::shared_device, 1.1, explained / 2, sharing);
  guesses.open(Cause::shared_device, 2, sharing);
}

void guess_fall(const Evidence& e, Guesses& guesses) {
  const std::string sharing = fmt::format("see whether {} shows another process", process_viewer(e.board, e.settings));
  guesses.fitting(Cause::shared_device, 0, 0.45, sharing);
  guesses.open(Cause::shared_device, 1.2, sharing);
  if (is_pcie(e.metric)) {
    if (!e.conditions.link)
      guesses.open(Cause::link, 0, "read the link in `nvidia-smi -q` during a transfer, and give --link");
    guesses.open(Cause::numa, 1, "run under `numactl --cpunodebind=N --membind=N`, with N from `nvidia-smi topo -m`");
    return;
  }
  if (e.board.pcie && guesses.got() < 0.5)
    guesses.open(Cause::spilled_memory, e.limited_by_memory() ? -0.5 : 1.1, partly_spilled);
  if (e.limited_by_memory() && !e.conditions.memory_clock_mhz)
    guesses.open(Cause::memory_clock, 0.5, "read it under load, and give --memory-clock");
  if (e.clock_mhz) {
    guesses.open(Cause::clock, 1,
                 "the clock that the driver shows may not be the real one; `truepeak run fp32` counts it");
  } else {
    guesses.open(Cause::clock, e.limited_by_memory() ? 1.3 : 0.3,
                 "give --clock, or `nvidia-smi -q` taken under load to --from");
    if (!e.conditions.reasons)
      guesses.open(Cause::thermal, 1.4, "see the GPU's temperature under load, and give --temperature");
  }
}

void guess_program_loss(Guesses& guesses) {
  guesses.open(Cause::memory_bound, 0,
               "norms, activations and the optimiser only move memory; a profile shows their share of the time");
  guesses.open(Cause::slow_kernel, 1, profile_it);
  guesses.open(Cause::launch_overhead, 2,
               "gaps in an Nsight Systems timeline show the GPU waiting for the host, the data or its peers");
}

}  // namespace truepeak::core
