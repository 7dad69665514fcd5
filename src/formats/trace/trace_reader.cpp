#include "formats/trace/trace_reader.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/errors.hpp"
#include "formats/trace/pytorch_json.hpp"
#include "platform/gzip_file.hpp"

namespace truepeak::formats {

core::Trace read_trace(const std::filesystem::path& file) {
  try {
    platform::GzipFile bytes(file.string());
    core::Trace read = trace::read_pytorch_json([&] { return bytes.next_block(); });
    read.file = file.filename().string();
    return read;
  } catch (const platform::UnreadableFile& error) {
    throw core::BadInput(fmt::format("cannot read {}: {}", file.string(), error.what()));
  } catch (const core::BadInput& error) {
    throw core::BadInput(fmt::format("cannot read {}: {}", file.string(), error.what()), error.help());
  }
}

std::vector<std::filesystem::path> trace_files_in(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> files;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    if (entry.is_regular_file()) files.push_back(entry.path());
  }
  std::ranges::sort(files);
  return files;
}

}  // namespace truepeak::formats
