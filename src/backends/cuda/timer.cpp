#include "backends/cuda/timer.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <map>
#include <utility>

namespace truepeak::cuda {
namespace {

// Long enough for the host to queue the first launch behind it.
constexpr double shortest_rest_seconds = 0.0003;
// A few of the driver's time slices show whether there is other work; sizing it takes many.
constexpr double glance_seconds = 0.005;
constexpr double probe_seconds = 0.06;

double seconds_in(std::uint64_t nanoseconds) { return static_cast<double>(nanoseconds) / 1e9; }

std::uint64_t earliest(std::span<const Stamp> stamps) {
  return std::ranges::min(stamps, {}, &Stamp::nanoseconds).nanoseconds;
}

// Puts a stamp kernel before and after the work. A rest is a kernel too: the host queues the work
// behind it, which keeps launch cost out of the timing, and it sees any other process take its turn.
class StampTimer : public measure::Timer {
 public:
  explicit StampTimer(Context& context)
      : context_(context),
        sms_(static_cast<std::size_t>(context.gpu().sms)),
        stamp_kernel_(context.kernel(truepeak_timer_fatbin, "stamp")),
        rest_kernel_(context.kernel(truepeak_timer_fatbin, "rest")),
        memory_(allocate_pinned(slots * sms_ * sizeof(Stamp) + sizeof(Rest))) {
    driver().cuMemHostGetDevicePointer(&address_, memory_.get(), 0);
    for (Event& event : events_) create(event, driver().cuEventCreate, CU_EVENT_DISABLE_TIMING);
  }

  [[nodiscard]] double shortest_seconds() const override { return 0.006; }

  measure::Timing once(const Work& work, double idle_seconds) override {
    queue_rest(std::max(idle_seconds, shortest_rest_seconds));
    queue_stamp(0);
    work();
    queue_stamp(1);
    const measure::Timing timing = wait_for_sample(1);
    if (idle_seconds >= glance_seconds) add_rest();
    return timing;
  }

  void repeat(const Work& work, const std::function<bool(const measure::Timing&)>& more) override {
    rested_ = {};
    queue_stamp(0);
    bool going = true;
    for (std::size_t queued = 0, finished = 0; going || finished < queued;) {
      while (going && queued - finished < depth) {
        work();
        queue_stamp(++queued);
      }
      going = more(wait_for_sample(++finished)) && going;
    }
  }

  // Stamps would add their own launches to a single call, so here CUDA's events give the time, and there is no clock.
  std::vector<measure::Timing> one_by_one(const Work& prepare, const Work& work, std::size_t times) override {
    std::vector<std::array<Event, 2>> brackets(times);
    for (auto& bracket : brackets) {
      for (Event& event : bracket) create(event, driver().cuEventCreate, CU_EVENT_DEFAULT);
    }
    for (const auto& [before, after] : brackets) {
      prepare();
      driver().cuEventRecord(before.get(), context_.stream());
      work();
      driver().cuEventRecord(after.get(), context_.stream());
    }
    context_.synchronize();
    std::vector<measure::Timing> timings;
    for (const auto& [before, after] : brackets) {
      float milliseconds = 0;
      driver().milliseconds_between(&milliseconds, before.get(), after.get());
      timings.push_back({.seconds = static_cast<double>(milliseconds) / 1000});
    }
    return timings;
  }

  [[nodiscard]] int samples_ahead() const override { return depth - 1; }

  double time_share() override {
    const auto watch_until = [&](double seconds) {
      const double missing = seconds - seconds_in(rested_.nanoseconds);
      if (missing <= 0) return;
      queue_rest(missing);
      context_.synchronize();
      add_rest();
    };
    watch_until(glance_seconds);
    if (rested_.away_nanoseconds > 0) watch_until(probe_seconds);
    const Rest rest = std::exchange(rested_, {});
    return 1 - seconds_in(rest.away_nanoseconds) / seconds_in(rest.nanoseconds);
  }

 private:
  // Samples in the queue: the host may fall two behind without the GPU running dry.
  static constexpr std::size_t depth = 3;
  static constexpr std::size_t slots = depth + 1;

  void queue_stamp(std::size_t number) {
    context_.launch(stamp_kernel_, sms_, 1, StampArgs{address_ + number % slots * sms_ * sizeof(Stamp)});
    driver().cuEventRecord(events_.at(number % slots).get(), context_.stream());
    driver().cuStreamQuery.quietly(context_.stream());  // Windows holds launches back until it is asked
  }

  void queue_rest(double seconds) {
    context_.launch(rest_kernel_, 1, 1,
                    RestArgs{address_ + slots * sms_ * sizeof(Stamp), static_cast<std::uint64_t>(seconds * 1e9)});
  }

  void add_rest() {
    Rest rest{};
    std::memcpy(&rest, static_cast<const Stamp*>(memory_.get()) + slots * sms_, sizeof rest);
    rested_.nanoseconds += rest.nanoseconds;
    rested_.away_nanoseconds += rest.away_nanoseconds;
  }

  // Sample n lies between stamps n - 1 and n.
  measure::Timing wait_for_sample(std::size_t number) {
    driver().cuEventSynchronize(events_.at(number % slots).get());
    return timing_between(stamps(number - 1), stamps(number));
  }

  [[nodiscard]] std::span<const Stamp> stamps(std::size_t number) const {
    return {static_cast<const Stamp*>(memory_.get()) + number % slots * sms_, sms_};
  }

  Context& context_;
  std::size_t sms_;
  CUfunction stamp_kernel_;
  CUfunction rest_kernel_;
  PinnedMemory memory_;  // Stamp[slots][sms_], then a Rest
  CUdeviceptr address_ = 0;
  std::array<Event, slots> events_;
  Rest rested_{};  // since the last time_share() or repeat()
};

}  // namespace

measure::Timing timing_between(std::span<const Stamp> before, std::span<const Stamp> after) {
  // Cycle counters differ from SM to SM, and the blocks of a stamp kernel may land on any of them.
  std::map<std::uint64_t, Stamp> start_on;
  for (const Stamp& stamp : before) start_on[stamp.sm] = stamp;
  double cycles = 0;
  double nanoseconds = 0;
  for (const Stamp& end : after) {
    const auto start = start_on.find(end.sm);
    if (start == start_on.end() || end.cycles <= start->second.cycles) continue;
    cycles += static_cast<double>(end.cycles - start->second.cycles);
    nanoseconds += static_cast<double>(end.nanoseconds - start->second.nanoseconds);
  }
  measure::Timing timing{.seconds = seconds_in(std::max(earliest(after), earliest(before)) - earliest(before))};
  if (nanoseconds > 0) timing.clock_mhz = std::round(cycles / nanoseconds * 1e5) / 100;
  return timing;
}

std::unique_ptr<measure::Timer> make_timer(Context& context) { return std::make_unique<StampTimer>(context); }

}  // namespace truepeak::cuda
