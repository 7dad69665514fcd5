#include "cli/output/console.hpp"

#include <fmt/core.h>

#include "platform/system.hpp"
#include "platform/terminal.hpp"
#include "report/layout/text.hpp"

namespace truepeak::cli {
namespace {

void print_problem(const std::string& kind, const core::Error& error) {
  to_stderr(kind + ": " + report::printable(error.what()) + "\n");
  if (!error.help().empty()) to_stderr("help: " + report::printable(error.help()) + "\n");
}

bool is_capable_terminal(std::FILE* stream) {
  return platform::is_terminal(stream) && platform::environment("TERM") != "dumb";
}

}  // namespace

void to_stderr(const std::string& text) {
  std::fputs(text.c_str(), stderr);
  std::fflush(stderr);
}

void print_error(const core::Error& error) { print_problem("error", error); }
void print_warning(const core::Error& error) { print_problem("truepeak: warning", error); }

bool use_colour(std::FILE* stream) { return is_capable_terminal(stream) && !platform::environment("NO_COLOR"); }

ProgressLine::ProgressLine() : enabled_(is_capable_terminal(stderr)) {}

ProgressLine::~ProgressLine() {
  if (enabled_) to_stderr('\r' + std::string(60, ' ') + '\r');
}

void ProgressLine::show(std::string_view step, std::size_t done, std::size_t total) const {
  constexpr std::size_t width = 20;
  if (enabled_) to_stderr(fmt::format("\r[{:<{}}] {:<32}", std::string(width * done / total, '#'), width, step));
}

}  // namespace truepeak::cli
