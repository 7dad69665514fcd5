#pragma once

#include <functional>
#include <map>
#include <string>
#include <thread>
#include <tuple>
#include <vector>

#include "core/records/watched.hpp"
#include "platform/spool.hpp"

namespace truepeak::app {

// Reads lines of cuBLASLt's log. Throws BadInput.
using LogReader = std::function<std::vector<core::Pasted>(std::string)>;

// Has a command's cuBLASLt log its multiplies, and counts them while it runs.
class ShapeLog {
 public:
  // Throws BadInput.
  explicit ShapeLog(LogReader read);

  [[nodiscard]] std::map<std::string, std::string> environment() const;

  void start();
  // What had to be left out is added to `notes`.
  std::vector<core::MultiplyCost> finish(std::vector<std::string>& notes);

 private:
  using Key = std::tuple<std::uint64_t, std::uint64_t, std::uint64_t, std::uint64_t, core::Layout, core::Metric, int>;

  void drain();
  bool count(std::string lines);
  void keep_the_largest();

  LogReader read_;
  platform::Spool spool_;
  std::map<Key, core::LoggedMultiply> multiplies_;
  std::uint64_t calls_left_out_ = 0;
  std::jthread thread_;
};

}  // namespace truepeak::app
