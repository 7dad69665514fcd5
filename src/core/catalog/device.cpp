#include "core/catalog/device.hpp"

#include <algorithm>
#include <cmath>

#include "core/base/quantity.hpp"
#include "core/base/text.hpp"
#include "core/catalog/board_names.hpp"
#include "core/catalog/catalog.hpp"
#include "core/catalog/namesakes.hpp"

namespace truepeak::core {
namespace {

// The smallest Turing with tensor cores is the RTX 2060. Those below it are TU116 and TU117, whatever their names.
constexpr int least_sms_of_tensor_turing = 30;

// A capability does not fix the rates, so go by the name, and trust only what its classes agree on.
RateClass guess_rates(std::string_view name, const GpuFacts& gpu) {
  const bool small_turing = gpu.capability == "7.5" && gpu.sms > 0 && gpu.sms < least_sms_of_tensor_turing;
  const bool geforce = contains(name, "GeForce");
  const std::string_view suffix = small_turing            ? "-gtx"
                                  : !geforce              ? "-pro"
                                  : contains(name, "RTX") ? "-geforce"
                                                          : "-gtx";
  std::vector<RateClass> classes;
  std::ranges::copy_if(rate_classes(), std::back_inserter(classes),
                       [&](const RateClass& rates) { return rates.capability == gpu.capability; });
  if (classes.empty()) return {.capability = gpu.capability};

  const auto named = std::ranges::find(classes, gpu.capability + std::string(suffix), &RateClass::name);
  RateClass guess = named == classes.end() ? classes.front() : *named;
  if (geforce || small_turing) return guess;
  for (const RateClass& other : classes) {
    for (const auto& [metric, rate] : guess.dense) {
      if (!other.dense.contains(metric) || other.dense.at(metric) != rate) guess.unconfirmed.insert(metric);
    }
  }
  return guess;
}

// Pasted output may not say so, but some capabilities belong to integrated GPUs alone.
bool is_integrated(const GpuFacts& gpu) {
  return gpu.integrated || std::ranges::any_of(boards(), [&](const Board& board) {
           return board.segment == Segment::embedded && board.rates.capability == gpu.capability;
         });
}

Segment guess_segment(std::string_view name, const GpuFacts& gpu) {
  if (is_integrated(gpu)) return Segment::embedded;
  const bool max_q = contains(name, "Max-Q") && !contains(name, "Workstation");
  return contains(name, "Laptop") || contains(name, "GeForce MX") || max_q ? Segment::laptop : Segment::desktop;
}

// `relative` has the same driver name in another size, or is the card that a MIG slice is cut from.
Board from_driver(const Device& device, const GpuFacts& gpu, const Board* relative) {
  Board board{.name = device.name,
              .segment = relative != nullptr ? relative->segment : guess_segment(device.name, gpu),
              .rates = relative != nullptr ? relative->rates : guess_rates(device.name, gpu),
              .sms = gpu.sms,
              .boost_mhz = gpu.clock_mhz,
              .memory_gb = std::round(static_cast<double>(gpu.memory_bytes) / gibibyte),
              .l2_mb = static_cast<double>(gpu.l2_bytes) / mebibyte,
              .pcie = relative != nullptr ? relative->pcie : device.settings.max_link,
              .source = "the driver"};
  if (is_integrated(gpu)) {  // it misreports its memory's clock and width
    board.pcie.reset();
  } else if (gpu.bus_bits > 0 && gpu.memory_clock_mhz > 0) {
    board.bus_bits = gpu.bus_bits;
    board.gbps_per_pin = gbps_per_pin_at(gpu.memory_clock_mhz);
  }
  return board;
}

Clues clues_of(const Device& device, const GpuFacts& gpu) {
  const auto if_known = [](double value) { return value > 0 ? std::optional(value) : std::nullopt; };
  return {.sms = gpu.sms,
          .memory_bytes = static_cast<double>(gpu.memory_bytes),
          .l2_bytes = if_known(static_cast<double>(gpu.l2_bytes)),
          .rated_clock_mhz = if_known(gpu.clock_mhz),
          .rated_memory_clock_mhz = if_known(gpu.memory_clock_mhz),
          .bus_bits = if_known(gpu.bus_bits),
          .rated_power_limit_w = device.settings.default_power_limit_w,
          .has_battery = device.settings.on_battery.has_value(),
          .jetson_model = gpu.model};
}

const Board* best_of(const std::vector<const Board*>& namesakes, const Clues& clues) {
  return namesakes.empty() ? nullptr : without_variants(likeliest(namesakes, clues)).front();
}

// A power mode may turn a Jetson's SMs off, which leaves its memory as it is.
Board jetson_with_fewer_sms(const Device& device, const GpuFacts& gpu, std::vector<const Board*> modules, Clues clues) {
  Board board = from_driver(device, gpu, modules.front());
  clues.sms.reset();
  std::erase_if(modules, [&](const Board* module) { return module->sms < gpu.sms; });
  if (const Board* module = best_of(of_this_size(modules, clues), clues)) {
    board.memory_type = module->memory_type;
    board.bus_bits = module->bus_bits;
    board.gbps_per_pin = module->gbps_per_pin;
  }
  return board;
}

// A slice is rated as its card is.
Board slice_of(const Device& device, const GpuFacts& gpu, const Board* card) {
  Board board = from_driver(device, gpu, card);
  board.mig_slice = true;
  if (card != nullptr) {
    board.tensor_boost_mhz = card->tensor_boost_mhz;
    board.memory_type = card->memory_type;
  }
  return board;
}

Board identify_gpu(const Device& device, const GpuFacts& gpu) {
  const Clues clues = clues_of(device, gpu);
  if (auto guest = board_of_profile(device.name); guest && guest->rates.capability == gpu.capability) {
    if (gpu.sms > 0) guest->sms = gpu.sms;
    return as_shown(*guest, {.l2_bytes = clues.l2_bytes});
  }
  const std::string card = device.name.substr(0, device.name.find(" MIG "));
  const auto namesakes = boards_where([&](const Board& board) {
    return std::ranges::count(board.driver_names, card) > 0 && board.rates.capability == gpu.capability;
  });
  if (card != device.name || device.uuid.value_or("").starts_with("MIG-"))
    return slice_of(device, gpu, best_of(namesakes, clues));
  if (const Board* match = best_of(of_this_size(namesakes, clues), clues)) return as_shown(*match, clues);
  if (!namesakes.empty() && is_integrated(gpu)) return jetson_with_fewer_sms(device, gpu, namesakes, clues);
  return from_driver(device, gpu, best_of(namesakes, clues));
}

Board identify_cpu(const Device& device, const CpuFacts& cpu) {
  RateClass rates{.name = cpu.instruction_set,
                  .dense = {{Metric::fp64, cpu.fp64_per_cycle}, {Metric::fp32, 2 * cpu.fp64_per_cycle}}};
  if (!cpu.rate_confirmed) rates.unconfirmed = {Metric::fp64, Metric::fp32};
  return {.name = device.name,
          .segment = Segment::cpu,
          .rates = rates,
          .sms = cpu.cores,
          .boost_mhz = cpu.clock_mhz,
          .source = "the processor, at its measured clock"};
}

}  // namespace

Board identify(const Device& device) {
  if (device.cpu) return identify_cpu(device, *device.cpu);
  return device.gpu ? identify_gpu(device, *device.gpu) : Board{.name = device.name};
}

}  // namespace truepeak::core
