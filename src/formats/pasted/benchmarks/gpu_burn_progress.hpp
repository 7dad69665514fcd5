#pragma once

// gpu-burn's progress line, which has three lists with an entry for each GPU:
//   10.1%  proc'd: 4160 (187 Gflop/s) - -1 (0 Gflop/s)   errors: 3  (WARNING!)- -1  (DIED!)  temps: 90 C - --
// Until version 0.8 a slash parts the entries, and until 0.7 there are no rates.

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "formats/pasted/line.hpp"

namespace truepeak::formats::paste {

struct BurnEntry {
  bool working = false;  // it has had a result, and has not died
  bool died = false;
  double operations_per_second = 0;  // 0 where there is no rate
  std::uint64_t errors = 0;          // since the last summary
  std::string_view temperature;      // in degrees; empty where there is none
};

struct BurnProgress {
  std::optional<double> percent;
  std::vector<BurnEntry> entries;
};

// Takes the first progress line off `rest`, a part of the line's text. There are several where a paste has lost the
// carriage returns between them.
std::optional<BurnProgress> take_burn_progress(std::string_view& rest, const Line& line);

}  // namespace truepeak::formats::paste
