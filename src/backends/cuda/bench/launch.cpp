#include "backends/cuda/bench/launch_kernel.hpp"
#include "backends/cuda/workloads.hpp"

extern "C" const char truepeak_launch_fatbin[];

namespace truepeak::cuda {
namespace {

// One unit is one launch and the wait for it.
class LaunchLatency : public measure::Workload {
 public:
  explicit LaunchLatency(Context& context)
      : context_(context), kernel_(context.kernel(truepeak_launch_fatbin, "add_term")) {}

  [[nodiscard]] measure::Description describe() const override { return {.work_per_unit = 1}; }

  void stage() override {
    args_ = {.sum = context_.buffer(sizeof(std::uint64_t)), .term = fresh_seed() | 1U};
    context_.set_bytes(args_.sum, 0, sizeof(std::uint64_t));
    launches_ = 0;
  }

  void run(std::uint64_t units) override {
    for (std::uint64_t unit = 0; unit < units; ++unit) {
      launch();
      context_.synchronize();
    }
  }

  void check() override {
    if (context_.download<std::uint64_t>(args_.sum, 1).front() != launches_ * args_.term) {
      throw measure::WrongResult("not every launch ran");
    }
  }

  // What a launch costs a program that does not wait for each one.
  core::Details prepare(measure::Timer& timer) override {
    constexpr int count = 2000;
    stage();
    run(1);
    const auto queue_all = [&] {
      for (int i = 0; i < count; ++i) launch();
    };
    const measure::Timing timing = timer.once(queue_all, 0);
    check();
    return {{"queued_launch_seconds", timing.seconds / count}};
  }

 private:
  void launch() {
    context_.launch(kernel_, 1, 1, args_);
    ++launches_;
  }

  Context& context_;
  CUfunction kernel_;
  AddArgs args_{};
  std::uint64_t launches_ = 0;
};

}  // namespace

std::unique_ptr<measure::Workload> make_launch(Context& context, const measure::Benchmark& /*benchmark*/,
                                               core::Data /*data*/) {
  return std::make_unique<LaunchLatency>(context);
}

}  // namespace truepeak::cuda
