#include <array>

#include "backends/cuda/suite/call_workload.hpp"
#include "backends/cuda/toolkit_library.hpp"
#include "backends/cuda/workloads.hpp"
#include "measure/problems/transforms.hpp"

namespace truepeak::cuda {
namespace {

struct CuFft {
  using Size = long long;
  static constexpr int single_complex = 0x29;
  static constexpr int double_complex = 0x69;
  static constexpr int forward = -1;

  platform::SharedLibrary library = open_toolkit_library("cufft");
  std::string version = version_by(library, "cufftGetProperty");
  Call<int*> create{library, "cufftCreate"};
  Call<int> destroy{library, "cufftDestroy"};
  Call<int, int> set_auto_allocation{library, "cufftSetAutoAllocation"};
  // The rank and the sides; the embedding, stride and distance of input and output; the type, the batch and the
  // scratch.
  Call<int, int, Size*, Size*, Size, Size, Size*, Size, Size, int, Size, std::size_t*> plan{library,
                                                                                            "cufftMakePlanMany64"};
  Call<int, Address> set_work_area{library, "cufftSetWorkArea"};
  Call<int, CUstream> set_stream{library, "cufftSetStream"};
  Call<int, Address, Address, int> run_single{library, "cufftExecC2C"};
  Call<int, Address, Address, int> run_double{library, "cufftExecZ2Z"};
};

constexpr auto cufft = load_once<CuFft>;

template <typename Real>
class Fft : public CallWorkload {
 public:
  Fft(Context& context, const measure::Benchmark& benchmark, core::Data data)
      : CallWorkload(context), problem_(benchmark, usual_input_bytes(context), data) {
    context.note_library("cufft", cufft().version);
    context.require_memory(2 * bytes());
  }

  [[nodiscard]] measure::Description describe() const override {
    return {problem_.params(), problem_.footprint().amount() * calls_in_a_unit()};
  }

  core::Details prepare(measure::Timer& timer) override {
    core::Footprint footprint = problem_.footprint();
    footprint.transfer_seconds = transfer_seconds(context(), timer, bytes(), bytes());
    fill_graph(timer);
    const auto kernels = static_cast<double>(Graph(context(), 1, [&] { call(); }).launches());
    footprint.passes = kernels;
    core::Details details = details_of(footprint);
    details.insert({{"kernels", kernels}, {"workspace_bytes", static_cast<double>(scratch_bytes_)}});
    return details;
  }

  void check() override { problem_.check(context().template fetch<Real>(output_, problem_.values())); }

 private:
  [[nodiscard]] std::uint64_t bytes() const { return problem_.values() * sizeof(Real); }

  void make_plan() {
    const auto length = static_cast<CuFft::Size>(problem_.length());
    std::array sides{length, length};
    create(plan_, cufft().create);
    cufft().set_auto_allocation(plan_.get(), 0);
    cufft().plan(plan_.get(), problem_.rank(), sides.data(), nullptr, 1, 0, nullptr, 1, 0,
                 sizeof(Real) == 8 ? CuFft::double_complex : CuFft::single_complex,
                 static_cast<CuFft::Size>(problem_.batch()), &scratch_bytes_);
    cufft().set_stream(plan_.get(), context().stream());
    context().require_memory(2 * bytes() + scratch_bytes_);
  }

  void lay_out() override {
    if (!plan_) make_plan();
    Address scratch = 0;
    context().carve({{input_, bytes()}, {output_, bytes()}, {scratch, scratch_bytes_ + 1}});
    cufft().set_work_area(plan_.get(), scratch);
    context().template upload<Real>(input_, problem_.input());
  }

  void call() override {
    (sizeof(Real) == 8 ? cufft().run_double : cufft().run_single)(plan_.get(), input_, output_, CuFft::forward);
  }

  void poison() override { context().set_bytes(output_, 0xFF, bytes()); }

  measure::Transforms<Real> problem_;
  Owned<int, &CuFft::destroy, cufft> plan_;
  std::size_t scratch_bytes_ = 0;
  Address input_ = 0;
  Address output_ = 0;
};

}  // namespace

std::unique_ptr<measure::Workload> make_fft(Context& context, const measure::Benchmark& benchmark, core::Data data) {
  return measure::in_precision<Fft>(benchmark, context, benchmark, data);
}

}  // namespace truepeak::cuda
