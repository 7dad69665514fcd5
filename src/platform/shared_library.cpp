#include "platform/shared_library.hpp"

#include "platform/system.hpp"

#ifdef _WIN32
#include <windows.h>

#include <system_error>
#else
#include <dlfcn.h>
#endif

namespace truepeak::platform {
namespace {

#ifdef _WIN32
void* load(const std::string& name) { return LoadLibraryA(name.c_str()); }
std::string load_error(const std::string& name) {
  return name + ": " + std::system_category().message(static_cast<int>(GetLastError()));
}
#else
void* load(const std::string& name) { return dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL); }
std::string load_error(const std::string& /*name*/) { return dlerror(); }
#endif

}  // namespace

std::optional<SharedLibrary> SharedLibrary::open(const char* override_variable, std::vector<std::string> names,
                                                 std::string& error) {
  if (const auto chosen = environment(override_variable)) names = {*chosen};
  error.clear();
  for (const std::string& name : names) {
    if (void* handle = load(name)) return SharedLibrary(handle);
    if (error.empty()) error = load_error(name);
  }
  return std::nullopt;
}

SharedLibrary::AnyFunction SharedLibrary::address_of(const char* symbol) const {
#ifdef _WIN32
  return reinterpret_cast<AnyFunction>(GetProcAddress(static_cast<HMODULE>(handle_), symbol));
#else
  return reinterpret_cast<AnyFunction>(dlsym(handle_, symbol));
#endif
}

}  // namespace truepeak::platform
