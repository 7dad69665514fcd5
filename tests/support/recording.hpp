#pragma once

#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>

#include "formats/json/json.hpp"

// The text of a real run in tests/recordings.
inline std::string recording(const std::string& name) {
  std::ostringstream text;
  text << std::ifstream(std::filesystem::path(RECORDINGS) / (name + ".json")).rdbuf();
  return text.str();
}

// The same as its command's record, explained by today's rules.
template <typename Run = truepeak::core::BenchmarkRun>
Run recorded(const std::string& name) {
  return std::get<Run>(truepeak::formats::run_from_json(recording(name)));
}
