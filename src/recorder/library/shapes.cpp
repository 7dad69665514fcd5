#include "recorder/library/shapes.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <algorithm>

#include "recorder/library/loaded_objects.hpp"

extern "C" const char truepeak_pytorch_window[];

namespace truepeak::recorder {
namespace {

// These functions are in Python's stable interface, so one build serves every version. The few objects that are made
// here are never freed.
template <typename Symbol>
Symbol* python(const char* name) {
  return reinterpret_cast<Symbol*>(dlsym(RTLD_DEFAULT, name));
}

template <typename... Arguments>
PythonObject* call_method(PythonObject* object, const char* name, const char* format, Arguments... arguments) {
  if (object == nullptr) return nullptr;
  return python<PythonObject*(PythonObject*, const char*, const char*, ...)>("PyObject_CallMethod")(
      object, name, format, arguments...);
}

PythonObject* attribute(PythonObject* object, const char* name) {
  return object != nullptr ? python<PythonObject*(PythonObject*, const char*)>("PyObject_GetAttrString")(object, name)
                           : nullptr;
}

PythonObject* item(PythonObject* dictionary, const char* key) {
  return python<PythonObject*(PythonObject*, const char*)>("PyDict_GetItemString")(dictionary, key);
}

PythonObject* none() { return python<PythonObject>("_Py_NoneStruct"); }
PythonObject* imported_torch() { return item(python<PythonObject*()>("PyImport_GetModuleDict")(), "torch"); }
void clear_exception() { python<void()>("PyErr_Clear")(); }

// Inside a compiled function, torch.compile would take our code for the program's, and compile it.
class WithoutCompiler {
 public:
  WithoutCompiler()
      : hooks_(attribute(attribute(attribute(imported_torch(), "_C"), "_dynamo"), "eval_frame")),
        before_(call_method(hooks_, "set_eval_frame", "O", none())) {
    clear_exception();
  }
  ~WithoutCompiler() {
    PythonObject* type = nullptr;
    PythonObject* value = nullptr;
    PythonObject* traceback = nullptr;
    python<void(PythonObject**, PythonObject**, PythonObject**)>("PyErr_Fetch")(&type, &value, &traceback);
    if (before_ != nullptr) call_method(hooks_, "set_eval_frame", "O", before_);
    python<void(PythonObject*, PythonObject*, PythonObject*)>("PyErr_Restore")(type, value, traceback);
  }
  WithoutCompiler(const WithoutCompiler&) = delete;
  WithoutCompiler& operator=(const WithoutCompiler&) = delete;

 private:
  PythonObject* hooks_;
  PythonObject* before_;
};

bool python_is_running() {
  auto* is_initialized = python<int()>("Py_IsInitialized");
  return is_initialized != nullptr && is_initialized() != 0;
}

}  // namespace

ShapesWindow* ShapesWindow::open(Tracer& tracer, const Order& order) {
  const auto is_pytorch = [](const auto& file) { return file.filename() == "libtorch_python.so"; };
  if (!python_is_running() || std::ranges::none_of(loaded_libraries(), is_pytorch)) return nullptr;
  return new ShapesWindow(tracer, order);
}

ShapesWindow::ShapesWindow(Tracer& tracer, const Order& order) : tracer_(tracer), order_(order), process_(getpid()) {}

bool ShapesWindow::advance() {
  if (stage_ == Stage::over || !python_is_running()) return false;
  if (!is_queued_.exchange(true) && python<int(int (*)(void*), void*)>("Py_AddPendingCall")(on_main_thread, this) != 0)
    is_queued_ = false;
  return true;
}

void ShapesWindow::cancel(const char* why) {
  if (Stage expected = Stage::waiting; !stage_.compare_exchange_strong(expected, Stage::cancelled)) return;
  problem_ = why;
  stage_ = Stage::over;
}

// -1 raises the exception that is set, in the program.
int ShapesWindow::on_main_thread(void* self) {
  auto& window = *static_cast<ShapesWindow*>(self);
  if (getpid() != window.process_) return 0;
  // Only this thread could stop the profiler again, and one that runs no steps may sleep for hours.
  if (window.stage_ == Stage::waiting && !window.tracer_.saw_this_thread_launch()) window.cancel(runs_no_steps);
  Stage stage = Stage::waiting;
  window.stage_.compare_exchange_strong(stage, Stage::running);
  if (stage != Stage::waiting && stage != Stage::running) return 0;
  bool returned = true;
  {
    const WithoutCompiler plain;
    Tracer::lend([&] { returned = window.call_python(); });
  }
  window.is_queued_ = false;
  return returned ? 0 : -1;
}

PythonObject* ShapesWindow::make_window() const {
  constexpr int as_a_file = 257;
  PythonObject* names = python<PythonObject*()>("PyDict_New")();
  PythonObject* code = python<PythonObject*(const char*, const char*, int)>("Py_CompileString")(
      truepeak_pytorch_window, "<truepeak>", as_a_file);
  if (names == nullptr || code == nullptr) return nullptr;
  python<int(PythonObject*, const char*, PythonObject*)>("PyDict_SetItemString")(
      names, "__builtins__", python<PythonObject*()>("PyEval_GetBuiltins")());
  if (python<PythonObject*(PythonObject*, PythonObject*, PythonObject*)>("PyEval_EvalCode")(code, names, names) ==
      nullptr)
    return nullptr;
  return python<PythonObject*(PythonObject*, const char*, ...)>("PyObject_CallFunction")(
      item(names, "Window"), "di", order_.seconds, order_.stacks ? 1 : 0);
}

// False if the program's own signal handler raised an exception meanwhile.
bool ShapesWindow::call_python() {
  if (window_ == nullptr) window_ = make_window();
  PythonObject* answer = call_method(window_, "advance", "i", tracer_.has_stepped_aside() ? 1 : 0);
  if (answer == none()) return true;
  bool is_ours = true;
  if (answer == nullptr) {
    problem_ = "PyTorch's profiler could not be run";
    is_ours = window_ == nullptr &&
              python<int(PythonObject*)>("PyErr_ExceptionMatches")(*python<PythonObject*>("PyExc_Exception")) != 0;
  } else if (PythonObject* text = python<PythonObject*(PythonObject*)>("PyUnicode_AsUTF8String")(answer)) {
    problem_ = python<const char*(PythonObject*)>("PyBytes_AsString")(text);
  } else {
    clear_exception();
    file_ = static_cast<int>(python<long(PythonObject*)>("PyLong_AsLong")(answer));
  }
  if (is_ours) clear_exception();
  stage_ = Stage::over;
  return is_ours;
}

}  // namespace truepeak::recorder
