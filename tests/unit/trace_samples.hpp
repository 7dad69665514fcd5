#pragma once

#include <gmock/gmock.h>

#include <filesystem>
#include <fstream>
#include <string>

#include "core/base/errors.hpp"
#include "formats/trace/trace_reader.hpp"
#include "platform/spool.hpp"

namespace truepeak::formats::trace {

// The message and the help.
template <typename Read>
std::string refusal_of(const Read& read) {
  try {
    read();
  } catch (const core::BadInput& error) {
    return error.what() + (" | " + error.help());
  }
  return "it was read";
}

class TraceFiles : public testing::Test {
 protected:
  [[nodiscard]] const std::filesystem::path& folder() const { return temporary_.folder(); }

  std::filesystem::path saved(const std::string& name, const std::string& bytes) {
    std::ofstream(folder() / name, std::ios::binary) << bytes;
    return folder() / name;
  }

 private:
  platform::Spool temporary_;
};

}  // namespace truepeak::formats::trace
