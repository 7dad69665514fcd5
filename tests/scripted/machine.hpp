#pragma once

// A machine that stands in for NVIDIA's driver, NVML and cuBLASLt. The variable SCRIPTED_MACHINE holds
// its script as JSON; tests/system/machines.py has examples. Work takes the time that the script's
// clocks and rates imply, on a clock of its own, so a busy host cannot disturb a test's figures.

#include <cuda.h>

#include <atomic>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <vector>

#include "backends/cuda/bench/memory_kernel.hpp"
#include "core/catalog/board.hpp"

struct CUevent_st {
  double moment = 0;
};

namespace scripted {

using truepeak::cuda::Address;

// What the script's "fault" does to a piece of work.
enum class Fault { none, wrong, skip };

class Gpu {
 public:
  explicit Gpu(nlohmann::json gpu_script);

  // Counts a piece of work, and applies the script's fault if this one is due.
  Fault begin(const std::string& name);
  // Lets the work's time pass, at the clock that it implies.
  void compute(const std::string& name, truepeak::core::Metric metric, double operations);
  void move(const std::string& name, double bytes, double bytes_per_second);
  void idle(double seconds);
  // Sleeps until the host has caught up with this moment of the GPU's time.
  CUresult wait_until(double moment);

  [[nodiscard]] double memory_clock_mhz() const {
    return script.value("memory_set_to_mhz", script.at("memory_clock_mhz"));
  }
  [[nodiscard]] double pins() const;
  [[nodiscard]] truepeak::core::Link link() const;
  [[nodiscard]] double time_share() const { return script.value("time_share", 1.0); }

  // The script, with its "when_crowded" laid over it while at least that part's "gpus" compute at once.
  [[nodiscard]] const nlohmann::json& state() const { return crowded_ ? crowded_script_ : script; }

  // What a watched program does just now: the script's "load", while the file that its "while" names exists.
  const nlohmann::json* load();

  nlohmann::json script;
  double now = 1;
  double cycles = 0;
  CUresult error = CUDA_SUCCESS;  // sticky, like a real context's
  std::map<Address, std::size_t> allocations;
  std::atomic<int> context_holders = 0;
  std::atomic<bool> computing = false;  // until the host has waited for all of it
  std::atomic<bool> busy = false;       // likewise, with any work
  std::atomic<bool> throttled = false;
  std::atomic<bool> link_awake = false;
  std::atomic<unsigned> uncorrectable_errors = 0;
  // Large buffers hold no bytes, only the pattern that was last written to them.
  std::map<Address, truepeak::cuda::Pattern> contents;

  // What a stream that is being captured has been given.
  std::optional<std::vector<std::function<void()>>> recording;
  void run_or_record(std::function<void()> task) {
    if (recording) {
      recording->push_back(std::move(task));
    } else {
      task();
    }
  }

 private:
  void work(const std::string& name, double seconds, double clock_mhz);

  truepeak::core::Board board_;
  nlohmann::json crowded_script_;
  std::atomic<bool> crowded_ = false;
  double waited_until_ = 1;
  bool ran_sparse_work_ = false;
  int faulty_work_seen_ = 0;
};

struct Machine {
  nlohmann::json script;
  std::deque<Gpu> gpus;
  std::vector<CUdevice> visible;  // indices of `gpus`, as CUDA_VISIBLE_DEVICES has them
  static inline thread_local Gpu* current = nullptr;
};

Machine& machine();
// Of how many GPUs this is true just now.
std::ptrdiff_t count_gpus(std::atomic<bool> Gpu::*flag);
inline Gpu& gpu() { return *machine().current; }

// NVML's handle is the GPU's address.
inline Gpu& gpu_of(void* handle) { return *static_cast<Gpu*>(handle); }

// Device addresses are host pointers here.
template <typename T>
T* at(Address address) {
  return std::bit_cast<T*>(address);
}

// Does what the kernel of this name would.
void run_kernel(const std::string& name, unsigned blocks, void* args);
bool has_kernel(const std::string& name);
// False if the kernel is none of the sweeps'.
bool run_sweep_kernel(const std::string& name, unsigned blocks, void* args);
bool holds(Address buffer, truepeak::cuda::Pattern pattern);

// Fills in an nvmlFieldValue_t about NVLink's speed or state. False for other fields.
bool answer_nvlink_field(void* device, void* field_value);

// Marks a matrix that a multiply has written.
constexpr truepeak::cuda::Pattern valid_matrix{1, 0, 1};

}  // namespace scripted
