#include "core/base/shell.hpp"

namespace truepeak::core {

std::string as_shell_word(const std::string& word) {
  if (!word.empty() && word.find_first_of(" \t\n'\"\\$`|&;<>()*?#[]{}!~") == std::string::npos) return word;
  std::string text = "'";
  for (const char letter : word) text += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
  return text + "'";
}

}  // namespace truepeak::core
