#pragma once

#include <CLI/CLI.hpp>
#include <string>

namespace truepeak::cli {

// The command `completion`. Once it is parsed, `script` completes all the commands and flags of `program`.
void add_completion(CLI::App& program, std::string& script);

}  // namespace truepeak::cli
