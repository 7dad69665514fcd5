#include "recorder/library/find_cupti.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/errors.hpp"
#include "platform/system.hpp"
#include "recorder/library/driver_facts.hpp"
#include "recorder/library/loaded_objects.hpp"
#include "recorder/messages/messages.hpp"

namespace truepeak::recorder {
namespace {

using Paths = std::vector<std::filesystem::path>;

// A program may load PyTorch later, which would get this CUPTI too. So that of its own Python packages comes first.
Paths folders_to_search(const Paths& loaded) {
  Paths folders;
  for (const auto& library : loaded) {
    std::filesystem::path packages;
    for (const auto& part : library) {
      packages /= part;
      if ((part == "site-packages" || part == "dist-packages") &&
          std::ranges::count(folders, packages / "nvidia/cu13/lib") == 0)
        folders.insert(folders.end(), {packages / "nvidia/cu13/lib", packages / "nvidia/cuda_cupti/lib"});
    }
  }
  std::ranges::copy(platform::folders_in(folders_variable), std::back_inserter(folders));
  folders.emplace_back();  // for the loader's own search
  return folders;
}

platform::SharedLibrary open_cupti() {
  const Paths loaded = loaded_libraries();
  const auto named = [&](std::string_view start) {
    return std::ranges::find_if(loaded, [&](const auto& file) { return file.filename().string().starts_with(start); });
  };
  // CUDA 13 has dropped the GPUs before Turing, whose programs come with the runtime of CUDA 12.
  const int newest = driver_version() < 13000 || named("libcudart.so.12") != loaded.end() ? 12 : 13;
  Paths files;
  if (const auto own = named("libcupti"); own != loaded.end()) {
    files = {*own};
  } else if (const auto chosen = platform::path_in("TRUEPEAK_CUPTI")) {
    files = {*chosen};
  } else {
    for (const auto& folder : folders_to_search(loaded))
      for (int major = newest; major >= 12; --major) files.push_back(folder / fmt::format("libcupti.so.{}", major));
  }
  std::string absent;
  for (const auto& file : files)
    if (const auto library = platform::SharedLibrary::open(file, absent)) return *library;
  throw core::Error("CUPTI, NVIDIA's library for profilers, was not found",
                    fmt::format("install it with `pip install {}` or `conda install -c conda-forge cuda-cupti "
                                "cuda-version={}`, or name its file in TRUEPEAK_CUPTI",
                                newest == 12 ? "nvidia-cuda-cupti-cu12" : R"("nvidia-cuda-cupti==13.*")", newest));
}

}  // namespace

Cupti find_cupti() {
  Cupti found{open_cupti()};
  const auto bind = [&]<typename Function>(Function*& function, const char* name) {
    function = found.library.find<Function>(name);
    if (function == nullptr) throw core::Error(fmt::format("{} lacks {}", found.library.file().string(), name));
  };
  cupti::Functions& call = found.call;
  bind(call.get_version, "cuptiGetVersion");
  bind(call.get_result_string, "cuptiGetResultString");
  bind(call.get_callback_name, "cuptiGetCallbackName");
  bind(call.subscribe, "cuptiSubscribe");
  bind(call.unsubscribe, "cuptiUnsubscribe");
  bind(call.enable_callback, "cuptiEnableCallback");
  bind(call.register_buffers, "cuptiActivityRegisterCallbacks");
  bind(call.enable, "cuptiActivityEnable");
  bind(call.disable, "cuptiActivityDisable");
  bind(call.flush, "cuptiActivityFlushAll");
  bind(call.next_record, "cuptiActivityGetNextRecord");
  bind(call.finalize, "cuptiFinalize");
  call.get_version(&found.version);
  if (found.version < cupti::version_of_cuda_11 || found.version >= cupti::version_of_cuda_14)
    throw core::Error(
        fmt::format("the program's CUPTI has version {}, and only those of CUDA 11 to 13 are known", found.version),
        "record a trace with the program's own profiler, and give that to `truepeak profile`");
  return found;
}

}  // namespace truepeak::recorder
