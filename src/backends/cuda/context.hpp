#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "backends/cuda/device/portable.hpp"
#include "backends/cuda/driver.hpp"
#include "core/catalog/board.hpp"
#include "core/catalog/device.hpp"

namespace truepeak::cuda {

// One GPU's context and stream, with the memory and the kernels that its benchmarks share.
class Context {
 public:
  Context(core::Device device, std::vector<int> near_processors);
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;

  [[nodiscard]] const core::Device& device() const { return device_; }
  [[nodiscard]] const core::GpuFacts& gpu() const { return device_.gpu.value(); }
  [[nodiscard]] const core::Board& board() const { return board_; }
  [[nodiscard]] CUstream stream() const { return stream_.get(); }

  // `image` is an embedded fatbin. Throws CannotRun if it has no such kernel for this GPU.
  CUfunction kernel(const char* image, const char* name);

  template <typename Args>
  void launch(CUfunction kernel, std::uint64_t blocks, int threads, Args args) const {
    void* arguments[] = {&args};
    driver().cuLaunchKernel(kernel, static_cast<unsigned>(blocks), 1, 1, static_cast<unsigned>(threads), 1, 1, 0,
                            stream(), arguments, nullptr);
  }

  // The most that a benchmark may carve. It stays well below the free memory: under Windows a larger
  // allocation succeeds from the host's memory, and the benchmark would measure PCIe.
  [[nodiscard]] std::uint64_t memory_budget() const { return memory_budget_; }
  // Throws CannotRun, saying what is needed and what is free, unless this much fits the budget.
  void require_memory(std::uint64_t bytes) const;

  // The device memory that all benchmarks share, of at least this size. It lasts until the next call.
  Address buffer(std::uint64_t bytes);
  // Divides that buffer: each address is set to a region of the size beside it.
  void carve(std::initializer_list<std::pair<Address&, std::uint64_t>> regions);
  // Pinned host memory on the GPU's NUMA node, shared in the same way.
  void* pinned(std::size_t bytes);

  void set_bytes(Address start, std::uint8_t value, std::uint64_t count) const;
  void synchronize() const { driver().cuStreamSynchronize(stream()); }

  template <typename T>
  void upload(Address to, std::span<const T> values) const {
    driver().cuMemcpyHtoDAsync(to, values.data(), values.size_bytes(), stream());
    synchronize();
  }

  template <typename T>
  [[nodiscard]] std::vector<T> download(Address from, std::uint64_t count) const {
    std::vector<T> values(count);
    driver().cuMemcpyDtoHAsync(values.data(), from, count * sizeof(T), stream());
    synchronize();
    return values;
  }

  // For large results, by way of pinned memory. They last until the next use of that.
  template <typename T>
  [[nodiscard]] std::span<const T> fetch(Address from, std::uint64_t count) {
    void* host = pinned(count * sizeof(T));
    driver().cuMemcpyDtoHAsync(host, from, count * sizeof(T), stream());
    synchronize();
    return {static_cast<const T*>(host), count};
  }

  // The versions of the libraries that its workloads have loaded.
  void note_library(const std::string& name, const std::string& version) { libraries_[name] = version; }
  [[nodiscard]] const std::map<std::string, std::string>& libraries() const { return libraries_; }

 private:
  [[nodiscard]] DeviceMemory allocate(std::uint64_t bytes) const;

  core::Device device_;
  core::Board board_;
  std::vector<int> near_processors_;
  Owned<CUdevice, &Driver::cuDevicePrimaryCtxRelease, driver> primary_;  // the context that NVIDIA's libraries use too
  Stream stream_;
  std::map<const char*, Module> modules_;
  std::map<std::string, std::string> libraries_;
  std::uint64_t free_memory_ = 0;
  std::uint64_t memory_budget_ = 0;
  PinnedMemory pinned_;
  std::size_t pinned_bytes_ = 0;
  DeviceMemory buffer_;
  std::uint64_t buffer_bytes_ = 0;
  std::vector<DeviceMemory> separate_regions_;
};

}  // namespace truepeak::cuda
