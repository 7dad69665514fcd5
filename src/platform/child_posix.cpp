#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <functional>
#include <system_error>
#include <utility>

#include "platform/child.hpp"
#include "platform/input_file.hpp"
#include "platform/interrupt.hpp"

namespace truepeak::platform {
namespace {

sigset_t only(int number) {
  sigset_t set;
  sigemptyset(&set);
  sigaddset(&set, number);
  return set;
}

// All but those that report our own faults, or our own use of a file or the terminal.
sigset_t signals_to_pass_on() {
  sigset_t set;
  sigfillset(&set);
  for (const int own : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS, SIGXFSZ, SIGTTIN, SIGTTOU})
    sigdelset(&set, own);
  return set;
}

void take_default_action(int number) {
  const sigset_t set = only(number);
  sigset_t before;
  pthread_sigmask(SIG_UNBLOCK, &set, &before);
  std::raise(number);
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

bool has_terminal() {
  const int terminal = open("/dev/tty", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  return terminal >= 0 && close(terminal) == 0;
}

// The other end of a pipe must see it close when the command closes it.
void let_go_of_input_and_output() {
  const int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO}) {
    // One that was closed at the start may be a file of ours by now.
    if (fcntl(stream, F_GETFD) == 0) dup2(nothing, stream);
  }
  close(nothing);
}

void say(int line, int value) { send(line, &value, sizeof value, MSG_NOSIGNAL); }

// Nothing once the other end is gone.
std::optional<int> hear(int line) {
  int value = 0;
  if (TEMP_FAILURE_RETRY(recv(line, &value, sizeof value, MSG_WAITALL)) != sizeof value) return std::nullopt;
  return value;
}

// A signal does not say whether it went to us alone or to our whole group, where the command has had it already. This
// process in the group does: asked for a signal, it answers whether it got that one too.
void bear_witness(int line) {
  // `pkill truepeak` must not pass for a signal to the group.
  const std::string name = "witness";
  const std::size_t length = read_input("/proc/self/cmdline", std::size_t{1} << 24U).value_or("").size();
  std::memset(program_invocation_name, 0, length);
  if (length > name.size()) name.copy(program_invocation_name, name.size());
  prctl(PR_SET_NAME, name.c_str());

  constexpr timespec patience{.tv_nsec = 20'000'000};
  while (const auto number = hear(line)) {
    const sigset_t set = only(*number);
    say(line, sigtimedwait(&set, nullptr, &patience));
  }
}

void become(std::vector<std::string> words, const std::map<std::string, std::string>& added_environment, int line) {
  if (!hear(line)) return;
  for (const auto& [name, value] : added_environment) setenv(name.c_str(), value.c_str(), 1);
  std::vector<char*> arguments;
  arguments.reserve(words.size() + 1);
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  execvp(arguments.front(), arguments.data());
  say(line, errno);
}

}  // namespace

// A forked process with a line to it. It does not outlive this object, or this program.
struct Fork {
  explicit Fork(const std::function<void(int line)>& life) {
    int ends[2];
    const pid_t parent = getpid();
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
      throw std::system_error(errno, std::generic_category());
    pid = fork();
    if (pid < 0) throw std::system_error(errno, std::generic_category());
    close(ends[pid == 0 ? 0 : 1]);
    line = ends[0];
    if (pid > 0) return;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() == parent) life(ends[1]);
    _exit(127);
  }
  ~Fork() {
    close(line);
    if (pid == 0) return;
    kill(pid, SIGKILL);
    waitpid(pid, nullptr, 0);
  }
  Fork(const Fork&) = delete;
  Fork& operator=(const Fork&) = delete;

  std::atomic<pid_t> pid = 0;  // 0 once it has been waited for
  int line = -1;
};

struct Child::State {
  sigset_t passed_on = signals_to_pass_on();
  sigset_t original_mask{};
  std::unique_ptr<Fork> command;
  std::unique_ptr<Fork> witness;

  bool asked_to_stop = false;

  void pass_on(const siginfo_t& signal) {
    say(witness->line, signal.si_signo);
    const bool had_it = hear(witness->line) == signal.si_signo && getpgid(command->pid) == getpgrp();
    const bool from_one_of_us = signal.si_code <= 0 && (signal.si_pid == command->pid || signal.si_pid == getpid());
    if (!had_it && !from_one_of_us) kill(command->pid, signal.si_signo);
    asked_to_stop = asked_to_stop || signal.si_signo == SIGTSTP;
  }

  // A shell must see its job stop. Without one, whoever stopped the command will continue only the command.
  void stop_too(int number) {
    if (std::exchange(asked_to_stop, false) || has_terminal()) take_default_action(number);
  }
};

Child::Child(const std::vector<std::string>& words, const std::map<std::string, std::string>& added_environment,
             Outlives outlives)
    : state_(std::make_unique<State>()) {
  pthread_sigmask(SIG_BLOCK, &state_->passed_on, &state_->original_mask);
  state_->command = std::make_unique<Fork>([&](int line) {
    pthread_sigmask(SIG_SETMASK, &state_->original_mask, nullptr);
    if (outlives == Outlives::us) prctl(PR_SET_PDEATHSIG, 0);
    become(words, added_environment, line);
  });
  std::signal(SIGCHLD, SIG_DFL);  // if it is ignored, the command's status is thrown away
  let_go_of_input_and_output();
  state_->witness = std::make_unique<Fork>(bear_witness);
}

Child::~Child() = default;

void Child::start() {
  say(state_->command->line, 0);
  if (const auto error = hear(state_->command->line)) throw std::system_error(*error, std::generic_category());
}

Ending Child::wait() {
  int status = 0;
  // A library's thread may take the SIGCHLD, so the wait for it is short.
  constexpr timespec patience{.tv_nsec = 200'000'000};
  for (;;) {
    if (waitpid(state_->command->pid, &status, WNOHANG | WUNTRACED) != 0) {
      if (!WIFSTOPPED(status)) break;
      state_->stop_too(WSTOPSIG(std::exchange(status, 0)));
    }
    siginfo_t signal{};
    if (sigtimedwait(&state_->passed_on, &signal, &patience) > 0 && signal.si_signo != SIGCHLD) state_->pass_on(signal);
  }
  state_->command->pid = 0;
  state_->witness.reset();
  // The signal that ended the command may still be on its way to us, and the report is yet to be written.
  catch_interrupts();
  for (const int number : {SIGINT, SIGTERM}) {
    const sigset_t set = only(number);
    pthread_sigmask(SIG_UNBLOCK, &set, nullptr);
  }
  if (WIFSIGNALED(status)) return {128 + WTERMSIG(status), WTERMSIG(status)};
  return {WEXITSTATUS(status)};
}

int Child::id() const { return state_->command->pid; }

void Child::signal(int number) const {
  if (const pid_t command = id(); command != 0) kill(command, number);
}

void end_by_signal(int number) {
  constexpr rlimit no_core{};
  setrlimit(RLIMIT_CORE, &no_core);
  prctl(PR_SET_DUMPABLE, 0);
  std::signal(number, SIG_DFL);
  take_default_action(number);
}

}  // namespace truepeak::platform
