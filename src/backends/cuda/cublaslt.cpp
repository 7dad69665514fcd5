#include "backends/cuda/cublaslt.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "backends/cuda/cuda_backend.hpp"
#include "backends/cuda/driver.hpp"
#include "platform/system.hpp"

namespace truepeak::cuda {
namespace {

int newest_usable_major() {
  return driver().version < 13000 || std::ranges::any_of(list_gpus(), needs_cuda_12) ? 12 : 13;
}

std::vector<std::string> library_names() {
  std::vector<std::string> folders{""};
  for (const char* variable : {"CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX"}) {
    const auto root = platform::environment(variable);
    if (!root) continue;
    for (const char* folder :
         platform::on_windows ? std::vector{"/bin/x64/", "/bin/", "/Library/bin/"} : std::vector{"/lib64/", "/lib/"}) {
      folders.push_back(*root + folder);
    }
  }
  if (!platform::on_windows) folders.emplace_back("/usr/local/cuda/lib64/");

  std::vector<std::string> names;
  for (int major = newest_usable_major(); major >= 12; --major) {
    for (const std::string& folder : folders) {
      names.push_back(
          folder + fmt::format(fmt::runtime(platform::on_windows ? "cublasLt64_{}.dll" : "libcublasLt.so.{}"), major));
    }
  }
  return names;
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

CublasLt load_cublaslt() {
  static const std::vector<std::string> notes = clear_overrides();
  std::string error;
  const auto library = platform::SharedLibrary::open("TRUEPEAK_CUBLASLT", library_names(), error);
  auto* get_version = library ? library->find<decltype(::cublasLtGetVersion)>("cublasLtGetVersion") : nullptr;
  if (get_version == nullptr) {
    throw measure::CannotRun(fmt::format(
        "cuBLASLt was not found: install it with `conda install -c conda-forge libcublas cuda-version={}`, or name "
        "its file in TRUEPEAK_CUBLASLT",
        newest_usable_major()));
  }
  const std::size_t version = get_version();
  return {*library, fmt::format("{}.{}.{}", version / 10000, version / 100 % 100, version % 100), notes};
}

}  // namespace

const CublasLt& cublaslt() {
  static const CublasLt loaded = load_cublaslt();
  return loaded;
}

void raise(Failure<cublasStatus_t> failure) {
  auto* name_of = cublaslt().library.find<decltype(::cublasLtGetStatusName)>("cublasLtGetStatusName");
  const std::string message = fmt::format(
      "{}: {}", failure.function, name_of != nullptr ? name_of(failure.status) : std::to_string(failure.status));
  if (failure.status == CUBLAS_STATUS_EXECUTION_FAILED || failure.status == CUBLAS_STATUS_INTERNAL_ERROR) {
    throw measure::DeviceFault(message);
  }
  throw measure::CannotRun(message);
}

LtHandle create_lt_handle() {
  cublasLtHandle_t handle = nullptr;
  cublaslt().cublasLtCreate(&handle);
  return LtHandle(handle);
}

}  // namespace truepeak::cuda
