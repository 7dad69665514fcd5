#pragma once

#include <atomic>
#include <string>

#include "recorder/library/tracer.hpp"

namespace truepeak::recorder {

using PythonObject = const struct OpaquePythonObject;

inline constexpr const char* runs_no_steps = "Python's main thread was not running the steps";

// Has the program's PyTorch record a trace with shapes, by running pytorch_window.py on Python's main thread. Python's
// queue of pending calls gets it there, so the program keeps its signals and its sitecustomize.
class ShapesWindow {
 public:
  // Null unless the program is Python's and uses PyTorch. It is never destroyed, because a call may still be pending.
  static ShapesWindow* open(Tracer& tracer, const Order& order);

  // Call this every few milliseconds until it returns false.
  bool advance();
  // It ends without a trace, unless it has started.
  void cancel(const char* why);

  // These are for afterwards. The caller closes the file, which is -1 if there is none.
  [[nodiscard]] int file() const { return file_; }
  [[nodiscard]] const std::string& problem() const { return problem_; }

 private:
  enum class Stage { waiting, running, cancelled, over };

  ShapesWindow(Tracer& tracer, const Order& order);

  static int on_main_thread(void* self);
  bool call_python();
  [[nodiscard]] PythonObject* make_window() const;

  Tracer& tracer_;
  Order order_;
  int process_;
  std::atomic<Stage> stage_ = Stage::waiting;
  std::atomic<bool> is_queued_ = false;
  PythonObject* window_ = nullptr;
  int file_ = -1;
  std::string problem_;
};

}  // namespace truepeak::recorder
