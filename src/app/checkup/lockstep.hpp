#pragma once

#include <condition_variable>
#include <cstddef>
#include <mutex>
#include <tuple>
#include <vector>

#include "measure/stopwatch.hpp"

namespace truepeak::app {

// Keeps the threads of several GPUs in step. Each says which step it wants next, and waits until no other is at an
// earlier one. So a GPU may skip steps, or leave, without holding the others up.
class Lockstep {
 public:
  enum class Phase { opening, bursts, sustained, workloads, sparse_bursts, sparse_sustained, closing, gone };

  // A GPU must take its steps in rising order of these fields.
  struct Step {
    Phase phase = Phase::opening;
    int rank = 0;
    std::size_t number = 0;
  };

  // One GPU's part in it, from the start and for as long as this lives. A step lasts until the next is asked for.
  class Member {
   public:
    Member(Lockstep& lockstep, std::size_t index) : lockstep_(lockstep), index_(index) {}
    ~Member() { lockstep_.move(index_, place_of({Phase::gone}, 0)); }
    Member(const Member&) = delete;
    Member& operator=(const Member&) = delete;

    // Waits until all that take this step can take it at once. Returns the seconds that the first of them waited.
    double join(Step step) { return lockstep_.reach(index_, place_of(step, 0)); }
    // Waits until this GPU can take the step while all others rest.
    void take_turn(Step step) { lockstep_.reach(index_, place_of(step, index_)); }

   private:
    Lockstep& lockstep_;
    std::size_t index_;
  };

  explicit Lockstep(std::size_t members) : places_(members), arrivals_(members) {}

 private:
  using Place = std::tuple<Phase, int, std::size_t, std::size_t>;

  static Place place_of(Step step, std::size_t turn) { return {step.phase, step.rank, step.number, turn}; }
  void move(std::size_t member, const Place& place);
  double reach(std::size_t member, const Place& place);

  std::mutex mutex_;
  std::condition_variable moved_;
  std::vector<Place> places_;
  std::vector<measure::Stopwatch> arrivals_;
};

}  // namespace truepeak::app
