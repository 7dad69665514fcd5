#include "platform/shared_library.hpp"

#ifdef _WIN32
#include <windows.h>

#include <array>
#include <system_error>
#else
#include <dlfcn.h>
#include <link.h>

#include "platform/system.hpp"
#endif

namespace truepeak::platform {
namespace {

#ifdef _WIN32
void* load_by_path(const std::filesystem::path& file) {
  std::error_code ignored;
  const std::filesystem::path whole = std::filesystem::absolute(file, ignored).make_preferred();
  void* handle =
      LoadLibraryExW(whole.c_str(), nullptr, LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR | LOAD_LIBRARY_SEARCH_DEFAULT_DIRS);
  // MKL and cuFFT load the libraries beside them later, by name.
  if (handle != nullptr) AddDllDirectory(whole.parent_path().c_str());
  return handle;
}

void* load(const std::filesystem::path& file) {
  // This keeps the current folder from the libraries' own searches too. It also drops PATH, which we search ourselves.
  SetDefaultDllDirectories(LOAD_LIBRARY_SEARCH_DEFAULT_DIRS);
  if (file.has_parent_path()) return load_by_path(file);
  void* handle = LoadLibraryExW(file.c_str(), nullptr, LOAD_LIBRARY_SEARCH_DEFAULT_DIRS);
  for (const std::filesystem::path& folder : folders_in("PATH")) {
    if (handle == nullptr) handle = load_by_path(folder / file);
  }
  return handle;
}

std::string load_error(const std::filesystem::path& file) {
  const std::string reason = std::system_category().message(static_cast<int>(GetLastError()));
  return file.string() + ": " + reason;
}
#else
void* load(const std::filesystem::path& file) { return dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL); }
std::string load_error(const std::filesystem::path& /*file*/) { return dlerror(); }
#endif

}  // namespace

std::optional<SharedLibrary> SharedLibrary::open(const std::filesystem::path& file, std::string& error) {
  if (void* handle = load(file)) return SharedLibrary(handle);
  error = load_error(file);
  return std::nullopt;
}

std::optional<SharedLibrary> SharedLibrary::open(const char* override_variable, const std::vector<std::string>& names,
                                                 std::string& error) {
  error.clear();
  if (const auto chosen = path_in(override_variable)) return open(*chosen, error);
  for (const std::string& name : names) {
    std::string later_error;
    if (auto library = open(name, error.empty() ? error : later_error)) return library;
  }
  return std::nullopt;
}

#ifdef _WIN32
std::filesystem::path SharedLibrary::file() const {
  std::array<wchar_t, UNICODE_STRING_MAX_CHARS + 1> text{};
  GetModuleFileNameW(static_cast<HMODULE>(handle_), text.data(), UNICODE_STRING_MAX_CHARS);
  return text.data();
}

SharedLibrary::AnyFunction SharedLibrary::address_of(const char* symbol) const {
  return reinterpret_cast<AnyFunction>(GetProcAddress(static_cast<HMODULE>(handle_), symbol));
}
#else
std::filesystem::path SharedLibrary::file() const {
  link_map* entry = nullptr;
  return dlinfo(handle_, RTLD_DI_LINKMAP, &entry) == 0 ? entry->l_name : "";
}

SharedLibrary::AnyFunction SharedLibrary::address_of(const char* symbol) const {
  return reinterpret_cast<AnyFunction>(dlsym(handle_, symbol));
}
#endif

}  // namespace truepeak::platform
