// What a step's operations are held to, and the changes that are offered for them.

#include <gmock/gmock.h>

#include "core/base/errors.hpp"
#include "core/subjects/step/reading/kernel_names.hpp"
#include "support/traced_program.hpp"

namespace truepeak::core {
namespace {

using testing::HasSubstr;

TEST(KernelNames, SayWhatAKernelDoes) {
  using enum KernelRole;
  const std::map<std::string, KernelRole> roles{
      {"triton_poi_fused_convolution_all_reduce_3", generated},
      {"void flash::flash_fwd_kernel<Flash_fwd_kernel_traits<128>>(Params)", attention},
      {"sm90_xmma_wgrad_implicit_gemm_bf16bf16_nhwckrsc", convolution},
      {"void cudnn::engines_precompiled::nchwToNhwcKernel<__nv_bfloat16>()", relayout},
      {"void cublasLt::splitKreduce_kernel<32, 16>()", helper},
      {"void vllm::cross_device_reduce_1stage<__half, 8>()", communication},
      {"void fbgemm_gpu::permute_2D_data_kernel<true>()", other},
      {"ampere_sgemm_128x64_nn", multiply}};
  for (const auto& [name, role] : roles) EXPECT_EQ(read_kernel_name(name).role, role) << name;
  const KernelName narrow =
      read_kernel_name("void cutlass::Kernel2<cutlass_80_tensorop_s1688gemm_64x64_tn_align1>(Params)");
  EXPECT_EQ(narrow.brief, "cutlass_80_tensorop_s1688gemm_64x64_tn_align1");
  EXPECT_EQ(narrow.arithmetic, Metric::tensor_tf32);
  EXPECT_TRUE(narrow.narrow_loads);
  EXPECT_FALSE(read_kernel_name("cutlass_80_simt_sgemm_128x256_8x4_nt_align1").narrow_loads);
}

ProfiledStep one_call(const std::string& operation, const TracedArguments& arguments, const std::string& kernel,
                      double length) {
  TracedProgram program;
  return step_of(program.steps(3, [&] { program.launch(operation, arguments, kernel, length); }));
}

TEST(StepOperations, ConvolutionsAreCountedWithTheirStrideAndGroups) {
  const auto flops = [](std::vector<std::int64_t> filter, const char* stride, const char* transposed,
                        const char* groups) {
    return one_call("aten::convolution",
                    {tensor_of({8, 64, 32, 32}),
                     tensor_of(std::move(filter)),
                     {},
                     scalars_of(stride),
                     scalars_of("[1, 1]"),
                     scalars_of("[1, 1]"),
                     scalars_of(transposed),
                     scalars_of("[0, 0]"),
                     scalars_of(groups)},
                    "fprop", 100)
        .flops;
  };
  EXPECT_EQ(flops({128, 64, 3, 3}, "[2, 2]", "False", "1"), 2.0 * 8 * 16 * 16 * 128 * 64 * 9);
  EXPECT_EQ(flops({64, 1, 3, 3}, "[1, 1]", "False", "64"), 2.0 * 8 * 32 * 32 * 64 * 9);
  EXPECT_EQ(flops({64, 16, 4, 4}, "[2, 2]", "True", "1"), 2.0 * 8 * 32 * 32 * 64 * 16 * 16);
}

TEST(StepOperations, CausalAttentionIsCountedInFullAndTakesLess) {
  const auto attention = [](const char* causal) {
    const TracedArgument heads = tensor_of({4, 16, 4096, 128});
    return one_call("aten::_scaled_dot_product_flash_attention",
                    {heads, heads, heads, scalars_of("0."), scalars_of(causal)}, "flash_fwd", 900)
        .operations.at(0);
  };
  EXPECT_EQ(attention("True").flops, 4.0 * 64 * 4096 * 4096 * 128);
  EXPECT_NEAR(attention("True").attainable_seconds.value() / attention("False").attainable_seconds.value(), 0.55, 0.05);
}

ProfiledStep multiplies(double slowed, double one_slowed) {
  TracedProgram program;
  return step_of(program.steps(3, [&] {
    for (int i = 0; i < 8; ++i) program.multiply(8192, 8192, 8192, 1600 * slowed);
    program.pointwise("aten::gelu", 1 << 28, 250 * one_slowed);
  }));
}

TEST(StepOperations, OneSlowKernelIsNamedAndIsNotHeldToItsOwnTime) {
  EXPECT_EQ(lost_to(multiplies(1, 1), Cause::slow_kernel), 0);
  const ProfiledStep step = multiplies(1, 10);
  EXPECT_NEAR(lost_to(step, Cause::slow_kernel), 2250, 100);
  EXPECT_EQ(step.operations.at(1).attainable_seconds, multiplies(1, 1).operations.at(1).attainable_seconds);
  EXPECT_EQ(step.operations.at(1).bytes, 4.0 * (1 << 28));
}

TEST(StepOperations, ASlowBoardIsLeftUnexplainedAndIsNotHealthy) {
  const ProfiledStep step = multiplies(2, 2);
  EXPECT_EQ(lost_to(step, Cause::slow_kernel), 0);
  EXPECT_GT(lost_to(step, Cause::unexplained), 12'000);
  EXPECT_EQ(step.ledger.verdict, Verdict::unknown);
  EXPECT_NEAR(step.operations.at(0).attainable_seconds.value(),
              multiplies(1, 1).operations.at(0).attainable_seconds.value(), 1e-7);
  EXPECT_EQ(step.ledger.command, "truepeak watch");
  EXPECT_EQ(multiplies(0.3, 1).ledger.verdict, Verdict::impossible);
}

TEST(StepOperations, WithoutShapesNothingIsSilentlyZero) {
  const ProfiledStep step = one_call("aten::mm", {}, "nvjet_tst_128x256", 1000);
  EXPECT_FALSE(step.flops || step.mfu || step.operations.at(0).attainable_seconds);
  EXPECT_NEAR(lost_to(step, Cause::unjudged), 1000, 1);
  EXPECT_THAT(step.unjudged.at(0).remedy, HasSubstr("record_shapes"));
  EXPECT_EQ(step.ledger.verdict, Verdict::unknown);
}

TEST(StepOperations, SizesWithoutTypesAndUnknownKernelsAreNotJudged) {
  EXPECT_NEAR(lost_to(one_call("aten::relu", {tensor_of({1 << 28}, "")}, "at::native::elementwise_kernel", 300),
                      Cause::unjudged),
              300, 1);
  EXPECT_FALSE(one_call("my::linear", {tensor_of({4096, 4096})}, "mine", 300).flops);
}

TEST(StepOperations, AGraphsKernelsTakeTheShapesOfAnEagerStep) {
  const auto eagerly = [](TracedProgram& program) {
    program.multiply(8192, 8192, 8192, 1600);
    program.multiply(8192, 8192, 4096, 800);
  };
  const auto replay = [](TracedProgram& program) -> Trace {
    return program.steps(3,
                         [&] {
                           program.replay_graph({{"nvjet_tst_128x256", 1600}, {"nvjet_tst_128x256", 800}});
                         })
        .trace();
  };
  const double flops = 2.0 * 8192 * 8192 * (8192 + 4096);
  TracedProgram eager;
  TracedProgram graphed;
  const Trace alone = replay(graphed);
  EXPECT_FALSE(profile_of({alone}).devices.at(0).step.flops);
  EXPECT_EQ(profile_of({alone, eager.steps(2, [&] { eagerly(eager); }).trace()}).devices.at(0).step.flops, flops);
  TracedProgram warmed_up;
  eagerly(warmed_up);
  EXPECT_EQ(profile_of({replay(warmed_up)}).devices.at(0).step.flops, flops);
}

TEST(StepChanges, PaddingNamesTheSizeTheModuleAndTheLine) {
  TracedProgram program;
  const auto head = [&] {
    program.multiply(16384, 50257, 1024, 17'000, "cutlass_75_tensorop_bf16_s1688gemm_tn_align1");
  };
  const ProfiledStep step = step_of(program.steps(3, [&] {
    program.range(
        "train.py(41): forward", [&] { program.range("nn.Module: Linear_3", head, HostEventKind::python); },
        HostEventKind::python);
  }));
  const Fix& fix = step.fixes.at(0);
  EXPECT_EQ(fix.change, Change::pad);
  EXPECT_THAT(fix.code, HasSubstr("50304"));
  EXPECT_EQ(fix.place.module + ' ' + fix.place.source + ' ' + fix.place.shape, "Linear_3 train.py:41 16384x50257x1024");
  EXPECT_NEAR(fix.step_seconds, 2.6e-3, 0.3e-3);
}

TEST(StepChanges, OnlyFormatsThatTheBoardHasAreOffered) {
  const auto changes_on = [](const std::string& board) {
    TracedProgram program(board);
    const TracedArgument matrix = tensor_of({8192, 8192}, "float");
    std::vector<Change> changes;
    for (const Fix& fix : step_of(program.steps(3, [&] {
                            program.launch("aten::mm", {matrix, matrix}, "sgemm", 120'000);
                          })).fixes)
      changes.push_back(fix.change);
    return changes;
  };
  EXPECT_THAT(changes_on("NVIDIA A100-SXM4-80GB"), testing::ElementsAre(Change::bf16, Change::tf32));
  EXPECT_THAT(changes_on("Tesla V100-DGXS-32GB"), testing::ElementsAre(Change::bf16));
  EXPECT_THAT(changes_on("NVIDIA GeForce GTX 1080 Ti"), testing::IsEmpty());
}

TEST(StepChanges, AChainFusesButCallsBetweenMultipliesDoNot) {
  const auto compiled = [](bool apart) {
    TracedProgram program;
    return step_of(program.steps(3, [&] {
      for (int i = 0; i < 4; ++i) {
        program.pointwise("aten::relu", 1 << 28, 250);
        if (apart || i == 3) program.multiply(2048, 2048, 2048, 27);
      }
    }));
  };
  const ProfiledStep chain = compiled(false);
  EXPECT_NEAR(lost_to(chain, Cause::unfused), 750, 30);
  EXPECT_NEAR(chain.fixes.at(0).step_seconds, 350e-6, 40e-6);
  EXPECT_TRUE(compiled(true).fixes.empty());
}

ProfiledStep plain_attention(const std::string& caller) {
  TracedProgram program;
  const auto attend = [&] {
    program.launch("aten::bmm", {tensor_of({256, 1024, 64}), tensor_of({256, 64, 1024})}, "nvjet_tst", 170);
    program.launch("aten::_softmax", {tensor_of({16, 16, 1024, 1024})}, "at::native::softmax_warp_forward", 300);
    program.launch("aten::bmm", {tensor_of({256, 1024, 1024}), tensor_of({256, 1024, 64})}, "nvjet_tst", 150);
  };
  return step_of(program.steps(3, [&] { program.range(caller, attend, HostEventKind::operation); }));
}

TEST(StepChanges, FusedAttentionIsNotOfferedToAProgramThatAlreadyCallsIt) {
  const ProfiledStep step = plain_attention("my::attention");
  EXPECT_EQ(step.fixes.at(0).change, Change::fused_attention);
  EXPECT_NEAR(step.fixes.at(0).step_seconds, 170e-6, 40e-6);
  EXPECT_EQ(fix_of(plain_attention("aten::scaled_dot_product_attention"), Change::fused_attention), nullptr);
}

TEST(StepOnOtherBoards, EachCallFollowsItsOwnLimit) {
  const query::ProfileRequest request{.on = {"H100 SXM", "H200 SXM"}};
  TracedProgram streaming;
  const ProfiledStep step =
      step_of(streaming.steps(3, [&] { streaming.pointwise("aten::relu", 1 << 30, 990); }), request);
  EXPECT_NEAR(step.predictions.at(0).seconds / step.seconds, 4.8 / 3.35, 0.04);
  EXPECT_NEAR(step.predictions.at(1).seconds / step.seconds, 1, 0.001);
  TracedProgram computing;
  const ProfiledStep dense = step_of(computing.steps(3, [&] { computing.multiply(8192, 8192, 8192, 1600); }), request);
  EXPECT_NEAR(dense.predictions.at(0).seconds / dense.seconds, 1, 0.01);
}

TEST(StepOnOtherBoards, NeedsTheTracedBoardAndRefusesAWrongOne) {
  TracedProgram unnamed("Unheard-of");
  unnamed.multiply(8192, 8192, 8192, 1600);
  EXPECT_THROW(step_of(unnamed, {.on = {"L4"}}), BadInput);
  EXPECT_EQ(step_of(unnamed, {.gpu = "H100 SXM", .on = {"L4"}}).predictions.size(), 1U);
  TracedProgram named;
  named.multiply(8192, 8192, 8192, 1600);
  EXPECT_THROW(step_of(named, {.gpu = "L4"}), BadInput);
}

}  // namespace
}  // namespace truepeak::core
