#include "recorder/library/buffers.hpp"

#include <memory>

namespace truepeak::recorder {

std::uint8_t* Buffers::give() noexcept try {
  auto buffer = std::make_unique<std::uint8_t[]>(bytes);
  const std::scoped_lock lock(mutex_);
  given_.insert(buffer.get());
  return buffer.release();
} catch (const std::exception&) {
  return nullptr;
}

bool Buffers::holds(std::uint8_t* buffer) {
  const std::scoped_lock lock(mutex_);
  return given_.contains(buffer);
}

void Buffers::take_back(std::uint8_t* buffer) {
  const std::scoped_lock lock(mutex_);
  if (given_.erase(buffer) > 0 && frees_) delete[] buffer;
}

bool Buffers::are_all_back() {
  const std::scoped_lock lock(mutex_);
  return given_.empty();
}

void Buffers::keep_for_ever() {
  const std::scoped_lock lock(mutex_);
  frees_ = false;
}

}  // namespace truepeak::recorder
