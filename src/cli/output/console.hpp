#pragma once

#include <cstddef>
#include <cstdio>
#include <string>
#include <string_view>

#include "core/base/errors.hpp"

namespace truepeak::cli {

// There is nowhere left to report a failure of standard error.
void to_stderr(const std::string& text);
void print_error(const core::Error& error);
void print_warning(const core::Error& error);

bool use_colour(std::FILE* stream = stdout);

// One line on standard error that is rewritten in place, if that is a terminal.
class ProgressLine {
 public:
  ProgressLine();
  ~ProgressLine();
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;

  void show(std::string_view step, std::size_t done, std::size_t total) const;

 private:
  bool enabled_;
};

}  // namespace truepeak::cli
