#include "recorder/library/tracer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <thread>

#include "core/base/errors.hpp"
#include "recorder/library/loaded_objects.hpp"

namespace truepeak::recorder {
namespace {

constexpr std::chrono::seconds patience_with_queued_kernels{5};
constexpr std::chrono::milliseconds between_looks{10};

Tracer* the_tracer = nullptr;
thread_local bool is_lending = false;

core::Error has_its_own_profiler() {
  return core::Error("another profiler is at work in the program, and only one can be at a time",
                     "turn that one off, or give its trace to `truepeak profile`");
}

}  // namespace

Tracer& Tracer::start() {
  the_tracer = new Tracer(find_cupti());
  the_tracer->watch_for_other_clients();
  return *the_tracer;
}

// Whatever profiler the program has, it begins with one of these calls.
void Tracer::watch_for_other_clients() {
  if (is_bound_in_program(reinterpret_cast<void*>(cupti_.call.register_buffers))) throw has_its_own_profiler();
  intercept_subscribing<>("cuptiSubscribe");
  intercept_subscribing<void*>("cuptiSubscribe_v2");
  intercept<cupti::Result(cupti::Kind)>("cuptiActivityEnable", [](cupti::Kind kind) {
    if (!is_lending) the_tracer->step_aside();
    return the_tracer->cupti_.call.enable(kind);
  });
  // A call that was under way when we stopped may still have taken a buffer of ours, which the client must not get.
  intercept<cupti::Result(cupti::BufferWanted, cupti::BufferFilled)>(
      "cuptiActivityRegisterCallbacks", [](cupti::BufferWanted wanted, cupti::BufferFilled filled) {
        if (!is_lending) the_tracer->step_aside();
        the_tracer->next_clients_ = filled;
        return the_tracer->cupti_.call.register_buffers(wanted, filled != nullptr ? on_buffer : nullptr);
      });
}

template <typename Function>
void Tracer::intercept(const char* name, Function* replacement) {
  auto* original = cupti_.library.find<Function>(name);
  if (original != nullptr && !redirect(reinterpret_cast<void*>(original), reinterpret_cast<void*>(replacement)))
    throw core::Error("this system does not let truepeak make room for a profiler that the program may start");
}

template <typename... More>
void Tracer::intercept_subscribing(const char* name) {
  using Function = cupti::Result(cupti::Subscriber*, cupti::Callback, void*, More...);
  static auto* const original = cupti_.library.find<Function>(name);
  intercept<Function>(name, [](cupti::Subscriber* subscriber, cupti::Callback callback, void* data, More... more) {
    // A borrower shares our subscription, which we need in order to leave CUPTI afterwards.
    if (is_lending) {
      *subscriber = the_tracer->subscriber_;
      return cupti::success;
    }
    the_tracer->step_aside();
    return original(subscriber, callback, data, more...);
  });
}

// The caller is the program's thread, and so is not in a launch.
void Tracer::step_aside() {
  if (closed_) return;
  const std::scoped_lock lock(mutex_);
  if (stepped_aside_.exchange(true)) return;
  errand_ = Errand::none;
  stop_recording();
  collect_buffers();
  unsubscribe();
}

void Tracer::lend(const std::function<void()>& use) {
  is_lending = true;
  use();
  is_lending = false;
}

void Tracer::check(cupti::Result result) const {
  if (result == cupti::success) return;
  if (result == cupti::has_another_client) throw has_its_own_profiler();
  const char* name = "an unknown error";
  cupti_.call.get_result_string(result, &name);
  throw core::Error(fmt::format("CUPTI, NVIDIA's library for profilers, answered with {}", name),
                    fmt::format("check that {} suits this driver and this GPU", cupti_.library.file().string()));
}

void Tracer::subscribe() {
  cupti::Subscriber subscriber = nullptr;
  check(cupti_.call.subscribe(&subscriber, on_event, this));
  subscriber_ = subscriber;
  check(cupti_.call.enable_callback(1, subscriber_, cupti::Domain::resource, cupti::graph_created));
  for (const std::uint32_t id : cupti::graph_launches_and_captures)
    check(cupti_.call.enable_callback(1, subscriber_, cupti::Domain::driver, id));
}

void Tracer::unsubscribe() {
  if (subscriber_ != nullptr) cupti_.call.unsubscribe(std::exchange(subscriber_, nullptr));
}

void Tracer::record(const std::vector<cupti::Kind>& kinds) {
  const auto is_unwanted = [&](cupti::Kind kind) { return std::ranges::count(kinds, kind) == 0; };
  std::unique_lock lock(mutex_);
  if (std::ranges::any_of(kinds_, is_unwanted)) {
    lock.unlock();
    pause();
    lock.lock();
  }
  require_cupti();
  if (closed_) return;
  if (subscriber_ == nullptr) subscribe();
  set_errand(Errand::none);
  const auto give_buffer = [](std::uint8_t** buffer, std::size_t* size, std::size_t* most_records) {
    const auto given = the_tracer->buffers_.give();
    *buffer = given.data();
    *size = given.size();
    *most_records = 0;
  };
  if (kinds_.empty() && !kinds.empty()) check(cupti_.call.register_buffers(give_buffer, on_buffer));
  for (const cupti::Kind kind : kinds) {
    if (std::ranges::count(kinds_, kind) > 0) continue;
    check(cupti_.call.enable(kind));
    kinds_.push_back(kind);
  }
}

// If the records of calls are turned off while a launch waits for room in the queue, CUPTI 13.0 later corrupts the
// program's memory. A program that the GPU limits spends its time there, so the launching thread turns them off itself.
void Tracer::pause() {
  std::unique_lock lock(mutex_);
  if (closed_ || kinds_.empty()) return;
  set_errand(Errand::stop_recording);
  lock.unlock();
  const auto until = std::chrono::steady_clock::now() + patience_with_queued_kernels;
  while (errand_ == Errand::stop_recording && !closed_ && std::chrono::steady_clock::now() < until)
    std::this_thread::sleep_for(between_looks);
  lock.lock();
  if (closed_) return;
  set_errand(Errand::none);
  stop_recording();
}

void Tracer::set_errand(Errand errand) {
  errand_ = errand;
  if (subscriber_ == nullptr) return;
  for (const std::uint32_t id : cupti::kernel_launches)
    cupti_.call.enable_callback(errand != Errand::none ? 1 : 0, subscriber_, cupti::Domain::driver, id);
}

void Tracer::on_buffer(void* context, std::uint32_t stream, std::uint8_t* buffer, std::size_t size,
                       std::size_t filled) {
  if (the_tracer->buffers_.holds(buffer)) {
    the_tracer->records_.read(buffer, filled);
    the_tracer->buffers_.take_back(buffer, filled);
  } else if (const cupti::BufferFilled theirs = the_tracer->next_clients_) {
    theirs(context, stream, buffer, size, filled);
  }
}

void Tracer::stop_recording() {
  buffers_.keep_those_out();
  for (const cupti::Kind kind : std::exchange(kinds_, {})) cupti_.call.disable(kind);
}

// The next client's first records would go into a buffer that is still out. It comes back once its kernels have ended.
bool Tracer::collect_buffers() {
  const auto until = std::chrono::steady_clock::now() + patience_with_queued_kernels;
  while (!buffers_.are_all_back()) {
    if (closed_ || std::chrono::steady_clock::now() > until) return false;
    cupti_.call.flush(0);
    std::this_thread::sleep_for(between_looks);
  }
  return true;
}

bool Tracer::wind_down() {
  record({});
  const std::scoped_lock lock(mutex_);
  return collect_buffers();
}

std::string Tracer::take() {
  const std::scoped_lock lock(mutex_);
  if (closed_) return {};
  if (!stepped_aside_ && !buffers_.are_all_back()) cupti_.call.flush(0);
  return records_.take();
}

void Tracer::require_cupti() const {
  if (stepped_aside_) throw has_its_own_profiler();
}

// That would hang on one GPU's part of a collective whose other parts are yet to be launched, and would spoil the
// capture of a graph.
bool Tracer::may_wait_after_a_launch() {
  return !has_graphs_ && !records_.has_waiting_kernels() && !records_.has_several_gpus();
}

// Leaving waits for the GPU. With CUDA 13.0 it also makes the next launch of a graph fail.
void Tracer::leave() {
  pause();
  const std::scoped_lock lock(mutex_);
  if (closed_ || subscriber_ == nullptr) return;
  if (!may_wait_after_a_launch() || cupti_.version < cupti::version_of_cuda_12 || !collect_buffers())
    return unsubscribe();
  set_errand(Errand::leave);
}

// NVIDIA names the return from a call of CUDA as the safe place to leave.
void Tracer::run_errand() {
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock || closed_) return;
  if (errand_ == Errand::stop_recording) {
    stop_recording();
  } else if (errand_ == Errand::leave && has_graphs_) {
    unsubscribe();
  } else if (errand_ == Errand::leave) {
    cupti_.call.finalize();
    subscriber_ = nullptr;
  }
  errand_ = Errand::none;
}

void Tracer::on_event(void* self, cupti::Domain domain, std::uint32_t id, const void* data) {
  auto& tracer = *static_cast<Tracer*>(self);
  const bool of_driver = domain == cupti::Domain::driver;
  if (of_driver ? std::ranges::count(cupti::graph_launches_and_captures, id) > 0
                : domain == cupti::Domain::resource && id == cupti::graph_created)
    tracer.has_graphs_ = true;
  if (of_driver && tracer.errand_ != Errand::none && static_cast<const cupti::CallData*>(data)->is_returning != 0)
    tracer.run_errand();
}

std::string Tracer::close() {
  if (closed_.exchange(true)) return {};
  const std::scoped_lock lock(mutex_);
  stop_recording();
  if (!stepped_aside_ && !buffers_.are_all_back()) cupti_.call.flush(cupti::flush_incomplete_too);
  return records_.take();
}

}  // namespace truepeak::recorder
