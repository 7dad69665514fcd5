#include "recorder/library/buffers.hpp"

#include <cmath>
#include <memory>
#include <utility>

namespace truepeak::recorder {

namespace {

// CUPTI returns a buffer only when all its kernels have ended, so a large one would hold up the records of a program
// with long kernels. But changing buffers slows a program that launches many.
constexpr std::size_t small_buffer_bytes = std::size_t{16} << 10U;
constexpr std::size_t large_buffer_bytes = std::size_t{256} << 10U;
constexpr double many_bytes_a_second = 1 << 20;

}  // namespace

std::span<std::uint8_t> Buffers::give() noexcept try {
  const std::scoped_lock lock(mutex_);
  const auto now = std::chrono::steady_clock::now();
  const bool is_recent = now - last_taken_ < std::chrono::seconds(1);
  const std::size_t bytes = is_recent && recent_bytes_ > many_bytes_a_second ? large_buffer_bytes : small_buffer_bytes;
  auto buffer = std::make_unique_for_overwrite<std::uint8_t[]>(bytes);
  given_[buffer.get()] = now < keeps_until_;
  return {buffer.release(), bytes};
} catch (const std::exception&) {
  return {};
}

bool Buffers::holds(std::uint8_t* buffer) {
  const std::scoped_lock lock(mutex_);
  return given_.contains(buffer);
}

void Buffers::take_back(std::uint8_t* buffer, std::size_t filled) {
  const std::scoped_lock lock(mutex_);
  const auto now = std::chrono::steady_clock::now();
  recent_bytes_ *= std::exp(-std::chrono::duration<double>(now - std::exchange(last_taken_, now)).count());
  recent_bytes_ += static_cast<double>(filled);
  if (const auto given = given_.extract(buffer); given && !given.mapped()) delete[] buffer;
}

bool Buffers::are_all_back() {
  const std::scoped_lock lock(mutex_);
  return given_.empty();
}

void Buffers::keep_those_out() {
  const std::scoped_lock lock(mutex_);
  for (auto& [buffer, is_kept] : given_) is_kept = true;
  keeps_until_ = std::chrono::steady_clock::now() + std::chrono::milliseconds(200);
}

}  // namespace truepeak::recorder
