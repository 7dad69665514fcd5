#include <set>

#include "platform/shared_library.hpp"
#include "unit/trace_samples.hpp"

namespace truepeak::formats::trace {
namespace {

// Two processes, 5 and 6, that use the same ids. Many of the real columns are missing.
const std::string two_processes = R"(
  CREATE TABLE StringIds(id, value);
  INSERT INTO StringIds VALUES (1, 'void add<(int)4>(T1)'), (2, 'cudaLaunchKernel_ptsz_v7000'), (3, 'registered');
  CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL(start, end, globalPid, correlationId, deviceId, streamId, demangledName,
                                          gridX, gridY, gridZ, blockX, blockY, blockZ);
  INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL VALUES (100, 150, 5 << 24, 40, 0, 7, 1, 4, 3, 2, 32, 2, 1),
                                                (110, 170, 6 << 24, 40, 0, 7, 1, 1, 1, 1, 1, 1, 1);
  CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME(start, end, globalTid, correlationId, nameId);
  INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES (90, 95, (5 << 24) + 9, 40, 2), (91, 96, (6 << 24) + 9, 40, 2);
  CREATE TABLE TARGET_INFO_GPU(id, name, smCount, totalMemory, computeMajor, computeMinor, cuDevice);
  INSERT INTO TARGET_INFO_GPU VALUES (0, 'NVIDIA T400', 6, 2, 7, 5, 1), (1, 'NVIDIA L4', 58, 24, 8, 9, 0);)";

class NsightExport : public TraceFiles {
 protected:
  // Reads a database that these statements make.
  core::Trace exported(const std::string& sql) {
    const std::filesystem::path file = saved("report.sqlite", "");
    std::string error;
    const platform::SharedLibrary library = platform::SharedLibrary::open("libsqlite3.so.0", error).value();
    void* database = nullptr;
    library.find<int(const char*, void**)>("sqlite3_open")(file.c_str(), &database);
    const auto execute = library.find<int(void*, const char*, void*, void*, void*)>("sqlite3_exec");
    EXPECT_EQ(execute(database, ("BEGIN;" + sql + "COMMIT").c_str(), nullptr, nullptr, nullptr), 0);
    library.find<int(void*)>("sqlite3_close")(database);
    return read_trace(file);
  }
};

TEST_F(NsightExport, KeepsTheIdsOfItsProcessesApart) {
  const core::Trace trace = exported(two_processes);
  const auto& kernels = trace.gpus.at(0).events;
  ASSERT_EQ(kernels.size(), 2);
  EXPECT_EQ(trace.format, core::TraceFormat::nsight_systems);
  EXPECT_EQ(trace.texts[kernels[0].name], "void add<(int)4>(T1)");
  EXPECT_EQ(kernels[0].end - kernels[0].start, 50);
  EXPECT_THAT(kernels[0].grid, testing::ElementsAre(4, 3, 2));
  EXPECT_EQ(trace.texts[trace.host.at(0).name], "cudaLaunchKernel");
  EXPECT_EQ(kernels[0].correlation, trace.host.at(0).id);
  EXPECT_EQ(kernels[1].correlation, trace.host.at(1).id);
  EXPECT_NE(kernels[0].correlation, kernels[1].correlation);
  EXPECT_NE(kernels[0].stream, kernels[1].stream);
  EXPECT_NE(trace.host[0].thread, trace.host[1].thread);
}

TEST_F(NsightExport, FindsTheBoardBehindCudasNumber) {
  const core::Trace same_board = exported(two_processes);
  EXPECT_EQ(same_board.gpus.at(0).name, "NVIDIA L4");
  EXPECT_EQ(same_board.gpus.at(0).sms, 58);
  EXPECT_EQ(same_board.gpus.at(0).capability, "8.9");

  const core::Trace one_each = exported(two_processes + R"(
    CREATE TABLE TARGET_INFO_CUDA_DEVICE(gpuId, cudaId, pid);
    INSERT INTO TARGET_INFO_CUDA_DEVICE VALUES (1, 0, 5), (0, 0, 6);)");
  EXPECT_EQ(one_each.gpus.at(0).name, "NVIDIA T400");
  EXPECT_EQ(one_each.gpus.at(0).events.at(0).start, 110);
  EXPECT_EQ(one_each.gpus.at(1).events.at(0).start, 100);
}

TEST_F(NsightExport, GivesCopiesMemsetsAndWholeGraphs) {
  const core::Trace trace = exported(R"(
    CREATE TABLE StringIds(id, value);
    CREATE TABLE CUPTI_ACTIVITY_KIND_GRAPH_TRACE(start, end);
    INSERT INTO CUPTI_ACTIVITY_KIND_GRAPH_TRACE VALUES (1, 9);
    CREATE TABLE CUPTI_ACTIVITY_KIND_MEMCPY(start, end, bytes, copyKind, srcKind, dstKind);
    INSERT INTO CUPTI_ACTIVITY_KIND_MEMCPY VALUES (10, 20, 64, 1, 0, 2), (20, 30, 8, 2, 2, 1), (30, 40, 4, 99, NULL, -1);
    CREATE TABLE CUPTI_ACTIVITY_KIND_MEMSET(start, end, bytes, memKind);
    INSERT INTO CUPTI_ACTIVITY_KIND_MEMSET VALUES (40, 40, 16, 2);)");
  using Work = std::tuple<std::string, core::GpuEventKind, std::uint64_t, bool>;
  std::vector<Work> work;
  for (const core::GpuEvent& event : trace.gpus.at(0).events)
    work.emplace_back(trace.texts[event.name], event.kind, event.bytes, event.pageable);
  using enum core::GpuEventKind;
  EXPECT_EQ(work, (std::vector<Work>{{"CUDA graph", kernel, 0, false},
                                     {"Memcpy HtoD (Pageable -> Device)", copy_to_device, 64, true},
                                     {"Memcpy DtoH (Device -> Pinned)", copy_to_host, 8, false},
                                     {"Memcpy (Unknown -> Unknown)", copy_on_device, 4, false},
                                     {"Memset (Device)", memset, 16, false}}));
}

TEST_F(NsightExport, TellsPytorchsOperationsFromOtherRanges) {
  const core::Trace trace = exported(two_processes + R"(
    CREATE TABLE NVTX_EVENTS(start, end, text, textId);
    INSERT INTO NVTX_EVENTS VALUES
      (1, 2, 'aten::mm, seq = 3, op_id = 5, sizes = [[8, 4], []], input_op_ids = [(1,0), (2,0)]', NULL),
      (1, 2, 'MmBackward0, op_id = 6, sizes = [1' || x'ff' || '2]', NULL), (1, 2, 'Optimizer.step#SGD.step, op_id = 7', NULL),
      (1, 2, 'step', NULL), (1, 2, NULL, 3), (1, NULL, 'a mark', NULL);)");
  std::set<std::string> operations;
  std::set<std::string> annotations;
  for (const core::HostEvent& event : trace.host) {
    if (event.kind == core::HostEventKind::operation) operations.insert(trace.texts[event.name]);
    if (event.kind == core::HostEventKind::annotation) annotations.insert(trace.texts[event.name]);
  }
  EXPECT_THAT(operations, testing::ElementsAre("MmBackward0", "aten::mm"));
  EXPECT_THAT(annotations, testing::ElementsAre("Optimizer.step#SGD.step", "registered", "step"));
  const core::HostEvent& multiply = trace.host.at(2);
  EXPECT_EQ(multiply.sequence, 3);
  ASSERT_EQ(trace.arguments[multiply.arguments].size(), 2);
  EXPECT_THAT(trace.arguments[multiply.arguments][0].sizes, testing::ElementsAre(8, 4));
}

TEST_F(NsightExport, RunsNoViewThatPosesAsATable) {
  const std::string endless = R"(
    CREATE TABLE StringIds(id, value);
    CREATE VIEW CUPTI_ACTIVITY_KIND_KERNEL AS WITH RECURSIVE n(start) AS (SELECT 1 UNION ALL SELECT 1 FROM n) SELECT * FROM n;)";
  EXPECT_THAT(refusal_of([&] { exported(endless); }), testing::HasSubstr("no GPU events"));
}

}  // namespace
}  // namespace truepeak::formats::trace
