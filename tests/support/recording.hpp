#pragma once

#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>

// The text of a real run in tests/recordings.
inline std::string recording(const std::string& name) {
  std::ostringstream text;
  text << std::ifstream(std::filesystem::path(RECORDINGS) / (name + ".json")).rdbuf();
  return text.str();
}
