#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

namespace truepeak::measure {

// What a GPU has free, given what its driver says. An integrated GPU's memory is the whole system's, and there the
// driver counts the cache of files as taken.
inline std::uint64_t free_on_gpu(std::uint64_t by_driver, bool integrated,
                                 std::optional<std::uint64_t> available_on_host) {
  return integrated ? std::max(by_driver, available_on_host.value_or(0)) : by_driver;
}

}  // namespace truepeak::measure
