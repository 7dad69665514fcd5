#include <chrono>
#include <thread>
#include <utility>

#include "backends/cuda/cuda_backend.hpp"
#include "backends/cuda/timer.hpp"
#include "measure/stopwatch.hpp"

namespace truepeak::cuda {
namespace {

using namespace std::chrono_literals;

class StampProbe : public measure::Probe {
 public:
  explicit StampProbe(const core::Device& device)
      : context_(device, {}),
        sms_(static_cast<std::size_t>(device.gpu.value().sms)),
        kernel_(context_.kernel(truepeak_timer_fatbin, "stamp")),
        memory_(allocate_pinned(sms_ * sizeof(Stamp))) {
    driver().cuMemHostGetDevicePointer(&address_, memory_.get(), 0);
    // A stack for every thread that the GPU can hold is half of a context's memory, and a stamp needs none.
    driver().cuCtxSetLimit.quietly(CU_LIMIT_STACK_SIZE, 16);
  }

  Sample sample() override {
    Sample seen;
    const std::vector<Stamp> before = std::exchange(last_, stamp());
    if (last_.empty()) return seen;
    if (!before.empty()) seen.clock_mhz = timing_between(before, last_).clock_mhz;
    // Once the GPU has moved on, a second stamp waits for one whole turn of every process that has work.
    std::this_thread::sleep_for(300us);
    if (const auto again = stamp(); !again.empty()) seen.turn_seconds = timing_between(last_, again).seconds;
    return seen;
  }

 private:
  // Polls, because waiting in the driver would spin on a core, and could not give up.
  bool finishes() {
    constexpr double patience_seconds = 0.05;
    const measure::Stopwatch since;
    CUresult status = CUDA_SUCCESS;
    while ((status = driver().cuStreamQuery.status(context_.stream())) == CUDA_ERROR_NOT_READY) {
      if (since.seconds() > patience_seconds) return false;
      std::this_thread::sleep_for(100us);
    }
    if (status != CUDA_SUCCESS) raise(Failure<CUresult>{"a stamp", status});
    return true;
  }

  // Empty if the GPU does not get round to it, as one before Pascal does not during a long kernel.
  std::vector<Stamp> stamp() {
    if (!finishes()) return {};
    context_.launch(kernel_, sms_, 1, StampArgs{address_});
    if (!finishes()) return {};
    const std::span stamps(static_cast<const Stamp*>(memory_.get()), sms_);
    return {stamps.begin(), stamps.end()};
  }

  Context context_;
  std::size_t sms_;
  CUfunction kernel_;
  PinnedMemory memory_;
  CUdeviceptr address_ = 0;
  std::vector<Stamp> last_;
};

}  // namespace

std::unique_ptr<measure::Probe> open_probe(const core::Device& device) {
  const CUdevice handle = handle_of(device.gpu.value().ordinal);
  const auto is_set = [&](CUdevice_attribute attribute) {
    int value = 0;
    return driver().cuDeviceGetAttribute.status(&value, attribute, handle) == CUDA_SUCCESS && value != 0;
  };
  if (is_set(CU_DEVICE_ATTRIBUTE_COMPUTE_MODE)) throw measure::CannotRun("the GPU admits only one process");
  if (is_set(CU_DEVICE_ATTRIBUTE_MPS_ENABLED)) throw measure::CannotRun("the GPU is shared through MPS");
  return std::make_unique<StampProbe>(device);
}

}  // namespace truepeak::cuda
