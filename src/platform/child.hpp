#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace truepeak::platform {

struct Ending {
  int status = 0;  // as a shell shows it
  std::optional<int> signal;
};

// No program can catch it. Windows does not name it.
constexpr int kill_signal = 9;

// A command that runs as if in our place: it has our files, and gets our signals, each once.
class Child {
 public:
  // What becomes of it if we are killed.
  enum class Outlives { nobody, us };

  // Call this before any thread starts or library loads, so that the command inherits nothing of theirs.
  Child(const std::vector<std::string>& words, const std::map<std::string, std::string>& added_environment,
        Outlives outlives);
  ~Child();
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  // Throws std::system_error if the command cannot be run.
  void start();
  Ending wait();

  // Any thread may call these. They are for Linux only.
  [[nodiscard]] int id() const;  // 0 once it has ended
  void signal(int number) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// Ends this process as the signal ended the child, because a shell stops its script only for that.
void end_by_signal(int number);

}  // namespace truepeak::platform
