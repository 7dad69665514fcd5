#include <fmt/core.h>

#include <memory>
#include <utility>

#include "backends/cuda/bench/patterns.hpp"
#include "backends/cuda/workloads.hpp"
#include "core/evidence/peer_path.hpp"

namespace truepeak::cuda {
namespace {

constexpr std::uint64_t peer_copy_bytes = std::uint64_t{256} << 20U;

CUcontext current_context() {
  CUcontext context = nullptr;
  driver().cuCtxGetCurrent.quietly(&context);
  return context;
}

// Makes a context current for as long as the result lives.
[[nodiscard]] auto make_current(CUcontext context) {
  Owned<CUcontext, &Driver::cuCtxSetCurrent, driver> way_back(current_context());
  driver().cuCtxSetCurrent.quietly(context);
  return way_back;
}

// The GPU that receives, with access to and from the current context where the driver allows it.
class Receiver {
 public:
  // Throws CannotRun.
  explicit Receiver(const core::Device& device) : ordinal_(device.gpu.value().ordinal) {
    const auto opening = make_current(sender_);
    try {
      context_ = std::make_unique<Context>(device, std::vector<int>{});
      handle_ = current_context();
      context_->require_memory(peer_copy_bytes);
      context_->carve({{buffer_, peer_copy_bytes}, {tally_, Patterns::tally_bytes}});
      patterns_ = std::make_unique<Patterns>(*context_, peer_copy_bytes);
    } catch (const std::runtime_error& error) {
      context_.reset();  // while it is still current
      throw measure::CannotRun(fmt::format("GPU {} cannot be used: {}", ordinal_, error.what()));
    }
    // Any refusal, such as too many peers, leaves copies to go through the host.
    reaches_back_ = driver().cuCtxEnablePeerAccess.status(sender_, 0) == CUDA_SUCCESS;
    const auto sending = make_current(sender_);
    reached_ = driver().cuCtxEnablePeerAccess.status(handle_, 0) == CUDA_SUCCESS;
  }

  // NOLINTNEXTLINE(bugprone-exception-escape): the constructor has loaded the driver
  ~Receiver() {
    if (reached_) driver().cuCtxDisablePeerAccess.quietly(handle_);
    const auto closing = make_current(handle_);
    if (reaches_back_) driver().cuCtxDisablePeerAccess.quietly(sender_);
    context_.reset();
  }

  Receiver(const Receiver&) = delete;
  Receiver& operator=(const Receiver&) = delete;

  [[nodiscard]] bool direct() const { return reached_; }

  void take(Address from, CUstream stream) const {
    driver().cuMemcpyPeerAsync(buffer_, handle_, from, sender_, peer_copy_bytes, stream);
  }

  void poison() {
    on_receiver([&] {
      patterns_->poison(buffer_);
      context_->synchronize();
    });
  }

  void expect(Pattern pattern) {
    on_receiver([&] {
      patterns_->start_tally(tally_);
      patterns_->read(buffer_, pattern);
      patterns_->check_tally();
    });
  }

 private:
  void on_receiver(const std::function<void()>& work) const {
    const auto visit = make_current(handle_);
    try {
      work();
    } catch (const measure::DeviceFault& fault) {
      throw measure::DeviceFault(fmt::format("on GPU {}, which received: {}", ordinal_, fault.what()));
    }
  }

  int ordinal_;
  CUcontext sender_ = current_context();
  CUcontext handle_ = nullptr;
  std::unique_ptr<Context> context_;
  std::unique_ptr<Patterns> patterns_;
  Address buffer_ = 0;
  Address tally_ = 0;
  bool reached_ = false;
  bool reaches_back_ = false;
};

// One unit is one copy, on the sender's stream, so that the sender's stamps time it.
class PeerCopy : public measure::Workload {
 public:
  PeerCopy(Context& context, core::Device peer)
      : context_(context), peer_(std::move(peer)), patterns_(context, peer_copy_bytes) {}

  // Copies may still be under way into the buffer that is about to be freed.
  // NOLINTNEXTLINE(bugprone-exception-escape): the constructor has loaded the driver
  ~PeerCopy() override { driver().cuStreamSynchronize.quietly(context_.stream()); }

  [[nodiscard]] measure::Description describe() const override {
    return {.params = {{"size", peer_copy_bytes}}, .work_per_unit = static_cast<double>(peer_copy_bytes)};
  }

  core::Details prepare(measure::Timer& /*timer*/) override {
    return {{core::peer_access_detail, receiver().direct() ? 1 : 0}};
  }

  // Nothing orders the two GPUs' streams, so each waits for the other here and in check().
  void stage() override {
    source_ = context_.buffer(peer_copy_bytes);
    pattern_ = fresh_pattern(core::Data::random);
    patterns_.write(source_, pattern_);
    context_.synchronize();
    receiver().poison();
  }

  void run(std::uint64_t units) override {
    for (std::uint64_t copy = 0; copy < units; ++copy) receiver_->take(source_, context_.stream());
  }

  void check() override {
    context_.synchronize();
    receiver_->expect(pattern_);
  }

 private:
  Receiver& receiver() {
    if (!receiver_) receiver_ = std::make_unique<Receiver>(peer_);
    return *receiver_;
  }

  Context& context_;
  core::Device peer_;
  Patterns patterns_;
  std::unique_ptr<Receiver> receiver_;
  Pattern pattern_{};
  Address source_ = 0;
};

}  // namespace

std::unique_ptr<measure::Workload> make_peer_copy(Context& context, const measure::Benchmark& benchmark,
                                                  core::Data /*data*/) {
  if (!benchmark.chosen.peer) {
    int visible = 0;
    driver().cuDeviceGetCount(&visible);
    throw measure::CannotRun(visible > 1 ? "it needs two GPUs; choose them, as in --device 0,1 or --device all"
                                         : "it needs two GPUs, and one is visible; if there are more, check "
                                           "CUDA_VISIBLE_DEVICES");
  }
  context.require_memory(peer_copy_bytes);
  return std::make_unique<PeerCopy>(context, *benchmark.chosen.peer);
}

}  // namespace truepeak::cuda
