#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <vector>

#include "recorder/library/buffers.hpp"
#include "recorder/library/find_cupti.hpp"
#include "recorder/library/records.hpp"

namespace truepeak::recorder {

// CUPTI serves one client at a time. This is that client until the program wants to be it, and then never again. There
// is one in a process, which is never destroyed. Any thread may call it.
class Tracer {
 public:
  // Throws core::Error.
  static Tracer& start();

  // Records these kinds, and no others. Throws core::Error.
  void record(const std::vector<cupti::Kind>& kinds);

  // The messages of what has finished. Throws core::Error.
  std::string take();

  // Throws core::Error once the program has taken it.
  void require_cupti() const;

  // Stops recording, and waits until the kernels that were being recorded have ended. False if some have not.
  bool wind_down();

  // Stops recording. An idle CUPTI still slows each launch by about a microsecond, so where that is safe, the program's
  // next launch also removes it from the driver.
  void leave();
  [[nodiscard]] bool is_leaving() const { return errand_ == Errand::leave; }

  // For when the program ends. Gives the last messages.
  std::string close();
  // For a forked process, which has none of CUPTI's threads.
  void forget() { closed_ = true; }

  // Lets a profiler that `use` calls on this thread have CUPTI for us. The program's own would take it away.
  static void lend(const std::function<void()>& use);
  [[nodiscard]] bool may_hang_if_made_to_wait() { return records_.has_waiting_kernels(); }
  [[nodiscard]] bool saw_this_thread_launch() { return records_.were_called_from_this_thread(); }
  [[nodiscard]] bool has_stepped_aside() const { return stepped_aside_; }

 private:
  // What the program's next launch does for us as it returns.
  enum class Errand { none, stop_recording, leave };

  explicit Tracer(const Cupti& found) : cupti_(found), records_(cupti_.call) {}

  void watch_for_other_clients();
  template <typename Function>
  void intercept(const char* name, Function* replacement);
  template <typename... More>
  void intercept_subscribing(const char* name);
  void step_aside();
  void subscribe();
  void unsubscribe();
  void pause();
  void stop_recording();
  bool collect_buffers();
  [[nodiscard]] bool may_wait_after_a_launch();
  void set_errand(Errand errand);
  void run_errand();
  void check(cupti::Result result) const;
  static void on_event(void* self, cupti::Domain domain, std::uint32_t id, const void* data);
  static void on_buffer(void* context, std::uint32_t stream, std::uint8_t* buffer, std::size_t size,
                        std::size_t filled);

  Cupti cupti_;
  Buffers buffers_;
  Records records_;
  std::mutex mutex_;  // for the state of CUPTI
  cupti::Subscriber subscriber_ = nullptr;
  std::vector<cupti::Kind> kinds_;
  std::atomic<cupti::BufferFilled> next_clients_ = nullptr;
  std::atomic<bool> has_graphs_ = false;
  std::atomic<Errand> errand_ = Errand::none;
  std::atomic<bool> stepped_aside_ = false;
  std::atomic<bool> closed_ = false;
};

}  // namespace truepeak::recorder
