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
void* call_method(void* object, const char* name, const char* format, Arguments... arguments) {
  if (object == nullptr) return nullptr;
  return python<void*(void*, const char*, const char*, ...)>("PyObject_CallMethod")(object, name, format, arguments...);
}

void* attribute(void* object, const char* name) {
  return object != nullptr ? python<void*(void*, const char*)>("PyObject_GetAttrString")(object, name) : nullptr;
}

void* item(void* dictionary, const char* key) {
  return python<void*(void*, const char*)>("PyDict_GetItemString")(dictionary, key);
}

void* none() { return dlsym(RTLD_DEFAULT, "_Py_NoneStruct"); }
void* imported_torch() { return item(python<void*()>("PyImport_GetModuleDict")(), "torch"); }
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
    void* raised[3] = {};
    python<void(void**, void**, void**)>("PyErr_Fetch")(&raised[0], &raised[1], &raised[2]);
    if (before_ != nullptr) call_method(hooks_, "set_eval_frame", "O", before_);
    python<void(void*, void*, void*)>("PyErr_Restore")(raised[0], raised[1], raised[2]);
  }
  WithoutCompiler(const WithoutCompiler&) = delete;
  WithoutCompiler& operator=(const WithoutCompiler&) = delete;

 private:
  void* hooks_;
  void* before_;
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
  if (Stage expected = Stage::waiting; stage_.compare_exchange_strong(expected, Stage::over)) problem_ = why;
}

// -1 raises the exception that is set, in the program.
int ShapesWindow::on_main_thread(void* self) {
  auto& window = *static_cast<ShapesWindow*>(self);
  Stage stage = Stage::waiting;
  window.stage_.compare_exchange_strong(stage, Stage::running);
  if (stage == Stage::over || getpid() != window.process_) return 0;
  bool returned = true;
  {
    const WithoutCompiler plain;
    Tracer::lend([&] { returned = window.call_python(); });
  }
  window.is_queued_ = false;
  return returned ? 0 : -1;
}

void* ShapesWindow::make_window() {
  constexpr int as_a_file = 257;
  void* names = python<void*()>("PyDict_New")();
  void* code = python<void*(const char*, const char*, int)>("Py_CompileString")(truepeak_pytorch_window, "<truepeak>",
                                                                                as_a_file);
  if (names == nullptr || code == nullptr) return nullptr;
  python<int(void*, const char*, void*)>("PyDict_SetItemString")(names, "__builtins__",
                                                                 python<void*()>("PyEval_GetBuiltins")());
  if (python<void*(void*, void*, void*)>("PyEval_EvalCode")(code, names, names) == nullptr) return nullptr;
  return python<void*(void*, const char*, ...)>("PyObject_CallFunction")(item(names, "Window"), "di", order_.seconds,
                                                                         order_.stacks ? 1 : 0);
}

// False if the program's own signal handler raised an exception meanwhile.
bool ShapesWindow::call_python() {
  if (window_ == nullptr) window_ = make_window();
  void* answer = call_method(window_, "advance", "i", tracer_.has_stepped_aside() ? 1 : 0);
  if (answer == none()) return true;
  bool is_ours = true;
  if (answer == nullptr) {
    problem_ = "PyTorch's profiler could not be run";
    is_ours =
        window_ == nullptr && python<int(void*)>("PyErr_ExceptionMatches")(*python<void*>("PyExc_Exception")) != 0;
  } else if (void* text = python<void*(void*)>("PyUnicode_AsUTF8String")(answer)) {
    problem_ = python<const char*(void*)>("PyBytes_AsString")(text);
  } else {
    clear_exception();
    file_ = static_cast<int>(python<long(void*)>("PyLong_AsLong")(answer));
  }
  if (is_ours) clear_exception();
  stage_ = Stage::over;
  return is_ours;
}

}  // namespace truepeak::recorder
