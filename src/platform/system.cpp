#include "platform/system.hpp"

#include <algorithm>
#include <cstdlib>
#include <fstream>

namespace truepeak::platform {

std::optional<std::string> environment(const char* name) {
  const char* value = std::getenv(name);
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

std::filesystem::path system_path(const std::string& path) {
  return environment("TRUEPEAK_SYSTEM_ROOT").value_or("") + path;
}

std::vector<std::filesystem::path> system_folder(const std::string& path) {
  std::error_code absent;
  std::vector<std::filesystem::path> entries(std::filesystem::directory_iterator(system_path(path), absent), {});
  std::ranges::sort(entries);
  return entries;
}

std::optional<std::string> first_line(const std::filesystem::path& file) {
  std::ifstream stream(file);
  std::string line;
  if (!std::getline(stream, line)) return std::nullopt;
  return line;
}

std::vector<std::filesystem::path> folders_in(const char* variable) {
  const auto list = path_in(variable).value_or("").native();
  std::vector<std::filesystem::path> folders;
  for (std::size_t start = 0, end = 0; start < list.size(); start = end + 1) {
    end = std::min(list.find(on_windows ? ';' : ':', start), list.size());
    const std::filesystem::path folder = list.substr(start, end - start);
    if (folder.is_absolute()) folders.push_back(folder.has_filename() ? folder : folder.parent_path());
  }
  return folders;
}

}  // namespace truepeak::platform
