#pragma once

#include <string>
#include <utility>
#include <vector>

namespace truepeak::report {

// Benchmarks that share a reason, so that it is printed once.
class Reasons {
 public:
  void add(const std::string& id, const std::string& reason);

  // A sentence "<label> <ids>: <reason>." for each reason, in the order of first mention.
  [[nodiscard]] std::vector<std::string> sentences(const std::string& label) const;

 private:
  std::vector<std::pair<std::string, std::vector<std::string>>> ids_by_reason_;
};

}  // namespace truepeak::report
