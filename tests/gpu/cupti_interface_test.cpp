#include "recorder/library/cupti_interface.hpp"

#include <gtest/gtest.h>

#if __has_include(<cupti.h>)
#include <cupti.h>

namespace truepeak::recorder::cupti {
namespace {

#define EXPECT_SAME_PLACE(Ours, ours, Theirs, theirs) \
  EXPECT_EQ(offsetof(Ours, ours), offsetof(Theirs, theirs)) << #Theirs

template <typename Ours, typename Theirs>
void expect_work_alike() {
  EXPECT_SAME_PLACE(Ours, start, Theirs, start);
  EXPECT_SAME_PLACE(Ours, end, Theirs, end);
  EXPECT_SAME_PLACE(Ours, device, Theirs, deviceId);
  EXPECT_SAME_PLACE(Ours, stream, Theirs, streamId);
  EXPECT_SAME_PLACE(Ours, correlation, Theirs, correlationId);
  EXPECT_SAME_PLACE(Ours, graph_node, Theirs, graphNodeId);
  if constexpr (requires { &Ours::bytes; }) {
    EXPECT_SAME_PLACE(Ours, bytes, Theirs, bytes);
  }
  if constexpr (requires { &Ours::direction; }) {
    EXPECT_SAME_PLACE(Ours, direction, Theirs, copyKind);
    EXPECT_SAME_PLACE(Ours, from, Theirs, srcKind);
    EXPECT_SAME_PLACE(Ours, to, Theirs, dstKind);
  }
  if constexpr (requires { &Ours::grid; }) {
    EXPECT_SAME_PLACE(Ours, grid, Theirs, gridX);
    EXPECT_SAME_PLACE(Ours, registers, Theirs, registersPerThread);
    EXPECT_SAME_PLACE(Ours, launch_number, Theirs, gridId);
    EXPECT_SAME_PLACE(Ours, name, Theirs, name);
  }
}

// The oldest of each is that of CUDA 11.0.
TEST(CuptiInterface, HasTheRecordsOfOldAndNewVersions) {
  expect_work_alike<Kernel, CUpti_ActivityKernel5>();
  expect_work_alike<Kernel, CUpti_ActivityKernel9>();
  expect_work_alike<Copy, CUpti_ActivityMemcpy3>();
  expect_work_alike<Copy, CUpti_ActivityMemcpy6>();
  expect_work_alike<PeerCopy, CUpti_ActivityMemcpyPtoP2>();
  expect_work_alike<PeerCopy, CUpti_ActivityMemcpyPtoP4>();
  expect_work_alike<Memset, CUpti_ActivityMemset2>();
  expect_work_alike<Memset, CUpti_ActivityMemset4>();
#if CUPTI_API_VERSION >= 130000
  expect_work_alike<Kernel, CUpti_ActivityKernel10>();
#endif
  EXPECT_SAME_PLACE(ApiCall, function, CUpti_ActivityAPI, cbid);
  EXPECT_SAME_PLACE(ApiCall, start, CUpti_ActivityAPI, start);
  EXPECT_SAME_PLACE(ApiCall, thread, CUpti_ActivityAPI, threadId);
  EXPECT_SAME_PLACE(ApiCall, correlation, CUpti_ActivityAPI, correlationId);
  EXPECT_SAME_PLACE(CallData, is_returning, CUpti_CallbackData, callbackSite);
}

TEST(CuptiInterface, HasItsNumbers) {
  const auto expect_same = [](auto ours, auto theirs) { EXPECT_EQ(static_cast<int>(ours), static_cast<int>(theirs)); };
  expect_same(has_another_client, CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED);
  expect_same(Kind::copy, CUPTI_ACTIVITY_KIND_MEMCPY);
  expect_same(Kind::memset, CUPTI_ACTIVITY_KIND_MEMSET);
  expect_same(Kind::driver_call, CUPTI_ACTIVITY_KIND_DRIVER);
  expect_same(Kind::runtime_call, CUPTI_ACTIVITY_KIND_RUNTIME);
  expect_same(Kind::kernel, CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
  expect_same(Kind::peer_copy, CUPTI_ACTIVITY_KIND_MEMCPY2);
  expect_same(flush_incomplete_too, CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
  expect_same(pageable_memory, CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE);
  expect_same(Domain::driver, CUPTI_CB_DOMAIN_DRIVER_API);
  expect_same(Domain::runtime, CUPTI_CB_DOMAIN_RUNTIME_API);
  expect_same(Domain::resource, CUPTI_CB_DOMAIN_RESOURCE);
  expect_same(graph_created, CUPTI_CBID_RESOURCE_GRAPH_CREATED);
  expect_same(kernel_launches[0], CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel);
  expect_same(kernel_launches[1], CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel_ptsz);
  expect_same(kernel_launches[2], CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx);
  expect_same(kernel_launches[3], CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx_ptsz);
  expect_same(graph_launches_and_captures[0], CUPTI_DRIVER_TRACE_CBID_cuGraphLaunch);
  expect_same(graph_launches_and_captures[1], CUPTI_DRIVER_TRACE_CBID_cuGraphLaunch_ptsz);
  expect_same(graph_launches_and_captures[2], CUPTI_DRIVER_TRACE_CBID_cuStreamBeginCapture_v2);
  expect_same(graph_launches_and_captures[3], CUPTI_DRIVER_TRACE_CBID_cuStreamBeginCapture_v2_ptsz);
}

}  // namespace
}  // namespace truepeak::recorder::cupti
#else
TEST(CuptiInterface, IsTheToolkits) { GTEST_SKIP() << "This toolkit lacks CUPTI's headers."; }
#endif
