#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <mutex>
#include <span>

namespace truepeak::recorder {

// The buffers that CUPTI has from us. Any thread may call this.
class Buffers {
 public:
  // Empty if there is no memory.
  std::span<std::uint8_t> give() noexcept;
  [[nodiscard]] bool holds(std::uint8_t* buffer);
  void take_back(std::uint8_t* buffer, std::size_t filled);
  [[nodiscard]] bool are_all_back();
  // Those that are out now, or are given in the next moment, are never freed. It is a precaution for when records are
  // turned off, after which CUPTI does not promise that it is done with a buffer that it returns.
  void keep_those_out();

 private:
  std::mutex mutex_;
  std::map<std::uint8_t*, bool> given_;  // with whether it is kept
  std::chrono::steady_clock::time_point keeps_until_;
  double recent_bytes_ = 0;  // of records, in about the last second
  std::chrono::steady_clock::time_point last_taken_;
};

}  // namespace truepeak::recorder
