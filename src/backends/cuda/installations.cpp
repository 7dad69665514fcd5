#include "backends/cuda/installations.hpp"

#include <algorithm>
#include <functional>

#include "platform/system.hpp"

namespace truepeak::cuda {
namespace {

using Paths = std::vector<std::filesystem::path>;

// A folder that may not be read holds nothing for us.
bool is_present(const std::filesystem::path& path) {
  std::error_code unreadable;
  return std::filesystem::exists(path, unreadable);
}

// Those that start so, the last in the alphabet first, which is mostly the newest version.
Paths entries_of(const std::filesystem::path& folder, std::string_view start = "") {
  Paths entries;
  std::error_code unreadable;
  for (std::filesystem::directory_iterator entry(folder, unreadable), end; entry != end; entry.increment(unreadable)) {
    if (entry->path().filename().string().starts_with(start)) entries.push_back(entry->path());
  }
  std::ranges::sort(entries, std::greater{});
  return entries;
}

// The folders of Python's packages under a prefix. `pip install --target` puts them in the prefix itself.
Paths package_folders(const std::filesystem::path& prefix) {
  Paths folders{prefix / "Lib" / "site-packages", prefix / "site-packages", prefix};
  for (const char* lib : {"lib", "lib64"}) {
    for (const auto& python : entries_of(prefix / lib, "python3")) {
      folders.insert(folders.end(), {python / "site-packages", python / "dist-packages"});
    }
  }
  return folders;
}

// Only from a folder for programs. A lone copy in /tmp/x must not load what anyone may have put into /tmp.
std::optional<std::filesystem::path> prefix_of(const std::filesystem::path& programs) {
  if (programs.filename() != "bin" && programs.filename() != "Scripts") return std::nullopt;
  return programs.parent_path();
}

Paths own_package_folders() {
  const auto prefix = prefix_of(platform::program_file().parent_path());
  Paths folders = prefix ? package_folders(*prefix) : Paths{};
  std::erase_if(folders, [](const auto& folder) {
    return std::ranges::none_of(entries_of(folder, "truepeak-"),
                                [](const auto& entry) { return entry.extension() == ".dist-info"; });
  });
  return folders;
}

// Of each Python on the path, and of `pip install --user`.
Paths python_prefixes() {
  Paths prefixes;
  const auto add = [&](const Paths& more) { prefixes.insert(prefixes.end(), more.begin(), more.end()); };
  for (const auto& folder : platform::folders_in("PATH")) {
    if (!is_present(folder / (platform::on_windows ? "python.exe" : "python3"))) continue;
    if (folder.filename() == "shims") add(entries_of(folder.parent_path() / "versions"));  // pyenv's
    prefixes.push_back(prefix_of(folder).value_or(folder));
  }
  for (const auto& home : platform::folders_in("HOME")) prefixes.push_back(home / ".local");
  for (const auto& data : platform::folders_in("APPDATA")) add(entries_of(data / "Python"));
  for (const auto& data : platform::folders_in("LOCALAPPDATA")) add(entries_of(data / "Programs" / "Python"));
  if (!platform::on_windows) prefixes.push_back(platform::system_path("/usr/local"));
  return prefixes;
}

// Wheels for CUDA 12 have a folder each, and those for 13 share one. On Windows, PyTorch bundles its own copies.
void add_wheels(const Paths& package_folders, std::vector<Installation>& found) {
  for (const auto& packages : package_folders) {
    const std::filesystem::path torch = packages / "torch" / "lib";
    Installation wheels{is_present(torch) ? "pytorch" : "pip", {}};
    for (const auto& part : entries_of(packages / "nvidia")) {
      wheels.folders.insert(wheels.folders.end(), {part / "lib", part / "bin" / "x86_64", part / "bin"});
    }
    if (!wheels.folders.empty()) found.push_back(wheels);
    if (is_present(torch)) found.push_back({"pytorch", {torch}});
  }
}

Installation rooted_at(std::string_view origin, const std::filesystem::path& root) {
  if (!platform::on_windows) return {origin, {root / "lib64", root / "lib"}};
  return {origin, {root / "bin" / "x64", root / "bin", root / "Library" / "bin" / "x64", root / "Library" / "bin"}};
}

}  // namespace

std::optional<std::filesystem::path> Installation::find(const std::string& file_name) const {
  for (const auto& folder : folders) {
    if (is_present(folder / file_name)) return folder / file_name;
  }
  return std::nullopt;
}

std::vector<Installation> find_installations() {
  std::vector<Installation> found;
  add_wheels(own_package_folders(), found);
  found.push_back({"system", platform::folders_in(platform::on_windows ? "PATH" : "LD_LIBRARY_PATH")});
#ifdef TRUEPEAK_CUDA_LIBRARY_DIR
  found.push_back({"toolkit", {platform::system_path(TRUEPEAK_CUDA_LIBRARY_DIR)}});
#endif
  for (const char* variable : {"CUDA_HOME", "CUDA_PATH"}) {
    for (const auto& root : platform::folders_in(variable)) found.push_back(rooted_at("toolkit", root));
  }
  for (const auto& prefix : platform::folders_in("VIRTUAL_ENV")) add_wheels(package_folders(prefix), found);
  for (const auto& prefix : platform::folders_in("CONDA_PREFIX")) {
    found.push_back(rooted_at("conda", prefix));
    add_wheels(package_folders(prefix), found);
  }
  if (!platform::on_windows) {
    for (const char* root : {"/usr/local/cuda", "/opt/cuda"}) {
      found.push_back(rooted_at("toolkit", platform::system_path(root)));
    }
    for (const auto& root : entries_of(platform::system_path("/usr/local"), "cuda-")) {
      found.push_back(rooted_at("toolkit", root));
    }
  }
  add_wheels(platform::folders_in("PYTHONPATH"), found);
  for (const auto& prefix : python_prefixes()) add_wheels(package_folders(prefix), found);
  return found;
}

bool installed_by_pip() { return !own_package_folders().empty(); }

}  // namespace truepeak::cuda
