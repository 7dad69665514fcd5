#include "formats/pasted/other_files.hpp"

#include <algorithm>
#include <string>

#include "core/base/errors.hpp"
#include "formats/pasted/words.hpp"

namespace truepeak::formats::paste {
namespace {

struct FileKind {
  std::string_view first_bytes;
  std::string_view name;
  std::string_view help;
};

constexpr std::string_view unpack_it = "Unpack it, and give the tool's output that is inside.";
constexpr std::string_view copy_the_text = "Copy the tool's output from the terminal as text.";

constexpr FileKind file_kinds[] = {
    {"\x1f\x8b", "compressed with gzip",
     "If it holds a tool's output, pipe `gunzip -c FILE` into `--from -`. A profiler's trace is not read: run the "
     "program under `truepeak watch -- COMMAND` instead."},
    {"\x28\xb5\x2f\xfd", "compressed with Zstandard", unpack_it},
    {"\xfd\x37zXZ", "compressed with xz", unpack_it},
    {"PK\x03\x04", "a zip archive or a spreadsheet's workbook", "Unpack the archive, or save the sheet as CSV."},
    {"SQLite format 3", "an SQLite database, as Nsight Systems exports, which is not read", instead_of_a_trace},
    {"NVIDIA Tegra Profiler Report", "a report of Nsight Systems, which is not read", instead_of_a_trace},
    {{"NVR\0", 4}, "a report of Nsight Compute", "Give the output of `ncu --import FILE --csv --page raw`."},
    {"\x89PNG", "an image", copy_the_text},
    {"\xff\xd8\xff", "an image", copy_the_text},
};

// A tenth of random bytes are control codes that no terminal's log holds. Those of UTF-16 are halves of letters.
bool is_binary(std::string_view start) {
  if (start.starts_with("\xff\xfe") || start.starts_with("\xfe\xff")) return false;
  const auto controls = static_cast<std::size_t>(std::count_if(start.begin(), start.end(), [](char byte) {
    return byte > '\0' && byte < ' ' && !contains("\a\b\t\n\v\f\r\x0e\x0f\033", {&byte, 1});
  }));
  return controls * 25 > start.size();
}

void refuse_other_json(std::string start) {
  std::erase_if(start, [](char byte) {
    return static_cast<unsigned char>(byte) <= ' ' || static_cast<unsigned char>(byte) > '~';
  });
  if (!start.starts_with('{') && !start.starts_with("[{")) return;
  if (contains(start, "\"traceEvents\":") || contains(start, R"("ph":")") || contains(start, "\"deviceProperties\":"))
    throw core::BadInput("it is a trace of PyTorch's profiler or of Chrome, which is not read",
                         std::string(instead_of_a_trace));
  if (contains(start, "\"schema\":") && contains(start, "\"kind\":"))
    throw core::BadInput("it is a result that truepeak saved", "`truepeak report FILE` reads it.");
}

}  // namespace

void refuse_other_files(std::string_view bytes) {
  const std::string_view start = bytes.substr(0, std::size_t{64} << 10);
  for (const FileKind& kind : file_kinds) {
    if (start.starts_with(kind.first_bytes))
      throw core::BadInput("it is " + std::string(kind.name), std::string(kind.help));
  }
  if (is_binary(start)) throw core::BadInput("it is binary data", "Give a tool's output as text.");
  refuse_other_json(std::string(start));
}

}  // namespace truepeak::formats::paste
