#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "core/base/errors.hpp"
#include "core/subjects/step/timing/steadiness.hpp"
#include "measure/stopwatch.hpp"
#include "platform/local_socket.hpp"
#include "recorder/messages/messages.hpp"

namespace truepeak::app {

// What the recorder in one of the command's processes has sent.
class RecordedProcess {
 public:
  struct Gpu {
    core::Device device;
    std::string identity;  // the same in every process
    core::Nanoseconds last_new_kernel = 0;
    std::size_t sorted = 0;  // of its events
  };

  explicit RecordedProcess(platform::LocalSocket line) : line_(std::move(line)) {}

  // Takes what has come, without waiting.
  void receive();
  void give(const recorder::Order& order);
  void signal(int number, int except) const;
  void forget_events();

  [[nodiscard]] const platform::LocalSocket* line() const { return line_ ? &*line_ : nullptr; }
  [[nodiscard]] bool is_recording() const { return line_ && !problem; }
  [[nodiscard]] bool has_obeyed() const { return open_orders_ == 0 || !is_recording(); }
  [[nodiscard]] double seconds_without_work() const { return since_work_.seconds(); }
  // Whether it has run the same kernels for so long that it would have repeated them by now.
  [[nodiscard]] bool has_had_its_chance() const;

  // These two sort the events.
  const core::Trace& trace();
  core::ProgramSoFar so_far(int gpu);

  std::map<int, Gpu> gpus;
  std::uint64_t kernels = 0;
  std::optional<core::Error> problem;  // that ended its recording
  std::string why_no_shapes;
  std::string pytorch_json;

 private:
  void take(const recorder::Message& message);
  void take_device(const recorder::Device& device, std::string_view name);
  void take_work(const recorder::Work& work);

  std::optional<platform::LocalSocket> line_;
  std::string unread_;
  int open_orders_ = 0;
  core::Trace trace_{.format = core::TraceFormat::truepeak};
  std::set<std::pair<core::TextId, int>> variants_;
  measure::Stopwatch since_work_;
  // Since the last new kernel.
  double working_seconds_ = 0;
  std::size_t events_ = 0;
};

}  // namespace truepeak::app
