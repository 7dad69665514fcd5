#include "core/rules/error_concerns.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace truepeak::core {

namespace {

// NVIDIA's DCGM allows 80 replays in its PCIe test, and 8 a minute in its health watch. The counter does not say how
// old it is, so what came before a run is held to a day at that rate. Healthy boards in public logs show up to 120.
constexpr double most_replays_in_a_test = 80;
constexpr double most_replays_a_minute = 8;
constexpr double most_earlier_replays = most_replays_a_minute * 60 * 24;
constexpr double seconds_a_minute = 60;
// A few replaced rows are normal wear. With this many, a bank may have no spare one left.
constexpr std::uint64_t spare_rows_of_a_bank = 8;
// Chance flips a bit in days. So many within one run come from a bad cell.
constexpr std::uint64_t many_corrected_errors = 1000;

}  // namespace

std::vector<Concern> memory_error_concerns(const Health& health) {
  const ErrorCounts& counts = health.after;
  std::vector<Concern> concerns;
  if (const auto errors = counts.ecc_uncorrected.value_or(0); errors > 0) {
    concerns.push_back(
        {Verdict::suspect, fmt::format("Uncorrectable memory errors since the driver was loaded: {}. Results may be "
                                       "wrong. Reset the GPU, and tell the vendor if they come back.",
                                       errors)});
  }
  if (const auto rows = counts.rows_remapped_uncorrectable.value_or(0); rows >= spare_rows_of_a_bank) {
    concerns.push_back(
        {Verdict::unknown,
         fmt::format("Memory rows replaced after uncorrectable errors: {}. If that count grows, tell the vendor.",
                     rows)});
  }
  if (counts.remap_pending.value_or(false))
    concerns.push_back({Verdict::suspect, "A bad memory row has to be remapped. Reset the GPU to do that."});
  if (counts.remap_failed.value_or(false))
    concerns.push_back({Verdict::suspect, "A bad memory row could not be remapped: tell the vendor."});
  if (counts.recovery_needed.value_or(false))
    concerns.push_back({Verdict::suspect, "The driver has met a fault, and asks for a reset of the GPU or a reboot."});
  if (counts.sram_worn_out.value_or(false))
    concerns.push_back(
        {Verdict::suspect, "The chip's own memory has had more errors than NVIDIA allows: tell the vendor."});
  // Corrected errors change no result, and a healthy board has a few.
  if (const auto corrected = growth(health.before.ecc_corrected, health.after.ecc_corrected).value_or(0); corrected > 0)
    concerns.push_back({corrected < many_corrected_errors ? Verdict::healthy : Verdict::unknown,
                        fmt::format("Corrected memory errors during this run: {}.", corrected)});
  return concerns;
}

std::vector<Concern> link_error_concerns(const Health& health, double seconds) {
  std::vector<Concern> concerns;
  if (const auto during = growth(health.before.pcie_replays, health.after.pcie_replays).value_or(0); during > 0) {
    const bool many = static_cast<double>(during) >
                      std::max(most_replays_in_a_test, most_replays_a_minute * seconds / seconds_a_minute);
    concerns.push_back({many ? Verdict::suspect : Verdict::healthy,
                        fmt::format("PCIe packets sent again during this run: {}.{}", during,
                                    many ? " Reseat the board, and check any riser." : "")});
  }
  if (const std::uint64_t before = health.before.pcie_replays.value_or(0);
      static_cast<double>(before) > most_earlier_replays) {
    concerns.push_back({Verdict::suspect, fmt::format("PCIe packets sent again since the driver was loaded: {}. If "
                                                      "that count grows, reseat the board and check any riser.",
                                                      before)});
  }
  return concerns;
}

std::vector<Concern> error_concerns(const Health& health, double seconds) {
  std::vector<Concern> concerns = memory_error_concerns(health);
  std::ranges::move(link_error_concerns(health, seconds), std::back_inserter(concerns));
  return concerns;
}

}  // namespace truepeak::core
