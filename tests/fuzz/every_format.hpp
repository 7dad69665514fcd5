#pragma once

#include "cli/output/output.hpp"
#include "fuzz/targets.hpp"
#include "report/terminal/terminal.hpp"

namespace truepeak::fuzz {

inline void require_safe_on_a_terminal(const std::string& text) {
  require(text.find('\033') == std::string::npos, "no input can send an escape sequence to the terminal");
}

// Of a run, an explanation or a profile.
template <typename Result>
void render_in_every_format(const Result& result) {
  for (const bool verbose : {false, true}) require_safe_on_a_terminal(report::render(result, {.all_ledgers = verbose}));
  for (const auto& [format, render] : cli::renderers_of(result)) render();
}

}  // namespace truepeak::fuzz
