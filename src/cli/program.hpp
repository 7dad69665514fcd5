#pragma once

#include <string>
#include <vector>

namespace truepeak::cli {

// Runs the command that the arguments name, and returns the exit status.
int run_program(const std::vector<std::string>& arguments);

}  // namespace truepeak::cli
