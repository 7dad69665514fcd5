#pragma once

#include <string>
#include <vector>

#include "app/checkup/run.hpp"
#include "cli/overwriting.hpp"

namespace truepeak::cli {

struct Saved {
  bool written = true;
  bool older_json_stays = false;      // under a name that was asked for, where a script would take it for this run's
  std::vector<core::Error> warnings;  // where the results went instead
};

// The output of a command that measures, whose names may have placeholders. With {device}, each device gets a file.
class RunOutput {
 public:
  // Creates the folders of names with placeholders. Throws BadInput, as check_destinations() and the guard do.
  explicit RunOutput(const Options& options);

  // A run that is empty or partial goes beside a file that holds an earlier one. Reports a failed write.
  [[nodiscard]] Saved save(const app::RunOutcome& outcome) const;
  // The text, unless a format took its place. Reports a failure, and returns whether all was written.
  [[nodiscard]] bool print(const core::Run& run, bool verbose) const;

  // Calls `measure`. If that fails for another reason than bad input, an empty run replaces the metrics and goes beside
  // any saved run, so that neither passes for the present state.
  template <typename Measure>
  [[nodiscard]] auto noting_failure(core::RunKind kind, Measure measure) const {
    try {
      return measure();
    } catch (const core::BadInput&) {
      throw;
    } catch (const std::exception& error) {
      save_failure(kind, error.what());
      throw;
    }
  }

  [[nodiscard]] std::string first_path(Format format, const core::Run& run) const;

 private:
  void save_failure(core::RunKind kind, const std::string& reason) const;
  void save_part(Format format, const std::string& path, const core::Run& part, const app::RunOutcome& outcome,
                 Saved& saved) const;
  [[nodiscard]] std::string free_name_beside(Format format, const std::string& path, const core::Run& run) const;

  Destinations names_;
  OverwriteGuard guard_;
};

}  // namespace truepeak::cli
