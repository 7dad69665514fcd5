#pragma once

#include <stdexcept>
#include <string>
#include <utility>

namespace truepeak::core {

// Says what went wrong and, as `help`, what to do about it.
class Error : public std::runtime_error {
 public:
  explicit Error(const std::string& message, std::string help = {})
      : std::runtime_error(message), help_(std::move(help)) {}

  [[nodiscard]] const std::string& help() const { return help_; }

 private:
  std::string help_;
};

class BadInput : public Error {
  using Error::Error;
};

class DeviceUnusable : public Error {
  using Error::Error;
};

}  // namespace truepeak::core
