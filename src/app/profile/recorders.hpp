#pragma once

#include <atomic>
#include <functional>
#include <list>

#include "app/profile/recorded_process.hpp"
#include "telemetry/board_sensor.hpp"

namespace truepeak::app {

// The recorders in all of a command's processes, and the sensors of the GPUs that those use.
class Recorders {
 public:
  Recorders(platform::LocalSocket listener, const std::atomic<bool>& command_ended)
      : listener_(std::move(listener)), command_ended_(command_ended) {}

  // Takes in messages until `is_enough` says so, the time is up or the command has ended.
  void listen(double seconds, const std::function<bool()>& is_enough = {});
  // What each process that starts from now on is told first.
  void greet_with(std::optional<recorder::Task> task) { greeting_ = task; }
  // Drops what has been recorded, and has all processes time their kernels.
  void start_again();
  // Ends all recording. Processes that start later find nobody to talk to.
  void dismiss();

  // Of each only once.
  void warn_of_problems(const std::function<void(const core::Error&)>& warn);

  [[nodiscard]] bool has_warned() const { return !problems_told_.empty(); }
  [[nodiscard]] bool command_ended() const { return has_heard_all_; }
  [[nodiscard]] double seconds() const { return since_.seconds(); }
  // The board's state between these two of our `seconds()`.
  [[nodiscard]] core::Recorded state_of(const RecordedProcess::Gpu& gpu, double from, double to) const;

  std::list<RecordedProcess> processes;

 private:
  struct Board {
    std::unique_ptr<telemetry::BoardSensor> sensor;
    core::BoardSettings settings;
    std::deque<core::Reading> readings;
  };

  void receive();
  void read_sensors();

  std::optional<platform::LocalSocket> listener_;
  const std::atomic<bool>& command_ended_;
  bool has_heard_all_ = false;
  std::optional<recorder::Task> greeting_;
  measure::Stopwatch since_;
  double last_reading_ = 0;
  std::map<std::string, Board> boards_;
  std::set<std::string> problems_told_;
};

}  // namespace truepeak::app
