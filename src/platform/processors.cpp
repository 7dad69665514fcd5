#include "platform/processors.hpp"

#include <algorithm>
#include <fstream>
#include <iterator>
#include <limits>
#include <set>
#include <sstream>

#include "platform/system.hpp"

namespace truepeak::platform {
namespace {

namespace fs = std::filesystem;

// The numbers that a file starts with. "max", which means no limit, gives none.
std::vector<double> numbers_in(const fs::path& file) {
  std::ifstream stream(file);
  return {std::istream_iterator<double>(stream), {}};
}

// This process's cgroups and all above them: a limit anywhere on the way applies.
std::vector<fs::path> cgroup_folders() {
  std::vector<fs::path> folders;
  std::ifstream memberships(system_path("/proc/self/cgroup"));
  for (std::string number, controllers, group; std::getline(memberships, number, ':') &&
                                               std::getline(memberships, controllers, ':') &&
                                               std::getline(memberships, group);) {
    fs::path folder = system_path("/sys/fs/cgroup/" + controllers);
    folders.push_back(folder);
    for (const fs::path& part : fs::path(group).relative_path()) folders.push_back(folder /= part);
  }
  return folders;
}

double cpu_quota() {
  double tightest = std::numeric_limits<int>::max();
  for (const fs::path& folder : cgroup_folders()) {
    auto quota_and_period = numbers_in(folder / "cpu.max");
    for (const char* file : {"cpu.cfs_quota_us", "cpu.cfs_period_us"}) {
      std::ranges::copy(numbers_in(folder / file), std::back_inserter(quota_and_period));
    }
    if (quota_and_period.size() == 2 && quota_and_period[0] > 0) {
      tightest = std::min(tightest, quota_and_period[0] / quota_and_period[1]);
    }
  }
  return tightest;
}

}  // namespace

std::vector<int> parse_processor_list(const std::string& list) {
  std::vector<int> processors;
  std::istringstream stream(list);
  for (int first = 0; stream >> first; stream.ignore()) {
    int last = first;
    if (stream.peek() == '-') stream.ignore() >> last;
    for (int processor = first; processor <= last; ++processor) processors.push_back(processor);
  }
  return processors;
}

std::vector<int> usable_cores() {
  std::vector<int> cores;
  std::set<std::vector<int>> seen;
  for (const int processor : allowed_processors()) {
    if (seen.insert(core_siblings(processor)).second) cores.push_back(processor);
  }
  cores.resize(std::max<std::size_t>(1, std::min(cores.size(), static_cast<std::size_t>(cpu_quota()))));
  return cores;
}

std::map<int, std::uint64_t> data_cache_bytes(const std::vector<int>& processors) {
  std::map<int, std::uint64_t> bytes_by_level;
  std::set<std::pair<int, std::string>> seen;
  for (const int processor : processors) {
    for (const char* index : {"index0", "index1", "index2", "index3", "index4"}) {
      const fs::path cache = system_path("/sys/devices/system/cpu/cpu" + std::to_string(processor)) / "cache" / index;
      const auto size = numbers_in(cache / "size");
      const auto levels = numbers_in(cache / "level");
      if (size.empty() || levels.empty() || first_line(cache / "type") == "Instruction") continue;
      const auto level = static_cast<int>(levels[0]);
      if (seen.emplace(level, first_line(cache / "shared_cpu_list").value_or("")).second)
        bytes_by_level[level] += static_cast<std::uint64_t>(size[0] * 1024);
    }
  }
  return bytes_by_level;
}

std::optional<std::uint64_t> available_memory_bytes() {
  std::vector<double> limits;
  std::ifstream meminfo(system_path("/proc/meminfo"));
  for (std::string word; meminfo >> word;) {
    if (double kibibytes = 0; word == "MemAvailable:" && meminfo >> kibibytes) limits.push_back(kibibytes * 1024);
  }
  for (const fs::path& folder : cgroup_folders()) {
    for (const char* file : {"memory.max", "memory.limit_in_bytes"}) {
      std::ranges::copy(numbers_in(folder / file), std::back_inserter(limits));
    }
  }
  if (limits.empty()) return std::nullopt;
  return static_cast<std::uint64_t>(std::ranges::min(limits));
}

ThreadPin::ThreadPin(const std::vector<int>& processors) : before_(allowed_processors()) {
  std::vector<int> both;
  std::ranges::copy_if(processors, std::back_inserter(both),
                       [&](int processor) { return std::ranges::binary_search(before_, processor); });
  if (!both.empty()) allow_processors(both);
}

ThreadPin::~ThreadPin() { allow_processors(before_); }

}  // namespace truepeak::platform
