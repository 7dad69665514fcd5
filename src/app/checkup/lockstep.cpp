#include "app/checkup/lockstep.hpp"

#include <algorithm>

namespace truepeak::app {

void Lockstep::move(std::size_t member, const Place& place) {
  const std::scoped_lock lock(mutex_);
  places_[member] = place;
  arrivals_[member] = {};
  moved_.notify_all();
}

double Lockstep::reach(std::size_t member, const Place& place) {
  move(member, place);
  std::unique_lock lock(mutex_);
  moved_.wait(lock, [&] { return *std::min_element(places_.begin(), places_.end()) == place; });
  double longest = 0;
  for (std::size_t i = 0; i < places_.size(); ++i) {
    if (places_[i] == place) longest = std::max(longest, arrivals_[i].seconds());
  }
  return longest;
}

}  // namespace truepeak::app
