#pragma once

// The program and its libraries, as the dynamic loader has mapped them.

#include <filesystem>
#include <vector>

namespace truepeak::recorder {

std::vector<std::filesystem::path> loaded_libraries();

// Whether the program itself, and not one of its libraries, has been bound to this function.
bool is_bound_in_program(void* function);

// From now on, whoever calls or looks up this function of a library gets the replacement. False if that failed.
bool redirect(void* function, void* replacement);

}  // namespace truepeak::recorder
