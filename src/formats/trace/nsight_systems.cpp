#include "formats/trace/nsight_systems.hpp"

#include <fmt/format.h>

#include <string>
#include <unordered_map>
#include <utility>

#include "core/base/errors.hpp"
#include "core/base/text.hpp"
#include "formats/trace/database.hpp"
#include "formats/trace/helps.hpp"
#include "formats/trace/names.hpp"
#include "formats/trace/nsight_processes.hpp"
#include "formats/trace/nvtx_range.hpp"
#include "formats/trace/trace_builder.hpp"

namespace truepeak::formats::trace {
namespace {

using core::GpuEventKind;
using core::HostEventKind;

// Every query of events asks for these first, and one of the GPU's work goes on to the next two.
enum Column : int {
  start_column,
  end_column,
  owner_column,
  correlation_column,
  device_column,
  stream_column,
  first_own_column
};

struct CopyKind {
  std::string_view name;
  GpuEventKind kind;
};

// In the order of ENUM_CUDA_MEMCPY_OPER. A is an array on the device, and the last three move managed memory.
constexpr CopyKind copy_kinds[] = {
    {"", GpuEventKind::copy_on_device},      {" HtoD", GpuEventKind::copy_to_device},
    {" DtoH", GpuEventKind::copy_to_host},   {" HtoA", GpuEventKind::copy_to_device},
    {" AtoH", GpuEventKind::copy_to_host},   {" AtoA", GpuEventKind::copy_on_device},
    {" AtoD", GpuEventKind::copy_on_device}, {" DtoA", GpuEventKind::copy_on_device},
    {" DtoD", GpuEventKind::copy_on_device}, {" HtoH", GpuEventKind::copy_to_host},
    {" PtoP", GpuEventKind::copy_to_peer},   {" HtoD", GpuEventKind::copy_to_device},
    {" DtoH", GpuEventKind::copy_to_host},   {" DtoD", GpuEventKind::copy_on_device},
};

// In the order of ENUM_CUDA_MEM_KIND, and spelt as in PyTorch's traces.
std::string_view memory_in(const Row& row, int column) {
  constexpr std::string_view kinds[] = {"Pageable", "Pinned",        "Device",        "Array",
                                        "Managed",  "Device Static", "Managed Static"};
  const auto kind = static_cast<std::size_t>(row.number(column));
  return row.has(column) && kind < std::size(kinds) ? kinds[kind] : "Unknown";
}

// Unsigned, so that no pair of times can overflow.
core::Nanoseconds duration_of(const Row& row) {
  return static_cast<core::Nanoseconds>(static_cast<std::uint64_t>(row.number(end_column)) -
                                        static_cast<std::uint64_t>(row.number(start_column)));
}

// It reads only the tables that it names. Others hold the recorded program's environment, which may hold secrets.
class ExportReader {
 public:
  explicit ExportReader(const Database& database) : database_(&database), processes_(database) {
    database.each_row("StringIds", {"id", "value"}, [&](const Row& row) { strings_[row.number(0)] = row.text(1); });
  }

  core::Trace read() && {
    read_kernels();
    read_graphs();
    read_copies();
    read_memsets();
    read_calls();
    read_ranges();
    read_overheads();
    processes_.describe_devices(*database_, trace_);
    return std::move(trace_).finish();
  }

 private:
  [[nodiscard]] std::string_view string_in(const Row& row, int column) const {
    const auto found = row.has(column) ? strings_.find(row.number(column)) : strings_.end();
    return found == strings_.end() ? std::string_view() : found->second;
  }

  void each_work(const char* work, const Database::TakeRow& take, const auto*... own_columns) const {
    database_->each_row(work, {"start", "end", "globalPid", "correlationId", "deviceId", "streamId", own_columns...},
                        take);
  }

  void add(const Row& row, core::GpuEvent event) {
    const std::int64_t owner = row.number(owner_column);
    event.stream = processes_.stream(owner, row.number(stream_column));
    event.correlation = processes_.correlation(owner, row.number(correlation_column));
    trace_.add(processes_.device(owner, row.number(device_column)), event, row.number(start_column), duration_of(row));
  }

  void add(const Row& row, core::HostEvent event) {
    event.thread = processes_.thread(row.number(owner_column));
    trace_.add(event, row.number(start_column), duration_of(row));
  }

  void read_kernels() {
    enum : int { full_name = first_own_column, short_name, grid_x, grid_y, grid_z };
    const auto take = [&](const Row& row) {
      const auto size = [&](int column) { return static_cast<std::uint32_t>(row.number(column)); };
      add(row, core::GpuEvent{.name = trace_.text(string_in(row, row.has(full_name) ? full_name : short_name)),
                              .grid = {size(grid_x), size(grid_y), size(grid_z)}});
    };
    each_work(table::kernels, take, "demangledName", "shortName", "gridX", "gridY", "gridZ");
  }

  // Without --cuda-graph-trace=node a graph is one row, and leaving it out would show the GPU as idle.
  void read_graphs() {
    each_work(table::graphs,
              [&](const Row& row) { add(row, core::GpuEvent{.name = trace_.text(core::whole_graph_name)}); });
  }

  void read_copies() {
    enum : int { bytes = first_own_column, kind, source, destination };
    const auto take = [&](const Row& row) {
      const auto number = static_cast<std::size_t>(row.number(kind));
      const CopyKind& copy = copy_kinds[number < std::size(copy_kinds) ? number : 0];
      const std::string name =
          fmt::format("Memcpy{} ({} -> {})", copy.name, memory_in(row, source), memory_in(row, destination));
      add(row, core::GpuEvent{.bytes = static_cast<std::uint64_t>(row.number(bytes)),
                              .name = trace_.text(name),
                              .kind = copy.kind,
                              .pageable = core::contains(name, "Pageable")});
    };
    each_work(table::copies, take, "bytes", "copyKind", "srcKind", "dstKind");
  }

  void read_memsets() {
    enum : int { bytes = first_own_column, memory };
    const auto take = [&](const Row& row) {
      add(row, core::GpuEvent{.bytes = static_cast<std::uint64_t>(row.number(bytes)),
                              .name = trace_.text(fmt::format("Memset ({})", memory_in(row, memory))),
                              .kind = GpuEventKind::memset});
    };
    each_work(table::memsets, take, "bytes", "memKind");
  }

  void read_calls() {
    constexpr int name = correlation_column + 1;
    database_->each_row(table::calls, {"start", "end", "globalTid", "correlationId", "nameId"}, [&](const Row& row) {
      add(row, core::HostEvent{.name = trace_.text(without_version(string_in(row, name))),
                               .id = processes_.correlation(row.number(owner_column), row.number(correlation_column)),
                               .kind = HostEventKind::cuda_call});
    });
  }

  // Marks, and the names of domains and threads, have no end. A registered string is in StringIds.
  void read_ranges() {
    enum : int { text = owner_column + 1, text_id };
    database_->each_row("NVTX_EVENTS", {"start", "end", "globalTid", "text", "textId"}, [&](const Row& row) {
      if (row.has(end_column)) add(row, nvtx_range(row.has(text) ? row.text(text) : string_in(row, text_id), trace_));
    });
  }

  void read_overheads() {
    constexpr int name = owner_column + 1;
    for (const char* overheads : {"CUPTI_ACTIVITY_KIND_OVERHEAD", "PROFILER_OVERHEAD"}) {
      database_->each_row(overheads, {"start", "end", "globalTid", "nameId"}, [&](const Row& row) {
        add(row, core::HostEvent{.name = trace_.text(string_in(row, name)), .kind = HostEventKind::overhead});
      });
    }
  }

  const Database* database_;
  Processes processes_;
  std::unordered_map<std::int64_t, std::string> strings_;
  TraceBuilder trace_;
};

}  // namespace

core::Trace read_nsight_systems(const std::filesystem::path& file) {
  const Database database(file);
  if (!database.has("StringIds"))
    throw core::BadInput("it is an SQLite database, but not an export of Nsight Systems", std::string(how_to_record));
  core::Trace trace = ExportReader(database).read();
  if (trace.gpus.empty())
    throw core::BadInput(std::string(no_gpu_events),
                         "Record it again with `nsys profile --trace=cuda,nvtx --cuda-graph-trace=node COMMAND`, while "
                         "the program uses the GPU.");
  trace.format = core::TraceFormat::nsight_systems;
  return trace;
}

}  // namespace truepeak::formats::trace
