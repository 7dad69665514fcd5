#pragma once

// What the recorder, a library inside the profiled program, and truepeak say to each other. Both are of one build and
// on one machine, so a message is the bytes of its struct, and any text after them.

#include <array>
#include <cstdint>

#include <optional>
#include <string>
#include <string_view>
#include <type_traits>

#include "core/evidence/trace.hpp"

namespace truepeak::recorder {

// The variables that the program is started with. The driver loads the library that the first one names.
inline constexpr const char* injection_variable = "CUDA_INJECTION64_PATH";
inline constexpr const char* socket_variable = "TRUEPEAK_RECORDER_SOCKET";
inline constexpr const char* folders_variable = "TRUEPEAK_RECORDER_FOLDERS";  // that hold a CUPTI

enum class Subject : std::uint32_t { hello, name, device, work, call, trace_part, done, problem, order };

// What the recorder does next. It starts with `time_kernels`, and each of these ends the one before.
enum class Task : std::uint32_t {
  time_kernels,     // and copies
  pause,            // records nothing
  rest,             // leaves CUPTI altogether, where that is safe
  record_launches,  // with the kernels and copies
  record_shapes,    // with PyTorch's profiler
  finish,
};

struct Order {
  static constexpr Subject subject = Subject::order;
  Task task = Task::finish;
  bool stacks = false;      // these three are of `record_shapes`
  double seconds = 0;       // for which to record
  double start_within = 0;  // seconds
};

// Its text is truepeak's version.
struct Hello {
  static constexpr Subject subject = Subject::hello;
  int rank = -1;
  int world_size = -1;
};

// Its text has the next number, from 1 on. A kernel's name is mangled.
struct Name {
  static constexpr Subject subject = Subject::name;
};

// Its text is the board's name.
struct Device {
  static constexpr Subject subject = Subject::device;
  int number = 0;
  int sms = 0;
  int major = 0;
  int minor = 0;
  std::uint64_t memory_bytes = 0;
  std::array<char, 16> uuid{};
  std::array<char, 32> pci_address{};
};

struct Work {
  static constexpr Subject subject = Subject::work;
  core::GpuEvent event;
  int device = 0;
  int registers = 0;  // which tell apart the variants of a kernel that an autotuner tries
};

struct Call {
  static constexpr Subject subject = Subject::call;
  core::HostEvent event;
};

// Its text is the next part of the trace that PyTorch's profiler wrote.
struct TracePart {
  static constexpr Subject subject = Subject::trace_part;
};

// The last order has taken effect, or for `record_shapes` is over.
struct Done {
  static constexpr Subject subject = Subject::done;
};

// Its text says what went wrong, and on a second line what would help.
struct Problem {
  static constexpr Subject subject = Subject::problem;
  bool ends_the_recording = true;
};

struct Message {
  Subject subject;
  std::string_view bytes;

  template <typename Body>
  [[nodiscard]] Body body() const {
    Body read;
    bytes.copy(reinterpret_cast<char*>(&read), sizeof read);
    return read;
  }
  template <typename Body>
  [[nodiscard]] std::string_view text() const {
    return bytes.substr(std::min(sizeof(Body), bytes.size()));
  }
};

void append_message(std::string& stream, Subject subject, std::string_view body, std::string_view text);

template <typename Body>
void append(std::string& stream, const Body& body, std::string_view text = {}) {
  static_assert(std::is_trivially_copyable_v<Body>);
  append_message(stream, Body::subject, {reinterpret_cast<const char*>(&body), sizeof body}, text);
}

// Takes the first message off the stream, if all of it has come.
std::optional<Message> take_message(std::string_view& stream);

}  // namespace truepeak::recorder
