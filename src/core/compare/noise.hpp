#pragma once

// How far two healthy results may lie apart, as a share.

#include "core/compare/digest.hpp"
#include "core/records/profile.hpp"

namespace truepeak::core::compare {

// A scatter from fewer values would be a guess, and an outlier among them would widen it.
constexpr std::size_t fewest_for_a_scatter = 10;
// Normal scatter passes this in one result of 300,000.
constexpr double outlier_deviations = 4.5;

struct UsualNoise {
  double runs;  // of one device
  double devices;
};

UsualNoise usual_noise(const Topic& topic, Timed window, bool on_cpu);

// The standard deviation among healthy boards that the power limit alone causes in this work.
double scatter_at_power_limit(const Topic& topic, bool on_cpu);

// What the unsteadiness of the two results' own samples adds.
double noise_of_samples(const Level& one, const Level& other, Timed window);

// A step varies as multiplies do, and as launches do for the part of it in which the GPU waits for the host.
double noise_of_step(const ProfiledStep& step);

}  // namespace truepeak::core::compare
