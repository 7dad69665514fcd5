#pragma once

#include <cstdint>
#include <optional>
#include <vector>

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
