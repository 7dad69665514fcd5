#pragma once

#include <cstdint>
#include <mutex>
#include <set>

namespace truepeak::recorder {

// The buffers that CUPTI has from us. Any thread may call this.
class Buffers {
 public:
  // CUPTI returns one only when all its kernels have ended, so large ones would hold up a slow program's records.
  static constexpr std::size_t bytes = std::size_t{16} << 10U;

  // Null if there is no memory.
  std::uint8_t* give() noexcept;
  [[nodiscard]] bool holds(std::uint8_t* buffer);
  void take_back(std::uint8_t* buffer);
  [[nodiscard]] bool are_all_back();
  // CUPTI may still write into a buffer that it was forced to return, so from now on none is freed.
  void keep_for_ever();

 private:
  std::mutex mutex_;
  std::set<std::uint8_t*> given_;
  bool frees_ = true;
};

}  // namespace truepeak::recorder
