#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <string>

namespace truepeak::platform {

// A temporary folder in which other processes write logs, and we read them as they grow. Unlike a pipe, it never makes
// the writer wait.
class Spool {
 public:
  // Throws std::system_error.
  Spool();
  ~Spool();
  Spool(const Spool&) = delete;
  Spool& operator=(const Spool&) = delete;

  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }

  // Passes on the whole lines that are new, a few MiB at a time. On Linux their disk space is then given back.
  void drain(const std::function<void(std::string lines)>& take);

 private:
  std::filesystem::path folder_;
  std::map<std::filesystem::path, std::uintmax_t> taken_;
};

}  // namespace truepeak::platform
