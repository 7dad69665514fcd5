#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <tuple>
#include <utility>

namespace truepeak::core {

// What a vendor asks for when a board is returned.
struct ErrorCounts {
  std::optional<std::uint64_t> ecc_corrected;  // since the driver was loaded
  std::optional<std::uint64_t> ecc_uncorrected;
  std::optional<std::uint64_t> pcie_replays;
  std::optional<std::uint64_t> rows_remapped_correctable;
  std::optional<std::uint64_t> rows_remapped_uncorrectable;
  std::optional<bool> remap_pending;
  std::optional<bool> remap_failed;
  std::optional<bool> recovery_needed;  // the driver asks for a reset or a reboot
  std::optional<bool> sram_worn_out;    // more uncorrectable errors in its life than the vendor allows
};

// With their public ids.
inline constexpr std::tuple error_count_fields{
    std::pair{"ecc_corrected", &ErrorCounts::ecc_corrected},
    std::pair{"ecc_uncorrected", &ErrorCounts::ecc_uncorrected},
    std::pair{"pcie_replays", &ErrorCounts::pcie_replays},
    std::pair{"rows_remapped_correctable", &ErrorCounts::rows_remapped_correctable},
    std::pair{"rows_remapped_uncorrectable", &ErrorCounts::rows_remapped_uncorrectable},
    std::pair{"remap_pending", &ErrorCounts::remap_pending},
    std::pair{"remap_failed", &ErrorCounts::remap_failed},
    std::pair{"recovery_needed", &ErrorCounts::recovery_needed},
    std::pair{"sram_worn_out", &ErrorCounts::sram_worn_out}};

inline void keep_worst(ErrorCounts& known, const ErrorCounts& more) {
  const auto keep = [&](auto member) { known.*member = std::max(known.*member, more.*member); };
  std::apply([&](auto... field) { (keep(field.second), ...); }, error_count_fields);
}

// How much a counter grew; nothing unless both ends are known.
inline std::optional<std::uint64_t> growth(std::optional<std::uint64_t> before, std::optional<std::uint64_t> after) {
  if (!before || !after || *after < *before) return std::nullopt;
  return *after - *before;
}

struct Health {
  ErrorCounts before;
  ErrorCounts after;
};

}  // namespace truepeak::core
