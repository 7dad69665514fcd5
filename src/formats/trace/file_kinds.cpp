#include "formats/trace/file_kinds.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/errors.hpp"
#include "core/base/shell.hpp"
#include "core/base/text.hpp"
#include "formats/text/decoder.hpp"
#include "formats/trace/helps.hpp"
#include "formats/trace/names.hpp"

namespace truepeak::formats::trace {
namespace {

constexpr std::string_view sqlite_mark = "SQLite format 3";

struct OtherFile {
  std::size_t offset;
  std::string_view mark;
  std::string_view name;
  std::string_view help;
};

constexpr std::string_view unpack_it = "Unpack it, and give the trace or the folder that is inside.";

constexpr OtherFile other_files[] = {
    {0, "\x1f\x8b", "compressed twice with gzip", unpack_it},
    {0, "\x28\xb5\x2f\xfd", "compressed with Zstandard", unpack_it},
    {0, "\xfd\x37zXZ", "compressed with xz", unpack_it},
    {0, "PK\x03\x04", "a zip archive", unpack_it},
    {257, "ustar", "a tar archive", unpack_it},
    {0,
     {"NVR\0", 4},
     "a report of Nsight Compute",
     "Pipe `ncu --import FILE --csv --page raw` into `truepeak explain --from -`."},
};

std::string without_leading_space(std::string_view start) {
  std::string text = text_of(std::string(start));
  return text.erase(0, text.find_first_not_of(" \t\r\n"));
}

bool is_json(std::string_view text) { return text.starts_with('{') || text.starts_with('['); }

// A name that starts with a dash would be read as an option.
std::string as_operand(const std::filesystem::path& file) {
  return core::as_shell_word((file.string().starts_with('-') ? "." / file : file).string());
}

}  // namespace

bool is_nsight_report(const std::filesystem::path& file, std::string_view start) {
  if (start.starts_with(sqlite_mark)) return false;
  return start.starts_with("NVIDIA Tegra Profiler Report") || file.extension() == ".nsys-rep" ||
         file.extension() == ".qdrep";
}

std::string how_to_export(const std::filesystem::path& report) {
  const std::string exported = as_operand(std::filesystem::path(report).replace_extension(".sqlite"));
  return fmt::format(
      "Export it with `nsys export --type sqlite --output {0} {1}`, and then run `truepeak profile {0}`.", exported,
      as_operand(report));
}

core::TraceFormat format_of(const std::filesystem::path& file, std::string_view start) {
  if (start.starts_with(sqlite_mark)) return core::TraceFormat::nsight_systems;
  const std::string text = without_leading_space(start);
  if (is_json(text)) return core::TraceFormat::pytorch;
  if (text.empty()) throw core::BadInput("it is empty", std::string(how_to_get_it_whole));
  if (is_nsight_report(file, start))
    throw core::BadInput("it is a report of Nsight Systems, which only that program can open", how_to_export(file));
  for (const OtherFile& other : other_files) {
    if (start.substr(std::min(other.offset, start.size())).starts_with(other.mark))
      throw core::BadInput("it is " + std::string(other.name), std::string(other.help));
  }
  throw core::BadInput("it is neither JSON nor an SQLite database, so it is not a trace", std::string(how_to_record));
}

bool may_be_a_trace(const std::filesystem::path& file, std::string_view start) {
  if (start.starts_with(sqlite_mark))
    return core::contains(start, "StringIds") || core::contains(file.filename().string(), ".sqlite");
  const std::string text = without_leading_space(start);
  if (text.empty()) return file.extension() == ".json" || file.extension() == ".gz" || file.extension() == ".sqlite";
  constexpr std::string_view keys[] = {R"("traceEvents")", R"("deviceProperties")", R"("distributedInfo")", R"("ph")"};
  return is_json(text) && std::ranges::any_of(keys, [&](std::string_view key) { return core::contains(text, key); });
}

}  // namespace truepeak::formats::trace
