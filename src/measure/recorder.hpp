#pragma once

#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "measure/sensor.hpp"

namespace truepeak::measure {

// Polls a sensor on a thread of its own, because a poll can take longer than the work in the queue.
class Recorder {
 public:
  // With no sensor it records nothing.
  Recorder(Sensor* sensor, double period_seconds);

  [[nodiscard]] std::optional<core::Reading> latest() const;
  std::vector<core::Reading> finish();

 private:
  mutable std::mutex mutex_;
  std::vector<core::Reading> readings_;
  std::jthread thread_;
};

}  // namespace truepeak::measure
