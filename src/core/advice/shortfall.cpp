// Why a result may be lower than its steps explain.

#include <fmt/core.h>

#include <array>

#include "core/advice/guesses.hpp"
#include "core/advice/remarks.hpp"
#include "core/catalog/peaks.hpp"
#include "core/models/multiply.hpp"
#include "core/models/usual_clock.hpp"
#include "core/rules/host_advice.hpp"

namespace truepeak::core {
namespace {

// The shares of the healthy rate that these causes leave.
constexpr double kept_by_older_instructions = 0.62;
constexpr double kept_by_taking_turns = 0.45;
constexpr double most_kept_by_pageable_memory = 0.65;
constexpr double most_kept_by_spilling = 0.5;
constexpr std::array slow_link_divisors{2, 4, 8, 16};

constexpr const char* profile_check =
    "profile the program with `ncu --csv --page raw --set basic --clock-control none -c 20 ./program > k.csv`, then "
    "run `truepeak explain --from k.csv`";
constexpr const char* clock_check = "the clock may be low; give --clock, or save `nvidia-smi -q` under load for --from";
constexpr const char* partial_spill_check =
    "when the GPU's memory is full, Windows, WSL and managed memory move data to the host, and even a little of that "
    "costs this much; time it with less data";

std::string other_process_check(const Evidence& e) {
  return fmt::format("see whether {} shows another process", process_viewer(e.board, e.settings));
}

void guess_slow_calls(const Evidence& e, Guesses& guesses) {
  const auto amount = amount_of(e.work, e.metric);
  if (!amount || !e.timing) {
    guesses.add(Cause::launch_overhead, uncommon - 4,
                fmt::format("the work may be too small to keep the GPU busy; give {}",
                            is_compute(e.metric) ? "--shape or --flops" : "--size"));
  } else if (!e.work.gpu_timed && *amount / guesses.got() - e.timing->total_seconds < slowest_call_seconds &&
             slowest_call_seconds > policy::limited_above * e.timing->total_seconds) {
    guesses.add(Cause::launch_overhead, very_common,
                fmt::format("one run took only {}, and starting it from Python or waiting for it costs 10 to 30 us; "
                            "time many runs in a CUDA graph",
                            format_seconds(*amount / guesses.got())));
  }
}

void guess_slow_clock(const Evidence& e, Guesses& guesses) {
  if (!e.clock_mhz && is_jetson(e.board)) {
    guesses.add(Cause::clock, very_common,
                "the power mode sets the clock; save the output of `tegrastats` under load, and give it to --from");
    guesses.add(Cause::thermal, rare + 2, "see the GPU's temperature in `tegrastats` under load");
  } else if (!e.clock_mhz) {
    guesses.add(Cause::clock, possible - 4, clock_check);
    if (!e.conditions.reasons) {
      guesses.add(Cause::power_cap, e.board.is_laptop() ? possible + 4 : rare + 4,
                  "the board may be at its power limit; see `nvidia-smi -q -d POWER,PERFORMANCE` under load");
      guesses.add(Cause::thermal, rare + 2,
                  "the board may be too hot; see `nvidia-smi -q -d TEMPERATURE,PERFORMANCE` under load");
    }
  }
  if (clock_is_doubtful(e)) {
    guesses.add(Cause::clock, likely,
                fmt::format("boards hold about {:.0f} MHz in such work, so the clock given may be the idle or the "
                            "highest one; read it again after a few seconds of load",
                            usual_clock(e).on_this_data));
  }
}

void guess_slow_arithmetic(const Evidence& e, double explained, Guesses& guesses) {
  const bool tensor = has_tensor_rating(e.metric);
  guess_other_formats(e, true, guesses);
  guesses.add_if_near(
      explained / 2, Cause::op_counting, common + 4,
      "the result is about half of the usual; count a multiply-add as two operations, or 2mnk for a matrix multiply");
  if (!e.work.shape && !tensor) {
    guesses.add_if_near(explained / 2, Cause::instruction, common - 2,
                        e.metric == Metric::fp16
                            ? "the peak needs paired `half2` multiply-adds"
                            : "the peak needs fused multiply-adds; plain adds or multiplies get half");
    if (!e.by_library()) {
      const double usual = usual_multiply(e.board, e.metric);
      guesses.add_if_near(
          usual, Cause::practical_ceiling, common,
          fmt::format("a library's matrix multiply reaches only about {}; if you timed one, give --shape",
                      format_quantity(usual, e.metric)));
    }
  }
  if (tensor && has_tile_loader(e.board, e.metric)) {
    guesses.add_if_near(
        kept_by_older_instructions * explained, Cause::instruction, possible + 2,
        "kernels written for older boards (`mma.sync`, WMMA) get about 60% here; see the kernel's name in a profile");
  }
  guess_slow_clock(e, guesses);
  if (!traffic_of(e.work, e.metric)) {
    guesses.add(Cause::memory_bound, uncommon + 4,
                "the work may wait for memory; give --shape, or --flops and --bytes");
    if (tensor)
      guesses.add_if_near(explained / 4, Cause::alignment, possible - 4,
                          "tensor cores are slow unless the matrix sizes n and k are multiples of 8; give --shape");
  }
  if (e.work.shape && e.work.code == Code::tuned)
    guesses.add(Cause::quantization, uncommon - 2, "the library may have chosen a poor tile size; time nearby shapes");
}

void guess_slow_memory(const Evidence& e, double explained, Guesses& guesses) {
  if (e.metric == Metric::memory_copy) {
    if (!e.work.counted_once)
      guesses.add_if_near(explained / 2, Cause::counted_once, very_common,
                          "a copy reads and writes each byte; if you divided the size by the time, double the rate");
    guesses.add(Cause::copy_path, common + 4,
                fmt::format("the driver's copy can be slow on a healthy board; {} it with a kernel that copies",
                            can_be_measured(e.board) ? "`truepeak run memory` compares" : "compare"));
  }
  if (const auto cost = typical(e.board, "ecc"); cost && cost->usual < 1 && !e.ecc) {
    guesses.add_if_near(explained * cost->usual, Cause::ecc,
                        e.board.segment == Segment::data_centre ? common + 4 : uncommon,
                        "error correction (ECC) may be on; see `nvidia-smi -q -d ECC`, and give --ecc");
  }
  if (!e.conditions.memory_clock_mhz)
    guesses.add(Cause::memory_clock, uncommon + 2, memory_clock_check(e.board) + ", and give --memory-clock");
  const auto link = peak(e.board, Metric::pcie_h2d);
  if (pages_memory(e.settings) && guesses.got() < most_kept_by_spilling * explained) {
    guesses.add(Cause::spilled_memory, common + 2, std::string(spill_check));
  } else if (link && guesses.got() < *link && guesses.got() < explained / 4) {
    guesses.add(Cause::link, common, "this is as slow as PCIe; see whether a buffer is in host or managed memory");
  } else if (link && guesses.got() < explained / 3) {
    guesses.add(Cause::spilled_memory, common - 2, partial_spill_check);
  }
}

void guess_slow_link(const Evidence& e, double explained, Guesses& guesses) {
  if (!e.conditions.link) {
    const std::string check = fmt::format("{}, and give --link", link_check);
    for (const int divisor : slow_link_divisors) {
      guesses.add_if_near(explained / divisor, Cause::link, very_common - 4,
                          fmt::format("the link may have only 1/{} of the board's lanes or speed; {}", divisor, check));
    }
    guesses.add(Cause::link, uncommon + 4, check);
  }
  if (!e.work.host_memory) {
    const bool fits = guesses.got() > rules::pageable_share(e.board, explained).suspect_below * explained &&
                      guesses.got() < most_kept_by_pageable_memory * explained;
    guesses.add(Cause::pageable, fits ? very_common - 2 : uncommon,
                "ordinary host memory is slow to transfer; use pinned (page-locked) memory, or give --host-memory");
  }
  if (!e.settings.driver_model) guesses.add(Cause::numa, possible, numa_check);
}

}  // namespace

void guess_shortfall(const Evidence& e, double explained, Guesses& guesses) {
  if (is_sparse(e.metric)) {
    guesses.add(Cause::slow_kernel, very_common, "time the same multiply on dense matrices, and explain that rate");
    guesses.add_if_near(explained / 2, Cause::op_counting, common,
                        "count 2mnk operations, with the zeros, as the data sheet does");
    return;
  }
  if (is_pcie(e.metric)) {
    guess_slow_link(e, explained, guesses);
  } else {
    if (is_memory(e.metric) || e.limited_by_memory()) guess_slow_memory(e, explained, guesses);
    if (is_compute(e.metric) && !e.limited_by_memory()) guess_slow_arithmetic(e, explained, guesses);
    const bool own = e.work.code == Code::own_kernel;
    guesses.add(Cause::slow_kernel, own ? almost_certain : uncommon,
                own ? profile_check : "if you wrote the kernel yourself, give --own-kernel");
    guess_other_boards(e, explained, guesses);
    if (e.cached() && (e.memory_bound() || is_memory(e.metric)))
      guesses.add(Cause::memory_bound, common + 2, "if each call has new data, it comes from memory, not the L2 cache");
  }
  guess_slow_calls(e, guesses);
  const bool has_mig = e.board.segment == Segment::data_centre && e.board.rates.dense.contains(Metric::tensor_bf16);
  const std::string sharing = other_process_check(e) + (has_mig ? ", or a GPU split into MIG slices" : "");
  guesses.add_if_near(explained / 2, Cause::shared_device, possible - 2, sharing);
  guesses.add(Cause::shared_device, rare, sharing);
}

std::vector<Candidate> guesses_at_a_fall(const Evidence& e, double share) {
  Guesses guesses(share);
  guesses.add_if_near(kept_by_taking_turns, Cause::shared_device, very_common, other_process_check(e));
  guesses.add(Cause::shared_device, possible - 4, other_process_check(e));
  if (is_pcie(e.metric)) {
    if (!e.conditions.link) guesses.add(Cause::link, very_common, fmt::format("{}, and give --link", link_check));
    guesses.add(Cause::numa, possible, numa_check);
    return guesses.likeliest_first();
  }
  if (e.board.pcie && share < most_kept_by_spilling)
    guesses.add(Cause::spilled_memory, e.limited_by_memory() ? likely : possible - 2, partial_spill_check);
  if (e.limited_by_memory() && !e.conditions.memory_clock_mhz)
    guesses.add(Cause::memory_clock, common, "read the memory clock under load, and give --memory-clock");
  if (e.clock_mhz) {
    guesses.add(Cause::clock, possible, "the driver may not show the real clock; `truepeak run fp32` measures it");
  } else {
    guesses.add(Cause::clock, e.limited_by_memory() ? uncommon + 4 : common + 4, clock_check);
    if (!e.conditions.reasons)
      guesses.add(Cause::thermal, uncommon + 2, "see the GPU's temperature under load, and give --temperature");
  }
  return guesses.likeliest_first();
}

void guess_program_loss(Guesses& guesses) {
  guesses.add(
      Cause::memory_bound, very_common,
      "normalisation, activations and the optimiser mostly wait for memory; a profile shows how long they take");
  guesses.add(Cause::slow_kernel, possible,
              "`truepeak profile -- COMMAND` finds the kernels that are slower than they could be");
  guesses.add(Cause::launch_overhead, rare,
              "the GPU may wait for the CPU, the data or other GPUs; look for gaps in an Nsight Systems timeline");
}

}  // namespace truepeak::core
