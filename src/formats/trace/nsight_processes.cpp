#include "formats/trace/nsight_processes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "formats/text/decoder.hpp"
#include "formats/trace/numbers.hpp"

namespace truepeak::formats::trace {
namespace {

// A global id is the machine, then 24 bits of pid, then 24 bits of tid.
std::int64_t process_of(std::int64_t owner) { return owner >> 24; }
std::int64_t pid_of(std::int64_t owner) { return process_of(owner) & 0xffffff; }

}  // namespace

Processes::Processes(const Database& database) {
  shift_correlations(database);
  match_devices(database);
}

// Lays the ranges of ids that the processes use end to end, from 1.
void Processes::shift_correlations(const Database& database) {
  std::map<std::int64_t, std::pair<std::uint32_t, std::uint32_t>> ranges;
  const auto widen = [&](const Row& row) {
    const auto id = static_cast<std::uint32_t>(row.number(1));
    if (id == 0) return;
    auto& [lowest, highest] = ranges.try_emplace(process_of(row.number(0)), id, id).first->second;
    lowest = std::min(lowest, id);
    highest = std::max(highest, id);
  };
  database.each_row(table::calls, {"globalTid", "correlationId"}, widen);
  for (const char* work : {table::kernels, table::copies, table::memsets, table::graphs})
    database.each_row(work, {"globalPid", "correlationId"}, widen);
  std::uint32_t next = 1;
  for (const auto& [process, range] : ranges) {
    shifts_[process] = next - range.first;
    next += range.second - range.first + 1;
  }
}

void Processes::match_devices(const Database& database) {
  database.each_row("TARGET_INFO_GPU", {"cuDevice", "id"}, [&](const Row& row) {
    if (row.has(0)) boards_.try_emplace(row.number(0), row.number(1));
  });
  database.each_row("TARGET_INFO_CUDA_DEVICE", {"pid", "cudaId", "gpuId"}, [&](const Row& row) {
    if (row.has(2)) boards_in_process_[{row.number(0), row.number(1)}] = row.number(2);
  });
  std::map<std::int64_t, std::int64_t> board_of;
  std::map<std::int64_t, std::int64_t> number_of;
  for (const auto& [seen, board] : boards_in_process_) {
    const std::int64_t number = seen.second;
    if (board_of.try_emplace(number, board).first->second != board ||
        number_of.try_emplace(board, number).first->second != number)
      processes_agree_ = false;
  }
  for (const auto& [number, board] : board_of) boards_[number] = board;
}

std::uint32_t Processes::correlation(std::int64_t owner, std::int64_t recorded) const {
  const auto id = static_cast<std::uint32_t>(recorded);
  const auto shift = shifts_.find(process_of(owner));
  return id == 0 || shift == shifts_.end() ? 0 : id + shift->second;
}

std::uint32_t Processes::stream(std::int64_t owner, std::int64_t recorded) {
  const auto [known, is_new] =
      streams_.try_emplace({process_of(owner), recorded}, static_cast<std::uint32_t>(recorded));
  if (is_new && !taken_streams_.insert(known->second).second)
    taken_streams_.insert(known->second = *taken_streams_.rbegin() + 1);
  return known->second;
}

std::uint32_t Processes::thread(std::int64_t owner) {
  return threads_.try_emplace(owner, static_cast<std::uint32_t>(threads_.size())).first->second;
}

// CUDA's number is the one that people know. But with CUDA_VISIBLE_DEVICES, every process can call its own board 0.
int Processes::device(std::int64_t owner, std::int64_t recorded) {
  std::int64_t board = recorded;
  if (const auto own = boards_in_process_.find({pid_of(owner), recorded}); own != boards_in_process_.end()) {
    board = own->second;
  } else if (const auto common = boards_.find(recorded); common != boards_.end()) {
    board = common->second;
  }
  const auto number = static_cast<int>(
      std::clamp<std::int64_t>(processes_agree_ ? recorded : board, 0, std::numeric_limits<int>::max()));
  boards_used_.try_emplace(number, board);
  return number;
}

void Processes::describe_devices(const Database& database, TraceBuilder& trace) const {
  enum : int { id, name, sms, memory, major, minor };
  const auto describe = [&](const Row& row) {
    for (const auto& [number, board] : boards_used_) {
      if (board != row.number(id)) continue;
      core::TracedGpu& gpu = trace.gpu(number);
      if (!row.text(name).empty()) gpu.name = text_of(std::string(row.text(name)));
      gpu.sms = count_of_sms(row.number(sms));
      if (row.number(memory) > 0) gpu.memory_bytes = static_cast<std::uint64_t>(row.number(memory));
      if (row.number(major) > 0) gpu.capability = fmt::format("{}.{}", row.number(major), row.number(minor));
    }
  };
  database.each_row("TARGET_INFO_GPU", {"id", "name", "smCount", "totalMemory", "computeMajor", "computeMinor"},
                    describe);
}

}  // namespace truepeak::formats::trace
