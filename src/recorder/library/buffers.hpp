#pragma once

#include <chrono>
#include <cstdint>
#include <mutex>
#include <set>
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
  // CUPTI may still write into a buffer that it was forced to return, so from now on none is freed.
  void keep_for_ever();

 private:
  std::mutex mutex_;
  std::set<std::uint8_t*> given_;
  bool frees_ = true;
  double recent_bytes_ = 0;  // of records, in about the last second
  std::chrono::steady_clock::time_point last_taken_;
};

}  // namespace truepeak::recorder
