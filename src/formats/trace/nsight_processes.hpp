#pragma once

// One export of Nsight Systems can hold several processes, and each numbers its own calls, streams and devices. This
// gives them numbers that hold for the whole file.

#include <cstdint>
#include <map>
#include <set>
#include <utility>

#include "formats/trace/database.hpp"
#include "formats/trace/trace_builder.hpp"

namespace truepeak::formats::trace {

namespace table {
constexpr const char* calls = "CUPTI_ACTIVITY_KIND_RUNTIME";
constexpr const char* kernels = "CUPTI_ACTIVITY_KIND_KERNEL";
constexpr const char* copies = "CUPTI_ACTIVITY_KIND_MEMCPY";
constexpr const char* memsets = "CUPTI_ACTIVITY_KIND_MEMSET";
constexpr const char* graphs = "CUPTI_ACTIVITY_KIND_GRAPH_TRACE";
}  // namespace table

// `owner` is a row's globalPid or globalTid.
class Processes {
 public:
  explicit Processes(const Database& database);

  // The calls of a process stay in order.
  [[nodiscard]] std::uint32_t correlation(std::int64_t owner, std::int64_t recorded) const;
  std::uint32_t stream(std::int64_t owner, std::int64_t recorded);
  std::uint32_t thread(std::int64_t owner);
  int device(std::int64_t owner, std::int64_t recorded);

  // Gives the trace what the file knows of each device that was asked for.
  void describe_devices(const Database& database, TraceBuilder& trace) const;

 private:
  using Pair = std::pair<std::int64_t, std::int64_t>;

  void shift_correlations(const Database& database);
  void match_devices(const Database& database);

  std::map<std::int64_t, std::uint32_t> shifts_;  // by process
  std::map<Pair, std::uint32_t> streams_;         // by process and its number
  std::set<std::uint32_t> taken_streams_;
  std::map<std::int64_t, std::uint32_t> threads_;

  // A board's id is Nsight's own, and need not be the number that CUDA gives it.
  std::map<Pair, std::int64_t> boards_in_process_;  // by pid and CUDA's number
  std::map<std::int64_t, std::int64_t> boards_;     // by CUDA's number, where the process is not listed
  std::map<int, std::int64_t> boards_used_;         // by the trace's number
  bool processes_agree_ = true;
};

}  // namespace truepeak::formats::trace
