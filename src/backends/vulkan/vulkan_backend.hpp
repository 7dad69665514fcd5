#pragma once

#include <cstdint>
#include <memory>

#include "measure/workload.hpp"

namespace truepeak::vulkan {

// One ray for each pixel.
struct Frame {
  std::uint32_t width = 0;
  std::uint32_t height = 0;

  [[nodiscard]] constexpr std::uint64_t rays() const { return std::uint64_t{width} * height; }
};

// The benchmark's size. Tests choose less, for software renderers.
struct Scale {
  std::uint32_t terrain_cells = 512;  // along one side; a multiple of 32
  Frame frame{2048, 1024};

  // The rings have as many as the terrain.
  [[nodiscard]] constexpr std::uint64_t triangles() const { return std::uint64_t{4} * terrain_cells * terrain_cells; }
};

// The GPU with this device's UUID, for the benchmark `raytrace`. Throws CannotRun with the reason and the remedy.
// Its workloads must not outlive it.
std::unique_ptr<measure::Target> open_gpu(const core::Device& device, const Scale& scale = {});

}  // namespace truepeak::vulkan
