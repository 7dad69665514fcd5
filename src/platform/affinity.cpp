#include "platform/processors.hpp"

#ifdef _WIN32
#include <windows.h>
#else
#include <sched.h>

#include <string>

#include "platform/system.hpp"
#endif

namespace truepeak::platform {

#ifdef _WIN32
namespace {

std::vector<int> bits_in(DWORD_PTR mask) {
  std::vector<int> bits;
  for (int bit = 0; bit < 64; ++bit) {
    if ((mask >> bit & 1U) != 0) bits.push_back(bit);
  }
  return bits;
}

}  // namespace

std::vector<int> allowed_processors() {
  DWORD_PTR process = 1;
  DWORD_PTR system = 1;
  GetProcessAffinityMask(GetCurrentProcess(), &process, &system);
  return bits_in(process);
}

void allow_processors(const std::vector<int>& processors) {
  DWORD_PTR mask = 0;
  for (const int processor : processors) mask |= DWORD_PTR{1} << processor;
  SetThreadAffinityMask(GetCurrentThread(), mask);
}

std::vector<int> core_siblings(int processor) {
  DWORD bytes = 0;
  GetLogicalProcessorInformation(nullptr, &bytes);
  std::vector<SYSTEM_LOGICAL_PROCESSOR_INFORMATION> entries(bytes / sizeof(SYSTEM_LOGICAL_PROCESSOR_INFORMATION));
  GetLogicalProcessorInformation(entries.data(), &bytes);
  for (const auto& entry : entries) {
    if (entry.Relationship == RelationProcessorCore && (entry.ProcessorMask >> processor & 1U) != 0) {
      return bits_in(entry.ProcessorMask);
    }
  }
  return {processor};
}
#else
std::vector<int> allowed_processors() {
  cpu_set_t set;
  CPU_ZERO(&set);
  sched_getaffinity(0, sizeof set, &set);
  std::vector<int> processors;
  for (unsigned processor = 0; processor < CPU_SETSIZE; ++processor) {
    if (CPU_ISSET(processor, &set)) processors.push_back(static_cast<int>(processor));
  }
  return processors;
}

void allow_processors(const std::vector<int>& processors) {
  cpu_set_t set;
  CPU_ZERO(&set);
  for (const int processor : processors) CPU_SET(static_cast<unsigned>(processor), &set);
  sched_setaffinity(0, sizeof set, &set);
}

std::vector<int> core_siblings(int processor) {
  const std::string number = std::to_string(processor);
  const auto list = first_line(system_path("/sys/devices/system/cpu/cpu" + number + "/topology/thread_siblings_list"));
  return parse_processor_list(list.value_or(number));
}
#endif

}  // namespace truepeak::platform
