#include "backends/vulkan/reference.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "measure/workload.hpp"

namespace truepeak::vulkan {
namespace {

constexpr std::size_t triangles_per_bound = 32;
constexpr int sampled_rays = 256;
// How far the GPU's rounding may move a ray or a triangle: about 100 FP32 steps at the scene's size, and under a
// hundredth of a triangle's side.
constexpr double rounding_slack = 2e-5;
constexpr double endless = std::numeric_limits<double>::infinity();

// Where a ray meets a triangle's plane.
struct Crossing {
  double distance;
  double inside;  // from the nearest edge; negative outside
  double doubt;   // of both, which grows as the ray grazes the plane

  [[nodiscard]] bool possible() const { return inside >= -doubt && distance >= -doubt; }
  [[nodiscard]] bool sure() const { return inside > doubt && distance > doubt; }
};

Crossing crossing_of(const Ray& ray, const Corners& corners) {
  const Vector origin = unpacked(ray.origin);
  const Vector direction = unpacked(ray.direction);
  const Vector normal = normal_of(corners);
  const double exact_cosine = dot(normal, direction);
  const double cosine = std::copysign(std::max(std::abs(exact_cosine), 1e-12), exact_cosine);
  Crossing crossing{dot(normal, corners[0] - origin) / cosine, endless, rounding_slack / std::abs(cosine)};
  const Vector point = origin + crossing.distance * direction;
  for (std::size_t i = 0; i < corners.size(); ++i) {
    const Vector inward = normalised(cross(normal, corners[(i + 1) % corners.size()] - corners[i]));
    crossing.inside = std::min(crossing.inside, dot(inward, point - corners[i]));
  }
  return crossing;
}

}  // namespace

Reference::Reference(const Scene& scene) : scene_(scene) {
  for (std::size_t first = 0; first < scene.triangles.size(); first += triangles_per_bound) {
    const std::size_t end = std::min(first + triangles_per_bound, scene.triangles.size());
    Vector sum;
    for (std::size_t triangle = first; triangle < end; ++triangle) sum = sum + scene.corners(triangle)[0];
    Bound bound{1 / static_cast<double>(end - first) * sum, 0};
    for (std::size_t triangle = first; triangle < end; ++triangle) {
      for (const Vector& corner : scene.corners(triangle))
        bound.radius = std::max(bound.radius, length(corner - bound.centre));
    }
    bounds_.push_back(bound);
  }
}

std::optional<std::size_t> Reference::sure_hit_before(const Ray& ray, double limit) const {
  const Vector origin = unpacked(ray.origin);
  const Vector direction = unpacked(ray.direction);
  for (std::size_t run = 0; run < bounds_.size(); ++run) {
    const auto& [centre, radius] = bounds_[run];
    const Vector aside = cross(centre - origin, direction);
    if (dot(aside, aside) > radius * radius) continue;
    const double ahead = dot(centre - origin, direction);
    if (ahead + radius < 0 || ahead - radius > limit) continue;
    const std::size_t end = std::min((run + 1) * triangles_per_bound, scene_.triangles.size());
    for (std::size_t triangle = run * triangles_per_bound; triangle < end; ++triangle) {
      const Crossing crossing = crossing_of(ray, scene_.corners(triangle));
      if (crossing.sure() && crossing.distance + crossing.doubt < limit) return triangle;
    }
  }
  return std::nullopt;
}

std::optional<std::string> Reference::fault_of(const Ray& ray, const Hit& hit) const {
  double clear_until = endless;
  if (hit.triangle != no_triangle) {
    if (hit.triangle >= scene_.triangles.size())
      return fmt::format("hit triangle {}, which does not exist", hit.triangle);
    const Crossing crossing = crossing_of(ray, scene_.corners(hit.triangle));
    if (!crossing.possible()) return fmt::format("hit triangle {}, which is not in its way", hit.triangle);
    if (!(std::abs(hit.distance - crossing.distance) <= crossing.doubt)) {
      return fmt::format("hit triangle {} at {:.6g}, not {:.6g}", hit.triangle, hit.distance, crossing.distance);
    }
    clear_until = hit.distance;
  }
  if (const auto nearer = sure_hit_before(ray, clear_until)) return fmt::format("passed through triangle {}", *nearer);
  return std::nullopt;
}

void Reference::verify(std::span<const Ray> rays, std::span<const Hit> hits, std::span<const std::int32_t> tallies,
                       std::int64_t launches, Random& random) const {
  for (std::size_t i = 0; i < rays.size(); ++i) {
    if (hits[i].triangle == poison_word) throw measure::WrongResult(fmt::format("ray {} was not traced", i));
    if (tallies[i] != (hits[i].triangle == no_triangle ? -launches : launches)) {
      throw measure::WrongResult(fmt::format("ray {} did not get the same result in all {} launches", i, launches));
    }
  }
  for (int sample = 0; sample < sampled_rays; ++sample) {
    const std::size_t i = index_below(random, rays.size());
    if (const auto fault = fault_of(rays[i], hits[i])) throw measure::WrongResult(fmt::format("ray {} {}", i, *fault));
  }
}

}  // namespace truepeak::vulkan
