#include "backends/cuda/cuda_backend.hpp"
#include "backends/cuda/timer.hpp"
#include "backends/cuda/workloads.hpp"

namespace truepeak::cuda {
namespace {

using Factory = std::unique_ptr<measure::Workload> (*)(Context&, const measure::Benchmark&, core::Data);

// The first group that holds a benchmark makes it.
constexpr std::pair<std::string_view, Factory> factories[] = {
    {"fft", make_fft},
    {"spmv", make_spmv},
    {"nbody", make_nbody},
    {"solver", make_solver},
    {"image", make_image},
    {"cache", make_cache},
    {"latency.memory", make_chase},
    {"memory.triad", make_triad},
    {"fp64", make_fma},
    {"fp32", make_fma},
    {"fp16", make_fma},
    {"tensor", make_tensor},
    {"sparse", make_tensor},
    {"memory", make_memory},
    {"pcie", make_pcie},
    {"p2p", make_peer_copy},
    {"latency", make_launch},
};

class GpuTarget : public measure::Target {
 public:
  GpuTarget(const core::Device& device, const std::vector<int>& near_processors)
      : context_(device, near_processors), timer_(make_timer(context_)) {}

  [[nodiscard]] core::Device device() const override { return context_.device(); }
  measure::Timer& timer() override { return *timer_; }

  std::unique_ptr<measure::Workload> make(const measure::Benchmark& benchmark, core::Data data) override {
    require_format(benchmark);
    for (const auto& [group, factory] : factories) {
      if (core::in_group(benchmark.id, group)) return factory(context_, benchmark, data);
    }

    return make_gemm(context_, lt_handle(), benchmark, data);
  }

  std::unique_ptr<measure::Multiply> make_multiply(const measure::MultiplyJob& job) override {
    require_format(measure::benchmark_named(job.benchmark));
    return make_gemm(context_, lt_handle(), *timer_, job);
  }

  [[nodiscard]] core::Shape checkup_shape(const measure::Benchmark& benchmark) const override {
    return cuda::checkup_shape(context_, benchmark);
  }

  [[nodiscard]] core::Libraries libraries() const override {
    core::Libraries versions{{"cuda_driver", cuda_version_text(driver().version)},
                             {"nvcc", cuda_version_text(CUDA_VERSION)}};
    versions.insert(context_.libraries().begin(), context_.libraries().end());
    if (lt_handle_) versions["cublaslt"] = cublaslt().version;
    return versions;
  }

  [[nodiscard]] std::vector<std::string> notes() const override {
    return lt_handle_ ? cublaslt().notes : std::vector<std::string>{};
  }

 private:
  void require_format(const measure::Benchmark& benchmark) const {
    const core::RateClass& rates = context_.board().rates;
    if (!benchmark.metric || !is_compute(*benchmark.metric) || rates.dense.empty() || rates.of(*benchmark.metric))
      return;
    throw measure::CannotRun(rates.of(dense_twin(*benchmark.metric))
                                 ? "this board has no hardware for sparse matrices"
                                 : "this board has no hardware for this number format");
  }

  cublasLtHandle_t lt_handle() {
    if (!lt_handle_) create(lt_handle_, cublaslt().cublasLtCreate);
    return lt_handle_.get();
  }

  Context context_;
  std::unique_ptr<measure::Timer> timer_;
  LtHandle lt_handle_;
};

}  // namespace

std::unique_ptr<measure::Target> open_gpu(const core::Device& device, const std::vector<int>& near_processors) {
  try {
    return std::make_unique<GpuTarget>(device, near_processors);
  } catch (const std::runtime_error& error) {
    const bool dropped = CUDA_VERSION >= 13000 && needs_cuda_12(device);
    throw core::DeviceUnusable(error.what(),
                               dropped ? "build with `TRUEPEAK_OWN_TOOLKIT=1 scripts/build`, which uses CUDA 12.9"
                                       : "`nvidia-smi` shows whether another process holds it");
  }
}

}  // namespace truepeak::cuda
