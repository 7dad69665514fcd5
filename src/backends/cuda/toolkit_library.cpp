#include "backends/cuda/toolkit_library.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <mutex>

#include "backends/cuda/cuda_backend.hpp"
#include "backends/cuda/driver.hpp"
#include "backends/cuda/installations.hpp"
#include "platform/system.hpp"

namespace truepeak::cuda {
namespace {

using Stems = std::vector<std::string_view>;

struct ToolkitLibrary {
  std::string_view stem;
  const char* name;     // as people know it
  const char* package;  // after "lib" on conda-forge, and after "nvidia-" on PyPI
  const char* variable;
  Stems needs;  // in the order of loading
  Stems uses;   // what it loads by name, for some of its work only
};

const ToolkitLibrary& toolkit_library(std::string_view stem) {
  static const std::vector<ToolkitLibrary> all{
      {"cublasLt", "cuBLASLt", "cublas", "TRUEPEAK_CUBLASLT"},
      {"cufft", "cuFFT", "cufft", "TRUEPEAK_CUFFT", {}, {"nvJitLink", "nvrtc"}},
      {"cusparse", "cuSPARSE", "cusparse", "TRUEPEAK_CUSPARSE", {"nvJitLink"}},
      {"cusolver", "cuSOLVER", "cusolver", "TRUEPEAK_CUSOLVER", {"nvJitLink", "cublasLt", "cublas", "cusparse"}},
      {"nppc", "NPP", "npp", "TRUEPEAK_NPPC"},
      {"nppif", "NPP", "npp", "TRUEPEAK_NPPIF", {"nppc"}},
      {"nppig", "NPP", "npp", "TRUEPEAK_NPPIG", {"nppc"}},
      {"nppicc", "NPP", "npp", "TRUEPEAK_NPPICC", {"nppc"}},
      {"nppist", "NPP", "npp", "TRUEPEAK_NPPIST", {"nppc"}},
  };
  return all.at(static_cast<std::size_t>(std::ranges::find(all, stem, &ToolkitLibrary::stem) - all.begin()));
}

// cuSPARSE has the same number in CUDA 12 and 13. Only the nvJitLink that it needs tells them apart.
int version_in(int cuda_major, std::string_view stem) {
  if (stem == "cusparse") return 12;
  return stem == "cufft" || stem == "cusolver" ? cuda_major - 1 : cuda_major;
}

std::string file_name_in(int cuda_major, std::string_view stem) {
  const int version = version_in(cuda_major, stem);
  if (!platform::on_windows) return fmt::format("lib{}.so.{}", stem, version);
  if (stem == "nvJitLink") return fmt::format("nvJitLink_{}0_0.dll", version);
  if (stem == "nvrtc") return fmt::format("nvrtc64_{}0_0.dll", version);
  return fmt::format("{}64_{}.dll", stem, version);
}

int newest_usable_major() {
  return driver().version < 13000 || std::ranges::any_of(list_gpus(), needs_cuda_12) ? 12 : 13;
}

std::string install_commands(const ToolkitLibrary& wanted) {
  // PyPI's libraries for Arm are built for servers, as GB10 counts.
  const auto is_jetson = [](const core::Device& each) {
    return each.gpu && each.gpu->integrated && each.gpu->capability != "12.1";
  };
  if (std::ranges::any_of(list_gpus(), is_jetson)) return "`sudo apt install nvidia-jetpack`";
  const int major = newest_usable_major();
  const std::string for_pip = installed_by_pip() ? fmt::format(R"("truepeak[cuda{}]")", major)
                              : major == 12
                                  ? fmt::format("nvidia-{}-cu12", wanted.package)
                                  : fmt::format(R"("nvidia-{}=={}.*")", wanted.package, version_in(major, wanted.stem));
  return fmt::format("`pip install {}` or `conda install -c conda-forge lib{} cuda-version={}`", for_pip,
                     wanted.package, major);
}

// The search, and what it has loaded so far.
class LibraryLoader {
 public:
  platform::SharedLibrary open(const ToolkitLibrary& wanted) {
    const std::scoped_lock lock(mutex_);
    problem_.clear();
    if (const auto named = platform::path_in(wanted.variable)) {
      if (const auto library = load(*named)) return noted(wanted, *library, "variable");
    } else if (const auto library = search(wanted)) {
      return *library;
    }
    throw measure::CannotRun(fmt::format("{} was not found{}: install it with {}, or name its file in {}", wanted.name,
                                         problem_.empty() ? "" : " in working order (" + problem_ + ")",
                                         install_commands(wanted), wanted.variable));
  }

  std::vector<core::LibraryFile> taken() {
    const std::scoped_lock lock(mutex_);
    return taken_;
  }

 private:
  std::optional<platform::SharedLibrary> search(const ToolkitLibrary& wanted) {
    const int newest = newest_usable_major();
    for (const Installation& installation : installations_) {
      for (int major = newest; major >= 12; --major) {
        if (const auto library = load_from(installation, major, wanted))
          return noted(wanted, *library, installation.origin);
      }
    }
    // The loader also knows the folders that the system's packages registered.
    for (int major = newest; major >= 12; --major) {
      std::string absent;
      const auto by_name = [&](std::string_view stem) {
        return platform::SharedLibrary::open(file_name_in(major, stem), absent);
      };
      // It would bind the library to whatever we took from elsewhere.
      const auto is_its_own = [&](std::string_view stem) {
        return !loaded_.contains(file_name_in(major, stem)) && by_name(stem);
      };
      if (!std::ranges::all_of(wanted.needs, is_its_own)) continue;
      if (const auto library = by_name(wanted.stem)) return noted(wanted, *library, "system");
    }
    return std::nullopt;
  }

  std::optional<platform::SharedLibrary> load_from(const Installation& installation, int major,
                                                   const ToolkitLibrary& wanted) {
    const auto find = [&](std::string_view stem) { return installation.find(file_name_in(major, stem)); };
    const auto main_file = find(wanted.stem);
    if (!main_file) return std::nullopt;
    std::vector<std::filesystem::path> files;
    for (const std::string_view stem : wanted.needs) {
      const auto file = find(stem);
      if (!file) return std::nullopt;
      files.push_back(*file);
    }
    files.push_back(*main_file);
    if (!std::ranges::all_of(files, [&](const auto& file) { return fits(file); })) return std::nullopt;

    for (const std::string_view stem : wanted.uses) {
      if (const auto file = find(stem); file && fits(*file)) load(*file);
    }
    std::optional<platform::SharedLibrary> library;
    for (const auto& file : files) {
      library = load(file);
      if (!library) break;
      loaded_.emplace(file.filename().string(), file);
    }
    return library;
  }

  // A process has one library of each name, and it would serve a second installation's libraries too.
  bool fits(const std::filesystem::path& file) {
    const auto first = loaded_.find(file.filename().string());
    std::error_code unreadable;
    if (first == loaded_.end() || std::filesystem::equivalent(first->second, file, unreadable)) return true;
    if (problem_.empty()) {
      problem_ = fmt::format("the one beside {} does not belong with {}, which is in use", file.string(),
                             first->second.string());
    }
    return false;
  }

  std::optional<platform::SharedLibrary> load(const std::filesystem::path& file) {
    std::string error;
    auto library = platform::SharedLibrary::open(file, error);
    std::error_code unreadable;
    if (!library && problem_.empty() && std::filesystem::exists(file, unreadable)) problem_ = error;
    return library;
  }

  platform::SharedLibrary noted(const ToolkitLibrary& wanted, platform::SharedLibrary library,
                                std::string_view origin) {
    if (std::ranges::find(taken_, wanted.name, &core::LibraryFile::name) == taken_.end()) {
      taken_.push_back({wanted.name, library.file().string(), std::string(origin)});
    }
    return library;
  }

  std::mutex mutex_;  // with --together, each GPU has a thread
  std::vector<Installation> installations_ = find_installations();
  std::map<std::string, std::filesystem::path> loaded_;  // from installations, by file name
  std::vector<core::LibraryFile> taken_;
  std::string problem_;  // the first reason why a copy that is there would not do
};

LibraryLoader& library_loader() {
  static LibraryLoader loader;
  return loader;
}

// These variables would swap one format's arithmetic for another's, or print into our output.
std::vector<std::string> clear_overrides() {
  std::vector<std::string> notes;
  const auto clear = [&](const char* name) {
    const auto value = platform::environment(name);
    if (!value) return;
    notes.push_back(fmt::format("{}={} was ignored here; it still affects your other programs.", name, *value));
    platform::set_environment(name, "");
  };
  for (const char* name : {"NVIDIA_TF32_OVERRIDE", "CUBLAS_EMULATE_SINGLE_PRECISION", "CUBLAS_EMULATE_DOUBLE_PRECISION",
                           "CUBLAS_EMULATION_STRATEGY", "CUBLAS_FIXEDPOINT_EMULATION_MANTISSA_BIT_COUNT"}) {
    clear(name);
  }
  if (!platform::environment("CUBLASLT_LOG_FILE")) {
    clear("CUBLASLT_LOG_LEVEL");
    clear("CUBLASLT_LOG_MASK");
  }
  return notes;
}

}  // namespace

platform::SharedLibrary open_toolkit_library(std::string_view stem) {
  return library_loader().open(toolkit_library(stem));
}

std::vector<core::LibraryFile> library_files() { return library_loader().taken(); }

std::vector<std::filesystem::path> folders_with_cupti() {
  std::vector<std::filesystem::path> folders;
  for (Installation installation : find_installations()) {
    // A toolkit keeps it apart from its other libraries.
    if (installation.origin == "toolkit")
      installation.folders.push_back(installation.folders.front().parent_path() / "extras" / "CUPTI" / "lib64");
    for (const int major : {13, 12})
      if (const auto file = installation.find(file_name_in(major, "cupti"))) folders.push_back(file->parent_path());
  }
  return folders;
}

const std::vector<std::string>& cleared_overrides() {
  static const std::vector<std::string> notes = clear_overrides();
  return notes;
}

void raise(Failure<LibraryStatus> failure) {
  // Once the GPU has failed, any call of the driver throws.
  std::size_t bytes = 0;
  driver().cuMemGetInfo(&bytes, &bytes);
  throw measure::CannotRun(fmt::format("{} failed with status {}", failure.function, static_cast<int>(failure.status)));
}

std::string version_by(const platform::SharedLibrary& library, const char* get_property) {
  const Call<libraryPropertyType, int*> get(library, get_property);
  const auto part = [&](libraryPropertyType which) {
    int value = 0;
    get(which, &value);
    return value;
  };
  return fmt::format("{}.{}.{}", part(MAJOR_VERSION), part(MINOR_VERSION), part(PATCH_LEVEL));
}

}  // namespace truepeak::cuda
