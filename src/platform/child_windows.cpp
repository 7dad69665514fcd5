#include <windows.h>

#include <system_error>

#include "platform/child.hpp"
#include "platform/system.hpp"

namespace truepeak::platform {
namespace {

// As the C runtime reads a command line: backslashes are special only before a quote.
std::string as_argument(const std::string& word) {
  if (!word.empty() && word.find_first_of(" \t\n\v\"") == std::string::npos) return word;
  std::string text = "\"";
  std::size_t backslashes = 0;
  for (const char letter : word) {
    if (letter == '"') text.append(backslashes + 1, '\\');
    backslashes = letter == '\\' ? backslashes + 1 : 0;
    text += letter;
  }
  return text.append(backslashes, '\\') + '"';
}

// The console sends Ctrl-C to the command as well, which decides what becomes of it.
BOOL WINAPI leave_to_the_command(DWORD event) { return event == CTRL_C_EVENT || event == CTRL_BREAK_EVENT; }

}  // namespace

struct Child::State {
  std::string command_line;
  HANDLE job = CreateJobObjectA(nullptr, nullptr);
  PROCESS_INFORMATION process{};
};

Child::Child(const std::vector<std::string>& words, const std::map<std::string, std::string>& added_environment,
             Outlives outlives)
    : state_(std::make_unique<State>()) {
  for (const std::string& word : words) state_->command_line += as_argument(word) + " ";
  for (const auto& [name, value] : added_environment) set_environment(name.c_str(), value);
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
  limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_SILENT_BREAKAWAY_OK;
  if (outlives == Outlives::nobody) limits.BasicLimitInformation.LimitFlags |= JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
  SetInformationJobObject(state_->job, JobObjectExtendedLimitInformation, &limits, sizeof limits);
}

Child::~Child() {
  for (HANDLE handle : {state_->process.hThread, state_->process.hProcess, state_->job}) {
    if (handle != nullptr) CloseHandle(handle);
  }
}

void Child::start() {
  SetConsoleCtrlHandler(leave_to_the_command, TRUE);
  STARTUPINFOA startup{.cb = sizeof(STARTUPINFOA)};
  if (CreateProcessA(nullptr, state_->command_line.data(), nullptr, nullptr, TRUE, 0, nullptr, nullptr, &startup,
                     &state_->process) == 0) {
    const bool missing = GetLastError() == ERROR_FILE_NOT_FOUND || GetLastError() == ERROR_PATH_NOT_FOUND;
    throw std::system_error(missing ? ENOENT : EACCES, std::generic_category());
  }
  AssignProcessToJobObject(state_->job, state_->process.hProcess);
}

Ending Child::wait() {
  DWORD status = 0;
  WaitForSingleObject(state_->process.hProcess, INFINITE);
  GetExitCodeProcess(state_->process.hProcess, &status);
  return {static_cast<int>(status)};
}

int Child::id() const { return 0; }
void Child::signal(int /*number*/) const {}

void end_by_signal(int /*number*/) {}

}  // namespace truepeak::platform
