#pragma once

// Nsight Compute's metrics, by their names on the details page and on the raw page.

#include <cstddef>
#include <optional>
#include <string_view>

#include "core/evidence/pasted.hpp"
#include "formats/pasted/snapshot_builder.hpp"

namespace truepeak::formats::paste {

// What a file says about one launch.
struct Launch {
  core::KernelProfile kernel;
  SnapshotBuilder snapshot;
  std::optional<double> elapsed_cycles;
  std::optional<double> active_cycles;

  // The kernel, with what follows from the cycles.
  [[nodiscard]] core::KernelProfile profile() const;
};

// Throws if one text has too many.
void check_launch_count(std::size_t launches);

// Nsight Compute prints numbers in the user's locale, so one of these reads one file and learns its decimal mark.
class NcuMetrics {
 public:
  // Names and units are in lower case. A metric of no interest is passed over.
  void read(std::string_view name, std::string_view unit, std::string_view value, const Line& line, Launch& launch);
  [[nodiscard]] static bool is_wanted(std::string_view name);
  // Whether a wanted metric can have it.
  [[nodiscard]] static bool is_unit(std::string_view unit);

 private:
  std::optional<double> number(std::string_view text);

  char decimal_mark_ = 0;
};

}  // namespace truepeak::formats::paste
