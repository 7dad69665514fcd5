#pragma once

#include <string>

namespace truepeak::core {

// Quoted where it must be, so that a shell takes it as one word and expands nothing in it.
std::string as_shell_word(const std::string& word);

}  // namespace truepeak::core
