#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "backends/vulkan/vector.hpp"
#include "backends/vulkan/vulkan_backend.hpp"

namespace truepeak::vulkan {

// Anticlockwise, seen from outside.
using Corners = std::array<Vector, 3>;

inline Vector normal_of(const Corners& c) { return normalised(cross(c[1] - c[0], c[2] - c[0])); }

struct Scene {
  std::vector<Packed> vertices;
  std::vector<std::array<std::uint32_t, 3>> triangles;

  [[nodiscard]] Corners corners(std::size_t triangle) const {
    const auto [a, b, c] = triangles[triangle];
    return {unpacked(vertices[a]), unpacked(vertices[b]), unpacked(vertices[c])};
  }
};

// Hills from -1 to 1 in x and y, under a cloud of tumbled rings.
Scene make_scene(const Scale& scale, Random& random);

}  // namespace truepeak::vulkan
