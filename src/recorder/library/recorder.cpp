// The library that the driver loads into a program under `truepeak profile -- COMMAND`. A thread of its own follows
// truepeak's orders. The program's threads never wait for truepeak, and any failure only ends the recording.

#include <pthread.h>

#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <thread>

#include "core/base/errors.hpp"
#include "core/base/version.hpp"
#include "platform/launcher.hpp"
#include "platform/local_socket.hpp"
#include "platform/system.hpp"
#include "recorder/library/shapes.hpp"

namespace truepeak::recorder {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr double seconds_between_reports = 0.1;
constexpr double patience_seconds = 30;
constexpr double patience_at_exit_seconds = 1;

struct TruepeakIsGone : std::exception {};

std::vector<cupti::Kind> kinds_for(Task task) {
  using enum cupti::Kind;
  switch (task) {
    case Task::time_kernels: return {kernel, copy, peer_copy, memset};
    case Task::record_launches: return {kernel, copy, peer_copy, memset, runtime_call, driver_call};
    default: return {};
  }
}

class Recorder {
 public:
  explicit Recorder(platform::LocalSocket line) : line_(std::move(line)) {}

  // Whether it records. That must begin here, before the program's first kernel.
  bool start() noexcept {
    return reporting_failure([&] {
      const platform::Rank rank = platform::rank_from_launcher();
      say(Hello{rank.rank.value_or(-1), rank.world_size.value_or(-1)}, core::version);
      tracer_ = &Tracer::start();
      tracer_->record(kinds_for(Task::time_kernels));
      std::thread([this] {
        pthread_setname_np(pthread_self(), "truepeak");
        reporting_failure([&] { follow_orders(); });
      }).detach();
    });
  }

  void send_the_rest() noexcept try {
    if (tracer_ == nullptr || is_forked_) return;
    const std::unique_lock lock(sending_, 1s);
    const std::string messages = tracer_->close();
    if (lock && line_ && !line_->send(messages, patience_at_exit_seconds)) is_connected_ = false;
  } catch (const std::exception&) {
    is_connected_ = false;
  }

  // A forked worker must not keep the line open, or touch what other threads may have locked.
  void forget() noexcept {
    is_forked_ = true;
    line_.reset();
    if (tracer_ != nullptr) tracer_->forget();
  }

 private:
  template <typename Work>
  bool reporting_failure(const Work& work) noexcept {
    try {
      try {
        work();
        return true;
      } catch (const core::Error& error) {
        say(Problem{}, std::string(error.what()) + "\n" + error.help());
      } catch (const std::system_error& error) {
        say(Problem{}, error.what());
      }
    } catch (const std::exception&) {
      is_connected_ = false;
    }
    if (tracer_ != nullptr) tracer_->leave();
    return false;
  }

  void send(const std::function<std::string()>& messages) {
    const std::scoped_lock lock(sending_);
    if (!is_connected_ || !line_.value().send(messages(), patience_seconds)) throw TruepeakIsGone();
  }

  template <typename Body>
  void say(const Body& body, std::string_view text = {}) {
    std::string message;
    append(message, body, text);
    send([&] { return message; });
  }

  void send_records() {
    send([&] { return tracer_->take(); });
    tracer_->require_cupti();
  }

  // The line stays open after the last order, so that truepeak can tell when this process ends.
  void follow_orders() {
    for (std::string received;;) {
      platform::LocalSocket::wait_for(std::array{&std::as_const(line_).value()}, seconds_between_reports);
      if (!line_.value().receive(received)) throw TruepeakIsGone();
      std::string_view unread = received;
      while (const auto message = take_message(unread)) {
        const auto order = message->body<Order>();
        if (order.task == Task::finish) return tracer_->leave();
        follow(order);
        send_records();
        say(Done{});
      }
      received = unread;
      send_records();
    }
  }

  void follow(const Order& order) {
    if (order.task == Task::record_shapes) return record_shapes(order);
    if (order.task != Task::rest) return tracer_->record(kinds_for(order.task));
    tracer_->leave();
    for (const auto until = Clock::now() + 1s; tracer_->is_leaving() && Clock::now() < until;)
      std::this_thread::sleep_for(1ms);
  }

  // Once PyTorch's profiler has started it must be stopped, whatever becomes of truepeak.
  void record_shapes(const Order& order) {
    ShapesWindow* window = ShapesWindow::open(*tracer_, order);
    if (window == nullptr) return;
    if (tracer_->may_hang_if_made_to_wait())
      window->cancel("PyTorch's profiler could hang a program that sends data between pairs of ranks");
    if (!tracer_->wind_down()) window->cancel("the program has queued too much work for the GPU");
    for (const auto start = Clock::now(); window->advance(); std::this_thread::sleep_for(10ms)) {
      if (Clock::now() - start > std::chrono::duration<double>(order.start_within)) window->cancel(runs_no_steps);
    }
    if (!window->problem().empty()) say(Problem{.ends_the_recording = false}, window->problem());
    if (window->file() < 0) return;
    const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(fdopen(window->file(), "r"), std::fclose);
    std::string part(std::size_t{1} << 20U, '\0');
    while (const std::size_t size = file ? std::fread(part.data(), 1, part.size(), file.get()) : 0)
      say(TracePart{}, std::string_view(part).substr(0, size));
  }

  std::optional<platform::LocalSocket> line_;
  std::timed_mutex sending_;  // so that messages stay whole and in order
  std::atomic<bool> is_connected_ = true;
  bool is_forked_ = false;
  Tracer* tracer_ = nullptr;
};

// It is never destroyed, because its thread may outlive the program's static objects.
Recorder* the_recorder = nullptr;

void start_recorder() {
  const auto name = platform::environment(socket_variable);
  auto line = name && the_recorder == nullptr ? platform::LocalSocket::connect_to(*name) : std::nullopt;
  if (!line) return;
  the_recorder = new Recorder(*std::move(line));
  pthread_atfork(nullptr, nullptr, [] { the_recorder->forget(); });
  // Handlers run in reverse order, so this one comes before CUPTI's and the driver's.
  if (the_recorder->start()) std::atexit([] { the_recorder->send_the_rest(); });
}

}  // namespace
}  // namespace truepeak::recorder

// The driver calls this as it starts. The threads that begin here must take none of the program's signals.
extern "C" int InitializeInjection() noexcept {
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  // A crash must still reach the program's handler.
  for (const int fault : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT}) sigdelset(&all, fault);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  bool started = true;
  try {
    truepeak::recorder::start_recorder();
  } catch (const std::exception&) {
    started = false;
  }
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  return started ? 1 : 0;
}
