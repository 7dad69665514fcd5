#pragma once

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <functional>
#include <mutex>
#include <numeric>
#include <thread>
#include <vector>

#include "platform/processors.hpp"

namespace truepeak::cpu {

// Holds each thread until all have arrived. The std::barrier of MinGW's GCC 12 loses wake-ups, and then hangs.
class Barrier {
 public:
  explicit Barrier(std::size_t threads) : threads_(threads) {}

  void arrive() {
    if (++arrived_ != threads_) return;
    arrived_ = 0;
    const std::scoped_lock lock(mutex_);
    ++round_;
    opened_.notify_all();
  }

  void arrive_and_wait() {
    const std::size_t round = round_;
    arrive();
    // Waking up takes longer than the smallest work that is timed.
    constexpr int tries_before_sleep = 16;
    for (int tries = 0; tries < tries_before_sleep; ++tries) {
      if (round_ != round) return;
      std::this_thread::yield();
    }
    std::unique_lock lock(mutex_);
    opened_.wait(lock, [&] { return round_ != round; });
  }

 private:
  std::size_t threads_;
  std::atomic<std::size_t> arrived_ = 0;
  std::atomic<std::size_t> round_ = 0;
  std::mutex mutex_;
  std::condition_variable opened_;
};

// One thread pinned to each of the given processors.
class Team {
 public:
  explicit Team(const std::vector<int>& processors) : meeting_(processors.size() + 1) {
    try {
      for (const int processor : processors)
        threads_.emplace_back([this, processor, member = threads_.size()] { serve(processor, member); });
    } catch (...) {
      // The threads that did start would wait for the others, and for this one, for ever.
      for (std::size_t absent = threads_.size(); absent <= processors.size(); ++absent) meeting_.arrive();
      throw;
    }
  }

  ~Team() {
    task_ = nullptr;
    meeting_.arrive_and_wait();
  }

  Team(const Team&) = delete;
  Team& operator=(const Team&) = delete;

  [[nodiscard]] std::size_t size() const { return threads_.size(); }

  // Calls task(member) on every thread, and waits for all of them. The task must not throw.
  void run(const std::function<void(std::size_t)>& task) {
    task_ = &task;
    meeting_.arrive_and_wait();
    meeting_.arrive_and_wait();
  }

  // The mean of what the task returns.
  double average(const std::function<double()>& task) {
    std::vector<double> values(size());
    run([&](std::size_t member) { values[member] = task(); });
    return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(size());
  }

 private:
  void serve(int processor, std::size_t member) {
    const platform::ThreadPin pin({processor});
    for (meeting_.arrive_and_wait(); task_ != nullptr; meeting_.arrive_and_wait()) {
      (*task_)(member);
      meeting_.arrive_and_wait();
    }
  }

  Barrier meeting_;
  const std::function<void(std::size_t)>* task_ = nullptr;
  std::vector<std::jthread> threads_;
};

}  // namespace truepeak::cpu
