#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/options/options.hpp"

namespace truepeak::cli {

// What a command reads, and which saved results its --json makes anew.
struct FileUse {
  std::vector<std::string> inputs;
  std::string kind;                   // of those results; empty if there are none
  std::optional<std::string> run_id;  // if it makes only this run anew
  bool skips_its_kind = false;        // among the inputs, where a glob may have put its earlier output
};

// Keeps a command's outputs off its inputs and off saved results of another kind, unless it has --force.
class OverwriteGuard {
 public:
  explicit OverwriteGuard(const Options& options);

  // Why this file must not be written in this format, as in "one of the inputs".
  [[nodiscard]] std::optional<std::string> reason_to_keep(Format format, const std::string& path) const;

  // Throws BadInput for the first file that must stay.
  void check(const Destinations& destinations) const;

  [[nodiscard]] bool forced() const { return forced_; }

 private:
  [[nodiscard]] bool is_an_input(const std::string& path) const;

  FileUse use_;
  bool forced_;
};

}  // namespace truepeak::cli
