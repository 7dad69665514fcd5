#include "cli/output/output.hpp"

#include <fmt/core.h>

#include <system_error>

#include "cli/output/console.hpp"
#include "cli/output/file_names.hpp"
#include "cli/output/overwriting.hpp"
#include "platform/output_file.hpp"

namespace truepeak::cli {

bool write_to(const std::string& path, const Renderer& render) try {
  if (path == standard_output) {
    platform::write_stream(stdout, render());
  } else {
    platform::write_file(path, render());
  }
  return true;
} catch (const std::system_error& error) {
  print_error(
      core::Error(fmt::format("cannot write {}: {}", path == standard_output ? "to standard output" : "'" + path + "'",
                              error.code().message())));
  return false;
}

Output::Output(const Options& options) : destinations_(options.destinations) {
  for (const auto& [format, path] : destinations_) {
    if (has_placeholders(path))
      throw core::BadInput(fmt::format("{} needs a name without placeholders here, not '{}'", flag_of(format), path),
                           "only run, gemm, sweep and watch fill in placeholders");
  }
  check_destinations(destinations_);
  OverwriteGuard(options).check(destinations_);
}

bool Output::write(const Renderer& text, const Renderers& renderers) const {
  bool written = true;
  for (const auto& [format, path] : destinations_) written = write_to(path, renderers.at(format)) && written;
  return (takes_standard_output(destinations_) || write_to(std::string(standard_output), text)) && written;
}

}  // namespace truepeak::cli
