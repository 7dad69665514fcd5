#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace truepeak::platform {

// The logical processors that the calling thread may run on.
std::vector<int> allowed_processors();
void allow_processors(const std::vector<int>& processors);

// The logical processors of the same core, this one included.
std::vector<int> core_siblings(int processor);

// One logical processor of each physical core that this process may use, and no more of them than its
// cgroup's CPU quota pays for.
std::vector<int> usable_cores();

// The processors in a list such as "0-3,8".
std::vector<int> parse_processor_list(const std::string& list);

// The data caches that serve these processors, added up for each level.
std::map<int, std::uint64_t> data_cache_bytes(const std::vector<int>& processors);

// What can be allocated without swapping or passing the cgroup's limit.
std::optional<std::uint64_t> available_memory_bytes();

// Keeps the calling thread on those of `processors` that it may use, if any, while this object lives.
class ThreadPin {
 public:
  explicit ThreadPin(const std::vector<int>& processors);
  ~ThreadPin();
  ThreadPin(const ThreadPin&) = delete;
  ThreadPin& operator=(const ThreadPin&) = delete;

 private:
  std::vector<int> before_;
};

}  // namespace truepeak::platform
