#include "cli/output/destinations.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <system_error>

#include "core/base/errors.hpp"
#include "platform/output_file.hpp"

namespace truepeak::cli {
namespace {

struct OutputFlag {
  const char* name;
  const char* description;
};

// In the order of `Format`.
constexpr auto output_flags = std::to_array<OutputFlag>(
    {{"--json", "Save the complete results, for scripts and for later use"},
     {"--html", "Write a web page with charts, which works offline"},
     {"--markdown", "Write a post for a forum, without host names or UUIDs"},
     {"--csv", "Write a table with a row for each result"},
     {"--prometheus", "Write Prometheus metrics, for node_exporter's textfile collector"},
     {"--save-shapes", "Save the shapes of the command's matrix multiplies, for `truepeak gemm --shapes`"},
     {"--save-trace", "Save the command's trace, for Perfetto or a later `truepeak profile`; a name in .gz packs it"}});

bool same_place(const std::string& one, const std::string& other) {
  // The shell may have sent standard output to a file that a flag names too.
  const auto as_path = [](const std::string& name) { return name == standard_output ? "/dev/stdout" : name; };
  return platform::same_file(as_path(one), as_path(other));
}

}  // namespace

const char* flag_of(Format format) { return output_flags.at(static_cast<std::size_t>(format)).name; }
const char* description_of(Format format) { return output_flags.at(static_cast<std::size_t>(format)).description; }

bool is_output_flag(std::string_view word) {
  return std::ranges::any_of(output_flags, [&](const OutputFlag& flag) { return word == flag.name; });
}

std::string read_destination(Format format, const std::string& typed) {
  if (typed == standard_output || typed == "/dev/stdout" || typed == "/dev/fd/1" || typed == "/proc/self/fd/1")
    return std::string(standard_output);
  if (!typed.starts_with('-')) return typed;
  throw core::BadInput(fmt::format("{} needs a file, not '{}'", flag_of(format), typed),
                       fmt::format("give - for standard output, or ./{} for a file of that name", typed));
}

bool takes_standard_output(const Destinations& destinations) {
  return std::ranges::any_of(destinations, [](const auto& each) { return each.second == standard_output; });
}

void check_destinations(const Destinations& destinations) {
  for (const auto& [format, path] : destinations) {
    try {
      if (path != standard_output) platform::check_writable(path);
      for (const auto& [earlier, earlier_path] : destinations) {
        if (earlier >= format || !same_place(earlier_path, path)) continue;
        throw core::BadInput(
            fmt::format("{} and {} {}", flag_of(earlier), flag_of(format),
                        path == standard_output || earlier_path == standard_output ? "both go to standard output"
                                                                                   : "name the same file"),
            "give each format a file of its own");
      }
    } catch (const std::system_error& error) {
      throw core::BadInput(fmt::format("cannot write '{}': {}", path, error.code().message()));
    }
  }
}

}  // namespace truepeak::cli
