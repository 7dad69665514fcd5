#include "app/profile/recorders.hpp"

#include <algorithm>

#include "core/evidence/statistics.hpp"

namespace truepeak::app {
namespace {

constexpr double seconds_between_looks = 0.05;
constexpr double seconds_between_readings = 0.2;
constexpr std::size_t most_readings = 5000;
constexpr std::size_t most_ended_processes = 64;

}  // namespace

void Recorders::listen(double seconds, const std::function<bool()>& is_enough) {
  double next_check = 0;
  for (const measure::Stopwatch since; !has_heard_all_ && since.seconds() < seconds;) {
    // A check can take long, and a socket holds only a few milliseconds of a fast program's records.
    if (const double start = since.seconds(); is_enough && start >= next_check) {
      if (is_enough()) return;
      next_check = since.seconds() + 2 * (since.seconds() - start);
    }
    std::vector<const platform::LocalSocket*> lines;
    if (listener_) lines.push_back(&*listener_);
    for (const RecordedProcess& process : processes)
      if (process.line() != nullptr) lines.push_back(process.line());
    const bool ended = command_ended_;
    if (!ended) platform::LocalSocket::wait_for(lines, seconds_between_looks);
    receive();
    // Reading the sensors takes the driver's locks, so it is done only in the first window.
    if (!greeting_ && !ended) read_sensors();
    has_heard_all_ = ended;
  }
}

void Recorders::receive() {
  while (auto line = listener_ ? listener_->accept() : std::nullopt) {
    RecordedProcess& process = processes.emplace_back(*std::move(line));
    if (greeting_) process.give({*greeting_});
  }
  for (RecordedProcess& process : processes) process.receive();
  // A script may start one short program after another for days.
  const auto has_ended = [](const RecordedProcess& each) { return each.line() == nullptr; };
  if (!greeting_ && std::cmp_greater(std::ranges::count_if(processes, has_ended), most_ended_processes))
    processes.erase(std::ranges::min_element(processes, {}, [&](const RecordedProcess& each) {
      return std::pair{!has_ended(each), each.kernels};
    }));
}

void Recorders::read_sensors() {
  if (seconds() < last_reading_ + seconds_between_readings) return;
  last_reading_ = seconds();
  for (const RecordedProcess& process : processes) {
    for (const auto& [number, gpu] : process.gpus) {
      const auto [board, is_new] = boards_.try_emplace(gpu.identity);
      if (!is_new) continue;
      board->second.sensor = telemetry::open_sensor(gpu.device);
      board->second.settings = telemetry::settings_of(gpu.device, board->second.sensor.get());
    }
  }
  for (auto& [identity, board] : boards_) {
    if (!board.sensor) continue;
    board.readings.emplace_back(board.sensor->read()).seconds = last_reading_;
    if (board.readings.size() > most_readings) board.readings.pop_front();
  }
}

core::Recorded Recorders::state_of(const RecordedProcess::Gpu& gpu, double from, double to) const {
  const auto board = boards_.find(gpu.identity);
  if (board == boards_.end()) return {};
  std::vector<core::Reading> readings;
  std::ranges::copy_if(board->second.readings, std::back_inserter(readings),
                       [&](const core::Reading& each) { return each.seconds >= from && each.seconds <= to; });
  const auto clock = core::median_if_any(core::known<double>(readings, &core::Reading::clock_mhz));
  return {.clock_mhz = clock >= 1 ? clock : std::nullopt,
          .conditions = core::conditions_of(readings),
          .settings = board->second.settings};
}

void Recorders::start_again() {
  greeting_.reset();
  for (RecordedProcess& process : processes) process.give({recorder::Task::time_kernels});
  listen(1, [&] { return std::ranges::all_of(processes, &RecordedProcess::has_obeyed); });
  for (RecordedProcess& process : processes) process.forget_events();
}

void Recorders::warn_of_problems(const std::function<void(const core::Error&)>& warn) {
  for (const RecordedProcess& process : processes) {
    if (process.problem && problems_told_.insert(process.problem->what()).second)
      warn(core::Error(std::string("the recording of a process ended, because ") + process.problem->what(),
                       process.problem->help()));
  }
}

void Recorders::dismiss() {
  listener_.reset();
  for (RecordedProcess& process : processes) process.give({recorder::Task::finish});
}

}  // namespace truepeak::app
