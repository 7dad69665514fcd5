#include "cli/console.hpp"

#include <fmt/core.h>

#include <system_error>

#include "platform/output_file.hpp"
#include "platform/system.hpp"
#include "report/text.hpp"

namespace truepeak::cli {
namespace {

// There is nowhere left to report a failure of standard error.
void to_stderr(const std::string& text) { std::fputs(text.c_str(), stderr); }

bool is_capable_terminal(std::FILE* stream) {
  return platform::is_terminal(stream) && platform::environment("TERM") != "dumb";
}

template <typename Write>
bool attempt(std::string_view destination, Write write) {
  try {
    write();
    return true;
  } catch (const std::system_error& error) {
    print_error(core::Error(fmt::format("cannot write {}: {}", destination, error.code().message())));
    return false;
  }
}

}  // namespace

void print_error(const core::Error& error) {
  to_stderr("error: " + report::printable(error.what()) + "\n");
  if (!error.help().empty()) to_stderr("help: " + report::printable(error.help()) + "\n");
}

bool use_colour() { return !platform::on_windows && is_capable_terminal(stdout) && !platform::environment("NO_COLOR"); }

ProgressLine::ProgressLine() : enabled_(is_capable_terminal(stderr)) {}

ProgressLine::~ProgressLine() {
  if (enabled_) to_stderr(fmt::format("\r{:60}\r", ""));
}

void ProgressLine::show(std::string_view step, std::size_t done, std::size_t total) const {
  constexpr std::size_t width = 20;
  if (enabled_) to_stderr(fmt::format("\r[{:<{}}] {:<32}", std::string(width * done / total, '#'), width, step));
}

Output::Output(std::optional<std::string> json_path) : json_path_(std::move(json_path)) {
  if (!json_path_ || json_path_ == "-") return;
  try {
    platform::check_writable(*json_path_);
  } catch (const std::system_error& error) {
    throw core::BadInput(fmt::format("cannot write '{}': {}", *json_path_, error.code().message()));
  }
}

bool Output::write(std::string_view text, std::string_view json) const {
  const bool to_file = json_path_ && json_path_ != "-";
  const bool saved = !to_file || attempt("'" + *json_path_ + "'", [&] { platform::write_file(*json_path_, json); });
  const bool printed =
      attempt("to standard output", [&] { platform::write_stream(stdout, json_path_ == "-" ? json : text); });
  return saved && printed;
}

}  // namespace truepeak::cli
